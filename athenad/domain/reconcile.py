"""The one reconciler: differences that we did not cause are gestures, and the rest are ours to mend."""

from collections.abc import Iterable
from typing import NamedTuple

from athenad.domain.cards import Card, CardState, Gesture, Issued, Kind, Sighting, Verb
from athenad.domain.folders import TIDYING, Folders, Role
from athenad.domain.mail import DELETED, FLAGGED


class Removal(NamedTuple):
    token: str
    sighting: Sighting
    unless_starred: bool


class CardPlan(NamedTuple):
    retire: list[str]
    remove: list[Removal]
    write: list[Card]


def gestures(issued: Iterable[Issued], folders: Folders) -> list[Gesture]:
    """Only valid after every changed folder has been read: a missing card may have been dragged anywhere."""
    return [gesture for one in issued if (gesture := _gesture(one, folders))]


def _gesture(issued: Issued, folders: Folders) -> Gesture | None:
    token, card, state, _, sightings = issued
    if state is CardState.ANSWERED:
        return None
    present = [seen for seen in sightings if not seen.flags & DELETED and seen.folder.role not in TIDYING]
    at_home = [seen for seen in present if seen.folder.path == card.home]
    # A twin in INBOX of a card that is still at home arrived there: it was not dragged.
    away = [s for s in present if s not in at_home and not (at_home and s.folder.role is Role.WATCHED)]
    home = folders.by_path.get(card.home)
    home_gone = home is None or home.role is Role.VIRTUAL
    if away:
        return Gesture(token, card, Verb.DRAG, away[-1].folder, home_gone)
    if any(seen.flags & FLAGGED for seen in at_home):
        return Gesture(token, card, Verb.STAR)
    if not at_home and state is CardState.LIVE:
        return Gesture(token, card, Verb.DISMISS, None, home_gone)
    return None


def is_meant(gesture: Gesture) -> bool:
    """Renaming a view carries its cards along, which says nothing about their messages."""
    return not (gesture.verb is Verb.DRAG and gesture.home_gone) or gesture.card.kind is Kind.TOPIC


def reconcile(wanted: Iterable[Card], issued: Iterable[Issued], can_purge: bool) -> CardPlan:
    missing = {card.key: card for card in wanted}
    plan = CardPlan([], [], [])
    for token, card, state, _, sightings in issued:
        at_home = [s for s in sightings if s.folder.path == card.home and not s.flags & DELETED]
        current = state is CardState.LIVE or (state is CardState.PENDING and at_home)
        if current and missing.get(card.key) == card:
            del missing[card.key]
            surplus = at_home[1:]
        else:
            if state in (CardState.LIVE, CardState.PENDING):
                plan.retire.append(token)
            surplus = [s for s in sightings if can_purge or not s.flags & DELETED]
        open_to_stars = state is not CardState.ANSWERED
        plan.remove.extend(Removal(token, seen, open_to_stars and seen in at_home) for seen in surplus)
    plan.write.extend(missing.values())
    return plan
