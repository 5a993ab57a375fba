"""Predicts mail that the model has not seen: day by day, or in folds."""

import random
from collections import Counter
from itertools import groupby
from typing import NamedTuple

from athenad.domain.errors import AthenaError
from athenad.domain.mail import DAY
from athenad.domain.training import Suggested
from athenad.evaluate.corpus import Corpus
from athenad.model.classifier import TUNING_MESSAGES, Choice, Classifier, Ranking, is_tuning_due
from athenad.model.policy import Policy
from athenad.text.features import Features, Lesson

WARM_UP = 100


class Trial(NamedTuple):
    date: int
    folder: int  # the right one
    ranking: Ranking
    moved: bool
    size_ratio: float | None  # on an error: words in the chosen folder over words in the right one

    @property
    def first_choice(self) -> Choice:
        return self.ranking[0]

    @property
    def right(self) -> bool:
        return self.first_choice.folder == self.folder


class _Owner:
    """Files by hand what was not moved, and corrects a share of the wrong moves."""

    def __init__(self, corrects: float) -> None:
        self._corrects = corrects
        self._rng = random.Random(0)
        self.history: list[Suggested] = []

    def review(self, lesson: Lesson, trial: Trial, now: int) -> Lesson:
        """Returns the message with the folder that it ends up in."""
        if not trial.moved:
            return lesson
        choice = trial.first_choice
        corrected = not trial.right and self._rng.random() < self._corrects
        self.history.append(Suggested(now, choice.folder, choice.certainty, corrected))
        return lesson if corrected else Lesson(lesson.features, choice.folder)


def replay(corpus: Corpus, model: Classifier, threshold: float, corrects: float = 1.0) -> list[Trial]:
    """Predicts each UTC day knowing only earlier days.

    `corrects` is the share of wrong moves that the owner notices. The rest stay where they were
    put and are learned there, as the daemon would learn them once they had been read.
    """
    model.names = corpus.names
    owner = _Owner(corrects)
    trials: list[Trial] = []
    learned: list[Lesson] = []
    learned_when_tuned = 0
    for day, of_day in groupby(corpus.lessons, key=lambda lesson: lesson.features.date // DAY):
        lessons, now = list(of_day), day * DAY
        if is_tuning_due(changes=len(learned) - learned_when_tuned, size=len(learned)):
            model.tune(learned[-TUNING_MESSAGES:])
            learned_when_tuned = len(learned)
        if len(learned) >= WARM_UP:
            unconfirmed = [lesson.features for lesson in lessons]
            today = _predict(model, lessons, Policy(threshold, owner.history, now), unconfirmed)
            trials += today
            lessons = [owner.review(lesson, trial, now) for lesson, trial in zip(lessons, today, strict=True)]
        model.tables.add(lessons)
        learned += lessons
    if not trials:
        raise AthenaError(
            f"Too little to replay: {len(learned)} filed messages with a date. Scoring starts on the day "
            f"after the first {WARM_UP}. Try --folds 10."
        )
    return trials


def cross_validate(corpus: Corpus, model: Classifier, threshold: float, folds: int) -> list[Trial]:
    """Leaves `model` as it was tuned for the last fold, so that its settings can be reported."""
    if len(corpus.lessons) < 2 * folds:
        raise AthenaError(f"Too little for {folds} folds: {len(corpus.lessons)} filed messages with a date.")
    shuffled = random.Random(0).sample(corpus.lessons, len(corpus.lessons))
    model.tables.add(shuffled)
    trials = []
    for fold in range(folds):
        held_out = shuffled[fold::folds]
        known = [lesson for i, lesson in enumerate(shuffled) if i % folds != fold]
        fresh = type(model)(model.tables, corpus.names)  # nothing tuned on another fold carries over
        with model.tables.without(held_out):
            fresh.tune(known[-TUNING_MESSAGES:])
            trials += _predict(fresh, held_out, Policy(threshold, history=[], now=0), unconfirmed=[])
    vars(model).update(vars(fresh))
    return sorted(trials, key=lambda trial: trial.date)


def _predict(model: Classifier, lessons: list[Lesson], policy: Policy, unconfirmed: list[Features]) -> list[Trial]:
    words = Counter(dict(zip(model.tables.folders, model.tables.totals.uses.tolist(), strict=True)))
    opinions = policy.opinions(model, [lesson.features for lesson in lessons], unconfirmed)
    may_move = model.knows_enough
    return [
        Trial(
            date=lesson.features.date,
            folder=lesson.folder,
            ranking=opinion.ranking,
            moved=may_move and opinion.is_sure,
            size_ratio=_size_ratio(words, chosen=opinion.ranking[0].folder, right=lesson.folder),
        )
        for lesson, opinion in zip(lessons, opinions, strict=True)
    ]


def _size_ratio(words: Counter[int], chosen: int, right: int) -> float | None:
    if chosen == right or not words[chosen] or not words[right]:
        return None
    return words[chosen] / words[right]
