"""Finds the point where a folder's subject changed, if it did."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from athenad.model.batch import Batch
from athenad.model.counts import Array
from athenad.model.tables import Tables
from athenad.text.features import Features

MIN_MESSAGES = 30
MIN_PERIOD = 15
SAMPLE, SAMPLE_ENDS = 100, 25
SHUFFLES = 50
SAME_SUBJECT = 0.25  # a higher cosine says no more; without the cap, one long thread would look like a period
# Every folder wanders. It is reported when its two periods have less than this in common, where 1 is
# as much as two messages of one period have.
MAX_OVERLAP = 0.38


class Drift(NamedTuple):
    first_after: int  # an index into the messages
    overlap: float


def sample(count: int) -> list[int]:
    """Evenly through time, and both ends in full, so that a recent change shows in a large folder."""
    even = np.linspace(0, count - 1, min(count, SAMPLE)).astype(int).tolist()
    return sorted({*even, *range(count)[:SAMPLE_ENDS], *range(count)[-SAMPLE_ENDS:]})


def find(messages: Sequence[Features], mailbox: Tables) -> Drift | None:
    """Takes a `sample` of one folder, oldest first. Rarity is judged by the whole mailbox."""
    if len(messages) < MIN_MESSAGES:
        return None
    batch = Batch(messages)
    vectors = batch.matrix(batch.unit(batch.weights * mailbox.rarity(batch)))
    likeness = np.minimum((vectors @ vectors.T).toarray(), SAME_SUBJECT).astype(float)
    np.fill_diagonal(likeness, 0)
    drift = _best_split(likeness)
    if drift.overlap > MAX_OVERLAP:
        return None
    rng = np.random.default_rng(0)
    orders = (rng.permutation(len(messages)) for _ in range(SHUFFLES))
    return None if any(_best_split(likeness[order][:, order]).overlap <= drift.overlap for order in orders) else drift


def _best_split(likeness: Array) -> Drift:
    early = np.arange(MIN_PERIOD, len(likeness) - MIN_PERIOD + 1)
    late = len(likeness) - early
    sums = likeness.cumsum(0).cumsum(1)
    early_sum = sums[early - 1, early - 1]
    across_sum = sums[early - 1, -1] - early_sum
    within_early = early_sum / (early * (early - 1))
    within_late = (sums[-1, -1] - early_sum - 2 * across_sum) / (late * (late - 1))
    overlap = (across_sum / (early * late) + 1e-6) / (np.sqrt(np.abs(within_early * within_late)) + 1e-6)
    return Drift(int(early[overlap.argmin()]), float(overlap.min()))
