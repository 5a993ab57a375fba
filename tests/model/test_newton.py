"""The weights that are fitted are those that scipy would find."""

import numpy as np
import pytest
from scipy.optimize import minimize

from athenad.model.classifier import newton


class Logistic:
    def __init__(self, rng):
        self.signals = rng.normal(size=(200, 8)) @ rng.normal(size=(8, 8)) + rng.normal(size=8)

    def at(self, point):
        return np.logaddexp(0, -self.signals @ point).sum() + point @ point / 2

    def slope_and_curvature(self, point):
        missed = (1 - np.tanh(self.signals @ point / 2)) / 2
        return point - missed @ self.signals, self.signals.T * (missed * (1 - missed)) @ self.signals + np.eye(8)


@pytest.mark.parametrize("seed", range(10))
def test_with_weights_that_are_free_not_negative_and_held(seed):
    rng = np.random.default_rng(seed)
    loss, start = Logistic(rng), rng.normal(size=8)
    lowest, highest = np.array([-np.inf] * 2 + [0] * 5 + [0.5]), np.array([np.inf] * 7 + [0.5])
    found = newton.minimum(loss, start, lowest=lowest, highest=highest)
    assert np.all((lowest <= found) & (found <= highest))
    assert loss.at(found) == pytest.approx(minimize(loss.at, start, bounds=np.c_[lowest, highest]).fun, abs=0.01)
