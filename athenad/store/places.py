"""What sits at each UID, as it was last seen."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from athenad.domain.folders import Folder, Role
from athenad.domain.folders.ownership import Holding
from athenad.domain.kinds import BROADCASTS, MailKind
from athenad.domain.mail import ANSWERED, DELETED, FLAGGED, SEEN, Marks, Place, Trait
from athenad.domain.rules.origins import Origin, OriginKind
from athenad.domain.sender import Author, KnownBy
from athenad.store.database import IN, NO_LIMIT, Table, Writable

PLACE = "p.folder, p.uid, p.message, p.flags, p.tag"
PRESENT = f"(p.flags & {DELETED} = 0)"
_AMONG_THE_HIGHEST_UIDS = f"""SELECT {PLACE} FROM (SELECT * FROM places WHERE folder = ? ORDER BY uid DESC LIMIT ?) p
    CROSS JOIN messages m ON m.id = p.message WHERE {PRESENT} AND NOT m.inert"""
_PUT_LAST = 10  # times as many as are wanted


class Found(NamedTuple):
    """A message, a card or a problem; or none of them, if it was only skimmed over."""

    uid: int
    marks: Marks
    message: int | None = None
    card: str | None = None  # its token
    problem: str | None = None


class Anchor(NamedTuple):
    """A UID and the Message-ID that it should have, to notice a folder that was made anew."""

    uid: int
    message_id: str


class Readership(NamedTuple):
    """Of one sender's mail."""

    messages: int
    read: int
    broadcasts: int  # or bulk mail of an unknown kind
    newest_broadcast: int  # a message


class Problem(NamedTuple):
    folder: int
    uid: int
    text: str


