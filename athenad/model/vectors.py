"""Messages as tf-idf vectors, weighted by what is rare within one pile of mail."""

import re
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from athenad.model.batch import Batch
from athenad.model.counts import Array
from athenad.model.explain import is_readable
from athenad.text.features import FIELD_SHIFT, Features, Field

# They tell when or in what format a burst of mail came, not what it is about.
_NO_NAME = re.compile(
    r"january|february|march|april|may|june|july|august|(septem|octo|novem|decem)ber|jan|feb|mar|apr|jun|jul|aug|sept?"
    r"|oct|nov|dec|(mon|tues|wednes|thurs|fri|satur|sun)day|(doc|ppt|xls)x?|csv|gif|html?|jpe?g|pdf|png|txt|zip"
)


class Space:
    def __init__(self, pile: Sequence[Features]) -> None:
        batch = Batch(pile)
        uses = np.bincount(batch.column, minlength=len(batch.vocabulary))
        shared = uses > 1  # a term of one message links it to nothing
        self._terms = np.append(batch.vocabulary[shared], np.uint32(0xFFFFFFFF))
        self._rarity = np.append(np.log((batch.size + 1) / uses[shared]), 0)
        self.vectors = self._vectors(batch)

    def vectors_of(self, messages: Sequence[Features]) -> csr_array:
        return self._vectors(Batch(messages))

    def _vectors(self, batch: Batch) -> csr_array:
        at = self._terms.searchsorted(batch.vocabulary)
        rarity = self._rarity[at] * (self._terms[at] == batch.vocabulary)
        values = batch.unit(batch.weights * rarity[batch.column]).astype(np.float32)
        vectors = csr_array((values, at[batch.column], batch.starts.copy()), (batch.size, len(self._terms)))
        vectors.eliminate_zeros()
        return vectors


def mean(vectors: csr_array, rows: Sequence[int] | Array) -> Array:
    return vectors[np.asarray(rows)].sum(axis=0) / len(rows)


def surroundings(vectors: csr_array, rows: Sequence[int]) -> list[int]:
    """The rows, and up to five times as many that are clearly like them."""
    likeness = vectors @ mean(vectors, rows)
    nearest = np.argsort(-likeness, kind="stable")[: 6 * len(rows)]
    return sorted({*rows, *nearest[likeness[nearest] > 0.2 * np.median(likeness[rows])].tolist()})


def telling_words(these: Sequence[Features], others: Sequence[Features], count: int) -> list[str]:
    """Words that many of `these` share and few `others` have. A word of their subjects counts double."""
    spelled = {key: word for message in these for key, word in message.words_by_term().items() if is_readable(word)}
    if not spelled:
        return []
    text = np.array(sorted(spelled), np.uint32)
    in_subject = text | int(Field.SUBJECT << FIELD_SHIFT)

    def shares(messages: Sequence[Features], wanted: Array) -> Array:
        terms = np.sort(np.concatenate([text[:0], *(message.terms for message in messages)]))
        return (terms.searchsorted(wanted, "right") - terms.searchsorted(wanted)) / max(len(messages), 1)

    here, elsewhere = shares(these, text), shares(others, text)
    worth = (here + shares(these, in_subject)) * np.log((here + 0.02) / (elsewhere + 0.02))
    chosen: list[str] = []
    for i in np.argsort(-worth, kind="stable")[: 10 * count]:
        word = spelled[int(text[i])]
        if worth[i] > 0 and not any(word[:5] == other[:5] for other in chosen):
            chosen.append(word)
    return chosen[:count]


def topic_name(words: Sequence[str], subjects: Sequence[str]) -> str:
    """Only letters and a space, so it is a safe folder name on any server. Its words are in the subjects' order."""
    pair = [word for word in words if not _NO_NAME.fullmatch(word)][:2]
    text = "\n".join(subjects).casefold()
    pair = max(pair, pair[::-1], key=lambda order: text.count(" ".join(order)))
    return " ".join(word.capitalize() for word in pair) or "Topic"
