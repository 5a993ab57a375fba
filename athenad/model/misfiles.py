"""Finds mail that the model, with that mail left out, would clearly put elsewhere."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple, TypeVar

import numpy as np

from athenad.model import blend
from athenad.model.batch import Batch
from athenad.model.classifier import Blend
from athenad.model.counts import Array
from athenad.text.features import Lesson

T = TypeVar("T")

LEFT_OUT_SHARE = 0.02  # leaving a scattered few out together is far quicker than one by one, and as good
MIN_FOLDER = 3
SAMPLE = 1500
PULL_TO_FILING_WEIGHTS = 100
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
    return learned[:: -(-len(learned) // SAMPLE) or 1]


def hindsight(model: Blend, sample: Sequence[Lesson]) -> Array:
    """Weights for judging learned mail. Unlike new mail it has neighbours on both sides in time, and they say more."""
    slot = {folder: i for i, folder in enumerate(model.tables.folders)}
    records = []
    for rows, batch in _left_out(model, sample):
        found = model.signals(batch)
        scored = blend.scores(found, model.weights, model.tables.sizes > 0)
        records.append(blend.record(found, scored, np.array([slot[sample[i].folder] for i in rows])))
    return blend.fit(blend.Record.join(records), model.weights, PULL_TO_FILING_WEIGHTS) if records else model.weights


def suspects(model: Blend, weights: Array, lessons: Sequence[Lesson]) -> list[Suspect]:
    """Most certain first. The lessons must be learned ones."""
    tables, found = model.tables, []
    slot = {folder: i for i, folder in enumerate(tables.folders)}
    folders = np.count_nonzero(tables.sizes)
    judge = Blend(tables, model.names)
    judge.weights = weights
    for rows, batch in _left_out(model, lessons):
        for i, chances in zip(rows, judge.chances(batch), strict=True):
            own, best = slot[lessons[i].folder], int(chances.argmax())
            if best != own and tables.sizes[own] >= MIN_FOLDER:
                odds = chances[best] / (chances[own] + 1e-12) / folders
                found.append(Suspect(i, tables.folders[best], float(chances[best]), float(odds)))
    return sorted(found, key=lambda suspect: -suspect.strength)


def _left_out(model: Blend, lessons: Sequence[Lesson]) -> Iterator[tuple[list[int], Batch]]:
    """Indices of lessons and their batch. The model is without them until the next is asked for."""
    for group in _groups(lessons, max(1, int(model.tables.size * LEFT_OUT_SHARE))):
        with model.tables.without([lessons[i] for i in group]):
            rows = iter(group)
            for batch in model.batches([lessons[i].features for i in group] if model.knows_enough else []):
                yield list(islice(rows, batch.size)), batch


def _groups(lessons: Sequence[Lesson], size: int) -> list[list[int]]:
    """Deals each folder's mail out in date order, so that a group takes no run of neighbours."""
    order = sorted(range(len(lessons)), key=lambda i: (lessons[i].folder, lessons[i].features.date))
    count = max(-(-len(order) // size), min(4, max(Counter(one.folder for one in lessons).values(), default=0)))
    return [order[start::count] for start in range(count)]
