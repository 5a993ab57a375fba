"""Makes the server's cards what the reconciler wants."""

import secrets
from collections.abc import Callable, Collection

from athenad.cards.render import date_of, render
from athenad.domain.backoff import Backoff
from athenad.domain.cards import Card, CardState
from athenad.domain.cards.layout import Layout
from athenad.domain.cards.reconcile import CardPlan
from athenad.domain.errors import Refused
from athenad.domain.folders import Role
from athenad.domain.mail import HOUR
from athenad.domain.warnings import Cause, WarningKind
from athenad.execute.folders import FolderMaker
from athenad.execute.originals import fetch_originals
from athenad.execute.removal import CardRemover
from athenad.imap import changes
from athenad.imap.changes import NewMessage
from athenad.imap.server import Server
from athenad.store.cards import NewCard
from athenad.store.store import Store
from athenad.text.identity import identity

WRITES_PER_PASS = 100
MAX_LOST_PER_HOUR = 50
MAX_ASTRAY, MAX_SAME = 3, 50  # writes of one card in an hour: that were never seen at its home, and in all
TOKEN_BYTES = 16

AddEvidence = Callable[[list[Card]], list[Card]]  # which is worth working out only for cards that get written


class CardWriter:
    def __init__(self, server: Server, store: Store, layout: Layout) -> None:
        self._server, self._store, self._layout = server, store, layout
        self._remover, self._striker = CardRemover(server, store), CardRemover(server, store, only_marks=True)
        self._backoff = Backoff()
        self._refusals: list[Refused] = []  # in this run

    def run(self, plan: CardPlan, homes: Collection[str], add_evidence: AddEvidence, now: float) -> int:
        """It writes first, so that a full mailbox keeps its old status card."""
        written = self._write_some(plan.write, homes, add_evidence, now)
        plan = plan.after_writing(written)
        if plan.states:  # before any is removed: a card that vanished before its state was saved would seem dismissed
            with self._store.db.durable_transaction():
                self._store.cards.set_states(plan.states, now)
        self._remover.warn(plan.remove)
        return len(written) + self._striker.run(plan.strike, now) + self._remover.run(plan.remove, now)

    def retries(self, now: float) -> list[float]:
        return self._backoff.ends(now) + self._remover.backoff.ends(now) + self._striker.backoff.ends(now)

    def _write_some(self, cards: list[Card], homes: Collection[str], add_evidence: AddEvidence, now: float) -> set[str]:
        """Returns the keys of those that it wrote."""
        if self._store.cards.lost(HOUR, now) > MAX_LOST_PER_HOUR:
            self._warn(Refused("They vanish as soon as they are written."))
            return set()
        cards = self._without_restless(cards, now)
        needed_folders = {*self._layout.fixed, *homes, *(card.home for card in cards)}
        was_refused_lately = any(self._backoff.delays(path, now) for path in needed_folders)
        self._refusals = []
        cards = self._not_held_back(cards, now)[:WRITES_PER_PASS]
        self._provide({*homes, *(card.home for card in cards)}, now)
        cards = self._not_held_back(cards, now)  # a home may just have been refused
        written = self._write(add_evidence(cards), now)
        if not was_refused_lately:  # else the warning stands: each new wording would need a new status card
            self._warn(next(iter(self._refusals), None))
        return written

    def _without_restless(self, cards: list[Card], now: float) -> list[Card]:
        """Whatever keeps taking a card away, writing it once more will not help."""
        repeats = self._store.cards.repeats(HOUR, now) if cards else {}
        restless = {card for card, times in repeats.items() if times.astray >= MAX_ASTRAY or times.written >= MAX_SAME}
        if homes := sorted({card.home for card in cards if card in restless}):
            self._store.warnings.show(
                Cause(WarningKind.CARDS_RESTLESS),
                f"A card in {homes[0]} had to be written again and again, so it is left out for an hour. Your mail is "
                "not affected. Check whether a filter or another program moves or deletes what arrives there.",
            )
        else:
            self._store.warnings.clear(WarningKind.CARDS_RESTLESS)
        return [card for card in cards if card not in restless]

    def _not_held_back(self, cards: list[Card], now: float) -> list[Card]:
        return [card for card in cards if not self._backoff.delays(card.home, now)]

    def _provide(self, homes: set[str], now: float) -> None:
        """A card that landed in a folder of another name would seem to have been dragged there."""
        folders = self._store.folders.all()
        usable = {folder.path for folder in folders if folder.role is not Role.VIRTUAL}
        missing = (set(self._layout.fixed) - folders.by_path.keys()) | (homes - usable)
        maker, made = FolderMaker(self._server, folders), []
        for path in sorted(path for path in missing if not self._backoff.delays(path, now)):
            try:
                maker.make(path)
                made.append(path)
            except Refused as refusal:
                self._back_off(path, refusal, now)
        listing = self._server.survey() if made else {}
        for path in made:
            if path not in listing:
                self._back_off(path, Refused(f"It made {path} under another name; choose a plainer one."), now)

    def _write(self, cards: list[Card], now: float) -> set[str]:
        """Each is recorded before it is sent, so that it is known for ours even if the answer is lost."""
        if not cards:
            return set()
        originals = fetch_originals(self._server, self._store, {card.message for card in cards if card.message}, now)
        records, messages = [], []
        for card in cards:
            token, original = secrets.token_hex(TOKEN_BYTES), originals.get(card.message) if card.message else None
            content = render(card, token, original, now)
            records.append(NewCard(token, card, identity(content)))
            messages.append(NewMessage(card.home, date_of(card, original, now), content, is_read=not card.is_unread))
        with self._store.db.durable_transaction():
            self._store.cards.add(records, now)

        refusals, states = changes.append(self._server, messages), {}
        for record, refusal in zip(records, refusals, strict=True):
            # A server may keep what it refused in some folder, as Proton Bridge does. That is no drag.
            states[record.token] = CardState.ANSWERED if refusal else CardState.LIVE
            if refusal:
                self._back_off(record.card.home, refusal, now)
        with self._store.db.transaction():
            self._store.cards.set_states(states, now)
        return {record.card.key for record in records if states[record.token] is CardState.LIVE}

    def _back_off(self, home: str, refusal: Refused, now: float) -> None:
        self._backoff.start(home, now)
        self._refusals.append(refusal)

    def _warn(self, refusal: Refused | None) -> None:
        """None withdraws the warning."""
        if refusal is None:
            self._store.warnings.clear(WarningKind.CARDS_REFUSED)
            return
        self._store.warnings.show(
            Cause(WarningKind.CARDS_REFUSED),
            f"The server refused to store cards: {refusal} Your mail is not affected. "
            "If the mailbox is over its quota, free some space.",
        )
