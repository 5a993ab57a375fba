"""How each message was delivered and who put it where it is, which decides whether it may still be moved unasked."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from athenad.domain.folders import UNSORTED, Folder, Role
from athenad.domain.kinds import TRANSACTIONS, MailKind
from athenad.domain.mail import Trait
from athenad.domain.moves.deliveries import Delivery
from athenad.domain.moves.timing import Stay
from athenad.domain.plan import Entry, Reason
from athenad.domain.rules.origins import Origin
from athenad.domain.rules.owner_moves import OwnerMove
from athenad.store.database import IN, Table, Writable
from athenad.store.places import PRESENT, is_from
from athenad.text import FEATURES_VERSION

# messages.waiting_in is the folder that it may be moved from unasked: NULL until it is first placed, or this.
_NOWHERE = 0
_NEWEST = "ORDER BY date DESC LIMIT ?"
_RECENT_MESSAGES = 2000  # ids rise with time, so a day's mail is among the last


class OwnerMoveReader(Table):
    """The owner's moves that nothing has been learned from yet."""

    def all(self) -> list[OwnerMove]:
        """Oldest first."""
        return [
            OwnerMove(*row)
            for row in self._read.rows("SELECT id, message, source, target, at FROM owner_moves ORDER BY id")
        ]


class OwnerMoveTable(OwnerMoveReader, Writable):
    def add(self, messages: Collection[int], source: int, target: int) -> None:
        rows = ((message, source, target) for message in messages)
        self._db.each("INSERT INTO owner_moves (message, source, target) VALUES (?,?,?)", rows)

    def add_moved(self, messages: Sequence[int], target: Folder) -> None:
        """Those of them that were last seen elsewhere. Mail can also be put aside before it was seen at all."""
        self._db.run(
            f"""INSERT INTO owner_moves (message, source, target) SELECT id, ifnull(last_folder, {_NOWHERE}), ?
            FROM messages WHERE ifnull(last_folder != ?, ?) AND id {IN} ORDER BY date""",
            target.id,
            target.id,
            target.role in (Role.SNOOZE, Role.BLOCKED),
            messages,
        )

    def add_confirmed(self, messages: Sequence[int]) -> None:
        sql = f"""INSERT INTO owner_moves (message, source, target)
            SELECT id, guess, guess FROM messages WHERE guess AND id {IN}"""
        self._db.run(sql, messages)

    def remove(self, moves: Sequence[int]) -> None:
        self._db.run(f"DELETE FROM owner_moves WHERE id {IN}", moves)


class Taken(NamedTuple):
    """The owner moved this many messages between two folders."""

    source: int
    target: int
    messages: int


