"""What a suggestion rests on. Certainty only says that the other folders fit worse; this says whether its own fits."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from athenad.model.classifier.counts import Array
from athenad.model.classifier.feature_matrix import FeatureMatrix
from athenad.model.classifier.ranking import Classifier
from athenad.model.classifier.signals import activity, trails
from athenad.model.classifier.tables import Tables
from athenad.text.features import Lesson
from athenad.text.terms import Field, Trail

FEW_WORDS = 10
# A trail leads to a folder if this many of its messages, and this share of them, went there.
MIN_TRAIL_MESSAGES, MIN_TRAIL_SHARE = 2, 0.8
# A word is typical of a folder if this many of its messages have it, and this many times as often as other mail.
MIN_WORD_MESSAGES, MIN_WORD_RATIO = 2, 2
# A message reads like a folder if this many of its words, and this share of them, are typical.
MIN_TYPICAL_WORDS, MIN_TYPICAL_SHARE = 6, 0.5


class Backing(NamedTuple):
    is_short: bool
    is_strong: bool  # its list or thread leads to the folder; or its sender does, and it reads like the folder


def backings(model: Classifier, suggested: Sequence[Lesson]) -> list[Backing]:
    """For each message with its suggested folder."""
    found: list[Backing] = []
    if not suggested:
        return found
    for matrix in model.batches([message for message, _ in suggested]):
        done = len(found)
        found += _backings(model.tables, matrix, model.tables.slots(suggested[done : done + matrix.size]))
    return found


def _backings(tables: Tables, matrix: FeatureMatrix, slots: Array) -> list[Backing]:
    lengths = matrix.field_sums(np.ones(len(matrix.terms)))
    words, has_subject = lengths[:, Field.TEXT], lengths[:, Field.SUBJECT] > 0
    typical = _typical_words(tables, matrix, slots)
    leads_there = _trails_that_lead_there(tables, matrix, slots)

    is_usual_notice = leads_there[Trail.SERIES] & has_subject  # such as an alert, which may be very short
    reads_like_it = (typical >= MIN_TYPICAL_SHARE * words) & ((typical >= MIN_TYPICAL_WORDS) | is_usual_notice)
    is_strong = leads_there[Trail.LIST] | leads_there[Trail.REFERENCES] | (leads_there[Trail.SENDER] & reads_like_it)
    return list(map(Backing, (words < FEW_WORDS).tolist(), is_strong.tolist()))


def _trails_that_lead_there(tables: Tables, matrix: FeatureMatrix, slots: Array) -> dict[Trail, Array]:
    """For each kind, an answer by message. A new sender has no trail, so it leads nowhere."""
    steps = trails.steps(tables, matrix, activity.present(tables, matrix))
    went_there = steps.slot == slots[steps.row]

    def leads_there(kind: Trail) -> Array:
        messages = steps.messages * (steps.kind == kind)
        anywhere = np.bincount(steps.row, weights=messages, minlength=matrix.size)
        there = np.bincount(steps.row, weights=messages * went_there, minlength=matrix.size)
        return (there >= MIN_TRAIL_MESSAGES) & (there >= MIN_TRAIL_SHARE * anywhere)

    return {kind: leads_there(kind) for kind in Trail}


def _typical_words(tables: Tables, matrix: FeatureMatrix, slots: Array) -> Array:
    """How many each message has. The sender's and recipients' terms would make any note look typical."""
    cells, slot = tables.cells(matrix), slots[matrix.row]
    there = cells.dense(cells.messages)[matrix.column, slot]
    elsewhere = cells.sums(cells.messages)[matrix.column] - there
    share_there = there / (tables.sizes[slot] + 1)
    share_elsewhere = (elsewhere + 0.5) / (tables.size - tables.sizes[slot] + 1)
    is_typical = (there >= MIN_WORD_MESSAGES) & (share_there > MIN_WORD_RATIO * share_elsewhere)
    return matrix.sums(is_typical & (matrix.field == Field.TEXT))
