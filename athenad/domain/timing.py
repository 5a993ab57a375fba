"""When a message may leave the inbox unasked, and why."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from athenad.domain.clock import horizon
from athenad.domain.mail import DAY, FLAGGED, SEEN, Place
from athenad.domain.settings import Mode, Pace, Settings
from athenad.domain.wording import duration

# What makes a folder at-once. Of its newest mail:
HABIT_MESSAGES = 100
MIN_HABIT_MESSAGES = 2
NEARLY_ALL = 0.9
SELDOM = 0.03
ONCE_IS_SELDOM_IN = 10  # messages
# Whoever has joined two of a list's conversations will join more, so answers are looked for further back.
CONVERSATION_MESSAGES, CONVERSATION_SECONDS = 300, 90 * DAY


class Kept(Enum):
    """Why a message never leaves by itself."""

    CONFIGURED = "it is in stay_in_inbox"
    DISMISSED = "you dismissed its card"
    OLDER = "it was here before Athena"
    PUT_HERE = "you put it here"
    LEFT_HERE = "you marked it unread again, or it has been left for you to file"


@dataclass(frozen=True, kw_only=True)
class Situation:
    """Of a message that is not filed yet."""

    arrived_at: float
    flags: int = 0
    read_at: float | None = None  # when it was first seen read
    kept: Kept | None = None
    to: str | None  # the folder that athenad is sure of
    pace: Pace | None = None  # that folder's; in move mode, only one that is configured
    unsure_to: str | None = None  # where it goes if there is none; None if it then stays
    is_bulk: bool = False
    hold: str | None = None  # why its sender's mail is not moved unread
    for_owner: str | None = None  # why it needs the owner, although it may be bulk


class Timing(NamedTuple):
    leaves_at: float | None  # None: not as things stand
    why: str  # a sentence without its capital and full stop


class Departure(NamedTuple):
    """What is stored of a Timing, to know when to look at its message again."""

    message: int
    leaves_at: float | None
    flags: int
    basis: str  # the state of the settings and of the owner's word that it was reached in


class Waiting(NamedTuple):
    """Unsorted mail that needs a verdict or a timing."""

    place: Place
    is_urgent: bool


class Stay(NamedTuple):
    """A message's time in the inbox so far."""

    arrived_at: float
    read_at: float | None
    waiting_in: int | None  # the folder that it may be moved from unasked
    is_outdated: bool  # an older parser read it, and may have mistaken even its sender


class Sampled(NamedTuple):
    date: int
    is_bulk: bool
    is_starred: bool = False
    answered_in: bytes | None = None  # its conversation, if the owner answered it


class Habit(NamedTuple):
    pace: Pace
    why: str


def habit(sample: Sequence[Sampled]) -> Habit:
    """A folder's pace, from what the owner does with its mail. The sample is newest first."""
    newest = sample[:HABIT_MESSAGES]
    size = len(newest)
    if size < MIN_HABIT_MESSAGES:
        return Habit(Pace.AFTER_READING, "it holds too little mail to tell")
    if sum(one.is_bulk for one in newest) < NEARLY_ALL * size:
        return Habit(Pace.AFTER_READING, "it holds mail that is not bulk")
    seldom = max(SELDOM * size, 1 if size >= ONCE_IS_SELDOM_IN else 0)
    if sum(one.is_starred for one in newest) + _conversations(newest) > seldom:
        return Habit(Pace.AFTER_READING, "you answer or star its mail")
    if _conversations([one for one in sample if one.date >= newest[0].date - CONVERSATION_SECONDS]) > 1:
        return Habit(Pace.AFTER_READING, "you take part in its conversations")
    return Habit(Pace.AT_ONCE, "it holds bulk mail that you seldom answer or star")


def _conversations(sample: Sequence[Sampled]) -> int:
    return len({one.answered_in for one in sample} - {None})


def decide(it: Situation, settings: Settings, now: float) -> Timing:
    if stays := _why_it_stays(it, settings.mode):
        return Timing(None, f"stays: {stays}")
    on_arrival = _later(it.arrived_at, settings.move_after, now)
    if settings.mode is Mode.MOVE:
        return _in_move_mode(it, on_arrival)

    waits = _why_it_waits(it)
    if waits is None:
        return Timing(on_arrival, f"leaves on arrival: it is bulk mail, and {it.to} is filed at once")
    if not it.flags & SEEN:
        return Timing(None, f"waits until read: {waits}")
    after_reading = _later(now if it.read_at is None else it.read_at, settings.file_read_after, now)
    when = f"{duration(settings.file_read_after)} after it was read" if settings.file_read_after else "once read"
    return Timing(max(on_arrival, after_reading), f"leaves {when}: {waits}")


def in_the_past(why: str) -> str:
    """The reason of a move that has been made."""
    return why.replace("leaves", "left", 1)


def _why_it_stays(it: Situation, mode: Mode) -> str | None:
    if mode is Mode.TAG:
        return "mode is tag"
    if it.kept:
        return it.kept.value
    if it.flags & FLAGGED:
        return "it is starred"
    if it.to is None and it.unsure_to is None:
        return "Athena is not sure where it belongs"
    if it.pace is Pace.NEVER:
        return f"folders.timing says never for {it.to}"
    return None


def _in_move_mode(it: Situation, on_arrival: float) -> Timing:
    if it.flags or it.read_at is not None:
        return Timing(None, "stays: you have read or answered it")
    if it.hold:
        return Timing(None, f"stays: {it.hold}")
    if it.pace is Pace.AFTER_READING:
        return Timing(None, f"stays: folders.timing says after-reading for {it.to}")
    return Timing(on_arrival, "leaves on arrival: mode is move")


def _why_it_waits(it: Situation) -> str | None:
    """Waiting is the default, so that no list of urgent words is needed."""
    if reason := it.hold or it.for_owner:
        return reason
    if it.to is None:
        return "Athena is not sure where it belongs"
    if not it.is_bulk:
        return "it is not bulk mail"
    if it.pace is not Pace.AT_ONCE:
        return f"{it.to} is not filed at once"
    return None


def _later(since: float, seconds: float, now: float) -> float:
    """A moment that was noted by a clock that ran ahead is not waited for."""
    return now if since > horizon(now) else min(since, now) + seconds