class ProvenanceReader(Table):
    """It has no table of its own: these are columns of `messages`."""

    def waiting(self, *, delivered_before: float = math.inf) -> list[int]:
        """Those that could be moved unasked."""
        return self._read.column(
            f"""SELECT id FROM messages WHERE waiting_in NOT NULL AND waiting_in != {_NOWHERE}
            AND NOT EXISTS (SELECT 1 FROM deliveries WHERE message = id AND at >= ?)""",
            delivered_before,
        )

    def received(self, folders: Sequence[int], *, since: float, not_from: Collection[str]) -> list[int]:
        """The mail in those folders that is dated later, or that has come later and still waits. It reads all."""
        return self._read.column(
            f"""SELECT id FROM messages m WHERE (date > ? OR (arrived_at > ? AND waiting_in > {_NOWHERE}))
            AND NOT inert AND sender NOT {IN}
            AND EXISTS (SELECT 1 FROM places p WHERE p.message = m.id AND +p.folder {IN} AND {PRESENT})""",
            since,
            since,
            list(not_from),
            folders,
        )

    def stays(self, messages: Sequence[int]) -> dict[int, Stay]:
        rows = self._read.rows(
            f"""SELECT id, arrived_at, read_at, nullif(waiting_in, {_NOWHERE}), features_version < ?
            FROM messages WHERE id {IN}""",
            FEATURES_VERSION,
            messages,
        )
        return {message: Stay(*stay) for message, *stay in rows}

    def unconfirmed(self, unsorted: Sequence[int], *, since: float, limit: int) -> list[int]:
        """The newest of those that have arrived, and that the owner has neither filed nor seen filed."""
        return self._read.column(
            f"""SELECT id FROM (SELECT * FROM messages ORDER BY id DESC LIMIT {_RECENT_MESSAGES}) m
            WHERE arrived_at >= ? AND NOT inert AND (guess NOT NULL OR last_folder {IN})
                AND EXISTS (SELECT 1 FROM features WHERE message = m.id)
            ORDER BY date DESC, identity LIMIT ?""",
            since,
            unsorted,
            limit,
        )

    def first_seen(self, messages: Sequence[int]) -> dict[int, float]:
        """Of those that have turned up somewhere before."""
        return dict(
            self._read.rows(f"SELECT id, arrived_at FROM messages WHERE last_folder NOT NULL AND id {IN}", messages)
        )

    def last_folder(self, message: int) -> int | None:
        """Outside our own folders."""
        return self._read.value("SELECT last_folder FROM messages WHERE id = ?", message)

    def taken_from(self, message: int) -> int | None:
        """The folder, if its last move was the owner's."""
        return self._read.value("SELECT came_from FROM messages WHERE id = ?", message)

    def moved_by_owner(self, messages: Iterable[int]) -> dict[int, int]:
        """Those whose last move was the owner's, and the folder that each was taken from."""
        sql = f"SELECT id, came_from FROM messages WHERE id {IN} AND came_from IS NOT NULL"
        return dict(self._read.rows(sql, list(messages)))

    def junked(self, messages: Iterable[int]) -> set[int]:
        """Bulk mail that the owner has moved to Junk, even if it is gone since. See `_note_junk`."""
        return set(self._read.column(f"SELECT id FROM messages WHERE +is_junked AND id {IN}", list(messages)))

    def junked_from(self, origin: Origin, limit: int) -> set[int]:
        """The newest."""
        sql = f"SELECT id FROM messages INDEXED BY messages_junked WHERE is_junked AND {is_from(origin)} {_NEWEST}"
        return set(self._read.column(sql, origin.name, origin.relay, limit))

    def junked_out_of(self, folder: int, limit: int) -> list[int]:
        """The newest of those that are still learned as it."""
        sql = f"""SELECT id FROM messages INDEXED BY messages_junked CROSS JOIN lessons ON message = id
            WHERE is_junked AND folder = ? {_NEWEST}"""
        return self._read.column(sql, folder, limit)

    def taken_into(self, folders: Sequence[int]) -> list[Taken]:
        rows = self._read.rows(
            f"""SELECT came_from, p.folder, count(*) FROM messages m INDEXED BY messages_by_origin
            CROSS JOIN places p ON p.message = m.id
            WHERE came_from IS NOT NULL AND last_folder {IN} AND p.folder = last_folder AND {PRESENT}
            GROUP BY came_from, p.folder""",
            folders,
        )
        return [Taken(*row) for row in rows]


