"""run, check, status, pause and resume."""

import logging
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict
from typing import Annotated

import typer

from athenad.cli.options import AsJson, ConfigFile, configured, connected, view_of
from athenad.cli.output import print_json, print_sections, print_table, progress_bar
from athenad.config.schema import Config
from athenad.domain.errors import Disconnected
from athenad.domain.folders import INBOX, Role
from athenad.domain.plan import Progress
from athenad.domain.roles import WHY_NOT_LEARNED, matches
from athenad.domain.wording import count
from athenad.engine import state
from athenad.engine.cycle import Cycle
from athenad.engine.daemon import Daemon
from athenad.imap.server import Server
from athenad.model.classifier import MIN_FOLDERS, MIN_MESSAGES, Blend
from athenad.store.store import FILE_NAME, Store
from athenad.sync.folders import roles_of, spellings
from athenad.workflows import pause as pausing
from athenad.workflows import status as status_card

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
    with (state.scratch if dry_run else state.owned)(settings) as store:
        if once or dry_run:
            _persist(settings, store, _print_plan if dry_run else _work_once)
        else:
            with progress_bar() as progress:
                Daemon(settings, store, progress).run()


def _persist(settings: Config, store: Store, work: Callable[[Cycle], None]) -> None:
    """Goes on after an expired token or throttling, which a long first sync is bound to meet."""
    for attempts_left in reversed(range(MAX_SESSIONS)):
        try:
            with connected(settings, store) as cycle:
                return work(cycle)
        except Disconnected as error:
            if error.retry_after is None or not attempts_left:
                raise
            log.warning("%s Going on in %.0f s.", error, error.retry_after)
            time.sleep(max(error.retry_after, 1))
    return None


def _work_once(cycle: Cycle) -> None:
    cycle.until_quiet()
    log.info("Done. Status: %s.", status_card.headline(status_card.facts(cycle.view())))


def _print_plan(cycle: Cycle) -> None:
    store = cycle.store
    cycle.read_everything()
    while cycle.decide(complete=True).more:
        pass
    view, moves = cycle.view(), store.journal.open(Progress.PLANNED)
    moving = {entry.message for entry in moves}
    to_tag = store.verdicts.tags_to_set(view.folders.by_path[INBOX].id)
    tags = [(place.message, tag) for place, tag in to_tag if place.tag != tag and place.message not in moving]
    headings = store.messages.headings([*moving, *(message for message, _ in tags)])
    for entry in moves:
        print(f"move {entry.source_path} → {entry.target_path} ({entry.reason}): {headings[entry.message].subject}")
    for message, tag in tags:
        print(f"tag {tag or '(none)'}: {headings[message].subject}")
    cards = cycle.card_plan()
    for home, number in sorted(Counter(card.home for card in cards.write).items()):
        print(f"write {count(number, 'card')} in {home}")
    for warning in (pausing.why_paused(view.store), None if view.model.knows_enough else status_card.TOO_LITTLE):
        if warning:
            print(warning)
    print(
        f"Dry run: {count(len(moves), 'move')}, {count(len(tags), 'tag')}, {count(len(cards.write), 'new card')} and "
        f"{len(cards.remove)} to remove. Nothing was changed."
    )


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
    running = state.wake(settings.state)
    if as_json:
        print_json(asdict(facts) | {"running": running})
        return
    print(f"The daemon is {'' if running else 'not '}running. {status_card.last_run(facts.last_run)}")
    print(f"Status{'' if running else ' when it stopped'}: {status_card.headline(facts)}.")
    print_sections(status_card.details(facts))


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
