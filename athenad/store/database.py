"""The SQLite connection, its migrations and its failures."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from athenad.domain.errors import AthenaError, NeedsOwner
from athenad.store.schema import APPLICATION_ID, MIGRATIONS

IN = "IN (SELECT value FROM json_each(?))"  # takes a list of any length as one parameter


class Damaged(NeedsOwner):
    pass


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            if not path.exists():
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                path.parent.chmod(0o700)
                os.close(os.open(path, os.O_CREAT | os.O_RDONLY, 0o600))  # its -wal and -shm copy this mode
        except OSError as error:
            raise NeedsOwner(f"Cannot use {path.parent}: {error.strerror}. Check state_dir.") from None
        with self._explained():
            self.connection = sqlite3.connect(path, timeout=30, isolation_level=None)
        try:
            self._migrate()
        except AthenaError:
            self.connection.close()
            raise

    def rows(self, sql: str, *parameters: Any) -> list[Any]:
        encoded = [json.dumps(list(p)) if isinstance(p, list | tuple | set | frozenset) else p for p in parameters]
        with self._explained():
            return self.connection.execute(sql, encoded).fetchall()

    def column(self, sql: str, *parameters: Any) -> list[Any]:
        return [row[0] for row in self.rows(sql, *parameters)]

    def value(self, sql: str, *parameters: Any) -> Any:
        return next(iter(self.column(sql, *parameters)), None)

    def version(self) -> tuple[int, int]:
        """Changes with every write, by this process or another."""
        return self.connection.total_changes, self.value("PRAGMA data_version")

    def each(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        with self._explained():
            self.connection.executemany(sql, rows)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Never held across the network. Nested ones join the outer."""
        if self.connection.in_transaction:
            yield
            return
        self.rows("BEGIN IMMEDIATE")
        with self._explained(), self.connection:
            yield

    @contextmanager
    def durable_transaction(self) -> Iterator[None]:
        """On disk, with all before it, when the block ends: the record of a command must outlast a power cut."""
        self.rows("PRAGMA synchronous = FULL")
        try:
            with self.transaction():
                yield
        finally:
            self.rows("PRAGMA synchronous = NORMAL")

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Reads that agree with each other while another process writes."""
        if self.connection.in_transaction:
            yield
            return
        self.rows("BEGIN")
        try:
            yield
        finally:
            self.connection.rollback()

    def copy_to(self, other: "Database") -> None:
        with self._explained():
            self.connection.backup(other.connection)

    def _migrate(self) -> None:
        version = self.value("PRAGMA user_version")
        if version > len(MIGRATIONS):
            raise NeedsOwner(
                f"{self.path} was written by a newer athenad (format {version}; this one reads up to "
                f"{len(MIGRATIONS)}). It is untouched: upgrade athenad."
            )
        if self.value("PRAGMA application_id") != APPLICATION_ID and self.value("SELECT count(*) FROM sqlite_master"):
            raise NeedsOwner(f"{self.path} is not athenad's store. Choose another state_dir.")
        self.rows("PRAGMA journal_mode = WAL")
        self.rows("PRAGMA synchronous = NORMAL")
        self.rows("PRAGMA wal_autocheckpoint = 8000")
        self.rows("PRAGMA cache_size = -8000")
        for number, script in enumerate(MIGRATIONS[version:], version + 1):
            with self._explained():
                self.connection.executescript(
                    f"BEGIN IMMEDIATE; {script} PRAGMA application_id = {APPLICATION_ID};"
                    f"PRAGMA user_version = {number}; COMMIT;"
                )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise Damaged(f"{self.path} is damaged ({error}). Your mail is safe. Run `athenad rebuild`.") from None
            if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                raise AthenaError(
                    f"Cannot write to {self.path}: the disk is full or failing ({error}). Nothing is lost. "
                    "Free some space and start athenad again."
                ) from None
            if code in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM):
                raise NeedsOwner(f"Cannot open {self.path}: {error}. Run this as the user who owns it.") from None
            if code == sqlite3.SQLITE_BUSY:
                raise AthenaError(f"Another program has kept {self.path} locked. Close it and try again.") from None
            raise
