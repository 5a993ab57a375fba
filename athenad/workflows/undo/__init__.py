"""The cards that take moves back: the last day's, or a whole batch. A batch's card is also its result."""

from collections.abc import Iterator
from dataclasses import replace

from athenad.domain.cards import Card, Gesture, Rank, Section, Verb
from athenad.domain.clock import has_passed
from athenad.domain.folders import INBOX
from athenad.domain.mail import DAY
from athenad.domain.moves.batches import Batch
from athenad.domain.plan import Plan
from athenad.domain.wording import count
from athenad.workflows import results
from athenad.workflows.base import Workflow
from athenad.workflows.batches import filing
from athenad.workflows.common.cards import ACTION_KIND, action_card, star_to
from athenad.workflows.undo import taking_back
from athenad.workflows.undo.taking_back import UNDOS, ResultWording
from athenad.workflows.view import View

UNDO = "undo"
BATCH_CARD_SECONDS = 30 * DAY
QUICK_BATCH_SECONDS = 20  # such a one gets its card only when it is done
LATEST_BATCHES = 2  # their cards go before any offer
_NEW_FOLDERS = (
    "New mail that Athena has since filed in the new folders by itself goes back to the inbox. Those folders are then "
    "removed, unless they hold other mail."
)


class Undoing(Workflow):
    """The `ref` of a card is its batch. The one without undoes the last day."""

    actions = (UNDO,)
    shows_cards_during_first_sync = True

    def cards(self, view: View) -> Iterator[Card]:
        about = Section.untitled(
            "What Athena moved by itself in the last 24 hours, and you have not confirmed, goes back.",
            "A batch that you started with a star has its own card here, which says “Star to undo”.",
        )
        hints = [star_to("move it back to the inbox")]
        yield action_card(view, UNDO, "Undo the last day's filing", sections=[about], hints=hints, rank=Rank.ALWAYS)
        for newer, (number, batch) in enumerate(reversed(view.batches.items())):
            may_be_quick = batch.filed is None and not has_passed(QUICK_BATCH_SECONDS, since=batch.at, now=view.now)
            is_recent = view.now - batch.at < BATCH_CARD_SECONDS
            if is_recent and not may_be_quick and view.folders.get(batch.sources[0]) and _can_undo(view, number):
                yield _batch_card(view, number, batch, Rank.USEFUL if newer < LATEST_BATCHES else Rank.NOTICE)

    def with_evidence(self, view: View, cards: list[Card]) -> list[Card]:
        return [replace(card, sections=_outcome(view, card.ref)) if card.ref else card for card in cards]

    def answer(self, view: View, gesture: Gesture) -> Plan:
        if gesture.verb is not Verb.STAR:
            return Plan()
        return _undo_last_day(view) if gesture.card.ref is None else _undo_batch(view, gesture.card.ref)

    def follow_up(self, view: View) -> Plan:
        undos = view.store.notes.all(UNDOS).items()
        return sum((taking_back.follow_up(view, about, undo) for about, undo in undos), filing.follow_up(view))

    def is_answerable(self, view: View, card: Card) -> bool:
        return card.ref is None or _can_undo(view, card.ref)


def _can_undo(view: View, number: int) -> bool:
    return number in view.batches and view.store.journal.can_undo(number, view.folders.being_read)


def _batch_subject(view: View, batch: Batch) -> str:
    sources, promised = filing.sources_of(view, batch), sum(batch.promised.values())
    if batch.filed is None:
        return f"Filing {count(batch.size)} from {sources}. Star to undo"
    unlike = f", not {promised:,}" if promised and promised != batch.filed else ""
    return f"Filed {count(batch.filed)} from {sources}{unlike}. Star to undo"


def _batch_card(view: View, number: int, batch: Batch, rank: Rank) -> Card:
    new_names = [path for one in batch.folders if (path := view.path(one.id)) and path != one.path]
    return Card(
        kind=ACTION_KIND,
        key=f"undo-batch:{number}",
        home=view.layout.actions,
        subject=_batch_subject(view, batch),
        folder=view.path(batch.sources[0]),
        action=UNDO,
        ref=number,
        revision=", ".join(new_names),
        hints=[star_to(f"move them all back to {filing.sources_of(view, batch)}")],
        tips=[_NEW_FOLDERS] if any(folder.is_new for folder in batch.folders) else [],
        rank=rank if has_passed(DAY, since=batch.at, now=view.now) else None,  # at first it is a result
    )


def _outcome(view: View, number: int) -> list[Section]:
    batch, targets = view.batches[number], view.store.journal.targets_of_batch(number)
    return [
        Section("Unlike on the card that you starred", filing.how_it_differed(view, number, batch)),
        Section("Where they went", [f"{view.path(one.folder) or one.path}: {count(one.moves)}" for one in targets]),
        Section.untitled(*filing.what_was_left_out(batch)),
    ]


def _undo_last_day(view: View) -> Plan:
    entries = taking_back.unasked_since(view, view.now - DAY)
    undo, elsewhere = taking_back.undo_of(view, entries), _pointers_to_batches(view)
    if not taking_back.has_work(view, undo):
        subject = "A batch is undone by its own card" if elsewhere else "Nothing to undo"
        line = "No mail that Athena moved by itself in the last day is still there."
        return results.report(view, UNDO, subject, *elsewhere, line)
    whereto = " to the inbox" if all(move.to == INBOX for move in taking_back.ways_back(view, entries)) else ""
    return taking_back.start(UNDO, replace(undo, result=ResultWording(whereto=whereto, lines=elsewhere)))


def _pointers_to_batches(view: View) -> list[str]:
    """The owner may have meant one of the last day's."""
    return [
        f"To take back the batch that you started, star “{_batch_subject(view, batch)}” in {view.layout.actions}."
        for number, batch in view.batches.items()
        if not has_passed(DAY, since=batch.at, now=view.now) and _can_undo(view, number)
    ]


def _undo_batch(view: View, number: int) -> Plan:
    batch = view.batches.get(number)
    if batch is None:  # it has been undone, or that is under way
        return Plan()
    result = ResultWording(whereto=f" to {filing.sources_of(view, batch)}", folder=view.path(batch.sources[0]))
    undo = replace(taking_back.undo_of(view, batches=[number]), result=result)
    return taking_back.start(f"batch:{number}", undo, batches=[number])


WORKFLOW = Undoing()
