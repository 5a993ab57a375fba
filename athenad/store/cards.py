"""The cards that we wrote. A message is a card only if it is here."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import fields

from athenad.domain.cards import Card, CardState, Issued, Kind, Sighting
from athenad.domain.folders import Folder, Folders
from athenad.store.database import IN, Database

_STORED = [part.name for part in fields(Card) if part.compare]


class Cards:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, cards: Iterable[tuple[str, Card, int]], now: float) -> None:
        """Takes each card with its token and the identity of the message that it will be."""
        self._db.each(
            "INSERT INTO cards (token, card, state, written_at, changed_at, identity) VALUES (?,?,'pending',?,?,?)",
            (
                (token, json.dumps({name: getattr(card, name) for name in _STORED}), now, now, identity)
                for token, card, identity in cards
            ),
        )

    def recognise(self, token: str, identity: int, folder: Folder) -> bool:
        """The token is not enough: the content must be the card's own, or it is someone's mail.

        Some servers rewrite what they are given, so the first copy read back at home sets the standard.
        """
        self._db.rows(
            """UPDATE cards SET identity = ?1, home_uidvalidity = iif(json_extract(card, '$.home') = ?3, ?4, 0),
            state = replace(state, 'pending', 'live')
            WHERE token = ?2 AND home_uidvalidity IS NULL AND (identity = ?1 OR json_extract(card, '$.home') = ?3)""",
            *(identity, token, folder.path, folder.uidvalidity),
        )
        return bool(self._db.value("SELECT 1 FROM cards WHERE token = ? AND identity = ?", token, identity))

    def issued(self, folders: Folders) -> list[Issued]:
        """Those that are, or should be, on the server."""
        seen: dict[str, list[Sighting]] = {}
        sql = "SELECT card, folder, uid, flags FROM places INDEXED BY places_by_card WHERE card IS NOT NULL"
        for token, folder, uid, flags in self._db.rows(sql):
            seen.setdefault(token, []).append(Sighting(folders.by_id[folder], uid, flags))
        rows = self._db.rows(
            f"""SELECT token, card, state, written_at, nullif(home_uidvalidity, 0) FROM cards
            WHERE state IN ('pending', 'live') OR token {IN} ORDER BY written_at""",
            list(seen),
        )
        return [
            Issued(token, _card(card), CardState(state), at, home, seen.get(token, []))
            for token, card, state, at, home in rows
        ]

    def set_states(self, states: Mapping[str, CardState], now: float) -> None:
        rows = ((state, now, token) for token, state in states.items())
        self._db.each("UPDATE cards SET state = ?, changed_at = ? WHERE token = ?", rows)

    def lost_since(self, since: float) -> int:
        """Cards that the server accepted and never showed again."""
        sql = "SELECT count(*) FROM cards WHERE state = 'dismissed' AND home_uidvalidity IS NULL AND changed_at > ?"
        return int(self._db.value(sql, since))

    def forget_removed(self, before: float) -> None:
        self._db.rows(
            """DELETE FROM cards WHERE state NOT IN ('pending', 'live') AND changed_at < ?
            AND token NOT IN (SELECT card FROM places WHERE card IS NOT NULL)""",
            before,
        )


def _card(text: str) -> Card:
    stored = json.loads(text)
    return Card(**stored | {"kind": Kind(stored["kind"])})
