"""When mail may move unasked. The router makes a Timing, and `store.verdicts.due` finds the mail that meets it."""

from dataclasses import dataclass
from typing import NamedTuple

from athenad.domain.mail import Place


@dataclass(frozen=True, kw_only=True)
class Timing:
    """For one folder. Only mail that arrived there by itself, and that the owner has not touched, ever moves."""

    arrived_by: float | None  # later arrivals wait; None if nothing moves
    unsure_to: str | None  # where the mail goes that the model is unsure of; None if it stays


class Waiting(NamedTuple):
    """Unsorted mail that needs a verdict or a move."""

    place: Place
    may_move: bool
    is_new: bool  # it has no verdict yet
