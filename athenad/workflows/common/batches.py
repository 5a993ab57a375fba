"""Many moves that the owner approves at once, and that one card undoes."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from athenad.domain.folders import Folders
from athenad.domain.mail import Place
from athenad.domain.notes import Notes
from athenad.domain.plan import UNASKED, Move, Plan, Reason
from athenad.workflows.view import View

FIRST_OF_A_FOLDER = 30


@dataclass(frozen=True)
class Batch:
    source: int
    counts: dict[str, int]  # by the folder that they went to; until it is over, the journal tells
    made: list[str]  # those of the folders that did not exist before
    at: float
    other_sources: list[int] = field(default_factory=list)
    made_ids: list[int] | None = None  # None until it is over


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
    moves = [
        Move(place, wanted[place], Reason.BATCH, certainties.get(place.message), number) for place in _in_order(wanted)
    ]

    made_before = made_by(earlier, view.folders) if earlier else []
    made = [path for path in dict.fromkeys(wanted.values()) if path not in view.folders.by_path] + made_before
    source, *others = (folder for folder, _ in Counter(place.folder for place in wanted).most_common())
    batch = Batch(source, counts={}, made=made, at=view.now, other_sources=others)
    return Plan(moves=moves) + Plan.noting(BATCHES.of(number), batch)


def made_by(batch: Batch, folders: Folders) -> list[str]:
    """The paths that its new folders have now."""
    if batch.made_ids is None:
        return batch.made
    return [folder.path for folder in map(folders.get, batch.made_ids) if folder]


def counts(view: View, number: int, batch: Batch) -> dict[str, int]:
    """Until it is over, a move can still be refused or overtaken."""
    return view.store.journal.counts_of_batch(number) if batch.made_ids is None else batch.counts


def close_finished(view: View) -> Plan:
    """Notes what came of each."""
    plan, open_batches = Plan(), {n: one for n, one in view.store.notes.all(BATCHES).items() if one.made_ids is None}
    under_way = {entry.batch for entry in view.store.journal.under_way()} if open_batches else set()
    for number in open_batches.keys() - under_way:
        batch = open_batches[number]
        entries = view.store.journal.of_batch(number)
        made = {entry.target for entry in entries if entry.target and entry.target_path in batch.made}
        made |= {view.folders.by_path[path].id for path in batch.made if path in view.folders.by_path}
        plan += Plan.noting(
            BATCHES.of(number), replace(batch, counts=counts(view, number, batch), made_ids=sorted(made))
        )
    return plan


def _in_order(paths: Mapping[Place, str]) -> list[Place]:
    """A few for every folder, so that all are soon learned. Then folder by folder, which takes the fewest commands."""
    seen, is_later = Counter[str](), {}
    for place, path in paths.items():
        seen[path] += 1
        is_later[place] = seen[path] > FIRST_OF_A_FOLDER
    return sorted(paths, key=lambda place: (is_later[place], paths[place]))
