"""One weight a signal, shared by all folders, into a softmax; and the fitting of those weights."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from athenad.model.bayes import IMPOSSIBLE
from athenad.model.counts import Array
from athenad.model.default_weights import DEFAULTS
from athenad.model.signals import Signals

NAMES = tuple(DEFAULTS)
DEFAULT_WEIGHTS, SPREADS = np.array(list(DEFAULTS.values())).T
# Every other signal is evidence for a folder. A weight below zero might fit one mailbox, and mislead in the next.
EITHER_WAY = ("idle", "age", "size", "newness")
PULL_TO_DEFAULTS = 300
SHORTLIST = 16  # folders kept for each message when fitting; the rest have no chance anyway
SLIPS = 0.002  # people misfile now and then, and one slip should not drag the weights


class Record(NamedTuple):
    """Signals as they stood before the messages were learned, and what turned out to be right."""

    signals: Array  # messages by shortlist by signal
    listed: Array  # messages by shortlist: False for padding
    right: Array

    @staticmethod
    def join(records: Sequence["Record"]) -> "Record":
        return Record(*(np.concatenate(parts) for parts in zip(*records, strict=True)))


def scores(signals: Signals, weights: Array, open_slots: Array) -> Array:
    total = np.where(open_slots, np.zeros_like(signals["bayes"]), IMPOSSIBLE)
    for name, weight in zip(NAMES, weights.tolist(), strict=True):
        total += weight * signals[name]
    return total


def softmax(scores: Array) -> Array:
    odds = np.exp(scores - scores.max(-1, keepdims=True))
    return odds / odds.sum(-1, keepdims=True)


def familiarity(signals: Signals, folders: int) -> Array:
    """A ceiling on certainty. A softmax only compares folders: with two, one always wins."""
    bonds = ("sender", "subject", "references", "list", "address")
    bonded = np.max([signals[f"same_{bond}_always"] for bond in bonds], axis=0) > 0.1
    resemblance = signals["lift"] + 20 * signals["cosine"]  # below -0.5 for unrelated mail
    needed = 1.6 / folders - 0.5  # the fewer rivals, the less it says to beat them
    return np.where(bonded, 1, np.clip(1 + resemblance - needed, 0.5, 1))


def record(signals: Signals, scored: Array, true_slots: Array) -> Record:
    best = np.argsort(-scored, axis=1)[:, :SHORTLIST]
    best = np.pad(best, ((0, 0), (0, SHORTLIST - best.shape[1])))
    rows = np.arange(len(best))[:, None]
    listed = (scored[rows, best] > IMPOSSIBLE / 2) & (np.arange(SHORTLIST) < scored.shape[1])
    values = np.stack([signals[name][rows, best] for name in NAMES], axis=-1, dtype=np.float32)
    return Record(values, listed, listed & (best == true_slots[:, None]))


def fit(
    record: Record, prior: Array = DEFAULT_WEIGHTS, pull: float = PULL_TO_DEFAULTS, spreads: Array = SPREADS
) -> Array:
    """The likeliest weights, pulled toward `prior` so that little mail changes little."""
    from scipy.optimize import minimize  # slow to import, and most runs never fit

    values, listed, right = (part[record.right.any(1)] for part in record)
    flat = (values / spreads).astype(np.float32).reshape(-1, len(prior))
    start = prior * spreads

    def loss(weights: Array) -> tuple[float, Array]:
        scored = (flat @ weights.astype(np.float32)).reshape(listed.shape).astype(float)
        chances = softmax(np.where(listed, scored, IMPOSSIBLE))
        likelihood = chances[right] + SLIPS
        errors = (chances - right) * (chances[right] / likelihood)[:, None]
        slope = errors.astype(np.float32).ravel() @ flat + pull * (weights - start)
        return -np.log(likelihood).sum() + pull * np.sum((weights - start) ** 2) / 2, slope

    bounds = [(None if name in EITHER_WAY else 0, None) for name in NAMES]
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 100, "ftol": 1e-6})
    return best.x / spreads
