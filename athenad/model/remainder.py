"""The second step of sorting a pile: what the first step filed shows where the rest belongs.

What it offers is meant to be 85% right by itself. Beside a topic that has no target, even the widest leads are wrong a
third of the time. So the remainder is first judged as a whole, and if in doubt, all of it stays.
"""

from collections.abc import Sequence

import numpy as np

from athenad.model.affinity import affinity
from athenad.model.counts import Array
from athenad.model.partition import Sorting
from athenad.text.features import Features

CUT = 0.0  # a message is offered from this margin on

IMPATIENCE = 0.3  # less than in the first step, since much of the mail is filed by now
RIVALRY = 1.0  # more: where all of the pile belongs, the next best target is the only danger
LEAST_RIVAL = 0.3  # a lone target must not win for lack of a rival
CLEAR_LEAD = 0.35
MIN_CLOSENESS = 0.05  # odd messages of no topic mingle too, and lead for lack of anywhere else to go

APART = 0.5  # a message that mingles less than this keeps apart from the filed mail
MAX_SHARE_APART = 0.2
MIN_SHARE_CLEAR = 0.5


def sort_remainder(remainder: Sequence[Features], filed: Sequence[Sequence[Features]]) -> Sorting:
    """`filed` is by target: the examples, and what the first step moved."""
    drawn = affinity(remainder, filed, impatience=IMPATIENCE)
    margin = drawn.lead(RIVALRY, LEAST_RIVAL) - CLEAR_LEAD
    judged = ~np.isnan(drawn.mingling)
    is_trusted = judged.any() and _has_no_other_topic(drawn.mingling[judged]) and _targets_are_distinct(margin[judged])
    return Sorting(drawn.target, np.where(is_trusted & (drawn.closeness >= MIN_CLOSENESS), margin, -np.inf))


def _has_no_other_topic(mingling: Array) -> bool:
    """A target's leftovers lie among its filed mail, whereas a topic without a target keeps to itself."""
    return bool(np.mean(mingling < APART) <= MAX_SHARE_APART)


def _targets_are_distinct(margin: Array) -> bool:
    """Where most messages are torn between targets, the first step has mixed them up, and a clear lead misleads."""
    return bool(np.mean(margin >= CUT) >= MIN_SHARE_CLEAR)
