"""What each message is trained as, and which of our guesses still await the owner's consent."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from athenad.domain.clock import horizon
from athenad.domain.kinds import FiledFrom, MailKind
from athenad.domain.mail import SEEN
from athenad.domain.notes import Owner
from athenad.domain.rules.origins import Origin, OriginKind
from athenad.domain.sender import KnownBy
from athenad.domain.training import CONSENT_SECONDS, Filing, Guess, History, Outcome, Standing
from athenad.store.database import IN, NO_LIMIT, Database, Reader, Table, Writable
from athenad.store.journal import IS_MOVING
from athenad.store.messages import MessageReader
from athenad.store.notes import NoteTable
from athenad.store.places import PRESENT
from athenad.text import FEATURES_VERSION

if TYPE_CHECKING:
    from athenad.text.features import Lesson

_UNREAD_GUESSES = f"""messages m INDEXED BY messages_guessed_unread
    CROSS JOIN verdicts v ON v.message = m.id CROSS JOIN places p ON p.message = m.id
    WHERE guess NOT NULL AND guess_read_at IS NULL AND v.sure
    AND p.folder = m.guess AND {PRESENT} AND NOT p.flags & {SEEN}"""


class Answered(NamedTuple):
    """How many sure suggestions the owner has answered either way."""

    confirmed: int
    corrected: int


class LessonKey(NamedTuple):
    """What decides a lesson's counts, in any store."""

    identity: int
    folder: int
    features_version: int


@dataclass
class SizeCache:
    """Counting a million lessons takes half a second, and the status card asks at every pass."""

    revision: object = None
    by_folder: Counter[int] = field(default_factory=Counter)


class LessonReader(Table):
    cache: SizeCache

    def __init__(self, read: Reader, cache: SizeCache) -> None:
        Table.__init__(self, read)
        self.cache = cache

    def with_features(self, filings: Sequence[Filing], *, spelled: bool = False) -> list[Lesson]:
        from athenad.text.features import Lesson  # see store/features.py

        features = MessageReader(self._read).features((filing.message for filing in filings), spelled=spelled)
        return [Lesson(features[message], folder) for message, folder in filings]

    def learned_from(self, messages: Collection[int]) -> list[Lesson]:
        """What to take out of the model to judge these messages, which would otherwise be their own evidence."""
        return self.with_features(sorted(self.of(messages)))

    def of(self, messages: Collection[int]) -> set[Filing]:
        return set(self._filings(f"WHERE message {IN}", list(messages)))

    def in_folder(self, folder: int) -> list[Filing]:
        return self._filings("WHERE folder = ? ORDER BY message", folder)

    def newest(self, *, limit: int = NO_LIMIT) -> list[Filing]:
        """Oldest of them first."""
        return self._filings("JOIN messages ON id = message ORDER BY date DESC, identity DESC LIMIT ?", limit)[::-1]

    def spread(self, at_most: int) -> list[Filing]:
        """Evenly through time, oldest first."""
        stride = max(1, math.ceil(self._read.value("SELECT count(*) FROM lessons") / at_most))
        rows = self._read.rows(
            """SELECT message, folder FROM (
                SELECT message, folder, row_number() OVER (ORDER BY date, identity, folder) - 1 AS position
                FROM lessons JOIN messages ON id = message
            ) WHERE position % ? = 0 ORDER BY position""",
            stride,
        )
        return [Filing(*row) for row in rows]

    def unchecked(self, *, since: float, until: float, limit: int) -> list[Filing]:
        """For being misfiled."""
        clause = (
            "JOIN messages ON id = message WHERE checked_at NOT BETWEEN ? AND ? ORDER BY checked_at, date DESC LIMIT ?"
        )
        return self._filings(clause, since, until, limit)

    def sizes(self) -> dict[int, int]:
        if (revision := self._read.revision()) != self.cache.revision:
            counted = self._read.rows("SELECT folder, count(*) FROM lessons GROUP BY folder")
            self.cache.revision, self.cache.by_folder = revision, Counter(dict(counted))
        return {folder: size for folder, size in self.cache.by_folder.items() if size}

    def without_a_kind(self) -> dict[int, int]:
        """How many each folder has. They get one when they are read again after an upgrade."""
        sql = """SELECT folder, count(*) FROM messages CROSS JOIN lessons ON message = id
            WHERE features_version < ? AND kind IS NULL GROUP BY folder"""
        return dict(self._read.rows(sql, FEATURES_VERSION))

    def by_origin(self) -> list[FiledFrom]:
        rows = self._read.rows(
            f"""SELECT known_by = '{KnownBy.LIST}' AS is_list, iif(known_by = '{KnownBy.LIST}', list_id, sender),
                iif(known_by = '{KnownBy.LIST}', '', relay), ifnull(kind, '{MailKind.UNKNOWN}'), folder, count(*)
            FROM lessons JOIN messages ON id = message WHERE known_by != '{KnownBy.NOTHING}' GROUP BY 1, 2, 3, 4, 5"""
        )
        return [
            FiledFrom(Origin(OriginKind.LIST if is_list else OriginKind.SENDER, name, relay), MailKind(kind), *counted)
            for is_list, name, relay, kind, *counted in rows
        ]

    def due(self, now: float) -> list[int]:
        """Messages to look at again. One that is being moved waits: who moved it is not settled."""
        return self._read.column(
            f"""SELECT message FROM (
                SELECT message FROM touched UNION SELECT id FROM messages WHERE guess_read_at <= ?
                UNION SELECT id FROM messages WHERE guess_read_at > ?
            ) p WHERE NOT {IS_MOVING}""",
            now - CONSENT_SECONDS,
            horizon(now),
        )

    def vanished(self) -> dict[int, int]:
        """By folder: lessons whose message is nowhere, not even marked \\Deleted, and did not go by way of Junk."""
        rows = self._read.rows(
            """SELECT l.folder, count(*) FROM touched t CROSS JOIN lessons l USING (message)
            CROSS JOIN messages m ON m.id = l.message
            WHERE NOT is_junked AND NOT EXISTS (SELECT 1 FROM places p WHERE p.message = l.message) GROUP BY l.folder"""
        )
        return dict(rows)

    def histories(self, messages: Sequence[int]) -> dict[int, History]:
        """Only of those that can be learned."""
        rows = self._read.rows(
            f"""SELECT id, guess, guess_read_at, CASE WHEN v.sure AND v.outcome IS NULL THEN v.folder END
            FROM messages m LEFT JOIN verdicts v ON v.message = id WHERE id {IN} AND NOT inert""",
            messages,
        )
        return {
            message: History(Guess(guess, read_at) if guess else None, suggested)
            for message, guess, read_at, suggested in rows
        }

    def answered(self) -> Answered:
        counts = dict(self._read.rows("SELECT outcome, count(*) FROM verdicts WHERE sure GROUP BY outcome"))
        return Answered(confirmed=counts.get(Outcome.RIGHT, 0), corrected=counts.get(Outcome.WRONG, 0))

    def unread_guesses(self) -> dict[int, int]:
        """By folder."""
        return dict(self._read.rows(f"SELECT p.folder, count(*) FROM {_UNREAD_GUESSES} GROUP BY p.folder"))

    def has_unread_guesses(self) -> bool:
        return bool(self._read.value(f"SELECT 1 FROM {_UNREAD_GUESSES} LIMIT 1"))

    def _filings(self, clause: str, *parameters: object) -> list[Filing]:
        return [Filing(*row) for row in self._read.rows(f"SELECT message, folder FROM lessons {clause}", *parameters)]


