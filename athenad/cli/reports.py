"""misfiled and drift."""

from dataclasses import asdict
from typing import Annotated, NamedTuple

import typer

from athenad.cli.access import learned, named_folder
from athenad.cli.options import AsJson, ConfigFile, configured
from athenad.cli.output import print_json, print_table
from athenad.domain.errors import AthenaError
from athenad.domain.folders import Folder, Role
from athenad.workflows.reports import drift as drifting
from athenad.workflows.reports import misfiles
from athenad.workflows.view import View

OneFolder = Annotated[str | None, typer.Argument(help="Only this folder.")]

CHECKED_AT_ONCE = 5000


class _Misfiled(NamedTuple):
    """The names of its fields are the keys of the JSON."""

    message_id: str
    subject: str
    folder: str
    suggested: str
    certainty: float
    evidence: list[str]


def misfiled(folder: OneFolder = None, config_file: ConfigFile = None, as_json: AsJson = False) -> None:
    """List mail that looks misfiled, most certain first. Nothing is moved."""
    with learned(configured(config_file)) as view:
        reports = _all_misfiled(view, _classes(view, folder))
        headings = view.store.messages.headings(report.message for report in reports)
        rows = [
            _Misfiled(
                message_id=headings[report.message].message_id,
                subject=headings[report.message].subject,
                folder=view.path(report.is_in),
                suggested=view.path(report.belongs_in),
                certainty=report.certainty,
                evidence=report.evidence,
            )
            for report in reports
        ]
    if as_json:
        print_json([row._asdict() for row in rows])
    elif rows:
        cells = [(row.subject, row.folder, row.suggested, " ".join(row.evidence)) for row in rows]
        print_table(("Subject", "Is in", "Belongs in", "Why"), cells)
    else:
        print("Nothing looks misfiled.")


def _all_misfiled(view: View, folders: list[Folder]) -> list[misfiles.MisfileReport]:
    filings = [filing for folder in folders for filing in view.store.lessons.in_folder(folder.id)]
    weights, reports = misfiles.weights(view), []
    for start in range(0, len(filings), CHECKED_AT_ONCE):
        reports += misfiles.find(view, weights, filings[start : start + CHECKED_AT_ONCE])
    return sorted(reports, key=lambda report: -report.strength)


def drift(folder: OneFolder = None, config_file: ConfigFile = None, as_json: AsJson = False) -> None:
    """List folders whose subject has changed."""
    with learned(configured(config_file)) as view:
        asked = [one for one in _classes(view, folder) if folder or not drifting.is_dismissed(view, one)]
        reports = {one.path: report for one in asked if (report := drifting.find(view, one))}
    if as_json:
        print_json([{"folder": path, **asdict(report)} for path, report in reports.items()])
    elif reports:
        cells = [(path, one.changed, ", ".join(one.then), ", ".join(one.now)) for path, one in reports.items()]
        print_table(("Folder", "Changed about", "Words then", "Words now"), cells)
    else:
        print(f"{folder} has not changed its subject." if folder else "No folder has changed its subject.")


def _classes(view: View, typed: str | None) -> list[Folder]:
    if typed is None:
        return view.folders.having(Role.CLASS)
    if (folder := named_folder(view, typed)).role is not Role.CLASS:
        raise AthenaError(f"{folder.path} is not a folder that athenad learns. `athenad check` says why.")
    return [folder]
