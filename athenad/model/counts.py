"""Integer counts under sorted keys. Integers make removal exact; arrays keep millions of them small."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class Counts:
    def __init__(self, columns: int, keep_zeros: bool = False) -> None:
        self.keys: Array = np.zeros(0, np.uint64)
        self.columns: list[Array] = [np.zeros(0, np.int32) for _ in range(columns)]
        self._keep_zeros = keep_zeros  # spares a large table being copied when mail is set aside for a moment

    def add(self, keys: Array, *amounts: Array) -> tuple[Array, Array, list[Array]]:
        """Returns the distinct keys, their rows, and what was added to each column there."""
        order = keys.argsort()
        keys = keys[order]
        starts = np.flatnonzero(np.diff(keys, prepend=~keys[:1]))
        keys = keys[starts]
        sums = [np.add.reduceat(amount[order], starts, dtype=np.int32) for amount in amounts]
        rows = self.keys.searchsorted(keys)
        new = ~self._holds(rows, keys)
        if new.any():
            rows += np.cumsum(new) - new
            self._open_rows(rows[new])
            self.keys[rows] = keys
        for column, added in zip(self.columns, sums, strict=True):
            column[rows] += added
        if not self._keep_zeros and not self.columns[0][rows].all():
            self.compact()
        return keys, rows, sums

    def compact(self) -> None:
        if not (kept := self.columns[0] != 0).all():
            self.keys = self.keys[kept]
            for i in range(len(self.columns)):
                self.columns[i] = self.columns[i][kept]

    def get(self, keys: Array) -> Array:
        rows = self.keys.searchsorted(keys)
        held = self._holds(rows, keys)
        found = np.zeros(len(keys), np.int32)
        found[held] = self.columns[0][rows[held]]
        return found

    def _holds(self, rows: Array, keys: Array) -> Array:
        return self.keys.take(rows, mode="clip") == keys if len(self.keys) else np.zeros(len(keys), bool)

    def _open_rows(self, rows: Array) -> None:
        old = np.ones(len(self.keys) + len(rows), bool)
        old[rows] = False

        def widened(values: Array) -> Array:
            wide = np.zeros(len(old), values.dtype)
            wide[old] = values
            return wide

        self.keys = widened(self.keys)
        for i in range(len(self.columns)):  # one at a time, so that the table is never in memory twice
            self.columns[i] = widened(self.columns[i])


def spans(starts: Array, ends: Array) -> tuple[Array, Array]:
    """Every position in the half-open ranges, and which range each belongs to."""
    lengths = ends - starts
    owner = np.repeat(np.arange(len(starts)), lengths)
    return np.arange(len(owner)) + (starts - np.cumsum(lengths) + lengths)[owner], owner
