"""One pass: observe the server, learn, decide, and hand the plans to an executor."""

import logging
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import partial

from athenad.config.schema import Config
from athenad.domain.cards import reconcile
from athenad.domain.clock import has_passed
from athenad.domain.folders import INBOX, Role, unused_folders
from athenad.domain.moves import recovery
from athenad.domain.moves.recovery import Fate
from athenad.domain.moves.timing import OPEN_SECONDS
from athenad.domain.plan import Plan, Progress, Retag
from athenad.domain.shared_notes import CARDS_UNREADABLE, FINISHED_FOLDERS, INBOX_IS_ROOT, LAST_RUN, ShowProgress
from athenad.domain.warnings import WarningKind
from athenad.engine import showing
from athenad.engine.learn import Learner
from athenad.execute.executor import Executor
from athenad.imap.server import Server
from athenad.store.store import Store
from athenad.sync import first_release
from athenad.sync.account import ANYWHERE, News, Sync, Synced
from athenad.sync.fetching import withheld_places
from athenad.sync.reread import Rereader
from athenad.workflows import dispatch, other_store, pause, status
from athenad.workflows.base import Urgency
from athenad.workflows.view import View

log = logging.getLogger(__name__)

MAX_PASSES_IN_A_ROW = 10_000
CARDS_WHILE_BUSY_SECONDS = 20  # while there are more moves than a pass sends
NO_UIDPLUS = (
    "The server lacks UIDPLUS, so athenad cannot purge single messages. Old cards, and originals that it had to "
    "copy, are only marked as deleted. Your mail client's “compact” or “expunge” removes them."
)


@dataclass
class Done:
    """What the steps of one pass did. The numbers count what was tried, since a refusal also needs another look."""

    seen: Synced
    answers: Plan | None = None
    urgent_work: Plan | None = None
    moves: int = 0
    routine_work: Plan | None = None
    tags: int = 0
    cards: int = 0
    folders_removed: int = 0
    background_work: bool = False

    @property
    def has_moves(self) -> bool:
        """It tried some, or planned some after that step."""
        return bool(self.moves or (self.routine_work and self.routine_work.moves))

    @property
    def needs_another_pass(self) -> bool:
        """Whatever was changed on the server has to be read back."""
        sync_is_behind = self.seen.changed and not self.seen.complete
        changed_server = any((self.has_moves, self.tags, self.cards, self.folders_removed))
        work_is_left = any(plan.more for plan in (self.answers, self.urgent_work, self.routine_work) if plan)
        return sync_is_behind or changed_server or work_is_left or self.background_work


