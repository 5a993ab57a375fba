"""The second step of sorting a pile: what the first step filed shows where the rest belongs.

What it offers is meant to be 85% right by itself. Beside a topic that has no target, even the widest leads are wrong a
third of the time. So the remainder is first judged as a whole, and if in doubt, all of it stays.
"""

from collections.abc import Sequence

import numpy as np

from athenad.model.topics.affinity import Affinity, affinity
from athenad.model.topics.partition import Sorting
from athenad.text.features import Features

CUT = 0.0  # a message is offered from this margin on

IMPATIENCE = 0.3  # less than in the first step, since much of the mail is filed by now
RIVALRY = 1.0  # more: where all of the pile belongs, the next best target is the only danger
LEAST_RIVAL = 0.3  # a lone target must not win for lack of a rival
CLEAR_LEAD = 0.3

MIN_MINGLING = 0.55  # of a message, and of the remainder as a whole
USUAL_CLOSENESS = 0.0475  # of a target's leftovers to its filed mail


def sort_remainder(remainder: Sequence[Features], filed: Sequence[Sequence[Features]]) -> Sorting:
    """`filed` is by target: the examples, and what the first step moved."""
    drawn = affinity(remainder, filed, impatience=IMPATIENCE)
    margin = drawn.lead(RIVALRY, LEAST_RIVAL) - CLEAR_LEAD
    is_offered = (drawn.mingling >= MIN_MINGLING) & _is_all_leftovers(drawn)
    return Sorting(drawn.target, np.where(is_offered, margin, -np.inf))


def _is_all_leftovers(drawn: Affinity) -> bool:
    """A target's leftovers lie among its filed mail, whereas a topic without a target keeps to itself.

    Odd messages of no topic mingle too, for lack of anywhere else to go. But they are not close.
    """
    judged = ~drawn.is_unmistakable
    if not judged.any():
        return False
    mingling = np.where(drawn.is_unrelated, 0, drawn.mingling)[judged].mean()
    closeness = min(drawn.closeness[judged].mean() / USUAL_CLOSENESS, 1)
    return bool(mingling * closeness >= MIN_MINGLING)
