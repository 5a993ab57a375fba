"""The trials of `replay` and `cross_validate`, for several thresholds at once.

What is moved depends on more than certainty, so each threshold needs the whole policy. But what is learned does not
depend on the threshold while every wrong move is corrected, so they share the learning, tuning and ranking.
"""

import copy
import random
from collections.abc import Sequence
from dataclasses import replace

from athenad.domain.errors import AthenaError
from athenad.domain.mail import DAY
from athenad.domain.settings import Settings
from athenad.evaluate.corpus import Corpus
from athenad.evaluate.replay import Day, Replay, Trial, _trials, too_little
from athenad.model.classifier import TUNING_MESSAGES, Classifier, Ranking
from athenad.model.policy import Policy
from athenad.text.features import Features, Lesson

THRESHOLDS = (0.5, 0.7, 0.8, 0.9, 0.95, 0.97, 0.99)

ByThreshold = dict[float, list[Trial]]  # lowest first, and with the one in use


class _Follower(Replay):
    """Has its own corrections and rules, but lives through the days of another replay, which teaches the model."""

    def follow(self, day: Day, model: Classifier) -> list[Trial]:
        self._now, self._model = day.end - DAY, model
        judgements = self.judge(day.filed) if day.judgements else []
        self._review(day._replace(judgements=judgements))
        if not judgements:
            return []
        moved = [self.is_moved(one.heading, judged) for one, judged in zip(day.filed, judgements, strict=True)]
        return _trials(model, day.lessons, [judgement.ranking for judgement in judgements], moved)


def replay_each(corpus: Corpus, model: Classifier, settings: Settings) -> ByThreshold:
    trials = _none_yet(settings.threshold)
    followers = {one: _Follower(corpus, model, replace(settings, threshold=one)) for one in trials}
    # The leader only teaches. Next to nothing passes its threshold, which spares it the policy's work.
    for day in Replay(corpus, model, replace(settings, threshold=1)).days():
        today = _ranking_once(model, day.lessons if day.judgements else [])
        for threshold, follower in followers.items():
            trials[threshold] += follower.follow(day, today)
    if not trials[settings.threshold]:
        raise too_little(corpus, advice=" Try --folds 10.")
    return trials


def cross_validate_each(corpus: Corpus, model: Classifier, in_use: float, folds: int) -> ByThreshold:
    """Leaves the model as it was tuned for the last fold, so that its settings can be reported."""
    if len(corpus.lessons) < 2 * folds:
        raise AthenaError(f"Too little for {folds} folds: {len(corpus.lessons)} filed messages with a date.")
    shuffled = random.Random(0).sample(corpus.lessons, len(corpus.lessons))
    model.tables.add(shuffled)
    trials = _none_yet(in_use)
    for fold in range(folds):
        held_out = shuffled[fold::folds]
        known = [lesson for i, lesson in enumerate(shuffled) if i % folds != fold]
        fresh = type(model)(model.tables, corpus.names)  # nothing tuned on another fold carries over
        with model.tables.without(held_out):
            fresh.tune(known[-TUNING_MESSAGES:])
            ranked = _ranking_once(fresh, held_out)
            for threshold, own in trials.items():
                own += _of_a_fold(ranked, held_out, threshold)
    vars(model).update(vars(fresh))
    return {threshold: sorted(own, key=lambda trial: trial.date) for threshold, own in trials.items()}


def _of_a_fold(model: Classifier, held_out: list[Lesson], threshold: float) -> list[Trial]:
    policy = Policy(threshold, history=[], now=0)
    opinions = policy.opinions(model, [lesson.features for lesson in held_out], unconfirmed=[])
    moved = [model.knows_enough and opinion.is_sure for opinion in opinions]
    return _trials(model, held_out, [opinion.ranking for opinion in opinions], moved)


def _none_yet(in_use: float) -> ByThreshold:
    return {threshold: [] for threshold in sorted({*THRESHOLDS, in_use})}


def _ranking_once(model: Classifier, lessons: list[Lesson]) -> Classifier:
    """The model as it is now, for these messages only."""
    messages = [lesson.features for lesson in lessons]
    rankings = dict(zip(map(id, messages), model.rank(messages), strict=True))

    def rank(messages: Sequence[Features]) -> list[Ranking]:
        return [rankings[id(message)] for message in messages]

    remembering = copy.copy(model)
    remembering.rank = rank  # type: ignore[method-assign]
    return remembering
