"""Cards for mail that looks misfiled. All filed mail is checked on a schedule."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from athenad.domain.cards import Card, Gesture, Verb
from athenad.domain.clock import has_passed, horizon
from athenad.domain.mail import HOUR
from athenad.domain.notes import Note, Notes, Owner
from athenad.domain.plan import Plan, Reason
from athenad.domain.training import Filing
from athenad.model import misfiles
from athenad.model.classifier.counts import Array
from athenad.model.classifier.explain import Explanation, explain
from athenad.workflows.base import Urgency, Workflow
from athenad.workflows.common import destinations, evidence
from athenad.workflows.common.cards import DELETE_TO_DISMISS, DRAG_TO_FILE, message_key, star_to
from athenad.workflows.reports import RECHECK_SECONDS, can_report
from athenad.workflows.view import View

KIND = "misfiled"
CHECKS_PER_HOUR = 5000  # a large mailbox is covered over some hours
CHECKS_PER_PASS = 1000


@dataclass(frozen=True, kw_only=True)
class MisfileReport:
    message: int
    is_in: int
    belongs_in: int
    strength: float
    certainty: float
    choices: list[tuple[str, float]]  # as in an Explanation
    evidence: list[str]


@dataclass(frozen=True)
class Shift:
    """An hour of the schedule."""

    started_at: float
    checked: int = 0
    is_over: bool = False  # nothing more was due, or the hour's share is done


@dataclass(frozen=True)
class Weights:
    fitted_from: list[float]  # they hold as long as these filing weights do
    values: list[float]


REPORTS = Notes[int, MisfileReport]("misfiled", MisfileReport, Owner.MESSAGE)
SHIFT = Note("misfile shift", Shift)
WEIGHTS = Note("misfile weights", Weights)


def weights(view: View) -> Array:
    """For judging filed mail. Fitting them takes seconds, so they are kept."""
    if kept := _kept_weights(view):
        return np.array(kept.values)
    lessons = view.store.lessons
    return misfiles.hindsight(view.model, lessons.with_features(lessons.spread(misfiles.SAMPLE)))


def find(view: View, weights: Array, filings: Sequence[Filing]) -> list[MisfileReport]:
    """Most certain first."""
    filings = _open_to_doubt(view, filings)
    lessons = view.store.lessons.with_features(filings)
    suspects = [suspect for suspect in misfiles.suspects(view.model, weights, lessons) if suspect.worth_reporting]
    doubted = [filings[suspect.lesson] for suspect in suspects]
    spelled = view.store.lessons.with_features(doubted, spelled=True)
    with view.model.tables.without(spelled):
        reasons = explain(view.model, [one.features for one in spelled], [suspect.folder for suspect in suspects])
    return [
        MisfileReport(
            message=filed.message,
            is_in=filed.folder,
            belongs_in=suspect.folder,
            strength=suspect.strength,
            certainty=suspect.certainty,
            choices=why.choices,
            evidence=why.evidence,
        )
        for filed, suspect, why in zip(doubted, suspects, reasons, strict=True)
    ]


class Misfiles(Workflow):
    """The `ref` of a card is the folder that the message is in, and its `revision` the id of the one proposed."""

    kinds = (KIND,)

    def cards(self, view: View) -> Iterator[Card]:
        limit = view.settings.cards_per_view
        for report in sorted(_standing_reports(view), key=lambda report: -report.strength)[:limit]:
            yield _report_card(view, report)

    def answer(self, view: View, gesture: Gesture) -> Plan:
        # Once the owner has spoken about a message, it is never reported again.
        settled = Plan.dismissing(gesture.card.key, message=gesture.message) + Plan.clearing(
            REPORTS.of(gesture.message)
        )
        if gesture.verb is Verb.DISMISS:
            return settled
        to = destinations.destination(view, gesture, proposed=view.proposable(int(gesture.card.revision)))
        if to is None:
            return destinations.no_destination(view, gesture)
        return settled + destinations.moves(view.places_in(gesture.message, gesture.ref), to, Reason.APPROVED)

    def is_answerable(self, view: View, card: Card) -> bool:
        assert card.message is not None
        return bool(view.places_in(card.message, card.ref))

    def with_evidence(self, view: View, cards: list[Card]) -> list[Card]:
        unexplained = [card for card in cards if not card.sections]
        return evidence.with_explanations(cards, evidence.explanations(view, unexplained) if unexplained else {})

    def due(self, view: View, urgency: Urgency) -> Plan:
        if urgency is not Urgency.IDLE:
            return Plan()
        plan = _drop_outlived_reports(view)
        if can_report(view):  # the first of these that has work to do: a plan with nothing in it is false
            plan += refit(view) or _scheduled_check(view)
        return plan


def _open_to_doubt(view: View, filings: Sequence[Filing]) -> list[Filing]:
    """Mail in two folders is right in both, and the owner's choice for a message stands."""
    places = view.store.places.of(filed.message for filed in filings)

    def is_in_one_folder(message: int) -> bool:
        return len({place.folder for place in places[message] if view.learned_folder(place.folder)}) == 1

    return [
        filed
        for filed in _not_ruled(view, filings)
        if is_in_one_folder(filed.message) and message_key(KIND, filed.message) not in view.dismissed
    ]