class PlaceReader(Table):
    def marks_in(self, folder: int, uids: Collection[int] | None = None) -> dict[int, Marks]:
        """By UID: of these, or of all."""
        sql = "SELECT uid, flags, tag FROM places WHERE folder = ?"
        rows = self._read.rows(sql, folder) if uids is None else self._read.rows(f"{sql} AND uid {IN}", folder, uids)
        return {uid: Marks(flags, tag) for uid, flags, tag in rows}

    def size(self, folder: int) -> int:
        return int(self._read.value("SELECT count(*) FROM places WHERE folder = ?", folder))

    def count_in(self, folder: int) -> int:
        """Its real mail."""
        sql = f"SELECT count(*) FROM places p WHERE folder = ? AND card IS NULL AND {PRESENT}"
        return int(self._read.value(sql, folder))

    def is_empty(self, folder: Folder) -> bool:
        """As of its status, and but for cards of ours that are marked as deleted."""
        sql = f"SELECT count(*) FROM places p WHERE folder = ? AND card IS NOT NULL AND NOT {PRESENT}"
        return folder.has_been_read and folder.status.messages == self._read.value(sql, folder.id)

    def count(self) -> int:
        """Cards aside."""
        return int(self._read.value("SELECT count(*) FROM places WHERE card IS NULL"))

    def messages_at(self, folder: int, uids: Collection[int]) -> set[int]:
        sql = f"SELECT message FROM places WHERE folder = ? AND uid {IN} AND message NOT NULL"
        return set(self._read.column(sql, folder, uids))

    def anchor(self, folder: int) -> Anchor | None:
        rows = self._read.rows(
            """SELECT uid, message_id FROM places p JOIN messages m ON m.id = p.message
            WHERE folder = ? AND message_id != '' ORDER BY uid LIMIT 1""",
            folder,
        )
        return Anchor(*rows[0]) if rows else None

    def of(self, messages: Iterable[int]) -> dict[int, list[Place]]:
        """Where each message is. One that is marked \\Deleted there is gone."""
        places: dict[int, list[Place]] = {message: [] for message in messages}
        for place in self._places(f"WHERE message {IN} AND {PRESENT}", list(places)):
            places[place.message].append(place)
        return places

    def mail_in(self, folders: Sequence[Folder], *, limit: int = NO_LIMIT) -> list[Place]:
        """Newest first. In All Mail, only what has no label counts."""
        return self._places(
            f"""JOIN messages m ON m.id = p.message
            WHERE p.folder {IN} AND {PRESENT} AND NOT m.inert AND (p.folder NOT {IN} OR NOT EXISTS
                (SELECT 1 FROM places q WHERE q.message = p.message AND q.folder != p.folder))
            ORDER BY m.date DESC, m.identity LIMIT ?""",
            [folder.id for folder in folders],
            [folder.id for folder in folders if folder.role is Role.ALL_MAIL],
            limit,
        )

    def flagged_in(self, folders: Sequence[Folder], flag: int, *, is_set: bool) -> list[Place]:
        """The real mail that has it, or that has not."""
        clause = f"""CROSS JOIN messages m ON m.id = p.message
            WHERE p.folder {IN} AND (p.flags & ? != 0) = ? AND {PRESENT} AND NOT m.inert"""
        return self._places(clause, [folder.id for folder in folders], flag, is_set)

    def mail_from(self, origin: Origin) -> list[Place]:
        clause = f"JOIN messages m ON m.id = p.message WHERE {is_from(origin)} AND {PRESENT}"
        return self._places(clause, origin.name, origin.relay)

    def newest_from(self, origin: Origin, limit: int) -> set[int]:
        """Messages."""
        sql = f"""SELECT id FROM messages m WHERE {is_from(origin)}
            AND EXISTS (SELECT 1 FROM places p WHERE message = m.id AND {PRESENT}) ORDER BY date DESC LIMIT ?"""
        return set(self._read.column(sql, origin.name, origin.relay, limit))

    def were_read(self, origin: Origin, limit: int) -> dict[int, bool]:
        """Of its newest messages, by message."""
        copies = self.of(self.newest_from(origin, limit))
        return {message: any(copy.flags & SEEN for copy in own) for message, own in copies.items()}

    def readerships(self, *, since: float, until: float, at_least: int) -> list[Readership]:
        """Of each sender of that many messages and of some broadcasts. It reads all headings.

        Forged mail is nobody's, and mail in Junk is not offered to be read.
        """
        is_broadcast = f"(traits & {Trait.BULK.value} AND kind {IN})"
        rows = self._read.rows(
            f"""SELECT count(*), sum(was_read), sum(is_broadcast), id, max(iif(is_broadcast, date, 0)) FROM (
                SELECT id, date, sender, relay, iif(known_by = '{KnownBy.LIST}', list_id, '') AS list,
                    {is_broadcast} AS is_broadcast, max(p.flags & {SEEN} != 0) AS was_read
                FROM messages m CROSS JOIN places p ON p.message = m.id
                WHERE date BETWEEN ? AND ? AND known_by != '{KnownBy.NOTHING}' AND NOT inert AND {PRESENT}
                    AND p.folder NOT IN (SELECT id FROM folders WHERE role = '{Role.JUNK}')
                GROUP BY id
            ) GROUP BY sender, relay, list HAVING count(*) >= ? AND sum(is_broadcast)""",
            [*BROADCASTS, MailKind.UNKNOWN],
            since,
            until,
            at_least,
        )
        return [Readership(*row) for *row, _ in rows]  # beside max(), SQLite gives the id of its row

    def newest_in(self, folder: int, limit: int) -> list[Place]:
        """By date, among those that were put there last, so that a large folder is not sorted."""
        rows = self._read.rows(
            f"{_AMONG_THE_HIGHEST_UIDS} ORDER BY m.date DESC, m.identity LIMIT ?", folder, _PUT_LAST * limit, limit
        )
        return [Place(*row) for row in rows]

    def put_last(self, folder: int, limit: int) -> list[Place]:
        """The real mail among its highest UIDs."""
        return [Place(*row) for row in self._read.rows(_AMONG_THE_HIGHEST_UIDS, folder, limit)]

    def starred_or_answered(self, limit: int) -> list[Place]:
        """The newest."""
        return self._places(
            f"""INDEXED BY places_attended CROSS JOIN messages m ON m.id = p.message
            WHERE flags & {FLAGGED | ANSWERED} AND {PRESENT} AND NOT m.inert ORDER BY m.date DESC LIMIT ?""",
            limit,
        )

    def holdings(self, folders: Sequence[int]) -> dict[int, Holding]:
        """Of those that hold anything."""
        rows = self._read.rows(
            f"""SELECT folder, count(card), count(m.id)
            FROM places p LEFT JOIN messages m ON m.id = message AND NOT inert
            WHERE folder {IN} AND {PRESENT} GROUP BY folder""",
            folders,
        )
        return {folder: Holding(cards, mail) for folder, cards, mail in rows}

    def newest_authors(self, folder: int, limit: int) -> dict[int, Author]:
        """By message, of those that were put there last. Our own guesses say nothing about a folder."""
        rows = self._read.rows(
            f"""SELECT m.id, sender, sender_name FROM places p CROSS JOIN messages m ON m.id = p.message
            WHERE folder = ? AND {PRESENT} AND NOT inert AND NOT EXISTS (SELECT 1 FROM journal j
                INDEXED BY journal_by_message WHERE j.message = m.id AND j.target = p.folder AND reason = 'filed')
            ORDER BY p.uid DESC LIMIT ?""",
            folder,
            limit,
        )
        return {message: Author(address, name) for message, address, name in rows}

    def tagged(self, *, outside: int | None = None) -> list[Place]:
        """Whatever has a keyword of ours. Its `message` is None where it was skimmed over or could not be read."""
        clause = "INDEXED BY places_tagged WHERE tag != '' AND folder"  # as two ranges, so that INBOX is not read
        return self._places(f"{clause} < ?", outside or 0) + self._places(f"{clause} > ?", outside or 0)

    def look_alikes(self, folder: int) -> list[Place]:
        """What claims to be a card, but is not one that we know."""
        return self._places("JOIN messages m ON m.id = message WHERE folder = ? AND inert", folder)

    def problems(self) -> list[Problem]:
        sql = "SELECT folder, uid, problem FROM places INDEXED BY places_unreadable WHERE problem IS NOT NULL"
        return [Problem(*row) for row in self._read.rows(sql)]

    def _places(self, clause: str, *parameters: object) -> list[Place]:
        return [Place(*row) for row in self._read.rows(f"SELECT {PLACE} FROM places p {clause}", *parameters)]


