"""Signals from the folders alone: how busy, how old and how large each is at the time of a message."""

import numpy as np
from scipy.sparse import csr_array

from athenad.model.classifier.counts import Array
from athenad.model.classifier.feature_matrix import FeatureMatrix
from athenad.model.classifier.keys import HOURS_A_DAY, LAST_HOUR, ActivityKey, hours
from athenad.model.classifier.tables import Tables

LONGEST_LULL_HOURS = 72  # a longer gap since the last filing says nothing more
MOMENT_HOURS = 6  # messages this close in time share their signals, which saves work
BUSY_DAYS = (2, 10, 60)
RELATIVES_DAYS = 10  # one of BUSY_DAYS
MAX_IDLE_DAYS = 1000
MAX_AGE_DAYS = 365


def present(tables: Tables, matrix: FeatureMatrix) -> Array:
    """The hour that each message is judged at: its own, but never long after everything learned."""
    latest = int(ActivityKey.hour(tables.activity.keys).max(initial=0))
    return np.minimum(hours(matrix.dates), min(latest + LONGEST_LULL_HOURS, LAST_HOUR))


def signals(tables: Tables, hour: Array, relatives: csr_array) -> dict[str, Array]:
    """`hour` is when each message is judged, and `relatives` says which slots are related to which."""
    rounded_down = hour.astype(np.int64) // MOMENT_HOURS * MOMENT_HOURS
    moments, moment_of_message = np.unique(rounded_down, return_inverse=True)
    timeline = _Timeline(tables, moments)

    busy = {days: timeline.messages_around(days) for days in BUSY_DAYS}
    found = {f"busy_{days}_days": _log_share(messages, of=messages) for days, messages in busy.items()}
    own = busy[RELATIVES_DAYS]
    found["busy_relatives"] = _log_share(own + own @ relatives, of=own)
    found["idle"] = np.log1p(np.minimum(timeline.days_to_nearest(), MAX_IDLE_DAYS))
    found["age"] = np.log1p(np.clip(timeline.days_since_first(), 0, MAX_AGE_DAYS))

    shape = (len(moments), len(tables.folders))
    found["size"] = np.broadcast_to(np.log((tables.sizes + 0.5) / tables.size), shape)
    found["newness"] = np.broadcast_to(1 / np.maximum(tables.sizes, 1), shape)
    return {name: values.astype(np.float32)[moment_of_message] for name, values in found.items()}


def _log_share(messages: Array, of: Array) -> Array:
    """Smoothed, so that a folder without any has a finite log."""
    return np.log((messages + 0.1) / (of.sum(axis=1, keepdims=True) + 1))


class _Timeline:
    """When each folder had mail, seen from some moments. Every answer is moments by slots."""

    def __init__(self, tables: Tables, moments: Array) -> None:
        self._keys = tables.activity.keys.view(np.int64)  # signed, since they are subtracted
        self._messages_before = np.append(0, np.cumsum(tables.activity.messages))
        self._slots = np.arange(len(tables.folders), dtype=np.int64)
        self._now = ActivityKey.pack(self._slots, hour=moments[:, None])

    def messages_around(self, days: int) -> Array:
        """The mean of three windows, so that a message fades out rather than drops out."""
        return (self._messages_within(days) + self._messages_within(days // 2) + self._messages_within(days * 2)) / 3

    def days_to_nearest(self) -> Array:
        following = self._rows_at(self._now)
        since_previous = np.abs(self._keys.take(following - 1, mode="clip") - self._now)
        until_following = np.abs(self._keys.take(following, mode="clip") - self._now)
        return np.minimum(since_previous, until_following) / HOURS_A_DAY

    def days_since_first(self) -> Array:
        first = self._keys.searchsorted(ActivityKey.pack(self._slots, hour=0))
        return (self._now - self._keys.take(first, mode="clip")) / HOURS_A_DAY

    def _messages_within(self, days: int) -> Array:
        start = self._rows_at(self._now - days * HOURS_A_DAY)
        end = self._rows_at(self._now + days * HOURS_A_DAY)
        return self._messages_before[end] - self._messages_before[start]

    def _rows_at(self, keys: Array) -> Array:
        """Searched a slot at a time, since that is the keys' own order and stays in the processor's cache."""
        return np.ascontiguousarray(self._keys.searchsorted(keys.T).T)
