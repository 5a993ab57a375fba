"""Takes moves back. An undo is noted first and then seen through, since its moves may still be on their way."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from athenad.domain.clock import horizon
from athenad.domain.folders import ARCHIVES, INBOX, NEVER_A_TARGET, Folders, Role
from athenad.domain.mail import Place
from athenad.domain.moves.batches import BATCHES, BatchFolder
from athenad.domain.notes import Notes
from athenad.domain.plan import UNASKED, Entry, Move, Plan, Progress, Reason
from athenad.domain.shared_notes import FINISHED_FOLDERS
from athenad.domain.wording import count
from athenad.workflows import results
from athenad.workflows.view import View

# Some clients list mail as it arrived, so the newest has to return last. That takes up to a command a message.
RETURNED_BY_DATE = 1000


@dataclass(frozen=True, kw_only=True)
class ResultWording:
    """How its card is to put it."""

    whereto: str  # such as " to the inbox"
    folder: str = ""
    lines: list[str] = field(default_factory=list)  # to end with


@dataclass(frozen=True, kw_only=True)
class Undo:
    entries: list[int]  # the moves that it takes back
    result: ResultWording | None = None  # None for a command, which tells that itself
    is_of_a_batch: bool = False
    made: list[BatchFolder] = field(default_factory=list)  # new mail that followed into these goes back too
    made_at: float = 0
    tried: list[int] = field(default_factory=list)  # of the entries, those whose way back has been planned
    batch: int | None = None  # of its own moves

    @property
    def is_of_many(self) -> bool:
        """Then it says nothing about any one sender."""
        return self.is_of_a_batch or len(self.entries) > 1


UNDOS = Notes[str, Undo]("undo", Undo)  # by what it is about, until it is over


class Returns(NamedTuple):
    """In messages."""

    moved_back: int
    waiting: int
    stuck: int  # the server would not move them
    gone: int  # the owner had moved or deleted them


def unasked_since(view: View, since: float) -> list[Entry]:
    """But for mail that the owner has confirmed or moved since, even if it was back to the same folder."""
    store = view.store
    entries = store.journal.unasked_between(since, horizon(view.now))
    theirs = store.provenance.moved_by_owner(entry.message for entry in entries).keys() | store.verdicts.confirmed()
    return [entry for entry in entries if entry.message not in theirs]


def undo_of(view: View, entries: Collection[Entry] = (), *, batches: Collection[int] = ()) -> Undo:
    """Of those moves, and of those batches whole."""
    of_batches = [entry for number in batches for entry in view.store.journal.of_batch(number)]
    noted = [view.batches[number] for number in batches if number in view.batches]
    undo = Undo(
        entries=sorted({entry.id for entry in (*entries, *of_batches) if _stands(entry)}),
        is_of_a_batch=bool(batches),
        made=[folder for batch in noted for folder in batch.folders if folder.is_new],
        made_at=min((entry.at for entry in of_batches), default=0),
    )
    return _with_followers(view, undo)


def start(about: str, undo: Undo, *, batches: Collection[int] = ()) -> Plan:
    """With a batch's note go its card, its second step and the senders that it adopted."""
    return Plan.noting(UNDOS.of(about), undo) + Plan.clearing(*map(BATCHES.of, batches))


def follow_up(view: View, about: str, undo: Undo) -> Plan:
    """Its next step: to stop what has not been sent, to move back what has been made, to wait, or to end."""
    journal = view.store.journal
    if undo.batch is not None and journal.is_running(undo.batch):
        return Plan()
    if (wider := _with_followers(view, undo)) != undo:
        return Plan.noting(UNDOS.of(about), wider)
    entries = journal.get(undo.entries)
    if unsent := [entry for entry in entries if entry.progress is Progress.PLANNED]:
        would_be_planned_again = [entry.message for entry in unsent if entry.reason in UNASKED]
        return Plan(cancelled=[entry.id for entry in unsent], pinned=would_be_planned_again)
    unsettled, tried = _unsettled(view, entries), set(undo.tried)
    if ready := [entry for entry in entries if entry.id not in unsettled and entry.id not in tried]:
        number = undo.batch or (journal.unused_batch() if undo.is_of_many else None)
        moves = _by_date(view, ways_back(view, ready, batch=number))
        further = replace(
            undo, tried=[*undo.tried, *(entry.id for entry in ready)], batch=number if moves else undo.batch
        )
        return Plan(moves=moves) + Plan.noting(UNDOS.of(about), further)
    return Plan() if unsettled else _end(view, about, undo)


