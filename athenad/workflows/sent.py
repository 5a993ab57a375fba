"""Where the latest sent mail and drafts would belong."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from athenad.domain.cards import Card, Gesture
from athenad.domain.folders import Folder, Role
from athenad.domain.notes import Note, Notes, Owner
from athenad.domain.plan import Plan, Reason
from athenad.domain.shared_notes import TUNING
from athenad.model.certainty.track_record import needed_certainty
from athenad.text.features import as_if_received
from athenad.workflows import results
from athenad.workflows.base import Urgency, Workflow
from athenad.workflows.common import destinations, evidence
from athenad.workflows.common.cards import DELETE_TO_DISMISS, SENT_KIND, proposal_card
from athenad.workflows.view import View

KIND = SENT_KIND
MAX_CARDS, MAX_UNTIL_USED = 50, 5  # the second in the compact layout


@dataclass(frozen=True)
class SentVerdict:
    folder: int
    tuned_at_change: int | None  # it is judged again after each tuning
    is_sure: bool | None = None  # None if 0.1 judged it


JUDGED = Notes[int, SentVerdict]("sent", SentVerdict, Owner.MESSAGE)
WAS_USED = Note("sent card used", bool)


class SentView(Workflow):
    """The `ref` of a card is the proposed folder."""

    kinds = (KIND,)

    def cards(self, view: View) -> Iterator[Card]:
        judged = view.store.notes.all(JUDGED)
        for message in _needing_an_answer(view, judged) if view.layout.is_compact else judged:
            if folder := view.learned_folder(judged[message].folder):
                card = partial(proposal_card, view, KIND, message, folder, in_the_tree=view.layout.sent)
                if view.places(message, Role.SENT):
                    yield card(remark="sent")
                elif view.places(message, Role.DRAFTS):
                    yield _for_a_draft(card(remark="draft"))

    def answer(self, view: View, gesture: Gesture) -> Plan:
        proposed = view.learned_folder(gesture.card.ref)  # an id outlasts a rename
        return destinations.answer_suggestion(view, gesture, proposed=proposed, file_in=partial(_file, view, gesture))

    def is_answerable(self, view: View, card: Card) -> bool:
        return card.message is not None and bool(view.places(card.message, Role.SENT))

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


def _needing_an_answer(view: View, judged: dict[int, SentVerdict]) -> list[int]:
    """Most people never file what they have sent. Until the owner does, those that came last."""
    sure = [message for message, verdict in judged.items() if verdict.is_sure and view.places(message, Role.SENT)]
    if view.store.notes.get(WAS_USED):
        return sure
    return sorted(sure, key=view.store.messages.dates(sure).__getitem__)[-MAX_UNTIL_USED:]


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
        if judged.tuned_at_change == tuned_at_change
        and view.learned_folder(judged.folder)
        and judged.is_sure is not None
    }
    plan = Plan.clearing(*(JUDGED.of(message) for message in earlier.keys() - shown))
    features = view.store.messages.features(shown - up_to_date)
    rankings = view.model.rank([as_if_received(one) for one in features.values()])
    needed = needed_certainty(view.model.track_record, view.settings.threshold)
    for message, (best, *_) in zip(features, rankings, strict=True):
        plan += Plan.noting(
            JUDGED.of(message), SentVerdict(best.folder, tuned_at_change, bool(best.certainty >= needed))
        )
    return plan


def _newest_unfiled(view: View) -> set[int]:
    limit = min(MAX_CARDS, view.settings.cards_per_view)
    folders = view.folders.having(Role.SENT, Role.DRAFTS)
    latest = [place.message for folder in folders for place in view.store.places.newest_in(folder.id, limit)]
    dates = view.store.messages.dates(latest)
    places = view.store.places.of(sorted(dates, key=lambda message: -dates[message])[:limit])
    return {message for message in places if not any(view.learned_folder(copy.folder) for copy in places[message])}


def _file(view: View, gesture: Gesture, to: Folder) -> Plan:
    key = gesture.card.key
    if sent := view.places(gesture.message, Role.SENT):
        plan = destinations.moves(sent, to, Reason.APPROVED)
        if plan.moves:
            return plan + Plan.noting(WAS_USED, value=True)
        return Plan.dismissing(key, message=gesture.message)  # it is to stay in Sent
    if view.places(gesture.message, Role.DRAFTS):
        line = "Drafts are never moved. File it once it is sent."
        return results.report(view, key, "Not filed: that is a draft", line)
    return Plan()


WORKFLOW = SentView()
