"""What the workflows want done. Nothing happens until the store commits a plan and the executor runs it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from enum import StrEnum
from typing import Any, NamedTuple, Self

from athenad.domain.cards import CardState
from athenad.domain.folders import Role
from athenad.domain.mail import Place
from athenad.domain.moves.timing import Departure
from athenad.domain.notes import K, Note, Notes, T


class Reason(StrEnum):
    FILED = "filed"  # unasked, to a folder
    UNSURE = "unsure"  # unasked, to Uncategorized
    BLOCKED = "blocked"  # unasked: its sender is
    SCREENED = "screened"  # unasked, to the strangers
    ADMITTED = "admitted"  # from there to the inbox
    WOKEN = "woken"  # its snooze has ended
    APPROVED = "approved"
    CORRECTED = "corrected"
    BATCH = "batch"
    RESCUED = "rescued"  # real mail that was found under Athena/
    UNDO = "undo"


PUTTING_ASIDE = {Reason.BLOCKED: Role.BLOCKED, Reason.SCREENED: Role.STRANGERS}  # and where to
UNASKED = (Reason.FILED, Reason.UNSURE, *PUTTING_ASIDE)
MAY_CREATE_FOLDER = (Reason.UNSURE, Reason.BATCH, *PUTTING_ASIDE)


class Move(NamedTuple):
    place: Place
    to: str
    reason: Reason
    certainty: float | None = None
    batch: int | None = None
    undoes: int | None = None  # a journal entry
    why: str = ""  # of an unasked one: why now
    is_prompted: bool = False  # unasked, but the owner was seen to read or archive its message


class Progress(StrEnum):
    PLANNED = "planned"
    SENT = "sent"  # the server may or may not have done it
    DONE = "done"
    DROPPED = "dropped"
    UNDONE = "undone"


class Entry(NamedTuple):
    """A move in the journal."""

    id: int
    reason: Reason
    progress: Progress
    at: float
    message: int
    source: int
    uid: int
    source_path: str
    target: int | None  # None until the folder exists
    target_path: str
    certainty: float | None
    batch: int | None
    undoes: int | None
    source_uidvalidity: int
    target_uidvalidity: int  # with the next, as of when it was sent
    target_uidnext: int
    flags: int = 0  # its message's, when it was planned
    why: str = ""

    @property
    def is_the_owners_choice(self) -> bool:
        """They chose where this one message goes."""
        return self.reason in (Reason.APPROVED, Reason.CORRECTED, Reason.UNDO) and self.batch is None

    @property
    def is_a_guess(self) -> bool:
        """The model chose where this one message goes, and the owner has not seen it."""
        return self.reason is Reason.FILED or (self.reason is Reason.BATCH and self.certainty is not None)


class Verdict(NamedTuple):
    """The model's latest word on a message that is not filed yet."""

    message: int
    folder: int | None  # None if it has nothing to propose
    certainty: float
    sure: bool
    tag: str | None  # None: leave its tag as it is
    basis: str  # the state of the model and settings that it was reached in
    by_rule: bool = False  # the owner's choice, which says nothing of the model


class Retag(NamedTuple):
    place: Place
    tag: str  # the one keyword of ours that it should have, or none if this is empty


class Dismissal(NamedTuple):
    """What a dismissed card was about. The dismissal is forgotten with it."""

    message: int | None = None
    folder: int | None = None


@dataclass(kw_only=True)
class Plan:
    """Plans add up. Where two disagree about a message, a card or a note, the later one counts."""

    moves: list[Move] = field(default_factory=list)
    cancelled: list[int] = field(default_factory=list)  # journal entries that were not sent yet
    verdicts: list[Verdict] = field(default_factory=list)
    departures: list[Departure] = field(default_factory=list)
    settled_owner_moves: list[int] = field(default_factory=list)  # by id
    tags: dict[int, str] = field(default_factory=dict)  # by message, where no verdict decides it
    confirmed: list[int] = field(default_factory=list)  # messages that are right where they are
    pinned: list[int] = field(default_factory=list)  # messages never to be moved unasked
    checked: list[int] = field(default_factory=list)  # messages just checked for being misfiled
    dismissals: dict[str, Dismissal | None] = field(default_factory=dict)  # by card key; None takes one back
    card_states: dict[str, CardState] = field(default_factory=dict)  # by token
    notes: dict[Note[Any], Any] = field(default_factory=dict)  # made by the methods below, which check types
    more: bool = False  # work was left for the next pass, so that new mail need not wait

    @classmethod
    def noting(cls, note: Note[T], value: T) -> Self:
        return cls(notes={note: value})

    @classmethod
    def noting_all(cls, notes: Notes[K, T], values: Mapping[K, T | None]) -> Self:
        """By key. None clears one."""
        return cls(notes={notes.of(key): value for key, value in values.items()})

    @classmethod
    def clearing(cls, *notes: Note[Any]) -> Self:
        return cls(notes=dict.fromkeys(notes))

    @classmethod
    def dismissing(cls, key: str, *, message: int | None = None, folder: int | None = None) -> Self:
        """No card with this key is written again, for as long as its message or folder is known."""
        return cls(dismissals={key: Dismissal(message, folder)})

    @classmethod
    def restoring(cls, key: str) -> Self:
        return cls(dismissals={key: None})

    def __bool__(self) -> bool:
        return any(getattr(self, part.name) for part in fields(self))

    def __add__(self, later: "Plan") -> "Plan":
        return Plan(
            moves=self.moves + later.moves,
            cancelled=self.cancelled + later.cancelled,
            verdicts=self.verdicts + later.verdicts,
            departures=self.departures + later.departures,
            settled_owner_moves=self.settled_owner_moves + later.settled_owner_moves,
            tags=self.tags | later.tags,
            confirmed=self.confirmed + later.confirmed,
            pinned=self.pinned + later.pinned,
            checked=self.checked + later.checked,
            dismissals=self.dismissals | later.dismissals,
            card_states=self.card_states | later.card_states,
            notes=self.notes | later.notes,
            more=self.more or later.more,
        )
