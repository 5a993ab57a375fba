"""Notices cards that another store wrote: a second daemon's, or our own from after the backup that was restored."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import NamedTuple

from athenad.domain.cards import CardState, Issued
from athenad.domain.clock import horizon
from athenad.domain.folders import INBOX, leaf
from athenad.domain.mail import CARD_ADDRESS, Heading
from athenad.domain.moves.deliveries import SECOND_DELIVERIES
from athenad.domain.notes import Note
from athenad.domain.plan import Plan
from athenad.domain.shared_notes import LAST_RUN, PAUSED
from athenad.workflows.pause import RESUMED
from athenad.workflows.view import View

NOTICED_UP_TO = Note("other cards noticed", int)  # a message's id: they only grow, and outlast new UIDs
WHY = (
    "There are new cards that this athenad did not write. Either a second athenad serves this account, or this one's "
    "store was restored from a backup. Stop any second one, and then resume. The mail that was in your inbox stays "
    "there. `athenad cleanup` removes the other cards, which do nothing here."
)


@dataclass(frozen=True)
class Restored:
    at: int
    newest_message: int  # the id of the last that the backup knows


RESTORED = Note("restored", Restored)  # until the inbox has been read


class _OtherCard(NamedTuple):
    heading: Heading
    was_there_at_first_run: bool  # then it is of a lost store, and no surprise


def notice(view: View, issued: Callable[[], list[Issued]], *, complete: bool) -> Plan:
    """It is noticed again at each pass until the sync is `complete`, so that all the waiting mail is held."""
    unnoticed = _unnoticed(view)
    news = [card.heading.date for card in unnoticed if not card.was_there_at_first_run]
    plan = _stop(view, issued(), last_written=max(news)) if news else Plan()
    if complete and unnoticed:
        plan += Plan.noting(NOTICED_UP_TO, max(card.heading.id for card in unnoticed))
    return plan


def after_a_restore(view: View, *, complete: bool, unread: Collection[str]) -> Plan:
    """Mail that came after the backup may have been filed and taken back, even if no card tells of that."""
    if (restored := view.store.notes.get(RESTORED)) is None:
        return Plan()
    waiting = view.store.provenance.waiting(delivered_before=restored.at)
    plan = Plan(pinned=[message for message in waiting if message > restored.newest_message])
    return plan + Plan.clearing(RESTORED) if complete and INBOX not in unread else plan


def _stop(view: View, issued: list[Issued], *, last_written: int) -> Plan:
    """The other store may have moved waiting mail that the owner then took back, and removed cards of this one."""
    plan = Plan(card_states={one.token: CardState.RETIRED for one in issued if not one.sightings})
    plan += Plan(pinned=list(view.store.notes.all(SECOND_DELIVERIES)))
    resumed, last_run = view.store.notes.get(RESUMED), view.store.notes.get(LAST_RUN) or 0
    if resumed and max(last_written, last_run) <= resumed.at <= horizon(view.now):  # the owner has just stopped it
        return plan + Plan(pinned=view.store.provenance.waiting(delivered_before=int(resumed.at)))
    return plan + Plan(pinned=view.store.provenance.waiting()) + Plan.noting(PAUSED, WHY)


def _unnoticed(view: View) -> list[_OtherCard]:
    """In our own folders, or in the Actions of any other root."""
    noticed, cards = view.store.notes.get(NOTICED_UP_TO) or 0, []
    for folder in view.folders:
        if folder.path in view.layout.fixed or leaf(folder.path) == leaf(view.layout.actions):
            places = [place for place in view.store.places.look_alikes(folder.id) if place.message > noticed]
            headings = view.store.messages.headings(place.message for place in places)
            cards += [_OtherCard(headings[place.message], place.uid < folder.first_arrival) for place in places]
    return [card for card in cards if card.heading.sender.from_address == CARD_ADDRESS]
