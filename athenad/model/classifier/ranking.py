"""The classifiers that the daemon and `evaluate` share: the blend, and the paper's two as baselines."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from athenad.domain.mail import DAY
from athenad.domain.shared_notes import Tally
from athenad.domain.training import MIN_FOLDERS, MIN_MESSAGES
from athenad.model.certainty.track_record import Tried, tally
from athenad.model.classifier import bayes, blend
from athenad.model.classifier.counts import Array
from athenad.model.classifier.feature_matrix import FeatureMatrix
from athenad.model.classifier.signals import Signals, signals
from athenad.model.classifier.tables import Tables
from athenad.text.features import Features, Fingerprint, Lesson

CHOICES = 3

BATCH_CELLS = 30_000  # messages times folders scored at once, which bounds memory
MIN_BATCH, MAX_BATCH = 16, 1000
MAX_REMEMBERED = 1000  # rankings

TUNING_MESSAGES = 1500
TUNING_STEPS = 30
MIN_CHANGES_TO_TUNE, MAX_CHANGES_TO_TUNE = 40, 400
# To end with a day, a step of a rehearsal may grow to this many times its size, and this many messages more.
STEP_STRETCH, STEP_SLACK = 3, 20


class Choice(NamedTuple):
    folder: int
    certainty: float


Ranking = list[Choice]  # the best folders, best first


class Rehearsed(NamedTuple):
    record: blend.Record | None  # None if no mail could be spared
    rankings: list[Ranking]


class Classifier:
    def __init__(self, tables: Tables | None = None, names: Mapping[int, str] | None = None) -> None:
        self.tables = tables or Tables()
        self.names = names or {}
        self.track_record: tuple[Tally, ...] = ()  # of the last tuning's rehearsal

    @property
    def knows_enough(self) -> bool:
        return self.tables.size >= MIN_MESSAGES and self.tables.filled_folders >= MIN_FOLDERS

    def rank(self, messages: Sequence[Features]) -> list[Ranking]:
        if not self.tables.size:
            return [[] for _ in messages]
        return [ranking for matrix in self.batches(messages) for ranking in self._rankings(self.chances(matrix))]

    def batches(self, messages: Sequence[Features]) -> Iterator[FeatureMatrix]:
        size = max(MIN_BATCH, min(BATCH_CELLS // len(self.tables.folders), MAX_BATCH))
        return (FeatureMatrix(messages[start : start + size]) for start in range(0, len(messages), size))

    def chances(self, matrix: FeatureMatrix) -> Array:
        """Messages by slots."""
        raise NotImplementedError

    def tune(self, newest: Sequence[Lesson]) -> list[Ranking]:
        """Tunes on learned mail, oldest first, by forgetting it for a moment.

        Returns how the last of those messages ranked before they were learned, if that was tried.
        """
        return []

    def _rankings(self, chances: Array) -> list[Ranking]:
        filled = np.flatnonzero(self.tables.sizes)
        best_slots = filled[np.argsort(-chances[:, filled], axis=1, kind="stable")[:, :CHOICES]]
        best_folders = np.array(self.tables.folders)[best_slots].tolist()
        best_chances = np.take_along_axis(chances, best_slots, axis=1).tolist()
        return [
            list(map(Choice, folders, certainties))
            for folders, certainties in zip(best_folders, best_chances, strict=True)
        ]


class NaiveBayes(Classifier):
    """The baselines."""

    settings: bayes.BayesParameters

    def chances(self, matrix: FeatureMatrix) -> Array:
        return blend.softmax(bayes.log_scores(self.tables, matrix, self.tables.cells(matrix), self.settings))


class Laplace(NaiveBayes):
    settings = bayes.LAPLACE


class Paper(NaiveBayes):
    settings = bayes.PAPER

    def tune(self, newest: Sequence[Lesson]) -> list[Ranking]:
        a_fifth = self.tables.size // 5
        if held_out := _last(newest, a_fifth):
            self.settings = bayes.choose(self.tables, held_out)
        return []


class Blend(Classifier):
    weights = blend.DEFAULT_WEIGHTS
    defaults = blend.DEFAULT_WEIGHTS  # what tuning is pulled toward; scripts/fit_default_weights.py tries others

    def __init__(self, tables: Tables | None = None, names: Mapping[int, str] | None = None) -> None:
        super().__init__(tables, names)
        self._remembered: dict[Fingerprint, Ranking] = {}
        self._remembered_on: object = None  # all that those rankings depend on

    def rank(self, messages: Sequence[Features]) -> list[Ranking]:
        """Remembers a few, since a new message is ranked again for its card, and as a look-alike of each later one."""
        if len(messages) > MAX_REMEMBERED:
            return super().rank(messages)
        basis = (self.tables, self.tables.changes, self.tables.has_kinds, self.weights.tolist(), dict(self.names))
        if basis != self._remembered_on or len(self._remembered) > MAX_REMEMBERED:
            self._remembered, self._remembered_on = {}, basis
        new = {one.fingerprint: one for one in messages if one.fingerprint not in self._remembered}
        self._remembered.update(zip(new, super().rank(list(new.values())), strict=True))
        return [self._remembered[one.fingerprint] for one in messages]

    def signals(self, matrix: FeatureMatrix) -> Signals:
        return signals(self.tables, [self.names.get(folder, "") for folder in self.tables.folders], matrix)

    def scores(self, found: Signals) -> Array:
        return blend.scores(found, self.weights, is_filled=self.tables.sizes > 0)

    def chances(self, matrix: FeatureMatrix) -> Array:
        found = self.signals(matrix)
        return self._capped_chances(found, self.scores(found))

    def tune(self, newest: Sequence[Lesson]) -> list[Ranking]:
        record, rankings = self.rehearse(newest)
        if record:
            self.weights = blend.fit(record, self.defaults)
        self.track_record = tally(first_choices(newest, rankings))
        return rankings

    def rehearse(self, newest: Sequence[Lesson], steps: int = TUNING_STEPS) -> Rehearsed:
        """Forgets the lessons, then predicts and relearns them in order, a few at a time."""
        can_spare = self.tables.size - MIN_MESSAGES
        forgotten = list(_last(newest, can_spare))
        step_size = math.ceil(len(forgotten) / steps)
        records, rankings = [], []
        self.tables.remove(forgotten)
        try:
            while forgotten:
                lessons = _whole_days(forgotten, about=step_size)
                found = self.signals(FeatureMatrix([lesson.features for lesson in lessons]))
                scored = self.scores(found)
                records.append(blend.record(found, scored, self.tables.slots(lessons)))
                rankings += self._rankings(self._capped_chances(found, scored))
                self.tables.add(lessons)
                del forgotten[: len(lessons)]
        finally:
            self.tables.add(forgotten)
        return Rehearsed(blend.Record.join(records) if records else None, rankings)

    def _capped_chances(self, found: Signals, scored: Array) -> Array:
        """All of a message's chances are scaled down by how unfamiliar it is to the winner."""
        winner = scored.argmax(axis=1, keepdims=True)
        ceiling = np.take_along_axis(blend.familiarity(found, self.tables.filled_folders), winner, axis=1)
        return blend.softmax(scored) * ceiling


