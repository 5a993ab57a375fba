"""How a mailbox's suggestions fared in the last rehearsal, and how much caution that calls for."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from athenad.domain.shared_notes import Tally

AIM = 0.6  # of the errors that the threshold allows; the rest is kept for mail that is unlike the past
BORDERLINE_MESSAGES = 100  # a record starts as if this many had only just met the threshold, so few prove little
MAX_CAUTION = 4


class Tried(NamedTuple):
    certainty: float
    was_right: bool


def tally(suggestions: Iterable[Tried]) -> tuple[Tally, ...]:
    counts = Counter((_percent(tried.certainty), tried.was_right) for tried in suggestions)
    percents = sorted({percent for percent, _ in counts})
    return tuple(Tally(percent, right=counts[percent, True], wrong=counts[percent, False]) for percent in percents)


def needed_certainty(record: Iterable[Tally], threshold: float) -> float:
    """Where sure suggestions were wrong k times as often as is aimed at, a k-th of the doubt is allowed."""
    allowed = 1 - threshold
    if not allowed:
        return threshold
    sure = [one for one in record if one.percent >= _percent(threshold)]
    wrong = sum(one.wrong for one in sure) + allowed * BORDERLINE_MESSAGES
    messages = sum(one.right + one.wrong for one in sure) + BORDERLINE_MESSAGES
    caution = wrong / messages / (AIM * allowed)
    return 1 - allowed / min(max(caution, 1), MAX_CAUTION)


def _percent(certainty: float) -> int:
    """Rounded down. The last one includes 1."""
    return min(int(certainty * 100), 99)
