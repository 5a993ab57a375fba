"""run: as the daemon, once, or dry."""

import logging
import signal
import sys
import time
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import Annotated

import typer

from athenad.cli.access import connected
from athenad.cli.options import ConfigFile, configured
from athenad.cli.output import progress_bar
from athenad.config.schema import Config
from athenad.domain.errors import Disconnected, NeedsOwner, SessionOver
from athenad.domain.shared_notes import BRAKED, DISAPPEARED, PAUSED
from athenad.engine import state
from athenad.engine.daemon import Daemon
from athenad.execute.printer import Printer
from athenad.store.store import Store
from athenad.watch import COMMANDS_WHEN_ACTIVE
from athenad.workflows import pause as pausing
from athenad.workflows import status as status_card
from athenad.workflows.view import View

log = logging.getLogger(__name__)

MAX_SESSIONS = 20
MAX_FRUITLESS_SESSIONS = 3


def run(
    config_file: ConfigFile = None,
    once: Annotated[bool, typer.Option("--once", help="Do all work that is due, then exit.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the plan and change nothing.")] = False,
    stay_up: Annotated[
        bool,
        typer.Option("--stay-up", help="After a wrong password or configuration, wait for SIGHUP instead of exiting."),
    ] = False,
    # For the demo, whose own server has to be polled, and cannot be overburdened.
    commands_a_minute: Annotated[int, typer.Option(hidden=True, min=1)] = COMMANDS_WHEN_ACTIVE,
) -> None:
    """Run the daemon."""
    if dry_run or once:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGHUP])  # see `main`
    if dry_run:
        config = configured(config_file)
        with state.copied(config) as store:
            _print_plan(config, store)
    elif once:
        config = configured(config_file)
        with state.owned(config) as store:
            view = _work_until_quiet(config, store)
            log.info("Done. Status: %s.", status_card.headline(status_card.facts(view)))
    elif stay_up:
        _serve_despite_mistakes(config_file, commands_a_minute)
    else:
        _serve(config_file, commands_a_minute)


def _serve(config_file: Path | None, commands_a_minute: int) -> None:
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP])  # until the daemon can heed it
    read_config = partial(configured, config_file)
    config = read_config()
    with state.owned(config) as store, progress_bar() as progress:
        Daemon(config, store, progress, read_config=read_config, commands_a_minute=commands_a_minute).run()


def _serve_despite_mistakes(config_file: Path | None, commands_a_minute: int) -> None:
    """A container is restarted whatever its exit status, and a wrong password each minute could lock the account."""
    while True:
        try:
            return _serve(config_file, commands_a_minute)
        except NeedsOwner as error:
            hangups = _listen_for_hangups()
            log.error("%s\nathenad waits. Once that is mended, restart it or send it SIGHUP.", error)
            hangups.get()


def _listen_for_hangups() -> SimpleQueue[int]:
    """And lets the other signals end the program, until a daemon takes them over."""
    hangups = SimpleQueue[int]()
    signal.signal(signal.SIGHUP, lambda number, _: hangups.put(number))
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGHUP])
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: sys.exit(0))
    return hangups


def _print_plan(config: Config, copy: Store) -> None:
    """What the brake would stop is what the owner most needs to see, so it is shown as after a resume."""
    printer = Printer(copy)
    view = _work_until_quiet(config, copy, printer)
    notices = _why_nothing_is_filed(view)
    if copy.notes.get(BRAKED) and not copy.notes.get(PAUSED) and not copy.notes.get(DISAPPEARED):
        notices.append("The brake stops these moves until you resume.")
        copy.commit(pausing.resume(view.store, view.now), view.now)
        _work_until_quiet(config, copy, printer)
    printer.print_plan(notices)


def _work_until_quiet(config: Config, store: Store, printer: Printer | None = None) -> View:
    """Goes on after an expired token or throttling, which a long first sync is bound to meet."""
    sessions = fruitless = 0
    while True:
        sessions, read_before = sessions + 1, store.places.count()
        try:
            with connected(config, store, printer) as cycle:
                cycle.until_quiet()
                return cycle.view()
        except Disconnected as error:
            fruitless = fruitless + 1 if store.places.count() == read_before else 0
            keeps_ending = isinstance(error, SessionOver) and fruitless >= MAX_FRUITLESS_SESSIONS
            if error.retry_after is None or sessions == MAX_SESSIONS or keeps_ending:
                raise
            log.warning("%s Going on in %.0f s.", error, error.retry_after)
            time.sleep(max(error.retry_after, 1))


def _why_nothing_is_filed(view: View) -> list[str]:
    reasons = []
    if paused := pausing.why_paused(view.store):
        reasons.append(paused)
    if not view.model.knows_enough:
        reasons.append(status_card.TOO_LITTLE)
    return reasons
