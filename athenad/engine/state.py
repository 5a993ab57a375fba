"""The state directory: its lock against a second process, and the pipe that wakes the one that holds it."""

import fcntl
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from athenad.config.schema import Config
from athenad.domain.errors import AthenaError, NeedsOwner
from athenad.store import formats
from athenad.store.database import Database
from athenad.store.store import FILE_NAME, SNAPSHOT_NAME, Store

UPGRADE_PATIENCE_SECONDS = 3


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
        claim(store, config)
        yield store


@contextmanager
def shared(config: Config) -> Iterator[Store]:
    """The store, whether or not the daemon runs."""
    _upgrade_if_unused(config.state)
    with closing(Store(config.state)) as store:
        claim(store, config)
        yield store


@contextmanager
def copied(config: Config) -> Iterator[Store]:
    """A copy of the store to throw away. The store itself is not even upgraded."""
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        if (config.state / FILE_NAME).exists():
            with closing(Database(config.state / FILE_NAME)) as real, closing(Database(directory / FILE_NAME)) as copy:
                real.copy_to(copy)
            with suppress(FileNotFoundError):
                shutil.copy(config.state / SNAPSHOT_NAME, directory)
        with closing(Store(directory)) as store:
            claim(store, config)
            yield store


@contextmanager
def scratch() -> Iterator[Store]:
    """An empty store to throw away."""
    with tempfile.TemporaryDirectory() as directory, closing(Store(Path(directory))) as store:
        yield store


def claim(store: Store, config: Config) -> None:
    user, host = config.account.user, config.account.host
    if other := store.claim(user, host):
        raise NeedsOwner(
            f"{config.state} holds the state of {other.user} at {other.host}, not of {user} at {host}. For "
            "another account, set another state_dir. If the same mail has moved, run `athenad rebuild --moved`."
        )


def _upgrade_if_unused(directory: Path) -> None:
    """An older daemon may still be running on the store, and must not have it changed beneath it."""
    deadline = time.monotonic() + UPGRADE_PATIENCE_SECONDS  # or a new one may be just about to upgrade it
    while _is_outdated(directory):
        try:
            with locked(directory):
                Store(directory).close()
        except Busy:
            if time.monotonic() > deadline:
                raise Busy(
                    f"An older athenad is still running on {directory}. Restart it, so that it upgrades its store."
                ) from None
            time.sleep(0.1)


def _is_outdated(directory: Path) -> bool:
    with closing(Database(directory / FILE_NAME)) as db:
        return 0 < db.format < formats.CURRENT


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
