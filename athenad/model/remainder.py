"""The second, bolder step of sorting a pile: what the first step filed shows where the rest belongs.

Nobody says whether all of the pile belongs to the targets, but the remainder tells. A topic that has no target keeps
its words and its walks to itself, so the mean pull is high only where there is no such topic to beware of.
"""

from collections.abc import Sequence

import numpy as np

from athenad.model.affinity import affinity
from athenad.model.partition import Sorting
from athenad.text.features import Features

CUT = 0.0  # a message is offered from this margin on

IMPATIENCE = 0.3  # less than in the first step, since much of the mail is filed by now
RIVALRY = 0.6  # more: where all of the pile belongs, the next best target is the only danger
LEAST_RIVAL = 0.4  # a lone target must not win for lack of a rival

# As the remainder's mean pull goes from weak to strong, the lead that a message needs goes from wary to bold.
WEAK_PULL, STRONG_PULL = 0.66, 0.79
WARY_LEAD, BOLD_LEAD = 0.88, 0.38


def sort_remainder(remainder: Sequence[Features], filed: Sequence[Sequence[Features]]) -> Sorting:
    """`filed` is by target: the examples, and what the first step moved."""
    if not remainder:
        return Sorting.empty()
    drawn = affinity(remainder, filed, impatience=IMPATIENCE)
    needed = np.interp(drawn.pull.mean(), [WEAK_PULL, STRONG_PULL], [WARY_LEAD, BOLD_LEAD])
    return Sorting(drawn.target, drawn.lead(RIVALRY, LEAST_RIVAL) - needed)
