"""The one reconciler: differences that we did not cause are gestures, and the rest are ours to mend."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from athenad.domain.cards import Card, CardState, Gesture, Issued, Sighting, Verb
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


def gestures(issued: Sequence[Issued], folders: Folders) -> list[Gesture]:
    """A dismissal is only real once every changed folder has been read: a missing card may be anywhere."""
    cards_in = Counter(seen.folder.id for one in issued for seen in one.sightings)
    return [gesture for one in issued if (gesture := _gesture(one, folders, cards_in))]


def _gesture(issued: Issued, folders: Folders, cards_in: Counter[int]) -> Gesture | None:
    token, card, state, written_at, home_uidvalidity, sightings = issued
    if state is CardState.ANSWERED:
        return None
    present = [seen for seen in sightings if not seen.flags & DELETED and seen.folder.role not in TIDYING]
    at_home = [seen for seen in present if seen.folder.path == card.home]
    # A twin in INBOX of a card that is still at home arrived there: it was not dragged.
    away = [s for s in present if s not in at_home and not (at_home and s.folder.role is Role.WATCHED)]
    if away:
        to, home = away[-1].folder, folders.by_path.get(card.home)
        home_gone = home is None or home.role is Role.VIRTUAL or home_uidvalidity not in (0, home.uidvalidity)
        is_new = to.started_at > written_at and to.status.messages <= cards_in[to.id]
        return Gesture(token, card, Verb.DRAG, to, home_gone and (is_new or to.uidvalidity == home_uidvalidity))
    if any(seen.flags & FLAGGED for seen in at_home):
        return Gesture(token, card, Verb.STAR)
    if at_home and state is CardState.DISMISSED:
        return Gesture(token, card, Verb.RESTORE)
    return Gesture(token, card, Verb.DISMISS) if not at_home and state is CardState.LIVE else None


def reconcile(wanted: Iterable[Card], issued: Iterable[Issued], can_purge: bool) -> CardPlan:
    missing = {card.key: card for card in wanted}
    plan = CardPlan([], [], [])
    for token, card, state, _, _, sightings in issued:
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
        removals = (Removal(token, seen, open_to_stars and seen in at_home) for seen in surplus)
        plan.remove.extend(one for one in removals if not (one.unless_starred and one.sighting.flags & FLAGGED))
    plan.write.extend(missing.values())
    return plan