MODELS: dict[str, type[Classifier]] = {"blend": Blend, "paper": Paper, "laplace": Laplace}


def is_tuning_due(changes: int, size: int) -> bool:
    """`changes` counts the lessons added or removed since the last tuning."""
    a_quarter = size // 4
    needed = max(MIN_CHANGES_TO_TUNE, min(a_quarter, MAX_CHANGES_TO_TUNE))
    return size >= 2 * MIN_MESSAGES and changes >= needed


def first_choices(lessons: Sequence[Lesson], rankings: list[Ranking]) -> list[Tried]:
    """How a rehearsal went. The rankings are of the last of the lessons."""
    return [
        Tried(ranking[0].certainty, was_right=ranking[0].folder == lesson.folder)
        for lesson, ranking in zip(_last(lessons, len(rankings)), rankings, strict=True)
    ]


def _last(lessons: Sequence[Lesson], at_most: int) -> Sequence[Lesson]:
    return lessons[-at_most:] if at_most > 0 else []


def _whole_days(lessons: list[Lesson], about: int) -> list[Lesson]:
    """The first few. Mail is rarely filed before the rest of its day arrives, so they end with a day if they can."""
    days = [lesson.features.date // DAY for lesson in lessons[: STEP_STRETCH * about + STEP_SLACK]]
    for end in range(about, len(days)):
        if days[end] != days[end - 1]:
            return lessons[:end]
    return lessons[:about]
