"""Pausing and resuming, by the owner's wish or after a surprise."""

from collections.abc import Iterator
from dataclasses import dataclass

from athenad.domain.cards import Card, Gesture, Rank, Section, Verb
from athenad.domain.clock import has_passed, horizon
from athenad.domain.facts import ARCHIVED, DISAPPEARED, LOSS_ACCEPTED
from athenad.domain.mail import HOUR
from athenad.domain.notes import Note
from athenad.domain.plan import UNASKED, Plan
from athenad.domain.wording import count
from athenad.store.read_only import ReadOnlyStore
from athenad.workflows import results
from athenad.workflows.base import Workflow
from athenad.workflows.common.cards import action_card, star_to
from athenad.workflows.view import View

PAUSE, RESUME = "pause", "resume"
BY_THE_OWNER = "You paused it."
A_SITTING = 500  # messages that the owner may read or archive, whose moves come on top of the hour's limit


@dataclass(frozen=True)
class Resumed:
    at: float
    waiting: int  # this many messages may move on top of the hour's limit


PAUSED = Note("paused", str)  # why
RESUMED = Note("resumed", Resumed)


def why_paused(store: ReadOnlyStore) -> str | None:
    if missing := store.notes.get(DISAPPEARED):
        return (
            f"{count(missing)} disappeared from your folders at once. If you deleted them, resume, and they "
            "are forgotten. If not, check your mailbox: filing goes on by itself when they are back."
        )
    return store.notes.get(PAUSED)


def pause() -> Plan:
    return Plan.noting(PAUSED, BY_THE_OWNER) + results.withdraw(RESUME)


def resume(store: ReadOnlyStore, now: float) -> Plan:
    """The owner has seen the surprise, so what was waiting may now be moved or forgotten."""
    waiting = len(store.travels.waiting()) + len(store.notes.all(ARCHIVED))
    plan = Plan.clearing(PAUSED, DISAPPEARED) + Plan.noting(RESUMED, Resumed(now, waiting))
    if store.notes.get(DISAPPEARED):
        plan += Plan.noting(LOSS_ACCEPTED, value=True)
    return plan


def brake(view: View, plan: Plan) -> Plan:
    """The plan, or a pause instead: too many unasked moves are more likely an import than new mail."""
    since, allowed = view.now - HOUR, view.settings.max_moves_per_hour
    resumed = view.store.notes.get(RESUMED)
    if resumed and not has_passed(HOUR, since=resumed.at, now=view.now):
        since, allowed = resumed.at, allowed + resumed.waiting
    journal, until = view.store.journal, horizon(view.now)
    total = journal.count(UNASKED, since=since, until=until) + len(plan.moves)
    prompted = journal.count_prompted(since=since, until=until) + sum(move.is_prompted for move in plan.moves)
    if total <= allowed + min(prompted, A_SITTING):
        return plan
    why = f"It would have moved {count(total)} within an hour, more than max_moves_per_hour. Resume if that is right."
    return Plan.noting(PAUSED, why) + results.withdraw(RESUME) + Plan(more=True)


class Pausing(Workflow):
    actions = (PAUSE, RESUME)
    shows_cards_during_first_sync = True

    def cards(self, view: View) -> Iterator[Card]:
        if why := why_paused(view.store):
            subject, about = "Filing is paused. Star to resume", Section.untitled(why)
            hints = [star_to("resume filing")]
            yield action_card(view, RESUME, subject, sections=[about], hints=hints, revision=why, rank=Rank.ALWAYS)
        else:
            line = "While paused, Athena neither tags nor moves new mail. Stars on its cards still work."
            about, hints = Section.untitled(line), [star_to("pause")]
            yield action_card(view, PAUSE, "Pause filing", sections=[about], hints=hints, rank=Rank.ALWAYS)

    def answer(self, view: View, gesture: Gesture) -> Plan:
        if gesture.verb is not Verb.STAR:
            return Plan()
        if gesture.card.action == PAUSE:
            return pause()
        line = "Mail that arrived during the pause is being sorted now."
        return resume(view.store, view.now) + results.report(view, RESUME, "Filing has resumed", line)

    def is_answerable(self, view: View, card: Card) -> bool:
        return card.action == (RESUME if why_paused(view.store) else PAUSE)


WORKFLOW = Pausing()
