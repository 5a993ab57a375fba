"""When a card that is no longer wanted may go. A client may still be listing it, and a star on an expunged card
vanishes without a word.
"""

from collections.abc import Mapping
from enum import Enum, auto
from typing import NamedTuple

from athenad.domain.cards import Card, CardState, Issued
from athenad.domain.clock import has_passed
from athenad.domain.mail import DAY, HOUR

QUIET_SECONDS = HOUR  # without a gesture, before any message's card is taken away
PROPOSAL_SECONDS = DAY  # before one is replaced by another
LINGER_SECONDS = 600  # for an action's card, and for one whose message we have moved


class Leaving(Enum):
    NOT_YET = auto()  # it keeps its place, so no successor is written
    SLOWLY = auto()  # it stays a while beside its successor
    NOW = auto()


class Lately(NamedTuple):
    """What has happened that a client's list may not show yet."""

    now: float
    gesture_at: float | None = None
    moved_at: Mapping[int, float] = {}  # by message: unasked, within LINGER_SECONDS


def leaving(old: Issued, successor: Card | None, lately: Lately) -> Leaving:
    """For a card whose answers can still be carried out."""
    now, message = lately.now, old.card.message
    if old.card.action:
        is_over = old.state is CardState.REPLACED and has_passed(LINGER_SECONDS, since=old.changed_at, now=now)
        return Leaving.NOW if is_over else Leaving.SLOWLY
    if message is None:
        return Leaving.NOW
    owner_is_at_it = lately.gesture_at is not None and not has_passed(QUIET_SECONDS, since=lately.gesture_at, now=now)
    was_just_overtaken = message in lately.moved_at and old.written_at < lately.moved_at[message]
    is_too_young = successor is not None and not has_passed(PROPOSAL_SECONDS, since=old.written_at, now=now)
    return Leaving.NOT_YET if owner_is_at_it or was_just_overtaken or is_too_young else Leaving.NOW
