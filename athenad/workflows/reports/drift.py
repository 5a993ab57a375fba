"""Reports a folder whose subject has changed. Its card starts a discovery, so `sorting` answers it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from athenad.domain.cards import Card, Rank, Section
from athenad.domain.clock import has_passed
from athenad.domain.folders import Folder, Role
from athenad.domain.notes import Notes, Owner
from athenad.domain.plan import Plan
from athenad.model import drift
from athenad.model.topics.vectors import telling_words
from athenad.workflows.base import Urgency, Workflow
from athenad.workflows.common.cards import DELETE_TO_DECLINE, action_card, action_key, star_to
from athenad.workflows.reports import RECHECK_SECONDS, can_report
from athenad.workflows.view import View

DRIFT = "drift"
FOLDERS_PER_PASS = 20
WORDS = 6


@dataclass(frozen=True, kw_only=True)
class DriftReport:
    """The names of its fields are keys of `athenad drift --json`."""

    changed: str  # an ISO date
    then: list[str]  # telling words
    now: list[str]
    overlap: float


@dataclass(frozen=True)
class Check:
    at: float
    report: DriftReport | None


CHECKS = Notes[int, Check]("drift", Check, Owner.FOLDER)


def find(view: View, folder: Folder) -> DriftReport | None:
    oldest_first = [place.message for place in reversed(view.store.places.mail_in([folder]))]
    if len(oldest_first) < drift.MIN_MESSAGES:
        return None
    sample = [oldest_first[i] for i in drift.sample(len(oldest_first))]
    by_message = view.store.messages.features(sample, spelled=True)
    features = [by_message[message] for message in sample if message in by_message]
    found = drift.find(features, view.model.tables)
    if found is None:
        return None
    early, late = features[: found.first_after], features[found.first_after :]
    return DriftReport(
        changed=f"{datetime.fromtimestamp(late[0].date, UTC):%Y-%m-%d}",
        then=telling_words(early, late, WORDS),
        now=telling_words(late, early, WORDS),
        overlap=found.overlap,
    )


def is_dismissed(view: View, folder: Folder) -> bool:
    return action_key(DRIFT, folder) in view.dismissed


class Drifting(Workflow):
    def cards(self, view: View) -> Iterator[Card]:
        for number, check in view.store.notes.all(CHECKS).items():
            if check.report and (folder := view.learned_folder(number)):
                yield _card(view, folder, check.report)

    def due(self, view: View, urgency: Urgency) -> Plan:
        if urgency is not Urgency.IDLE or not can_report(view):
            return Plan()
        checks = view.store.notes.all(CHECKS)
        due = [folder for folder in view.folders.having(Role.CLASS) if _is_due(folder, checks.get(folder.id), view.now)]
        plan = _drop_outlived_reports(view, checks) + Plan(more=bool(due))
        for folder in due[:FOLDERS_PER_PASS]:
            plan += Plan.noting(CHECKS.of(folder.id), Check(view.now, find(view, folder)))
        return plan


def _is_due(folder: Folder, last: Check | None, now: float) -> bool:
    is_time = last is None or has_passed(RECHECK_SECONDS, since=last.at, now=now)
    return is_time and folder.status.messages >= drift.MIN_MESSAGES


def _drop_outlived_reports(view: View, checks: dict[int, Check]) -> Plan:
    """A folder that has become too small is not checked again, so its report would stay."""
    reported = (folder for folder, check in checks.items() if check.report)
    return Plan.clearing(*(CHECKS.of(one) for one in reported if view.store.places.size(one) < drift.MIN_MESSAGES))


def _card(view: View, folder: Folder, report: DriftReport) -> Card:
    when = f"{datetime.fromisoformat(report.changed):%B %Y}"
    return action_card(
        view,
        DRIFT,
        f"{folder.path} changed subject around {when}",
        sections=[
            Section("Its words then", [", ".join(report.then)]),
            Section(f"Its words since {when}", [", ".join(report.now)]),
        ],
        hints=[star_to(f"look for topics in {folder.path}, so that you can split it"), DELETE_TO_DECLINE],
        folder=folder,
        rank=Rank.NOTICE,
    )


WORKFLOW = Drifting()
