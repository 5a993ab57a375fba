"""Pausing and resuming, by the owner's wish or after a surprise."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from athenad.domain.aside.snoozes import SNOOZES
from athenad.domain.cards import Card, Gesture, Rank, Section, Verb
from athenad.domain.cards.replacing import LINGER_SECONDS
from athenad.domain.clock import has_passed, horizon
from athenad.domain.folders import Role
from athenad.domain.mail import HOUR
from athenad.domain.notes import Note
from athenad.domain.plan import UNASKED, Plan
from athenad.domain.shared_notes import (
    ARCHIVED,
    BRAKED,
    CARDS_UNREADABLE,
    DISAPPEARED,
    LOSS_ACCEPTED,
    PAUSED,
    SYNC_PROGRESS,
    Braked,
)
from athenad.domain.wording import count
from athenad.store.read_only import ReadOnlyStore
from athenad.workflows import results
from athenad.workflows.base import Urgency, Workflow
from athenad.workflows.common.bases import timing_basis
from athenad.workflows.common.cards import action_card, star_to
from athenad.workflows.common.recounting import LARGE_CHANGE
from athenad.workflows.view import StoreView, View

PAUSE, RESUME = "pause", "resume"
BY_THE_OWNER = "You paused it."
A_SITTING = 500  # messages that the owner may read or archive, whose moves come on top of the hour's limit


@dataclass(frozen=True)
class Resumed:
    at: float
    waiting: int  # this many messages may move on top of the hour's limit


RESUMED = Note("resumed", Resumed)


def why_paused(store: ReadOnlyStore) -> str | None:
    return _why_it_awaits_a_resume(store) or why_it_cannot_resume(store)


def why_it_cannot_resume(store: ReadOnlyStore) -> str | None:
    if (sign := store.notes.get(CARDS_UNREADABLE)) is None:
        return None
    return (
        f"Athena cannot read its own cards: {sign}. It could miss a star on Pause or Undo, so it moves no mail by "
        "itself until it can read them again."
    )


def _why_it_awaits_a_resume(store: ReadOnlyStore) -> str | None:
    if missing := store.notes.get(DISAPPEARED):
        return (
            f"{count(missing)} disappeared from your folders at once. If you deleted them, resume, and they "
            "are forgotten. If not, check your mailbox: filing goes on by itself when they are back."
        )
    braked = store.notes.get(BRAKED)
    return store.notes.get(PAUSED) or (_why_braked(braked) if braked else None)


def _why_braked(braked: Braked) -> str:
    waiting = "" if braked.moves is None else f": {count(braked.moves)} would then move"
    return f"More mail was about to move than max_moves_per_hour allows. Resume if that is right{waiting}."


def pause() -> Plan:
    return Plan.noting(PAUSED, BY_THE_OWNER) + results.withdraw(RESUME)


def resume(store: ReadOnlyStore, now: float) -> Plan:
    """The owner has seen the surprise, so what was waiting may now be moved or forgotten."""
    waiting = len(store.provenance.waiting()) + len(store.notes.all(ARCHIVED)) + _count_snoozed(store)
    plan = Plan.clearing(PAUSED, BRAKED, DISAPPEARED) + Plan.noting(RESUMED, Resumed(now, waiting))
    if store.notes.get(DISAPPEARED):
        plan += Plan.noting(LOSS_ACCEPTED, value=True)
    return plan


def _count_snoozed(store: ReadOnlyStore) -> int:
    return sum(store.places.count_in(folder.id) for folder in store.folders.all().having(Role.SNOOZE))


def count_overdue_snoozes(view: StoreView) -> int:
    snoozes = view.store.notes.all(SNOOZES).values()
    return sum(snooze.ends_at(view.settings.waking_hour) <= view.now for snooze in snoozes)


def allow(view: View, moves: int) -> Plan:
    """The owner knows of these, so they do not count toward the hour's limit."""
    last = _standing_allowance(view) or Resumed(view.now, waiting=0)
    return Plan.noting(RESUMED, replace(last, waiting=last.waiting + moves))


