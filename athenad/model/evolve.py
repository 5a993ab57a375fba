"""C-Evolve: finds one digest, a handful of messages on one topic that the earlier digests lack."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from athenad.model.counts import Array
from athenad.model.vectors import mean

CLUSTERS = 6
DIGEST_SIZE = 11
MAX_ROUNDS = 25
NEAR_COPY = 0.9
# A member's likeness to itself is worth 1/11, so a digest that scores under this shares next to nothing.
COHERENT = 0.125
COPY_SCORE = 0.15  # any other message on the topic goes first, but a topic that is all copies still is one


class Variant(NamedTuple):
    aversion: float  # how hard likeness to an earlier digest counts against a message
    broad: bool  # avoid near-copies, and seed away from earlier digests


PUBLISHED, OURS = Variant(1, False), Variant(2, True)


class Digest(NamedTuple):
    rows: list[int]
    score: float  # of its worst member


def next_digest(
    vectors: csr_array,
    earlier: Sequence[Sequence[int]],
    rng: np.random.Generator,
    variant: Variant = OURS,
    set_aside: Sequence[int] = (),
) -> Digest | None:
    free = np.ones(vectors.shape[0], bool)
    free[[*set_aside, *(row for rows in earlier for row in rows)]] = False
    if free.sum() < DIGEST_SIZE:
        return None
    penalty = np.zeros(len(free), np.float32)
    for rows in filter(len, earlier):
        penalty = np.maximum(penalty, variant.aversion * (vectors @ mean(vectors, rows)))
    likeness = _Likeness(vectors)
    seeds = [int(rng.choice(np.flatnonzero(free)))]
    while len(seeds) < CLUSTERS:
        nearest = np.max([likeness.to(seed) for seed in seeds], axis=0) + variant.broad * penalty
        nearest[seeds] = np.inf
        seeds.append(int(np.where(free, nearest, np.inf).argmin()))
    penalty[~free] = np.inf
    return max((_evolve(seed, likeness, penalty, variant.broad) for seed in seeds), key=lambda digest: digest.score)


class _Likeness:
    """Cosines to one message at a time, kept for the few that become members: never all pairs."""

    def __init__(self, vectors: csr_array) -> None:
        self._vectors = vectors
        self._known: dict[int, Array] = {}
        self.is_copy = np.zeros(vectors.shape[0], bool)

    def to(self, row: int) -> Array:
        if row not in self._known:
            vectors, own = self._vectors, np.zeros(self._vectors.shape[1], np.float32)
            entries = slice(vectors.indptr[row], vectors.indptr[row + 1])
            own[vectors.indices[entries]] = vectors.data[entries]
            self._known[row] = vectors @ own
            if not self.is_copy[row]:
                self.is_copy |= self._known[row] > NEAR_COPY
                self.is_copy[row] = False
        return self._known[row]


def _evolve(seed: int, likeness: _Likeness, penalty: Array, broad: bool) -> Digest:
    members = [seed]
    for _ in range(MAX_ROUNDS):
        scores = np.mean([likeness.to(member) for member in members], axis=0) - penalty
        if broad:
            scores = np.where(likeness.is_copy, np.minimum(scores, COPY_SCORE + scores / 1000), scores)
        size = min(len(members) + 1, DIGEST_SIZE)
        earlier, members = members, np.argpartition(-scores, size - 1)[:size].tolist()
        if set(members) == set(earlier):
            break
    return Digest(sorted(members, key=lambda row: -scores[row]), float(scores[members].min()))
