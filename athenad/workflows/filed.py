"""Athena/Filed: what was moved lately, to be confirmed, corrected or undone. If compact, only what is new."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from athenad.domain.cards import Card, Gesture, Hint
from athenad.domain.clock import horizon
from athenad.domain.folders import INBOX, Folder
from athenad.domain.mail import DAY
from athenad.domain.notes import Note
from athenad.domain.plan import Entry, Plan, Progress, Reason
from athenad.domain.wording import sentence
from athenad.workflows.base import Urgency, Workflow
from athenad.workflows.common import destinations, evidence
from athenad.workflows.common.cards import DELETE_TO_DISMISS, DRAG, star_to
from athenad.workflows.undo.taking_back import ways_back
from athenad.workflows.view import View

KIND = "filed"
SHOWN_SECONDS = 7 * DAY

_DRAG = Hint(DRAG, "to put the message there, or to the inbox to undo.")


@dataclass(frozen=True)
class Firsts:
    """The moves that were the first to take their sender's mail to that folder. All are entries of the journal."""

    entries: list[int]
    looked_up_to: int


FIRSTS = Note("first filings", Firsts)


class FiledView(Workflow):
    """The `ref` of a card is its entry in the journal."""

    kinds = (KIND,)

    def cards(self, view: View) -> Iterator[Card]:
        entries = _to_show(view)
        places = view.store.places.of(entry.message for entry in entries)
        shown: set[int] = set()
        for entry in (entry for entry in entries if entry.at <= horizon(view.now)):
            folder = view.proposable(entry.target)
            is_still_there = any(place.folder == entry.target for place in places[entry.message])
            if folder and entry.progress is Progress.DONE and is_still_there and entry.message not in shown:
                shown.add(entry.message)
                yield _card(view, entry, folder)

    def answer(self, view: View, gesture: Gesture) -> Plan:
        proposed = _filed_in(view, gesture.card)
        return destinations.answer_suggestion(view, gesture, proposed=proposed, file_in=partial(_file, view, gesture))

    def is_answerable(self, view: View, card: Card) -> bool:
        folder = _filed_in(view, card)
        return bool(folder and card.message is not None and view.places_in(card.message, folder.id))

    def due(self, view: View, urgency: Urgency) -> Plan:
        return _look_for_firsts(view) if urgency is Urgency.ROUTINE and view.layout.is_compact else Plan()

    def with_evidence(self, view: View, cards: list[Card]) -> list[Card]:
        explained = evidence.with_explanations(cards, evidence.explanations(view, cards))
        return [evidence.leading_with(card, _why_it_was_moved(view, card)) for card in explained]


def _to_show(view: View) -> list[Entry]:
    """Newest first."""
    journal, limit, since = view.store.journal, view.settings.cards_per_view, view.now - SHOWN_SECONDS
    if not view.layout.is_compact:
        return journal.latest(limit=limit, since=since, reasons=(Reason.FILED, Reason.APPROVED))
    firsts = view.store.notes.get(FIRSTS)
    return [entry for entry in reversed(journal.get(firsts.entries if firsts else [])) if entry.at >= since][:limit]


def _look_for_firsts(view: View) -> Plan:
    """A move that is not made yet is looked at again."""
    journal, last = view.store.journal, view.store.notes.get(FIRSTS) or Firsts([], looked_up_to=0)
    if journal.last_entry() == last.looked_up_to:
        return Plan()
    filed = journal.filed_after(last.looked_up_to, since=view.now - SHOWN_SECONDS)
    headings = view.store.messages.headings(entry.message for entry in filed)

    def is_first(entry: Entry) -> bool:
        """A repair may have lost the heading."""
        if entry.progress is not Progress.DONE or entry.message not in headings:
            return False
        origin = headings[entry.message].origin
        return origin is None or not journal.has_precedent(entry, origin)

    entries = {entry.id for entry in (*_to_show(view), *filter(is_first, filed))}
    under_way = [entry.id for entry in filed if entry.progress in (Progress.PLANNED, Progress.SENT)]
    firsts = Firsts(sorted(entries), looked_up_to=under_way[0] - 1 if under_way else journal.last_entry())
    return Plan() if firsts == last else Plan.noting(FIRSTS, firsts)


def _filed_in(view: View, card: Card) -> Folder | None:
    """Under whatever name it has by now."""
    return next((view.proposable(entry.target) for entry in view.store.journal.get([card.ref or 0])), None)


def _why_it_was_moved(view: View, card: Card) -> list[str]:
    (entry,) = view.store.journal.get([card.ref or 0])
    rule = view.rulebook.rule_for(view.store.messages.headings([entry.message])[entry.message])
    by_rule = [f"by your rule: {rule.why}"] if rule and rule.path == card.folder else []
    why = entry.why.replace(f" {entry.target_path}", f" {card.folder}")  # it may have been renamed
    return [sentence(clause) for clause in (*by_rule, why) if clause]


def _card(view: View, entry: Entry, folder: Folder) -> Card:
    return Card(
        kind=KIND,
        key=f"{KIND}:{entry.id}",
        home=view.layout.filed,
        subject=f"Filed in {folder.path}:",
        message=entry.message,
        folder=folder.path,
        ref=entry.id,
        title=f"Filed in {folder.path}. Is that right?",
        hints=[star_to(f"confirm that {folder.path} is right"), _DRAG, DELETE_TO_DISMISS],
    )


def _file(view: View, gesture: Gesture, to: Folder) -> Plan:
    plan = Plan.dismissing(gesture.card.key, message=gesture.message)  # it has been answered
    for entry in view.store.journal.get([gesture.ref]):
        still_there = view.places_in(gesture.message, entry.target)
        if to.path == INBOX:
            plan.moves += ways_back(view, [entry], to_inbox=True)
        elif to.id != entry.target:
            plan += destinations.moves(still_there, to, Reason.CORRECTED)
        elif still_there:
            plan.confirmed.append(gesture.message)
    return plan


WORKFLOW = FiledView()
