"""Everything that is learned: counts that a message can be added to and subtracted from exactly."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple, Self

import numpy as np

from athenad.domain.errors import NeedsOwner
from athenad.domain.mail import HOUR
from athenad.model.batch import Batch
from athenad.model.counts import Array, Counts, spans
from athenad.text.features import Lesson

SLOT_BITS, HOUR_BITS = 12, 20
MAX_FOLDERS, LAST_HOUR = 1 << SLOT_BITS, (1 << HOUR_BITS) - 1
WEIGHT_UNIT = 1024  # weights are summed in fixed point
LEARN_BATCH = 3000


class Rows(NamedTuple):
    """The cells of the term table for a batch's vocabulary: an item for each term and folder that met."""

    term: Array
    slot: Array
    docs: Array
    uses: Array
    weight: Array
    shape: tuple[int, int]

    def dense(self, values: Array) -> Array:
        table = np.zeros(self.shape, np.float32)
        table[self.term, self.slot] = values
        return table


def hours(dates: Array) -> Array:
    return np.clip(dates // HOUR, 0, LAST_HOUR).astype(np.uint64)


class Tables:
    """Folders are numbered by *slot* here; `folders[slot]` is the caller's id."""

    def __init__(self) -> None:
        self.folders: list[int] = []
        self.terms = Counts(3, keep_zeros=True)  # (term, slot): messages, count, weight
        self.vocabulary = Counts(1)  # term: messages
        self.trails = Counts(1)  # (trail, hour, slot): messages
        self.activity = Counts(1)  # (slot, hour): messages
        self.totals: Array = np.zeros((4, 0), np.int64)  # by slot: messages, count, weight, squared weight

    @property
    def sizes(self) -> Array:
        return self.totals[0]

    @property
    def size(self) -> int:
        return int(self.sizes.sum())

    def add(self, lessons: Sequence[Lesson], sign: int = 1) -> None:
        for start in range(0, len(lessons), LEARN_BATCH):
            part = lessons[start : start + LEARN_BATCH]
            self._add(Batch([lesson.features for lesson in part]), self._slots(part), sign)

    def remove(self, lessons: Sequence[Lesson]) -> None:
        self.add(lessons, -1)

    @contextmanager
    def without(self, lessons: Sequence[Lesson]) -> Iterator[None]:
        self.remove(lessons)
        try:
            yield
        finally:
            self.add(lessons)

    def rarity(self, batch: Batch) -> Array:
        """The idf of each entry."""
        return np.log((self.size + 1) / (self.vocabulary.get(batch.vocabulary) + 0.5))[batch.column]

    def rows(self, batch: Batch) -> Rows:
        first = batch.vocabulary.astype(np.uint64) << SLOT_BITS
        keys = self.terms.keys
        at, term = spans(keys.searchsorted(first), keys.searchsorted(first + MAX_FOLDERS))
        docs, count, weight = (column[at].astype(np.float32) for column in self.terms.columns)
        slot = (keys[at] & MAX_FOLDERS - 1).astype(np.intp)
        shape = (len(first), len(self.folders))
        return Rows(term, slot, docs, count, weight / WEIGHT_UNIT, shape)

    def digest(self) -> str:
        """Equal for equal counts, whatever order the folders were met in."""
        self.terms.compact()
        ids = np.array(self.folders, np.uint64)
        rank = np.zeros(len(ids), np.uint64)
        used = np.flatnonzero(self.sizes)[np.argsort(ids[self.sizes != 0])]
        rank[used] = np.arange(len(used))
        digest = hashlib.sha256(ids[used].tobytes() + self.totals[:, used].tobytes())
        for counts, shift in ((self.terms, 0), (self.trails, 0), (self.activity, 32), (self.vocabulary, None)):
            keys = counts.keys
            if shift is not None:
                slots = keys >> shift & MAX_FOLDERS - 1
                keys = keys ^ (slots ^ rank[slots]) << shift
            order = keys.argsort()
            for values in (keys, *counts.columns):
                digest.update(values[order].tobytes())
        return digest.hexdigest()

    def arrays(self) -> dict[str, Array]:
        self.terms.compact()
        arrays = {"folders": np.array(self.folders, np.int64), "totals": self.totals}
        for name, counts in self._counts().items():
            arrays |= {name: counts.keys} | {f"{name}{i}": column for i, column in enumerate(counts.columns)}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        tables = cls()
        tables.folders, tables.totals = arrays["folders"].tolist(), arrays["totals"]
        for name, counts in tables._counts().items():
            counts.keys, counts.columns = (arrays[name], [arrays[f"{name}{i}"] for i in range(len(counts.columns))])
        return tables

    def _counts(self) -> dict[str, Counts]:
        return {"terms": self.terms, "vocabulary": self.vocabulary, "trails": self.trails, "activity": self.activity}

    def _slots(self, lessons: Sequence[Lesson]) -> Array:
        new = sorted({lesson.folder for lesson in lessons}.difference(self.folders))
        if len(self.folders) + len(new) > MAX_FOLDERS:
            raise NeedsOwner(f"At most {MAX_FOLDERS} folders can be learned. List some in folders.exclude.")
        self.folders += new
        self.totals = np.pad(self.totals, ((0, 0), (0, len(new))))
        slot = {folder: i for i, folder in enumerate(self.folders)}
        return np.array([slot[lesson.folder] for lesson in lessons], np.uint64)

    def _add(self, batch: Batch, slots: Array, sign: int) -> None:
        def signs(like: Array) -> Array:
            return np.full(len(like), sign, np.int32)

        hour, terms = hours(batch.dates), batch.terms.astype(np.uint64)
        weights = np.rint(batch.weights * WEIGHT_UNIT).astype(np.int32)
        keys, rows, (docs, count, weight) = self.terms.add(
            terms << SLOT_BITS | slots[batch.row], signs(terms), sign * batch.counts, sign * weights
        )
        self.vocabulary.add(keys >> SLOT_BITS, docs)
        trails, owner = batch.trails
        self.trails.add(trails.astype(np.uint64) << 32 | hour[owner] << SLOT_BITS | slots[owner], signs(trails))
        self.activity.add(slots << 32 | hour, signs(slots))

        slot, now = (keys & MAX_FOLDERS - 1).astype(np.intp), self.terms.columns[2][rows].astype(np.int64)
        np.add.at(self.totals[0], slots.astype(np.intp), sign)
        for total, added in zip(self.totals[1:], (count, weight, now**2 - (now - weight) ** 2), strict=True):
            np.add.at(total, slot, added.astype(np.int64))
