"""Many openings as the numbers that the model of kinds has weights for. After a change, run `make kinds`."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from athenad.text import hashing

RUN = 4  # bytes, so that a run is its own number

_ROW_BITS = 32
_IN_SUBJECT, _PAIR_MIXER = np.uint32(0x5BD1E995), np.uint32(0x9E3779B1)  # odd numbers whose bits look random
_PADDING = b" " * RUN  # so that no run reaches into the next message


class Worded(NamedTuple):
    subject: list[bytes]
    opening: list[bytes]


class Grams(NamedTuple):
    """An item for each distinct gram of each message, in the order of the grams."""

    gram: NDArray[np.uint32]
    row: NDArray[np.intp]  # the message's index


def grams_of(messages: Sequence[Worded]) -> Grams:
    """Each run of four bytes, each word and pair of words, and the subject's words once more."""
    texts = [b" " + b" ".join(one.subject + one.opening) + _PADDING for one in messages]
    joined, rows = b"".join(texts), np.arange(len(messages), dtype=np.uint64)
    runs = np.ndarray(len(joined), "<u4", joined + _PADDING, strides=(1,))  # one starts at every byte
    run_rows = rows.repeat([len(text) for text in texts])
    is_within = np.append(run_rows[: 1 - RUN] == run_rows[RUN - 1 :], np.zeros(RUN - 1, bool))

    hashes = hashing.split(joined).hashes.astype(np.uint32)
    lengths = [len(words) for one in messages for words in one]
    word_rows = rows.repeat(len(Worded._fields)).repeat(lengths)
    is_in_subject = np.tile([True, False], len(messages)).repeat(lengths)
    has_next = word_rows[:-1] == word_rows[1:]
    keys = [
        _keys(runs[is_within], run_rows[is_within]),
        _keys(hashes, word_rows),
        _keys((hashes[:-1] * _PAIR_MIXER + hashes[1:])[has_next], word_rows[1:][has_next]),
        _keys(hashes[is_in_subject] ^ _IN_SUBJECT, word_rows[is_in_subject]),
    ]
    return _distinct(np.sort(np.concatenate(keys)))


def _keys(grams: NDArray[Any], rows: NDArray[Any]) -> NDArray[Any]:
    return (grams.astype(np.uint64) << _ROW_BITS) | rows


def _distinct(keys: NDArray[Any]) -> Grams:
    keys = np.append(keys[:1], keys[1:][keys[1:] != keys[:-1]])
    return Grams((keys >> _ROW_BITS).astype(np.uint32), keys.astype(np.uint32).astype(np.intp))
