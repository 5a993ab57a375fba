"""Counts the distinct terms of many messages with one sort, of a key for each word.

     63          57 56   55 54               25 24            0
    +--------------+-------+-------------------+---------------+
    | message (7)  | Field |     hash (30)     | position (25) |
    +--------------+-------+-------------------+---------------+
                    \\_________ term _________/

The position is the word's number among all the words, by which its spelling is found again.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from athenad.text import hashing
from athenad.text.terms import Field, field_of, hash_of
from athenad.text.words import STOP_WORDS

_MESSAGE_BITS, _TERM_BITS, _POSITION_BITS = 7, 32, 25
MAX_MESSAGES = 1 << _MESSAGE_BITS
MAX_COUNT = 255

_STOP_ROWS = 1 << 16  # so many that no two stop words share one
_STOP_HASHES = np.array(hashing.hashes(sorted(STOP_WORDS)))
_STOP_TABLE = np.full(_STOP_ROWS, 1 << hashing.HASH_BITS, np.uint32)  # an empty row matches no hash
_STOP_TABLE[_STOP_HASHES % _STOP_ROWS] = _STOP_HASHES

Keys = NDArray[Any]  # of uint64, which numpy's types lose track of in shifts


class Counted(NamedTuple):
    terms: NDArray[np.uint32]  # sorted, so those of the text come first
    counts: NDArray[np.uint8]
    spellings: bytes  # of the text's terms, in their order


def count(messages: Sequence[Sequence[bytes]]) -> list[Counted]:
    """Takes each message as a text for every Field, with spaces between words. Only the text's words count twice."""
    texts = [text for fields in messages for text in fields]
    words = hashing.split(b" ".join(texts))
    text_ends = np.cumsum([len(text) + len(b" ") for text in texts])
    words_per_text = np.diff(words.starts.searchsorted(text_ends, "right"), prepend=0)
    text_numbers = np.arange(len(texts), dtype=np.uint64).repeat(words_per_text)
    keys, uses = _distinct(np.sort(_pack(text_numbers, words.hashes)))

    kept = ~_is_stop_word(hash_of(_term(keys)))
    keys, uses = keys[kept], uses[kept]
    terms = _term(keys)
    is_text = field_of(terms) == Field.TEXT
    counts = np.where(is_text, np.minimum(uses, MAX_COUNT), 1).astype(np.uint8)

    bounds = _message(keys).searchsorted(np.arange(len(messages) + 1, dtype=np.uint64))
    spelled, offsets = words.spelled(_position(keys[is_text]))
    text_terms_before = np.append(0, np.cumsum(is_text))
    spelling_bounds = offsets[text_terms_before[bounds]]
    return [
        Counted(terms[start:end], counts[start:end], spelled[first:last])
        for (start, end), (first, last) in zip(
            pairwise(bounds.tolist()), pairwise(spelling_bounds.tolist()), strict=True
        )
    ]


def _pack(text_numbers: Keys, hashes: Keys) -> Keys:
    """There are four texts to a message, so a text's number is its message and its Field side by side."""
    positions = np.arange(len(hashes), dtype=np.uint64)
    return (((text_numbers << hashing.HASH_BITS) | hashes) << _POSITION_BITS) | positions


def _message(keys: Keys) -> Keys:
    return keys >> (_TERM_BITS + _POSITION_BITS)


def _term(keys: Keys) -> NDArray[np.uint32]:
    return (keys >> _POSITION_BITS).astype(np.uint32)  # which cuts the message off


def _position(keys: Keys) -> NDArray[np.intp]:
    return (keys & ((1 << _POSITION_BITS) - 1)).astype(np.intp)


def _distinct(keys: Keys) -> tuple[Keys, NDArray[np.intp]]:
    """Of sorted keys: the first of each message and term, and how many there are of it."""
    message_and_term = keys >> _POSITION_BITS
    is_first = np.ones(len(keys), bool)
    is_first[1:] = message_and_term[1:] != message_and_term[:-1]
    firsts = np.flatnonzero(is_first)
    return keys[firsts], np.diff(firsts, append=len(keys))


def _is_stop_word(hashes: NDArray[np.uint32]) -> NDArray[np.bool_]:
    return _STOP_TABLE.take(hashes % _STOP_ROWS) == hashes
