"""The classifiers that the daemon and `evaluate` share: the blend, and the paper's two as baselines."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from athenad.domain.mail import DAY
from athenad.model import bayes, blend
from athenad.model.batch import Batch
from athenad.model.counts import Array
from athenad.model.signals import Signals, signals
from athenad.model.tables import Tables
from athenad.text.features import Features, Lesson

MIN_MESSAGES, MIN_FOLDERS = 20, 2
TUNING_MESSAGES = 1500
TUNING_STEPS = 30
BATCH_CELLS = 50_000  # messages times folders scored at once, which bounds memory


class Choice(NamedTuple):
    folder: int
    certainty: float


Ranking = list[Choice]  # the best three folders


class Classifier:
    def __init__(self, tables: Tables | None = None, names: Mapping[int, str] | None = None) -> None:
        self.tables = tables or Tables()
        self.names = names or {}

    @property
    def knows_enough(self) -> bool:
        return self.tables.size >= MIN_MESSAGES and int(np.count_nonzero(self.tables.sizes)) >= MIN_FOLDERS

    def rank(self, messages: Sequence[Features]) -> list[Ranking]:
        if not self.tables.size:
            return [[] for _ in messages]
        return [ranking for batch in self.batches(messages) for ranking in self._rankings(self.chances(batch))]

    def batches(self, messages: Sequence[Features]) -> Iterator[Batch]:
        step = max(16, min(1000, BATCH_CELLS // len(self.tables.folders)))
        return (Batch(messages[start : start + step]) for start in range(0, len(messages), step))

    def chances(self, batch: Batch) -> Array:
        """Messages by slots."""
        raise NotImplementedError

    def tune(self, newest: Sequence[Lesson]) -> list[Ranking]:
        """Tunes on learned mail, oldest first, by forgetting it for a moment.

        Returns how the last of those messages ranked before they were learned, if that was tried.
        """
        return []

    def _rankings(self, chances: Array) -> list[Ranking]:
        open_slots = np.flatnonzero(self.tables.sizes)
        best = open_slots[np.argsort(-chances[:, open_slots], axis=1, kind="stable")[:, :3]]
        folders = np.array(self.tables.folders)[best].tolist()
        certainties = np.take_along_axis(chances, best, 1).tolist()
        return [list(map(Choice, *row)) for row in zip(folders, certainties, strict=True)]


class Laplace(Classifier):
    settings = bayes.LAPLACE

    def chances(self, batch: Batch) -> Array:
        return blend.softmax(bayes.log_scores(self.tables, batch, self.tables.cells(batch), self.settings))


class Paper(Laplace):
    settings = bayes.PAPER

    def tune(self, newest: Sequence[Lesson]) -> list[Ranking]:
        if held_out := newest[len(newest) - min(len(newest), self.tables.size // 5) :]:
            self.settings = bayes.choose(self.tables, held_out)
        return []


class Blend(Classifier):
    weights = blend.DEFAULT_WEIGHTS
    defaults = blend.DEFAULT_WEIGHTS

    def signals(self, batch: Batch) -> Signals:
        return signals(self.tables, [self.names.get(folder, "") for folder in self.tables.folders], batch)

    def chances(self, batch: Batch) -> Array:
        return self._judge(self.signals(batch))[1]

    def tune(self, newest: Sequence[Lesson]) -> list[Ranking]:
        record, rankings = self.rehearse(newest)
        if record:
            self.weights = blend.fit(record, self.defaults)
        return rankings

    def rehearse(
        self, newest: Sequence[Lesson], steps: int = TUNING_STEPS
    ) -> tuple[blend.Record | None, list[Ranking]]:
        """Forgets the lessons, then predicts and relearns them in order, a few at a time."""
        unseen = list(newest[max(0, len(newest) + MIN_MESSAGES - self.tables.size) :])
        step, records, rankings = -(-len(unseen) // steps), [], []
        slot = {folder: i for i, folder in enumerate(self.tables.folders)}
        self.tables.remove(unseen)
        try:
            while lessons := _whole_days(unseen, step):
                found = self.signals(Batch([lesson.features for lesson in lessons]))
                scored, chances = self._judge(found)
                records.append(blend.record(found, scored, np.array([slot[one.folder] for one in lessons])))
                rankings += self._rankings(chances)
                self.tables.add(lessons)
                del unseen[: len(lessons)]
        finally:
            self.tables.add(unseen)
        return blend.Record.join(records) if records else None, rankings

    def _judge(self, found: Signals) -> tuple[Array, Array]:
        scored = blend.scores(found, self.weights, self.tables.sizes > 0)
        ceiling = np.take_along_axis(
            blend.familiarity(found, int(np.count_nonzero(self.tables.sizes))), scored.argmax(1)[:, None], 1
        )
        return scored, blend.softmax(scored) * ceiling


def _whole_days(lessons: list[Lesson], about: int) -> list[Lesson]:
    """Mail is rarely filed before the rest of its day arrives, so a step ends with a day if it can."""
    days = [lesson.features.date // DAY for lesson in lessons[: 3 * about + 20]]
    ends = (end for end in range(about, len(days)) if days[end] != days[end - 1])
    return lessons[: next(ends, about)]


MODELS: dict[str, type[Classifier]] = {"blend": Blend, "paper": Paper, "laplace": Laplace}


def is_tuning_due(changes: int, size: int) -> bool:
    """`changes` counts the lessons added or removed since the last tuning."""
    return size >= 2 * MIN_MESSAGES and changes >= min(max(40, size // 4), 400)
