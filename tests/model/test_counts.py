"""A table of counts is a Counter, however it grows and shrinks."""

from collections import Counter
from unittest.mock import patch

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from athenad.model.classifier import counts


@given(st.lists(st.dictionaries(st.integers(0, 40), st.integers(-1, 2), min_size=1), max_size=8))
def test_rows_are_moved_in_place_without_loss(changes):
    table, expected = counts.Counts(), Counter()
    with patch.object(counts, "STRETCH", 3):
        for change in changes:
            table.add(np.array(list(change), np.uint64), np.array(list(change.values()), np.int32))
            expected.update(change)
    rows = zip(table.keys.tolist(), table.messages.tolist(), strict=True)
    assert list(rows) == sorted((key, count) for key, count in expected.items() if count)