def _not_ruled(view: View, filings: Sequence[Filing]) -> list[Filing]:
    """Mail is right where a rule puts it, however much older mail is elsewhere."""
    headings = view.store.messages.headings(filed.message for filed in filings if filed.folder in view.ruled)
    rules = {message: view.rulebook.rule_for(heading) for message, heading in headings.items()}
    ruled = {Filing(message, rule.target.id) for message, rule in rules.items() if rule and rule.target}
    return [filed for filed in filings if filed not in ruled]


def _standing_reports(view: View) -> list[MisfileReport]:
    """Those whose message has not moved, and both of whose folders are still learned."""
    reports = view.store.notes.all(REPORTS)
    places = view.store.places.of(reports)
    doubted = _not_ruled(view, [Filing(report.message, report.is_in) for report in reports.values()])
    return [
        report
        for report in (reports[filed.message] for filed in doubted)
        if view.learned_folder(report.is_in)
        and view.learned_folder(report.belongs_in)
        and any(place.folder == report.is_in for place in places[report.message])
    ]


def _drop_outlived_reports(view: View) -> Plan:
    outlived = view.store.notes.all(REPORTS).keys() - {report.message for report in _standing_reports(view)}
    return Plan.clearing(*map(REPORTS.of, outlived))


def _kept_weights(view: View) -> Weights | None:
    kept = view.store.notes.get(WEIGHTS)
    return kept if kept and kept.fitted_from == view.model.weights.tolist() else None


def refit(view: View) -> Plan:
    if _kept_weights(view):
        return Plan()
    fitted = Weights(fitted_from=view.model.weights.tolist(), values=weights(view).tolist())
    return Plan.noting(WEIGHTS, fitted) + Plan(more=True)


def _scheduled_check(view: View) -> Plan:
    shift = view.store.notes.get(SHIFT)
    if shift is None or has_passed(HOUR, since=shift.started_at, now=view.now):
        shift = Shift(view.now)
    if shift.is_over:
        return Plan()
    filings = view.store.lessons.unchecked(
        since=view.now - RECHECK_SECONDS, until=horizon(view.now), limit=CHECKS_PER_PASS
    )
    checked = shift.checked + len(filings)
    further = Shift(shift.started_at, checked, is_over=not filings or checked >= CHECKS_PER_HOUR)
    return record(view, filings, find(view, weights(view), filings)) + Plan.noting(SHIFT, further)


def record(view: View, filings: Sequence[Filing], reports: list[MisfileReport]) -> Plan:
    """The reports replace any earlier ones on the mail that was checked."""
    messages = [filed.message for filed in filings]
    plan = Plan.clearing(*map(REPORTS.of, view.store.notes.all(REPORTS).keys() & messages))
    for report in reports:
        plan += Plan.noting(REPORTS.of(report.message), report)
    return plan + Plan(checked=messages, more=True)


def _report_card(view: View, report: MisfileReport) -> Card:
    path = view.path(report.belongs_in)
    has_todays_names = all(named in view.folders.by_path for named, _ in report.choices)
    return Card(
        kind=KIND,
        key=message_key(KIND, report.message),
        home=view.layout.home(view.layout.misfiled),
        subject=f"{path}, not {view.path(report.is_in)}?",
        message=report.message,
        folder=path,
        ref=report.is_in,
        revision=str(report.belongs_in),
        title=f"This looks misfiled. Move it to {path}?",
        sections=evidence.sections(Explanation(report.choices, report.evidence)) if has_todays_names else [],
        hints=[star_to(f"move the message to {path}"), DRAG_TO_FILE, DELETE_TO_DISMISS],
    )


WORKFLOW = Misfiles()
