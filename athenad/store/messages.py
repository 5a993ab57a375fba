"""Each message's heading, features and history. Bodies are never stored."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from athenad.domain.folders import UNSORTED, Folder, Role
from athenad.domain.mail import Heading, Mail
from athenad.domain.plan import Reason
from athenad.store.database import IN, Database
from athenad.store.places import PRESENT
from athenad.text.features import Features

_HEADING = "id, identity, message_id, date, sender, sender_name, subject, list_id"
_TERM = np.dtype("<u4")


class Messages:
    def __init__(self, db: Database) -> None:
        self._db = db

    def count(self) -> int:
        return int(self._db.value("SELECT count(*) FROM messages"))

    def by_identity(self, identities: Collection[int]) -> dict[int, int]:
        return dict(self._db.rows(f"SELECT identity, id FROM messages WHERE identity {IN}", list(identities)))

    def by_gmail_id(self, gmail_ids: Collection[str]) -> dict[str, int]:
        return dict(self._db.rows(f"SELECT gmail_id, id FROM messages WHERE gmail_id {IN}", list(gmail_ids)))

    def add(self, new: dict[int, tuple[Mail, Features, str]], now: float) -> dict[int, int]:
        """Takes the mail, its features and its Gmail id by identity, and returns the ids by identity."""
        self._db.each(
            """INSERT INTO messages (identity, message_id, date, sender, sender_name, subject, list_id,
            gmail_id, inert, arrived_at) VALUES (?,?,?,?,?,?,?,nullif(?, ''),?,?)""",
            (
                (
                    key,
                    m.message_id,
                    f.date,
                    m.sender,
                    m.sender_name,
                    m.subject,
                    m.list_id,
                    gmail_id,
                    m.claims_to_be_card,
                    now,
                )
                for key, (m, f, gmail_id) in new.items()
            ),
        )
        ids = self.by_identity(new.keys())
        self.set_features({ids[key]: features for key, (_, features, _) in new.items()})
        return ids

    def set_features(self, features: dict[int, Features]) -> None:
        self._db.each(
            "INSERT OR REPLACE INTO features VALUES (?,?,?,?,?)",
            (
                (
                    message,
                    f.terms.astype(_TERM).tobytes(),
                    f.counts.tobytes(),
                    f.trails.astype(_TERM).tobytes(),
                    f.spellings,
                )
                for message, f in features.items()
            ),
        )

    def without_features(self, messages: Collection[int]) -> set[int]:
        return set(messages) - set(self._db.column(f"SELECT message FROM features WHERE message {IN}", list(messages)))

    def headings(self, messages: Iterable[int]) -> dict[int, Heading]:
        rows = self._db.rows(f"SELECT {_HEADING} FROM messages WHERE id {IN}", list(messages))
        return {row[0]: Heading(*row) for row in rows}

    def features(self, messages: Iterable[int], spelled: bool = False) -> dict[int, Features]:
        rows = self._db.rows(
            f"""SELECT id, date, terms, counts, trails, {"spellings" if spelled else "x''"}
            FROM messages JOIN features ON message = id WHERE id {IN}""",
            list(messages),
        )
        return {
            message: Features(
                date,
                np.frombuffer(terms, _TERM),
                np.frombuffer(counts, np.uint8),
                np.frombuffer(trails, _TERM),
                spellings,
            )
            for message, date, terms, counts, trails, spellings in rows
        }

    def find(self, text: str) -> list[Heading]:
        """By Message-ID, else by part of the subject; newest first."""
        sql = f"SELECT {_HEADING} FROM messages WHERE NOT inert AND {{}} ORDER BY date DESC LIMIT 10"
        rows = self._db.rows(sql.format("trim(message_id, '<>') = ?"), text.strip("<>"))
        return [Heading(*row) for row in rows or self._db.rows(sql.format("instr(lower(subject), lower(?))"), text)]

    def turned_up(self, folder: Folder, arrivals: Sequence[int], others: Sequence[int]) -> None:
        """Notes who put messages in a folder. Only a first arrival may later be moved unasked."""
        if folder.role in (Role.ALL_MAIL, Role.ATHENA):
            return
        if folder.role in (Role.SENT, Role.DRAFTS):  # the copy of a message to oneself changes nothing
            sql = f"UPDATE messages SET waiting_in = 0, last_folder = ? WHERE last_folder IS NULL AND id {IN}"
            self._db.rows(sql, folder.id, [*arrivals, *others])
            return
        for messages, may_wait in ((arrivals, folder.role is Role.WATCHED), (others, False)):
            self._db.rows(
                f"""UPDATE messages SET
                    waiting_in = CASE WHEN waiting_in IS NULL THEN ?1 WHEN waiting_in = ?2 THEN ?2 ELSE 0 END,
                    came_from = CASE WHEN last_folder != ?2 THEN last_folder ELSE came_from END,
                    last_folder = ?2
                WHERE id {IN}""",
                *(folder.id if may_wait else 0, folder.id, messages),
            )

    def moved_by_us(self, message: int, folder: Folder, reason: Reason) -> None:
        waiting_in = folder.id if reason is Reason.UNSURE else 0
        sql = "UPDATE messages SET waiting_in = ?, last_folder = ?, came_from = NULL WHERE id = ?"
        self._db.rows(sql, waiting_in, folder.id, message)
        if reason is not Reason.UNDO and folder.role not in UNSORTED:  # a guess sent back stays, to be judged wrong
            guess = folder.id if reason is Reason.FILED else None
            self._db.rows("UPDATE messages SET guess = ?, guess_read_at = NULL WHERE id = ?", guess, message)

    def hold(self, messages: Sequence[int]) -> None:
        self._db.rows(f"UPDATE messages SET waiting_in = 0 WHERE id {IN}", messages)

    def count_waiting(self) -> int:
        return int(self._db.value("SELECT count(*) FROM messages WHERE waiting_in"))

    def last_folder(self, message: int) -> int:
        return int(self._db.value("SELECT last_folder FROM messages WHERE id = ?", message) or 0)

    def moved_by_user(self) -> dict[int, int]:
        """Messages whose last move was the user's, and the folder that each was taken from."""
        return dict(self._db.rows("SELECT id, came_from FROM messages WHERE came_from IS NOT NULL"))

    def taken_into(self, folders: Sequence[int]) -> list[tuple[int, int, int]]:
        """(source, folder, messages) for what the user moved into these folders."""
        return self._db.rows(
            f"""SELECT came_from, p.folder, count(*) FROM messages m INDEXED BY messages_by_origin
            CROSS JOIN places p ON p.message = m.id
            WHERE came_from IS NOT NULL AND last_folder {IN} AND p.folder = last_folder AND {PRESENT} GROUP BY 1, 2""",
            folders,
        )

    def forget_missing(self, since: float) -> None:
        """Of deleted mail only the heading stays, and only where the journal needs it."""
        gone = (
            "SELECT id FROM messages WHERE missing_since < ? AND id NOT IN (SELECT message FROM places WHERE message)"
        )
        with self._db.transaction():
            messages = self._db.column(gone, since)
            self._db.rows(f"DELETE FROM features WHERE message {IN}", messages)
            self._db.rows(f"DELETE FROM verdicts WHERE message {IN}", messages)
            self._db.rows(f"UPDATE messages SET gmail_id = NULL WHERE id {IN}", messages)
            self._db.rows(f"DELETE FROM messages WHERE id {IN} AND id NOT IN (SELECT message FROM journal)", messages)
