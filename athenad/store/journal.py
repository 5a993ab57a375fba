"""Every move, written down before it is sent."""

import math
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from athenad.domain.folders import Folder, Folders, Role
from athenad.domain.mail import DELETED, SEEN
from athenad.domain.plan import UNASKED, Entry, Move, Progress, Reason
from athenad.domain.rules.origins import Origin
from athenad.store.database import IN, NO_LIMIT, Table, Writable
from athenad.store.places import PRESENT, is_from

OPEN = "progress IN ('planned', 'sent')"  # spelled as in the partial index, which SQLite would not use otherwise
IS_MOVING = f"EXISTS (SELECT 1 FROM journal INDEXED BY journal_open WHERE {OPEN} AND message = p.message)"
_PLANNED = "journal INDEXED BY journal_planned WHERE progress = 'planned'"
_SENT = "journal INDEXED BY journal_sent WHERE progress = 'sent'"
_UNASKED = "journal INDEXED BY journal_unasked WHERE reason IN ('filed', 'unsure', 'blocked', 'screened')"
_IMPOSSIBLE_UIDVALIDITY = -1

# In the table, 0 stands for no target, batch or undone entry.
_ENTRY = """id, reason, progress, at, message, source, uid, source_path, nullif(target, 0), target_path, certainty,
    nullif(batch, 0), nullif(undoes, 0), source_uidvalidity, target_uidvalidity, target_uidnext, flags, why"""


class Filled(NamedTuple):
    """A folder, and how many of a batch's moves went there or are going to."""

    folder: int | None
    path: str  # at the time
    moves: int


class JournalReader(Table):
    _last_batch = 0

    def planned(
        self,
        *,
        limit: int = NO_LIMIT,
        not_to: Collection[str] = (),
        not_from: Collection[str] = (),
        no_batches_from: Collection[int] = (),
    ) -> list[Entry]:
        """Single moves come before those of a batch, so that new mail never waits for one."""
        return self._select(
            f"""{_PLANNED} AND target_path NOT {IN} AND source_path NOT {IN} AND (batch = 0 OR source NOT {IN})
            ORDER BY batch, id LIMIT ?""",
            not_to,
            not_from,
            no_batches_from,
            limit,
        )

    def planned_unasked(self) -> list[int]:
        return self._read.column(f"SELECT id FROM {_PLANNED} AND batch = 0 AND reason {IN}", UNASKED)

    def all_planned(self) -> list[int]:
        return self._read.column(f"SELECT id FROM {_PLANNED}")

    def count_planned(self) -> int:
        return int(self._read.value(f"SELECT count(*) FROM {_PLANNED}"))

    def has_planned(self, *, source: int | None = None, target_path: str | None = None) -> bool:
        sql = (
            f"SELECT 1 FROM {_PLANNED} AND source = ifnull(?, source) AND target_path = ifnull(?, target_path) LIMIT 1"
        )
        return bool(self._read.value(sql, source, target_path))

    def sent(self) -> list[Entry]:
        """What came of these is not known yet."""
        return self._select(f"{_SENT} ORDER BY batch, id")

    def under_way(self, messages: Iterable[int]) -> list[Entry]:
        """The planned and sent moves of these."""
        return self._entries(f"INDEXED BY journal_open WHERE {OPEN} AND message {IN} ORDER BY id", list(messages))

    def has_moves_to(self, target: int) -> bool:
        """Planned or sent."""
        sql = f"SELECT 1 FROM journal INDEXED BY journal_open WHERE {OPEN} AND target = ? LIMIT 1"
        return bool(self._read.value(sql, target))

    def is_running(self, batch: int) -> bool:
        sql = (
            f"SELECT EXISTS (SELECT 1 FROM {_PLANNED} AND batch = :n) OR EXISTS (SELECT 1 FROM {_SENT} AND batch = :n)"
        )
        return bool(self._read.value(sql, n=batch))

    def get(self, entries: Sequence[int]) -> list[Entry]:
        return self._entries(f"WHERE id {IN} ORDER BY id", entries)

    def latest(
        self, *, limit: int = NO_LIMIT, since: float = 0, reasons: Sequence[Reason] = tuple(Reason)
    ) -> list[Entry]:
        """Newest first."""
        sql = f"WHERE at >= ? AND reason {IN} AND progress != 'dropped' ORDER BY id DESC LIMIT ?"
        return self._entries(sql, since, reasons, limit)

    def unasked_between(self, since: float, until: float, reasons: Sequence[Reason] = UNASKED) -> list[Entry]:
        sql = f"{_UNASKED} AND at BETWEEN ? AND ? AND reason {IN} AND progress != 'dropped' ORDER BY at"
        return self._select(sql, since, until, reasons)

    def filed_after(self, entry: int, *, since: float) -> list[Entry]:
        """Oldest first."""
        return self._entries("WHERE id > ? AND +at >= ? AND +reason = 'filed' ORDER BY id", entry, since)

    def last_entry(self) -> int:
        return int(self._read.value("SELECT max(id) FROM journal") or 0)

    def has_precedent(self, entry: Entry, origin: Origin) -> bool:
        """Whether other mail of that origin was in its target before it: moved there by us, or put there by others."""
        sql = f"""SELECT 1 FROM messages m WHERE {is_from(origin)} AND id != ? AND ifnull(
            (SELECT min(j.id) < ? FROM journal j INDEXED BY journal_by_message
                WHERE j.message = m.id AND target = ? AND progress IN ('sent', 'done')),
            EXISTS (SELECT 1 FROM places p WHERE p.message = m.id AND +p.folder = ?)) LIMIT 1"""
        target = entry.target
        return bool(self._read.value(sql, origin.name, origin.relay, entry.message, entry.id, target, target))

    def of_message(self, message: int) -> list[Entry]:
        return self._entries("WHERE message = ? ORDER BY id", message)

    def of_batch(self, batch: int) -> list[Entry]:
        return self._entries("WHERE batch = ? AND batch != 0 ORDER BY id", batch)

    def targets_of_batch(self, batch: int) -> list[Filled]:
        """The largest first."""
        sql = """SELECT nullif(target, 0), max(target_path), count(*) FROM journal INDEXED BY journal_by_batch
            WHERE batch = ? AND batch != 0 AND progress != 'dropped'
            GROUP BY target, iif(target, '', target_path) ORDER BY 3 DESC, 2"""
        return [Filled(*row) for row in self._read.rows(sql, batch)]

    def can_undo(self, batch: int, being_read: Collection[int]) -> bool:
        """Whether any of its mail is on its way, or may still be where it was put."""
        sql = f"""SELECT 1 FROM journal j INDEXED BY journal_by_batch WHERE batch = ? AND batch != 0 AND ({OPEN}
            OR (progress = 'done' AND (target {IN} OR EXISTS
                (SELECT 1 FROM places p WHERE p.message = j.message AND p.folder = j.target AND {PRESENT})))) LIMIT 1"""
        return bool(self._read.value(sql, batch, being_read))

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
        return self._select(f"journal {clause}", *parameters)

    def _select(self, rows_of: str, *parameters: Any) -> list[Entry]:
        rows = self._read.rows(f"SELECT {_ENTRY} FROM {rows_of}", *parameters)
        return [Entry(number, Reason(reason), Progress(progress), *rest) for number, reason, progress, *rest in rows]


