"""Finds the point where a folder's subject changed, if it did."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from athenad.model.classifier.counts import Array
from athenad.model.classifier.feature_matrix import FeatureMatrix
from athenad.model.classifier.tables import Tables
from athenad.text.features import Features

MIN_MESSAGES = 30
MIN_PERIOD = 15
SAMPLE = 100
SAMPLE_ENDS = 25
SHUFFLES = 50
SAME_SUBJECT = 0.25  # a higher cosine says no more; without the cap, one long thread would look like a period
NOTHING_ALIKE = 1e-6  # where no two messages have anything in common, the overlap comes to 1
# Every folder wanders. It is reported when its two periods have less than this in common, where 1 is
# as much as two messages of one period have.
MAX_OVERLAP = 0.38


class Drift(NamedTuple):
    first_after: int  # an index into the messages
    overlap: float


def sample(count: int) -> list[int]:
    """Evenly through time, and both ends in full, so that a recent change shows in a large folder."""
    even = np.linspace(0, count - 1, min(count, SAMPLE)).astype(int).tolist()
    oldest, newest = range(count)[:SAMPLE_ENDS], range(count)[-SAMPLE_ENDS:]
    return sorted({*oldest, *even, *newest})


def find(messages: Sequence[Features], mailbox: Tables) -> Drift | None:
    """Takes a `sample` of one folder, oldest first. Rarity is judged by the whole mailbox."""
    if len(messages) < MIN_MESSAGES:
        return None
    likeness = _likeness(FeatureMatrix(messages), mailbox)
    drift = _best_split(likeness)
    if drift.overlap > MAX_OVERLAP or _could_be_chance(drift, likeness):
        return None
    return drift


def _likeness(matrix: FeatureMatrix, mailbox: Tables) -> Array:
    """Messages by messages, and 0 for a message with itself."""
    vectors = matrix.sparse(matrix.unit(matrix.weights * mailbox.rarity(matrix)))
    likeness = np.minimum((vectors @ vectors.T).toarray(), SAME_SUBJECT).astype(float)
    np.fill_diagonal(likeness, 0)
    return likeness


def _could_be_chance(drift: Drift, likeness: Array) -> bool:
    """Whether any shuffle of the dates splits as well."""
    rng = np.random.default_rng(0)
    orders = (rng.permutation(len(likeness)) for _ in range(SHUFFLES))
    return any(_best_split(likeness[order][:, order]).overlap <= drift.overlap for order in orders)


def _best_split(likeness: Array) -> Drift:
    """Tries every split at once. One with `early` messages before it and `late` after it cuts `likeness` in four:

    early   across
    across  late
    """
    early = np.arange(MIN_PERIOD, len(likeness) - MIN_PERIOD + 1)
    late = len(likeness) - early
    sum_up_to = likeness.cumsum(axis=0).cumsum(axis=1)  # of the block from the top left corner to each cell
    early_sum = sum_up_to[early - 1, early - 1]
    across_sum = sum_up_to[early - 1, -1] - early_sum
    late_sum = sum_up_to[-1, -1] - early_sum - 2 * across_sum

    within_early = early_sum / (early * (early - 1))
    within_late = late_sum / (late * (late - 1))
    within = np.sqrt(np.abs(within_early * within_late))  # rounding can leave a sum just below zero
    across = across_sum / (early * late)
    overlap = (across + NOTHING_ALIKE) / (within + NOTHING_ALIKE)
    return Drift(first_after=int(early[overlap.argmin()]), overlap=float(overlap.min()))
