"""Signals from a folder's name: how much of it appears in a message."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from athenad.model.classifier.counts import Array
from athenad.model.classifier.feature_matrix import FeatureMatrix
from athenad.text.hashing import hashes
from athenad.text.terms import Field, hash_of
from athenad.text.words import STOP_WORDS, words

MAX_SHARE_OF_NAMES = 0.8  # a word in more names than this, such as a parent of all, tells no folder apart


class NameIndex(NamedTuple):
    terms: Array  # sorted
    shares: csr_array  # terms by slots: how much of the folder's name the term is
    relatives: csr_array  # slots by slots: a parent or another word of the path in common


class _Part(NamedTuple):
    """One form of one word of a folder's name."""

    word: bytes
    slot: int
    share: float


@lru_cache(maxsize=4)
def index(names: tuple[str, ...]) -> NameIndex:
    """The names are by slot."""
    parts = _parts(names)
    terms, rows = np.unique(np.array(hashes([part.word for part in parts]), np.uint32), return_inverse=True)
    slots = np.array([part.slot for part in parts], np.intp)
    values = np.array([part.share for part in parts], np.float32)
    shares = csr_array((values, (rows, slots)), shape=(len(terms), len(names)))
    relatives = (shares.T @ shares > 0).astype(np.float32)
    relatives.setdiag(0)
    return NameIndex(terms, shares, relatives)


def signals(matrix: FeatureMatrix, names: NameIndex) -> dict[str, Array]:
    shares = _shares_of_vocabulary(matrix, names)
    present = np.minimum(matrix.by_field(np.ones(len(matrix.terms)), shares), 1)
    weighted = matrix.by_field(matrix.weights, shares)
    return {
        "name_in_text": present[Field.TEXT],
        "name_in_subject": present[Field.SUBJECT],
        "name_in_sender": present[Field.SENDER],
        "name_stressed": np.sqrt(weighted[Field.TEXT]),
    }


def _shares_of_vocabulary(matrix: FeatureMatrix, names: NameIndex) -> csr_array:
    """Vocabulary by slots: how much of the folder's name each term is, whatever its field."""
    without_field = hash_of(matrix.vocabulary)
    in_a_name = np.flatnonzero(np.isin(without_field, names.terms))
    same_word = (in_a_name, names.terms.searchsorted(without_field[in_a_name]))
    shape = (len(without_field), len(names.terms))
    return csr_array((np.ones(len(in_a_name), np.float32), same_word), shape) @ names.shares


def _parts(names: Sequence[str]) -> list[_Part]:
    words_by_slot = [sorted(set(words(name)) - STOP_WORDS) for name in names]
    worth = _worth(words_by_slot)
    parts = []
    for slot, name in enumerate(words_by_slot):
        telling = [word for word in name if word in worth]
        whole = sum(worth[word] for word in telling)
        for word in telling:
            share = worth[word] / whole
            parts += [_Part(word, slot, share), _Part(_singular_or_plural(word), slot, share)]
    return parts


def _worth(names: Sequence[list[bytes]]) -> dict[bytes, float]:
    """The fewer names have a word, the more it is worth."""
    names_with = Counter(word for name in names for word in name)
    most = max(1, MAX_SHARE_OF_NAMES * len(names))
    return {word: np.log1p(len(names) / count) for word, count in names_with.items() if count <= most}


def _singular_or_plural(word: bytes) -> bytes:
    """Whichever the word is not."""
    if word.endswith(b"s") and len(word) > 2:
        return word.removesuffix(b"s")
    return word + b"s"
