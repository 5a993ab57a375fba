"""The state directory: its lock against a second process, and the pipe that wakes the one that holds it."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from athenad.config.schema import Config
from athenad.domain.errors import AthenaError, NeedsOwner
from athenad.engine import snapshot
from athenad.store.store import FILE_NAME, Store


class Busy(AthenaError):
    pass


@contextmanager
def locked(directory: Path) -> Iterator[None]:
    try:
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = os.open(directory / "lock", os.O_CREAT | os.O_RDONLY, 0o600)
    except OSError as error:
        raise NeedsOwner(f"Cannot use {directory}: {error.strerror}. Check state_dir.") from None
    try:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Busy(f"Another athenad is already running on {directory}. Stop it first.") from None
        yield
    finally:
        os.close(lock)


@contextmanager
def owned(config: Config) -> Iterator[Store]:
    """The store, for the one process that may touch the server."""
    with locked(config.state), closing(Store(config.state)) as store:
        store.claim(config.account.user, config.account.host)
        yield store


@contextmanager
def shared(config: Config) -> Iterator[Store]:
    """The store, whether or not the daemon runs."""
    with closing(Store(config.state)) as store:
        store.claim(config.account.user, config.account.host)
        yield store


@contextmanager
def scratch(config: Config | None = None) -> Iterator[Store]:
    """A store to throw away: a copy of the account's, or an empty one."""
    with tempfile.TemporaryDirectory() as directory, closing(Store(Path(directory))) as copy:
        if config and (config.state / FILE_NAME).exists():
            with shared(config) as store, suppress(FileNotFoundError):
                store.db.copy_to(copy.db)
                shutil.copy(config.state / snapshot.FILE_NAME, directory)
        yield copy


def open_wake_pipe(directory: Path) -> int:
    with suppress(FileExistsError):
        os.mkfifo(directory / "wake", 0o600)
    return os.open(directory / "wake", os.O_RDWR | os.O_NONBLOCK)


def wake(directory: Path) -> bool:
    """Asks the daemon to run a pass. Returns whether one is there to hear it."""
    try:
        pipe = os.open(directory / "wake", os.O_WRONLY | os.O_NONBLOCK)
    except OSError:
        return False
    with suppress(BlockingIOError):
        os.write(pipe, b"!")
    os.close(pipe)
    return True
