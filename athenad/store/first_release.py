"""What is left to do of the upgrade from format 1: see sync/first_release.py.

A message has a `parsed_identity` until all its copies have been read again. It is **old** while that is also its
identity, and a card is old while its `identity_is_parsed`.
"""

from collections.abc import Collection
from typing import NamedTuple

from athenad.domain.mail import Place
from athenad.store.database import IN, Writable
from athenad.store.places import PLACE

_IS_OLD = "identity = parsed_identity"  # spelled as in the partial index
_UNFINISHED = "messages INDEXED BY messages_of_first_release WHERE parsed_identity IS NOT NULL"


class CardPlace(NamedTuple):
    token: str
    folder: int
    uid: int


class FirstReleaseTable(Writable):
    def has_old_messages(self) -> bool:
        return bool(self._read.value(f"SELECT 1 FROM {_UNFINISHED} AND {_IS_OLD} LIMIT 1"))

    def old_among(self, identities: Collection[int]) -> list[int]:
        return self._read.column(f"SELECT id FROM messages WHERE identity {IN} AND {_IS_OLD}", identities)

    def old_of_date(self, date: int) -> list[int]:
        return self._read.column(f"SELECT id FROM messages WHERE date = ? AND {_IS_OLD}", date)

    def places_to_read(self, *, unreadable: Collection[int] = (), messages: int) -> list[Place]:
        """All places of that many messages, each of which is also outside the `unreadable` folders."""
        rows = self._read.rows(
            f"""SELECT {PLACE} FROM places p WHERE message IN (SELECT id FROM {_UNFINISHED}
                AND EXISTS (SELECT 1 FROM places WHERE message = id AND folder NOT {IN}) ORDER BY id LIMIT ?)""",
            unreadable,
            messages,
        )
        return [Place(*row) for row in rows]

    def identify(self, message: int, identity: int) -> None:
        """Nothing happens unless the message is old, and no other has that identity."""
        self._db.run(f"UPDATE OR IGNORE messages SET identity = ? WHERE id = ? AND {_IS_OLD}", identity, message)

    def forget_server_ids(self, messages: Collection[int]) -> None:
        self._db.run(f"UPDATE messages SET server_id = NULL WHERE id {IN}", messages)

    def finish(self, messages: Collection[int]) -> None:
        """But for those that are still old, and may yet turn up."""
        self._db.run(f"UPDATE messages SET parsed_identity = NULL WHERE id {IN} AND NOT {_IS_OLD}", messages)

    def give_up_on_forgotten(self) -> None:
        """Their headings stay for the journal's sake, which would keep the upgrade going for ever."""
        sql = f"SELECT id FROM {_UNFINISHED} AND NOT EXISTS (SELECT 1 FROM features WHERE message = id)"
        if forgotten := self._read.column(sql):
            self._db.run(f"UPDATE messages SET parsed_identity = NULL WHERE id {IN}", forgotten)

    def old_cards(self) -> list[CardPlace]:
        rows = self._read.rows(
            """SELECT token, folder, uid FROM places INDEXED BY places_by_card CROSS JOIN cards ON token = places.card
            WHERE places.card IS NOT NULL AND identity_is_parsed"""
        )
        return [CardPlace(*row) for row in rows]

    def identity_of_old_card(self, token: str) -> int | None:
        return self._read.value("SELECT identity FROM cards WHERE token = ? AND identity_is_parsed", token)

    def identify_card(self, token: str, identity: int) -> None:
        self._db.run("UPDATE cards SET identity = ?, identity_is_parsed = 0 WHERE token = ?", identity, token)