class Cycle:
    """Lives as long as one connection."""

    def __init__(
        self,
        server: Server,
        store: Store,
        learner: Learner,
        executor: Executor,
        config: Config,
        *,
        show_progress: ShowProgress = lambda progress: None,
        clock: Callable[[], float] = time.time,
        rereads: bool = True,
        is_daemon: bool = False,
    ) -> None:
        """Fetching old mail again is of no use to a store that will be thrown away: turn `rereads` off for that."""
        self.server, self.store, self.learner = server, store, learner
        self.sync = Sync(server, store, config, show_progress)
        self._upgrade = first_release.Upgrade(server, store, self.sync.allowance, learner.renew)
        self._rereader = Rereader(server, store, self.sync.allowance, learner.renew) if rereads else None
        self._executor, self._settings, self._clock = executor, config.settings, clock
        if is_daemon:  # which sees a message read at the moment that it is opened
            self._settings = replace(self._settings, stays_open_for=OPEN_SECONDS)
        self._connected_at = self._cards_shown_at = clock()
        self._last_pass_left_work = True
        self.sync.distrust_flags()
        # The configuration may have changed since these were planned, so they are decided again.
        store.journal.cancel(store.journal.planned_unasked())
        store.notes.set(INBOX_IS_ROOT, server.naming.prefix.upper().startswith(INBOX))
        store.warnings.clear(WarningKind.NOT_CONNECTED)
        store.warnings.update(WarningKind.NO_UIDPLUS, NO_UIDPLUS, applies=not server.can("UIDPLUS"))

    def view(self) -> View:
        return View(self.store.read_only, self._settings, self._clock(), self.learner.model, self._connected_at)

    def run_pass(self, news: News = ANYWHERE, *, was_asked: bool = False) -> Done:
        """Unless it `was_asked` for, a pass that finds nothing new ends there."""
        done = Done(seen=self.observe(news))
        if self._upgrade.holds_up_filing or not (done.seen.changed or self._last_pass_left_work or was_asked):
            return done

        done.answers = self._answer_gestures(done.seen)
        if self.sync.has_outdated_roles:  # nothing is to be filed by them
            done.answers.more = self._last_pass_left_work = True
            return done
        done.urgent_work = self._do_due_work(Urgency.AT_ONCE)
        done.moves = self._move_mail()
        if done.moves:  # such a pass is kept short, since more mail may be arriving
            self.learner.update(self._clock(), complete=False)
        else:
            done.routine_work = self._do_due_work(Urgency.ROUTINE)
            done.tags = self._tag_mail()
        is_busy = done.has_moves and self.store.journal.has_planned()
        if not is_busy or done.answers.card_states or self._is_time_for_cards():
            done.cards, homes = self._show_cards(is_busy=is_busy)
            if done.seen.complete and not done.cards:
                done.folders_removed = self._remove_unused_folders(homes)
        if done.seen.complete and not done.needs_another_pass:
            done.background_work = self._work_in_background()

        self._last_pass_left_work = done.needs_another_pass
        return done

    def next_due(self) -> float | None:
        now = self._clock()
        moments = (dispatch.next_due(self.view()), *self.sync.retries(now), *self._executor.retries(now))
        return min((moment for moment in moments if moment is not None), default=None)

    def until_quiet(self) -> None:
        """The first pass and the last look everywhere. Those between only follow up."""
        news = ANYWHERE
        for _ in range(MAX_PASSES_IN_A_ROW):
            if self.run_pass(news).needs_another_pass:
                news = News()
            elif news.is_anywhere:
                return
            else:
                news = ANYWHERE

    def read_everything(self) -> None:
        """Only syncs and learns."""
        while True:
            synced = self.sync.run(self._clock())
            self.learner.update(self._clock(), complete=synced.complete)
            if synced.complete or not synced.changed:
                break
        self.learner.tune_if_due(self._settings.threshold)

    def finish_moves(self) -> None:
        """Only carries out what the journal holds, and removes the folders of a batch that was undone."""
        while True:
            seen = self.observe()
            moved = 0 if self._upgrade.holds_up_filing else self._move_mail()
            if not moved and (seen.complete or not seen.changed):
                break
        all_views = [folder.path for folder in self.store.folders.all().having(Role.ATHENA)]
        if seen.complete and self._remove_unused_folders(homes=all_views):
            self.observe()

    # The steps, in the order of a pass.

    def observe(self, news: News = ANYWHERE) -> Synced:
        """Brings the store and the model up to date. `changed` tells whether either had news."""
        synced = self._go_on_upgrading(self.sync.run(self._clock(), news))
        self._look_for_another_store(synced)
        pause_has_changed = self._pause_while_cards_are_unreadable(synced.unread)
        settled = self._settle_lost_moves(synced.unread) if synced.complete else 0
        learned = self.learner.update(self._clock(), complete=synced.complete)
        if synced.complete:
            if not self.learner.is_tuned:  # later tunings can wait for a quiet moment
                self.learner.tune_if_due(self._settings.threshold)
            self.store.warnings.update(
                WarningKind.TOO_LITTLE, status.TOO_LITTLE, applies=not self.learner.model.knows_enough
            )
        return synced._replace(changed=any((synced.changed, pause_has_changed, settled, learned)))

    def _go_on_upgrading(self, synced: Synced) -> Synced:
        """No sync is complete while mail is known only as the first release knew it."""
        upgrade, now = self._upgrade, self._clock()
        has_read = upgrade.go_on(synced.unread, now, complete=synced.complete)
        return synced._replace(
            changed=synced.changed or has_read,
            complete=synced.complete and not upgrade.holds_up_filing,
            unread=synced.unread.union(upgrade.refused(now)),
        )

    def _look_for_another_store(self, synced: Synced) -> None:
        view = self.view()
        plan = other_store.notice(view, partial(self.store.cards.issued, view.folders), complete=synced.complete)
        plan += other_store.after_a_restore(view, complete=synced.complete, unread=synced.unread)
        if other_store.WHY in plan.notes.values():
            log.warning("Filing is paused. %s", other_store.WHY)
        self.store.commit(plan, view.now)

    def _pause_while_cards_are_unreadable(self, unread: Collection[str]) -> bool:
        """Returns whether that has just begun or ended."""
        sign = showing.sign_of_unreadable_cards(self.store, unread)
        if sign == self.store.notes.get(CARDS_UNREADABLE):
            return False
        self.store.notes.set(CARDS_UNREADABLE, sign)
        if sign:
            log.error("%s", pause.why_it_cannot_resume(self.store.read_only))
        return True

    def _settle_lost_moves(self, unread: Collection[str]) -> int:
        """Looks before retrying, which takes a complete sync that could read both folders."""
        journal = self.store.journal
        sent = [e for e in journal.sent() if e.source_path not in unread and e.target_path not in unread]
        withheld = withheld_places(self.store) if sent else []  # any of them could be the copy
        sent = [e for e in sent if not any(one.folder == e.target and one.uid >= e.target_uidnext for one in withheld)]
        by_fate = recovery.examine_all(
            sent,
            self.store.places.of(entry.message for entry in sent),
            self.store.folders.all(),
            last_seen_in=self.store.provenance.last_folder,
            can_move=self.server.can("MOVE"),
        )
        for fate, progress in ((Fate.NOT_MADE, Progress.PLANNED), (Fate.OVERTAKEN, Progress.DROPPED)):
            if by_fate[fate]:
                journal.mark([entry.id for entry in by_fate[fate]], progress)
        if by_fate[Fate.NOT_MADE]:
            journal.follow(self.store.folders.all())
        self._executor.finish_lost_moves(made=by_fate[Fate.MADE], half_made=by_fate[Fate.HALF_MADE])
        return len(sent)

    def _answer_gestures(self, seen: Synced) -> Plan:
        view = self.view()
        gestures = reconcile.gestures(self.store.cards.issued(view.folders), view.folders)
        in_doubt = view.folders.by_path.keys() if seen.awaits_a_folder else seen.unread  # a card may be in that one
        plan = dispatch.answer(view, dispatch.ripe(gestures, complete=seen.complete, unread=in_doubt))
        self.store.commit(plan, view.now)
        if plan:  # a confirmation, or a loss that the owner has accepted, is learned before anything is judged
            self.learner.update(view.now, complete=seen.complete)
        return plan

    def _do_due_work(self, urgency: Urgency) -> Plan:
        plan = dispatch.due(self.view(), urgency)
        self.store.commit(plan, self._clock())
        return plan

    def _move_mail(self) -> int:
        while plan := dispatch.follow_up(self.view()):
            self.store.commit(plan, self._clock())
        view = self.view()
        return self._executor.move(partial(dispatch.still_allowed, view), view.now)

    def _tag_mail(self) -> int:
        """Keywords belong in INBOX, and come off mail that carried them elsewhere."""
        store, folders = self.store, self.store.folders.all()
        inbox = folders.by_path[INBOX]
        tagged = store.places.tagged(outside=inbox.id)
        not_ours_to_touch = {folder.id for folder in folders.having(Role.ATHENA, Role.SHARED)}
        carried = [place for place in tagged if place.message and place.folder not in not_ours_to_touch]
        if self.server.quirks.copies_share_flags:  # then it would come off in INBOX too
            copies = store.places.of(place.message for place in carried)
            carried = [place for place in carried if all(copy.folder != inbox.id for copy in copies[place.message])]
        retags = [*store.verdicts.tags_to_set(inbox.id), *(Retag(place, "") for place in carried)]
        return self._executor.tag(retags, self._clock())

    def _is_time_for_cards(self) -> bool:
        return has_passed(CARDS_WHILE_BUSY_SECONDS, since=self._cards_shown_at, now=self._clock())

    def _show_cards(self, *, is_busy: bool) -> tuple[int, set[str]]:
        """Returns how many cards need another look, and every folder that cards need."""
        view, warnings = self.view(), self.store.warnings.all()
        plan, standing_homes, homes = showing.decide(view, self.server, self.store)
        if is_busy:  # the mail that a card would be about may be the next to move
            plan.write = [card for card in plan.write if card.message is None]
        self._cards_shown_at = view.now
        changed = self._executor.show_cards(plan, standing_homes, partial(dispatch.with_evidence, view), view.now)
        if self.store.warnings.all() != warnings:  # the status card is out of date already
            changed += 1
        return changed, homes

    def _remove_unused_folders(self, homes: Collection[str]) -> int:
        store, now = self.store, self._clock()
        unused, plan = unused_folders.find_unused(
            store.folders.all(),
            self._settings.layout,
            homes=homes,
            is_empty=store.places.is_empty,
            finished=store.notes.all(FINISHED_FOLDERS),
            unused_since=store.notes.all(unused_folders.UNUSED_SINCE),
            now=now,
        )
        removed = self._executor.remove_folders(unused)
        store.commit(plan, now)
        return removed

    def _work_in_background(self) -> bool:
        """One slice of what can wait. Returns whether it did one, since more may then be due."""
        if self.learner.tune_if_due(self._settings.threshold) or self._do_due_work(Urgency.IDLE).more:
            return True
        self.store.do_daily_chores(self._clock())
        self.store.notes.set(LAST_RUN, self._clock())
        if self._rereader and self._rereader.run_slice(self._clock()):
            return True
        self.learner.save_if_worthwhile()
        return False
