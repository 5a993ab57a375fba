"""One pass: observe the server, learn, decide, and carry the plans out."""

import time
from collections.abc import Callable

from athenad.config.schema import Config
from athenad.domain import reconcile
from athenad.domain.facts import INBOX_IS_ROOT, LAST_RUN, TUNING
from athenad.domain.folders import Role
from athenad.domain.mail import DAY
from athenad.domain.plan import Plan
from athenad.domain.warnings import Topic
from athenad.engine.learn import Learner
from athenad.execute import folders
from athenad.execute.cards import CardWriter
from athenad.execute.moves import Mover
from athenad.execute.tags import Tagger
from athenad.imap.server import Server
from athenad.store.store import Store
from athenad.sync.account import Sync
from athenad.workflows import dispatch, route, status
from athenad.workflows.base import Urgency
from athenad.workflows.view import View

FORGET_SECONDS = 30 * DAY
MAX_QUIET_PASSES = 10_000
NO_UIDPLUS = (
    "The server lacks UIDPLUS, so athenad cannot purge single messages. Old cards, and originals that it had to "
    "copy, are only marked as deleted. Your mail client's “compact” or “expunge” removes them."
)


class Cycle:
    """Lives as long as one connection."""

    def __init__(
        self,
        server: Server,
        store: Store,
        learner: Learner,
        config: Config,
        progress: Callable[[int, int], None] = lambda done, total: None,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.server, self.store, self.learner, self.config = server, store, learner, config
        self.sync = Sync(server, store, config, lambda so_far: progress(so_far.done, so_far.total))
        self.saw_changes = False
        self._clock = clock
        self._mover = Mover(server, store)
        self._tagger = Tagger(server, store)
        self._writer = CardWriter(server, store)
        self._heartbeat = clock()
        self._homes: set[str] = set()
        self._unfinished = True
        self.sync.distrust_flags()
        store.notes.set(INBOX_IS_ROOT, server.naming.prefix.upper().startswith("INBOX") or None)
        store.warnings.clear(Topic.NOT_CONNECTED)
        store.warnings.show_while(not server.can("UIDPLUS"), Topic.NO_UIDPLUS, NO_UIDPLUS)

    def view(self) -> View:
        return View(self.store.read_only, self.learner.model, self.config.settings, self._clock(), self._heartbeat)

    def until_quiet(self) -> None:
        for _ in range(MAX_QUIET_PASSES):
            if not self.step():
                return

    def step(self, something_is_due: bool = False) -> bool:
        """Returns whether another pass should follow at once."""
        complete = self.observe()
        if not (self.saw_changes or self._unfinished or something_is_due):
            return False
        self._unfinished = True
        more = self.decide(complete, only_new=True).more
        if moved := self._mover.run(self._clock(), self._may_move_unasked()):
            self.learner.update(self._clock(), complete=False)
        else:  # a pass that moved mail is kept short: more may be arriving
            more |= self._commit(dispatch.due(self.view(), Urgency.ROUTINE)).more
            more |= self._tagger.run()
        more |= self._show_cards(complete)
        if complete and not moved:
            more = more or self._maintain()
        self._unfinished = more or moved or (self.saw_changes and not complete)
        return self._unfinished

    def observe(self) -> bool:
        """Returns whether the store now mirrors the whole account."""
        self.saw_changes, complete, self._unread = self.sync.run(self._clock())
        self.saw_changes |= complete and self._mover.recover(self._unread)
        self.saw_changes |= self.learner.update(self._clock(), complete)
        if complete and self.store.notes.get(TUNING) is None:
            self.learner.tune_if_due(self.config.threshold)
        if complete:
            self.store.warnings.show_while(not self.learner.model.knows_enough, Topic.TOO_LITTLE, status.TOO_LITTLE)
        return complete

    def read_everything(self) -> None:
        """Syncs and learns, and changes nothing on the server."""
        while True:
            changed, complete, self._unread = self.sync.run(self._clock())
            self.learner.update(self._clock(), complete)
            if complete or not changed:
                break
        self.learner.tune_if_due(self.config.threshold)

    def finish_moves(self) -> None:
        """Carries out what the journal holds, and removes the folders of a batch that was undone."""
        while True:
            complete = self.observe()
            if not self._mover.run(self._clock(), self._may_move_unasked()) and (complete or not self.saw_changes):
                break
        if complete:
            views = [folder.path for folder in self.view().folders.having(Role.ATHENA)]
            if folders.tidy(self.server, self.store, views, self._clock()):
                self.observe()

    def decide(self, complete: bool, only_new: bool = False) -> Plan:
        """Commits the answers to gestures and the routing of mail, which journals their moves."""
        view = self.view()
        gestures = reconcile.gestures(self.store.cards.issued(view.folders), view.folders)
        plan = self._commit(
            dispatch.answer(view, dispatch.answerable(gestures, complete=complete, unread=self._unread))
        )
        if plan:
            self.learner.update(view.now, complete)
        plan += self._commit(dispatch.due(self.view(), Urgency.AT_ONCE if only_new else Urgency.ROUTINE))
        return plan

    def card_plan(self) -> reconcile.CardPlan:
        view = self.view()
        wanted = dispatch.wanted_cards(view)
        self._homes = {card.home for card in wanted} | set(dispatch.homes(view))
        return reconcile.reconcile(wanted, self.store.cards.issued(view.folders), can_purge=self.server.can("UIDPLUS"))

    def _may_move_unasked(self) -> bool:
        return route.may_move_unasked(self.view())

    def _show_cards(self, complete: bool) -> bool:
        plan, view = self.card_plan(), self.view()
        acted = self._writer.run(
            plan, dispatch.homes(view), lambda cards: dispatch.with_evidence(view, cards), view.now
        )
        return acted or (complete and folders.tidy(self.server, self.store, self._homes, view.now))

    def _maintain(self) -> bool:
        now, notes = self._clock(), self.store.bag
        if (
            self.learner.tune_if_due(self.config.threshold)
            or self._commit(dispatch.due(self.view(), Urgency.IDLE)).more
        ):
            return True
        self.learner.save()
        if now - notes.get("tidied_at", 0) > DAY:
            self.store.forget(now - FORGET_SECONDS)
            if notes.get("tidied_at"):
                self.store.retry_unreadable()
            notes.set("tidied_at", now)
        self.store.notes.set(LAST_RUN, now)
        return False

    def _commit(self, plan: Plan) -> Plan:
        self.store.commit(plan, self._clock())
        return plan
