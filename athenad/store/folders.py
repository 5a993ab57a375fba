"""The account's folders as they were last seen."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field

from athenad.domain.folders import Folder, Folders, Role, Status
from athenad.domain.notes import Owner
from athenad.store.database import IN, Database, Reader, Table, Writable
from athenad.store.journal import Journal
from athenad.store.notes import NoteTable
from athenad.store.warnings import WarningTable

# No server gives these, so the next sync cannot take the folder for unchanged. With an impossible UIDVALIDITY it
# downloads all again. With an unread status it lists all UIDs. An impossible size does that too, and keeps the UIDNEXT
# that moves are recorded with.
_IMPOSSIBLE_UIDVALIDITY = -1
_IMPOSSIBLE_SIZE = -1
UNREAD_STATUS = "'[]'"  # a status is stored as a JSON list, in the order of Status


@dataclass
class FolderCache:
    """Only what has been written is read again, since every step of a pass asks, and there may be thousands."""

    revision: object = None  # None once a folder has come or gone
    folders: Folders = field(default_factory=lambda: Folders([]))
    changed: set[int] = field(default_factory=set)  # by us, since they were read


class FolderReader(Table):
    cache: FolderCache

    def __init__(self, read: Reader, cache: FolderCache) -> None:
        Table.__init__(self, read)
        self.cache = cache

    def all(self) -> Folders:
        cache, revision = self.cache, self._read.revision()
        if revision != cache.revision:
            cache.folders = Folders(self._load())
        elif cache.changed:
            cache.folders = cache.folders.replacing(self._load(f"AND id {IN}", cache.changed))
        cache.revision, cache.changed = revision, set()
        return cache.folders

    def _load(self, condition: str = "", *parameters: object) -> list[Folder]:
        rows = self._read.rows(
            f"""SELECT id, path, role, status, uidvalidity, first_arrival, nullif(started_at, 0),
            takes_subfolders, claimed FROM folders WHERE NOT gone {condition}""",
            *parameters,
        )
        return [
            Folder(number, path, Role(role), Status(*json.loads(status)), *rest)
            for number, path, role, status, *rest in rows
        ]


class FolderTable(FolderReader, Writable):
    def __init__(self, db: Database) -> None:
        Writable.__init__(self, db)
        self.cache = FolderCache()

    def add(self, path: str, role: Role, *, uidvalidity: int, first_arrival: int, started_at: float | None) -> None:
        """A folder that was gone for a while gets its old id back, and with it its history."""
        self._db.run(
            """INSERT OR REPLACE INTO folders (id, path, role, uidvalidity, first_arrival, started_at) VALUES (
                (SELECT max(id) FROM folders WHERE gone AND path = :path),
                :path, :role, :uidvalidity, :first_arrival, ifnull(:started_at, 0))""",
            path=path,
            role=role,
            uidvalidity=uidvalidity,
            first_arrival=first_arrival,
            started_at=started_at,
        )
        self.cache.revision = None

    def rename(self, folder: int, path: str) -> None:
        self._set(folder, "path = ?", path)

    def set_takes_subfolders(self, folder: int, *, takes: bool) -> None:
        self._set(folder, "takes_subfolders = ?", takes)

    def set_first_arrival(self, folder: int, uid: int) -> None:
        self._db.run("UPDATE folders SET first_arrival = ? WHERE id = ?", uid, folder)

    def claim(self, folders: Sequence[int]) -> None:
        if folders:
            self._db.run(f"UPDATE folders SET claimed = uidvalidity WHERE id {IN}", folders)
            self.cache.changed.update(folders)

    def change_role(self, folder: int, role: Role, *, first_arrival: int) -> None:
        """What was skimmed over may now matter, and all its mail may be learned differently."""
        self._set(folder, f"role = ?, first_arrival = ?, status = {UNREAD_STATUS}", role, first_arrival)
        if role not in (Role.ATHENA, Role.ENCLOSED):
            self._set(folder, "claimed = NULL")
        self._db.run("DELETE FROM places WHERE folder = ? AND message IS NULL AND card IS NULL", folder)
        self._db.run("INSERT OR IGNORE INTO touched SELECT message FROM places WHERE folder = ? AND message", folder)
        self._drop_belongings(folder)

    def remove(self, folder: int, now: float) -> None:
        self._db.run("DELETE FROM places WHERE folder = ?", folder)
        self._set(folder, "gone = 1, gone_since = ?", now)
        self.cache.revision = None
        self._drop_belongings(folder)

    def forget_gone(self, before: float) -> None:
        self._db.run("DELETE FROM folders WHERE gone_since < ? AND id NOT IN (SELECT folder FROM lessons)", before)

    def set_status(self, folder: int, status: Status) -> None:
        self._set(folder, "status = ?", status)

    def start_over(self, folder: int, *, uidvalidity: int, first_arrival: int) -> None:
        """Its UIDs no longer mean what they did."""
        with self._db.transaction():
            self._db.run("DELETE FROM places WHERE folder = ?", folder)
            Journal(self._db).forget_uids(folder)
            self._set(
                folder, f"uidvalidity = ?, first_arrival = ?, status = {UNREAD_STATUS}", uidvalidity, first_arrival
            )

    def distrust_contents(self, folder: Folder) -> None:
        """Makes the next sync list all of it."""
        self.set_status(folder.id, folder.status._replace(messages=_IMPOSSIBLE_SIZE, modseq=0))

    def distrust_uids(self, folder: int) -> None:
        """Makes the next sync match its messages again, as after a new UIDVALIDITY."""
        self._set(folder, f"uidvalidity = ?, status = {UNREAD_STATUS}", _IMPOSSIBLE_UIDVALIDITY)

    def _set(self, folder: int, columns: str, *values: object) -> None:
        self._db.run(f"UPDATE folders SET {columns} WHERE id = ?", *values, folder)
        self.cache.changed.add(folder)

    def _drop_belongings(self, folder: int) -> None:
        self._db.run("INSERT OR IGNORE INTO touched SELECT id FROM messages WHERE is_junked")  # some may be its lessons
        NoteTable(self._db).drop(Owner.FOLDER, [folder])
        WarningTable(self._db).drop_of_folder(folder)
