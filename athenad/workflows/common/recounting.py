"""When a card's count of the waiting mail is worth making again. That reads all of it, and may take a new card."""

from collections.abc import Sequence
from dataclasses import dataclass

from athenad.domain.clock import has_passed
from athenad.domain.folders import Folder
from athenad.domain.mail import DAY, HOUR
from athenad.domain.shared_notes import LESSONS_CHANGED
from athenad.workflows.common.bases import checksum, footing, timing_basis
from athenad.workflows.view import View

LARGE_CHANGE = 0.25  # of the folders' size
SMALL_CHANGE_SECONDS = 6 * HOUR  # how long a count stands after any other
FEW = 500  # messages, which are counted at each connection too


@dataclass(frozen=True)
class Counted:
    """How things stood at a count. All but `at` is known without reading any mail."""

    at: float
    size: int
    basis: str  # of the settings, the rules and the batches
    details: str


def as_it_stands(view: View, folders: Sequence[Folder]) -> Counted:
    statuses = [folder.status for folder in folders]
    return Counted(
        at=view.now,
        size=sum(status.messages for status in statuses),
        basis=checksum(footing(view), timing_basis(view), view.settings, view.finished_batches),
        details=checksum(statuses, view.store.notes.get(LESSONS_CHANGED), len(view.dismissed)),
    )


def is_due(view: View, last: Counted | None, present: Counted, *, least_change: int = 1) -> bool:
    if last is None or last.basis != present.basis:
        return True
    if abs(present.size - last.size) >= max(least_change, LARGE_CHANGE * last.size):
        return True
    if present.size <= FEW and last.at < (view.connected_at or 0):
        return True
    stands_for = DAY if last.details == present.details else SMALL_CHANGE_SECONDS
    return has_passed(stands_for, since=last.at, now=view.now)
