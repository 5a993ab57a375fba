"""The first, careful step of sorting a pile among targets that each have only a few examples.

What is not clearly drawn to one target is left. `remainder` then learns from what was filed.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from athenad.model.classifier.counts import Array
from athenad.model.topics.affinity import affinity
from athenad.text.features import Features

IMPATIENCE = 2.0  # among many examples, even a walk from unrelated mail soon meets one
RIVALRY = 0.25  # mail that belongs nowhere is a greater danger here than the next best target
EVEN_LEAD = 0.73  # the lead that has a margin of 0
MARGIN_SCALE = 0.5  # projects store margins, so their scale has to stay

DEFAULT_CUT = 0.07
WARINESS = 0.05  # how far the cut would rise if every checked example were wrong
GOAL = 0.9
MIN_CHECKED = 10
DOUBTFUL_BIAS = 1.5  # at 1, examples would be spread evenly from the doubtful to the sure


class Sorting(NamedTuple):
    target: Array  # the likeliest target of each message
    margin: Array  # how clearly it belongs there; -inf if it resembles no target

    @staticmethod
    def empty() -> "Sorting":
        return Sorting(np.zeros(0, int), np.zeros(0))


class Checked(NamedTuple):
    """An example that the user has seen."""

    margin: float
    right: bool


def sort_pile(pile: Sequence[Features], examples: Sequence[Sequence[Features]]) -> Sorting:
    """`examples` are by target."""
    drawn = affinity(pile, examples, impatience=IMPATIENCE)
    return Sorting(drawn.target, MARGIN_SCALE * (drawn.lead(RIVALRY) - EVEN_LEAD))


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