def ways_back(view: View, entries: Sequence[Entry], *, batch: int | None = None, to_inbox: bool = False) -> list[Move]:
    """For what is still where the entries put it. What the owner has moved since, stays."""
    places, moves = view.store.places.of(entry.message for entry in entries), []
    taken: set[Place] = set()  # identical twins each have an entry
    for entry in sorted(entries, key=lambda entry: entry.id, reverse=True):
        there = [place for place in places[entry.message] if place.folder == entry.target and place not in taken]
        if entry.progress is Progress.DONE and there:
            taken.add(there[0])
            path = INBOX if to_inbox and _was_archived(entry, view.folders) else _way_back(entry, view.folders)
            moves.append(Move(there[0], path, Reason.UNDO, batch=batch, undoes=entry.id))
    return moves


def returns(view: View, undo: Undo) -> Returns:
    entries = [entry for entry in view.store.journal.get(undo.entries) if entry.progress is not Progress.DROPPED]
    back = [entry for entry in entries if entry.progress is Progress.UNDONE]
    unsettled, tried = _unsettled(view, entries), set(undo.tried)
    still_there = {move.undoes for move in ways_back(view, entries)}
    waiting = [
        entry for entry in entries if entry.id in unsettled or (entry.id in still_there and entry.id not in tried)
    ]
    stuck = [entry for entry in entries if entry.id in still_there and entry.id in tried and entry.id not in unsettled]
    gone = {entry.message for entry in entries} - {entry.message for entry in (*back, *waiting, *stuck)}
    return Returns(len(back), len(waiting), len(stuck), len(gone))


def has_work(view: View, undo: Undo) -> bool:
    return returns(view, undo).waiting > 0


def what_has_not_returned(view: View, undo: Undo, ended: Returns) -> list[str]:
    lines = []
    if ended.stuck:
        lines.append(f"{count(ended.stuck)} could not be moved back. `athenad history` tells where they are.")
    if ended.gone:
        lines.append(f"{count(ended.gone)} could not be moved back, as you had moved or deleted them since.")
    uncategorized = view.uncategorized
    if undo.is_of_many and uncategorized and (unsure := view.store.places.count_in(uncategorized.id)):
        lines.append(f"{uncategorized.path} still holds {count(unsure)} that Athena was unsure of.")
    return lines


def _stands(entry: Entry) -> bool:
    return entry.progress not in (Progress.DROPPED, Progress.UNDONE)


def _with_followers(view: View, undo: Undo) -> Undo:
    made = {folder.id for one in undo.made if (folder := one.among(view.folders))}
    followers = {e.id for e in unasked_since(view, undo.made_at) if e.target in made and _stands(e)} if made else set()
    return replace(undo, entries=sorted(followers.union(undo.entries)))


def _unsettled(view: View, entries: Sequence[Entry]) -> set[int]:
    """Those whose message is on its way somewhere, or in a folder that is being read again."""
    moving = {entry.message for entry in view.store.journal.under_way(entry.message for entry in entries)}
    being_read = view.folders.being_read
    return {e.id for e in entries if _stands(e) and (e.message in moving or e.target in being_read)}


def _by_date(view: View, moves: list[Move]) -> list[Move]:
    """The older mail goes first and folder by folder, which takes few commands."""
    headings = view.store.messages.headings(move.place.message for move in moves)
    oldest_first = sorted(moves, key=lambda move: (headings[move.place.message].date, move.place))
    older, newest = oldest_first[:-RETURNED_BY_DATE], oldest_first[-RETURNED_BY_DATE:]
    return sorted(older, key=lambda move: (move.to, move.place)) + newest


def _end(view: View, about: str, undo: Undo) -> Plan:
    """The folders that its batch made go once they are empty."""
    made = (folder.path for one in undo.made if (folder := one.among(view.folders)))
    plan = Plan.clearing(UNDOS.of(about)) + Plan.noting_all(FINISHED_FOLDERS, dict.fromkeys(made, view.now))
    if undo.result is None:
        return plan
    ended = returns(view, undo)
    moved, whereto = ended.moved_back, undo.result.whereto
    subject = f"Undone: {count(moved)} moved back{whereto}" if moved else "Nothing was moved back"
    lines = [*what_has_not_returned(view, undo, ended), "What is back stays there until you file it."]
    return plan + results.report(view, about, subject, *lines, *undo.result.lines, folder=undo.result.folder)


def _was_archived(entry: Entry, folders: Folders) -> bool:
    source = folders.get(entry.source)
    return source is not None and source.role in ARCHIVES


def _way_back(entry: Entry, folders: Folders) -> str:
    source = folders.get(entry.source)
    if source is None or source.role in NEVER_A_TARGET:
        return INBOX
    only_passed_through = source.role is Role.UNCATEGORIZED and entry.reason is not Reason.BATCH
    return INBOX if only_passed_through else source.path
