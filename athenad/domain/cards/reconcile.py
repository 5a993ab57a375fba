"""The one reconciler: differences that we did not cause are gestures, and the rest are ours to mend."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from athenad.domain.cards import Card, CardState, Gesture, Issued, Sighting, Verb
from athenad.domain.cards.replacing import Lately, Leaving, leaving
from athenad.domain.folders import TIDYING, Folder, Folders, Role

_OUTDATED = (CardState.REPLACED, CardState.RETIRED)  # a mark as deleted on one of these is our own


class Removal(NamedTuple):
    token: str
    sighting: Sighting
    unless_starred: bool  # a star that comes just before the removal still counts


@dataclass
class CardPlan:
    write: list[Card] = field(default_factory=list)
    states: dict[str, CardState] = field(default_factory=dict)  # by token
    remove: list[Removal] = field(default_factory=list)
    strike: list[Removal] = field(default_factory=list)  # only to be marked as deleted for now
    successors: dict[str, str] = field(default_factory=dict)  # by token, the key of a card to be written first

    def after_writing(self, written: Collection[str]) -> "CardPlan":
        """Takes the keys of those that were. A card whose successor was not stays as it is."""
        waiting = {token for token, key in self.successors.items() if key not in written}
        states = {token: state for token, state in self.states.items() if token not in waiting}
        remove = [one for one in self.remove if one.token not in waiting]
        strike = [one for one in self.strike if one.token not in waiting]
        return replace(self, states=states, remove=remove, strike=strike)


def gestures(issued: Sequence[Issued], folders: Folders) -> list[Gesture]:
    """A dismissal is only real once every changed folder has been read: a missing card may be anywhere."""
    cards_by_folder = Counter(seen.folder.id for one in issued for seen in one.sightings)
    return [gesture for one in issued if (gesture := _gesture(one, folders, cards_by_folder))]


def reconcile(
    wanted: Iterable[Card],
    issued: Iterable[Issued],
    lately: Lately,
    *,
    may_stay: Callable[[Card], bool],
    is_true: Callable[[Card], bool],
    can_purge: bool,
) -> CardPlan:
    """Of a card that is no longer wanted, it asks whether it `may_stay`, as its answers could still be carried out.

    One that `is_true` as well need not be marked as outdated.
    """
    missing = {card.key: card for card in wanted}
    plan, unwanted = CardPlan(), []
    for one in issued:
        if _is_current(one) and missing.get(one.card.key) == one.card:
            del missing[one.card.key]
            plan.remove += _removals(one, surplus=_at_home(one)[1:])
        else:
            unwanted.append(one)

    for one in unwanted:
        successor, how = missing.get(one.card.key), Leaving.NOW
        is_lingering = one.state is CardState.REPLACED and bool(_at_home(one))
        if (_is_current(one) or is_lingering) and may_stay(one.card):
            how = leaving(one, successor, lately, is_true=is_true)
            if how is Leaving.NOT_YET:
                missing.pop(one.card.key, None)
            elif successor:
                plan.successors[one.token] = successor.key
        if how is Leaving.SLOWLY:
            if not is_lingering:
                plan.states[one.token] = CardState.REPLACED
            plan.strike += _removals(one, _unmarked(_at_home(one)))
        elif how is Leaving.NOW:
            if one.state in (CardState.LIVE, CardState.PENDING, CardState.REPLACED):
                plan.states[one.token] = CardState.RETIRED
            plan.remove += _removals(one, one.sightings if can_purge else _unmarked(one.sightings))
    plan.write = list(missing.values())
    return plan


def _gesture(issued: Issued, folders: Folders, cards_by_folder: Counter[int]) -> Gesture | None:
    """A drag outranks a star."""
    if issued.state is CardState.ANSWERED:
        return None
    token, card, at_home = issued.token, issued.card, _at_home(issued)
    if to := _dragged_to(issued):
        carried = _folder_was_renamed(issued, to, folders, cards_there=cards_by_folder[to.id])
        return Gesture(token, card, Verb.DRAG, to, carried=carried)
    if any(seen.is_starred for seen in at_home):
        return Gesture(token, card, Verb.STAR, is_outdated=issued.state in _OUTDATED)
    if at_home and issued.state is CardState.DISMISSED:
        return Gesture(token, card, Verb.RESTORE)
    if not at_home and _was_deleted(issued):
        return Gesture(token, card, Verb.DISMISS)
    return None


def _was_deleted(issued: Issued) -> bool:
    """Of one that has left its home. A client may expunge an outdated card unasked, and an old offer is none."""
    if issued.state is CardState.REPLACED and issued.card.message is not None:
        return any(seen.folder.role in (Role.TRASH, Role.JUNK) for seen in issued.sightings)
    return issued.state is CardState.LIVE


def _copies(issued: Issued) -> list[Sighting]:
    """Those that the owner has not deleted. An outdated card takes our mark along in a drag."""
    return issued.sightings if issued.state in _OUTDATED else _unmarked(issued.sightings)


def _at_home(issued: Issued) -> list[Sighting]:
    return [seen for seen in _copies(issued) if seen.folder.path == issued.card.home]


def _unmarked(sightings: list[Sighting]) -> list[Sighting]:
    return [seen for seen in sightings if not seen.is_marked_deleted]


def _dragged_to(issued: Issued) -> Folder | None:
    """A card in Trash, Junk or an archive is as good as deleted."""
    away = [
        seen for seen in _copies(issued) if seen.folder.path != issued.card.home and seen.folder.role not in TIDYING
    ]
    dragged = [seen.folder for seen in away if not _is_a_twin(issued, seen)]
    return dragged[-1] if dragged else None


def _is_a_twin(issued: Issued, seen: Sighting) -> bool:
    """One that arrived in INBOX while the card stayed at home. Until it is removed, it has no mark of ours."""
    took_the_mark_along = issued.state is CardState.REPLACED and seen.is_marked_deleted
    was_removed = issued.state is CardState.RETIRED and seen.is_marked_deleted
    return seen.folder.role is Role.WATCHED and (was_removed or (bool(_at_home(issued)) and not took_the_mark_along))


def _folder_was_renamed(issued: Issued, to: Folder, folders: Folders, *, cards_there: int) -> bool:
    """Its home is gone, and `to` is that home under another name."""
    home = folders.by_path.get(issued.card.home)
    if home and home.role is not Role.VIRTUAL and issued.home_uidvalidity in (None, home.uidvalidity):
        return False
    kept_its_uids = to.uidvalidity == issued.home_uidvalidity
    is_new_and_all_cards = to.started_after(issued.written_at) and to.status.messages <= cards_there
    return kept_its_uids or is_new_and_all_cards


def _is_current(issued: Issued) -> bool:
    return issued.state is CardState.LIVE or (issued.state is CardState.PENDING and bool(_at_home(issued)))


def _removals(issued: Issued, surplus: list[Sighting]) -> Iterator[Removal]:
    """A card with a star that is not answered yet stays."""
    for seen in surplus:
        star_would_count = issued.state is not CardState.ANSWERED and seen in _at_home(issued)
        if not (star_would_count and seen.is_starred):
            yield Removal(issued.token, seen, unless_starred=star_would_count)