class Journal(JournalReader, Writable):
    def add(self, moves: Iterable[Move], folders: Folders, now: float) -> None:
        """A later wish for a message replaces an earlier one that has not been sent."""
        for move in moves:
            source, target = folders.by_id[move.place.folder], folders.holding_mail_at(move.to)
            origin = {"message": move.place.message, "source": source.id, "uid": move.place.uid}
            self._db.run(
                f"""UPDATE journal INDEXED BY journal_open SET progress = 'dropped'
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

    def follow(self, folders: Folders) -> None:
        """After folders have come, gone or been renamed. A target that has existed is never made again."""
        for number, path in self._read.rows(f"SELECT DISTINCT target, target_path FROM {_PLANNED}"):
            target = folders.get(number) if number else folders.holding_mail_at(path)
            of_that_target = "WHERE progress = 'planned' AND target = ? AND target_path = ?"
            if number and (target is None or target.role is Role.VIRTUAL):
                self._db.run(f"UPDATE journal SET progress = 'dropped' {of_that_target}", number, path)
            elif target and (target.id, target.path) != (number, path):
                sql = f"UPDATE journal SET target = ?, target_path = ? {of_that_target}"
                self._db.run(sql, target.id, target.path, number, path)

    def forget_uids(self, source: int) -> None:
        """The folder has been renumbered, perhaps under its old UIDVALIDITY. Any copy there is now the one meant."""
        sql = f"UPDATE journal INDEXED BY journal_open SET source_uidvalidity = ? WHERE {OPEN} AND source = ?"
        self._db.run(sql, _IMPOSSIBLE_UIDVALIDITY, source)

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
        """Those that have been sent are beyond that. The + keeps SQLite from reading all that are planned."""
        self._db.run(f"UPDATE journal SET progress = 'dropped' WHERE +progress = 'planned' AND id {IN}", entries)

    def cancel_unasked(self, messages: Sequence[int]) -> None:
        self.cancel([entry.id for entry in self.under_way(messages) if entry.reason in UNASKED])

    def mark(self, entries: Sequence[int], progress: Progress) -> None:
        self._db.run(f"UPDATE journal SET progress = ? WHERE id {IN}", progress, entries)
