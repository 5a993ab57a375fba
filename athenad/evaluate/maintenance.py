"""Experiments on the misfile and drift reports, and on an owner who corrects only some mistakes."""

import random

from athenad.domain.errors import AthenaError
from athenad.evaluate.corpus import Corpus
from athenad.evaluate.measures import headline, share
from athenad.evaluate.replay import replay
from athenad.model import drift, misfiles
from athenad.model.classifier import TUNING_MESSAGES, Blend
from athenad.model.tables import Tables
from athenad.text.features import Features, Lesson

PLANTED_SHARE = 0.02
PLANTINGS = 10

Table = dict[str, dict[str, float]]  # figures by row and column


def misfile_experiment(corpus: Corpus, trials: int) -> Table:
    folders = list(corpus.by_folder())
    count = round(PLANTED_SHARE * len(corpus.lessons))
    if len(folders) < 2 or not count:
        raise AthenaError("This experiment needs two folders and 50 messages.")
    found, homed, reported = [], [], []
    for trial in range(min(trials, PLANTINGS)):
        rng, lessons = random.Random(trial), list(corpus.lessons)
        planted = set(rng.sample(range(len(lessons)), count))
        for i in sorted(planted):
            lessons[i] = Lesson(lessons[i].features, rng.choice([f for f in folders if f != lessons[i].folder]))
        suspects = _suspects(corpus, lessons)
        hits = [suspect for suspect in suspects[:count] if suspect.lesson in planted]
        found.append(len(hits) / count)
        homed += [hit.folder == corpus.lessons[hit.lesson].folder for hit in hits]
        reported.append(sum(s.worth_reporting and s.lesson in planted for s in suspects) / count)
    untouched = sum(suspect.worth_reporting for suspect in _suspects(corpus, corpus.lessons))
    return {
        "misfiles": {
            "planted_among_top": share(found),
            "right_folder": share(homed),
            "planted_in_default_report": share(reported),
            "untouched_reported": untouched / len(corpus.lessons),
        }
    }


def _suspects(corpus: Corpus, lessons: list[Lesson]) -> list[misfiles.Suspect]:
    model = Blend(names=corpus.names)
    model.tables.add(lessons)
    model.tune(lessons[-TUNING_MESSAGES:])
    return misfiles.suspects(model, misfiles.hindsight(model, misfiles.spread(lessons)), lessons)


def drift_experiment(corpus: Corpus, trials: int) -> Table:
    folders = [[one.features for one in own] for own in corpus.by_folder().values() if len(own) >= drift.MIN_MESSAGES]
    if len(folders) < 2:
        raise AthenaError(f"This experiment needs two folders of {drift.MIN_MESSAGES} messages.")
    rng, mailbox = random.Random(0), Tables()
    mailbox.add(corpus.lessons)

    def drifts(messages: list[Features]) -> bool:
        return drift.find([messages[i] for i in drift.sample(len(messages))], mailbox) is not None

    joined = [drifts(first + second) for first, second in (rng.sample(folders, 2) for _ in range(trials))]
    shuffled = [drifts(rng.sample(folder, len(folder))) for folder in rng.choices(folders, k=trials)]
    real = share(map(drifts, folders))
    return {"drift": {"joined_found": share(joined), "shuffled_found": share(shuffled), "real_flagged": real}}


def lazy_experiment(corpus: Corpus, threshold: float) -> Table:
    owners = {"corrects every wrong move": 1.0, "corrects half": 0.5}
    return {name: headline(replay(corpus, Blend(), threshold, corrects)) for name, corrects in owners.items()}
