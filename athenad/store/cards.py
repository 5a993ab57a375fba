"""The cards that we wrote. A message is a card only if it is here."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import NamedTuple

from pydantic import TypeAdapter

from athenad.domain.cards import Card, CardState, Issued, Sighting
from athenad.domain.clock import horizon
from athenad.domain.folders import Folder, Folders
from athenad.domain.mail import Mail
from athenad.domain.plan import Dismissal
from athenad.store.database import IN, Table, Writable

# cards.home_uidvalidity is NULL until the card is first read back. Then it is that of its home, or this.
_READ_BACK_ELSEWHERE = 0

_EXPECTED = "('pending', 'live', 'replaced')"  # the states of a card that should be on the server

_CARD = TypeAdapter(Card)
_STORED_FIELDS = {part.name for part in fields(Card) if part.compare}  # the rest is only wording


class NewCard(NamedTuple):
    token: str
    card: Card
    identity: int  # of the message that it will be


class Repeats(NamedTuple):
    written: int
    astray: int  # of those, how many were never read back at their home


class CardTable(Writable):
    """It has no reader, since workflows only say which cards should exist."""

    def add(self, cards: Iterable[NewCard], now: float) -> None:
        self._db.each(
            "INSERT INTO cards (token, card, state, written_at, changed_at, identity) VALUES (?,?,'pending',?,?,?)",
            (
                (token, _CARD.dump_json(card, include=_STORED_FIELDS).decode(), now, now, identity)
                for token, card, identity in cards
            ),
        )

    def recognise(self, mail: Mail, folder: Folder) -> bool:
        """The token is not enough: the content must be the card's own, or it is someone's mail."""
        if not mail.token:
            return False
        sql = "SELECT card, identity, home_uidvalidity FROM cards WHERE token = ?"
        rows = self._read.rows(sql, mail.token)
        if not rows:
            return False
        ((stored, identity, home_uidvalidity),) = rows
        card = _CARD.validate_json(stored)
        is_intact = identity == mail.identity
        if home_uidvalidity is not None:  # it has been read back before
            return bool(is_intact)
        # Some servers rewrite what they are given, so the first copy read back at home sets the standard.
        is_at_home = folder.path == card.home
        if not is_at_home and not is_intact:
            return False
        self._db.run(
            """UPDATE cards SET identity = ?, home_uidvalidity = ?,
            state = iif(state = 'pending', 'live', state) WHERE token = ?""",
            mail.identity,
            folder.uidvalidity if is_at_home else _READ_BACK_ELSEWHERE,
            mail.token,
        )
        return True

    def issued(self, folders: Folders) -> list[Issued]:
        """Those that are, or should be, on the server."""
        sightings: defaultdict[str, list[Sighting]] = defaultdict(list)
        sql = "SELECT card, folder, uid, flags FROM places INDEXED BY places_by_card WHERE card IS NOT NULL"
        for token, folder, uid, flags in self._read.rows(sql):
            sightings[token].append(Sighting(folders.by_id[folder], uid, flags))
        rows = self._read.rows(
            f"""SELECT token, json_set(card, '$.written_at', written_at), state, written_at, changed_at,
                nullif(home_uidvalidity, {_READ_BACK_ELSEWHERE})
            FROM cards WHERE state IN {_EXPECTED} OR token {IN} ORDER BY written_at""",
            list(sightings),
        )
        return [
            Issued(token, _CARD.validate_json(card), CardState(state), written, changed, uidvalidity, sightings[token])
            for token, card, state, written, changed, uidvalidity in rows
        ]

    def last_shown(self, key: str) -> Card | None:
        """The latest with this key that was read back from the server."""
        stored = self._read.value(
            """SELECT card FROM cards WHERE home_uidvalidity NOT NULL AND json_extract(card, '$.key') = ?
            ORDER BY state IN ('live', 'replaced') DESC, written_at DESC LIMIT 1""",
            key,
        )
        return _CARD.validate_json(stored) if stored else None

    def set_states(self, states: Mapping[str, CardState], now: float) -> None:
        rows = ((state, now, token) for token, state in states.items())
        self._db.each("UPDATE cards SET state = ?, changed_at = ? WHERE token = ?", rows)

    def repeats(self, seconds: float, now: float) -> dict[Card, Repeats]:
        """The cards that the server has taken more than once in that time."""
        rows = self._read.rows(
            f"""SELECT card, count(*), sum(ifnull(home_uidvalidity, {_READ_BACK_ELSEWHERE}) = {_READ_BACK_ELSEWHERE})
            FROM cards WHERE written_at BETWEEN ? AND ? AND (home_uidvalidity NOT NULL OR state = 'dismissed')
            GROUP BY card HAVING count(*) > 1""",
            now - seconds,
            horizon(now),
        )
        return {_CARD.validate_json(card): Repeats(written, astray) for card, written, astray in rows}

    def lost(self, seconds: float, now: float) -> int:
        """Cards that the server accepted and never showed again."""
        sql = """SELECT count(*) FROM cards
            WHERE state = 'dismissed' AND home_uidvalidity IS NULL AND changed_at BETWEEN ? AND ?"""
        return int(self._read.value(sql, now - seconds, horizon(now)))

    def lost_in_a_row(self) -> int:
        """Such cards, since the last that was read back."""
        sql = """SELECT count(*) FROM cards WHERE state = 'dismissed' AND home_uidvalidity IS NULL
            AND written_at > (SELECT ifnull(max(written_at), 0) FROM cards WHERE home_uidvalidity NOT NULL)"""
        return int(self._read.value(sql))

    def forget_removed(self, before: float) -> None:
        self._db.run(
            f"""DELETE FROM cards WHERE state NOT IN {_EXPECTED} AND changed_at < ?
            AND token NOT IN (SELECT card FROM places WHERE card IS NOT NULL)""",
            before,
        )


class DismissalReader(Table):
    """The keys of cards that are never to come back."""

    def all(self) -> frozenset[str]:
        return frozenset(self._read.column("SELECT key FROM dismissals"))


class DismissalTable(DismissalReader, Writable):
    def update(self, by_key: Mapping[str, Dismissal | None]) -> None:
        """None takes one back."""
        added = [(key, one.message, one.folder) for key, one in by_key.items() if one is not None]
        self._db.each("INSERT OR IGNORE INTO dismissals (key, message, folder) VALUES (?,?,?)", added)
        self._db.each("DELETE FROM dismissals WHERE key = ?", [(key,) for key, one in by_key.items() if one is None])

    def drop_orphans(self) -> None:
        self._db.run("DELETE FROM dismissals WHERE message NOT NULL AND message NOT IN (SELECT id FROM messages)")
        self._db.run("DELETE FROM dismissals WHERE folder NOT NULL AND folder NOT IN (SELECT id FROM folders)")
