"""The state directory: its lock against a second process, and the pipe that wakes the one that holds it."""

import fcntl
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from athenad import private_files
from athenad.config.schema import Config
from athenad.domain.errors import AthenaError, NeedsOwner
from athenad.domain.warnings import WarningKind
from athenad.oauth.client import LOGIN_NAME
from athenad.store import formats
from athenad.store.database import Database
from athenad.store.store import FILE_NAME, SNAPSHOT_NAME, Login, Store

UPGRADE_PATIENCE_SECONDS = 3
LOCK_NAME, PIPE_NAME = "lock", "wake"
OUR_FILES = (FILE_NAME, f"{FILE_NAME}-wal", f"{FILE_NAME}-shm", SNAPSHOT_NAME, LOGIN_NAME, LOCK_NAME, PIPE_NAME)
WHERE_ELSE = (
    "If the mailbox has not been read yet, start athenad. If that runs as another user, set state_dir to where it "
    "keeps its store: for the unit athenad@NAME, that is /var/lib/athenad/NAME."
)


class Busy(AthenaError):
    pass


@contextmanager
def locked(directory: Path) -> Iterator[None]:
    try:
        private_files.make_directory(directory)
        private_files.ensure_file(directory / LOCK_NAME)
        _hand_over_roots_files(directory)
        lock = os.open(directory / LOCK_NAME, os.O_RDONLY)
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
        store.warnings.clear(WarningKind.NOT_RELOADED)
        yield store


@contextmanager
def shared(config: Config, *, may_be_new: bool = False) -> Iterator[Store]:
    """The store, whether or not the daemon runs."""
    if not may_be_new:
        require_store(config)
    _hand_over_roots_files(config.state)
    _upgrade_if_unused(config.state)
    with closing(Store(config.state)) as store:
        claim(store, config)
        yield store


@contextmanager
def copied(config: Config) -> Iterator[Store]:
    """A copy of the store to throw away. The store itself is not even upgraded."""
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        if has_store(config):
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


def has_store(config: Config) -> bool:
    try:
        return (config.state / FILE_NAME).exists()
    except PermissionError:
        raise NeedsOwner(f"Cannot look into {config.state}. Run this as its owner, or as root.") from None


def require_store(config: Config) -> None:
    if not has_store(config):
        raise AthenaError(f"There is no store in {config.state}. {WHERE_ELSE}")


def claim(store: Store, config: Config) -> None:
    if other := store.claim(config.account.user, config.account.host):
        raise of_another_account(other, config)


def of_another_account(other: Login, config: Config) -> NeedsOwner:
    user, host = config.account.user, config.account.host
    return NeedsOwner(
        f"{config.state} holds the state of {other.user} at {other.host}, not of {user} at {host}. For "
        "another account, set another state_dir. If the same mail has moved, run `athenad rebuild --moved`."
    )


def _hand_over_roots_files(directory: Path) -> None:
    """Such as a store that root has copied there, which would keep the unit from starting."""
    for name in OUR_FILES:
        with suppress(FileNotFoundError):
            private_files.hand_over(directory / name)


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
        os.mkfifo(directory / PIPE_NAME, 0o600)
        private_files.hand_over(directory / PIPE_NAME)
    return os.open(directory / PIPE_NAME, os.O_RDWR | os.O_NONBLOCK)


def wake(directory: Path) -> bool:
    """Asks the daemon to run a pass. Returns whether one is there to hear it."""
    return _write_to_pipe(directory, b"!")


def is_running(directory: Path) -> bool:
    return _write_to_pipe(directory, b"")


def _write_to_pipe(directory: Path, data: bytes) -> bool:
    try:
        pipe = os.open(directory / PIPE_NAME, os.O_WRONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
    except OSError:
        return False
    with suppress(BlockingIOError):
        os.write(pipe, data)
    os.close(pipe)
    return True
