"""Everything that is learned: counts that a message can be added to and subtracted from exactly.

Three things are counted of a term: the *messages* that have it, its *uses* in them, and its *weight*, the sum of
its `FeatureMatrix.weights`.
"""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self, TypeVar

import numpy as np

from athenad.domain.errors import NeedsOwner
from athenad.model.classifier.counts import Array, Counts, spans
from athenad.model.classifier.feature_matrix import FeatureMatrix
from athenad.model.classifier.keys import LAST_SLOT, MAX_FOLDERS, ActivityKey, TermKey, TrailKey, hours
from athenad.text.features import Lesson

T = TypeVar("T")

WEIGHT_UNIT = 1024  # weights are summed in fixed point
MIN_LEARN_BATCH = 1500
LEARN_BATCH_SHARE = 0.02  # of all that is learned


class TermCounts(Counts):
    def __init__(self) -> None:
        super().__init__(columns=3, keep_zeros=True)

    @property
    def uses(self) -> Array:
        return self.columns[1]

    @property
    def weight(self) -> Array:
        return self.columns[2]


class Totals(NamedTuple):
    """By slot. Weights are in fixed point."""

    messages: Array
    uses: Array
    weight: Array
    squared_weight: Array  # the squared length of the folder's centroid


@dataclass(frozen=True)
class Cells:
    """The term table for a matrix's vocabulary: an item for each term and folder that met.

    There may be a million, so what is worked out for each is kept to float32.
    """

    term: Array  # an index into the vocabulary
    slot: Array
    messages: Array
    uses: Array
    weight: Array  # no longer in fixed point
    term_count: int
    slot_count: int

    def dense(self, values: Array) -> Array:
        """Vocabulary by slots, from a value for each cell."""
        table = np.zeros(self.term_count * self.slot_count, np.float32)
        table[self._position] = values
        return table.reshape(self.term_count, self.slot_count)

    def sums(self, values: Array) -> Array:
        """By term, over all folders."""
        return np.bincount(self.term, weights=values, minlength=self.term_count).astype(np.float32)

    @cached_property
    def _position(self) -> Array:
        return self.term * self.slot_count + self.slot


