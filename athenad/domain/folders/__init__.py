"""Folders, and the roles that they can have.

A *path* has `/` between levels and no namespace prefix, whatever the server calls the folder.
"""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

ANY_UID, NO_UID = 0, 2**32  # as lower bounds

INBOX = "INBOX"
SMALL_FOLDER = 2000  # messages: few enough flags to read at every look
UNSELECTABLE = frozenset({"\\noselect", "\\nonexistent"})  # attributes of a folder that cannot be opened


class Role(StrEnum):
    """The values are stored."""

    CLASS = "class"  # learned and proposed
    WATCHED = "watched"
    UNCATEGORIZED = "uncategorized"
    ARCHIVE = "archive"
    ALL_MAIL = "all mail"  # where folders are labels: every message is also here
    SENT = "sent"
    DRAFTS = "drafts"
    TRASH = "trash"
    JUNK = "junk"
    EXCLUDED = "excluded"
    VIRTUAL = "virtual"  # never opened: a search, a calendar, or only a parent of other folders
    ATHENA = "athena"
    OWN_MAIL = "own mail"  # nearly all written by the owner, so no place for what arrives
    ENCLOSED = "enclosed"  # the owner's, but under our root
    SHARED = "shared"  # outside the personal namespace: others can read it
    OTHER_PROGRAM = "other program"  # which empties it, purges it or acts on its mail
    SNOOZE = "snooze"  # these three are for putting mail aside
    BLOCKED = "blocked"
    STRANGERS = "strangers"


TIDYING = frozenset({Role.TRASH, Role.JUNK, Role.ARCHIVE, Role.ALL_MAIL})
# A folder can become one of these while a move to it waits: deleting is often a rename under Trash.
NEVER_A_TARGET = frozenset({Role.TRASH, Role.JUNK, Role.VIRTUAL, Role.ATHENA, Role.OTHER_PROGRAM})
OUTGOING = frozenset({Role.SENT, Role.DRAFTS})  # mail only ever goes back there
SPECIAL = OUTGOING | {Role.TRASH, Role.JUNK}  # what every mail client makes, and nothing is filed in
ASIDE = frozenset({Role.SNOOZE, Role.BLOCKED, Role.STRANGERS})
UNSORTED = frozenset({Role.WATCHED, Role.UNCATEGORIZED})
ARCHIVES = frozenset({Role.ARCHIVE, Role.ALL_MAIL})
RULE_TARGETS = ARCHIVES | {Role.CLASS, Role.EXCLUDED}
SORTABLE = UNSORTED | {Role.CLASS, Role.ARCHIVE, Role.ALL_MAIL}
# Only later arrivals are read here, to tell a deleted card or message from a lost one.
SKIMMED = frozenset({Role.TRASH, Role.JUNK, Role.EXCLUDED, Role.SHARED})


class Status(NamedTuple):
    """What the server says of a folder without opening it. Any change means: look inside.

    What it does not say is 0, which IMAP allows for no UID, UIDVALIDITY or modseq.
    """

    uidvalidity: int = 0
    uidnext: int = 0
    messages: int = 0
    unseen: int = 0
    modseq: int = 0

    @property
    def next_arrival(self) -> int:
        """Netease gives no UIDNEXT. Then nothing counts as an arrival until the folder has been listed."""
        return self.uidnext or (NO_UID if self.messages else ANY_UID)


@dataclass(frozen=True, slots=True)
class Folder:
    id: int
    path: str
    role: Role
    status: Status  # as of the last complete look inside
    uidvalidity: int  # of the UIDs in the store
    first_arrival: int  # lower UIDs were there before athenad was; ANY_UID if that is not known of any
    started_at: float | None  # when the owner started it; None if it already held mail at the first run
    takes_subfolders: bool = True
    claimed: int | None = None  # the UIDVALIDITY that it had when we took it for our own

    @classmethod
    def unread(cls, number: int, path: str, role: Role) -> "Folder":
        """One that is known only by its name."""
        return cls(number, path, role, Status(), uidvalidity=0, first_arrival=ANY_UID, started_at=None)

    @property
    def is_ours(self) -> bool:
        """A folder that was made anew under the name of ours may be the owner's."""
        return self.role is Role.ATHENA and self.claimed == self.uidvalidity

    @property
    def has_been_read(self) -> bool:
        """Wholly, since it got its UIDVALIDITY and its role."""
        return self.status.uidvalidity != 0

    def started_after(self, moment: float) -> bool:
        return self.started_at is not None and self.started_at > moment


class Folders:
    """The account's folders, by id and by path."""

    def __init__(self, folders: Iterable[Folder]) -> None:
        self.by_id = {folder.id: folder for folder in folders}
        self.by_path = {folder.path: folder for folder in self.by_id.values()}
        self._by_roles: dict[tuple[Role, ...], list[Folder]] = {}

    def __iter__(self) -> Iterator[Folder]:
        return iter(self.by_id.values())

    def get(self, folder: int | None) -> Folder | None:
        return None if folder is None else self.by_id.get(folder)

    def holding_mail_at(self, path: str) -> Folder | None:
        """Not a mere parent of other folders."""
        folder = self.by_path.get(path)
        return folder if folder and folder.role is not Role.VIRTUAL else None

    @cached_property
    def being_read(self) -> frozenset[int]:
        """That a message is not known to be in one of these proves nothing."""
        return frozenset(folder.id for folder in self if folder.role is not Role.VIRTUAL and not folder.has_been_read)

    def having(self, *roles: Role) -> list[Folder]:
        if roles not in self._by_roles:
            self._by_roles[roles] = [folder for folder in self.by_id.values() if folder.role in roles]
        return self._by_roles[roles].copy()

    def replacing(self, changed: Iterable[Folder]) -> "Folders":
        """These take the places of those with their ids."""
        return Folders((self.by_id | {folder.id: folder for folder in changed}).values())

    def find(self, typed: str) -> Folder | None:
        """The folder that a person means, whatever the case."""
        wanted = folded(typed)
        alike = (folder for folder in self if folded(folder.path) == wanted)
        return self.by_path.get(typed) or next(alike, None)


def parents(path: str) -> list[str]:
    """Of a/b/c: a/b and a."""
    return [above, *parents(above)] if (above := parent(path)) else []


def folded(name: str) -> str:
    """Systems differ in whether an accent is a character of its own."""
    return unicodedata.normalize("NFC", name.casefold())


def is_under(path: str, top: str) -> bool:
    """A folder counts as under itself."""
    return path == top or is_inside(path, top)


def is_inside(path: str, top: str) -> bool:
    return path.startswith(f"{top}/")


def parent(path: str) -> str:
    """Empty at the top level."""
    return path.rpartition("/")[0]


def leaf(path: str) -> str:
    return path.rpartition("/")[2]


def lineage(path: str) -> list[str]:
    """The folder and all above it, from the top down."""
    return [*lineage(parent(path)), path] if path else []
