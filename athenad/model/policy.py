"""When a suggestion is sure enough to act on."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from athenad.domain.clock import has_passed
from athenad.domain.mail import DAY
from athenad.domain.training import Suggested
from athenad.model.classifier import Classifier, Ranking
from athenad.text.features import Features

MEMORY_SECONDS = 60 * DAY
MEMORY_SUGGESTIONS = 20
FORGIVEN = 1.0  # one correction is an accident


class Opinion(NamedTuple):
    ranking: Ranking
    is_sure: bool
    doubt: str = ""  # why it is not, where the certainty alone would have been enough


class Policy:
    """Where the user corrects k times as much as the model expected, it allows a k-th of the doubt."""

    def __init__(self, threshold: float, history: Iterable[Suggested], now: float) -> None:
        self._doubt = 1 - threshold
        self._recent: defaultdict[int, list[Suggested]] = defaultdict(list)
        for suggested in history:  # oldest first
            if not has_passed(MEMORY_SECONDS, since=suggested.at, now=now):
                self._recent[suggested.folder].append(suggested)

    def threshold(self, folder: int) -> float:
        recent = self._recent[folder][-MEMORY_SUGGESTIONS:]
        corrected = sum(suggested.corrected for suggested in recent)
        expected = sum(1 - suggested.certainty for suggested in recent)
        return 1 - self._doubt / max(1, corrected / (expected + FORGIVEN))

    def is_sure(self, ranking: Ranking) -> bool:
        return bool(ranking) and ranking[0].certainty >= self.threshold(ranking[0].folder)

    def opinions(
        self, model: Classifier, messages: Sequence[Features], unconfirmed: Sequence[Features]
    ) -> list[Opinion]:
        return [Opinion(ranking, self.is_sure(ranking)) for ranking in model.rank(messages)]
