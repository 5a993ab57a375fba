"""Puts the engine's questions to every listed workflow, and joins their answers. It knows the inside of none."""

from collections.abc import Collection, Iterable, Mapping
from functools import cache
from importlib import import_module

from athenad.domain.cards import Card, CardState, Gesture, Verb
from athenad.domain.cards.layout import compacted
from athenad.domain.folders import Role
from athenad.domain.mail import Place
from athenad.domain.plan import UNASKED, Entry, Plan, Reason
from athenad.domain.shared_notes import FIRST_SYNC_DONE, LAST_GESTURE
from athenad.workflows import LISTED
from athenad.workflows.base import Contribution, Urgency, Workflow
from athenad.workflows.batches import gate
from athenad.workflows.common import owner_moves, unasked_gate, whereabouts
from athenad.workflows.view import View

_STATE_AFTER = {
    Verb.STAR: CardState.ANSWERED,
    Verb.DRAG: CardState.ANSWERED,
    Verb.DISMISS: CardState.DISMISSED,
    Verb.RESTORE: CardState.RETIRED,  # a fresh card takes its place
}


@cache
def workflows() -> list[Workflow]:
    return [import_module(f"athenad.workflows.{name}").WORKFLOW for name in LISTED]


def wanted_cards(view: View) -> list[Card]:
    is_read = view.store.notes.get(FIRST_SYNC_DONE)
    showing = [workflow for workflow in workflows() if is_read or workflow.shows_cards_during_first_sync]
    cards = (card for workflow in showing for card in workflow.cards(view))
    the_owners = {folder.path for folder in view.folders.having(Role.ENCLOSED)}
    wanted = [card for card in cards if card.key not in view.dismissed and card.home not in the_owners]
    return whereabouts.located(view, compacted(wanted, view.layout) if view.layout.is_compact else wanted)


def is_answerable(view: View, card: Card) -> bool:
    """For one that is no longer wanted."""
    home = view.folders.by_path.get(card.home)
    is_in_its_place = home is not None and home.role is Role.ATHENA and view.layout.uses(home.path)
    if not is_in_its_place or card.key in view.dismissed:
        return False
    return any(workflow.is_answerable(view, card) for workflow in workflows() if workflow.owns(card))


def homes(view: View) -> set[str]:
    return {path for workflow in workflows() for path in workflow.homes(view)}


def with_evidence(view: View, cards: list[Card]) -> list[Card]:
    by_key = {card.key: card for card in cards}
    for workflow in workflows():
        if own := [card for card in cards if workflow.owns(card)]:
            by_key |= {card.key: card for card in workflow.with_evidence(view, own)}
    return whereabouts.told(view, list(by_key.values()))


def ripe(gestures: Iterable[Gesture], *, complete: bool, unread: Collection[str]) -> list[Gesture]:
    """Until the sync is complete and has read its home, a missing card proves nothing."""

    def is_ripe(gesture: Gesture) -> bool:
        if gesture.verb is Verb.DISMISS:
            return complete and gesture.card.home not in unread
        return complete or not any(one.waits_for_sync(gesture) for one in workflows() if one.owns(gesture.card))

    return list(filter(is_ripe, gestures))


def answer(view: View, gestures: list[Gesture]) -> Plan:
    plan = Plan(card_states={gesture.token: _STATE_AFTER[gesture.verb] for gesture in gestures})
    if gestures:
        plan += Plan.noting(LAST_GESTURE, view.now)
    if owner_moves.has_caught_up(view):
        plan += _tell_of_owner_moves(view)
    for workflow in workflows():
        plan += workflow.answer_all(view, [gesture for gesture in gestures if workflow.owns(gesture.card)])
    # Batches go first, since in the journal a later move replaces an earlier, and a wish for one message must win.
    of_batches = [move for move in plan.moves if move.reason is Reason.BATCH]
    plan.moves = of_batches + [move for move in plan.moves if move.reason is not Reason.BATCH]
    return plan


def _tell_of_owner_moves(view: View) -> Plan:
    moves, copies = owner_moves.settled(view)
    told = Plan(settled_owner_moves=[move.id for move in (*moves, *copies)])
    return sum((workflow.hear(view, moves) for workflow in workflows()), told)


def due(view: View, urgency: Urgency) -> Plan:
    plan = Plan()
    for workflow in workflows():
        plan += workflow.due(view, urgency)
        if plan.more and urgency is Urgency.IDLE:  # one slice a pass, so that new mail need not wait long
            break
    return plan


def follow_up(view: View) -> Plan:
    return sum((workflow.follow_up(view) for workflow in workflows()), Plan())


def before_cleanup(view: View) -> Plan:
    return sum((workflow.before_cleanup(view) for workflow in workflows()), Plan())


def for_summary(view: View, since: float) -> list[Contribution]:
    return list(filter(None, (workflow.for_summary(view, since) for workflow in workflows())))


def still_allowed(view: View, planned: Mapping[Entry, Place]) -> set[Entry]:
    """Asks the two gates again. What the owner asked of one message, or has undone, needs neither."""
    unasked = {entry: place for entry, place in planned.items() if entry.reason in UNASKED}
    of_batches = {entry: place for entry, place in planned.items() if entry.reason is Reason.BATCH}
    allowed = planned.keys() - unasked.keys() - of_batches.keys()
    if unasked and not view.is_paused:
        allowed |= unasked_gate.lets_go(view, unasked)
    if of_batches:
        allowed |= gate.lets_go(view, of_batches)
    return allowed


def next_due(view: View) -> float | None:
    moments = (workflow.next_due(view) for workflow in workflows())
    return min((moment for moment in moments if moment is not None), default=None)
