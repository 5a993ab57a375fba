"""How strongly each message of a pile is drawn to each target, by two measures that fail in different ways.

*Likeness* is the cosine to a target's centroid. It sees a shared vocabulary, but can drift to a neighbouring topic.
*Reach* is the chance that a walk from message to similar message comes to one of the target's examples. It follows
a topic from thread to thread, and stays tied to what the owner chose.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from athenad.model.classifier.blend import softmax
from athenad.model.classifier.counts import Array
from athenad.model.classifier.feature_matrix import TINY
from athenad.model.topics.vectors import Space
from athenad.text.features import Features

# Only this many are compared in pairs, so the cost of the rest is linear.
SAMPLE = 2000
MAX_EXAMPLES = 1000  # of all targets together

PERIOD = 10 * 86400
OVERLAP = 3  # a message counts in this many periods, so that no boundary parts it from its neighbours
PERIODS = 4096  # a century; dates beyond it wrap around
PERIOD_WEIGHT = 0.045  # times a period's rarity
MAX_RARITY = 2.5  # or in a pile that spans many years, the date would outweigh the words

NEIGHBOURS = 15
BLOCK = 500  # messages whose cosines to all others are held at once
COMMON_TERMS = 300  # these make most of the pairs, and are much faster to multiply as a dense matrix
STEPS = 30
MIN_GIVE_UP = 0.005  # the chance that a walk ends at each step
MAX_GIVE_UP = 0.15
LOOSE_END = 0.02  # a link to nowhere, which ends most walks from a message that resembles nothing

ROUNDS = 5
TEMPERATURE = 0.02
UNNAMED = 0.05  # the likeness that a message needs to be guessed into a centroid
GUESS_WEIGHT = 0.5  # of an example's
BACKGROUND = 0.85  # how much of the mean message is taken out of every centroid
MAX_BACKGROUND = 0.25  # its length: a longer mean is the one topic of the whole pile, and must not be taken out
NO_LENGTH = 1e-6  # of a centroid without members

UNRELATED = 0.2  # of the cosine that a target's own examples have to it
UNMISTAKABLE = 0.08  # likewise: a message this far from every target could never be taken for one's mail
MINGLING_STEPS = 8


class Affinity(NamedTuple):
    """For each message. A target's *pull* is the root of likeness plus the root of reach, so it takes both."""

    target: Array  # the one that pulls hardest
    pull: Array
    next_pull: Array  # of the next best target
    is_unrelated: Array  # a walk has to go somewhere, so even a lone stranger has some pull
    is_unmistakable: Array  # a stranger that could not be taken for any target's mail
    closeness: Array  # the mean cosine to that target's examples
    mingling: Array  # see `_mingling`

    def lead(self, rivalry: float, least_rival: float = 0.0) -> Array:
        """The pull, less a share of the next one; -inf for what is unrelated."""
        return np.where(self.is_unrelated, -np.inf, self.pull - rivalry * self.next_pull.clip(min=least_rival))


def affinity(pile: Sequence[Features], examples: Sequence[Sequence[Features]], *, impatience: float) -> Affinity:
    """`examples` are by target. With `impatience`, walks give up sooner where much of the mail is examples."""
    size = len(pile)
    found = Affinity(
        target=np.zeros(size, int),
        pull=np.zeros(size),
        next_pull=np.zeros(size),
        is_unrelated=np.ones(size, bool),
        is_unmistakable=np.ones(size, bool),
        closeness=np.zeros(size),
        mingling=np.zeros(size),
    )
    if pile and any(examples):
        for rows, part in _in_parts(pile, _thinned(examples), impatience):
            for whole, values in zip(found, part, strict=True):
                whole[rows] = values
    return found


def _in_parts(
    pile: Sequence[Features], examples: Sequence[Sequence[Features]], impatience: float
) -> Iterator[tuple[Array, Affinity]]:
    """Rows of the pile and their affinity: first the sample that is learned from, then the rest."""
    shuffled = np.random.default_rng(0).permutation(len(pile))  # a stride could fall in step with periodic mail
    sampled, rest = np.sort(shuffled[:SAMPLE]), np.sort(shuffled[SAMPLE:])
    labels = np.eye(len(examples), dtype=np.float32).repeat([len(of_target) for of_target in examples], axis=0)

    space = _DatedSpace([*(one for of_target in examples for one in of_target), *(pile[row] for row in sampled)])
    links = _nearest(space.vectors)
    centroids = _Centroids(space.vectors, labels, crowding=_squared(links).sum(axis=1))
    both_ways = links.maximum(links.T)
    reach, mingling = _walk(both_ways, labels, impatience), _mingling(both_ways, len(labels))
    in_pile = slice(len(labels), None)
    yield sampled, _judge(space.vectors[in_pile], centroids, centroids.pile_likeness, reach[in_pile], mingling[in_pile])

    # The rest have no links, so their terms stand in for neighbours.
    reach_of_terms, mingling_of_terms = (_mean_by_term(space.vectors, one) for one in (reach, mingling[:, None]))
    for start in range(0, len(rest), SAMPLE):
        rows = rest[start : start + SAMPLE]
        vectors = space.vectors_of([pile[row] for row in rows])
        weights = _squared(vectors)
        mingling = (weights @ mingling_of_terms)[:, 0] / (weights.sum(axis=1) + TINY)
        yield rows, _judge(vectors, centroids, centroids.likeness(vectors), weights @ reach_of_terms, mingling)


