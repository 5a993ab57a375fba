"""Each message's heading and features. Bodies are never stored."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from athenad.domain.mail import Heading, Mail
from athenad.store.database import IN, Table, Writable
from athenad.text.features import Features

MAX_MATCHES = 10

_HEADING = "id, identity, message_id, date, sender, sender_name, subject, list_id"
_TERM = np.dtype("<u4")


class Reading(NamedTuple):
    """What was made of a message's bytes."""

    mail: Mail
    features: Features
    server_id: str | None = None


class MessageReader(Table):
    def by_identity(self, identities: Collection[int]) -> dict[int, int]:
        return dict(self._read.rows(f"SELECT identity, id FROM messages WHERE identity {IN}", list(identities)))

    def by_server_id(self, server_ids: Collection[str]) -> dict[str, int]:
        return dict(self._read.rows(f"SELECT server_id, id FROM messages WHERE server_id {IN}", list(server_ids)))

    def headings(self, messages: Iterable[int]) -> dict[int, Heading]:
        return {heading.id: heading for heading in self._headings(f"id {IN}", list(messages))}

    def find(self, text: str) -> list[Heading]:
        """By Message-ID, else by part of the subject; newest first."""
        newest = f"AND NOT inert ORDER BY date DESC LIMIT {MAX_MATCHES}"
        by_id = self._headings(f"trim(message_id, '<>') = ? {newest}", text.strip("<>"))
        return by_id or self._headings(f"instr(lower(subject), lower(?)) {newest}", text)

    def features(self, messages: Iterable[int], *, spelled: bool = False) -> dict[int, Features]:
        """The spellings are most of their size, and only explanations and names need them."""
        rows = self._read.rows(
            f"""SELECT id, date, terms, counts, trails, iif(?, spellings, x'')
            FROM messages JOIN features ON message = id WHERE id {IN}""",
            spelled,
            list(messages),
        )
        return {
            message: Features(
                date=date,
                terms=np.frombuffer(terms, _TERM),
                counts=np.frombuffer(counts, np.uint8),
                trails=np.frombuffer(trails, _TERM),
                spellings=spellings,
            )
            for message, date, terms, counts, trails, spellings in rows
        }

    def without_features(self, messages: Collection[int]) -> set[int]:
        having = self._read.column(f"SELECT message FROM features WHERE message {IN}", list(messages))
        return set(messages).difference(having)

    def _headings(self, condition: str, *parameters: object) -> list[Heading]:
        rows = self._read.rows(f"SELECT {_HEADING} FROM messages WHERE {condition}", *parameters)
        return [Heading(*row) for row in rows]


class MessageTable(MessageReader, Writable):
    def add(self, new: Iterable[Reading], now: float) -> dict[int, int]:
        """Returns their ids by identity."""
        distinct = {reading.mail.identity: reading for reading in new}
        self._db.each(
            """INSERT INTO messages (identity, message_id, date, sender, sender_name, subject, list_id,
                server_id, inert, arrived_at)
            VALUES (:identity, :message_id, :date, :sender, :sender_name, :subject, :list_id,
                :server_id, :inert, :now)""",
            (_columns(reading) | {"now": now} for reading in distinct.values()),
        )
        ids = self.by_identity(distinct.keys())
        self.set_features({ids[identity]: reading.features for identity, reading in distinct.items()})
        return ids

    def set_features(self, by_message: Mapping[int, Features]) -> None:
        self._db.each(
            "INSERT OR REPLACE INTO features (message, terms, counts, trails, spellings) VALUES (?,?,?,?,?)",
            (
                (message, _packed(one.terms), one.counts.tobytes(), _packed(one.trails), one.spellings)
                for message, one in by_message.items()
            ),
        )

    def forget_missing(self, before: float) -> None:
        """Of deleted mail only the heading stays, and only where the journal needs it."""
        gone = self._read.column(
            "SELECT id FROM messages WHERE missing_since < ? AND id NOT IN (SELECT message FROM places WHERE message)",
            before,
        )
        self._db.run(f"DELETE FROM features WHERE message {IN}", gone)
        self._db.run(f"DELETE FROM verdicts WHERE message {IN}", gone)
        self._db.run(f"UPDATE messages SET server_id = NULL WHERE id {IN}", gone)
        self._db.run(f"DELETE FROM messages WHERE id {IN} AND id NOT IN (SELECT message FROM journal)", gone)


def _columns(reading: Reading) -> dict[str, object]:
    mail = reading.mail
    return {
        "identity": mail.identity,
        "message_id": mail.message_id,
        "date": reading.features.date,
        "sender": mail.sender,
        "sender_name": mail.sender_name,
        "subject": mail.subject,
        "list_id": mail.list_id,
        "server_id": reading.server_id,
        "inert": mail.claims_to_be_card,
    }


def _packed(terms: NDArray[np.uint32]) -> bytes:
    return terms.astype(_TERM).tobytes()
