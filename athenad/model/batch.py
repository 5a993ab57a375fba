"""Many messages' features side by side, so that numpy does the looping."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from athenad.model.counts import Array
from athenad.text.features import FIELD_SHIFT, Features, Field

FIELD_WEIGHTS = np.array([1.0, 0.7, 0.5, 0.5])


class Batch:
    """An *entry* is one term of one message."""

    def __init__(self, messages: Sequence[Features]) -> None:
        self.messages = messages
        self.size = len(messages)
        lengths = [len(message.terms) for message in messages]
        self.starts = np.cumsum([0, *lengths])
        self.row = np.repeat(np.arange(self.size), lengths)
        self.terms = np.concatenate([message.terms for message in messages])
        self.counts = np.concatenate([message.counts for message in messages]).astype(np.int32)
        self.field = (self.terms >> FIELD_SHIFT).astype(np.intp)
        self.dates = np.array([message.date for message in messages], np.int64)

    @cached_property
    def weights(self) -> Array:
        """Log counts, each field brought to its own length, so that a long body cannot drown the subject."""
        damped = 1 + np.log(self.counts)
        return damped / np.sqrt(self.field_sums(damped**2))[self.row, self.field] * FIELD_WEIGHTS[self.field]

    @cached_property
    def _distinct(self) -> tuple[Array, Array]:
        return np.unique(self.terms, return_inverse=True)

    @property
    def vocabulary(self) -> Array:
        return self._distinct[0]

    @property
    def column(self) -> Array:
        """Each entry's index in the vocabulary."""
        return self._distinct[1]

    @cached_property
    def trails(self) -> tuple[Array, Array]:
        """All trails, and the message that each belongs to."""
        rows = np.repeat(np.arange(self.size), [len(message.trails) for message in self.messages])
        return np.concatenate([message.trails for message in self.messages]), rows

    def sums(self, values: Array) -> Array:
        return np.bincount(self.row, values, self.size)

    def field_sums(self, values: Array) -> Array:
        return np.bincount(self.row * len(Field) + self.field, values, self.size * len(Field)).reshape(self.size, -1)

    def unit(self, values: Array) -> Array:
        return values / (np.sqrt(self.sums(values**2)) + 1e-9)[self.row]

    def matrix(self, values: Array) -> csr_array:
        """Messages by vocabulary."""
        return csr_array((values.astype(np.float32), self.column, self.starts), (self.size, len(self.vocabulary)))

    def by_field(self, values: Array, table: Array) -> Array:
        """`matrix(values) @ table` for each field apart: fields by messages by the table's columns."""
        order, starts = self._field_order
        shape = (len(Field) * self.size, len(self.vocabulary))
        split = csr_array((values[order].astype(np.float32), self.column[order], starts), shape)
        return (split @ table).reshape(len(Field), self.size, -1)

    @cached_property
    def _field_order(self) -> tuple[Array, Array]:
        lengths = np.bincount(self.field * self.size + self.row, minlength=len(Field) * self.size)
        return self.field.astype(np.uint8).argsort(kind="stable"), np.cumsum(np.append(0, lengths))
