"""Judges new mail, and decides what to tag and what to move unasked. It has no cards of its own."""

from collections.abc import Sequence
from dataclasses import dataclass

from athenad.domain import tags
from athenad.domain.clock import has_passed
from athenad.domain.folders import UNSORTED, Folder
from athenad.domain.mail import HOUR, Heading, Place
from athenad.domain.moves.deliveries import SECOND_DELIVERIES
from athenad.domain.moves.timing import FOR_GOOD, Departure, in_the_past
from athenad.domain.notes import Notes, Owner
from athenad.domain.plan import PUTTING_ASIDE, Move, Plan, Reason, Verdict
from athenad.domain.shared_notes import FIRST_SYNC_DONE, LESSONS_CHANGED, SYNC_PROGRESS
from athenad.model.certainty.judge import Judgement
from athenad.model.certainty.policy import MEMORY_SECONDS
from athenad.model.situations import Incoming, is_in_stay_in_inbox
from athenad.text.features import Features
from athenad.workflows import pause
from athenad.workflows.base import Urgency, Workflow
from athenad.workflows.common import judging, second_deliveries
from athenad.workflows.common.bases import checksum, footing, timing_basis
from athenad.workflows.common.unasked_gate import UnaskedGate
from athenad.workflows.view import View

VERDICTS_PER_PASS = 2000
SWEEP_SECONDS = 6 * HOUR


@dataclass(frozen=True)
class Sweep:
    """All the mail of a folder was looked at, and none was left to judge. While that stands, only news is looked at."""

    at: float
    basis: str
    up_to: int  # a UID


SWEEPS = Notes[int, Sweep]("sweep", Sweep, Owner.FOLDER)


class NewMail(Workflow):
    def due(self, view: View, urgency: Urgency) -> Plan:
        if urgency is Urgency.IDLE or not view.store.notes.get(FIRST_SYNC_DONE):
            return Plan()
        planner, plan = _Planner(view), _forget_followers_that_left(view)
        for folder in view.folders.having(*UNSORTED):
            plan += planner.plan(folder, urgency)
        return pause.brake(view, plan + planner.follow())

    def next_due(self, view: View) -> float | None:
        return view.store.verdicts.next_departure(view.now)


