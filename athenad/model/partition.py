"""Sorts a pile among targets that each have only a few examples, and leaves what resembles none.

The examples seed one centroid each, and the pile itself then refines them. Rival centroids, seeded
from mail that is far from every target, stand for the topics that nobody has named.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from athenad.model.blend import softmax
from athenad.model.counts import Array
from athenad.model.vectors import Space
from athenad.text.features import Features

SAMPLE = 4000  # centroids come from this many, so the cost of the rest is linear
ROUNDS = 6
TEMPERATURE = 0.03
RIVALS = 8
FAR = 0.08  # cosines to a centroid
UNNAMED = 0.15
UNRELATED = 0.05
DEFAULT_CUT = 0.07
WARINESS = 0.05
GOAL = 0.9
MIN_CHECKED = 10


class Sorting(NamedTuple):
    target: Array  # the likeliest target of each message
    margin: Array  # by how much it beats every other target and rival; -inf if it resembles none

    @staticmethod
    def empty() -> "Sorting":
        return Sorting(np.zeros(0, int), np.zeros(0))


class Checked(NamedTuple):
    """An example that the user has seen."""

    margin: float
    right: bool


def sort_pile(pile: Sequence[Features], examples: Sequence[Sequence[Features]]) -> Sorting:
    seeds = [example for of_target in examples for example in of_target]
    stride = -(-len(pile) // SAMPLE) or 1
    space = Space([*seeds, *pile[::stride]])
    labels = np.eye(len(examples), dtype=np.float32).repeat([len(of_target) for of_target in examples], axis=0)
    plain = _Centroids(space.vectors, labels, rivals=0)
    guarded = _Centroids(space.vectors, labels, rivals=RIVALS)
    target, margin = np.zeros(len(pile), int), np.zeros(len(pile))

    def judge(rows: Array, among_targets: Array, among_all: Array) -> None:
        target[rows] = best = among_targets.argmax(1)
        each = np.arange(len(rows))
        own = among_all[each, best]
        among_all[each, best] = UNNAMED
        margin[rows] = np.where(among_targets[each, best] < UNRELATED, -np.inf, own - among_all.max(1))

    rows = np.arange(len(pile))
    judge(rows[::stride], plain.scores[len(seeds) :], guarded.scores[len(seeds) :])
    rest = rows[rows % stride != 0]
    for start in range(0, len(rest), SAMPLE):
        vectors = space.vectors_of([pile[row] for row in rest[start : start + SAMPLE]])
        judge(rest[start : start + SAMPLE], vectors @ plain.unit, vectors @ guarded.unit)
    return Sorting(target, margin)


def cut(checked: Sequence[Checked]) -> float:
    """The margin needed to be filed. It comes down as far as the checked examples bear out, or rises with errors."""
    doubtful = sorted((one for one in checked if one.margin < DEFAULT_CUT), reverse=True)
    errors = sum(not one.right for one in checked) / max(len(checked), 1)
    lowest, right = DEFAULT_CUT + errors * WARINESS, 0
    for count, one in enumerate(doubtful, 1):
        right += one.right
        if one.right and right / (count + 1) >= GOAL:  # as if the next were wrong
            lowest = one.margin
    return lowest


def useful_examples(sorting: Sorting, target: int, count: int) -> list[int]:
    """Mostly doubtful ones, which teach the most, and some sure ones, which test what would be filed."""
    rows = np.flatnonzero((sorting.target == target) & np.isfinite(sorting.margin))
    rows = rows[np.argsort(sorting.margin[rows], kind="stable")]
    spare = max(len(rows) - count, 0)
    picks = np.arange(min(count, len(rows)))
    return list(rows[picks + (spare * ((picks + 0.5) / count) ** 1.5).astype(int)].tolist())


class _Centroids:
    def __init__(self, vectors: csr_array, labels: Array, rivals: int) -> None:
        self._vectors = vectors
        self._own = (vectors * vectors).sum(axis=1)[:, None]
        seeds, targets = labels.shape
        shares = np.zeros((vectors.shape[0], targets + rivals), np.float32)
        shares[:seeds, :targets] = labels
        self._fit(shares)
        far = seeds + np.flatnonzero(self.scores[seeds:].max(1) < FAR)
        if rivals and len(far) >= rivals:
            founders = vectors[far[np.linspace(0, len(far) - 1, rivals).astype(int)]]
            shares[far, targets + (vectors[far] @ founders.T).toarray().argmax(1)] = 1
            self._fit(shares)
        floor = np.full((len(shares) - seeds, 1), UNNAMED if rivals else 0)
        for _ in range(ROUNDS):
            chances = softmax(np.hstack([self.scores[seeds:], floor]) / TEMPERATURE)[:, :-1]
            shares[seeds:] = np.where(chances > 0.01, chances**2 / 2, 0)  # a guess counts for less than an example
            self._fit(shares)

    def _fit(self, shares: Array) -> None:
        sums = self._vectors.T @ shares
        length = np.linalg.norm(sums, axis=0) + 1e-6
        self.unit = sums / length
        self.scores = self._vectors @ self.unit - self._own * shares / length  # no message vouches for itself
