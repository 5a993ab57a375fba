"""Finds a message's look-alikes: unconfirmed mail of the hour before it that the model would put in the same folder."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence

from athenad.domain.mail import HOUR
from athenad.model.classifier.ranking import Classifier
from athenad.text.features import Features, Fingerprint, Lesson

BURST_SECONDS = HOUR


def count_look_alikes(model: Classifier, suggested: Sequence[Lesson], unconfirmed: Sequence[Features]) -> list[int]:
    """For each message with its suggested folder. A message is not its own look-alike."""
    nearby = _shortly_before(sorted(message.date for message, _ in suggested), unconfirmed)
    rankings = model.rank(list(nearby.values()))
    folder_of = {fingerprint: ranking[0].folder for fingerprint, ranking in zip(nearby, rankings, strict=True)}
    dates_by_folder: defaultdict[int, list[int]] = defaultdict(list)
    for fingerprint in sorted(folder_of):
        dates_by_folder[folder_of[fingerprint]].append(fingerprint.date)

    def count(message: Features, folder: int) -> int:
        is_among_them = folder_of.get(message.fingerprint) == folder
        return _count_between(dates_by_folder[folder], message.date - BURST_SECONDS, message.date) - is_among_them

    return [count(message, folder) for message, folder in suggested]


def _shortly_before(dates: list[int], unconfirmed: Sequence[Features]) -> dict[Fingerprint, Features]:
    """Only these can count, which spares ranking the rest. One that is there twice counts once."""
    return {one.fingerprint: one for one in unconfirmed if _count_between(dates, one.date, one.date + BURST_SECONDS)}


def _count_between(sorted_dates: list[int], first: int, last: int) -> int:
    return bisect_right(sorted_dates, last) - bisect_left(sorted_dates, first)
