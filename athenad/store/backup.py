"""A backup is the store as one SQLite file, in whatever format the store had."""

import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any

from athenad import private_files
from athenad.domain.errors import AthenaError
from athenad.store import formats, repair
from athenad.store.database import Database
from athenad.store.store import ACCOUNT, FILE_NAME, Login


def write(store: Database, path: Path) -> None:
    """Of one moment, even while another process writes. An earlier backup is replaced only by a whole and sound one."""
    if not store.format:
        raise AthenaError(f"{store.path} is empty, so {path} was not written. Restore a backup, or start athenad.")
    if path.parent == store.path.parent.resolve() and path.name.startswith(FILE_NAME):
        raise AthenaError(f"{path} is a name that the store itself uses. Choose another.")
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise AthenaError(f"Cannot write to the directory {path.parent}. Make it first, or choose another.")
    if path.exists() and (not path.is_file() or path.stat().st_size):
        _refuse_to_replace_anything_else(path, store)
    with tempfile.TemporaryDirectory(prefix=".athenad-", dir=path.parent) as aside:
        with closing(Database(Path(aside) / FILE_NAME)) as copy:
            store.copy_to(copy)
            if repair.problems(copy):
                raise AthenaError(f"{store.path} is damaged, so {path} was not written. Run `athenad rebuild`.")
            copy.run("PRAGMA journal_mode = DELETE")  # so that it can be read where nothing can be written
        private_files.flush_to_disk(copy.path)
        copy.path.replace(path)
    private_files.flush_to_disk(path.parent)


def read(path: Path, *, into: Database) -> None:
    with path.open("rb"):  # so that a missing or forbidden file is called that
        number = _format_of(path)
    if number is None:
        raise AthenaError(f"{path} is damaged, or is no backup of athenad's. Name a file that `athenad backup` wrote.")
    if number > formats.CURRENT:
        raise AthenaError(f"{path} was written by a newer athenad. Upgrade this one first.")
    try:
        with closing(_opened_for_reading(path)) as source:
            source.backup(into.connection)
    except sqlite3.DatabaseError as error:
        raise AthenaError(f"Cannot copy {path}: {error}. Nothing has changed.") from None


def account_of(path: Path) -> Login | None:
    """Without upgrading it. None if that cannot be told, or it has read no mailbox yet."""
    fields = "json_extract(value, '$.user'), json_extract(value, '$.host')"
    row = _ask(path, f"SELECT {fields} FROM notes WHERE kind = ? AND EXISTS (SELECT 1 FROM folders)", ACCOUNT.kind)
    return Login(*row) if row else None


def _refuse_to_replace_anything_else(path: Path, store: Database) -> None:
    is_a_backup = path.is_file() and _format_of(path) and _ask(path, "PRAGMA journal_mode") == ("delete",)
    if not is_a_backup:
        raise AthenaError(f"{path} exists, and `athenad backup` did not write it. Name a new file.")
    if (its := account_of(path)) and its != account_of(store.path):
        raise AthenaError(f"{path} is a backup of {its.user} at {its.host}, and {store.path} is not. Name a new file.")


def _format_of(path: Path) -> int | None:
    """None unless it is a store."""
    sql = "SELECT user_version FROM pragma_user_version, pragma_application_id WHERE application_id = ?"
    row = _ask(path, sql, formats.APPLICATION_ID)
    return row[0] if row else None


def _ask(path: Path, sql: str, *parameters: Any) -> Any:
    """The first row, if the file can give one."""
    try:
        with closing(_opened_for_reading(path)) as connection:
            return connection.execute(sql, parameters).fetchone()
    except sqlite3.DatabaseError:
        return None


def _opened_for_reading(path: Path) -> sqlite3.Connection:
    """Not read-only, as SQLite would then leave its -wal and -shm behind. It falls back to that where it must."""
    return sqlite3.connect(f"{path.absolute().as_uri()}?mode=rw", uri=True)
