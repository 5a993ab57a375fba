"""What the owner does with the mail of a folder or a list."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from athenad.domain.mail import DAY
from athenad.domain.settings import Pace

# What makes a folder at-once. Of its newest mail:
HABIT_MESSAGES = 100
MIN_HABIT_MESSAGES = 2
NEARLY_ALL = 0.9
SELDOM = 0.03
ONCE_IS_SELDOM_IN = 10  # messages
# Whoever has joined two of a list's conversations will join more, so answers are looked for further back.
CONVERSATION_MESSAGES, CONVERSATION_SECONDS = 300, 90 * DAY

BUSY_POSTS, BUSY_SECONDS = 20, 40 * DAY  # a list is busy if its newest posts came within this time
SELDOM_READ = 1 / 3  # of a list's newest posts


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


def is_busy(dates: Iterable[int]) -> bool:
    """Of a list, by the dates of its newest posts."""
    newest = sorted(dates)[-BUSY_POSTS:]
    return len(newest) == BUSY_POSTS and newest[-1] - newest[0] <= BUSY_SECONDS


def is_seldom_read(were_read: Sequence[bool]) -> bool:
    return len(were_read) >= MIN_HABIT_MESSAGES and sum(were_read) <= SELDOM_READ * len(were_read)
