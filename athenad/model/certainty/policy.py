"""When a suggestion is sure enough to act on."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from athenad.domain.clock import has_passed
from athenad.domain.mail import DAY
from athenad.domain.training import Suggested
from athenad.model.certainty.backing import backings
from athenad.model.certainty.bursts import count_look_alikes
from athenad.model.certainty.track_record import needed_certainty
from athenad.model.classifier.ranking import Classifier, Ranking
from athenad.text.features import Features, Lesson

MEMORY_SECONDS = 60 * DAY
MEMORY_SUGGESTIONS = 20
FORGIVEN = 1.0  # one correction is an accident

# The unconfirmed mail that `Policy.opinions` is to be shown: how far back, and at most how many of the newest.
UNCONFIRMED_SECONDS = DAY
MAX_UNCONFIRMED = 500

SHORT_DOUBT = 2  # a very short message is this many times as doubtful as it seems
MAX_LOOK_ALIKES = 3  # with more, no certainty is enough: they may be the start of a folder that does not exist yet

OFTEN_CORRECTED = "you have lately corrected suggestions for this folder"
UNPROVEN = "suggestions this certain have not yet proved right often enough on your mail"
TOO_SHORT = "it is too short to tell"
IN_A_BURST = "others like it came within an hour, and you have not confirmed them"


class Opinion(NamedTuple):
    ranking: Ranking
    is_sure: bool
    doubt: str = ""  # why it is not, where the certainty alone would have been enough


class _Risk(NamedTuple):
    is_short: bool = False
    look_alikes: int = 0


class Policy:
    """Where the user corrects k times as much as the model expected, it allows a k-th of the doubt."""

    def __init__(self, threshold: float, history: Iterable[Suggested], now: float) -> None:
        self._threshold = threshold
        self._recent: defaultdict[int, list[Suggested]] = defaultdict(list)
        for suggested in history:  # oldest first
            if not has_passed(MEMORY_SECONDS, since=suggested.at, now=now):
                self._recent[suggested.folder].append(suggested)

    def threshold(self, folder: int) -> float:
        recent = self._recent[folder][-MEMORY_SUGGESTIONS:]
        corrected = sum(suggested.corrected for suggested in recent)
        expected = sum(1 - suggested.certainty for suggested in recent)
        return 1 - (1 - self._threshold) / max(1, corrected / (expected + FORGIVEN))

    def is_sure(self, ranking: Ranking) -> bool:
        """By its certainty alone. `opinions` has the last word."""
        return bool(ranking) and ranking[0].certainty >= self.threshold(ranking[0].folder)

    def opinions(
        self,
        model: Classifier,
        messages: Sequence[Features],
        unconfirmed: Sequence[Features],
        rankings: Sequence[Ranking] | None = None,
    ) -> list[Opinion]:
        """`unconfirmed` is recent mail that the model has not learned. It may include the messages themselves.

        Whoever has the model's `rankings` of them already spares it that work.
        """
        rankings = model.rank(messages) if rankings is None else rankings
        passed = {
            i: Lesson(messages[i], ranking[0].folder)
            for i, ranking in enumerate(rankings)
            if ranking and ranking[0].certainty >= self._threshold
        }
        risks = dict(zip(passed, _risks(model, list(passed.values()), unconfirmed), strict=True))
        proven = needed_certainty(model.track_record, self._threshold)
        return [
            self._opinion(ranking, risks[i], proven) if i in passed else Opinion(ranking, is_sure=False)
            for i, ranking in enumerate(rankings)
        ]

    def _opinion(self, ranking: Ranking, risk: _Risk, proven: float) -> Opinion:
        """`proven` is the certainty that the mailbox's track record asks for."""
        folder, certainty = ranking[0]
        allowed = 1 - max(self.threshold(folder), proven)
        doubt_alone = (1 - certainty) * (SHORT_DOUBT if risk.is_short else 1)
        doubt_together = doubt_alone * (1 + risk.look_alikes)  # if one of them is wrong, all are likely to be
        objections = {
            OFTEN_CORRECTED: not self.is_sure(ranking),
            UNPROVEN: certainty < proven,
            TOO_SHORT: doubt_alone > allowed,
            IN_A_BURST: doubt_together > allowed or risk.look_alikes > MAX_LOOK_ALIKES,
        }
        doubt = next((phrase for phrase, applies in objections.items() if applies), "")
        return Opinion(ranking, is_sure=not doubt, doubt=doubt)


def _risks(model: Classifier, suggested: list[Lesson], unconfirmed: Sequence[Features]) -> list[_Risk]:
    """Neither shortness nor company counts against a message with strong backing."""
    backed = backings(model, suggested)
    weak = {i: suggested[i] for i, backing in enumerate(backed) if not backing.is_strong}
    look_alikes = dict(zip(weak, count_look_alikes(model, list(weak.values()), unconfirmed), strict=True))
    return [_Risk(backing.is_short, look_alikes[i]) if i in weak else _Risk() for i, backing in enumerate(backed)]
