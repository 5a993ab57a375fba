"""Cards, and the gestures that answer them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum, auto
from typing import NamedTuple, Self

from athenad.domain.folders import Folder
from athenad.domain.mail import DELETED, FLAGGED, SEEN


class Section(NamedTuple):
    """A title and a list. One with no lines is not shown."""

    title: str
    lines: Sequence[str]

    @classmethod
    def untitled(cls, *paragraphs: str) -> Self:
        return cls("", paragraphs)


class Hint(NamedTuple):
    """What a gesture will do, as the two halves of a sentence."""

    gesture: str
    effect: str


class Promised(NamedTuple):
    """How many messages a star is to file in one folder."""

    path: str
    messages: int


class Rank(IntEnum):
    """How much a standing card in Actions deserves its place, where there are only so many. The first, most."""

    ALWAYS = auto()
    RECENT = auto()  # it follows from something that the owner has just done, and is always shown too
    USEFUL = auto()
    NOTICE = auto()
    SPARE = auto()


@dataclass(frozen=True, kw_only=True)
class Card:
    """A card that should exist, as its workflow describes it."""

    # These are stored. The card is rewritten when one of them changes.
    kind: str  # X-Athena-Card
    key: str  # what it is about; at most one card has it, and dismissals remember it
    home: str  # the path of the folder that it is written to
    subject: str  # for a message, what goes before the message's own subject
    message: int | None = None
    folder: str = ""  # X-Athena-Folder: the path that it proposes or acts on
    action: str | None = None  # X-Athena-Action
    setting: str = ""  # X-Athena-Setting
    found_in: str = ""  # the path of the folder that its message is in
    promise: tuple[Promised, ...] = ()  # of a card that offers a batch
    ref: int | None = None  # what its workflow needs to answer it, which that workflow's docstring names
    # Anything else whose change is worth a new card. An answer can tell by it that its card is out of date.
    revision: str = ""
    news: tuple[str, ...] = ()  # names for what it tells that the owner must not miss: see domain/cards/

    # Its wording, which may go out of date without that.
    subject_end: str = field(default="", compare=False)
    title: str | None = field(default=None, compare=False)  # by default, the subject
    sections: Sequence[Section] = field(default=(), compare=False)
    hints: Sequence[Hint] = field(default=(), compare=False)
    tips: Sequence[str] = field(default=(), compare=False)  # shown last
    shows_unsubscribe_link: bool = field(default=False, compare=False)  # its message's, in place of the link to reply

    # How it is listed.
    rank: Rank | None = field(default=None, compare=False)  # None unless it is a standing card in Actions
    is_backdated: bool = field(default=False, compare=False)  # so that it sorts below the guide and the status
    is_unread: bool = field(default=False, compare=False)
    is_dispensable: bool = field(default=False, compare=False)  # under a tight quota

    written_at: float | None = field(default=None, compare=False)  # set on one that comes back from the store

    @property
    def is_vital(self) -> bool:
        """Without it the owner would not hear of trouble, or could not end a pause."""
        return self.kind == "status" or self.action == "resume"

    @property
    def belongs_on_top(self) -> bool:
        return self.is_vital or self.action == "guide"


class CardState(StrEnum):
    PENDING = "pending"  # recorded; the server may or may not have it
    LIVE = "live"
    REPLACED = "replaced"  # outdated: marked as deleted, and left a while for the clients that list it
    RETIRED = "retired"  # no longer wanted, though a gesture that races its removal still counts
    DISMISSED = "dismissed"  # missing or in the trash; finding it elsewhere overrides this
    ANSWERED = "answered"  # or refused by the server: no gesture counts any more


class Sighting(NamedTuple):
    folder: Folder
    uid: int
    flags: int

    @property
    def is_starred(self) -> bool:
        return bool(self.flags & FLAGGED)

    @property
    def is_unread(self) -> bool:
        return not self.flags & (SEEN | DELETED)

    @property
    def is_marked_deleted(self) -> bool:
        return bool(self.flags & DELETED)


class Issued(NamedTuple):
    """A card that we wrote, and wherever it is now."""

    token: str
    card: Card
    state: CardState
    written_at: float
    changed_at: float  # its state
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
    is_outdated: bool = False  # a starred card had been replaced

    @property
    def message(self) -> int:
        """For a workflow that knows its card to have one."""
        assert self.card.message is not None
        return self.card.message

    @property
    def ref(self) -> int:
        """Likewise."""
        assert self.card.ref is not None
        return self.card.ref


def arrives_unread(card: Card, last: Card | None, issued: Iterable[Issued]) -> bool:
    """A card with news does, once. If it is rewritten before it was read, it stays unread.

    `last` is the latest card with the same key that the server has shown, whatever became of it.
    """
    unread = (
        one.card
        for one in issued
        if one.card.key == card.key
        and any(seen.is_unread and seen.folder.path == one.card.home for seen in one.sightings)
    )
    heard = set(last.news if last else ()).difference(*(earlier.news for earlier in unread))
    return not heard.issuperset(card.news)
