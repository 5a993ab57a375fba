"""Every move, written down before it is sent."""

from collections.abc import Iterable, Sequence
from typing import Any

from athenad.domain.folders import Folder, Folders
from athenad.domain.plan import Entry, Move, Progress, Reason
from athenad.store.database import IN, Database

OPEN = "progress IN ('planned', 'sent')"
_ENTRY = """id, at, message, source, uid, source_path, nullif(target, 0), target_path, reason, progress, certainty,
    nullif(batch, 0), nullif(undoes, 0), source_uidvalidity, target_uidvalidity, target_uidnext"""


class Journal:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._last_batch = 0

    def add(self, moves: Iterable[Move], folders: Folders, now: float) -> None:
        """A later wish for a message replaces an earlier one that has not been sent."""
        for place, to, *details in moves:
            self._db.rows(
                f"""UPDATE journal SET progress = 'dropped'
                WHERE {OPEN} AND message = ? AND source = ? AND uid = ? AND progress = 'planned'""",
                *(place.message, place.folder, place.uid),
            )
            source = folders.by_id[place.folder]
            target = folders.by_path[to].id if to in folders.by_path else 0
            self._db.rows(
                """INSERT INTO journal (at, message, source, uid, source_path, source_uidvalidity, target,
                target_path, progress, reason, certainty, batch, undoes)
                VALUES (?,?,?,?,?,?,?,?,'planned',?,?,ifnull(?,0),ifnull(?,0))""",
                *(now, place.message, source.id, place.uid, source.path, source.uidvalidity, target, to, *details),
            )

    def open(self, progress: Progress) -> list[Entry]:
        """Single moves come before those of a batch, so that new mail never waits for one."""
        return self._entries(f"INDEXED BY journal_open WHERE {OPEN} AND progress = ? ORDER BY batch != 0, id", progress)

    def get(self, entries: Sequence[int]) -> list[Entry]:
        return self._entries(f"WHERE id {IN} ORDER BY id", entries)

    def latest(self, limit: int = -1, since: float = 0, reasons: Sequence[Reason] = tuple(Reason)) -> list[Entry]:
        sql = f"WHERE at >= ? AND reason {IN} AND progress != 'dropped' ORDER BY id DESC LIMIT ?"
        return self._entries(sql, since, reasons, limit)

    def of_batch(self, batch: int) -> list[Entry]:
        return self._entries("WHERE batch = ? AND batch != 0 ORDER BY id", batch)

    def next_batch(self) -> int:
        """Never the same twice, even before the first is committed."""
        stored = self._db.value("SELECT max(batch) FROM journal WHERE batch != 0") or 0
        self._last_batch = max(self._last_batch, stored) + 1
        return self._last_batch

    def count(self, since: float, reasons: Sequence[Reason]) -> int:
        sql = f"SELECT count(*) FROM journal WHERE at >= ? AND reason {IN} AND progress != 'dropped'"
        return int(self._db.value(sql, since, reasons))

    def mark_sent(self, entries: Iterable[Entry], source: Folder, target: Folder) -> None:
        """The target's UIDNEXT tells our copy from one that was there before."""
        self._db.each(
            """UPDATE journal SET progress = 'sent', uid = ?, source_uidvalidity = ?, target = ?,
            target_path = ?, target_uidvalidity = ?, target_uidnext = ? WHERE id = ?""",
            (
                (e.uid, source.uidvalidity, target.id, target.path, target.uidvalidity, target.status.uidnext, e.id)
                for e in entries
            ),
        )

    def cancel(self, entries: Sequence[int]) -> None:
        self._db.rows(f"UPDATE journal SET progress = 'dropped' WHERE progress = 'planned' AND id {IN}", entries)

    def mark(self, entries: Sequence[int], progress: Progress) -> None:
        self._db.rows(f"UPDATE journal SET progress = ? WHERE id {IN}", progress, entries)

    def _entries(self, clause: str, *parameters: Any) -> list[Entry]:
        rows = self._db.rows(f"SELECT {_ENTRY} FROM journal {clause}", *parameters)
        return [Entry._make((*row[:8], Reason(row[8]), Progress(row[9]), *row[10:])) for row in rows]
