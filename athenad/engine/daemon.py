"""The loop. One thread runs every pass; IDLE, the scheduler and the commands only wake it."""

import logging
import os
import select
import signal
import time
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import UTC, datetime
from functools import cached_property

from apscheduler.schedulers.background import BackgroundScheduler

from athenad.config.schema import Config
from athenad.domain.clock import SLACK_SECONDS, has_passed
from athenad.domain.errors import AthenaError, Deferred, Disconnected, NeedsOwner, Refused
from athenad.domain.shared_notes import FIRST_SYNC_DONE, LAST_CONTACT, RELOAD_AWAITED, ShowProgress, SyncProgress
from athenad.domain.warnings import Cause, WarningKind
from athenad.engine import state
from athenad.engine.cycle import Cycle
from athenad.engine.learn import Learner
from athenad.engine.reconnecting import Reconnecting
from athenad.engine.service import Service
from athenad.execute.executor import ServerExecutor
from athenad.imap.server import Server
from athenad.store.store import Login, Store
from athenad.sync.account import ANYWHERE
from athenad.watch import Watch
from athenad.watch.notify import NotifyConnection
from athenad.watch.polling import Poller

log = logging.getLogger(__name__)

CHORES_SECONDS = 600
FLAGS_SECONDS = 6 * 3600
WATCHDOG_SECONDS = 30
CONTACT_SECONDS = 300  # it is not noted more often
STOP_SECONDS = 5
PIPE_BYTES = 65536


