"""status, pause and resume."""

import time
from dataclasses import asdict

from athenad.cli.options import AsJson, ConfigFile, configured
from athenad.cli.output import print_json, print_sections
from athenad.domain.errors import AthenaError
from athenad.domain.wording import count
from athenad.engine import state
from athenad.workflows import pause as pausing
from athenad.workflows import status as status_card
from athenad.workflows.view import StoreView


def status(config_file: ConfigFile = None, as_json: AsJson = False) -> None:
    """Show what athenad has done, and what needs attention."""
    config = configured(config_file)
    with state.shared(config) as store:
        facts = status_card.facts(StoreView(store.read_only, config.settings, time.time()))
        outdated = store.messages.count_outdated()
        meanwhile = "waits" if store.first_release.places_to_read(messages=1) else "goes on"
    running = state.wake(config.state)
    if as_json:
        print_json(asdict(facts) | {"running": running})
        return
    last_run, headline = status_card.last_run(facts.last_run), status_card.headline(facts)
    if running:
        print(f"The daemon is running. {last_run}\nStatus: {headline}.")
    else:
        print(f"The daemon is not running. {last_run}\nStatus when it stopped: {headline}.")
    print_sections(status_card.details(facts))
    if outdated:
        print(f"\nSince an upgrade, it still has {count(outdated)} to read again. Filing {meanwhile} meanwhile.")


def pause(config_file: ConfigFile = None) -> None:
    """Stop tagging and moving new mail. Stars on cards still work."""
    config = configured(config_file)
    with state.shared(config) as store:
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
