"""The server as it was last seen: its folders, and what sits at each UID."""

import json
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from athenad.domain.folders import Folder, Folders, Role, Status
from athenad.domain.mail import DELETED, Place
from athenad.store.database import IN, Database

PLACE = "p.folder, p.uid, p.message, p.flags, p.tag"
PRESENT = f"(p.flags & {DELETED} = 0)"


class Found(NamedTuple):
    uid: int
    flags: int
    tag: str
    message: int | None = None
    card: str | None = None
    problem: str | None = None


class Places:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._folders: tuple[object, Folders] = (None, Folders([]))

    def folders(self) -> Folders:
        """Read again only after a write, since an idle daemon asks at every poll."""
        if (version := self._db.version()) != self._folders[0]:
            self._folders = (version, self._read_folders())
        return self._folders[1]

    def _read_folders(self) -> Folders:
        rows = self._db.rows(
            """SELECT id, path, role, status, uidvalidity, first_arrival, nullif(started_at, 0)
            FROM folders WHERE NOT gone"""
        )
        return Folders(
            Folder(number, path, Role(role), Status(*json.loads(status)), *rest)
            for number, path, role, status, *rest in rows
        )

    def add_folder(self, path: str, role: Role, uidvalidity: int, first_arrival: int, started_at: float) -> None:
        """A folder that was gone for a while gets its old id back, and with it its history."""
        self._db.rows(
            """INSERT OR REPLACE INTO folders (id, path, role, uidvalidity, first_arrival, started_at)
            VALUES ((SELECT max(id) FROM folders WHERE gone AND path = ?1), ?1, ?2, ?3, ?4, ?5)""",
            *(path, role, uidvalidity, first_arrival, started_at),
        )

    def rename_folder(self, folder: int, path: str) -> None:
        self._db.rows("UPDATE folders SET path = ? WHERE id = ?", path, folder)

    def change_role(self, folder: int, role: Role, uidnext: int) -> None:
        """What it holds now was there before it had this role, and what was skimmed over may now matter."""
        self._db.rows(
            "UPDATE folders SET role = ?, first_arrival = ?, status = '[]' WHERE id = ?", role, uidnext, folder
        )
        self._db.rows("DELETE FROM places WHERE folder = ? AND message IS NULL AND card IS NULL", folder)
        self._db.rows("INSERT OR IGNORE INTO touched SELECT message FROM places WHERE folder = ? AND message", folder)

    def remove_folder(self, folder: int) -> None:
        self._db.rows("DELETE FROM places WHERE folder = ?", folder)
        self._db.rows("UPDATE folders SET gone = 1 WHERE id = ?", folder)

    def start_over(self, folder: int, uidvalidity: int, first_arrival: int = 0) -> None:
        """Its UIDs no longer mean what they did."""
        with self._db.transaction():
            self._db.rows("DELETE FROM places WHERE folder = ?", folder)
            self._db.rows(
                "UPDATE folders SET uidvalidity = ?, first_arrival = ?, status = '[]' WHERE id = ?",
                *(uidvalidity, first_arrival, folder),
            )

    def distrust(self, folder: int) -> None:
        """Makes the next sync match its messages again, as after a new UIDVALIDITY."""
        self._db.rows("UPDATE folders SET uidvalidity = -1, status = '[]' WHERE id = ?", folder)

    def set_status(self, folder: int, status: Status) -> None:
        self._db.rows("UPDATE folders SET status = ? WHERE id = ?", status, folder)

    def flags_in(self, folder: int, uids: Collection[int] | None = None) -> dict[int, tuple[int, str]]:
        sql = "SELECT uid, flags, tag FROM places WHERE folder = ?"
        rows = self._db.rows(sql, folder) if uids is None else self._db.rows(f"{sql} AND uid {IN}", folder, list(uids))
        return {uid: (flags, tag) for uid, flags, tag in rows}

    def size(self, folder: int) -> int:
        return int(self._db.value("SELECT count(*) FROM places WHERE folder = ?", folder))

    def holds_mail(self, folder: int) -> bool:
        """Anything, as of its status, but cards of ours that are marked as deleted."""
        sql = f"""SELECT json_extract(status, '$[2]') IS NOT (SELECT count(*) FROM places p WHERE folder = id
            AND card IS NOT NULL AND NOT {PRESENT}) FROM folders WHERE id = ?"""
        return bool(self._db.value(sql, folder))

    def count(self) -> int:
        """Cards aside."""
        return int(self._db.value("SELECT count(*) FROM places WHERE card IS NULL"))

    def messages_at(self, folder: int, uids: Collection[int]) -> set[int]:
        return set(self._db.column(f"SELECT message FROM places WHERE folder = ? AND uid {IN}", folder, list(uids)))

    def anchor(self, folder: int) -> tuple[int, str]:
        """A UID and the Message-ID that it should have, to notice a folder that was made anew."""
        rows = self._db.rows(
            """SELECT uid, message_id FROM places p JOIN messages m ON m.id = p.message
            WHERE folder = ? AND message_id != '' ORDER BY uid LIMIT 1""",
            folder,
        )
        return rows[0] if rows else (0, "")

    def add(self, folder: int, found: Iterable[Found]) -> None:
        self._db.each(
            "INSERT OR REPLACE INTO places (folder, uid, flags, tag, message, card, problem) VALUES (?,?,?,?,?,?,?)",
            ((folder, *one) for one in found),
        )

    def set_flags(self, folder: int, flags: dict[int, tuple[int, str]]) -> None:
        rows = ((*value, folder, uid) for uid, value in flags.items())
        self._db.each("UPDATE places SET flags = ?, tag = ? WHERE folder = ? AND uid = ?", rows)

    def remove(self, folder: int, uids: Collection[int]) -> None:
        self._db.rows(f"DELETE FROM places WHERE folder = ? AND uid {IN}", folder, list(uids))

    def of(self, messages: Iterable[int]) -> dict[int, list[Place]]:
        """Where each message is. One that is marked \\Deleted there is gone."""
        places: dict[int, list[Place]] = {message: [] for message in messages}
        for row in self._db.rows(f"SELECT {PLACE} FROM places p WHERE message {IN} AND {PRESENT}", list(places)):
            places[row[2]].append(Place(*row))
        return places

    def mail_in(self, folders: Sequence[Folder], limit: int = -1) -> list[Place]:
        """Newest first. In All Mail, only what has no label counts."""
        rows = self._db.rows(
            f"""SELECT {PLACE} FROM places p JOIN messages m ON m.id = p.message
            WHERE p.folder {IN} AND {PRESENT} AND NOT m.inert AND (p.folder NOT {IN} OR NOT EXISTS
                (SELECT 1 FROM places q WHERE q.message = p.message AND q.folder != p.folder))
            ORDER BY m.date DESC, m.identity LIMIT ?""",
            [folder.id for folder in folders],
            [folder.id for folder in folders if folder.role is Role.ALL_MAIL],
            limit,
        )
        return [Place(*row) for row in rows]

    def tagged_outside(self, folder: int) -> list[Place]:
        sql = f"SELECT {PLACE} FROM places p INDEXED BY places_tagged WHERE tag != '' AND folder != ?"
        return [Place(*row) for row in self._db.rows(sql, folder)]

    def unreadable(self) -> list[tuple[int, int, str]]:
        return self._db.rows(
            "SELECT folder, uid, problem FROM places INDEXED BY places_unreadable WHERE problem IS NOT NULL"
        )

    def look_alikes(self, folder: int) -> list[Place]:
        """What claims to be a card, but is not one that we know."""
        sql = f"SELECT {PLACE} FROM places p JOIN messages m ON m.id = message WHERE folder = ? AND inert"
        return [Place(*row) for row in self._db.rows(sql, folder)]

    def retry_unreadable(self) -> None:
        with self._db.transaction():
            for folder, uid, _ in self.unreadable():
                self.remove(folder, [uid])
                self.set_status(folder, Status())
