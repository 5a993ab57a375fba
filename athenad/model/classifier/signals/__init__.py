"""What speaks for each folder, for each message. Every signal is an array of messages by slots.

The shipped weights are fitted to the signals exactly as they are: after changing a constant in this package, run
scripts/fit_default_weights.py.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from athenad.model.classifier.counts import Array
from athenad.model.classifier.feature_matrix import FeatureMatrix
from athenad.model.classifier.signals import activity, names, terms, trails
from athenad.model.classifier.tables import Tables

WORTH_A_THREAD = 5000  # messages times folders

Signals = dict[str, Array]  # by the names in default_weights.py


def signals(tables: Tables, folder_names: Sequence[str], matrix: FeatureMatrix) -> Signals:
    """`folder_names` are by slot."""
    if matrix.size * len(folder_names) < WORTH_A_THREAD:
        return terms.signals(tables, matrix) | _beside_terms(tables, folder_names, matrix)
    with ThreadPoolExecutor(max_workers=1) as second_core:  # numpy mostly works without the interpreter's lock
        others = second_core.submit(_beside_terms, tables, folder_names, matrix)
        return terms.signals(tables, matrix) | others.result()


def _beside_terms(tables: Tables, folder_names: Sequence[str], matrix: FeatureMatrix) -> Signals:
    hour = activity.present(tables, matrix)
    name_index = names.index(tuple(folder_names))
    return {
        **trails.signals(tables, matrix, hour),
        **activity.signals(tables, hour, name_index.relatives),
        **names.signals(matrix, name_index),
    }
