"""Finds mail that the model, with that mail left out, would clearly put elsewhere."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple, TypeVar

from athenad.model.classifier import blend
from athenad.model.classifier.counts import Array
from athenad.model.classifier.feature_matrix import FeatureMatrix
from athenad.model.classifier.ranking import Blend
from athenad.text.features import Lesson

T = TypeVar("T")

LEFT_OUT_SHARE = 0.02  # leaving a scattered few out together is far quicker than one by one, and as good
MIN_GROUPS = 4  # so that most of a folder's mail stays in while the rest is judged
MIN_FOLDER = 3
SAMPLE = 1500
PULL_TO_FILING_WEIGHTS = 100
NO_CHANCE = 1e-12  # keeps the odds finite
REPORT_ODDS = 10
REPORT_CERTAINTY = 0.3


class Suspect(NamedTuple):
    lesson: int  # its index
    folder: int  # where it seems to belong
    certainty: float
    odds: float  # that folder against its own, over the number of folders that a slip could have hit

    @property
    def strength(self) -> float:
        """A report is only as good as its suggestion, so doubt about where counts heavily."""
        return self.odds * self.certainty**4

    @property
    def worth_reporting(self) -> bool:
        return self.odds >= REPORT_ODDS and self.certainty >= REPORT_CERTAINTY


def spread(learned: Sequence[T]) -> Sequence[T]:
    """The sample for `hindsight`."""
    stride = max(1, math.ceil(len(learned) / SAMPLE))
    return learned[::stride]


def hindsight(model: Blend, sample: Sequence[Lesson]) -> Array:
    """Weights for judging learned mail. Unlike new mail it has neighbours on both sides in time, and they say more."""
    records = []
    for indices, matrix in _left_out(model, sample):
        found = model.signals(matrix)
        true_slots = model.tables.slots([sample[i] for i in indices])
        records.append(blend.record(found, model.scores(found), true_slots))
    if not records:
        return model.weights
    return blend.fit(blend.Record.join(records), prior=model.weights, pull=PULL_TO_FILING_WEIGHTS)


def suspects(model: Blend, weights: Array, lessons: Sequence[Lesson]) -> list[Suspect]:
    """Strongest first. The lessons must be learned ones."""
    tables = model.tables
    folders = tables.filled_folders  # counted before any mail is left out
    judge = Blend(tables, model.names)
    judge.weights = weights
    found = []
    for indices, matrix in _left_out(model, lessons):
        for i, chances in zip(indices, judge.chances(matrix), strict=True):
            own, best = tables.slot_of[lessons[i].folder], int(chances.argmax())
            if best != own and tables.sizes[own] >= MIN_FOLDER:
                odds = chances[best] / (chances[own] + NO_CHANCE) / folders
                found.append(Suspect(i, tables.folders[best], certainty=float(chances[best]), odds=float(odds)))
    return sorted(found, key=lambda suspect: -suspect.strength)


def _left_out(model: Blend, lessons: Sequence[Lesson]) -> Iterator[tuple[list[int], FeatureMatrix]]:
    """Indices of lessons and their matrix. The model is without them until the next is asked for."""
    group_size = max(1, int(model.tables.size * LEFT_OUT_SHARE))
    for group in _groups(lessons, group_size):
        with model.tables.without([lessons[i] for i in group]):
            if not model.knows_enough:
                continue
            indices = iter(group)
            for matrix in model.batches([lessons[i].features for i in group]):
                yield list(islice(indices, matrix.size)), matrix


def _groups(lessons: Sequence[Lesson], size: int) -> list[list[int]]:
    """Deals each folder's mail out in date order, so that a group takes no run of neighbours."""
    order = sorted(range(len(lessons)), key=lambda i: (lessons[i].folder, lessons[i].features.date))
    largest_folder = max(Counter(lesson.folder for lesson in lessons).values(), default=0)
    count = max(math.ceil(len(lessons) / size), min(MIN_GROUPS, largest_folder))
    return [order[start::count] for start in range(count)]
