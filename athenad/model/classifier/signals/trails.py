"""Signals from where mail with the same sender, subject, thread, list or address went."""

import math
from typing import NamedTuple

import numpy as np

from athenad.model.classifier.counts import Array, spans
from athenad.model.classifier.feature_matrix import FeatureMatrix
from athenad.model.classifier.keys import HOURS_A_DAY, LAST_HOUR, LAST_SLOT, TrailKey
from athenad.model.classifier.tables import Tables
from athenad.text.terms import Trail, kind_of

REACH = 50  # steps followed either way in time
NEAR_DAYS = 3  # a step's nearness falls slowly once it is further away than this
COMMONNESS_POWER = 4  # only a trail that most mail shares is discounted much
# Shares are taken as if this much more had gone nowhere, so that one message, or only old ones, prove little.
DOUBT = 1
DOUBT_LATELY = 0.02
SHARE_GAIN = 30  # the log of a share is about linear below one part in this many


class Steps(NamedTuple):
    """Learned mail that shares a trail with a message of the matrix: an item for each trail, hour and folder."""

    row: Array  # of the message in the matrix
    kind: Array  # a Trail
    slot: Array
    messages: Array
    days: Array  # before or after the message
    rarity: Array  # 0 for a trail that all mail shares, such as the owner's usual address


def steps(tables: Tables, matrix: FeatureMatrix, hour: Array) -> Steps:
    """`hour` is when each message is judged."""
    keys = tables.trails.keys
    trail, row = matrix.trails
    if not tables.has_kinds:
        is_followed = kind_of(trail) != Trail.KIND
        trail, row = trail[is_followed], row[is_followed]
    start = keys.searchsorted(TrailKey.pack(trail, hour=0, slot=0))
    now = keys.searchsorted(TrailKey.pack(trail, hour=hour[row], slot=0))
    end = keys.searchsorted(TrailKey.pack(trail, hour=LAST_HOUR, slot=LAST_SLOT), side="right")
    at, of_trail = spans(np.maximum(start, now - REACH), np.minimum(end, now + REACH))

    commonness = ((end - start) / max(len(tables.activity.keys), 1)).clip(0, 1)
    hours_apart = np.abs(TrailKey.hour(keys[at]).astype(np.int64) - hour[row[of_trail]].astype(np.int64))
    return Steps(
        row=row[of_trail],
        kind=kind_of(trail).astype(np.intp)[of_trail],
        slot=TrailKey.slot(keys[at]).astype(np.intp),
        messages=tables.trails.messages[at],
        days=hours_apart / HOURS_A_DAY,
        rarity=(1 - commonness**COMMONNESS_POWER)[of_trail],
    )


def signals(tables: Tables, matrix: FeatureMatrix, hour: Array) -> dict[str, Array]:
    found = steps(tables, matrix, hour)
    grid = _Grid(found, matrix.size, len(tables.folders))
    nearness = 1 / np.sqrt(1 + found.days / NEAR_DAYS)
    overall = grid.shares(found.messages, DOUBT)
    lately = grid.shares(found.messages * nearness**3, DOUBT_LATELY)
    by_kind = {
        "share": np.log1p(SHARE_GAIN * overall),
        "lately": np.log1p(SHARE_GAIN * lately),
        "nearest": grid.highest(nearness),
        "always": overall**3,  # next to nothing unless nearly all went there
    }
    return {
        f"same_{kind.name.lower()}_{measure}": values[kind] for kind in Trail for measure, values in by_kind.items()
    }


class _Grid:
    """Gathers a value for each step into kinds by messages by slots. A step counts as far as its trail is rare."""

    def __init__(self, found: Steps, messages: int, slots: int) -> None:
        self._steps = found
        self._messages = messages
        self._shape = (len(Trail), messages, slots)
        self._cell = np.ravel_multi_index((found.kind, found.row, found.slot), self._shape)

    def shares(self, amounts: Array, doubt: float) -> Array:
        """Each folder's share of the amounts."""
        parts = amounts * self._steps.rarity / (self._sums_over_folders(amounts) + doubt)
        shares = np.bincount(self._cell, weights=parts, minlength=math.prod(self._shape))
        return shares.astype(np.float32).reshape(self._shape)

    def highest(self, values: Array) -> Array:
        highest = np.zeros(math.prod(self._shape), np.float32)
        np.maximum.at(highest, self._cell, (values * self._steps.rarity).astype(np.float32))
        return highest.reshape(self._shape)

    def _sums_over_folders(self, amounts: Array) -> Array:
        """For each step, the sum over all steps of its kind and its message."""
        group = self._steps.kind * self._messages + self._steps.row
        return np.bincount(group, weights=amounts)[group]
