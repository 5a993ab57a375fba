"""Each message's heading and features. Bodies are never stored."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from athenad.domain.folders import Role
from athenad.domain.kinds import MailKind, Nature
from athenad.domain.mail import Heading, Mail, Trait
from athenad.domain.sender import KnownBy, Sender
from athenad.store.database import IN, NO_LIMIT, Table, Writable
from athenad.text import FEATURES_VERSION

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from athenad.text.features import Features

MAX_MATCHES = 10

_HEADING = """id, identity, message_id, date, subject, traits, kind, kind_certainty, urgency, known_by,
    sender, sender_name, ifnull(from_address, sender), relay, list_id, list_name"""
# Far quicker than calling the enum.
_KINDS = {kind.value: kind for kind in MailKind}
_KNOWN_BY = {known_by.value: known_by for known_by in KnownBy}
_ABOVE_ANY_UID = 10**10


class Reading(NamedTuple):
    """What was made of a message's bytes."""

    mail: Mail
    features: Features
    server_id: str | None = None


class _Columns(NamedTuple):
    """Those of `messages` that come from a Reading."""

    identity: int
    message_id: str
    date: int
    sender: str
    sender_name: str
    from_address: str | None  # None where it is the sender
    relay: str
    list_id: str
    list_name: str
    known_by: str
    subject: str
    traits: int
    kind: str
    kind_certainty: float
    urgency: float
    server_id: str | None
    inert: bool
    features_version: int


class MessageReader(Table):
    def by_identity(self, identities: Collection[int]) -> dict[int, int]:
        return dict(self._read.rows(f"SELECT identity, id FROM messages WHERE identity {IN}", list(identities)))

    def has_outdated(self) -> bool:
        return bool(self._read.value("SELECT 1 FROM messages WHERE features_version < ? LIMIT 1", FEATURES_VERSION))

    def newest_id(self) -> int:
        """Any message that is added gets a higher one."""
        return int(self._read.value("SELECT ifnull(max(id), 0) FROM messages"))

    def count_outdated(self) -> int:
        """Of those that are on the server."""
        sql = "SELECT count(*) FROM messages WHERE features_version < ? AND id IN (SELECT message FROM places)"
        return int(self._read.value(sql, FEATURES_VERSION)) if self.has_outdated() else 0

    def outdated_in(self, folder: int, *, below: int | None, limit: int) -> dict[int, int]:
        """Messages by UID, from the highest that is `below` a UID downwards."""
        rows = self._read.rows(
            """SELECT uid, id FROM places CROSS JOIN messages ON id = message
            WHERE folder = ? AND uid < ? AND features_version < ? ORDER BY uid DESC LIMIT ?""",
            folder,
            _ABOVE_ANY_UID if below is None else below,
            FEATURES_VERSION,
            limit,
        )
        return dict(rows)

    def by_server_id(self, server_ids: Collection[str]) -> dict[str, int]:
        return dict(self._read.rows(f"SELECT server_id, id FROM messages WHERE server_id {IN}", list(server_ids)))

    def headings(self, messages: Iterable[int]) -> dict[int, Heading]:
        return {heading.id: heading for heading in self._headings(f"id {IN}", list(messages))}

    def dates(self, messages: Iterable[int]) -> dict[int, int]:
        return dict(self._read.rows(f"SELECT id, date FROM messages WHERE id {IN}", list(messages)))

    def last_id(self) -> int:
        return int(self._read.value("SELECT max(id) FROM messages") or 0)

    def after(self, message: int) -> list[Heading]:
        """Those that were first seen later."""
        return self._headings("id > ? AND NOT inert", message)

    def find(self, text: str) -> list[Heading]:
        """By Message-ID, else by part of the subject; newest first."""
        newest = f"AND NOT inert ORDER BY date DESC LIMIT {MAX_MATCHES}"
        by_id = self._headings(f"trim(message_id, '<>') = ? {newest}", text.strip("<>"))
        return by_id or self._headings(f"instr(lower(subject), lower(?)) {newest}", text)

    def features(self, messages: Iterable[int], *, spelled: bool = False) -> dict[int, Features]:
        """The spellings are most of their size, and only explanations and names need them."""
        from athenad.store import features

        return features.load(self._read, messages, spelled=spelled)

    def trails(self, messages: Iterable[int]) -> dict[int, NDArray[np.uint32]]:
        from athenad.store import features

        return features.load_trails(self._read, messages)

    def people(self, messages: Sequence[int]) -> set[int]:
        from athenad.store import features

        return features.load_people(self._read, messages)

    def is_a_correspondent(self, terms: Collection[int]) -> bool:
        """Of those whom no stored features tell of."""
        return bool(self._read.value(f"SELECT 1 FROM correspondents WHERE term {IN} LIMIT 1", list(terms)))

    def by_hand(self, limit: int) -> list[int]:
        """The newest that are not a machine's. It reads all headings."""
        sql = f"SELECT id FROM messages WHERE kind {IN} AND NOT inert ORDER BY date DESC LIMIT ?"
        return self._read.column(sql, [MailKind.PERSON, MailKind.LIST], limit)

    def written_by(self, addresses: Collection[str], limit: int = NO_LIMIT) -> list[int]:
        """The newest."""
        sql = f"SELECT id FROM messages WHERE sender {IN} AND NOT inert ORDER BY date DESC LIMIT ?"
        return self._read.column(sql, list(addresses), limit)

    def fakes(self, messages: Iterable[int]) -> set[int]:
        forged = self._headings(f"id {IN} AND traits & {Trait.FORGED.value}", list(messages))
        return {heading.id for heading in forged if heading.may_be_a_fake}

    def replies_since(self, moment: float) -> list[Heading]:
        """It reads all headings."""
        return self._headings(f"date >= ? AND traits & {(Trait.REPLY | Trait.THREADED).value} AND NOT inert", moment)

    def is_a_list(self, list_id: str) -> bool:
        return bool(self._read.value("SELECT 1 FROM messages WHERE list_id = ? AND list_id != '' LIMIT 1", list_id))

    def dated_after(self, moment: float, messages: Collection[int]) -> dict[int, Heading]:
        return {heading.id: heading for heading in self._headings(f"id {IN} AND date > ?", list(messages), moment)}

    def senders_written_as(self, name: str) -> list[str]:
        """The addresses by which mail is known that has this in From, or as a List-Id that it is not known by."""
        sql = "SELECT DISTINCT sender FROM messages WHERE known_by = ? AND ? IN (from_address, list_id)"
        return self._read.column(sql, KnownBy.ADDRESS, name)

    def feature_versions(self, messages: Iterable[int]) -> dict[int, int]:
        """Of those that have features."""
        sql = f"SELECT id, features_version FROM messages JOIN features ON message = id WHERE id {IN}"
        return dict(self._read.rows(sql, list(messages)))

    def without_features(self, messages: Collection[int]) -> set[int]:
        return set(messages) - self.feature_versions(messages).keys()

    def _headings(self, condition: str, *parameters: object) -> list[Heading]:
        rows = self._read.rows(f"SELECT {_HEADING} FROM messages WHERE {condition}", *parameters)
        return list(map(_heading, rows))


