"""The unsorted mail, as cards sorted by where each message belongs."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from athenad.domain.cards import Card, Gesture
from athenad.domain.folders import UNSORTED, Folder, Role
from athenad.domain.mail import Place
from athenad.domain.plan import Plan, Progress, Reason
from athenad.workflows.base import Urgency, Workflow
from athenad.workflows.common import destinations, evidence, second_deliveries
from athenad.workflows.common.cards import INBOX_KIND, proposal_card
from athenad.workflows.common.prospects import prospects
from athenad.workflows.inbox import choosing
from athenad.workflows.view import View

KIND = INBOX_KIND


class InboxView(Workflow):
    """A card's `ref` is the proposed folder, and its `revision` the id of the folder that its message was in."""

    kinds = (KIND,)

    def cards(self, view: View) -> Iterator[Card]:
        places = choosing.places(view)
        verdicts = view.store.verdicts.of(place.message for place in places)
        delivered_again = second_deliveries.by_message(view)
        for place in places:
            verdict = verdicts.get(place.message)
            if place.message in delivered_again:
                yield _card(view, place, delivered_again[place.message].to, sure=True)
            elif verdict and (folder := view.proposable(verdict.folder)):
                yield _card(view, place, folder, sure=verdict.sure)

    def answer(self, view: View, gesture: Gesture) -> Plan:
        proposed = view.proposable(gesture.card.ref)  # an id outlasts a rename
        return destinations.answer_suggestion(view, gesture, proposed=proposed, file_in=partial(_file, view, gesture))

    def is_answerable(self, view: View, card: Card) -> bool:
        return bool(_undecided_copies(view, card))

    def due(self, view: View, urgency: Urgency) -> Plan:
        return choosing.keep_up(view) if urgency is Urgency.ROUTINE else Plan()

    def with_evidence(self, view: View, cards: list[Card]) -> list[Card]:
        prospect = prospects(view, [card.message for card in cards if card.message is not None])
        explained = evidence.with_explanations(cards, evidence.explanations(view, cards))
        return [
            evidence.leading_with(card, prospect[card.message].lines) if card.message in prospect else card
            for card in explained
        ]


def _card(view: View, place: Place, folder: Folder, *, sure: bool) -> Card:
    home = f"{view.layout.inbox}/{folder.path}" if sure else view.layout.unsure
    if existing := view.folders.find(home):  # some servers take Travel and TRAVEL for one folder
        home = existing.path
    card = proposal_card(view, KIND, place.message, folder, in_the_tree=home, remark="" if sure else "unsure")
    card = replace(card, revision=str(place.folder))
    if sure:
        return card
    may_move_on = view.settings.moves_unasked and view.folders.by_id[place.folder].role is Role.WATCHED
    tips = [f"If the message is no longer there, look in {view.settings.uncategorized}."] if may_move_on else []
    return replace(card, title=f"This one is left for you to decide. File it in {folder.path}?", tips=tips)


def _file(view: View, gesture: Gesture, to: Folder) -> Plan:
    places = _undecided_copies(view, gesture.card)
    if not places:
        return Plan()
    plan = destinations.moves(places, to, Reason.APPROVED if to.role is Role.CLASS else Reason.CORRECTED)
    plan += Plan(pinned=[gesture.message])
    if to.role is Role.CLASS and not plan.moves:  # we have just put it there ourselves
        plan += Plan(confirmed=[gesture.message])
    if to.role in UNSORTED:  # it is to stay unsorted, so it needs no new card
        plan += Plan.dismissing(gesture.card.key, message=gesture.message)
    return plan


def _undecided_copies(view: View, card: Card) -> list[Place]:
    """Those that are unsorted, or were filed on a guess since the card was written."""
    assert card.message is not None
    message, was_in = card.message, _where_we_left_it(view, card, card.message)
    if view.store.provenance.taken_from(message) == was_in and not view.places_in(message, was_in):
        return []  # the owner has moved it since, which outranks the card
    history = view.store.lessons.histories([message]).get(message)
    guessed = view.places_in(message, history.guess.folder) if history and history.guess else []
    return view.places(message, *UNSORTED) or guessed


def _where_we_left_it(view: View, card: Card, message: int) -> int | None:
    """Where it was when the card was written, unless it has gone to Uncategorized since."""
    for entry in view.store.journal.of_message(message):
        is_later = card.written_at is not None and entry.at >= card.written_at
        if is_later and entry.reason is Reason.UNSURE and entry.progress is Progress.DONE:
            return entry.target
    return int(card.revision)


WORKFLOW = InboxView()
