"""The loop. One thread runs every pass; IDLE, the scheduler and the commands only wake it."""

import logging
import os
import random
import select
import signal
import time
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta

from apscheduler.schedulers.background import BackgroundScheduler
from sdnotify import SystemdNotifier

from athenad.config.schema import Config
from athenad.domain.errors import Disconnected, Refused
from athenad.domain.facts import FIRST_SYNC_DONE
from athenad.domain.folders import INBOX
from athenad.domain.warnings import Cause, Topic
from athenad.engine import state
from athenad.engine.cycle import Cycle
from athenad.engine.learn import Learner
from athenad.imap.login import BadCertificate
from athenad.imap.server import Server
from athenad.store.store import Store

log = logging.getLogger(__name__)

ACTIVE_SECONDS = 600  # after any change, the user is probably still there
ACTIVE_POLL_SECONDS, ACTIVE_SURVEY_SECONDS, QUIET_POLL_SECONDS = 3, 20, 45  # each also renews IDLE
CHORES_SECONDS, FLAGS_SECONDS = 600, 6 * 3600
FIRST_BACKOFF_SECONDS, MAX_BACKOFF_SECONDS = 1, 240
STEADY_SECONDS = 10
STOP_SECONDS = 5


class Daemon:
    def __init__(self, config: Config, store: Store, progress: Callable[[int, int], None]) -> None:
        self._config, self._store, self._show_progress = config, store, progress
        self._systemd = SystemdNotifier()
        self._scheduler = BackgroundScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None, "coalesce": True})
        self._wake = state.open_wake_pipe(store.directory)
        self._stopping = self._flags_due = self._has_connected = False
        self._backoff: float = FIRST_BACKOFF_SECONDS

    def run(self) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, self._stop)
        learner = Learner(self._store)
        self._scheduler.add_job(self._ask, "interval", seconds=CHORES_SECONDS)
        self._scheduler.add_job(self._ask_for_flags, "interval", seconds=FLAGS_SECONDS)
        self._scheduler.start()
        self._systemd.notify("READY=1")
        try:
            while not self._stopping:
                self._connect_and_serve(learner)
        finally:
            signal.alarm(0)
            self._systemd.notify("STOPPING=1")
            self._scheduler.shutdown(wait=False)
            os.close(self._wake)
        log.info("Stopped.")

    def _connect_and_serve(self, learner: Learner) -> None:
        try:
            with closing(Server(self._config.account)) as server:
                self._has_connected = True
                self._serve(Cycle(server, self._store, learner, self._config, self._progress))
        except (Disconnected, Refused, BadCertificate) as error:
            if isinstance(error, BadCertificate) and not self._has_connected:  # later, it may be a hotel's network
                raise
            delay = max(self._backoff * random.uniform(0.8, 1.2), getattr(error, "retry_after", None) or 0)
            self._backoff = min(2 * self._backoff, MAX_BACKOFF_SECONDS)
            self._store.warnings.show(Cause(Topic.NOT_CONNECTED), f"Not connected. {error}", logged=False)
            log.warning("%s Trying again in %.0f s.", error, delay)
            self._systemd.notify("STATUS=Reconnecting")
            self._sleep(delay)

    def _serve(self, cycle: Cycle) -> None:
        connected_at = active_at = time.monotonic()
        announced = False
        while not self._stopping:
            self._systemd.notify("WATCHDOG=1")
            if self._flags_due:
                self._flags_due = False
                cycle.sync.distrust_flags()
            busy = cycle.step(something_is_due=self._was_asked())
            if cycle.saw_changes or not announced:
                active_at = time.monotonic()
                self._ask_when_mail_may_move()
            if not announced and self._store.notes.get(FIRST_SYNC_DONE):
                announced = True
                log.info("Watching %s in %s mode.", self._config.account.user, self._config.mode)
                self._systemd.notify("STATUS=Watching for mail")
            if time.monotonic() - connected_at > STEADY_SECONDS:  # a connection that held
                self._backoff = FIRST_BACKOFF_SECONDS
            if not busy:
                self._wait(cycle, active=time.monotonic() - active_at < ACTIVE_SECONDS)

    def _wait(self, cycle: Cycle, active: bool) -> None:
        """Returns when a pass is worth running. IDLE sees only INBOX, so a star has to be polled for."""
        until = time.monotonic() + (ACTIVE_SURVEY_SECONDS if active else QUIET_POLL_SECONDS)
        seconds = ACTIVE_POLL_SECONDS if active else QUIET_POLL_SECONDS
        while True:
            inbox = self._store.folders.all().by_path.get(INBOX)
            if inbox and cycle.server.can("IDLE") and cycle.server.idle(inbox.status, seconds, self._wake):
                return
            if self._is_woken(0 if inbox and cycle.server.can("IDLE") else seconds):
                return
            if time.monotonic() >= until or cycle.sync.cards_or_inbox_changed():
                return

    def _is_woken(self, seconds: float) -> bool:
        return bool(select.select([self._wake], [], [], seconds)[0])

    def _was_asked(self) -> bool:
        with suppress(BlockingIOError):
            return bool(os.read(self._wake, 65536))
        return False

    def _sleep(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while not self._stopping and (left := until - time.monotonic()) > 0:
            self._systemd.notify("WATCHDOG=1")
            if self._is_woken(min(left, 30)):
                self._was_asked()

    def _progress(self, done: int, total: int) -> None:
        self._systemd.notify(f"WATCHDOG=1\nSTATUS=Reading mail: {done} of {total}")
        self._show_progress(done, total)
        if self._stopping:
            raise SystemExit(0)

    def _ask(self) -> None:
        state.wake(self._store.directory)

    def _ask_for_flags(self) -> None:
        self._flags_due = True

    def _ask_when_mail_may_move(self) -> None:
        if self._config.mode == "move" and self._config.move_after:
            due = (datetime.now(UTC) + timedelta(seconds=self._config.move_after + 1)).replace(microsecond=0)
            self._scheduler.add_job(self._ask, "date", run_date=due, id=str(due), replace_existing=True)

    def _stop(self, *_: object) -> None:
        """Lets the pass finish, but does not wait on a silent server: the journal makes any instant safe."""
        self._stopping = True
        self._ask()
        signal.signal(signal.SIGALRM, lambda *_: os._exit(0))
        signal.alarm(STOP_SECONDS)
