"""From what a workflow has selected to a batch in the journal, and on to what came of it."""

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field, replace

from athenad.domain.cards import Promised
from athenad.domain.folders import Folder, parents
from athenad.domain.mail import Place
from athenad.domain.moves.batches import BATCHES, Batch, BatchFolder
from athenad.domain.plan import UNASKED, Move, Plan, Reason, Verdict
from athenad.domain.wording import count
from athenad.workflows import results
from athenad.workflows.batches import gate
from athenad.workflows.view import View

FIRST_OF_A_FOLDER = 30


@dataclass(frozen=True, kw_only=True)
class Selection:
    """All that one kind of batch has to say. The gate then decides what it gets."""

    sources: Sequence[Folder]
    paths: Mapping[int, str]  # by message, where it is to go; the best samples come first
    guesses: Mapping[int, Verdict] = field(default_factory=dict)  # the owner saw too little of these to learn from
    confirmed: Set[int] = frozenset()  # messages whose folder the owner chose one by one
    senders: Mapping[str, list[str]] = field(default_factory=dict)  # by path, the keys of those that it adopts
    counted_at: float | None = None  # if `paths` may hold mail that came after the owner was given a count
    adding_to: int | None = None  # a batch whose undo is to take this back too


def filings(view: View, selection: Selection) -> dict[Place, str]:
    """What would move now, and where."""
    sources = {source.id for source in selection.sources}
    asked_for = {one.message for one in view.store.journal.under_way(selection.paths) if one.reason not in UNASKED}
    copies = view.store.places.of(message for message in selection.paths if message not in asked_for)
    paths = {copy: selection.paths[copy.message] for own in copies.values() for copy in own if copy.folder in sources}
    admitted = gate.admitted(view, paths, confirmed=selection.confirmed, counted_at=selection.counted_at)
    return {place: paths[place] for place in admitted}


def start(view: View, selection: Selection, promise: Sequence[Promised] = ()) -> Plan:
    """Empty if nothing is left to move. The `promise` is that of the card that was starred."""
    paths = filings(view, selection)
    if not paths:
        return Plan()
    earlier = view.store.notes.get(BATCHES.of(selection.adding_to)) if selection.adding_to else None
    number = selection.adding_to if selection.adding_to and earlier else view.store.journal.unused_batch()
    batch = _recorded(view, selection, paths, earlier)
    if promise:  # an earlier step has told how it went
        so_far = {one.path: one.moves for one in view.store.journal.targets_of_batch(number)}
        batch = replace(batch, promised=dict(Counter(so_far) + Counter(dict(promise))))
    plan = Plan.noting(BATCHES.of(number), batch)
    for place in _in_order(paths):
        guess = selection.guesses.get(place.message)
        plan.moves.append(Move(place, paths[place], Reason.BATCH, guess.certainty if guess else None, number))
        plan.verdicts += [guess] if guess else []
    return plan


def follow_up(view: View) -> Plan:
    """Notes the folders that batches have made or lost, and what came of those that are over."""
    plan = Plan()
    for number, batch in view.batches.items():
        folders = _folders_now(view, batch)
        if batch.filed is None and not view.store.journal.is_running(number):
            plan += _close(view, number, replace(batch, folders=[one for one in folders if one.id is not None]))
        elif folders != batch.folders:
            plan += Plan.noting(BATCHES.of(number), replace(batch, folders=folders))
    return plan


def withdraw_adoptions(view: View, keys: Set[str]) -> Plan:
    plan = Plan()
    for number, batch in view.batches.items():
        folders = [replace(one, senders=[key for key in one.senders if key not in keys]) for one in batch.folders]
        if folders != batch.folders:
            plan += Plan.noting(BATCHES.of(number), replace(batch, folders=folders))
    return plan


def sources_of(view: View, batch: Batch) -> str:
    return " and ".join(filter(None, map(view.path, batch.sources)))


def what_was_left_out(batch: Batch) -> list[str]:
    left_out = 0 if batch.filed is None else batch.size - batch.filed
    why = "you had moved or starred the message, a rule or a hold kept it, or its folder was gone"
    return [f"Not moved: {count(left_out)}. When the turn of each came, {why}."] if left_out else []


def how_it_differed(view: View, number: int, batch: Batch) -> list[str]:
    """From what its card said, by folder."""
    if batch.filed is None or not batch.promised:
        return []
    now_called, said = {one.path: view.path(one.id) for one in batch.folders}, Counter[str]()
    for path, messages in batch.promised.items():
        said[now_called.get(path) or path] += messages
    done = Counter(
        {view.path(one.folder) or one.path: one.moves for one in view.store.journal.targets_of_batch(number)}
    )
    return [
        f"{path}: {count(done[path])}, where the card said {said[path]:,}"
        for path in done | said
        if done[path] != said[path]
    ]


def _folders_now(view: View, batch: Batch) -> list[BatchFolder]:
    """One that is gone is dropped, since a later folder of its name gets its id, but is the owner's own."""
    folders = []
    for one in batch.folders:
        if found := one.among(view.folders):
            folders.append(replace(one, id=found.id))
        elif one.id is None:  # it is still to be made
            folders.append(one)
    return folders


def _close(view: View, number: int, batch: Batch) -> Plan:
    """Its result is its undo card. If it has nothing to undo, that must not leave the owner without a word."""
    journal = view.store.journal
    batch = replace(batch, filed=sum(target.moves for target in journal.targets_of_batch(number)))
    plan, left_out = Plan.noting(BATCHES.of(number), batch), what_was_left_out(batch)
    if left_out and not journal.can_undo(number, view.folders.being_read):
        subject = f"Filing from {sources_of(view, batch)} has stopped"
        plan += results.report(view, f"batch:{number}", subject, *left_out, folder=view.path(batch.sources[0]))
    return plan


def _recorded(view: View, selection: Selection, paths: Mapping[Place, str], earlier: Batch | None) -> Batch:
    folders = list(earlier.folders) if earlier else []
    known = {found.path for one in folders if (found := one.among(view.folders))}
    new_parents = {
        above for path in set(paths.values()) for above in parents(path) if above not in view.folders.by_path
    }
    for path in sorted(new_parents.union(paths.values()) - known):
        folder, senders = view.folders.holding_mail_at(path), selection.senders.get(path, [])
        is_new = path not in view.folders.by_path
        folders.append(BatchFolder(path=path, id=folder.id if folder else None, is_new=is_new, senders=senders))
    return Batch(
        at=view.now,
        sources=[source for source, _ in Counter(place.folder for place in paths).most_common()],
        folders=folders,
        size=len(paths) + (earlier.size if earlier else 0),
        confirmed=sorted(selection.confirmed),
    )


def _in_order(paths: Mapping[Place, str]) -> list[Place]:
    """A few for every folder, so that all are soon learned. Then folder by folder, which takes the fewest commands.

    Each folder gets its mail in the order in which it lay, since some clients list mail as it arrived.
    """
    seen, is_later = Counter[str](), {}
    for place in sorted(paths):
        seen[paths[place]] += 1
        is_later[place] = seen[paths[place]] > FIRST_OF_A_FOLDER
    return sorted(is_later, key=lambda place: (is_later[place], paths[place]))
