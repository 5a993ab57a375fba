"""The loop. One thread runs every pass; IDLE, the scheduler and the commands only wake it."""

import logging
import os
import random
import select
import signal
import time
from contextlib import closing, suppress
from datetime import UTC, datetime
from typing import NamedTuple

from apscheduler.schedulers.background import BackgroundScheduler
from sdnotify import SystemdNotifier

from athenad.config.schema import Config
from athenad.domain.clock import SLACK_SECONDS
from athenad.domain.errors import AthenaError, Disconnected, Refused
from athenad.domain.facts import FIRST_SYNC_DONE, SyncProgress
from athenad.domain.folders import INBOX
from athenad.domain.warnings import Cause, Topic
from athenad.engine import state
from athenad.engine.cycle import Cycle
from athenad.engine.learn import Learner
from athenad.execute.executor import ServerExecutor
from athenad.imap.login import BadCertificate
from athenad.imap.server import Server
from athenad.store.store import Store
from athenad.sync.account import ShowProgress

log = logging.getLogger(__name__)

ACTIVE_SECONDS = 600  # after any change, the owner is probably still there
CHORES_SECONDS = 600
FLAGS_SECONDS = 6 * 3600
FIRST_BACKOFF_SECONDS, MAX_BACKOFF_SECONDS = 1, 240
STEADY_SECONDS = 10  # a connection that held this long starts the back-off afresh
WATCHDOG_SECONDS = 30
STOP_SECONDS = 5
PIPE_BYTES = 65536


class Pace(NamedTuple):
    glance_seconds: float  # between looks at the cards and INBOX; each also renews IDLE
    survey_seconds: float  # between looks at every folder


ACTIVE = Pace(glance_seconds=3, survey_seconds=20)
QUIET = Pace(glance_seconds=45, survey_seconds=45)


class Daemon:
    def __init__(self, config: Config, store: Store, show_progress: ShowProgress) -> None:
        self._config, self._store, self._show_progress = config, store, show_progress
        self._systemd = SystemdNotifier()
        self._scheduler = BackgroundScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None, "coalesce": True})
        self._wake = state.open_wake_pipe(store.directory)
        self._clocks_lead: float | None = None  # of the wall clock over the monotonic one
        self._stopping = False
        self._flags_due = False
        self._has_connected = False
        self._backoff: float = FIRST_BACKOFF_SECONDS

    def run(self) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, self._stop)
        self._schedule()
        self._scheduler.start()
        self._systemd.notify("READY=1")
        try:
            # After an upgrade, this may take longer than systemd waits for a start.
            learner = Learner(self._store, still_alive=self._feed_watchdog)
            while not self._stopping:
                self._connect_and_serve(learner)
        finally:
            signal.alarm(0)
            self._systemd.notify("STOPPING=1")
            self._scheduler.shutdown(wait=False)
            os.close(self._wake)
        log.info("Stopped.")

    def _schedule(self) -> None:
        """Again after the clock has been put back, since jobs wait for a time of day."""
        lead = time.time() - time.monotonic()
        if self._clocks_lead is None or lead < self._clocks_lead - SLACK_SECONDS:
            for job, seconds in ((self._ask, CHORES_SECONDS), (self._ask_for_flags, FLAGS_SECONDS)):
                self._scheduler.add_job(job, "interval", seconds=seconds, id=job.__name__, replace_existing=True)
        self._clocks_lead = lead

    def _connect_and_serve(self, learner: Learner) -> None:
        store, config = self._store, self._config
        try:
            with closing(Server(config.account)) as server:
                self._has_connected = True
                executor = ServerExecutor(server, store, config.settings.layout)
                self._serve(Cycle(server, store, learner, executor, config, show_progress=self._progress))
        except BadCertificate as error:
            if not self._has_connected:  # later, it may be a hotel's network
                raise
            self._back_off(error)
        except Disconnected as error:
            self._back_off(error, at_least=error.retry_after or 0)
        except Refused as error:
            self._back_off(error)

    def _back_off(self, error: AthenaError, *, at_least: float = 0) -> None:
        delay = max(self._backoff * random.uniform(0.8, 1.2), at_least)  # many accounts should not return at once
        self._backoff = min(2 * self._backoff, MAX_BACKOFF_SECONDS)
        self._store.warnings.show(Cause(Topic.NOT_CONNECTED), f"Not connected. {error}", logged=False)
        log.warning("%s Trying again in %.0f s.", error, delay)
        self._systemd.notify("STATUS=Reconnecting")
        self._sleep(delay)

    def _serve(self, cycle: Cycle) -> None:
        connected_at = active_at = time.monotonic()
        announced = False
        while not self._stopping:
            self._feed_watchdog()
            self._schedule()
            if self._flags_due:
                self._flags_due = False
                cycle.sync.distrust_flags()
            done = cycle.run_pass(was_asked=self._was_asked())
            if done.seen.changed or not announced:
                active_at = time.monotonic()
            if done.answers is not None:  # the pass did more than look
                self._ask_at(cycle.next_due())
            if not announced and self._store.notes.get(FIRST_SYNC_DONE):
                announced = True
                log.info("Watching %s in %s mode.", self._config.account.user, self._config.mode)
                self._systemd.notify("STATUS=Watching for mail")
            if time.monotonic() - connected_at > STEADY_SECONDS:
                self._backoff = FIRST_BACKOFF_SECONDS
            if not done.needs_another_pass:
                self._wait(cycle, ACTIVE if time.monotonic() - active_at < ACTIVE_SECONDS else QUIET)

    def _wait(self, cycle: Cycle, pace: Pace) -> None:
        """Returns when a pass is worth running. IDLE sees only INBOX, so a star has to be polled for."""
        survey_at = time.monotonic() + pace.survey_seconds
        while not self._hears_something(cycle.server, pace.glance_seconds):
            if time.monotonic() >= survey_at or cycle.sync.cards_or_inbox_changed():
                return

    def _hears_something(self, server: Server, seconds: float) -> bool:
        """Waits that long for news of INBOX, or to be woken."""
        inbox = self._store.folders.all().by_path.get(INBOX)
        if inbox and server.can("IDLE"):
            return server.idle(inbox.status, seconds, self._wake) or self._is_woken(0)
        return self._is_woken(seconds)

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
            self._feed_watchdog()
            if self._is_woken(min(left, WATCHDOG_SECONDS)):
                self._was_asked()

    def _progress(self, progress: SyncProgress) -> None:
        self._systemd.notify(f"WATCHDOG=1\nSTATUS=Reading mail: {progress.done} of {progress.total}")
        self._show_progress(progress)
        if self._stopping:
            raise SystemExit(0)

    def _feed_watchdog(self) -> None:
        self._systemd.notify("WATCHDOG=1")

    def _ask(self) -> None:
        state.wake(self._store.directory)

    def _ask_for_flags(self) -> None:
        self._flags_due = True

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
