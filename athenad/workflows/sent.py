"""Where the latest sent mail and drafts would belong."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from athenad.domain.cards import Card, Gesture
from athenad.domain.folders import Folder, Role
from athenad.domain.notes import Notes, Owner
from athenad.domain.plan import Plan, Reason
from athenad.domain.shared_notes import TUNING
from athenad.text.features import as_if_received
from athenad.workflows import results
from athenad.workflows.base import Urgency, Workflow
from athenad.workflows.common import destinations, evidence
from athenad.workflows.common.cards import DELETE_TO_DISMISS, SENT_KIND, proposal_card
from athenad.workflows.view import View

KIND = SENT_KIND
MAX_CARDS = 50


@dataclass(frozen=True)
class SentVerdict:
    folder: int
    tuned_at_change: int | None  # it is judged again after each tuning


JUDGED = Notes[int, SentVerdict]("sent", SentVerdict, Owner.MESSAGE)


class SentView(Workflow):
    """The `ref` of a card is the proposed folder."""

    kinds = (KIND,)

    def cards(self, view: View) -> Iterator[Card]:
        for message, judged in view.store.notes.all(JUDGED).items():
            if folder := view.learned_folder(judged.folder):
                card = partial(proposal_card, view, KIND, message, folder, in_the_tree=view.layout.sent)
                if view.places(message, Role.SENT):
                    yield card(remark="sent")
                elif view.places(message, Role.DRAFTS):
                    yield _for_a_draft(card(remark="draft"))

    def answer(self, view: View, gesture: Gesture) -> Plan:
        proposed = view.learned_folder(gesture.card.ref)  # an id outlasts a rename
        return destinations.answer_suggestion(view, gesture, proposed=proposed, file_in=partial(_file, view, gesture))

    def is_answerable(self, view: View, card: Card) -> bool:
        is_unfiled = card.message is not None and bool(view.places(card.message, Role.SENT))
        return is_unfiled and destinations.named_on_card(view, card) is not None

    def due(self, view: View, urgency: Urgency) -> Plan:
        return _judge(view) if urgency is Urgency.ROUTINE else Plan()

    def with_evidence(self, view: View, cards: list[Card]) -> list[Card]:
        reworded = {
            key: why._replace(
                evidence=[line.replace("from this sender", "from its recipients") for line in why.evidence]
            )
            for key, why in evidence.explanations(view, cards, judged_as=as_if_received).items()
        }
        return evidence.with_explanations(cards, reworded)


def _for_a_draft(card: Card) -> Card:
    title = f"Once sent, this draft would belong in {card.folder}."
    return replace(card, revision="draft", title=title, hints=[DELETE_TO_DISMISS])


def _judge(view: View) -> Plan:
    tuning, earlier = view.store.notes.get(TUNING), view.store.notes.all(JUDGED)
    tuned_at_change = tuning.at_change if tuning else None
    shown = _newest_unfiled(view) if view.model.knows_enough else set()
    up_to_date = {
        message
        for message, judged in earlier.items()
        if judged.tuned_at_change == tuned_at_change and view.learned_folder(judged.folder)
    }
    plan = Plan.clearing(*(JUDGED.of(message) for message in earlier.keys() - shown))
    features = view.store.messages.features(shown - up_to_date)
    rankings = view.model.rank([as_if_received(one) for one in features.values()])
    for message, ranking in zip(features, rankings, strict=True):
        plan += Plan.noting(JUDGED.of(message), SentVerdict(ranking[0].folder, tuned_at_change))
    return plan


def _newest_unfiled(view: View) -> set[int]:
    limit = min(MAX_CARDS, view.settings.cards_per_view)
    newest = view.store.places.mail_in(view.folders.having(Role.SENT, Role.DRAFTS), limit=limit)
    places = view.store.places.of(place.message for place in newest)
    return {message for message in places if not any(view.learned_folder(copy.folder) for copy in places[message])}


def _file(view: View, gesture: Gesture, to: Folder) -> Plan:
    key = gesture.card.key
    if sent := view.places(gesture.message, Role.SENT):
        plan = destinations.moves(sent, to, Reason.APPROVED)
        return plan if plan.moves else Plan.dismissing(key, message=gesture.message)  # it is to stay in Sent
    if view.places(gesture.message, Role.DRAFTS):
        line = "Drafts are never moved. File it once it is sent."
        return results.report(view, key, "Not filed: that is a draft", line)
    return Plan()


WORKFLOW = SentView()
