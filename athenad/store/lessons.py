"""What each message is trained as, and which of our guesses still await the user's word."""

from collections.abc import Collection, Iterable, Sequence

from athenad.domain.mail import SEEN
from athenad.domain.training import CONSENT_SECONDS, Guess, History, Outcome, Standing
from athenad.store.database import IN, Database
from athenad.store.journal import OPEN
from athenad.store.messages import Messages
from athenad.store.places import PRESENT
from athenad.text.features import Lesson

Pair = tuple[int, int]  # (message, folder)


class Lessons:
    def __init__(self, db: Database) -> None:
        self._db = db

    def by_identity(self) -> list[Pair]:
        """(identity, folder) for every lesson."""
        return self._db.rows("SELECT identity, folder FROM lessons JOIN messages ON id = message")

    def with_features(self, pairs: Sequence[Pair], spelled: bool = False) -> list[Lesson]:
        features = Messages(self._db).features((message for message, _ in pairs), spelled)
        return [Lesson(features[message], folder) for message, folder in pairs]

    def in_folder(self, folder: int) -> list[Pair]:
        return self._db.rows("SELECT message, folder FROM lessons WHERE folder = ? ORDER BY message", folder)

    def sizes(self) -> dict[int, int]:
        return dict(self._db.rows("SELECT folder, count(*) FROM lessons GROUP BY folder"))

    def of(self, messages: Collection[int]) -> set[Pair]:
        return set(self._db.rows(f"SELECT message, folder FROM lessons WHERE message {IN}", list(messages)))

    def newest(self, limit: int = -1) -> list[Pair]:
        """Oldest of them first."""
        sql = "SELECT message, folder FROM lessons JOIN messages ON id = message"
        return self._db.rows(f"{sql} ORDER BY date DESC, identity DESC LIMIT ?", limit)[::-1]

    def unchecked(self, before: float, limit: int) -> list[Pair]:
        return self._db.rows(
            """SELECT message, folder FROM lessons JOIN messages ON id = message
            WHERE checked_at < ? ORDER BY checked_at, date DESC LIMIT ?""",
            *(before, limit),
        )

    def mark_checked(self, messages: Sequence[int], at: float) -> None:
        self._db.rows(f"UPDATE lessons SET checked_at = ? WHERE message {IN}", at, messages)

    def due(self, now: float) -> list[int]:
        """Messages to look at again. One that is being moved waits: who moved it is not settled."""
        return self._db.column(
            f"""SELECT message FROM touched UNION SELECT id FROM messages WHERE guess_read_at <= ?
            EXCEPT SELECT message FROM journal WHERE {OPEN}""",
            now - CONSENT_SECONDS,
        )

    def touch_all(self) -> None:
        self._db.rows("INSERT OR IGNORE INTO touched SELECT id FROM messages")

    def vanished(self) -> dict[int, int]:
        """By folder: lessons whose message is nowhere, not even marked \\Deleted."""
        rows = self._db.rows(
            """SELECT l.folder, count(*) FROM touched t CROSS JOIN lessons l USING (message)
            WHERE NOT EXISTS (SELECT 1 FROM places p WHERE p.message = l.message) GROUP BY l.folder"""
        )
        return dict(rows)

    def history(self, messages: Sequence[int]) -> dict[int, History]:
        """For each message that can be learned: our guess, and any sure suggestion that is still unanswered."""
        rows = self._db.rows(
            f"""SELECT id, guess, guess_read_at, CASE WHEN v.sure AND v.outcome IS NULL THEN v.folder END
            FROM messages m LEFT JOIN verdicts v ON v.message = id WHERE id {IN} AND NOT inert""",
            messages,
        )
        return {m: History(Guess(guess, read_at) if guess else None, sure) for m, guess, read_at, sure in rows}

    def record(self, standings: dict[int, Standing], add: Iterable[Pair], remove: Iterable[Pair]) -> None:
        self._db.each("DELETE FROM lessons WHERE message = ? AND folder = ?", remove)
        self._db.each("INSERT INTO lessons (message, folder) VALUES (?, ?)", add)
        self._db.each(
            "UPDATE messages SET guess = ?, guess_read_at = ? WHERE id = ?",
            ((*(one.guess or (None, None)), message) for message, one in standings.items()),
        )
        outcomes = [(one.outcome, message) for message, one in standings.items() if one.outcome]
        self._db.each("UPDATE verdicts SET outcome = ? WHERE message = ?", outcomes)
        # Silent consent is no verdict on the suggestion, then or later.
        silent = [message for message, one in standings.items() if not one.guess and not one.outcome]
        self._db.rows(f"UPDATE verdicts SET outcome = 'silent' WHERE outcome IS NULL AND message {IN}", silent)

    def settle(self, messages: Sequence[int], now: float) -> None:
        self._db.rows(f"DELETE FROM touched WHERE message {IN}", messages)
        self._db.rows(
            f"""UPDATE messages SET missing_since = CASE WHEN missing_since IS NULL THEN ? END WHERE id {IN}
            AND (missing_since IS NULL) != EXISTS (SELECT 1 FROM places WHERE message = id)""",
            *(now, messages),
        )

    def confirm(self, messages: Sequence[int]) -> None:
        self._db.rows(f"UPDATE messages SET guess = NULL, guess_read_at = NULL WHERE id {IN}", messages)
        self._db.rows(f"INSERT OR IGNORE INTO touched SELECT id FROM messages WHERE id {IN}", messages)

    def outcomes(self) -> tuple[int, int]:
        """How many sure suggestions the user confirmed, and how many they corrected."""
        counts = dict(self._db.rows("SELECT outcome, count(*) FROM verdicts WHERE sure GROUP BY outcome"))
        return counts.get(Outcome.RIGHT, 0), counts.get(Outcome.WRONG, 0)

    def unread_guesses(self) -> dict[int, int]:
        rows = self._db.rows(
            f"""SELECT p.folder, count(*) FROM verdicts v CROSS JOIN messages m ON m.id = v.message
            CROSS JOIN places p ON p.message = m.id
            WHERE v.sure AND p.folder = m.guess AND {PRESENT} AND NOT p.flags & {SEEN} GROUP BY p.folder"""
        )
        return dict(rows)
