"""Integer counts under sorted keys. Integers make removal exact; arrays keep millions of them small."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

STRETCH = 50_000  # rows that are moved at once
ROOM_TO_GROW = 2  # times the length; the system gives no memory for what is not yet written to


class Added(NamedTuple):
    """What one call of `Counts.add` did, for each distinct key."""

    keys: Array
    rows: Array  # valid until the table is compacted
    amounts: list[Array]  # by column


class Counts:
    """A row for each key. The first column counts messages, and a row without any is dropped."""

    def __init__(self, *, columns: int = 1, keep_zeros: bool = False) -> None:
        self.keys: Array = np.zeros(0, np.uint64)
        self.columns: list[Array] = [np.zeros(0, np.int32) for _ in range(columns)]
        self._keep_zeros = keep_zeros  # spares a large table being copied when mail is set aside for a moment

    @property
    def messages(self) -> Array:
        return self.columns[0]

    def messages_under(self, keys: Array) -> Array:
        """0 for a key that is not in the table."""
        rows = self.keys.searchsorted(keys)
        held = self._holds(rows, keys)
        found = np.zeros(len(keys), np.int32)
        found[held] = self.messages[rows[held]]
        return found

    def add(self, keys: Array, *amounts: Array) -> Added:
        """Takes an array of amounts for each column. Keys may repeat, in any order."""
        keys, sums = _sum_by_key(keys, amounts)
        rows = self._rows_for(keys)
        for column, added in zip(self.columns, sums, strict=True):
            column[rows] += added
        if not self._keep_zeros and not self.messages[rows].all():
            self.compact()
        return Added(keys, rows, sums)

    def compact(self) -> None:
        """Drops the rows without messages."""
        kept = self.messages != 0
        if kept.all():
            return
        self.keys = self.keys[kept]
        for i in range(len(self.columns)):  # one at a time, so that the table is never in memory twice
            self.columns[i] = self.columns[i][kept]

    def _rows_for(self, keys: Array) -> Array:
        """The row of each of the sorted, distinct keys. A new key is given one."""
        rows = self.keys.searchsorted(keys)
        is_new = ~self._holds(rows, keys)
        if is_new.any():
            rows += np.cumsum(is_new) - is_new  # each row moves down by the new rows before it
            self._open_rows(rows[is_new])
            self.keys[rows] = keys
        return rows

    def _holds(self, rows: Array, keys: Array) -> Array:
        if not len(self.keys):
            return np.zeros(len(keys), bool)
        return self.keys.take(rows, mode="clip") == keys

    def _open_rows(self, rows: Array) -> None:
        """Inserts rows of zeros, which end up at these positions."""
        is_old = np.ones(len(self.keys) + len(rows), bool)
        is_old[rows] = False
        self.keys = _spread_out(self.keys, is_old)
        for i in range(len(self.columns)):  # one at a time, as in `compact`
            self.columns[i] = _spread_out(self.columns[i], is_old)


def _spread_out(values: Array, is_taken: Array) -> Array:
    """The values where `is_taken`, and zeros between. They are moved in place, the last first, to need no copy."""
    wide, unmoved = _lengthened(values, len(is_taken)), len(values)
    for start in reversed(range(0, len(wide), STRETCH)):
        stretch, places = wide[start : start + STRETCH], is_taken[start : start + STRETCH]
        count = int(np.count_nonzero(places))
        moving = wide[unmoved - count : unmoved].copy()
        stretch[:] = 0
        stretch[places] = moving
        unmoved -= count
    return wide


def _lengthened(values: Array, length: int) -> Array:
    """A column that has grown before is the start of a longer array, which it goes on into."""
    room = values.base
    if not isinstance(room, np.ndarray) or len(room) < length:
        room = np.empty(ROOM_TO_GROW * length, values.dtype)
        room[: len(values)] = values
    return room[:length]


def _sum_by_key(keys: Array, amounts: tuple[Array, ...]) -> tuple[Array, list[Array]]:
    """The distinct keys in order, and each array of amounts summed under them."""
    order = keys.argsort()
    keys = keys[order]
    starts_a_run = np.ones(len(keys), bool)
    starts_a_run[1:] = keys[1:] != keys[:-1]
    starts = np.flatnonzero(starts_a_run)
    keys = keys[starts]
    return keys, [np.add.reduceat(amount[order], starts, dtype=np.int32) for amount in amounts]


def spans(starts: Array, ends: Array) -> tuple[Array, Array]:
    """Every position in the half-open ranges, and which range each belongs to.

    For the ranges 2..4 and 7..10, that is [2, 3, 7, 8, 9] and [0, 0, 1, 1, 1].
    """
    lengths = ends - starts
    owner = np.repeat(np.arange(len(starts)), lengths)
    starts_in_result = np.cumsum(lengths) - lengths
    return np.arange(len(owner)) + np.repeat(starts - starts_in_result, lengths), owner
