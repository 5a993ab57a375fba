"""What the workflows want done. Nothing happens until the store commits a plan and the executor runs it."""

from dataclasses import dataclass, field, fields
from enum import StrEnum
from typing import Any, NamedTuple, Self

from athenad.domain.cards import CardState
from athenad.domain.mail import Place
from athenad.domain.notes import Note


class Reason(StrEnum):
    FILED = "filed"  # unasked, to a folder
    UNSURE = "unsure"  # unasked, to Uncategorized
    APPROVED = "approved"
    CORRECTED = "corrected"
    BATCH = "batch"
    RESCUED = "rescued"  # real mail that was found under Athena/
    UNDO = "undo"


UNASKED = (Reason.FILED, Reason.UNSURE)
MAY_CREATE_FOLDER = (Reason.UNSURE, Reason.BATCH)


class Move(NamedTuple):
    place: Place
    to: str
    reason: Reason
    certainty: float | None = None
    batch: int | None = None
    undoes: int | None = None  # a journal entry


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


class Verdict(NamedTuple):
    """The model's latest word on a message that is not filed yet."""

    message: int
    folder: int | None  # None if it has nothing to propose
    certainty: float
    sure: bool
    tag: str | None  # None: leave its tag as it is
    basis: str  # the state of the model and settings that it was reached in


class Retag(NamedTuple):
    place: Place
    tag: str  # the one keyword of ours that it should have, or none if this is empty


class Dismissal(NamedTuple):
    """What a dismissed card was about. The dismissal is forgotten with it."""

    message: int | None = None
    folder: int | None = None


@dataclass
class Plan:
    moves: list[Move] = field(default_factory=list)
    cancelled: list[int] = field(default_factory=list)  # journal entries that were not sent yet
    verdicts: list[Verdict] = field(default_factory=list)
    confirmed: list[int] = field(default_factory=list)  # messages that are right where they are
    held: list[int] = field(default_factory=list)  # messages never to be moved unasked
    checked: list[int] = field(default_factory=list)  # messages just checked for being misfiled
    dismissals: dict[str, bool] = field(default_factory=dict)  # by card key; False takes one back
    card_states: dict[str, CardState] = field(default_factory=dict)  # by token
    notes: dict[Note[Any], Any] = field(default_factory=dict)  # None clears one
    bag: dict[str, Any] = field(default_factory=dict)
    more: bool = False  # work was left for the next pass, so that new mail need not wait

    def __bool__(self) -> bool:
        return any(getattr(self, part.name) for part in fields(self))

    def __iadd__(self, other: "Plan") -> Self:
        for part in fields(self):
            ours, theirs = getattr(self, part.name), getattr(other, part.name)
            setattr(self, part.name, ours + theirs if isinstance(ours, list) else ours | theirs)
        return self
