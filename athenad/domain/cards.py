"""Cards, and the gestures that answer them."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from athenad.domain.folders import Folder
from athenad.domain.mail import DELETED, FLAGGED


class Kind(StrEnum):
    INBOX = "inbox"
    FILED = "filed"
    SENT = "sent"
    MISFILED = "misfiled"
    TOPIC = "topic"
    EXAMPLE = "example"
    ACTION = "action"
    STATUS = "status"


class Action(StrEnum):
    GUIDE = "guide"
    RESULT = "result"
    PAUSE = "pause"
    RESUME = "resume"
    UNDO = "undo"
    CHECK_FOLDER = "check-folder"
    DRIFT = "drift"
    DISCOVER = "discover"
    NEXT_TOPIC = "next-topic"
    REORGANIZE = "reorganize"
    NEXT_ROUND = "next-round"
    FILE_REST = "file-rest"
    CANCEL = "cancel"


class Section(NamedTuple):
    title: str
    lines: list[str]


@dataclass(frozen=True)
class Card:
    """A card that should exist. It is rewritten only if a field that is compared changes."""

    kind: Kind
    key: str  # what it is about; at most one card has it, and dismissals remember it
    home: str
    subject: str  # for a message, what goes before the message's own subject
    message: int = 0
    folder: str = ""  # the folder that it proposes or acts on
    action: str = ""
    ref: int = 0  # the journal entry, batch or source folder that it belongs to
    revision: str = ""
    star: str = field(default="", compare=False)  # what a star will do
    sections: list[Section] = field(default_factory=list, compare=False)
    tips: list[str] = field(default_factory=list, compare=False)  # shown last


class CardState(StrEnum):
    PENDING = "pending"  # recorded; the server may or may not have it
    LIVE = "live"
    RETIRED = "retired"  # no longer wanted, though a gesture that races its removal still counts
    DISMISSED = "dismissed"  # missing or in the trash; finding it elsewhere overrides this
    ANSWERED = "answered"


class Sighting(NamedTuple):
    folder: Folder
    uid: int
    flags: int

    @property
    def is_starred(self) -> bool:
        return bool(self.flags & FLAGGED)

    @property
    def is_marked_deleted(self) -> bool:
        return bool(self.flags & DELETED)


class Issued(NamedTuple):
    """A card that we wrote, and wherever it is now."""

    token: str
    card: Card
    state: CardState
    written_at: float
    home_uidvalidity: int | None  # None unless the card was first read back at its home
    sightings: list[Sighting]


class Verb(StrEnum):
    STAR = "star"
    DISMISS = "dismiss"
    DRAG = "drag"
    RESTORE = "restore"  # a dismissed card is back in its place


class Gesture(NamedTuple):
    token: str
    card: Card
    verb: Verb
    to: Folder | None = None
    carried: bool = False  # not dragged by itself: its folder was renamed
