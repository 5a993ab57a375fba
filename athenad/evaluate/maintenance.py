"""Experiments on the misfile and drift reports, and on an owner who corrects only some mistakes."""

import random
from typing import cast

from athenad.domain.errors import AthenaError
from athenad.evaluate.corpus import Corpus
from athenad.evaluate.measures import Table as Table
from athenad.evaluate.measures import headline, share
from athenad.evaluate.replay import replay
from athenad.model import drift, misfiles
from athenad.model.classifier.ranking import TUNING_MESSAGES, Blend
from athenad.model.classifier.tables import Tables
from athenad.text.features import Features, Lesson

PLANTED_SHARE = 0.02
MAX_PLANTINGS = 10  # each trains and tunes a model
OWNERS = {"corrects every wrong move": 1.0, "corrects half": 0.5}


def misfile_experiment(corpus: Corpus, trials: int) -> Table:
    """Moves some mail to random folders, and looks for it among as many top reports."""
    count = round(PLANTED_SHARE * len(corpus.lessons))
    if len(corpus.by_folder()) < 2 or not count:
        raise AthenaError("This experiment needs two folders and 50 messages.")
    among_top, right_folder, reported = [], [], []
    for trial in range(min(trials, MAX_PLANTINGS)):
        lessons, planted = _plant(corpus, count, random.Random(trial))
        suspects = _suspects(corpus, lessons)
        hits = [suspect for suspect in suspects[:count] if suspect.lesson in planted]
        among_top.append(len(hits) / count)
        right_folder += [hit.folder == corpus.lessons[hit.lesson].folder for hit in hits]
        reported.append(sum(suspect.worth_reporting for suspect in suspects if suspect.lesson in planted) / count)
    untouched = sum(suspect.worth_reporting for suspect in _suspects(corpus, corpus.lessons))
    return {
        "misfiles": {
            "planted_among_top": share(among_top),
            "right_folder": share(right_folder),
            "planted_in_default_report": share(reported),
            "untouched_reported": untouched / len(corpus.lessons),
        }
    }


def _plant(corpus: Corpus, count: int, rng: random.Random) -> tuple[list[Lesson], set[int]]:
    """All the lessons with `count` of them misfiled, and the indices of those."""
    folders, lessons = list(corpus.by_folder()), list(corpus.lessons)
    planted = set(rng.sample(range(len(lessons)), count))
    for i in sorted(planted):
        wrong_folders = [folder for folder in folders if folder != lessons[i].folder]
        lessons[i] = Lesson(lessons[i].features, rng.choice(wrong_folders))
    return lessons, planted


def _suspects(corpus: Corpus, lessons: list[Lesson]) -> list[misfiles.Suspect]:
    model = Blend(names=corpus.names)
    model.tables.add(lessons)
    model.tune(lessons[-TUNING_MESSAGES:])
    weights = misfiles.hindsight(model, misfiles.spread(lessons))
    return misfiles.suspects(model, weights, lessons)


def drift_experiment(corpus: Corpus, trials: int) -> Table:
    """Two folders joined end to end should be reported, and a shuffled one should not."""
    large = [own for own in corpus.by_folder().values() if len(own) >= drift.MIN_MESSAGES]
    if len(large) < 2:
        raise AthenaError(f"This experiment needs two folders of {drift.MIN_MESSAGES} messages.")
    folders = [[lesson.features for lesson in own] for own in large]
    mailbox = Tables()
    mailbox.add(corpus.lessons)

    def drifts(messages: list[Features]) -> bool:
        return drift.find([messages[i] for i in drift.sample(len(messages))], mailbox) is not None

    rng = random.Random(0)
    pairs = [rng.sample(folders, 2) for _ in range(trials)]
    shuffled = (rng.sample(folder, len(folder)) for folder in rng.choices(folders, k=trials))
    return {
        "drift": {
            "joined_found": share(drifts(first + second) for first, second in pairs),
            "shuffled_found": share(map(drifts, shuffled)),
            "real_flagged": share(map(drifts, folders)),
        }
    }


def lazy_experiment(corpus: Corpus, threshold: float) -> Table:
    """Whether wrong moves that are left alone, and so learned, lead to more."""
    figures = {name: headline(replay(corpus, Blend(), threshold, corrects)) for name, corrects in OWNERS.items()}
    return cast(Table, figures)  # every value of a Headline is a number