class MessageTable(MessageReader, Writable):
    def add(self, new: Iterable[Reading], now: float) -> dict[int, int]:
        """Returns their ids by identity."""
        distinct = {reading.mail.identity: reading for reading in new}
        columns = (*_Columns._fields, "arrived_at")
        self._db.each(
            f"INSERT INTO messages ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})",
            ((*_columns(reading), now) for reading in distinct.values()),
        )
        ids = self.by_identity(distinct.keys())
        self._set_features({ids[identity]: reading.features for identity, reading in distinct.items()})
        return ids

    def renew(self, by_message: Mapping[int, Reading]) -> None:
        """Replaces what was read of messages. If they are learned, read their old features first, to unlearn."""
        rows = [_columns(reading)._asdict() | {"id": message} for message, reading in by_message.items()]
        renewed = (name for name in _Columns._fields if name not in ("identity", "server_id", "inert"))
        values = {name: f":{name}" for name in renewed}
        values["traits"] += f" | (traits & {(Trait.PRESSING | Trait.INTERNAL).value})"  # told only on arrival
        changes = ", ".join(f"{name} = {value}" for name, value in values.items())
        self._db.each(f"UPDATE messages SET {changes} WHERE id = :id", rows)
        self._set_features({message: reading.features for message, reading in by_message.items()})
        for table in ("verdicts", "departures"):  # so that they are judged again
            self._db.run(f"UPDATE {table} SET basis = '' WHERE message {IN}", list(by_message))

    def _set_features(self, by_message: Mapping[int, Features]) -> None:
        from athenad.store import features

        features.save(self._db, by_message)

    def add_correspondents(self, terms: Iterable[int]) -> None:
        self._db.each("INSERT OR IGNORE INTO correspondents VALUES (?)", ((term,) for term in terms))

    def _remember_correspondents(self, gone: list[int]) -> None:
        """So that to delete someone's mail does not make them a stranger."""
        letters = self._read.column(
            f"""SELECT id FROM messages WHERE id {IN} AND kind {IN}
            AND id NOT IN (SELECT message FROM journal WHERE reason IN ('screened', 'blocked'))
            AND last_folder NOT IN (SELECT id FROM folders WHERE role {IN})""",
            gone,
            [MailKind.PERSON, MailKind.LIST],
            [Role.JUNK, Role.BLOCKED, Role.STRANGERS],
        )
        if letters:
            self.add_correspondents(self.people(letters))

    def forget_missing(self, before: float) -> None:
        """Of deleted mail only the heading stays, and only where the journal needs it. A junked lesson stays whole."""
        gone = self._read.column(
            """SELECT id FROM messages WHERE missing_since < ? AND id NOT IN (SELECT message FROM places WHERE message)
            AND NOT (is_junked AND EXISTS (SELECT 1 FROM lessons WHERE message = id))""",
            before,
        )
        self._remember_correspondents(gone)
        for table in ("features", "verdicts", "departures"):
            self._db.run(f"DELETE FROM {table} WHERE message {IN}", gone)
        self._db.run(f"UPDATE messages SET server_id = NULL WHERE id {IN}", gone)
        self._db.run(f"DELETE FROM messages WHERE id {IN} AND id NOT IN (SELECT message FROM journal)", gone)


def _heading(row: Sequence[Any]) -> Heading:
    number, identity, message_id, date, subject, traits, kind, certainty, urgency, known_by, *names = row
    sender = Sender._make([*names, _KNOWN_BY[known_by]])
    nature = Nature(_KINDS[kind], certainty, urgency) if kind else None
    return Heading(number, identity, message_id, date, sender, subject, traits, nature)


def _columns(reading: Reading) -> _Columns:
    mail, sender = reading.mail, reading.mail.sender
    return _Columns(
        mail.identity,
        mail.message_id,
        reading.features.date,
        sender.address,
        sender.name,
        None if sender.from_address == sender.address else sender.from_address,
        sender.relay,
        sender.list_id,
        sender.list_name,
        sender.known_by,
        mail.subject,
        int(mail.traits),
        *mail.nature,
        reading.server_id,
        inert=mail.claims_to_be_card,
        features_version=FEATURES_VERSION,
    )
