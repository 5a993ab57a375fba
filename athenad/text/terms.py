"""The two kinds of 32-bit number that a message is reduced to.

         31   30 29 28                        0
        +-------+------------------------------+
term    | Field |     a word's hash (30)       |
        +-------+--+---------------------------+
trail   |  Trail   |        a hash (29)        |
        +----------+---------------------------+
"""

from enum import IntEnum
from typing import Any, TypeVar

from numpy.typing import NDArray

from athenad.text.hashing import HASH_BITS

_TRAIL_HASH_BITS = 29

Numbers = TypeVar("Numbers", int, NDArray[Any])


class Field(IntEnum):
    """Where in a message a term stood."""

    TEXT = 0  # the body, the subject and attachment names
    SUBJECT = 1
    SENDER = 2
    PEOPLE = 3  # the addresses of the sender and the recipients


class Trail(IntEnum):
    """Something that messages share exactly, followed through time."""

    SENDER = 0
    DOMAIN = 1
    SUBJECT = 2
    REFERENCES = 3
    LIST = 4
    ADDRESS = 5  # the owner's address that it came to: Delivered-To, or a plus address
    SERIES = 6  # the same sender and subject but for its numbers
    KIND = 7  # of a machine's mail


def term(field: Field, word_hash: Numbers) -> Numbers:
    return word_hash | (int(field) << HASH_BITS)


def field_of(terms: Numbers) -> Numbers:
    return terms >> HASH_BITS


def hash_of(terms: Numbers) -> Numbers:
    return terms & ((1 << HASH_BITS) - 1)


def trail(kind: Trail, any_hash: Numbers) -> Numbers:
    return (any_hash & ((1 << _TRAIL_HASH_BITS) - 1)) | (int(kind) << _TRAIL_HASH_BITS)


def kind_of(trails: Numbers) -> Numbers:
    return trails >> _TRAIL_HASH_BITS
