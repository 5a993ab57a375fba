"""What speaks for each folder, for each message. Every signal is an array of messages by slots.

The shipped weights are fitted to the signals exactly as they are: after changing a constant in this package, run
scripts/fit_default_weights.py.
"""

from collections.abc import Sequence

from athenad.model.classifier.counts import Array
from athenad.model.classifier.feature_matrix import FeatureMatrix
from athenad.model.classifier.signals import activity, names, terms, trails
from athenad.model.classifier.tables import Tables

Signals = dict[str, Array]  # by the names in default_weights.py


def signals(tables: Tables, folder_names: Sequence[str], matrix: FeatureMatrix) -> Signals:
    """`folder_names` are by slot."""
    hour = activity.present(tables, matrix)
    name_index = names.index(tuple(folder_names))
    return {
        **terms.signals(tables, matrix),
        **trails.signals(tables, matrix, hour),
        **activity.signals(tables, hour, name_index.relatives),
        **names.signals(matrix, name_index),
    }
