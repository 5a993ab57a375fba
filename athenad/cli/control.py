"""status, pause and resume."""

import time
from dataclasses import asdict
from typing import Annotated

import typer

from athenad.cli.options import AsJson, ConfigFile, configured
from athenad.cli.output import print_json, print_sections
from athenad.config.schema import Config
from athenad.domain.errors import AthenaError
from athenad.domain.shared_notes import LAST_CONTACT, RELOAD_AWAITED
from athenad.domain.warnings import Cause, WarningKind
from athenad.domain.wording import count
from athenad.engine import state
from athenad.store.store import Store
from athenad.workflows import pause as pausing
from athenad.workflows import status as status_card
from athenad.workflows.view import StoreView

LATELY_MINUTES = 30
RELOAD_SECONDS = 240  # within the five minutes that the units allow


def status(
    config_file: ConfigFile = None,
    as_json: AsJson = False,
    check: Annotated[
        bool, typer.Option("--check", help="Exit with 1 unless the daemon runs, reaches the server and is not paused.")
    ] = False,
    reloaded: Annotated[
        bool, typer.Option("--reloaded", help="After a SIGHUP, wait, and exit with 1 if the old configuration stays.")
    ] = False,
) -> None:
    """Show what athenad has done, and what needs attention."""
    config = configured(config_file)
    with state.shared(config) as store:
        if reloaded:
            _await_reload(store)
            return
        running = state.is_running(config.state)
        trouble = _trouble(store) if running else _not_running(store)
        if as_json:
            print_json(asdict(_facts(store, config)) | {"running": running})
        elif not check:
            _print_status(store, config, running=running)
    if check and trouble:
        raise AthenaError(trouble)
    if check and not as_json:
        print("The daemon is running, has reached the server lately, and is not paused.")


def _facts(store: Store, config: Config) -> status_card.Facts:
    return status_card.facts(StoreView(store.read_only, config.settings, time.time()))


def _await_reload(store: Store) -> None:
    store.notes.set(RELOAD_AWAITED, value=True)
    state.wake(store.directory)
    deadline = time.monotonic() + RELOAD_SECONDS
    while store.notes.get(RELOAD_AWAITED):
        if not state.is_running(store.directory):
            raise AthenaError(_not_running(store))
        if time.monotonic() > deadline:
            raise AthenaError("The daemon is busy, and will reload afterwards. Its log then says how that went.")
        time.sleep(0.1)
    if refusal := store.warnings.all().get(Cause(WarningKind.NOT_RELOADED)):
        raise AthenaError(refusal)
    print("The daemon has the new configuration.")


def _not_running(store: Store) -> str:
    last_words = store.warnings.all().get(Cause(WarningKind.NOT_CONNECTED))
    return f"The daemon is not running on {store.directory}." + (
        f" When it stopped: {last_words}" if last_words else ""
    )


def _trouble(store: Store) -> str | None:
    """Of a daemon that is running."""
    if not_connected := store.warnings.all().get(Cause(WarningKind.NOT_CONNECTED)):
        return not_connected
    last_contact = store.notes.get(LAST_CONTACT)
    if last_contact is None:
        return "The daemon has not reached the server yet."
    if time.time() - last_contact > LATELY_MINUTES * 60:
        return f"The daemon has not reached the server for over {LATELY_MINUTES} minutes. Restart it."
    paused = pausing.why_paused(store.read_only)
    return f"Filing is paused. {paused}" if paused else None


def _print_status(store: Store, config: Config, *, running: bool) -> None:
    facts = _facts(store, config)
    last_run, headline = status_card.last_run(facts.last_run), status_card.headline(facts)
    if running:
        print(f"The daemon is running. {last_run}\nStatus: {headline}.")
    elif store.folders.all().by_id or facts.warnings or facts.paused:
        print(f"The daemon is not running. {last_run}\nStatus when it stopped: {headline}.")
    else:
        print(f"The daemon is not running, and the store in {config.state} is empty. {state.WHERE_ELSE}")
        return
    print_sections(status_card.details(facts))
    if outdated := store.messages.count_outdated():
        meanwhile = "waits" if store.first_release.places_to_read(messages=1) else "goes on"
        print(f"\nSince an upgrade, it still has {count(outdated)} to read again. Filing {meanwhile} meanwhile.")


def pause(config_file: ConfigFile = None) -> None:
    """Stop tagging and moving new mail. Stars on cards still work."""
    config = configured(config_file)
    if not state.has_store(config):
        print(f"There was no store in {config.state}, so only a daemon that starts there is paused. {state.WHERE_ELSE}")
    with state.shared(config, may_be_new=True) as store:
        store.commit(pausing.pause(), time.time())
    state.wake(config.state)
    print("Paused. `athenad resume` starts filing again.")


def resume(config_file: ConfigFile = None) -> None:
    """Start filing again, after a pause or a surprise."""
    config = configured(config_file)
    with state.shared(config) as store:
        store.commit(pausing.resume(store.read_only, time.time()), time.time())
        why_not = pausing.why_it_cannot_resume(store.read_only)
    state.wake(config.state)
    if why_not:
        raise AthenaError(why_not)
    print("Resumed.")
