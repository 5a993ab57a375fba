"""One weight a signal, shared by all folders, into a softmax; and the fitting of those weights."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from athenad.model.classifier import newton
from athenad.model.classifier.bayes import IMPOSSIBLE
from athenad.model.classifier.counts import Array
from athenad.model.classifier.default_weights import DEFAULTS
from athenad.model.classifier.signals import Signals

NAMES = tuple(DEFAULTS)
DEFAULT_WEIGHTS = np.array([weight for weight, _ in DEFAULTS.values()])
SPREADS = np.array([spread for _, spread in DEFAULTS.values()])

# Every other signal is evidence for a folder. A weight below zero might fit one mailbox, and mislead in the next.
EITHER_WAY = ("idle", "age", "size", "newness")
PULL_TO_DEFAULTS = 300
SHORTLIST = 16  # folders kept for each message when fitting; the rest have no chance anyway
SLIPS = 0.002  # people misfile now and then, and one slip should not drag the weights

# For `familiarity`.
BONDS = ("sender", "subject", "references", "list", "address")  # trails that tie mail to a folder, whatever its text
MIN_BOND = 0.1
COSINE_AS_LIFT = 20  # brings the two signals to one scale
KIND_AS_LIFT = 1  # two shops' offers share few words, but are alike
UNRELATED = -0.5  # unrelated mail resembles a folder less than this
FEW_RIVALS = 1.6  # over the number of folders: how much more resemblance is needed
LOWEST_CEILING = 0.5


class Record(NamedTuple):
    """Signals as they stood before the messages were learned, and what turned out to be right."""

    signals: Array  # messages by shortlist by signal
    listed: Array  # messages by shortlist: False for padding and empty folders
    right: Array  # messages by shortlist: True for the message's folder, if it is listed

    @staticmethod
    def join(records: Sequence["Record"]) -> "Record":
        return Record(
            signals=np.concatenate([record.signals for record in records]),
            listed=np.concatenate([record.listed for record in records]),
            right=np.concatenate([record.right for record in records]),
        )


def scores(signals: Signals, weights: Array, is_filled: Array) -> Array:
    """Messages by slots. `is_filled` says which slots have mail."""
    total = np.zeros(signals["bayes"].shape, np.float32)
    for name, weight in zip(NAMES, weights.tolist(), strict=True):
        total += weight * signals[name]
    return total + np.where(is_filled, 0, IMPOSSIBLE)


def softmax(scores: Array) -> Array:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def familiarity(signals: Signals, folders: int) -> Array:
    """A ceiling on certainty. A softmax only compares folders: with two, one always wins."""
    is_bonded = np.max([signals[f"same_{bond}_always"] for bond in BONDS], axis=0) > MIN_BOND
    resemblance = signals["lift"] + COSINE_AS_LIFT * signals["cosine"] + KIND_AS_LIFT * signals["same_kind_always"]
    needed = UNRELATED + FEW_RIVALS / folders  # the fewer rivals, the less it says to beat them
    return np.where(is_bonded, 1, np.clip(1 + resemblance - needed, LOWEST_CEILING, 1))


def record(signals: Signals, scored: Array, true_slots: Array) -> Record:
    messages, slots = scored.shape
    shortlist = np.argsort(-scored, axis=1)[:, :SHORTLIST]
    # Records are joined, so all must be as wide, however few folders there were.
    shortlist = np.pad(shortlist, ((0, 0), (0, max(SHORTLIST - slots, 0))))
    is_padding = np.arange(SHORTLIST) >= slots
    rows = np.arange(messages)[:, None]
    is_possible = scored[rows, shortlist] > IMPOSSIBLE / 2  # half, since the signals have been added to it
    listed = is_possible & ~is_padding
    return Record(
        signals=np.stack([signals[name][rows, shortlist] for name in NAMES], axis=-1, dtype=np.float32),
        listed=listed,
        right=listed & (shortlist == true_slots[:, None]),
    )


def fit(
    record: Record,
    prior: Array = DEFAULT_WEIGHTS,
    pull: float = PULL_TO_DEFAULTS,
    spreads: Array = SPREADS,
    only: Collection[str] = NAMES,
) -> Array:
    """The likeliest weights, pulled toward `prior` so that little mail changes little. `only` these may change."""
    # Signals are divided by their spreads, and weights multiplied, so that the pull is alike for all.
    start = prior * spreads
    is_held, either_way = ~np.isin(NAMES, list(only)), np.isin(NAMES, EITHER_WAY)
    lowest = np.where(is_held, start, np.where(either_way, -np.inf, 0))
    highest = np.where(is_held, start, np.inf)
    return newton.minimum(_Loss(record, spreads, start, pull), start, lowest=lowest, highest=highest) / spreads


class _Loss:
    """How unlikely some weights make the right folders, and how far they have strayed from the start."""

    def __init__(self, record: Record, spreads: Array, start: Array, pull: float) -> None:
        has_answer = record.right.any(axis=1)
        self._listed, self._right = record.listed[has_answer], record.right[has_answer]
        self._signals = record.signals[has_answer] / spreads.astype(np.float32)
        self._start, self._pull = start, pull

    def at(self, weights: Array) -> float:
        likelihood = self._chances(weights)[self._right] + SLIPS
        return float(-np.log(likelihood).sum() + self._pull * np.sum((weights - self._start) ** 2) / 2)

    def slope_and_curvature(self, weights: Array) -> tuple[Array, Array]:
        """As a softmax has them, with each message counted as far as it seems to be no slip."""
        chances = self._chances(weights).astype(np.float32)
        not_a_slip = chances[self._right] / (chances[self._right] + SLIPS)
        surprises = self._signals - chances[:, None, :] @ self._signals  # against the signals that were expected
        slope = -not_a_slip @ surprises[self._right]
        surprises *= np.sqrt(chances * not_a_slip[:, None])[:, :, None]
        by_choice = surprises.reshape(-1, len(weights))
        curvature = by_choice.T @ by_choice
        return slope + self._pull * (weights - self._start), curvature + self._pull * np.eye(len(weights))

    def _chances(self, weights: Array) -> Array:
        scored = (self._signals @ weights.astype(np.float32)).astype(float)
        return softmax(np.where(self._listed, scored, IMPOSSIBLE))
