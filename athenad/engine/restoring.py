"""Makes a backup the store."""

import tempfile
import time
from contextlib import closing
from pathlib import Path

from athenad import private_files
from athenad.config.schema import Config
from athenad.domain.errors import AthenaError
from athenad.domain.plan import Plan
from athenad.engine import state
from athenad.store import backup, repair
from athenad.store.database import Damaged, Database
from athenad.store.store import FILE_NAME, SNAPSHOT_NAME, Login, Store
from athenad.workflows.other_store import RESTORED, Restored


def restore(path: Path, config: Config) -> Path | None:
    """Nothing changes unless it is sound, and of this account. Returns where the store that it replaces is kept."""
    with state.locked(config.state), tempfile.TemporaryDirectory(prefix="restoring-", dir=config.state) as name:
        aside = Path(name)
        private_files.hand_over(aside)
        present = backup.account_of(config.state / FILE_NAME)
        if present and present != Login.of(config.account.user, config.account.host):
            raise state.of_another_account(present, config)
        with closing(Database(aside / FILE_NAME)) as copy:
            backup.read(path, into=copy)
        try:
            with closing(Store(aside)) as store:
                _check(store, path, config)
                _forget_what_may_be_over(store)
        except Damaged:
            raise AthenaError(f"{path} is damaged. Nothing has changed. Try an earlier backup.") from None
        (config.state / SNAPSHOT_NAME).unlink(missing_ok=True)
        return repair.put_in_place(aside / FILE_NAME, config.state, keeping_old_as="replaced")


def _check(store: Store, path: Path, config: Config) -> None:
    if repair.problems(store.db):
        raise Damaged
    if other := store.claim(config.account.user, config.account.host):
        raise AthenaError(
            f"{path} is a backup of {other.user} at {other.host}. Nothing has changed. If the same mail has moved, "
            "restore it with the old host and user in the configuration, and then run `athenad rebuild --moved`."
        )


def _forget_what_may_be_over(store: Store) -> None:
    """The moves that it had planned may have been made and undone since."""
    now = time.time()
    restored = Restored(at=int(now), newest_message=store.messages.newest_id())
    store.commit(Plan(cancelled=store.journal.all_planned()) + Plan.noting(RESTORED, restored), now)
