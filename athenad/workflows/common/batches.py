"""Many moves that the owner approves at once, and that one card undoes."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from athenad.domain.mail import Place
from athenad.domain.notes import Notes
from athenad.domain.plan import UNASKED, Move, Plan, Reason
from athenad.workflows.view import View


@dataclass(frozen=True)
class Batch:
    source: int
    counts: dict[str, int]  # by the folder that they went to
    made: list[str]  # those of the folders that did not exist before
    at: float
    other_sources: list[int] = field(default_factory=list)


BATCHES = Notes[int, Batch]("batch", Batch)  # by number; kept until it is undone, as the journal allows at any age


def file(
    view: View, paths: Mapping[Place, str], *, adding_to: int | None = None, certainties: Mapping[int, float] = {}
) -> Plan:
    """Empty if nothing is left to move. A message with a certainty is the model's guess, and is learned as one."""
    journal = view.store.journal
    asked_for = {entry.message for entry in journal.under_way() if entry.reason not in UNASKED}
    wanted = {place: path for place, path in paths.items() if place.message not in asked_for}
    if not wanted:
        return Plan()
    earlier = view.store.notes.get(BATCHES.of(adding_to)) if adding_to else None
    number = adding_to if adding_to and earlier else journal.unused_batch()
    moves = [Move(place, path, Reason.BATCH, certainties.get(place.message), number) for place, path in wanted.items()]

    counts = Counter(wanted.values()) + Counter(earlier.counts if earlier else {})
    made = [path for path in counts if path not in view.folders.by_path or (earlier and path in earlier.made)]
    source, *others = (folder for folder, _ in Counter(place.folder for place in wanted).most_common())
    batch = Batch(source, dict(counts.most_common()), made, view.now, others)
    return Plan(moves=moves) + Plan.noting(BATCHES.of(number), batch)
