"""run, check, status, pause and resume."""

import logging
import time
from contextlib import closing
from dataclasses import asdict
from typing import Annotated

import typer

from athenad.cli.options import AsJson, ConfigFile, configured, connected, view_of
from athenad.cli.output import print_json, print_sections, print_table, progress_bar
from athenad.config.schema import Config
from athenad.domain.errors import Disconnected
from athenad.domain.folders import INBOX, Role
from athenad.domain.roles import WHY_NOT_LEARNED, matches
from athenad.domain.wording import count
from athenad.engine import state
from athenad.engine.daemon import Daemon
from athenad.execute.printer import Printer
from athenad.imap.server import Server
from athenad.model.classifier import MIN_FOLDERS, MIN_MESSAGES, Blend
from athenad.store.store import FILE_NAME, Store
from athenad.sync.folders import roles_of, spellings
from athenad.workflows import pause as pausing
from athenad.workflows import status as status_card
from athenad.workflows.view import View

log = logging.getLogger(__name__)

MAX_SESSIONS = 20
_WITHOUT = {
    "MOVE": "moves are a copy and then a purge",
    "UIDPLUS": "old cards and copied originals are only marked deleted",
    "IDLE": "new mail is found by polling",
    "CONDSTORE": "a changed folder's flags are all read again",
    "LIST-STATUS": "each folder is asked for its status",
    "SPECIAL-USE": "special folders are known by their names",
}


def run(
    config: ConfigFile = None,
    once: Annotated[bool, typer.Option("--once", help="Do all work that is due, then exit.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the plan and change nothing.")] = False,
) -> None:
    """Run the daemon."""
    settings = configured(config)
    if dry_run:
        with state.copied(settings) as store:
            printer = Printer(store)
            printer.print_plan(notices=_why_nothing_is_filed(_work_until_quiet(settings, store, printer)))
    elif once:
        with state.owned(settings) as store:
            view = _work_until_quiet(settings, store)
            log.info("Done. Status: %s.", status_card.headline(status_card.facts(view)))
    else:
        with state.owned(settings) as store, progress_bar() as progress:
            Daemon(settings, store, progress).run()


def _work_until_quiet(settings: Config, store: Store, printer: Printer | None = None) -> View:
    """Goes on after an expired token or throttling, which a long first sync is bound to meet."""
    sessions = 0
    while True:
        sessions += 1
        try:
            with connected(settings, store, printer) as cycle:
                cycle.until_quiet()
                return cycle.view()
        except Disconnected as error:
            if error.retry_after is None or sessions == MAX_SESSIONS:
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


def check(config: ConfigFile = None) -> None:
    """Check the configuration and the login. It also shows which folders will be learned."""
    settings = configured(config)
    print("The configuration is valid.")
    if (settings.state / FILE_NAME).exists():
        with state.shared(settings):
            print(f"The store in {settings.state} belongs to this account.")
    with closing(Server(settings.account)) as server:
        host, port = settings.account.address
        print(f"Logged in to {host}:{port} as {settings.account.user} (security: {settings.account.security}).")
        listing = server.survey()
        abilities = [(name, "yes" if server.can(name) else f"no: {effect}") for name, effect in _WITHOUT.items()]
        keywords = "yes" if server.open(INBOX, write=True).takes_keywords else "no: cards instead of tags"
    print_table(("The server has", ""), [*abilities, ("keywords", keywords)])
    roles = roles_of(listing, server, settings)
    sizes = {path: listed.status.messages if listed.status else 0 for path, listed in listing.items()}
    shown = sorted(path for path, role in roles.items() if role is not Role.ATHENA)
    why = {path: "yes" if roles[path] is Role.CLASS else f"no: {WHY_NOT_LEARNED[roles[path]]}" for path in shown}
    print_table(("Folder", "Messages", "Learned"), [(path, sizes[path], why[path]) for path in shown])
    for key in ("watch", "exclude", "archives"):
        for pattern in getattr(settings.folders, key):
            if not any(matches(path, spellings([pattern], server)) for path in roles):
                print(f"\nWarning: folders.{key} names {pattern!r}, which matches no folder.")
    filed = [sizes[path] for path, role in roles.items() if role is Role.CLASS and sizes[path]]
    if sum(filed) < MIN_MESSAGES or len(filed) < MIN_FOLDERS:
        print(f"\n{status_card.TOO_LITTLE}")


def status(config: ConfigFile = None, as_json: AsJson = False) -> None:
    """Show what athenad has done, and what needs attention."""
    settings = configured(config)
    with state.shared(settings) as store:
        facts = status_card.facts(view_of(store, settings, Blend()))
        outdated = store.messages.count_outdated()
    running = state.wake(settings.state)
    if as_json:
        print_json(asdict(facts) | {"running": running})
        return
    print(f"The daemon is {'' if running else 'not '}running. {status_card.last_run(facts.last_run)}")
    print(f"Status{'' if running else ' when it stopped'}: {status_card.headline(facts)}.")
    print_sections(status_card.details(facts))
    if outdated:
        print(f"\nSince an upgrade, it still has {count(outdated)} to read again. Filing goes on meanwhile.")


def pause(config: ConfigFile = None) -> None:
    """Stop tagging and moving new mail. Stars on cards still work."""
    settings = configured(config)
    with state.shared(settings) as store:
        store.commit(pausing.pause(), time.time())
    state.wake(settings.state)
    print("Paused. `athenad resume` starts filing again.")


def resume(config: ConfigFile = None) -> None:
    """Start filing again, after a pause or a surprise."""
    settings = configured(config)
    with state.shared(settings) as store:
        store.commit(pausing.resume(store.read_only, time.time()), time.time())
    state.wake(settings.state)
    print("Resumed.")
