"""Finds mail that the model, with that mail left out, would clearly put elsewhere."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from athenad.model.classifier import Classifier
from athenad.text.features import Lesson

LEFT_OUT_SHARE = 0.02  # leaving a scattered few out together is far quicker than one by one, and as good
MIN_FOLDER = 3
REPORT_ODDS = 25
REPORT_CERTAINTY = 0.3


class Suspect(NamedTuple):
    lesson: int  # its index
    folder: int  # where it seems to belong
    certainty: float
    odds: float  # that folder against its own, over the number of folders that a slip could have hit

    @property
    def worth_reporting(self) -> bool:
        return self.odds >= REPORT_ODDS and self.certainty >= REPORT_CERTAINTY


def suspects(model: Classifier, lessons: Sequence[Lesson]) -> list[Suspect]:
    """Most certain first. The lessons must be learned ones."""
    tables, found = model.tables, []
    slot = {folder: i for i, folder in enumerate(tables.folders)}
    folders = np.count_nonzero(tables.sizes)
    for group in _groups(lessons, max(1, int(tables.size * LEFT_OUT_SHARE))):
        with tables.without([lessons[i] for i in group]):
            if not model.knows_enough:
                continue
            chances = np.vstack([model.chances(batch) for batch in model.batches([lessons[i].features for i in group])])
            for i, row in zip(group, chances, strict=True):
                own, best = slot[lessons[i].folder], int(row.argmax())
                if best != own and tables.sizes[own] >= MIN_FOLDER:
                    found.append(
                        Suspect(
                            i, tables.folders[best], float(row[best]), float(row[best] / (row[own] + 1e-12) / folders)
                        )
                    )
    return sorted(found, key=lambda suspect: -suspect.odds)


def _groups(lessons: Sequence[Lesson], size: int) -> list[list[int]]:
    """Deals each folder's mail out in date order, so that a group takes no run of neighbours."""
    order = sorted(range(len(lessons)), key=lambda i: (lessons[i].folder, lessons[i].features.date))
    count = max(-(-len(order) // size), min(4, max(Counter(one.folder for one in lessons).values(), default=0)))
    return [order[start::count] for start in range(count)]
