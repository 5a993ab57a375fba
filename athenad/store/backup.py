"""A backup is the store as one SQLite file, in whatever format the store had."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from athenad import private_files
from athenad.domain.errors import AthenaError
from athenad.store import formats
from athenad.store.database import Database
from athenad.store.store import FILE_NAME


def write(store: Database, path: Path) -> None:
    """Of one moment, even while another process writes. An earlier backup is replaced only by a whole and sound one."""
    if path.parent.resolve() == store.path.parent.resolve() and path.name.startswith(FILE_NAME):
        raise AthenaError(f"{path} is a name that the store itself uses. Choose another.")
    if path.exists() and not (path.is_file() and (path.stat().st_size == 0 or _format_of(path))):
        raise AthenaError(f"{path} exists, and is no backup. Name a new file.")
    if not path.parent.is_dir():
        raise AthenaError(f"There is no directory {path.parent}. Make it first.")
    with tempfile.TemporaryDirectory(prefix=".athenad-", dir=path.parent) as aside:
        with closing(Database(Path(aside) / FILE_NAME)) as copy:
            store.copy_to(copy)
            if copy.run("PRAGMA quick_check") != [("ok",)]:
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


def _format_of(path: Path) -> int | None:
    """None unless it is a store."""
    sql = "SELECT user_version FROM pragma_user_version, pragma_application_id WHERE application_id = ?"
    try:
        with closing(_opened_for_reading(path)) as connection:
            return next((number for (number,) in connection.execute(sql, [formats.APPLICATION_ID])), None)
    except sqlite3.DatabaseError:
        return None


def _opened_for_reading(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)
