"""Messages as tf-idf vectors, weighted by what is rare within one pile of mail; and the words that tell a topic."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from athenad.model.classifier.counts import Array
from athenad.model.classifier.explain import is_readable
from athenad.model.classifier.feature_matrix import FeatureMatrix
from athenad.text.features import Features
from athenad.text.terms import Field, term

SURROUNDINGS_FACTOR = 6  # how many of the nearest are looked at, for each row given
CLEARLY_ALIKE = 0.2  # of the likeness that a typical row has to the rows together

RARE_SHARE = 0.02  # added to both shares of a word, so that a rare one does not seem telling by accident
CANDIDATES_A_WORD = 10
STEM_LETTERS = 5  # words that begin with the same letters are taken for forms of one word

_HIGHEST_TERM = np.uint32(np.iinfo(np.uint32).max)


class Space:
    def __init__(self, pile: Sequence[Features]) -> None:
        matrix = FeatureMatrix(pile)
        messages = np.bincount(matrix.column, minlength=len(matrix.vocabulary))
        is_shared = messages > 1  # a term of one message links it to nothing
        # A last term of no weight keeps the search for any unknown term within the arrays.
        self._terms = np.append(matrix.vocabulary[is_shared], _HIGHEST_TERM)
        self._rarity = np.append(np.log((matrix.size + 1) / messages[is_shared]), 0)
        self.vectors = self._vectors(matrix)

    def vectors_of(self, messages: Sequence[Features]) -> csr_array:
        return self._vectors(FeatureMatrix(messages))

    def _vectors(self, matrix: FeatureMatrix) -> csr_array:
        columns = self._terms.searchsorted(matrix.vocabulary)
        is_known = self._terms[columns] == matrix.vocabulary
        rarity = self._rarity[columns] * is_known
        values = matrix.unit(matrix.weights * rarity[matrix.column]).astype(np.float32)
        starts = matrix.starts.copy()  # `eliminate_zeros` changes them in place
        vectors = csr_array((values, columns[matrix.column], starts), shape=(matrix.size, len(self._terms)))
        vectors.eliminate_zeros()
        return vectors


def mean(vectors: csr_array, rows: Sequence[int] | Array) -> Array:
    return vectors[np.asarray(rows)].sum(axis=0) / len(rows)


def surroundings(vectors: csr_array, rows: Sequence[int]) -> list[int]:
    """The rows, and up to five times as many that are clearly like them."""
    likeness = vectors @ mean(vectors, rows)
    nearest = np.argsort(-likeness, kind="stable")[: SURROUNDINGS_FACTOR * len(rows)]
    alike = nearest[likeness[nearest] > CLEARLY_ALIKE * np.median(likeness[rows])]
    return sorted({*rows, *alike.tolist()})


def telling_words(these: Sequence[Features], others: Sequence[Features], count: int) -> list[str]:
    """Words that many of `these` share and few `others` have. A word of their subjects counts double."""
    distinct = {term: word for message in these for term, word in message.words_by_term().items()}
    spelled = {term: word for term, word in distinct.items() if is_readable(word)}
    if not spelled:
        return []
    terms = np.array(sorted(spelled), np.uint32)
    here, elsewhere = _share_having(terms, these), _share_having(terms, others)
    in_subjects = _share_having(_as_subject_terms(terms), these)
    worth = (here + in_subjects) * np.log((here + RARE_SHARE) / (elsewhere + RARE_SHARE))

    best_by_stem: dict[str, str] = {}
    for i in np.argsort(-worth, kind="stable")[: CANDIDATES_A_WORD * count]:
        if worth[i] > 0:
            word = spelled[int(terms[i])]
            best_by_stem.setdefault(word[:STEM_LETTERS], word)
    return list(best_by_stem.values())[:count]


def _as_subject_terms(text_terms: Array) -> Array:
    return term(Field.SUBJECT, text_terms)


def _share_having(terms: Array, messages: Sequence[Features]) -> Array:
    """For each term, the share of the messages that have it."""
    if not messages:
        return np.zeros(len(terms))
    present = np.sort(np.concatenate([message.terms for message in messages]))
    return (present.searchsorted(terms, side="right") - present.searchsorted(terms)) / len(messages)