class Daemon:
    def __init__(
        self,
        config: Config,
        store: Store,
        show_progress: ShowProgress,
        *,
        read_config: Callable[[], Config],
        commands_a_minute: int,
    ) -> None:
        self._config, self._store, self._show_progress = config, store, show_progress
        self._read_config = read_config
        self._commands_a_minute = commands_a_minute
        self._service = Service()
        self._scheduler = BackgroundScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None, "coalesce": True})
        store.notes.set(LAST_CONTACT, None)
        self._wake = state.open_wake_pipe(store.directory)
        self._clocks_lead: float | None = None  # of the wall clock over the monotonic one
        self._stopping = False
        self._flags_due = False
        self._reload_due = False
        self._reconnecting = Reconnecting(has_run_before=bool(store.folders.all().by_id))

    def run(self) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, self._stop)
        signal.signal(signal.SIGHUP, self._ask_to_reload)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGHUP])
        self._schedule()
        self._scheduler.start()
        try:
            while not self._stopping:
                self._connect_and_serve()
        finally:
            signal.alarm(0)
            self._service.stopping()
            self._scheduler.shutdown(wait=False)
            os.close(self._wake)
        log.info("Stopped.")

    @cached_property
    def _learner(self) -> Learner:
        """Not before the first login: after an upgrade, this may take longer than systemd waits for a start."""
        return Learner(self._store, still_alive=self._service.feed_watchdog)

    def _schedule(self) -> None:
        """Again after the clock has been put back, since jobs wait for a time of day."""
        lead = time.time() - time.monotonic()
        if self._clocks_lead is None or lead < self._clocks_lead - SLACK_SECONDS:
            for job, seconds in ((self._ask, CHORES_SECONDS), (self._ask_for_flags, FLAGS_SECONDS)):
                self._scheduler.add_job(job, "interval", seconds=seconds, id=job.__name__, replace_existing=True)
        self._clocks_lead = lead

    def _connect_and_serve(self) -> None:
        store, config = self._store, self._config
        self._service.feed_watchdog()
        try:
            with (
                closing(Server(config.account, self._service.feed_watchdog)) as server,
                closing(NotifyConnection(server, config.account, self._service.feed_watchdog)) as notify,
            ):
                self._reconnecting.logged_in()
                self._note_contact()
                self._service.ready()
                executor = ServerExecutor(server, store, config.settings.layout)
                cycle = Cycle(
                    server, store, self._learner, executor, config, show_progress=self._progress, is_daemon=True
                )
                poller = Poller(server, store, cycle.sync, config.settings.layout)
                watch = Watch(
                    server, cycle.sync, poller, notify, wake=self._wake, commands_a_minute=self._commands_a_minute
                )
                self._serve(cycle, watch)
        except (Disconnected, Refused, NeedsOwner) as error:
            self._back_off(error)

    def _back_off(self, error: AthenaError) -> None:
        seconds = self._reconnecting.seconds_after(error)
        with suppress(AthenaError):  # the store itself may be what has failed
            self._store.warnings.show(Cause(WarningKind.NOT_CONNECTED), f"Not connected. {error}", logged=False)
        if self._stopping or (self._reload_due and self._has_reloaded(is_connected=False)):
            return
        if seconds is None:
            raise error
        level = logging.ERROR if isinstance(error, NeedsOwner | Deferred) else logging.WARNING
        log.log(level, "%s Trying again in %.0f s.", error, seconds)
        self._service.ready()  # a server that is away is no reason to give up
        self._service.show(f"Not connected. {error}")
        self._sleep(seconds)

    def _serve(self, cycle: Cycle, watch: Watch) -> None:
        connected_at, has_worked, announced, news = time.monotonic(), False, False, ANYWHERE
        try:
            while not self._stopping:
                was_asked = self._was_asked()  # first, so that a request to reload that comes later wakes it again
                if self._has_reloaded(is_connected=True):
                    return
                self._service.feed_watchdog()
                self._schedule()
                if self._flags_due:
                    self._flags_due = False
                    cycle.sync.distrust_flags()
                done, has_worked = cycle.run_pass(news, was_asked=was_asked), True
                self._note_contact()
                if not done.needs_another_pass:
                    self._ask_at(cycle.next_due())
                announced = announced or self._announce(cycle)
                news = watch.meanwhile() if done.needs_another_pass else watch.wait()
        finally:
            if has_worked:
                self._reconnecting.worked_for(time.monotonic() - connected_at)

    def _announce(self, cycle: Cycle) -> bool:
        """Not before the first sync is done."""
        if not self._store.notes.get(FIRST_SYNC_DONE):
            return False
        log.info("Watching %s in %s mode.", self._config.account.user, cycle.view().settings.mode)
        self._service.show("Watching for mail")
        return True

    def _note_contact(self) -> None:
        noted, now = self._store.notes.get(LAST_CONTACT), time.time()
        if noted is None or has_passed(CONTACT_SECONDS, since=noted, now=now):
            self._store.notes.set(LAST_CONTACT, now)

    def _has_reloaded(self, *, is_connected: bool) -> bool:
        """If so, the next connection has the new configuration."""
        is_awaited = self._store.notes.get(RELOAD_AWAITED)  # read first, since it is set after the signal is sent
        has_reloaded = self._reload_due and self._reload(is_connected=is_connected)
        if is_awaited:
            self._store.notes.set(RELOAD_AWAITED, None)
        return has_reloaded

    def _reload(self, *, is_connected: bool) -> bool:
        self._reload_due = False
        try:
            config = self._read_config()
            _refuse_what_needs_a_restart(self._config, config)
            self._try_login(config, was_in_reach=is_connected)
        except AthenaError as error:
            text = f"The configuration was not reloaded, and the old one stays. {error}"
            log.error("%s", text)
            self._store.warnings.show(Cause(WarningKind.NOT_RELOADED), " ".join(text.split()), logged=False)
            return False
        self._config = config
        self._store.warnings.clear(WarningKind.NOT_RELOADED)
        log.info("Reloaded the configuration.")
        return True

    def _try_login(self, config: Config, *, was_in_reach: bool) -> None:
        try:
            Server(config.account, self._service.feed_watchdog).close()
        except Disconnected:
            if was_in_reach:  # otherwise that says nothing of the configuration
                raise

    def _is_woken(self, seconds: float) -> bool:
        readable, _, _ = select.select([self._wake], [], [], seconds)
        return bool(readable)

    def _was_asked(self) -> bool:
        """Empties the pipe."""
        with suppress(BlockingIOError):
            return bool(os.read(self._wake, PIPE_BYTES))
        return False

    def _sleep(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while not self._stopping and (left := until - time.monotonic()) > 0:
            self._service.feed_watchdog()
            if self._is_woken(min(left, WATCHDOG_SECONDS)):
                self._was_asked()
            if self._has_reloaded(is_connected=False):
                return

    def _progress(self, progress: SyncProgress) -> None:
        self._service.feed_watchdog()
        self._service.show(f"Reading mail: {progress.done} of {progress.total}")
        self._show_progress(progress)
        if self._stopping:
            raise SystemExit(0)

    def _ask(self) -> None:
        state.wake(self._store.directory)

    def _ask_for_flags(self) -> None:
        self._flags_due = True

    def _ask_to_reload(self, *_: object) -> None:
        self._reload_due = True
        self._ask()

    def _ask_at(self, moment: float | None) -> None:
        """What is due later than the next chores is asked for again then."""
        if moment is not None and moment < time.time() + 2 * CHORES_SECONDS:
            due = datetime.fromtimestamp(moment, UTC)
            self._scheduler.add_job(self._ask, "date", run_date=due, id="next due", replace_existing=True)

    def _stop(self, *_: object) -> None:
        """Lets the pass finish, but does not wait on a silent server: the journal makes any instant safe."""
        self._stopping = True
        self._ask()
        signal.signal(signal.SIGALRM, lambda *_: os._exit(0))
        signal.alarm(STOP_SECONDS)


def _refuse_what_needs_a_restart(old: Config, new: Config) -> None:
    """The store that is open is of one account."""
    logins = {Login.of(account.user, account.host) for account in (old.account, new.account)}
    if len(logins) > 1 or old.state.resolve() != new.state.resolve():
        raise NeedsOwner("A change of account.host, account.user or state_dir needs a restart.")
