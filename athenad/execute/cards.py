"""Writes and removes cards."""

import secrets
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress

from athenad.cards.render import Original, card_message_id, render
from athenad.domain.cards import Card, CardState
from athenad.domain.errors import Refused, Unreadable
from athenad.domain.folders import FIXED_VIEWS, Folder, Role
from athenad.domain.mail import DELETED, FLAGGED, HOUR
from athenad.domain.reconcile import CardPlan, Removal
from athenad.domain.warnings import Cause, Topic
from athenad.execute.folders import create_with_parents
from athenad.imap import changes
from athenad.imap.server import Server
from athenad.store.cards import NewCard
from athenad.store.store import Store
from athenad.text.parse import message_id, parse

WRITES_PER_PASS = 100
RETRY_SECONDS = 300
MAX_LOST_PER_HOUR = 50

Completer = Callable[[list[Card]], list[Card]]


class CardWriter:
    def __init__(self, server: Server, store: Store) -> None:
        self._server, self._store = server, store
        self._retry_at: dict[str, float] = {}  # by home; "" stands for all
        self._removed: set[tuple[str, int, int]] = set()

    def run(self, plan: CardPlan, empty_homes: Iterable[str], complete: Completer, now: float) -> bool:
        """`complete` fills in the evidence, which is worth working out only for cards that get written."""
        store = self._store
        if plan.retire:  # a card that vanished before its state was saved would seem dismissed
            with store.db.durable_transaction():
                store.cards.set_states(dict.fromkeys(plan.retire, CardState.RETIRED), now)
        acted = self.remove(plan.remove)
        if self._retry_at.get("", 0) > now:
            return acted
        cards = [card for card in plan.write if self._retry_at.get(card.home, 0) <= now][:WRITES_PER_PASS]
        if store.cards.lost_since(now - HOUR) > MAX_LOST_PER_HOUR:
            self._back_off("", Refused("They vanish as soon as they are written."), now)
            return acted
        self._provide({*empty_homes, *(card.home for card in cards)}, now)
        cards = [card for card in cards if self._retry_at.get(card.home, 0) <= now]
        return self._write(complete(cards), now) or acted

    def remove(self, removals: Sequence[Removal]) -> bool:
        """A UID is purged only just after it was read again as that very card, and no star has come."""
        server = self._server
        by_folder: defaultdict[Folder, dict[int, Removal]] = defaultdict(dict)
        for removal in removals:
            if _attempt(removal) not in self._removed:
                by_folder[removal.sighting.folder][removal.sighting.uid] = removal
        for folder, cards in by_folder.items():
            starred: set[int] = set()
            with suppress(Refused):
                if server.open(folder.path, write=True).status.uidvalidity != folder.uidvalidity:
                    continue
                fresh = {uid: one for uid, one in server.message_ids(list(cards)).items() if uid in cards}
                starred = {
                    u
                    for u in fresh
                    if cards[u].unless_starred and fresh[u].marks.flags & (FLAGGED | DELETED) == FLAGGED
                }
                ours = [
                    u for u in fresh.keys() - starred if message_id(fresh[u].body) == card_message_id(cards[u].token)
                ]
                self.discard(folder, ours)
            self._removed.update(_attempt(removal) for uid, removal in cards.items() if uid not in starred)
        self._removed &= set(map(_attempt, removals))
        return bool(by_folder)

    def discard(self, folder: Folder, uids: list[int]) -> None:
        """On Gmail an expunge only drops a label, so a card goes to Trash, where the next pass purges it."""
        bins = self._store.folders.all().having(Role.TRASH) if self._server.quirks.purges_only_in_trash else []
        if bins and folder.role is not Role.TRASH:
            changes.move(self._server, uids, min(bins, key=lambda trash: len(trash.path)).path)
        else:
            changes.purge(self._server, uids)

    def _provide(self, homes: set[str], now: float) -> None:
        folders = self._store.folders.all()
        existing = set(folders.by_path)
        usable = {folder.path for folder in folders if folder.role is not Role.VIRTUAL}
        for path in sorted((set(FIXED_VIEWS) - existing) | (homes - usable)):
            try:
                if self._retry_at.get(path, 0) <= now:
                    create_with_parents(self._server, path, existing)
                    existing.add(path)
            except Refused as refusal:
                self._back_off(path, refusal, now)

    def _write(self, cards: list[Card], now: float) -> bool:
        if not cards:
            return False
        store = self._store
        originals = self._originals({card.message for card in cards if card.message})
        tokens = [secrets.token_hex(16) for _ in cards]
        contents = [
            render(card, token, originals.get(card.message or 0), now)
            for card, token in zip(cards, tokens, strict=True)
        ]
        with store.db.durable_transaction():
            store.cards.add(map(NewCard, tokens, cards, (parse(content).identity for content in contents)), now)
        dates = [originals[card.message].heading.date if card.message in originals else int(now) for card in cards]
        refusals = changes.append(self._server, list(map(changes.NewMessage, (c.home for c in cards), dates, contents)))
        with store.db.transaction():
            for card, token, refusal in zip(cards, tokens, refusals, strict=True):
                store.cards.set_states({token: CardState.RETIRED if refusal else CardState.LIVE}, now)
                if refusal:
                    self._back_off(card.home, refusal, now)
            if not any(refusals) and max(self._retry_at.values(), default=0) <= now:
                store.warnings.clear(Topic.CARDS_REFUSED)
        return not all(refusals)

    def _originals(self, messages: Collection[int]) -> dict[int, Original]:
        """The store holds no text, so each excerpt is fetched."""
        store, folders = self._store, self._store.folders.all()
        headings = store.messages.headings(messages)
        originals = {message: Original(heading, "") for message, heading in headings.items()}
        by_folder: defaultdict[int, dict[int, int]] = defaultdict(dict)
        for message, places in store.places.of(headings).items():
            if places:
                by_folder[places[0].folder][places[0].uid] = message
        for folder, at in by_folder.items():
            with suppress(Refused):
                self._server.open(folders.by_id[folder].path)
                for uid, fetched in self._server.starts(list(at)).items():
                    with suppress(Unreadable):
                        mail = parse(fetched.body or b"")
                        if mail.identity == headings[at[uid]].identity:
                            originals[at[uid]] = Original(headings[at[uid]], mail.text)
        return originals

    def _back_off(self, home: str, refusal: Refused, now: float) -> None:
        if max(self._retry_at.values(), default=0) <= now:
            self._store.warnings.show(
                Cause(Topic.CARDS_REFUSED),
                f"The server refused to store cards: {refusal} Your mail is not affected. "
                "If the mailbox is over its quota, free some space.",
            )
        self._retry_at[home] = now + RETRY_SECONDS


def _attempt(removal: Removal) -> tuple[str, int, int]:
    """Each is tried once, so that a server that ignores us does not keep us busy."""
    return removal.token, removal.sighting.folder.id, removal.sighting.uid
