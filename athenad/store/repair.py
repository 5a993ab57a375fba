"""Checks a store, and saves what can be saved from a damaged one."""

import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

from athenad.store.database import Damaged
from athenad.store.store import FILE_NAME, Store

_RULES = {
    "places in a folder that is not known": "places WHERE folder NOT IN (SELECT id FROM folders WHERE NOT gone)",
    "places of a message without features": "places WHERE message NOT IN "
    "(SELECT id FROM messages JOIN features ON message = id)",
    "places of a card that is not known": "places WHERE card NOT IN (SELECT token FROM cards)",
    "lessons of a message without features": "lessons WHERE message NOT IN "
    "(SELECT id FROM messages JOIN features ON message = id)",
    "features of a message that is not known": "features WHERE message NOT IN (SELECT id FROM messages)",
}


def problems(store: Store) -> list[str]:
    found = [line for line in store.db.column("PRAGMA integrity_check(5)") if line != "ok"]
    counts = {what: store.db.value(f"SELECT count(*) FROM {rows}") for what, rows in _RULES.items()}
    return found + [f"{count} {what}" for what, count in counts.items() if count]


def repair(directory: Path) -> Path | None:
    """Leaves a sound store. If the old one was damaged, returns where it is kept."""
    with suppress(Damaged), closing(Store(directory)) as store:
        if not problems(store):
            return None
    spare = f"{FILE_NAME}.new"
    for leftover in directory.glob(f"{spare}*"):
        leftover.unlink()
    with closing(Store(directory, spare)) as new, closing(sqlite3.connect(directory / FILE_NAME)) as old:
        for table in new.db.column("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"):
            _copy_readable_rows(table, old, new)
        for rows in _RULES.values():
            new.db.rows(f"DELETE FROM {rows}")
        new.db.rows("UPDATE folders SET status = '[]'")  # the next sync fetches whatever was lost
        # Ids that were lost must not be given to other messages: the journal and cards still name them.
        for table in ("messages", "folders"):
            new.db.rows("DELETE FROM sqlite_sequence WHERE name = ?", table)
            new.db.rows("INSERT INTO sqlite_sequence VALUES (?, ?)", table, int(time.time()))
    kept = directory / f"{FILE_NAME}.damaged-{int(time.time())}"
    for suffix in ("", "-wal", "-shm"):
        with suppress(FileNotFoundError):
            (directory / (FILE_NAME + suffix)).rename(f"{kept}{suffix}")
    (directory / spare).rename(directory / FILE_NAME)
    return kept


def _copy_readable_rows(table: str, old: sqlite3.Connection, new: Store) -> None:
    """Reads from both ends, since a bad page stops a scan."""
    columns = new.db.rows(f"PRAGMA table_info({table})")
    key = next(column[1] for column in columns if column[5] == 1)
    insert = f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(columns))})"
    for direction in ("ASC", "DESC"):
        with new.db.transaction(), suppress(sqlite3.DatabaseError):
            for row in old.execute(f"SELECT * FROM {table} ORDER BY {key} {direction}"):
                new.db.rows(insert, *row)
