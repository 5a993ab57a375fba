"""The steps of a pass that decide which cards to write and to remove, and whether the owner can answer them."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from athenad.domain.cards import Card, CardState, Issued, arrives_unread, quota
from athenad.domain.cards.reconcile import CardPlan, reconcile
from athenad.domain.cards.replacing import Lately
from athenad.domain.folders import INBOX, Role, ownership
from athenad.domain.shared_notes import LAST_GESTURE
from athenad.domain.warnings import WarningKind
from athenad.imap.server import Server
from athenad.store.store import Store
from athenad.workflows import dispatch
from athenad.workflows.common import whereabouts
from athenad.workflows.view import View

MAX_LOST_IN_A_ROW = 2  # the owner may have deleted so many before they were read back
NEARLY_FULL = (
    "The mailbox's quota leaves little room, so Athena shows fewer cards and keeps the room for your mail. "
    "Free some space to see them all."
)


class Showing(NamedTuple):
    plan: CardPlan
    standing_homes: set[str]  # needed even without a card
    homes: set[str]  # every folder that cards need


def decide(view: View, server: Server, store: Store) -> Showing:
    wanted, issued = dispatch.wanted_cards(view), store.cards.issued(view.folders)
    standing_homes = dispatch.homes(view)
    homes = standing_homes | {card.home for card in wanted}
    _claim_folders(view, store, homes)

    usage, can_purge = server.quota(INBOX), server.can("UIDPLUS")
    held = {one.card.key for one in issued if one.state is CardState.LIVE}
    room = quota.room(usage, cards_held=sum(bool(one.sightings) for one in issued))
    is_in_reserve = room is not None and room < 0
    if is_in_reserve and not can_purge:  # then removing a card frees nothing
        room = 0
    wanted = wanted if room is None else quota.worth_their_room(wanted, held, room)
    afforded = wanted if room is None else quota.affordable(wanted, held, room)
    store.warnings.update(WarningKind.NEARLY_FULL, NEARLY_FULL, applies=is_in_reserve or len(afforded) < len(wanted))

    def may_stay(card: Card) -> bool:
        is_in_the_way = is_in_reserve and can_purge and not card.is_vital
        return not is_in_the_way and dispatch.is_answerable(view, card)

    can_mark = not server.quirks.purges_only_in_trash  # the mark would take the label off, and a star would be lost
    lately, is_true = Lately(view.now, view.store.notes.get(LAST_GESTURE), can_mark), partial(whereabouts.is_true, view)
    plan = reconcile(afforded, issued, lately, may_stay=may_stay, is_true=is_true, can_purge=can_purge)
    if not can_mark:
        plan.strike = []
    if is_in_reserve and not can_purge:
        plan.write = []
    elif quota.is_all_but_full(usage):
        plan.write = [card for card in plan.write if card.key in held]  # which takes the room of the old one
    plan.write = [_marked(card, store, issued) if card.news else card for card in plan.write]
    return Showing(plan, standing_homes, homes)


def sign_of_unreadable_cards(store: Store, unread: Collection[str]) -> str | None:
    """`unread` are the folders that the server would not show."""
    folders = store.folders.all()
    if hidden := {folder.path for folder in folders.having(Role.ATHENA)}.intersection(unread):
        homes = {one.card.home for one in store.cards.issued(folders) if one.state is CardState.LIVE}
        if hidden & homes:
            return f"the server will not show {min(hidden & homes)}. If that lasts, delete that folder"
    if store.cards.lost_in_a_row() > MAX_LOST_IN_A_ROW:
        return "the server takes them, and does not give them back. Check whether a filter deletes them"
    return None


def _marked(card: Card, store: Store, issued: list[Issued]) -> Card:
    return replace(card, is_unread=arrives_unread(card, store.cards.last_shown(card.key), issued))


def _claim_folders(view: View, store: Store, homes: Collection[str]) -> None:
    unclaimed = [
        folder.id for folder in view.folders.having(Role.ATHENA) if folder.has_been_read and not folder.is_ours
    ]
    holdings = dict.fromkeys(unclaimed, ownership.Holding()) | store.places.holdings(unclaimed)
    store.folders.claim(ownership.to_claim(view.folders, holdings, homes, view.layout))
