"""The paper's classifier: multinomial Naive Bayes with Lidstone smoothing and weighted fields."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from athenad.model.batch import Batch
from athenad.model.counts import Array
from athenad.model.tables import WEIGHT_UNIT, Rows, Tables
from athenad.text.features import Lesson

IMPOSSIBLE = -1e9
SMOOTHINGS = (0.003, 0.01, 0.03, 0.1, 0.3, 1.0)
DAMPINGS = (0.0, 0.5, 1.0)
SUBJECT_WEIGHTS, SENDER_WEIGHTS = (0, 1, 2, 4), (1, 2, 4)


class Settings(NamedTuple):
    smoothing: float  # λ
    subject: float  # on top of the subject's words as text
    sender: float
    damping: float  # 0: long messages count in full; 1: every message counts alike

    @property
    def field_weights(self) -> Array:
        return np.array([1, self.subject, self.sender, 1])


LAPLACE = Settings(1.0, 0, 1, 0)
PAPER = Settings(0.03, 2, 3, 0)


def log_scores(tables: Tables, batch: Batch, rows: Rows, settings: Settings) -> Array:
    """Messages by slots."""
    return _combine(tables, _by_field(tables, batch, rows, settings), settings)


def choose(tables: Tables, held_out: Sequence[Lesson]) -> Settings:
    """The settings that file the most held-out mail correctly."""
    batch = Batch([lesson.features for lesson in held_out])
    truth = np.array([tables.folders.index(lesson.folder) for lesson in held_out])
    right = {}
    with tables.without(held_out):
        rows = tables.rows(batch)
        for smoothing, damping in itertools.product(SMOOTHINGS, DAMPINGS):
            parts = _by_field(tables, batch, rows, Settings(smoothing, 0, 0, damping))
            for subject, sender in itertools.product(SUBJECT_WEIGHTS, SENDER_WEIGHTS):
                settings = Settings(smoothing, subject, sender, damping)
                right[settings] = np.sum(_combine(tables, parts, settings).argmax(1) == truth)
    return max(right, key=lambda settings: right[settings])


def _by_field(tables: Tables, batch: Batch, rows: Rows, settings: Settings) -> Array:
    _, count, weight, _ = tables.totals
    weight_as_count = settings.damping * count.sum() / max(weight.sum(), 1)
    cells = (1 - settings.damping) * rows.uses + weight_as_count * WEIGHT_UNIT * rows.weight
    totals = (1 - settings.damping) * count + weight_as_count * weight
    known = batch.counts * (tables.vocabulary.get(batch.vocabulary) > 0)[batch.column]
    # log(n + λ) is log λ + log(1 + n/λ), and the second part is zero wherever the table is empty.
    seen = batch.by_field(known, rows.dense(np.log1p(cells / settings.smoothing)))
    per_word = np.log(totals / settings.smoothing + max(len(tables.vocabulary.keys), 1))
    return seen - batch.field_sums(known).T[:, :, None] * per_word


def _combine(tables: Tables, parts: Array, settings: Settings) -> Array:
    prior = np.where(tables.sizes > 0, np.log(np.maximum(tables.sizes, 1)), IMPOSSIBLE)
    return np.tensordot(settings.field_weights, parts, 1) + prior