class LessonTable(LessonReader, Writable):
    def __init__(self, db: Database) -> None:
        Writable.__init__(self, db)
        self.cache = SizeCache()

    def stream_keys(self) -> Iterable[tuple[int, ...]]:
        """A row for every lesson, as in LessonKey. There may be a million, which are too many for a list."""
        sql = "SELECT identity, folder, features_version FROM lessons JOIN messages ON id = message"
        return self._db.stream(sql)

    def change(self, *, add: Collection[Filing], remove: Collection[Filing]) -> None:
        """Those to remove must be lessons."""
        self._db.each("DELETE FROM lessons WHERE message = ? AND folder = ?", remove)
        self._db.each("INSERT INTO lessons (message, folder) VALUES (?, ?)", add)
        self.cache.by_folder.subtract(filing.folder for filing in remove)
        self.cache.by_folder.update(filing.folder for filing in add)

    def record(self, standings: Mapping[int, Standing]) -> None:
        """Takes the messages whose guess has changed, or whose suggestion has been answered."""
        for message, (_, guess, outcome) in standings.items():
            folder, read_at = guess or (None, None)
            self._db.run("UPDATE messages SET guess = ?, guess_read_at = ? WHERE id = ?", folder, read_at, message)
            if outcome:
                self._db.run("UPDATE verdicts SET outcome = ? WHERE message = ?", outcome, message)
            elif guess is None:
                sql = "UPDATE verdicts SET outcome = ? WHERE outcome IS NULL AND message = ?"
                self._db.run(sql, Outcome.SILENT, message)

    def settle(self, messages: Sequence[int], now: float) -> None:
        """Their lessons are up to date. For those that are nowhere, the time until they are forgotten starts."""
        is_somewhere = "EXISTS (SELECT 1 FROM places WHERE message = id)"
        self._db.run(f"DELETE FROM touched WHERE message {IN}", messages)
        self._db.run(
            f"UPDATE messages SET missing_since = NULL WHERE id {IN} AND missing_since NOT NULL AND {is_somewhere}",
            messages,
        )
        missing = self._read.column(
            f"SELECT id FROM messages WHERE id {IN} AND missing_since IS NULL AND NOT {is_somewhere}", messages
        )
        self._db.run(f"UPDATE messages SET missing_since = ? WHERE id {IN}", now, missing)
        NoteTable(self._db).drop(Owner.MESSAGE, missing)

    def confirm(self, messages: Sequence[int]) -> None:
        self._db.run(f"UPDATE messages SET guess = NULL, guess_read_at = NULL WHERE id {IN}", messages)
        self.touch(messages)

    def touch(self, messages: Collection[int]) -> None:
        self._db.run(f"INSERT OR IGNORE INTO touched SELECT id FROM messages WHERE id {IN}", list(messages))

    def mark_checked(self, messages: Sequence[int], at: float) -> None:
        self._db.run(f"UPDATE lessons SET checked_at = ? WHERE message {IN}", at, messages)

    def touch_all(self) -> None:
        self._db.run("INSERT OR IGNORE INTO touched SELECT id FROM messages")
