"""run: as the daemon, once, or dry."""

import logging
import time
from typing import Annotated

import typer

from athenad.cli.access import connected
from athenad.cli.options import ConfigFile, configured
from athenad.cli.output import progress_bar
from athenad.config.schema import Config
from athenad.domain.errors import Disconnected, SessionOver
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
    # For the demo, whose own server has to be polled, and cannot be overburdened.
    commands_a_minute: Annotated[int, typer.Option(hidden=True, min=1)] = COMMANDS_WHEN_ACTIVE,
) -> None:
    """Run the daemon."""
    config = configured(config_file)
    if dry_run:
        with state.copied(config) as store:
            _print_plan(config, store)
    elif once:
        with state.owned(config) as store:
            view = _work_until_quiet(config, store)
            log.info("Done. Status: %s.", status_card.headline(status_card.facts(view)))
    else:
        with state.owned(config) as store, progress_bar() as progress:
            Daemon(config, store, progress, commands_a_minute=commands_a_minute).run()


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
