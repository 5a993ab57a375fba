"""What speaks for each folder, for each message. Every signal is an array of messages by slots."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from athenad.model import bayes
from athenad.model.batch import Batch
from athenad.model.counts import Array, spans
from athenad.model.tables import LAST_HOUR, MAX_FOLDERS, SLOT_BITS, WEIGHT_UNIT, Tables, hours
from athenad.text.features import TERM_MASK, TRAIL_SHIFT, Field, Trail
from athenad.text.hashing import hashes
from athenad.text.words import STOP_WORDS, words

Signals = dict[str, Array]

TRAIL_REACH = 50  # steps followed either way in time
ACTIVITY_DAYS = (2, 10, 60)
LONGEST_LULL_HOURS = 72  # a longer gap since the last filing says nothing more


class Steps(NamedTuple):
    """Learned messages that share a trail with a message of the batch."""

    row: Array
    kind: Array
    slot: Array
    messages: Array
    days: Array
    rarity: Array  # 0 for a trail that all mail shares, such as the owner's usual address


def signals(tables: Tables, names: Sequence[str], batch: Batch) -> Signals:
    hour = present(tables, batch)
    named = _Names.of(tuple(names))
    return {
        **_of_terms(tables, batch),
        **_of_trails(tables, batch, hour),
        **_of_activity(tables, hour, named),
        **_of_names(batch, named),
    }


def present(tables: Tables, batch: Batch) -> Array:
    """The hour that each message is judged at: its own, but never long after everything learned."""
    latest = int((tables.activity.keys & LAST_HOUR).max(initial=0))
    return np.minimum(hours(batch.dates), min(latest + LONGEST_LULL_HOURS, LAST_HOUR))


def steps(tables: Tables, batch: Batch, hour: Array) -> Steps:
    trails, owner = batch.trails
    keys, first = tables.trails.keys, trails.astype(np.uint64) << 32
    start, end = keys.searchsorted(first), keys.searchsorted(first | 0xFFFFFFFF, "right")
    now = keys.searchsorted(first | hour[owner] << SLOT_BITS)
    at, trail = spans(np.maximum(start, now - TRAIL_REACH), np.minimum(end, now + TRAIL_REACH))
    then = (keys[at] >> SLOT_BITS & LAST_HOUR).astype(np.int64)
    return Steps(
        row=owner[trail],
        kind=(trails >> TRAIL_SHIFT).astype(np.intp)[trail],
        slot=(keys[at] & MAX_FOLDERS - 1).astype(np.intp),
        messages=tables.trails.columns[0][at],
        days=np.abs(then - hour[owner[trail]].astype(np.int64)) / 24,
        rarity=(1 - ((end - start) / max(len(tables.activity.keys), 1)).clip(0, 1) ** 4)[trail],
    )


def _of_terms(tables: Tables, batch: Batch) -> Signals:
    rows, rarity = tables.rows(batch), tables.rarity(batch)
    sizes, _, weight, squared = tables.totals
    scores = bayes.log_scores(tables, batch, rows, bayes.PAPER)
    length = np.sqrt(batch.sums(batch.counts * bayes.PAPER.field_weights[batch.field]) + 1)[:, None]
    found = {"bayes": -np.log1p(np.minimum((scores.max(1, keepdims=True) - scores) / length, 1e3))}

    centroids = rows.dense(rows.weight)
    likeness = batch.by_field(batch.unit(batch.weights * rarity**2), centroids)
    found["cosine"] = likeness.sum(0) / (np.sqrt(squared) / WEIGHT_UNIT + 1e-9)
    found["cosine_against_best"] = found["cosine"] / (found["cosine"].max(1, keepdims=True) + 1e-9)

    # How much likelier the terms are in the folder than in all mail, small folders pulled toward all mail.
    overall = (np.bincount(rows.term, rows.weight, rows.shape[0]) + 1e-4) / (weight.sum() / WEIGHT_UNIT + 1)
    shares = batch.matrix(batch.weights / batch.sums(batch.weights)[batch.row])
    lift = shares @ rows.dense(np.log1p(rows.weight / (100 * overall[rows.term])))
    found["lift"] = lift - np.log1p(weight / WEIGHT_UNIT / 100)

    # Each term votes for where its messages went; the most one-sided term gets a say of its own.
    went = rows.docs / (np.bincount(rows.term, rows.docs, rows.shape[0]).astype(np.float32) + 1)[rows.term]
    emphasis = (batch.weights * rarity) ** 2
    emphasis /= batch.field_sums(emphasis)[batch.row, batch.field] + 1e-9
    votes = batch.by_field(emphasis, rows.dense(went))
    telling = batch.by_field(np.ones(len(emphasis)), rows.dense(np.where(went > 0.02, went, 0) ** 8)) ** 0.25
    typical = batch.by_field(np.sqrt(emphasis), rows.dense(rows.docs / (sizes[rows.slot] + 2)))
    for field in Field:
        name = field.name.lower()
        found[f"{name}_votes"] = np.log1p(100 * votes[field])
        found[f"{name}_telling"] = telling[field]
        found[f"{name}_typical"] = np.sqrt(typical[field])
    return found


def _of_trails(tables: Tables, batch: Batch, hour: Array) -> Signals:
    step = steps(tables, batch, hour)
    shape = (len(Trail), batch.size, len(tables.folders))
    cell = np.ravel_multi_index((step.kind, step.row, step.slot), shape)
    nearness = 1 / np.sqrt(1 + step.days / 3)

    def shares(amounts: Array, doubt: float) -> Array:
        sums = np.bincount(step.kind * batch.size + step.row, amounts, shape[0] * shape[1]) + doubt
        part = amounts * step.rarity / sums[step.kind * batch.size + step.row]
        return np.bincount(cell, part, int(np.prod(shape))).astype(np.float32).reshape(shape)

    overall, lately = shares(step.messages, 1), shares(step.messages * nearness**3, 0.02)
    nearest = np.zeros(shape, np.float32)
    np.maximum.at(nearest.reshape(-1), cell, (nearness * step.rarity).astype(np.float32))
    measures = {
        "share": np.log1p(30 * overall),
        "lately": np.log1p(30 * lately),
        "nearest": nearest,
        "always": overall**3,
    }
    return {f"same_{kind.name.lower()}_{name}": values[kind] for kind in Trail for name, values in measures.items()}


def _of_activity(tables: Tables, hour: Array, named: "_Names") -> Signals:
    moments, moment_of = np.unique(hour.astype(np.int64) // 6 * 6, return_inverse=True)
    keys = tables.activity.keys.astype(np.int64)
    before = np.append(0, np.cumsum(tables.activity.columns[0]))
    first = np.arange(len(tables.folders), dtype=np.int64) << 32
    now = first + moments[:, None]

    def within(days: int) -> Array:
        return before[keys.searchsorted(now + days * 24)] - before[keys.searchsorted(now - days * 24)]

    def log_share(counts: Array, of: Array) -> Array:
        return np.log((counts + 0.1) / (of.sum(1, keepdims=True) + 1))

    counts = {days: (within(days) + within(days // 2) + within(days * 2)) / 3 for days in ACTIVITY_DAYS}
    found = {f"busy_{days}_days": log_share(count, count) for days, count in counts.items()}
    found["busy_relatives"] = log_share(counts[10] + counts[10] @ named.relatives, counts[10])
    at = keys.searchsorted(now)
    gap = np.minimum(np.abs(keys.take(at - 1, mode="clip") - now), np.abs(keys.take(at, mode="clip") - now))
    found["idle"] = np.log1p(np.minimum(gap / 24, 1000))
    oldest = keys.take(keys.searchsorted(first), mode="clip")
    found["age"] = np.log1p(np.clip((now - oldest) / 24, 0, 365))
    found["size"] = np.broadcast_to(np.log((tables.sizes + 0.5) / tables.size), now.shape)
    found["newness"] = np.broadcast_to(1 / np.maximum(tables.sizes, 1), now.shape)
    return {name: values[moment_of] for name, values in found.items()}


class _Names(NamedTuple):
    terms: Array  # sorted
    shares: csr_array  # terms by slots: how much of the folder's name the term is
    relatives: csr_array  # slots by slots: a parent or another word of the path in common

    @staticmethod
    @lru_cache(4)
    def of(names: tuple[str, ...]) -> "_Names":
        spelled = [sorted(set(words(name)) - STOP_WORDS) for name in names]
        uses = Counter(word for name in spelled for word in name)
        worth = {
            word: np.log1p(len(names) / count) for word, count in uses.items() if count <= max(1, 0.8 * len(names))
        }
        cells = [
            (form, slot, worth[word] / sum(worth.get(other, 0) for other in name))
            for slot, name in enumerate(spelled)
            for word in filter(worth.__contains__, name)
            for form in (word, word[:-1] if word.endswith(b"s") and len(word) > 2 else word + b"s")
        ]
        slots, parts = np.array([cell[1:] for cell in cells]).reshape(-1, 2).T
        terms, row = np.unique(np.array(hashes([cell[0] for cell in cells]), np.uint32), return_inverse=True)
        shares = csr_array((parts, (row, slots.astype(np.intp))), (len(terms), len(names)))
        related = (shares.T @ shares > 0).astype(np.float32)
        related.setdiag(0)
        return _Names(terms, shares, related)


def _of_names(batch: Batch, named: _Names) -> Signals:
    word = batch.vocabulary & TERM_MASK
    matching = np.flatnonzero(np.isin(word, named.terms))
    table = np.zeros((len(word), named.shares.shape[1]), np.float32)
    table[matching] = named.shares[named.terms.searchsorted(word[matching])].toarray()
    shares = np.minimum(batch.by_field(np.ones(len(batch.terms)), table), 1)
    found = {f"name_in_{field.name.lower()}": shares[field] for field in (Field.TEXT, Field.SUBJECT, Field.SENDER)}
    return found | {"name_stressed": np.sqrt(batch.by_field(batch.weights, table)[Field.TEXT])}
