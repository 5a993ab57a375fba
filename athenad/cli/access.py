"""The commands' ways into the account."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from athenad.cli.output import progress_bar
from athenad.config.schema import Config
from athenad.domain.errors import AthenaError
from athenad.domain.folders import Folder
from athenad.domain.plan import Plan, Progress
from athenad.domain.shared_notes import FIRST_SYNC_DONE
from athenad.domain.wording import count
from athenad.engine import state
from athenad.engine.cycle import Cycle
from athenad.engine.learn import Learner
from athenad.execute.executor import ServerExecutor
from athenad.execute.printer import Printer
from athenad.imap.server import Server
from athenad.model.classifier.ranking import Blend
from athenad.store.store import Store
from athenad.workflows.view import View

PATIENCE_SECONDS = 30


@contextmanager
def connected(config: Config, store: Store, printer: Printer | None = None) -> Iterator[Cycle]:
    """With a printer, that is the executor, and nothing on the server changes."""
    with closing(Server(config.account)) as server, progress_bar() as progress:
        executor = printer or ServerExecutor(server, store, config.settings.layout)
        yield Cycle(server, store, Learner(store), executor, config, show_progress=progress, rereads=printer is None)


@contextmanager
def synced(config: Config) -> Iterator[Store]:
    """The account as it was last synced. Works while the daemon runs."""
    with state.shared(config) as store:
        if not store.notes.get(FIRST_SYNC_DONE):
            raise AthenaError(
                f"This mailbox has not been read yet into {config.state}. "
                "Run `athenad run --once`, or wait for the daemon."
            )
        yield store


@contextmanager
def learned(config: Config) -> Iterator[View]:
    with synced(config) as store:
        yield view_of(store, config, Learner(store).model)


def view_of(store: Store, config: Config, model: Blend) -> View:
    return View(store.read_only, config.settings, time.time(), model)


def named_folder(view: View, typed: str) -> Folder:
    if folder := view.folders.find(typed):
        return folder
    raise AthenaError(f"There is no folder {typed!r}. `athenad check` lists them; write / between levels.")


def carry_out(plan: Plan, config: Config, store: Store) -> int:
    """Starts a batch, and returns how many of its moves were made."""
    with store.db.transaction():
        store.commit(plan, time.time())
        entries = store.journal.latest(limit=len(plan.moves))
    batches = {entry.batch for entry in entries if entry.batch}
    see_through(config, store, is_over=lambda: not any(map(store.journal.is_running, batches)))
    progress = Counter(entry.progress for entry in store.journal.get([entry.id for entry in entries]))
    if waiting := progress[Progress.PLANNED] + progress[Progress.SENT]:
        raise not_all_moved(f"Moved {count(progress[Progress.DONE])}", waiting)
    return progress[Progress.DONE]


def see_through(config: Config, store: Store, *, is_over: Callable[[], bool]) -> None:
    """Sends the journal's moves, or has the daemon do that. It returns once they are over, or get no further."""
    try:
        with state.locked(config.state), connected(config, store) as cycle:
            cycle.finish_moves()
    except state.Busy:
        state.wake(config.state)
        left, deadline = store.journal.count_planned(), time.monotonic() + PATIENCE_SECONDS
        while not is_over() and time.monotonic() < deadline:
            time.sleep(0.1)
            if (left_now := store.journal.count_planned()) != left:
                left, deadline = left_now, time.monotonic() + PATIENCE_SECONDS


def not_all_moved(so_far: str, waiting: int) -> AthenaError:
    return AthenaError(
        f"{so_far}, but the server has not made {count(waiting, 'move')}. That will be tried again; "
        "`athenad status` tells why."
    )
