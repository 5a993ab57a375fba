"""Judges new mail, and decides what to tag and what to move unasked. It has no cards of its own."""

from zlib import crc32

from athenad.domain import tags
from athenad.domain.deliveries import SECONDS
from athenad.domain.facts import FIRST_SYNC_DONE, LESSONS_CHANGED, SYNC_PROGRESS, TUNING
from athenad.domain.folders import ARCHIVES, UNSORTED, Folder, Role
from athenad.domain.mail import Heading, Place
from athenad.domain.plan import Move, Plan, Reason, Verdict
from athenad.domain.timing import Departure, Stay, Timing, in_the_past
from athenad.model.judge import Judgement
from athenad.model.policy import MEMORY_SECONDS
from athenad.model.situations import stays
from athenad.text.features import Features
from athenad.workflows import inbox, pause
from athenad.workflows.base import Urgency, Workflow
from athenad.workflows.common import followers, judging
from athenad.workflows.common.followers import Followers
from athenad.workflows.common.timer import Timer, uncategorized_path
from athenad.workflows.view import View

VERDICTS_PER_PASS = 2000


def unasked_from(view: View) -> frozenset[Role]:
    """The folders that mail may leave unasked. It is asked again just before a move is sent."""
    if pause.why_paused(view.store):
        return frozenset()
    by_key = {UNSORTED: view.settings.moves_unasked, ARCHIVES: view.settings.file_archived}
    return frozenset(role for roles, is_set in by_key.items() if is_set for role in roles)


class Routing(Workflow):
    def due(self, view: View, urgency: Urgency) -> Plan:
        if urgency is Urgency.IDLE or not view.store.notes.get(FIRST_SYNC_DONE):
            return Plan()
        router, plan = _Router(view), _forget_followers_that_left(view)
        for folder in view.folders.having(*UNSORTED):
            plan += router.plan(folder, urgency)
        return pause.brake(view, plan) if plan.moves else plan

    def next_due(self, view: View) -> float | None:
        return view.store.verdicts.next_departure(view.now)


class _Router:
    def __init__(self, view: View) -> None:
        self._view, self._store, self._timer = view, view.store, Timer(view)
        self._is_paused = bool(pause.why_paused(view.store))
        self._is_moving = view.settings.moves_unasked and not self._is_paused
        self._followers = followers.by_message(view)
        self._basis, self._timing_basis = self._verdicts_depend_on(), self._timings_depend_on()

    def plan(self, folder: Folder, urgency: Urgency) -> Plan:
        due = self._store.verdicts.due(
            folder, basis=self._basis, timing_basis=self._timing_basis, now=self._view.now, limit=VERDICTS_PER_PASS
        )
        plan = Plan(more=len(due) == VERDICTS_PER_PASS)
        for message, waiting_too in self._followers.items():
            if waiting_too.noted.folder == folder.id:
                plan += self._follow(message, waiting_too)
        is_time_for_all = urgency is not Urgency.AT_ONCE
        places = [one.place for one in due if is_time_for_all or one.is_urgent]
        return plan + self._route([place for place in places if place.message not in self._followers])

    def _route(self, places: list[Place]) -> Plan:
        view, plan = self._view, Plan()
        messages = [place.message for place in places]
        mail, stay_of, copies = (
            judging.stored(view, messages),
            view.store.travels.stays(messages),
            view.store.places.of(messages),
        )
        for place, (heading, features), judgement in zip(places, mail, judging.judgements(view, mail), strict=True):
            message, stay = place.message, stay_of[place.message]
            # What the owner keeps in the inbox, and what is in a folder already, as when a filter has labelled it.
            is_left_alone = stays(heading, view.settings) or any(view.learned_folder(c.folder) for c in copies[message])
            verdict = self._no_verdict(message) if is_left_alone else self._verdict(message, judgement)
            plan.verdicts.append(verdict)
            if stay.waiting_in != place.folder:
                continue
            if self._is_moving and (is_left_alone or inbox.card_key(message) in view.dismissed):
                plan.held.append(message)
            else:
                self._time(plan, place, stay, heading, features, verdict)
        return plan

    def _follow(self, message: int, second: Followers) -> Plan:
        view, noted = self._view, second.noted
        ((heading, features),) = judging.stored(view, [message])
        if self._is_paused or not view.model.knows_enough or stays(heading, view.settings):
            return Plan()
        tag, stored = tags.tag_for(second.to.path), self._store.verdicts.of([message]).get(message)
        plan = Plan() if stored and stored.tag == tag else Plan(tags={message: tag})
        if not noted.is_held and not self._store.journal.is_under_way(message):
            first = self._store.travels.stays([message])[message]
            stay = first._replace(arrived_at=noted.at, waiting_in=noted.folder)
            verdict = Verdict(message, second.to.id, 1, sure=True, tag=tag, basis=self._basis, by_rule=True)
            for place in second.places:
                self._time(plan, place, stay, heading, features, verdict)
        return plan

    def _time(
        self, plan: Plan, place: Place, stay: Stay, heading: Heading, features: Features, verdict: Verdict
    ) -> None:
        """Adds to the plan when it is to leave, and the move if that is now."""
        view, timing = self._view, Timing(None, "")
        to = view.proposable(verdict.folder) if verdict.sure else None
        if self._is_moving and not stay.is_outdated:
            timing = self._timer.of(place, stay, heading, features, to)
        plan.departures.append(Departure(place.message, timing.leaves_at, place.flags, self._timing_basis))
        path = to.path if to else uncategorized_path(view)
        if path and timing.leaves_at is not None and timing.leaves_at <= view.now:
            reason, certainty = Reason.FILED if to else Reason.UNSURE, None if verdict.by_rule else verdict.certainty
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
        shown = None if self._is_paused else tag
        return Verdict(message, best.folder, best.certainty, sure, shown, self._basis, judgement.by_rule)

    def _verdicts_depend_on(self) -> str:
        view, tuning = self._view, self._store.notes.get(TUNING)
        footing = _digest(
            tuning.at_change if tuning else None,
            view.model.names,
            view.model.knows_enough,
            view.settings.threshold,
            view.settings.staying,
            [(rule.origin, rule.path, rule.target is None) for rule in view.word.rules()],
            [(stop.origin, stop.at) for stop in view.word.stops()],
        )
        corrected = sum(suggested.corrected for suggested in self._store.verdicts.acted_on(view.now - MEMORY_SECONDS))
        return f"{footing}:{_digest(self._store.notes.get(LESSONS_CHANGED), corrected, self._is_paused)}"

    def _timings_depend_on(self) -> str:
        """Besides the verdict. Whatever could make a message wait longer is looked at when its time has come."""
        view = self._view
        if not self._is_moving:
            return _digest()
        is_behind = self._store.notes.get(SYNC_PROGRESS) is not None
        return _digest(
            view.settings, view.model.knows_enough, is_behind, list(view.word.holds), uncategorized_path(view)
        )


def _digest(*parts: object) -> str:
    return f"{crc32(repr(parts).encode()):x}"


def _forget_followers_that_left(view: View) -> Plan:
    seconds = view.store.notes.all(SECONDS)
    copies = view.store.places.of(seconds)
    return Plan.clearing(*(SECONDS.of(m) for m in seconds if not followers.still_waiting(seconds[m], copies[m])))


WORKFLOW = Routing()