def _standing_allowance(view: View) -> Resumed | None:
    resumed = view.store.notes.get(RESUMED)
    return resumed if resumed and not has_passed(HOUR, since=resumed.at, now=view.now) else None


def brake(view: View, plan: Plan) -> Plan:
    """Every plan with unasked moves goes through it. Too many of them are more likely an import than new mail."""
    if view.is_paused or not plan.moves:
        return replace(plan, moves=[])
    since, allowed = view.now - HOUR, view.settings.max_moves_per_hour
    if resumed := _standing_allowance(view):
        since, allowed = resumed.at, allowed + resumed.waiting
    journal, until = view.store.journal, horizon(view.now)
    total = journal.count(UNASKED, since=since, until=until) + len(plan.moves)
    prompted = journal.count_prompted(since=since, until=until) + sum(move.is_prompted for move in plan.moves)
    if total <= allowed + min(prompted, A_SITTING):
        return plan
    braked = Braked(moves=None if plan.more else len(plan.moves))
    return Plan.noting(BRAKED, braked) + results.withdraw(RESUME) + Plan(more=True)


def _count_held_back(view: View, braked: Braked) -> Plan:
    """Mail is still timed during a pause, so once nothing is left to do the stored departures tell."""
    moves = view.store.verdicts.count_departures(basis=timing_basis(view), leaving_by=view.now)
    moves += count_overdue_snoozes(view)
    if braked.moves is None or braked.counted_at is None:
        is_news = True
    else:
        is_news = moves != braked.moves and _is_worth_a_new_card(view, braked.counted_at, braked.moves, moves)
    return Plan.noting(BRAKED, Braked(moves, view.now)) + Plan(more=True) if is_news else Plan()


def _is_worth_a_new_card(view: View, counted_at: float, before: int, after: int) -> bool:
    """A replaced card lingers, so a small change of its count waits until the last one has gone."""
    is_old = has_passed(LINGER_SECONDS, since=counted_at, now=view.now) or counted_at < (view.connected_at or 0)
    return is_old or abs(after - before) >= LARGE_CHANGE * before


def _is_about_to_be_counted(view: View) -> bool:
    braked = view.store.notes.get(BRAKED)
    return braked is not None and braked.moves is None and view.store.notes.get(SYNC_PROGRESS) is None


class Pausing(Workflow):
    actions = (PAUSE, RESUME)
    shows_cards_during_first_sync = True

    def cards(self, view: View) -> Iterator[Card]:
        if _is_about_to_be_counted(view):  # a card without the number would linger beside the one with it
            return
        if why := _why_it_awaits_a_resume(view.store):
            subject, about = "Filing is paused. Star to resume", Section.untitled(why)
            hints = [star_to("resume filing")]
            yield action_card(view, RESUME, subject, sections=[about], hints=hints, revision=why, rank=Rank.ALWAYS)
        else:
            line = "While paused, new mail is neither tagged nor moved, and snoozed mail waits. Stars still work."
            about, hints = Section.untitled(line), [star_to("pause")]
            yield action_card(view, PAUSE, "Pause filing", sections=[about], hints=hints, rank=Rank.ALWAYS)

    def answer(self, view: View, gesture: Gesture) -> Plan:
        if gesture.verb is not Verb.STAR:
            return Plan()
        if gesture.card.action == PAUSE:
            return pause()
        line = "Mail that arrived during the pause is being sorted now."
        return resume(view.store, view.now) + results.report(view, RESUME, "Filing has resumed", line)

    def due(self, view: View, urgency: Urgency) -> Plan:
        braked = view.store.notes.get(BRAKED) if urgency is Urgency.IDLE else None
        return _count_held_back(view, braked) if braked else Plan()

    def follow_up(self, view: View) -> Plan:
        return Plan(cancelled=view.store.journal.planned_unasked() if view.is_paused else [])

    def is_answerable(self, view: View, card: Card) -> bool:
        return card.action == (RESUME if _why_it_awaits_a_resume(view.store) else PAUSE)


WORKFLOW = Pausing()
