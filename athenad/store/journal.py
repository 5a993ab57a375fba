"""Every move, written down before it is sent."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from athenad.domain.folders import Folder, Folders
from athenad.domain.mail import DELETED, SEEN
from athenad.domain.plan import UNASKED, Entry, Move, Progress, Reason
from athenad.store.database import IN, NO_LIMIT, Table, Writable
from athenad.store.places import PRESENT

OPEN = "progress IN ('planned', 'sent')"  # spelled as in the partial index, which SQLite would not use otherwise

# In the table, 0 stands for no target, batch or undone entry.
_ENTRY = """id, reason, progress, at, message, source, uid, source_path, nullif(target, 0), target_path, certainty,
    nullif(batch, 0), nullif(undoes, 0), source_uidvalidity, target_uidvalidity, target_uidnext, flags, why"""


class JournalReader(Table):
    _last_batch = 0

    def open(self, progress: Progress) -> list[Entry]:
        """Single moves come before those of a batch, so that new mail never waits for one."""
        return self._entries(f"INDEXED BY journal_open WHERE {OPEN} AND progress = ? ORDER BY batch != 0, id", progress)

    def under_way(self) -> list[Entry]:
        return self.open(Progress.PLANNED) + self.open(Progress.SENT)

    def is_under_way(self, message: int) -> bool:
        return bool(self._read.value(f"SELECT 1 FROM journal WHERE {OPEN} AND message = ? LIMIT 1", message))

    def get(self, entries: Sequence[int]) -> list[Entry]:
        return self._entries(f"WHERE id {IN} ORDER BY id", entries)

    def latest(
        self, *, limit: int = NO_LIMIT, since: float = 0, reasons: Sequence[Reason] = tuple(Reason)
    ) -> list[Entry]:
        """Newest first."""
        sql = f"WHERE at >= ? AND reason {IN} AND progress != 'dropped' ORDER BY id DESC LIMIT ?"
        return self._entries(sql, since, reasons, limit)

    def between(self, since: float, until: float, reasons: Sequence[Reason]) -> list[Entry]:
        sql = (
            f"INDEXED BY journal_by_time WHERE at BETWEEN ? AND ? AND reason {IN} AND progress != 'dropped' ORDER BY at"
        )
        return self._entries(sql, since, until, reasons)

    def of_message(self, message: int) -> list[Entry]:
        return self._entries("WHERE message = ? ORDER BY id", message)

    def of_batch(self, batch: int) -> list[Entry]:
        return self._entries("WHERE batch = ? AND batch != 0 ORDER BY id", batch)

    def counts_of_batch(self, batch: int) -> dict[str, int]:
        """By target, the largest first: what has moved or is going to."""
        sql = """SELECT target_path, count(*) FROM journal INDEXED BY journal_by_batch
            WHERE batch = ? AND batch != 0 AND progress != 'dropped' GROUP BY 1 ORDER BY 2 DESC, 1"""
        return dict(self._read.rows(sql, batch))

    def can_undo(self, batch: int) -> bool:
        """Whether any of its mail is on its way, or still where it was put."""
        sql = f"""SELECT 1 FROM journal j INDEXED BY journal_by_batch WHERE batch = ? AND batch != 0 AND ({OPEN}
            OR (progress = 'done' AND EXISTS
                (SELECT 1 FROM places p WHERE p.message = j.message AND p.folder = j.target AND {PRESENT}))) LIMIT 1"""
        return bool(self._read.value(sql, batch))

    def count(self, reasons: Sequence[Reason], *, since: float = 0, until: float = math.inf) -> int:
        sql = f"SELECT count(*) FROM journal WHERE at BETWEEN ? AND ? AND reason {IN} AND progress != 'dropped'"
        return int(self._read.value(sql, since, until, reasons))

    def count_prompted(self, *, since: float, until: float) -> int:
        sql = "SELECT count(*) FROM journal WHERE at BETWEEN ? AND ? AND is_prompted AND progress != 'dropped'"
        return int(self._read.value(sql, since, until))

    def targets(self, reason: Reason) -> frozenset[str]:
        sql = "SELECT DISTINCT target_path FROM journal WHERE reason = ? AND progress IN ('done', 'undone')"
        return frozenset(self._read.column(sql, reason))

    def count_unread_filed_in(self, folder: Folder) -> int:
        """Moved there unasked while it had its present name, and still there."""
        sql = f"""SELECT count(*) FROM journal j INDEXED BY journal_filed_in
            CROSS JOIN places p ON p.message = j.message AND p.folder = j.target
            WHERE reason = 'filed' AND progress = 'done' AND target = ? AND target_path = ?
            AND p.flags & {SEEN | DELETED} = 0"""
        return int(self._read.value(sql, folder.id, folder.path))

    def unused_batch(self) -> int:
        """Never the same twice, even before the first is committed."""
        stored = self._read.value("SELECT max(batch) FROM journal WHERE batch != 0") or 0
        self._last_batch = max(self._last_batch, stored) + 1
        return self._last_batch

    def _entries(self, clause: str, *parameters: Any) -> list[Entry]:
        rows = self._read.rows(f"SELECT {_ENTRY} FROM journal {clause}", *parameters)
        return [Entry(number, Reason(reason), Progress(progress), *rest) for number, reason, progress, *rest in rows]


class Journal(JournalReader, Writable):
    def add(self, moves: Iterable[Move], folders: Folders, now: float) -> None:
        """A later wish for a message replaces an earlier one that has not been sent."""
        for move in moves:
            source, target = folders.by_id[move.place.folder], folders.by_path.get(move.to)
            origin = {"message": move.place.message, "source": source.id, "uid": move.place.uid}
            self._db.run(
                f"""UPDATE journal SET progress = 'dropped'
                WHERE {OPEN} AND message = :message AND source = :source AND uid = :uid AND progress = 'planned'""",
                **origin,
            )
            self._db.run(
                """INSERT INTO journal (at, message, source, uid, source_path, source_uidvalidity,
                    target, target_path, progress, reason, certainty, batch, undoes, flags, why, is_prompted)
                VALUES (:at, :message, :source, :uid, :source_path, :source_uidvalidity,
                    :target, :target_path, 'planned', :reason, :certainty, :batch, :undoes,
                    :flags, :why, :is_prompted)""",
                **origin,
                at=now,
                source_path=source.path,
                source_uidvalidity=source.uidvalidity,
                target=target.id if target else 0,
                target_path=move.to,
                reason=move.reason,
                certainty=move.certainty,
                batch=move.batch or 0,
                undoes=move.undoes or 0,
                flags=move.place.flags,
                why=move.why,
                is_prompted=move.is_prompted,
            )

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

    def mark_done(self, entries: Sequence[Entry]) -> None:
        self.mark([entry.id for entry in entries], Progress.DONE)
        self.mark([entry.undoes for entry in entries if entry.undoes], Progress.UNDONE)

    def cancel(self, entries: Sequence[int]) -> None:
        """Those that have been sent are beyond that."""
        self._db.run(f"UPDATE journal SET progress = 'dropped' WHERE progress = 'planned' AND id {IN}", entries)

    def cancel_unasked(self, messages: Sequence[int]) -> None:
        sql = f"UPDATE journal SET progress = 'dropped' WHERE progress = 'planned' AND reason {IN} AND message {IN}"
        self._db.run(sql, UNASKED, messages)

    def mark(self, entries: Sequence[int], progress: Progress) -> None:
        self._db.run(f"UPDATE journal SET progress = ? WHERE id {IN}", progress, entries)
