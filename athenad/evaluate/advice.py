"""Which threshold the figures speak for, if any."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from athenad.evaluate.measures import AtThreshold

MIN_MESSAGES = 200  # tried, to judge by
MIN_MOVED = 60  # with fewer, even no mistake does not show that 19 in 20 are right
MIN_PRECISION = 0.95


class Conclusion(StrEnum):
    GOOD = "good"  # the threshold in use
    ANOTHER = "another"  # is better
    NONE_GOOD = "none good"
    TOO_LITTLE = "too little"


class Advice(NamedTuple):
    conclusion: Conclusion
    choice: AtThreshold


def advise(rows: Sequence[AtThreshold], in_use: AtThreshold, messages: int) -> Advice:
    """A threshold that works is kept: a lower one may have been lucky."""
    if messages < MIN_MESSAGES:
        return Advice(Conclusion.TOO_LITTLE, in_use)
    good = [row for row in rows if row["moved"] >= MIN_MOVED and row["filed_precision"] >= MIN_PRECISION]
    if not good:
        return Advice(Conclusion.NONE_GOOD, in_use)
    if in_use in good:
        return Advice(Conclusion.GOOD, in_use)
    return Advice(Conclusion.ANOTHER, min(good, key=lambda row: abs(row["threshold"] - in_use["threshold"])))
