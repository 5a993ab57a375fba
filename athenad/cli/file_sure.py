"""file-sure."""

import sys
from collections import Counter
from typing import Annotated

import typer

from athenad.cli.access import carry_out, named_folder, synced, view_of
from athenad.cli.options import AsJson, ConfigFile, configured
from athenad.cli.output import print_json, print_sections
from athenad.domain.errors import AthenaError
from athenad.domain.folders import UNSORTED, Folder
from athenad.domain.plan import Plan
from athenad.domain.wording import count
from athenad.engine.learn import Learner
from athenad.workflows import file_sure as filing_sure
from athenad.workflows import status
from athenad.workflows.batches import filing, offers
from athenad.workflows.batches.filing import Selection
from athenad.workflows.view import View


def file_sure(
    folder: Annotated[str | None, typer.Argument(help="Only this one, instead of INBOX and Uncategorized.")] = None,
    config_file: ConfigFile = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would move.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask, even on a terminal.")] = False,
    as_json: AsJson = False,
) -> None:
    """File all the waiting mail that athenad is sure of, as one batch."""
    config = configured(config_file)
    with synced(config) as store:
        view = view_of(store, config, Learner(store).model)
        selection = filing_sure.judged_afresh(view, _sources(view, folder))
        counts = Counter(filing.filings(view, selection).values())
        if not as_json:
            _print_preview(view, selection, counts.total())
        asks = sys.stdin.isatty() and not (yes or as_json)
        goes_ahead = bool(counts) and not dry_run and (not asks or typer.confirm("\nFile them?", default=True))
        moved = carry_out(_filing(view, selection), config, store) if goes_ahead else 0
    if as_json:
        print_json({"folders": dict(counts.most_common()), "moved": moved})
    elif counts:
        print(f"\nMoved {count(moved)}. `athenad undo` moves them all back." if goes_ahead else "\nNothing has moved.")


def _sources(view: View, typed: str | None) -> list[Folder]:
    if typed is None:
        return view.folders.having(*UNSORTED)
    if (folder := named_folder(view, typed)).role not in UNSORTED:
        raise AthenaError(f"No mail waits in {folder.path}. Name INBOX or Uncategorized, or try `athenad propose`.")
    return [folder]


def _filing(view: View, selection: Selection) -> Plan:
    cards_go = sum((filing_sure.withdraw(source.id) for source in selection.sources), Plan())
    return filing.start(view, selection) + cards_go


def _print_preview(view: View, selection: Selection, size: int) -> None:
    if size:
        print(f"It is sure of {count(size)}.")
        print_sections(offers.sections(view, selection))
    else:
        print("No waiting mail is sure enough to file." if view.model.knows_enough else status.TOO_LITTLE)
