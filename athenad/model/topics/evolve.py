"""C-Evolve: finds one digest, a handful of messages on one topic that the earlier digests lack."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from athenad.model.classifier.counts import Array
from athenad.model.topics.vectors import mean

CLUSTERS = 6
DIGEST_SIZE = 11
MAX_ROUNDS = 25
NEAR_COPY = 0.9
# A member's likeness to itself is worth 1/11, so a digest that scores under this shares next to nothing.
COHERENT = 0.125
COPY_SCORE = 0.15  # any other message on the topic goes first, but a topic that is all copies still is one
COPY_SHRINK = 1000  # what is left of the copies' own scores only keeps them in order


class Variant(NamedTuple):
    aversion: float  # how hard likeness to an earlier digest counts against a message
    broad: bool  # avoid near-copies, and seed away from earlier digests


PUBLISHED = Variant(aversion=1, broad=False)
OURS = Variant(aversion=2, broad=True)


class Digest(NamedTuple):
    rows: list[int]  # best first
    score: float  # of its worst member


def next_digest(
    vectors: csr_array,
    earlier: Sequence[Sequence[int]],
    rng: np.random.Generator,
    variant: Variant = OURS,
    set_aside: Sequence[int] = (),
) -> Digest | None:
    """`earlier` and `set_aside` hold rows of `vectors`. None if too few others are left."""
    is_free = np.ones(vectors.shape[0], bool)
    for rows in (set_aside, *earlier):
        is_free[list(rows)] = False
    if is_free.sum() < DIGEST_SIZE:
        return None
    likeness = _Likeness(vectors)
    penalty = variant.aversion * _likeness_to_earlier(vectors, earlier)
    penalty[~is_free] = np.inf
    seeds = _seeds(likeness, is_free, penalty, variant, rng)
    return max((_evolve(seed, likeness, penalty, variant) for seed in seeds), key=lambda digest: digest.score)


class _Likeness:
    """Cosines to one message at a time, kept for the few that become members: never all pairs."""

    def __init__(self, vectors: csr_array) -> None:
        self._vectors = vectors
        self._known: dict[int, Array] = {}
        # Of messages that are nearly the same, the first that `to` is asked about is the original.
        self.is_copy = np.zeros(vectors.shape[0], bool)

    def to(self, row: int) -> Array:
        if row not in self._known:
            self._known[row] = self._vectors @ self._dense(row)
            if not self.is_copy[row]:
                self._mark_copies_of(row)
        return self._known[row]

    def _dense(self, row: int) -> Array:
        """By hand, since scipy is slow to index one row."""
        vectors = self._vectors
        entries = slice(vectors.indptr[row], vectors.indptr[row + 1])
        dense = np.zeros(vectors.shape[1], np.float32)
        dense[vectors.indices[entries]] = vectors.data[entries]
        return dense

    def _mark_copies_of(self, row: int) -> None:
        self.is_copy |= self._known[row] > NEAR_COPY
        self.is_copy[row] = False


def _likeness_to_earlier(vectors: csr_array, earlier: Sequence[Sequence[int]]) -> Array:
    """Each message's, to the digest that it is most like."""
    highest = np.zeros(vectors.shape[0], np.float32)
    for rows in earlier:
        if len(rows):
            highest = np.maximum(highest, vectors @ mean(vectors, rows))
    return highest


def _seeds(
    likeness: _Likeness, is_free: Array, penalty: Array, variant: Variant, rng: np.random.Generator
) -> list[int]:
    """One at random, then each as far as can be from those before it."""
    seeds = [int(rng.choice(np.flatnonzero(is_free)))]
    while len(seeds) < CLUSTERS:
        nearness = np.max([likeness.to(seed) for seed in seeds], axis=0)
        if variant.broad:
            nearness = nearness + penalty
        nearness[seeds] = np.inf
        nearness[~is_free] = np.inf
        seeds.append(int(nearness.argmin()))
    return seeds


def _evolve(seed: int, likeness: _Likeness, penalty: Array, variant: Variant) -> Digest:
    """Replaces the cluster by the messages that score best for it, one more each round, until it settles."""
    members = [seed]
    for _ in range(MAX_ROUNDS):
        scores = np.mean([likeness.to(member) for member in members], axis=0) - penalty
        if variant.broad:
            as_a_copy = np.minimum(scores, COPY_SCORE + scores / COPY_SHRINK)
            scores = np.where(likeness.is_copy, as_a_copy, scores)
        previous = members
        members = _highest(scores, count=min(len(members) + 1, DIGEST_SIZE))
        if set(members) == set(previous):
            break
    return Digest(rows=sorted(members, key=lambda row: -scores[row]), score=float(scores[members].min()))


def _highest(scores: Array, count: int) -> list[int]:
    """Their rows, in no order."""
    return np.argpartition(-scores, count - 1)[:count].tolist()
