"""Many messages' features side by side, so that numpy does the looping."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from athenad.model.classifier.counts import Array
from athenad.text.features import Features
from athenad.text.terms import Field, field_of

_WEIGHT_OF = {Field.TEXT: 1.0, Field.SUBJECT: 0.7, Field.SENDER: 0.5, Field.PEOPLE: 0.5}
FIELD_WEIGHTS = np.array([_WEIGHT_OF[field] for field in Field])
TINY = 1e-9  # added to a divisor that may be zero


class Trails(NamedTuple):
    """An item for each trail of each message."""

    trail: Array
    row: Array


class _Distinct(NamedTuple):
    vocabulary: Array
    column: Array


class _FieldOrder(NamedTuple):
    entries: Array  # sorted by field, then by message
    columns: Array  # of those entries
    starts: Array  # where each field of each message begins among them


class FeatureMatrix:
    """An *entry* is one term of one message, and a *row* is a message's index.

    `row`, `terms`, `counts`, `field`, `weights`, `column` and every argument named `values` have an item an entry.
    """

    def __init__(self, messages: Sequence[Features]) -> None:
        self.messages = messages
        self.size = len(messages)
        self.dates = np.array([message.date for message in messages], np.int64)
        lengths = [len(message.terms) for message in messages]
        self.starts = np.cumsum([0, *lengths])  # each message's first entry, then the end
        self.row = np.repeat(np.arange(self.size), lengths)
        self.terms = np.concatenate([message.terms for message in messages])
        self.counts = np.concatenate([message.counts for message in messages]).astype(np.int32)
        self.field = field_of(self.terms).astype(np.intp)

    @cached_property
    def weights(self) -> Array:
        """Log counts, each field brought to its own length, so that a long body cannot drown the subject."""
        damped = 1 + np.log(self.counts)
        field_lengths = np.sqrt(self.field_sums(damped**2))
        return damped / field_lengths[self.row, self.field] * FIELD_WEIGHTS[self.field]

    @property
    def vocabulary(self) -> Array:
        """The distinct terms, sorted."""
        return self._distinct.vocabulary

    @property
    def column(self) -> Array:
        """Each entry's index in the vocabulary."""
        return self._distinct.column

    @cached_property
    def trails(self) -> Trails:
        lengths = [len(message.trails) for message in self.messages]
        return Trails(
            trail=np.concatenate([message.trails for message in self.messages]),
            row=np.repeat(np.arange(self.size), lengths),
        )

    def sums(self, values: Array) -> Array:
        """By message."""
        return np.bincount(self.row, weights=values, minlength=self.size)

    def field_sums(self, values: Array) -> Array:
        """Messages by fields."""
        cell = self.row * len(Field) + self.field
        return np.bincount(cell, weights=values, minlength=self.size * len(Field)).reshape(self.size, len(Field))

    def unit(self, values: Array) -> Array:
        """The values, scaled so that each message's have length 1."""
        lengths = np.sqrt(self.sums(values**2)) + TINY
        return values / lengths[self.row]

    def sparse(self, values: Array) -> csr_array:
        """Messages by vocabulary."""
        return csr_array((values.astype(np.float32), self.column, self.starts), (self.size, len(self.vocabulary)))

    def by_field(self, values: Array, table: Array | csr_array) -> Array:
        """`sparse(values) @ table` for each field apart: fields by messages by the table's columns."""
        entries, columns, starts = self._field_order
        shape = (len(Field) * self.size, len(self.vocabulary))
        product = csr_array((values.astype(np.float32).take(entries), columns, starts), shape) @ table
        return (product.toarray() if isinstance(product, csr_array) else product).reshape(len(Field), self.size, -1)

    @cached_property
    def _distinct(self) -> _Distinct:
        return _Distinct(*np.unique(self.terms, return_inverse=True))

    @cached_property
    def _field_order(self) -> _FieldOrder:
        lengths = np.bincount(self.field * self.size + self.row, minlength=len(Field) * self.size)
        entries = self.field.astype(np.uint8).argsort(kind="stable")  # numpy sorts bytes in linear time
        return _FieldOrder(entries, self.column[entries], starts=np.cumsum(np.append(0, lengths)))
