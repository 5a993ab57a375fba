"""backup and restore."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from athenad.cli.options import ConfigFile, configured
from athenad.domain.errors import AthenaError
from athenad.engine import restoring, state
from athenad.store import backup as backing_up
from athenad.store.database import Database
from athenad.store.store import FILE_NAME

AFTER_A_RESTORE = (
    "Rules, holds and settings are as they were at the backup, and mail that has come since stays in your inbox.\n"
    "If athenad has written cards since, filing will pause. To remove them first, run `athenad cleanup`, which also "
    "returns snoozed mail, and `athenad resume`. Then start the daemon."
)


def backup(file: Annotated[Path, typer.Argument(help="The file to write.")], config_file: ConfigFile = None) -> None:
    """Save the store in one file that only you can read. It works while the daemon runs."""
    if str(file) == "-":
        raise AthenaError("A backup cannot go to standard output. Name a file.")
    config = configured(config_file)
    state.require_store(config)
    with closing(Database(config.state / FILE_NAME)) as store:  # not upgraded, so that the way back stays open
        backing_up.write(store, file.expanduser().resolve())
    print(f"Saved the store of {config.state} in {file}.")


def restore(file: Annotated[Path, typer.Argument(help="A backup.")], config_file: ConfigFile = None) -> None:
    """Put a backup in the store's place. Stop the daemon first."""
    config = configured(config_file)
    kept = restoring.restore(file.expanduser(), config)
    print(
        f"Restored {file} to {config.state}." + (f" The store that was there is kept as {kept.name}." if kept else "")
    )
    print(AFTER_A_RESTORE)
