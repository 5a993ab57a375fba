"""When a card that is no longer wanted may go. A client may still be listing it, and a star on an expunged card
vanishes without a word.
"""

from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from athenad.domain.cards import Card, CardState, Issued
from athenad.domain.clock import has_passed
from athenad.domain.mail import DAY, HOUR

QUIET_SECONDS = HOUR  # without a gesture, before any message's card is taken away
PROPOSAL_SECONDS = DAY  # before one is replaced by another
LINGER_SECONDS = 600  # for an outdated card


class Leaving(Enum):
    NOT_YET = auto()  # it keeps its place, so no successor is written
    SLOWLY = auto()  # it is marked as deleted, and stays a while beside its successor
    NOW = auto()


class Lately(NamedTuple):
    """What has happened that a client's list may not show yet."""

    now: float
    gesture_at: float | None = None
    marks_show: bool = True  # else an outdated card looks current, and must not stay long


def leaving(old: Issued, successor: Card | None, lately: Lately, *, is_true: Callable[[Card], bool]) -> Leaving:
    """For a card whose answers can still be carried out. `is_true` is asked only of a message's card."""
    now, card = lately.now, old.card
    if card.action is None and card.message is None:
        return Leaving.NOW
    is_quiet = lately.gesture_at is None or has_passed(QUIET_SECONDS, since=lately.gesture_at, now=now)
    owner_is_at_it = card.message is not None and not is_quiet
    if old.state is CardState.REPLACED:
        has_lingered = has_passed(LINGER_SECONDS, since=old.changed_at, now=now)
        return Leaving.NOW if has_lingered and not (owner_is_at_it and lately.marks_show) else Leaving.SLOWLY
    if card.action or not is_true(card):
        return Leaving.SLOWLY
    is_too_young = successor is not None and not has_passed(PROPOSAL_SECONDS, since=old.written_at, now=now)
    return Leaving.NOT_YET if owner_is_at_it or is_too_young else Leaving.NOW
