"""Checks a store, and saves what can be saved from a damaged one."""

import sqlite3
import time
from contextlib import closing, suppress
from itertools import count
from pathlib import Path

from athenad import private_files
from athenad.store import formats
from athenad.store.database import Damaged, Database
from athenad.store.folders import UNREAD_STATUS
from athenad.store.store import FILE_NAME, Store

MAX_REPORTED = 5

# Rows that a sound store does not have.
_RULES = {
    "places in a folder that is not known": "places WHERE folder NOT IN (SELECT id FROM folders WHERE NOT gone)",
    "places of a message without features": "places WHERE message NOT NULL AND message NOT IN "
    "(SELECT id FROM messages JOIN features ON message = id)",
    "places of a card that is not known": "places WHERE card NOT NULL AND card NOT IN (SELECT token FROM cards)",
    "lessons of a message without features": "lessons WHERE message NOT IN "
    "(SELECT id FROM messages JOIN features ON message = id)",
    "features of a message that is not known": "features WHERE message NOT IN (SELECT id FROM messages)",
}


def problems(db: Database) -> list[str]:
    found = [line for (line,) in db.run(f"PRAGMA integrity_check({MAX_REPORTED})") if line != "ok"]
    rules = _RULES if db.format == formats.CURRENT else {}
    counts = {what: db.read.value(f"SELECT count(*) FROM {rows}") for what, rows in rules.items()}
    return found + [f"{number} {what}" for what, number in counts.items() if number]


def repair(directory: Path) -> Path | None:
    """Leaves a sound store. If the old one was damaged, returns where it is kept."""
    with suppress(Damaged), closing(Store(directory)) as store:
        if not problems(store.db):
            return None
    damaged, spare = directory / FILE_NAME, directory / f"{FILE_NAME}.new"
    for leftover in directory.glob(f"{spare.name}*"):
        leftover.unlink()
    with closing(sqlite3.connect(damaged)) as old, closing(Database(spare)) as new:
        new.upgrade(to=_format_of(old))  # the damage may have stopped its upgrade
        for table in new.read.column("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"):
            _copy_readable_rows(table, old, new)
        new.upgrade()
        _make_consistent(new)
    return put_in_place(spare, directory, keeping_old_as="damaged")


def put_in_place(new: Path, directory: Path, *, keeping_old_as: str) -> Path | None:
    """Makes it the store. Returns where the old one is kept, if there was one."""
    names = (directory / f"{FILE_NAME}.{keeping_old_as}-{number}" for number in count(int(time.time())))
    store, kept = directory / FILE_NAME, next(name for name in names if not name.exists())
    for suffix in ("", "-wal", "-shm"):
        with suppress(FileNotFoundError):
            Path(f"{store}{suffix}").rename(f"{kept}{suffix}")
    new.rename(store)
    private_files.flush_to_disk(directory)
    return kept if kept.exists() else None


def _format_of(damaged: sqlite3.Connection) -> int:
    with suppress(sqlite3.DatabaseError):
        (number,) = damaged.execute("PRAGMA user_version").fetchone()
        if 0 < number < formats.CURRENT:
            return number
    return formats.CURRENT


def _copy_readable_rows(table: str, old: sqlite3.Connection, new: Database) -> None:
    """Reads from both ends, since a bad page stops a scan."""
    columns = new.read.column("SELECT name FROM pragma_table_info(?)", table)
    key = new.read.value("SELECT name FROM pragma_table_info(?) WHERE pk = 1", table)
    insert = f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' for _ in columns)})"
    for direction in ("ASC", "DESC"):
        with new.transaction(), suppress(sqlite3.DatabaseError):
            for row in old.execute(f"SELECT * FROM {table} ORDER BY {key} {direction}"):
                new.run(insert, *row)


def _make_consistent(db: Database) -> None:
    for rows in _RULES.values():
        db.run(f"DELETE FROM {rows}")
    db.run(f"UPDATE folders SET status = {UNREAD_STATUS}")  # the next sync fetches whatever was lost
    # Ids that were lost must not be given out again, since the journal and cards still name them. The time is
    # higher than any id, and higher at each repair.
    for table in ("messages", "folders"):
        db.run("DELETE FROM sqlite_sequence WHERE name = ?", table)
        db.run("INSERT INTO sqlite_sequence VALUES (?, ?)", table, int(time.time()))
