"""Predicts mail that the model has not seen: day by day, or in folds."""

import random
from collections import Counter
from itertools import groupby
from typing import NamedTuple

from athenad.domain.errors import AthenaError
from athenad.domain.mail import DAY
from athenad.evaluate.corpus import Corpus
from athenad.model.classifier import TUNING_MESSAGES, Classifier, Ranking, is_tuning_due
from athenad.model.policy import Policy, Suggested
from athenad.text.features import Lesson

WARM_UP = 100


class Trial(NamedTuple):
    date: int
    folder: int
    ranking: Ranking
    moved: bool
    size_ratio: float | None  # on an error: words in the chosen folder over words in the right one

    @property
    def right(self) -> bool:
        return self.ranking[0].folder == self.folder


def replay(corpus: Corpus, model: Classifier, threshold: float, corrects: float = 1.0) -> list[Trial]:
    """Predicts each UTC day knowing only earlier days.

    `corrects` is the share of wrong moves that the owner notices. The rest stay where they were
    put and are learned there, as the daemon would learn them once they had been read.
    """
    model.names = corpus.names
    owner, changes = random.Random(0), 0
    trials: list[Trial] = []
    learned: list[Lesson] = []
    history: list[Suggested] = []
    for day, of_day in groupby(corpus.lessons, lambda lesson: lesson.features.date // DAY):
        lessons = list(of_day)
        if is_tuning_due(changes, len(learned)):
            model.tune(learned[-TUNING_MESSAGES:])
            changes = 0
        if len(learned) >= WARM_UP:
            today = _try(model, lessons, Policy(threshold, history, day * DAY))
            trials += today
            for i, trial in enumerate(today):
                if trial.moved:
                    corrected = not trial.right and owner.random() < corrects
                    history.append(Suggested(day * DAY, *trial.ranking[0], corrected))
                    if not corrected:
                        lessons[i] = Lesson(lessons[i].features, trial.ranking[0].folder)
        model.tables.add(lessons)
        learned += lessons
        changes += len(lessons)
    if not trials:
        raise AthenaError(
            f"Too little to replay: {len(learned)} filed messages with a date. Scoring starts on the day "
            f"after the first {WARM_UP}. Try --folds 10."
        )
    return trials


def cross_validate(corpus: Corpus, model: Classifier, threshold: float, folds: int) -> list[Trial]:
    if len(corpus.lessons) < 2 * folds:
        raise AthenaError(f"Too little for {folds} folds: {len(corpus.lessons)} filed messages with a date.")
    shuffled = random.Random(0).sample(corpus.lessons, len(corpus.lessons))
    model.tables.add(shuffled)
    trials = []
    for fold in range(folds):
        held_out = shuffled[fold::folds]
        fresh = type(model)(model.tables, corpus.names)  # nothing tuned on another fold carries over
        with model.tables.without(held_out):
            fresh.tune([lesson for i, lesson in enumerate(shuffled) if i % folds != fold][-TUNING_MESSAGES:])
            trials += _try(fresh, held_out, Policy(threshold, [], 0))
    vars(model).update(vars(fresh))
    return sorted(trials, key=lambda trial: trial.date)


def _try(model: Classifier, lessons: list[Lesson], policy: Policy) -> list[Trial]:
    words = Counter(dict(zip(model.tables.folders, model.tables.totals.uses.tolist(), strict=True)))
    trials = []
    for (features, folder), ranking in zip(lessons, model.rank([one.features for one in lessons]), strict=True):
        chosen = ranking[0].folder
        ratio = words[chosen] / words[folder] if chosen != folder and words[folder] and words[chosen] else None
        trials.append(Trial(features.date, folder, ranking, model.knows_enough and policy.is_sure(ranking), ratio))
    return trials
