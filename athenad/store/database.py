"""The SQLite connection, its upgrades and its failures."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from athenad import private_files
from athenad.domain.errors import AthenaError, NeedsOwner
from athenad.store import formats

IN = "IN (SELECT value FROM json_each(?))"  # takes a list of any length as one parameter
NO_LIMIT = -1  # as SQLite spells it
BUSY_SECONDS = 30
OLDEST_SQLITE = (3, 34)  # that of RHEL 9 and Debian 11. CI runs the tests on it

_PRIMARY_CODE = 0xFF  # the rest of an error's code only refines it
_SETTINGS = ("journal_mode = WAL", "synchronous = NORMAL", "wal_autocheckpoint = 8000", "cache_size = -8000")


class Damaged(NeedsOwner):
    pass


class Reader:
    """Asks the database, and refuses to do anything else. Parameters go either by position or by name."""

    def __init__(self, run: Callable[..., list[Any]]) -> None:
        self.__run = run
        self.rollbacks = 0

    def rows(self, sql: str, /, *parameters: Any, **named: Any) -> list[Any]:
        if not sql.startswith("SELECT"):
            raise TypeError("a reader can only SELECT")
        return self.__run(sql, *parameters, **named)

    def column(self, sql: str, /, *parameters: Any, **named: Any) -> list[Any]:
        return [row[0] for row in self.rows(sql, *parameters, **named)]

    def value(self, sql: str, /, *parameters: Any, **named: Any) -> Any:
        return next(iter(self.column(sql, *parameters, **named)), None)

    def revision(self) -> object:
        """Changes when the data does other than by a write of ours: by another process's, or by a rollback."""
        return self.value("SELECT data_version FROM pragma_data_version"), self.rollbacks


class Database:
    def __init__(self, path: Path) -> None:
        """Opens it in whatever format it has."""
        self.path = path
        self.read = Reader(self.run)
        _refuse_unfit_sqlite()
        _create_privately(path)
        with self._explained():
            self.connection = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None)
        try:
            self._refuse_what_is_not_ours()
            for setting in _SETTINGS:
                self.run(f"PRAGMA {setting}")
        except AthenaError:
            self.close()
            raise

    def close(self) -> None:
        self.connection.close()

    @property
    def format(self) -> int:
        """0 while it is empty."""
        return int(self.read.value("SELECT user_version FROM pragma_user_version"))

    def upgrade(self, to: int = formats.CURRENT) -> None:
        while self.format < to:
            with self.durable_transaction():
                if (reached := self.format) < to:  # another process may just have done it
                    formats.UPGRADES[reached](self.connection)
                    self.run(f"PRAGMA application_id = {formats.APPLICATION_ID}")
                    self.run(f"PRAGMA user_version = {reached + 1}")

    def run(self, sql: str, /, *parameters: Any, **named: Any) -> list[Any]:
        with self._explained():
            by_name = {name: _bound(value) for name, value in named.items()}
            return self.connection.execute(sql, by_name or [_bound(value) for value in parameters]).fetchall()

    def stream(self, sql: str) -> Iterator[Any]:
        """The rows, without holding them all."""
        with self._explained():
            yield from self.connection.execute(sql)

    def each(self, sql: str, rows: Iterable[Sequence[Any] | Mapping[str, Any]]) -> None:
        with self._explained():
            self.connection.executemany(sql, rows)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Never held across the network. Nested ones join the outer."""
        if self.connection.in_transaction:
            yield
            return
        self.run("BEGIN IMMEDIATE")
        try:
            with self._explained(), self.connection:
                yield
        except BaseException:
            self.read.rollbacks += 1
            raise

    @contextmanager
    def durable_transaction(self) -> Iterator[None]:
        """On disk, with all before it, when the block ends: the record of a command must outlast a power cut."""
        self.run("PRAGMA synchronous = FULL")
        try:
            with self.transaction():
                yield
        finally:
            self.run("PRAGMA synchronous = NORMAL")

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Reads that agree with each other while another process writes."""
        if self.connection.in_transaction:
            yield
            return
        self.run("BEGIN")
        try:
            yield
        finally:
            self.connection.rollback()

    def copy_to(self, other: "Database") -> None:
        with self._explained():
            self.connection.backup(other.connection)

    def _refuse_what_is_not_ours(self) -> None:
        if self.format > formats.CURRENT:
            raise NeedsOwner(
                f"{self.path} was written by a newer athenad (format {self.format}; this one reads up to "
                f"{formats.CURRENT}). It is untouched: upgrade athenad."
            )
        is_foreign = "SELECT 1 FROM sqlite_master, pragma_application_id WHERE application_id != ?"
        if self.read.value(is_foreign, formats.APPLICATION_ID):
            raise NeedsOwner(f"{self.path} is not athenad's store. Choose another state_dir.")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & _PRIMARY_CODE
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise Damaged(f"{self.path} is damaged ({error}). Your mail is safe. Run `athenad rebuild`.") from None
            if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                raise AthenaError(
                    f"Cannot write to {self.path}: the disk is full or failing ({error}). Nothing is lost. "
                    "Free some space and start athenad again."
                ) from None
            if code in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM):
                raise NeedsOwner(
                    f"Cannot open {self.path}: {error}. Run this as the user who owns it. If root has put it there, "
                    "run `athenad status` as root, which gives it to the directory's owner."
                ) from None
            if code == sqlite3.SQLITE_BUSY:
                raise AthenaError(f"Another program has kept {self.path} locked. Close it and try again.") from None
            raise


class Table:
    """Each part of the store is a class that only reads, and a subclass that also writes."""

    def __init__(self, read: Reader) -> None:
        self._read = read


class Writable(Table):
    def __init__(self, db: Database) -> None:
        super().__init__(db.read)
        self._db = db


def _bound(value: Any) -> Any:
    """A collection goes in as JSON, for `IN`."""
    return json.dumps(list(value)) if isinstance(value, list | tuple | Set) else value


def _refuse_unfit_sqlite() -> None:
    """Before 3.38, its JSON functions were optional."""
    needed = "athenad needs {}.{} or later, with its JSON functions. Use a Python that has it.".format(*OLDEST_SQLITE)
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise NeedsOwner(f"This Python has SQLite {sqlite3.sqlite_version}, and {needed}")
    try:
        with closing(sqlite3.connect(":memory:")) as trial:
            trial.execute("SELECT json(1)")
    except sqlite3.OperationalError:
        raise NeedsOwner(f"This Python's SQLite was built without JSON, and {needed}") from None


def _create_privately(path: Path) -> None:
    try:
        if not path.exists():
            private_files.make_directory(path.parent)
            path.parent.chmod(0o700)
            private_files.ensure_file(path)  # its -wal and -shm copy its mode and owner
    except OSError as error:
        raise NeedsOwner(f"Cannot use {path.parent}: {error.strerror}. Check state_dir.") from None
