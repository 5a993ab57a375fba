"""verify, rebuild and cleanup."""

import time
from contextlib import closing
from typing import Annotated

import typer

from athenad.cli.access import connected
from athenad.cli.options import ConfigFile, configured
from athenad.domain.errors import AthenaError
from athenad.domain.plan import Progress, Reason
from athenad.domain.shared_notes import TUNING
from athenad.domain.wording import count
from athenad.engine import state
from athenad.engine.cleanup import clean_up
from athenad.engine.learn import Learner
from athenad.store import repair
from athenad.store.store import Store


def verify(config_file: ConfigFile = None) -> None:
    """Check the store and the saved model against a fresh build."""
    config = configured(config_file)
    with state.shared(config) as store, store.db.snapshot():
        problems = repair.problems(store.db)
        if not problems and not _snapshot_is_right(store):
            problems.append("the saved model differs from one built afresh")
        learned = sum(store.lessons.sizes().values()) if not problems else 0
    if problems:
        raise AthenaError("\n  ".join(["The store is damaged. Your mail is safe. Run `athenad rebuild`.", *problems]))
    print(f"The store is sound: {count(learned)} learned.")


def _snapshot_is_right(store: Store) -> bool:
    resumed = Learner(store).model.tables.digest()
    return resumed == Learner(store, use_snapshot=False).model.tables.digest()


def rebuild(
    config_file: ConfigFile = None,
    moved: Annotated[bool, typer.Option("--moved", help="The same mail is now on another host or user name.")] = False,
) -> None:
    """Repair the store if need be, and learn it afresh. Corrections, dismissals and the journal are kept."""
    config = configured(config_file)
    state.require_store(config)
    with state.locked(config.state):
        if kept := repair.repair(config.state):
            print(f"The store was damaged. What could be read is saved, and the old file is kept as {kept}.")
        with closing(Store(config.state)) as store:
            if moved:
                store.leave_server()
            state.claim(store, config)
            store.notes.set(TUNING, None)
            store.lessons.touch_all()
            learner = Learner(store, use_snapshot=False)
            learner.update(time.time(), complete=False)
            learner.tune_if_due(config.threshold)
            learner.save()
    print(f"Learned {count(learner.model.tables.size)} afresh.")


def cleanup(config_file: ConfigFile = None) -> None:
    """Remove athenad's cards, folders and keywords from the server. Snoozed mail returns; the rest is not touched."""
    config = configured(config_file)
    with state.owned(config) as store, connected(config, store) as cycle:
        started_at = time.time()
        staying = clean_up(cycle)
        woken = store.journal.latest(since=started_at, reasons=[Reason.WOKEN])
    print("Removed athenad's cards, folders and keywords.")
    if returned := sum(entry.progress is Progress.DONE for entry in woken):
        print(f"Returned {count(returned, 'snoozed message')} to the inbox.")
    for path in staying:
        print(f"{path} is not empty, so it stays.")
