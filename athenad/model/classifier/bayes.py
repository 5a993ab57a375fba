"""The paper's classifier: multinomial Naive Bayes with Lidstone smoothing and weighted fields."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from athenad.model.classifier.counts import Array
from athenad.model.classifier.feature_matrix import FeatureMatrix
from athenad.model.classifier.tables import WEIGHT_UNIT, Cells, Tables
from athenad.text.features import Lesson
from athenad.text.terms import Field

IMPOSSIBLE = -1e9  # the log score of an empty folder; unlike -inf, it can be subtracted from itself

# What `choose` tries.
SMOOTHINGS = (0.003, 0.01, 0.03, 0.1, 0.3, 1.0)
DAMPINGS = (0.0, 0.5, 1.0)
SUBJECT_WEIGHTS = (0, 1, 2, 4)
SENDER_WEIGHTS = (1, 2, 4)


class BayesParameters(NamedTuple):
    smoothing: float  # λ
    subject: float  # on top of the subject's words as text
    sender: float
    damping: float  # 0: long messages count in full; 1: every message counts alike

    @property
    def field_weights(self) -> Array:
        weights = {Field.TEXT: 1, Field.SUBJECT: self.subject, Field.SENDER: self.sender, Field.PEOPLE: 1}
        return np.array([weights[field] for field in Field])


LAPLACE = BayesParameters(smoothing=1.0, subject=0, sender=1, damping=0)
PAPER = BayesParameters(smoothing=0.03, subject=2, sender=3, damping=0)


def log_scores(tables: Tables, matrix: FeatureMatrix, cells: Cells, settings: BayesParameters) -> Array:
    """Messages by slots."""
    likelihoods = _log_likelihoods(tables, matrix, cells, settings.smoothing, settings.damping)
    return _weigh_and_add_prior(tables, likelihoods, settings)


def choose(tables: Tables, held_out: Sequence[Lesson]) -> BayesParameters:
    """The settings that file the most held-out mail correctly."""
    matrix = FeatureMatrix([lesson.features for lesson in held_out])
    true_slots = tables.slots(held_out)
    right = {}
    with tables.without(held_out):
        cells = tables.cells(matrix)
        for smoothing, damping in itertools.product(SMOOTHINGS, DAMPINGS):
            likelihoods = _log_likelihoods(tables, matrix, cells, smoothing, damping)
            for subject, sender in itertools.product(SUBJECT_WEIGHTS, SENDER_WEIGHTS):
                settings = BayesParameters(smoothing, subject, sender, damping)
                chosen = _weigh_and_add_prior(tables, likelihoods, settings).argmax(axis=1)
                right[settings] = np.sum(chosen == true_slots)
    return max(right, key=lambda settings: right[settings])


def _log_likelihoods(tables: Tables, matrix: FeatureMatrix, cells: Cells, smoothing: float, damping: float) -> Array:
    """Fields by messages by slots: the sum over words of log P(w|C), where P(w|C) = (n(C,w) + λ) / (n(C) + λ|V|)."""
    # Damping trades uses for weights, which are alike for long and short messages. The total stays the same.
    totals = tables.totals
    uses_per_weight = damping * float(totals.uses.sum() / max(totals.weight.sum(), 1))
    word_in_folder = (1 - damping) * cells.uses + uses_per_weight * WEIGHT_UNIT * cells.weight  # n(C,w)
    all_in_folder = (1 - damping) * totals.uses + uses_per_weight * totals.weight  # n(C)
    vocabulary_size = max(len(tables.vocabulary.keys), 1)

    is_known = tables.vocabulary.messages_under(matrix.vocabulary) > 0
    known_counts = matrix.counts * is_known[matrix.column]
    known_words = matrix.field_sums(known_counts).T[:, :, None]

    # With both sides of the fraction divided by λ, the numerator's log is zero wherever the table is empty.
    numerators = matrix.by_field(known_counts, cells.dense(np.log1p(word_in_folder / smoothing)))
    denominator = np.log(all_in_folder / smoothing + vocabulary_size)
    return numerators - known_words * denominator


def _weigh_and_add_prior(tables: Tables, likelihoods: Array, settings: BayesParameters) -> Array:
    prior = np.where(tables.sizes > 0, np.log(np.maximum(tables.sizes, 1)), IMPOSSIBLE)
    return np.tensordot(settings.field_weights, likelihoods, axes=1) + prior