class ProvenanceTable(ProvenanceReader, Writable):
    def turned_up(self, folder: Folder, *, arrivals: Sequence[int], older: Sequence[int]) -> None:
        """We did not put them there. `older` were in the folder before athenad was."""
        if folder.role is Role.ALL_MAIL or folder.is_ours:
            return
        if folder.role is Role.SHARED:  # a colleague's copy changes nothing
            sql = f"SELECT message FROM places p WHERE message {IN} AND folder != ? AND {PRESENT}"
            still_ours = self._read.column(sql, [*arrivals, *older], folder.id)
            self._place(list({*arrivals, *older}.difference(still_ours)), folder, may_wait=False)
            return
        if folder.role in (Role.SENT, Role.DRAFTS, Role.OWN_MAIL):  # the copy of a message to oneself changes nothing
            sql = f"UPDATE messages SET waiting_in = ?, last_folder = ? WHERE last_folder IS NULL AND id {IN}"
            self._db.run(sql, _NOWHERE, folder.id, [*arrivals, *older])
            return
        self._note_junk(arrivals, folder)
        OwnerMoveTable(self._db).add_moved(arrivals, folder)
        self._place(arrivals, folder, may_wait=folder.role is Role.WATCHED)
        self._place(older, folder, may_wait=False)

    def moved_by_us(self, entry: Entry, folder: Folder) -> None:
        message, reason = entry.message, entry.reason
        if entry.is_the_owners_choice:
            OwnerMoveTable(self._db).add([message], entry.source, folder.id)
        waiting_in = folder.id if reason is Reason.UNSURE else _NOWHERE
        sql = "UPDATE messages SET waiting_in = ?, last_folder = ?, came_from = NULL WHERE id = ?"
        self._db.run(sql, waiting_in, folder.id, message)
        # A guess that is sent back stays, to be judged wrong. But an undo of many says nothing about any of them.
        is_sent_back = reason is Reason.UNDO or folder.role in UNSORTED
        if not is_sent_back or entry.batch is not None:
            is_learned = self._read.value("SELECT 1 FROM lessons WHERE message = ? AND folder = ?", message, folder.id)
            guess = folder.id if entry.is_a_guess and not is_learned else None  # as it is, for a second delivery
            self._db.run("UPDATE messages SET guess = ?, guess_read_at = NULL WHERE id = ?", guess, message)

    def start_afresh(self, message: int, folder: Folder, now: float) -> None:
        """It was delivered again, and waits like new mail."""
        self._db.run(
            """UPDATE messages SET waiting_in = :folder, last_folder = :folder, arrived_at = :now,
            read_at = NULL, came_from = NULL, guess = NULL, guess_read_at = NULL WHERE id = :message""",
            folder=folder.id,
            now=now,
            message=message,
        )

    def seen_read(self, messages: Collection[int], now: float) -> None:
        """While they are unsorted. Only the first time counts."""
        if messages:
            self._db.run(f"UPDATE messages SET read_at = ? WHERE read_at IS NULL AND id {IN}", now, messages)

    def forget_reading(self, message: int) -> None:
        self._db.run("UPDATE messages SET read_at = NULL WHERE id = ?", message)

    def pin(self, messages: Sequence[int]) -> None:
        """They are never moved unasked again."""
        self._db.run(f"UPDATE messages SET waiting_in = ? WHERE id {IN}", _NOWHERE, messages)

    def _note_junk(self, messages: Sequence[int], folder: Folder) -> None:
        """To forget such mail would bring its sender's next back into sight. But a false bill should teach nothing."""
        if not messages or folder.role is Role.TRASH:  # through which Junk is often emptied
            return
        if folder.role is not Role.JUNK:
            self._db.run(f"UPDATE messages SET is_junked = 0 WHERE +is_junked AND id {IN}", messages)
            return
        self._db.run(
            f"""UPDATE messages SET is_junked = 1
            WHERE id {IN} AND last_folder != ? AND traits & {Trait.BULK.value} AND kind NOT {IN}""",
            messages,
            folder.id,
            [*TRANSACTIONS, MailKind.PERSON],
        )

    def _place(self, messages: Sequence[int], folder: Folder, *, may_wait: bool) -> None:
        """A message waits only where it first turned up, and only until it has been anywhere else, seen or not."""
        self._db.run(
            f"""UPDATE messages SET
                waiting_in = CASE
                    WHEN waiting_in IS NULL AND :may_wait THEN :folder
                    WHEN waiting_in = :folder AND missing_since IS NULL THEN :folder
                    ELSE {_NOWHERE} END,
                came_from = CASE
                    WHEN last_folder NOT NULL AND last_folder != :folder THEN last_folder
                    ELSE came_from END,
                last_folder = :folder
            WHERE id IN (SELECT value FROM json_each(:messages))""",
            may_wait=may_wait,
            folder=folder.id,
            messages=messages,
        )


class DeliveryTable(Writable):
    def add(self, by_message: Iterable[tuple[int, Delivery]]) -> None:
        rows = ((message, *delivery) for message, delivery in by_message)
        self._db.each("INSERT OR IGNORE INTO deliveries (message, trace_hash, at) VALUES (?,?,?)", rows)

    def of(self, messages: Collection[int]) -> dict[int, list[Delivery]]:
        found = defaultdict(list)
        for message, *rest in self._read.rows(
            f"SELECT message, trace_hash, at FROM deliveries WHERE message {IN}", messages
        ):
            found[message].append(Delivery(*rest))
        return found

    def drop_orphans(self) -> None:
        self._db.run("DELETE FROM deliveries WHERE message NOT IN (SELECT message FROM features)")
