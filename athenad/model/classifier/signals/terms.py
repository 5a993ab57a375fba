"""Signals from a message's terms: how much it reads like each folder's mail."""

import numpy as np

from athenad.model.classifier import bayes
from athenad.model.classifier.counts import Array
from athenad.model.classifier.feature_matrix import TINY, FeatureMatrix
from athenad.model.classifier.tables import WEIGHT_UNIT, Cells, Tables
from athenad.text.terms import Field

MAX_BAYES_DEFICIT = 1e3  # reached by empty folders
UNSEEN_WEIGHT = 1e-4  # of a term that no learned mail has
PULL_TO_ALL_MAIL = 100  # each folder is judged as if it held this weight of average mail as well
VOTE_GAIN = 100  # the log of the votes is about linear below one part in this many
MIN_TELLING_SHARE = 0.02
TELLING_POWER = 8  # so high that the largest share dominates a sum
TELLING_ROOT = 0.25  # brings that sum back to about the square of the share


def signals(tables: Tables, matrix: FeatureMatrix) -> dict[str, Array]:
    cells, rarity = tables.cells(matrix), tables.rarity(matrix)
    cosine = _cosine(tables, matrix, cells, rarity)
    found = {
        "bayes": _bayes(tables, matrix, cells),
        "cosine": cosine,
        "cosine_against_best": cosine / (cosine.max(axis=1, keepdims=True) + TINY),
        "lift": _lift(tables, matrix, cells),
    }
    went, emphasis = _where_terms_went(cells), _emphasis(matrix, rarity)
    by_field = {
        "votes": _votes(matrix, cells, went, emphasis),
        "telling": _most_telling(matrix, cells, went),
        "typical": _typical(tables, matrix, cells, emphasis),
    }
    for measure, values in by_field.items():
        for field in Field:
            found[f"{field.name.lower()}_{measure}"] = values[field]
    return found


def _bayes(tables: Tables, matrix: FeatureMatrix, cells: Cells) -> Array:
    """How far Naive Bayes puts the folder behind its best. Its odds grow wildly with length, so they are tamed."""
    scores = bayes.log_scores(tables, matrix, cells, bayes.PAPER)
    length = matrix.sums(matrix.counts * bayes.PAPER.field_weights[matrix.field])
    deficit = (scores.max(axis=1, keepdims=True) - scores) / np.sqrt(length + 1)[:, None]
    return -np.log1p(np.minimum(deficit, MAX_BAYES_DEFICIT))


def _cosine(tables: Tables, matrix: FeatureMatrix, cells: Cells, rarity: Array) -> Array:
    """To the folder's centroid. Centroids are stored without rarity, so the message carries it for both."""
    products = matrix.by_field(matrix.unit(matrix.weights * rarity**2), cells.dense(cells.weight))
    centroid_lengths = np.sqrt(tables.totals.squared_weight) / WEIGHT_UNIT
    return products.sum(axis=0) / (centroid_lengths + TINY)


def _lift(tables: Tables, matrix: FeatureMatrix, cells: Cells) -> Array:
    """The mean log of how much likelier the terms are in the folder than in all mail."""
    folder_weights = tables.totals.weight
    share_of_all_mail = (cells.sums(cells.weight) + UNSEEN_WEIGHT) / float(folder_weights.sum() / WEIGHT_UNIT + 1)
    share_of_message = matrix.sparse(matrix.weights / matrix.sums(matrix.weights)[matrix.row])
    gains = cells.dense(np.log1p(cells.weight / (PULL_TO_ALL_MAIL * share_of_all_mail).take(cells.term)))
    cost_of_size = np.log1p(folder_weights / WEIGHT_UNIT / PULL_TO_ALL_MAIL)
    return share_of_message @ gains - cost_of_size


def _where_terms_went(cells: Cells) -> Array:
    """For each cell, the share of the term's messages that went to the folder, as if one more had gone nowhere."""
    messages = cells.sums(cells.messages) + 1
    return cells.messages / messages.take(cells.term)


def _emphasis(matrix: FeatureMatrix, rarity: Array) -> Array:
    """Each entry's share of its field. Rare and repeated terms have the most."""
    emphasis = (matrix.weights * rarity) ** 2
    emphasis /= matrix.field_sums(emphasis)[matrix.row, matrix.field] + TINY
    return emphasis


def _votes(matrix: FeatureMatrix, cells: Cells, went: Array, emphasis: Array) -> Array:
    """Each term votes for where its messages went."""
    return np.log1p(VOTE_GAIN * matrix.by_field(emphasis, cells.dense(went)))


def _most_telling(matrix: FeatureMatrix, cells: Cells, went: Array) -> Array:
    """The most one-sided term gets a say of its own. A sum of powers stands in for the slower maximum."""
    powers = np.power(went, TELLING_POWER, where=went > MIN_TELLING_SHARE, out=np.zeros_like(went))
    return matrix.by_field(np.ones(len(matrix.terms)), cells.dense(powers)) ** TELLING_ROOT


def _typical(tables: Tables, matrix: FeatureMatrix, cells: Cells, emphasis: Array) -> Array:
    """How much of the folder's mail has the terms, as if it held two more messages without them."""
    share_of_folder = cells.messages / (tables.sizes + 2).astype(np.float32).take(cells.slot)
    return np.sqrt(matrix.by_field(np.sqrt(emphasis), cells.dense(share_of_folder)))
