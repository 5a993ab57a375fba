"""Messages as tf-idf vectors, weighted by what is rare within one pile of mail."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from athenad.model.batch import Batch
from athenad.model.counts import Array
from athenad.model.explain import is_readable
from athenad.text.features import FIELD_SHIFT, Features, Field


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


def topic_name(words: Sequence[str]) -> str:
    """Only letters and a space, so it is a safe folder name on any server."""
    return " ".join(word.capitalize() for word in words[:2]) or "Topic"
