"""Newton's method within bounds, for a few dozen weights. Loading scipy's optimisers would cost a daemon 27 MB."""

from typing import Protocol

import numpy as np

from athenad.model.classifier.counts import Array

MAX_STEPS = 50
MAX_HALVINGS = 20  # of a step that goes too far
CLOSE_ENOUGH = 1e-3  # what the loss may still have to fall by


class Loss(Protocol):
    def at(self, point: Array) -> float: ...

    def slope_and_curvature(self, point: Array) -> tuple[Array, Array]:
        """The curvature may be a rough one, but must be positive definite."""


def minimum(loss: Loss, start: Array, *, lowest: Array, highest: Array) -> Array:
    point = np.clip(start, lowest, highest)
    for _ in range(MAX_STEPS):
        slope, curvature = loss.slope_and_curvature(point)
        is_free = np.where(slope > 0, point > lowest, point < highest)  # no bound is in its way downhill
        step = np.zeros(len(point))
        step[is_free] = -np.linalg.solve(curvature[is_free][:, is_free], slope[is_free])
        if -(slope @ step) < CLOSE_ENOUGH:
            break
        here = loss.at(point)
        tries = (np.clip(point + step / 2**halvings, lowest, highest) for halvings in range(MAX_HALVINGS))
        lower = next((tried for tried in tries if loss.at(tried) < here), None)
        if lower is None:
            break
        point = lower
    return point