class Tables:
    """Folders are numbered by *slot* here; `folders[slot]` is the caller's id, and `slot_of` leads back."""

    def __init__(self) -> None:
        self.folders: list[int] = []
        self.slot_of: dict[int, int] = {}
        self.terms = TermCounts()  # under a TermKey
        self.vocabulary = Counts()  # under a term
        self.trails = Counts()  # under a TrailKey
        self.activity = Counts()  # under an ActivityKey
        self.changes = 0  # how often mail has been added or removed
        self.has_kinds = True  # in all folders; if not, a kind's trail leads only to those that were read again first
        self.totals = Totals(*(np.zeros(0, np.int64) for _ in Totals._fields))

    @property
    def sizes(self) -> Array:
        """Messages by slot. A folder keeps its slot when it is emptied."""
        return self.totals.messages

    @property
    def size(self) -> int:
        return int(self.sizes.sum())

    @property
    def filled_folders(self) -> int:
        return int(np.count_nonzero(self.sizes))

    def slots(self, lessons: Sequence[Lesson]) -> Array:
        return np.array([self.slot_of[lesson.folder] for lesson in lessons], np.intp)

    def rarity(self, matrix: FeatureMatrix) -> Array:
        """The idf of each entry."""
        messages = self.vocabulary.messages_under(matrix.vocabulary)
        return np.log((self.size + 1) / (messages + 0.5))[matrix.column]

    def cells(self, matrix: FeatureMatrix) -> Cells:
        keys = self.terms.keys
        starts = keys.searchsorted(TermKey.pack(matrix.vocabulary, slot=0))
        ends = keys.searchsorted(TermKey.pack(matrix.vocabulary, slot=LAST_SLOT), side="right")
        rows, term = spans(starts, ends)
        return Cells(
            term=term,
            slot=TermKey.slot(keys.take(rows)).astype(np.intp),
            messages=self.terms.messages.take(rows).astype(np.float32),
            uses=self.terms.uses.take(rows).astype(np.float32),
            weight=self.terms.weight.take(rows).astype(np.float32) / WEIGHT_UNIT,
            term_count=len(matrix.vocabulary),
            slot_count=len(self.folders),
        )

    def in_chunks(self, lessons: Sequence[T]) -> Iterator[Sequence[T]]:
        """As many as are best learned at once. Each chunk copies the tables, so with a fixed size the work would grow
        as the square of the mailbox. Larger ones take more memory."""
        size = max(MIN_LEARN_BATCH, int(LEARN_BATCH_SHARE * (self.size + len(lessons))))
        return (lessons[start : start + size] for start in range(0, len(lessons), size))

    def add(self, lessons: Sequence[Lesson], sign: int = 1) -> None:
        """With a `sign` of -1, subtracts them."""
        for part in self.in_chunks(lessons):
            self.changes += 1
            self._open_slots({lesson.folder for lesson in part})
            matrix, slots = FeatureMatrix([lesson.features for lesson in part]), self.slots(part).astype(np.uint64)
            self._add_terms(matrix, slots, sign)
            self._add_messages(matrix, slots, sign)

    def remove(self, lessons: Sequence[Lesson]) -> None:
        self.add(lessons, sign=-1)

    @contextmanager
    def without(self, lessons: Sequence[Lesson]) -> Iterator[None]:
        self.remove(lessons)
        try:
            yield
        finally:
            self.add(lessons)

    def _open_slots(self, folders: set[int]) -> None:
        new = sorted(folder for folder in folders if folder not in self.slot_of)
        if not new:
            return
        if len(self.folders) + len(new) > MAX_FOLDERS:
            raise NeedsOwner(f"At most {MAX_FOLDERS} folders can be learned. List some in folders.exclude.")
        self._set_folders(self.folders + new)
        self.totals = Totals(*(np.append(total, np.zeros(len(new), np.int64)) for total in self.totals))

    def _set_folders(self, folders: list[int]) -> None:
        self.folders = folders
        self.slot_of = {folder: slot for slot, folder in enumerate(folders)}

    def _add_terms(self, matrix: FeatureMatrix, slots: Array, sign: int) -> None:
        fixed_point = np.rint(matrix.weights * WEIGHT_UNIT).astype(np.int32)
        keys = TermKey.pack(matrix.terms, slots[matrix.row])
        added = self.terms.add(keys, _one_each(keys, sign), sign * matrix.counts, sign * fixed_point)
        messages, uses, weight = added.amounts
        self.vocabulary.add(TermKey.term(added.keys), messages)

        slot = TermKey.slot(added.keys).astype(np.intp)
        weight_after = self.terms.weight[added.rows].astype(np.int64)
        weight_before = weight_after - weight
        np.add.at(self.totals.uses, slot, uses.astype(np.int64))
        np.add.at(self.totals.weight, slot, weight.astype(np.int64))
        np.add.at(self.totals.squared_weight, slot, weight_after**2 - weight_before**2)

    def _add_messages(self, matrix: FeatureMatrix, slots: Array, sign: int) -> None:
        hour = hours(matrix.dates)
        trail, row = matrix.trails
        self.trails.add(TrailKey.pack(trail, hour[row], slots[row]), _one_each(trail, sign))
        self.activity.add(ActivityKey.pack(slots, hour), _one_each(slots, sign))
        np.add.at(self.totals.messages, slots.astype(np.intp), sign)

    def digest(self) -> str:
        """Equal for equal counts, whatever order the folders were met in."""
        self.terms.compact()
        # Slots depend on that order, so the folders that have mail are renumbered in the order of their ids.
        ids = np.array(self.folders, np.uint64)
        filled = np.flatnonzero(self.sizes)
        filled = filled[np.argsort(ids[filled])]
        new_slots = np.zeros(len(ids), np.uint64)
        new_slots[filled] = np.arange(len(filled))
        digest = hashlib.sha256(ids[filled].tobytes() + np.array(self.totals)[:, filled].tobytes())

        def include(counts: Counts, keys: Array) -> None:
            order = keys.argsort()
            for values in (keys, *counts.columns):
                digest.update(values[order].tobytes())

        include(self.terms, TermKey.renumbered(self.terms.keys, new_slots))
        include(self.trails, TrailKey.renumbered(self.trails.keys, new_slots))
        include(self.activity, ActivityKey.renumbered(self.activity.keys, new_slots))
        include(self.vocabulary, self.vocabulary.keys)
        return digest.hexdigest()

    def arrays(self) -> dict[str, Array]:
        """For a snapshot: a table's keys go under its name, and its columns under `name0`, `name1` and so on."""
        self.terms.compact()
        arrays = {"folders": np.array(self.folders, np.int64), "totals": np.array(self.totals)}
        for name, counts in self._counts_by_name().items():
            arrays[name] = counts.keys
            for i, column in enumerate(counts.columns):
                arrays[f"{name}{i}"] = column
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        tables = cls()
        tables._set_folders(arrays["folders"].tolist())
        tables.totals = Totals(*arrays["totals"])
        for name, counts in tables._counts_by_name().items():
            counts.keys = arrays[name]
            counts.columns = [arrays[f"{name}{i}"] for i in range(len(counts.columns))]
        return tables

    def _counts_by_name(self) -> dict[str, Counts]:
        return {"terms": self.terms, "vocabulary": self.vocabulary, "trails": self.trails, "activity": self.activity}


def _one_each(items: Array, sign: int) -> Array:
    return np.full(len(items), sign, np.int32)
