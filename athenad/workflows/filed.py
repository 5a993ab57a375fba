"""Athena/Filed: what was moved lately, to be confirmed, corrected or undone."""

from collections.abc import Iterator
from functools import partial

from athenad.domain.cards import Card, Gesture, Hint
from athenad.domain.clock import horizon
from athenad.domain.folders import INBOX, Folder
from athenad.domain.mail import DAY
from athenad.domain.plan import Entry, Plan, Progress, Reason
from athenad.domain.wording import sentence
from athenad.workflows.base import Workflow
from athenad.workflows.common import destinations, evidence
from athenad.workflows.common.cards import DELETE_TO_DISMISS, DRAG, star_to
from athenad.workflows.undo.taking_back import ways_back
from athenad.workflows.view import View

KIND = "filed"
SHOWN_SECONDS = 7 * DAY

_DRAG = Hint(DRAG, "to put the message there, or to the inbox to undo.")


class FiledView(Workflow):
    """The `ref` of a card is its entry in the journal."""

    kinds = (KIND,)

    def cards(self, view: View) -> Iterator[Card]:
        entries = view.store.journal.latest(
            limit=view.settings.cards_per_view, since=view.now - SHOWN_SECONDS, reasons=(Reason.FILED, Reason.APPROVED)
        )
        places = view.store.places.of(entry.message for entry in entries)
        shown: set[int] = set()
        for entry in (entry for entry in entries if entry.at <= horizon(view.now)):
            folder = view.proposable(entry.target)
            is_still_there = any(place.folder == entry.target for place in places[entry.message])
            if folder and entry.progress is Progress.DONE and is_still_there and entry.message not in shown:
                shown.add(entry.message)
                yield _card(view, entry, folder)

    def answer(self, view: View, gesture: Gesture) -> Plan:
        proposed = destinations.named_on_card(view, gesture.card)
        return destinations.answer_suggestion(view, gesture, proposed=proposed, file_in=partial(_file, view, gesture))

    def is_answerable(self, view: View, card: Card) -> bool:
        folder = destinations.named_on_card(view, card)
        return bool(folder and card.message is not None and view.places_in(card.message, folder.id))

    def with_evidence(self, view: View, cards: list[Card]) -> list[Card]:
        explained = evidence.with_explanations(cards, evidence.explanations(view, cards))
        return [evidence.leading_with(card, _why_it_was_moved(view, card)) for card in explained]


def _why_it_was_moved(view: View, card: Card) -> list[str]:
    (entry,) = view.store.journal.get([card.ref or 0])
    rule = view.rulebook.rule_for(view.store.messages.headings([entry.message])[entry.message])
    by_rule = [f"by your rule: {rule.why}"] if rule and rule.path == card.folder else []
    return [sentence(clause) for clause in (*by_rule, entry.why) if clause]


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
