"""How the tables' keys are packed into 64 bits. Keys are kept sorted, so the leftmost part is what can be looked up.

             63          44 43      32 31        20 19    12 11        0
            +--------------+--------------------------------+-----------+
TermKey     |      0       |            term (32)           | slot (12) |
            +--------------+----------+---------------------+-----------+
TrailKey    |        trail (32)       |      hour (20)      | slot (12) |
            +--------------+----------+------------+--------+-----------+
ActivityKey |      0       | slot (12)|      0     |      hour (20)     |
            +--------------+----------+------------+--------------------+

A *slot* is a folder's number in the tables. An *hour* is counted from 1970.
"""

import numpy as np

from athenad.domain.mail import HOUR
from athenad.model.classifier.counts import Array

_SLOT_BITS = 12
_HOUR_BITS = 20
_HALF = 32

MAX_FOLDERS = 1 << _SLOT_BITS
LAST_SLOT = MAX_FOLDERS - 1
LAST_HOUR = (1 << _HOUR_BITS) - 1  # in 2089
HOURS_A_DAY = 24


def hours(dates: Array) -> Array:
    return np.clip(dates // HOUR, 0, LAST_HOUR).astype(np.uint64)


class TermKey:
    """The folders that a term went to lie side by side."""

    @staticmethod
    def pack(term: Array, slot: Array | int) -> Array:
        return (term.astype(np.uint64, copy=False) << _SLOT_BITS) | slot

    @staticmethod
    def term(keys: Array) -> Array:
        return keys >> _SLOT_BITS

    @staticmethod
    def slot(keys: Array) -> Array:
        return keys & LAST_SLOT

    @classmethod
    def renumbered(cls, keys: Array, new_slots: Array) -> Array:
        return cls.pack(cls.term(keys), new_slots[cls.slot(keys)])


class TrailKey:
    """A trail's messages lie side by side, oldest first."""

    @staticmethod
    def pack(trail: Array, hour: Array | int, slot: Array | int) -> Array:
        return (trail.astype(np.uint64) << _HALF) | (hour << _SLOT_BITS) | slot

    @staticmethod
    def trail(keys: Array) -> Array:
        return keys >> _HALF

    @staticmethod
    def hour(keys: Array) -> Array:
        return (keys >> _SLOT_BITS) & LAST_HOUR

    @staticmethod
    def slot(keys: Array) -> Array:
        return keys & LAST_SLOT

    @classmethod
    def renumbered(cls, keys: Array, new_slots: Array) -> Array:
        return cls.pack(cls.trail(keys), cls.hour(keys), new_slots[cls.slot(keys)])


class ActivityKey:
    """A folder's hours lie side by side, oldest first.

    The zeros keep folders so far apart that hours can be added to a key, or taken from it, without reaching another.
    """

    @staticmethod
    def pack(slot: Array, hour: Array | int) -> Array:
        return (slot << _HALF) | hour

    @staticmethod
    def slot(keys: Array) -> Array:
        return keys >> _HALF

    @staticmethod
    def hour(keys: Array) -> Array:
        return keys & LAST_HOUR

    @classmethod
    def renumbered(cls, keys: Array, new_slots: Array) -> Array:
        return cls.pack(new_slots[cls.slot(keys)], cls.hour(keys))