def _judge(vectors: csr_array, centroids: "_Centroids", likeness: Array, reach: Array, mingling: Array) -> Affinity:
    """`likeness` and `reach` are messages by targets."""
    # No walk gets out of a crowd of near-copies, however much they are like the examples.
    reach = np.maximum(reach, centroids.likeness_to_examples(vectors))
    pulls = np.sqrt(likeness.clip(min=0)) + np.sqrt(reach)
    rows, best = np.arange(len(pulls)), pulls.argmax(axis=1)
    own = pulls[rows, best]
    pulls[rows, best] = 0
    kinship = centroids.kinship(vectors)
    is_unrelated, is_unmistakable = kinship[rows, best] < UNRELATED, kinship.max(axis=1) < UNMISTAKABLE
    closeness = centroids.closeness(vectors)[rows, best]
    return Affinity(best, own, pulls.max(axis=1), is_unrelated, is_unmistakable, closeness, mingling)


def _thinned(examples: Sequence[Sequence[Features]]) -> list[Sequence[Features]]:
    """Evenly, where there are too many."""
    most = max(1, MAX_EXAMPLES // len(examples))
    return [of_target[:: max(1, math.ceil(len(of_target) / most))] for of_target in examples]


class _DatedSpace:
    """The terms, and then the periods in which a message came: a topic has its season."""

    def __init__(self, messages: Sequence[Features]) -> None:
        self._space = Space(messages)
        in_period = np.bincount(_periods(messages).ravel(), minlength=PERIODS)
        rarity = np.log((len(messages) + 1) / (in_period + 1)).clip(max=MAX_RARITY)
        self._weights = np.where(in_period > 1, PERIOD_WEIGHT * rarity, 0).astype(np.float32)
        self.vectors = self._dated(self._space.vectors, messages)

    def vectors_of(self, messages: Sequence[Features]) -> csr_array:
        return self._dated(self._space.vectors_of(messages), messages)

    def _dated(self, vectors: csr_array, messages: Sequence[Features]) -> csr_array:
        """`Space` drops the terms that are a message's alone. The few that a stranger has left must not swell."""
        kept = np.diff(vectors.indptr)
        share_kept = kept / np.array([max(len(message.terms), 1) for message in messages])
        vectors.data *= np.sqrt(share_kept).astype(np.float32).repeat(kept)
        periods = _periods(messages)
        return hstack([vectors, _sparse(self._weights[periods], periods, width=PERIODS)], format="csr")


def _periods(messages: Sequence[Features]) -> Array:
    first = np.array([message.date for message in messages], np.int64) // PERIOD
    return (first[:, None] + np.arange(OVERLAP)) % PERIODS


def _nearest(vectors: csr_array) -> csr_array:
    """Messages by messages: each one's cosines to its nearest neighbours."""
    size = vectors.shape[0]
    count = min(NEIGHBOURS, size)
    commonest_first = np.argsort(-np.bincount(vectors.indices, minlength=vectors.shape[1]), kind="stable")
    common = vectors[:, commonest_first[:COMMON_TERMS]].toarray()
    rare = vectors[:, commonest_first[COMMON_TERMS:]]
    rare_by_term = rare.T.tocsr()

    neighbours, cosines = np.zeros((size, count), int), np.zeros((size, count), np.float32)
    for start in range(0, size, BLOCK):
        block = slice(start, min(start + BLOCK, size))
        to_all = common[block] @ common.T + (rare[block] @ rare_by_term).toarray()
        np.fill_diagonal(to_all[:, block], 0)
        neighbours[block] = np.argpartition(to_all, -count)[:, -count:]
        cosines[block] = np.take_along_axis(to_all, neighbours[block], axis=1)
    return _sparse(cosines, neighbours, width=size)


def _walk(links: csr_array, labels: Array, impatience: float) -> Array:
    """Messages by targets: the chance that the first example that a walk meets is the target's.

    `labels` is examples by targets, with a 1 for each one's own. The examples are the first rows of `links`.
    """
    examples, size = len(labels), links.shape[0]
    give_up = min(MIN_GIVE_UP + impatience * (examples / size) ** 2, MAX_GIVE_UP)
    onward = (1 - give_up) / (links.sum(axis=1)[:, None] + LOOSE_END)
    reach = np.zeros((size, labels.shape[1]), np.float32)
    reach[:examples] = labels
    for _ in range(STEPS):
        reach = onward * (links @ reach)
        reach[:examples] = labels
    return reach


def _mingling(links: csr_array, examples: int) -> Array:
    """For each message, the chance that a short walk meets any example.

    Unlike reach, it has no loose ends: it is low in a crowd that keeps to itself, but not for a lone message.
    """
    onward = 1 / (links.sum(axis=1) + TINY)
    met = np.zeros(links.shape[0])
    for _ in range(MINGLING_STEPS):
        met[:examples] = 1
        met = onward * (links @ met)
    return met


def _mean_by_term(vectors: csr_array, values: Array) -> Array:
    """Terms by the columns of `values`, which has a row for each message."""
    weights = _squared(vectors)
    return (weights.T @ values) / (weights.sum(axis=0)[:, None] + TINY)


class _Centroids:
    """One for each target, seeded by its examples and refined by the pile.

    The rows of `vectors` are the examples, then the pile. What all of them have in common, the *background*, is
    taken out, or a centroid would grow into the mean of the mailbox and resemble everything.
    """

    pile_likeness: Array  # the pile's messages by targets

    def __init__(self, vectors: csr_array, labels: Array, crowding: Array) -> None:
        self._vectors, self._examples = vectors, len(labels)
        mean = vectors.sum(axis=0) / vectors.shape[0]
        self._taken_out = min(BACKGROUND, MAX_BACKGROUND / (float(np.linalg.norm(mean)) + TINY))
        self._background = self._taken_out * mean
        self._to_itself = (  # each message's squared length, without the background
            _squared(vectors).sum(axis=1) - 2 * (vectors @ self._background) + self._background @ self._background
        )
        voice = 1 / (1 + crowding[:, None])  # a long thread counts for little more than a short one

        # How much each message counts in each centroid.
        shares = np.zeros((vectors.shape[0], labels.shape[1]), np.float32)
        shares[: self._examples] = labels
        self._fit(shares * voice)
        self._unrefined = self._unit
        for _ in range(ROUNDS):
            shares[self._examples :] = self._guessed_shares()
            self._fit(shares * voice)

        self._mean_example = vectors[: self._examples].T @ labels / labels.sum(axis=0).clip(min=1)
        whole = vectors.T @ (shares * voice)
        of_examples = ((vectors[: self._examples] @ whole) * labels).sum(axis=0) / labels.sum(axis=0).clip(min=1)
        self._yardstick = whole / (of_examples + TINY)

    def likeness(self, vectors: csr_array) -> Array:
        return vectors @ self._unit - self._background @ self._unit

    def likeness_to_examples(self, vectors: csr_array) -> Array:
        return vectors @ self._unrefined - self._background @ self._unrefined

    def closeness(self, vectors: csr_array) -> Array:
        return vectors @ self._mean_example

    def kinship(self, vectors: csr_array) -> Array:
        """The cosine to each centroid with its background left in, where that of its own examples is 1."""
        return vectors @ self._yardstick

    def _guessed_shares(self) -> Array:
        """For the pile. A guess counts for less than an example, and a doubtful one for much less."""
        nowhere = np.full((len(self.pile_likeness), 1), UNNAMED)
        chances = softmax(np.hstack([self.pile_likeness, nowhere]) / TEMPERATURE)[:, :-1]
        return GUESS_WEIGHT * chances**2

    def _fit(self, shares: Array) -> None:
        shares = shares - self._taken_out * shares.mean(axis=0)
        sums = self._vectors.T @ shares
        lengths = np.linalg.norm(sums, axis=0) + NO_LENGTH
        self._unit = sums / lengths
        own_part = self._to_itself[:, None] * shares / lengths  # no message vouches for itself
        self.pile_likeness = (self.likeness(self._vectors) - own_part)[self._examples :]


def _squared(vectors: csr_array) -> csr_array:
    return csr_array((vectors.data**2, vectors.indices, vectors.indptr), vectors.shape)


def _sparse(values: Array, columns: Array, width: int) -> csr_array:
    """From equally many entries in each row."""
    rows, each = values.shape
    return csr_array((values.ravel(), columns.ravel(), np.arange(rows + 1) * each), (rows, width))
