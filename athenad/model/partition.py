"""Sorts a pile among targets that each have only a few examples, and leaves what resembles none.

The examples seed one centroid each, and the pile itself then refines them. Rival centroids, seeded
from mail that is far from every target, stand for the topics that nobody has named.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from athenad.model.blend import softmax
from athenad.model.counts import Array
from athenad.model.vectors import Space
from athenad.text.features import Features

SAMPLE = 4000  # centroids come from this many, so the cost of the rest is linear
RIVALS = 8
ROUNDS = 6
TEMPERATURE = 0.03
MIN_CHANCE = 0.01  # a message adds nothing to a centroid that it is less likely to belong to
NO_LENGTH = 1e-6  # of a centroid without members

# Cosines to a centroid.
UNRELATED = 0.05  # a message that is less like its best target is never filed
FAR = 0.08  # a message that is less like every target starts in a rival
UNNAMED = 0.15  # what every message scores for belonging to no centroid at all

DEFAULT_CUT = 0.07
WARINESS = 0.05  # how far the cut would rise if every checked example were wrong
GOAL = 0.9
MIN_CHECKED = 10
DOUBTFUL_BIAS = 1.5  # at 1, examples would be spread evenly from the doubtful to the sure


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
    """`examples` are by target."""
    stride = max(1, math.ceil(len(pile) / SAMPLE))
    rows = np.arange(len(pile))
    sampled, rest = rows[::stride], rows[rows % stride != 0]

    space = Space([*(example for of_target in examples for example in of_target), *pile[::stride]])
    example_counts = [len(of_target) for of_target in examples]
    plain = _Centroids(space.vectors, example_counts, rivals=0)
    guarded = _Centroids(space.vectors, example_counts, rivals=RIVALS)

    target, margin = np.zeros(len(pile), int), np.zeros(len(pile))
    target[sampled], margin[sampled] = _judge(plain.pile_scores, guarded.pile_scores)
    for start in range(0, len(rest), SAMPLE):
        part = rest[start : start + SAMPLE]
        vectors = space.vectors_of([pile[row] for row in part])
        target[part], margin[part] = _judge(vectors @ plain.unit, vectors @ guarded.unit)
    return Sorting(target, margin)


def _judge(among_targets: Array, among_all: Array) -> Sorting:
    """The target is chosen without rivals, and then has to beat them. Overwrites `among_all`."""
    best = among_targets.argmax(axis=1)
    rows = np.arange(len(best))
    own = among_all[rows, best]
    among_all[rows, best] = UNNAMED  # in place of itself, the target competes with belonging nowhere
    margin = own - among_all.max(axis=1)
    margin[among_targets[rows, best] < UNRELATED] = -np.inf
    return Sorting(best, margin)


def cut(checked: Sequence[Checked]) -> float:
    """The margin needed to be filed. It comes down as far as the checked examples bear out, or rises with errors."""
    share_wrong = sum(not example.right for example in checked) / max(len(checked), 1)
    needed = DEFAULT_CUT + share_wrong * WARINESS
    doubtful = [example for example in checked if example.margin < DEFAULT_CUT]
    right = 0
    for seen, example in enumerate(sorted(doubtful, reverse=True), start=1):  # the widest margin first
        if example.right:
            right += 1
            if right / (seen + 1) >= GOAL:  # as if the next were wrong
                needed = example.margin
    return needed


def useful_examples(sorting: Sorting, target: int, count: int) -> list[int]:
    """Mostly doubtful ones, which teach the most, and some sure ones, which test what would be filed."""
    rows = np.flatnonzero((sorting.target == target) & np.isfinite(sorting.margin))
    doubtful_first = rows[np.argsort(sorting.margin[rows], kind="stable")]
    picks = np.arange(min(count, len(rows)))
    unpicked = len(rows) - len(picks)
    skipped_before = (unpicked * ((picks + 0.5) / count) ** DOUBTFUL_BIAS).astype(int)
    return doubtful_first[picks + skipped_before].tolist()


class _Centroids:
    """One for each target, then one for each rival. The rows of `vectors` are the examples by target, then the pile."""

    unit: Array  # terms by centroids
    pile_scores: Array  # the pile's messages by centroids

    def __init__(self, vectors: csr_array, example_counts: list[int], rivals: int) -> None:
        self._vectors = vectors
        self._squared_lengths = (vectors * vectors).sum(axis=1)[:, None]
        self._targets, self._examples = len(example_counts), sum(example_counts)

        # How much each message counts in each centroid.
        shares = np.zeros((vectors.shape[0], self._targets + rivals), np.float32)
        target_of_example = np.arange(self._targets).repeat(example_counts)
        shares[np.arange(self._examples), target_of_example] = 1
        self._fit(shares)
        if rivals:
            self._found_rivals(shares, rivals)
        for _ in range(ROUNDS):
            shares[self._examples :] = self._guessed_shares(score_of_none=UNNAMED if rivals else 0.0)
            self._fit(shares)

    def _found_rivals(self, shares: Array, rivals: int) -> None:
        """Some of the far messages found a rival each, and every far message joins the founder that it is most like."""
        far = self._examples + np.flatnonzero(self.pile_scores.max(axis=1) < FAR)
        if len(far) < rivals:
            return
        founders = far[np.linspace(0, len(far) - 1, rivals).astype(int)]
        rival = (self._vectors[far] @ self._vectors[founders].T).toarray().argmax(axis=1)
        shares[far, self._targets + rival] = 1
        self._fit(shares)

    def _guessed_shares(self, score_of_none: float) -> Array:
        """For the pile. A guess counts for less than an example, and a doubtful one for much less."""
        none = np.full((len(self.pile_scores), 1), score_of_none)
        chances_with_none = softmax(np.hstack([self.pile_scores, none]) / TEMPERATURE)
        chances = chances_with_none[:, :-1]
        return np.where(chances > MIN_CHANCE, chances**2 / 2, 0)

    def _fit(self, shares: Array) -> None:
        sums = self._vectors.T @ shares
        lengths = np.linalg.norm(sums, axis=0) + NO_LENGTH
        self.unit = sums / lengths
        own_part = self._squared_lengths * shares / lengths  # no message vouches for itself
        self.pile_scores = (self._vectors @ self.unit - own_part)[self._examples :]
