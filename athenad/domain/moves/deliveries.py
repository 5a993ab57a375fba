"""Tells a second delivery of a message, as through an alias and a Cc, from a copy that the owner brought back."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from athenad.domain.notes import Notes, Owner


class Delivery(NamedTuple):
    """A move or a copy changes neither."""

    trace_hash: int  # a hash of the headers that servers add on the way
    at: int  # INTERNALDATE


class Again(Enum):
    NO = auto()
    SURELY = auto()
    UNLESS_MOVED = auto()  # a client that moves mail by uploading it anew may give it a new date


@dataclass(frozen=True)
class SecondDeliveries:
    """Second deliveries of a message that is filed already. They follow it."""

    folder: int
    uids: tuple[int, ...]
    at: float
    is_pinned: bool = False  # only tagged, and never moved unasked


SECOND_DELIVERIES = Notes[int, SecondDeliveries]("second deliveries", SecondDeliveries, Owner.MESSAGE)


def is_again(new: Delivery, earlier: Collection[Delivery], first_seen: float) -> Again:
    """Nothing is known of how mail came that was filed before athenad, or stored by an earlier release."""
    if not earlier:
        return Again.UNLESS_MOVED if new.at > first_seen else Again.NO
    if new in earlier or new.at < min(one.at for one in earlier):
        return Again.NO
    return Again.UNLESS_MOVED if any(new.trace_hash == one.trace_hash for one in earlier) else Again.SURELY