class _Planner:
    def __init__(self, view: View) -> None:
        self._view, self._store = view, view.store
        self._followers = second_deliveries.by_message(view)
        self._footing, self._is_behind = footing(view), view.store.notes.get(SYNC_PROGRESS) is not None
        self._basis, self._timing_basis = self._verdicts_depend_on(), timing_basis(view)

    def plan(self, folder: Folder, urgency: Urgency) -> Plan:
        basis = checksum(self._footing, self._timing_basis, folder.uidvalidity, self._view.connected_at)
        sweep = self._standing_sweep(folder, basis)
        due = self._store.verdicts.due(
            folder,
            basis=self._basis,
            timing_basis=self._timing_basis,
            now=self._view.now,
            leaving_by=self._view.leaving_by,
            but_for=list(self._followers),
            limit=VERDICTS_PER_PASS,
            swept_up_to=sweep.up_to if sweep else None,
        )
        if not (due or sweep or self._is_behind):
            return Plan.noting(SWEEPS.of(folder.id), Sweep(self._view.now, basis, folder.status.uidnext - 1))
        is_time_for_all = urgency is not Urgency.AT_ONCE
        messages = list(dict.fromkeys(one.place.message for one in due if is_time_for_all or one.cannot_wait))
        plan = Plan(more=len(due) == VERDICTS_PER_PASS) + (self._route(messages, folder) if messages else Plan())
        return plan if sweep else plan + Plan.clearing(SWEEPS.of(folder.id))  # or it would stand again with its basis

    def follow(self) -> Plan:
        """Second deliveries go where the first is, whatever the model thinks."""
        view, plan = self._view, Plan()
        if not self._followers or not view.model.knows_enough:
            return plan
        leaving = {entry.message for entry in self._store.journal.under_way(self._followers)}
        messages = [message for message in self._followers if message not in leaving]
        gate, stored = UnaskedGate(view, messages), self._store.verdicts.of(messages)
        for heading, features in judging.stored(view, messages):
            message, second = heading.id, self._followers[heading.id]
            tag = tags.tag_for(second.to.path)
            has_its_tag = message in stored and stored[message].tag == tag
            if not (has_its_tag or view.is_paused or is_in_stay_in_inbox(heading, view.settings)):
                plan.tags[message] = tag
            verdict = Verdict(message, second.to.id, 1, sure=True, tag=tag, basis=self._basis, by_rule=True)
            self._time(plan, gate, second.places, heading, features, verdict)
        return plan

    def _standing_sweep(self, folder: Folder, basis: str) -> Sweep | None:
        sweep = self._store.notes.get(SWEEPS.of(folder.id))
        is_fresh = sweep and sweep.basis == basis and not has_passed(SWEEP_SECONDS, since=sweep.at, now=self._view.now)
        return sweep if is_fresh else None

    def _route(self, messages: list[int], folder: Folder) -> Plan:
        view, plan = self._view, Plan()
        mail, copies, gate = (
            judging.stored(view, messages),
            self._store.places.of(messages),
            UnaskedGate(view, messages),
        )
        for (heading, features), judgement in zip(mail, judging.judgements(view, mail), strict=True):
            message = heading.id
            is_filed = any(view.learned_folder(copy.folder) for copy in copies[message])
            needs_no_folder = is_filed or is_in_stay_in_inbox(heading, view.settings)
            verdict = self._no_verdict(message) if needs_no_folder else self._verdict(message, judgement)
            plan.verdicts.append(verdict)
            here = [copy for copy in copies[message] if copy.folder == folder.id]
            self._time(plan, gate, here, heading, features, verdict)
        return plan

    def _time(
        self,
        plan: Plan,
        gate: UnaskedGate,
        copies: Sequence[Place],
        heading: Heading,
        features: Features,
        verdict: Verdict,
    ) -> None:
        """Adds to the plan when each copy that still waits is to leave, and the move if that is now."""
        view = self._view
        message = Incoming(heading, features, view.proposable(verdict.folder))
        to = message.likeliest if verdict.sure else None
        for place in copies:
            stay = gate.stay(place)
            if stay.waiting_in != place.folder:
                continue
            timing = gate.timing(place, message, is_sure=verdict.sure)
            plan.departures.append(Departure(place, timing.leaves_at, self._timing_basis))
            if timing.kept in FOR_GOOD:
                plan.pinned.append(place.message)
            elif timing.aside:
                (reason,) = (reason for reason, role in PUTTING_ASIDE.items() if role is timing.aside.role)
                plan.moves.append(Move(place, timing.aside.path, reason, why=timing.aside.why))
            elif timing.has_come(view.now) and (path := to.path if to else view.uncategorized_path):
                reason, certainty = (
                    Reason.FILED if to else Reason.UNSURE,
                    None if verdict.by_rule else verdict.certainty,
                )
                was_seen_unread = stay.read_at is not None and stay.read_at > stay.arrived_at
                why = in_the_past(timing.why)
                plan.moves.append(Move(place, path, reason, certainty, why=why, is_prompted=was_seen_unread))

    def _no_verdict(self, message: int) -> Verdict:
        return Verdict(message, folder=None, certainty=0, sure=False, tag="", basis=self._basis)

    def _verdict(self, message: int, judgement: Judgement) -> Verdict:
        if not judgement.ranking:
            return self._no_verdict(message)
        best, sure = judgement.ranking[0], judgement.is_sure
        tag = tags.tag_for(self._view.path(best.folder)) if sure else tags.UNCATEGORIZED
        shown = None if self._view.is_paused else tag
        return Verdict(message, best.folder, best.certainty, sure, shown, self._basis, judgement.by_rule)

    def _verdicts_depend_on(self) -> str:
        view = self._view
        corrected = self._store.verdicts.count_corrected(view.now - MEMORY_SECONDS)
        return f"{self._footing}:{checksum(self._store.notes.get(LESSONS_CHANGED), corrected, self._view.is_paused)}"


def _forget_followers_that_left(view: View) -> Plan:
    delivered_again = view.store.notes.all(SECOND_DELIVERIES)
    copies = view.store.places.of(delivered_again)
    gone = (m for m, noted in delivered_again.items() if not second_deliveries.still_waiting(noted, copies[m]))
    return Plan.clearing(*map(SECOND_DELIVERIES.of, gone))


WORKFLOW = NewMail()