class PlaceTable(PlaceReader, Writable):
    def add(self, folder: int, found: Iterable[Found]) -> None:
        self._db.each(
            "INSERT OR REPLACE INTO places (folder, uid, flags, tag, message, card, problem) VALUES (?,?,?,?,?,?,?)",
            ((folder, one.uid, one.marks.flags, one.marks.tag, one.message, one.card, one.problem) for one in found),
        )

    def set_marks(self, folder: int, by_uid: Mapping[int, Marks]) -> None:
        rows = ((marks.flags, marks.tag, folder, uid) for uid, marks in by_uid.items())
        self._db.each("UPDATE places SET flags = ?, tag = ? WHERE folder = ? AND uid = ?", rows)

    def remove(self, folder: int, uids: Collection[int]) -> None:
        self._db.run(f"DELETE FROM places WHERE folder = ? AND uid {IN}", folder, uids)


def is_from(origin: Origin) -> str:
    """As `Sender.origin` tells it. It takes the origin's name and its relay, which for a list is empty."""
    if origin.kind is OriginKind.SENDER:
        return f"sender = ? AND relay = ? AND known_by = '{KnownBy.ADDRESS}'"
    is_indexed = "list_id != ''"  # spelled as in the partial index
    return f"list_id = ? AND ? = '' AND {is_indexed} AND known_by != '{KnownBy.NOTHING}'"
