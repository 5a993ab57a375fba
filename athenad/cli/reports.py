"""explain, misfiled and drift."""

import codecs
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from athenad.cli.options import AsJson, ConfigFile, configured, learned, named_folder
from athenad.cli.output import print_json, print_sections, print_table
from athenad.domain.errors import AthenaError, Unreadable
from athenad.domain.folders import Folder, Role
from athenad.domain.mail import START_BYTES
from athenad.model import explain as explanations
from athenad.model.policy import MEMORY_SECONDS, Policy
from athenad.text.features import Features, extract
from athenad.text.parse import parse
from athenad.workflows import drift as drifting
from athenad.workflows import misfiles, status
from athenad.workflows.common import evidence
from athenad.workflows.view import View

OneFolder = Annotated[str | None, typer.Argument(help="Only this folder.")]

MAX_FILE_NAME = 250  # a longer text is a subject, and asking whether it is a file would fail
CHECKED_AT_ONCE = 5000


class _Given(NamedTuple):
    subject: str
    features: Features
    stored_as: int | None


class _Misfiled(NamedTuple):
    """The names of its fields are the keys of the JSON."""

    message_id: str
    subject: str
    folder: str
    suggested: str
    certainty: float
    evidence: list[str]


def explain(
    message: Annotated[
        str, typer.Argument(help="A Message-ID, part of a subject, a file, or - for standard input.")
    ] = "-",
    config_file: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Show a message's three likeliest folders, and the evidence."""
    with learned(configured(config_file)) as view:
        subject, features, stored_as = _given_message(view, message)
        if stored_as is not None:
            view.model.tables.remove(view.store.lessons.learned_from([stored_as]))
        (why,) = explanations.explain(view.model, [features])
        policy = Policy(view.settings.threshold, view.store.verdicts.acted_on(view.now - MEMORY_SECONDS), view.now)
        sure = view.model.knows_enough and policy.is_sure(view.model.rank([features])[0])
    if as_json:
        folders = [{"folder": path, "probability": chance} for path, chance in why.choices]
        print_json({"subject": subject, "sure": bool(sure), "folders": folders, "evidence": why.evidence})
        return
    print(subject or "(no subject)")
    print_sections(evidence.sections(why))
    if not view.model.knows_enough:
        print(f"\n{status.TOO_LITTLE}")
    elif sure:
        best, _ = why.choices[0]
        print(f"\nSure enough to file it in {best}.")
    else:
        print("\nNot sure enough to file it unasked.")


def _given_message(view: View, given: str) -> _Given:
    if given == "-":
        if sys.stdin.isatty():
            raise AthenaError("Name a message by its Message-ID or part of its subject, or pipe one in.")
        return _from_bytes(view, sys.stdin.buffer.read(START_BYTES))
    if len(given) < MAX_FILE_NAME and Path(given).is_file():
        with Path(given).open("rb") as file:
            return _from_bytes(view, file.read(START_BYTES))
    return _from_store(view, given)


def _from_bytes(view: View, raw: bytes) -> _Given:
    raw = raw.removeprefix(codecs.BOM_UTF8)
    try:
        mail = parse(raw)
    except Unreadable as error:
        raise AthenaError(f"That is not a mail message: {error}") from None
    if not raw.strip():
        raise AthenaError("The message is empty. Pipe in a whole message, such as a saved .eml file.")
    date = mail.date or int(view.now)
    return _Given(mail.subject, extract(mail, date), view.store.messages.recognise([(mail, date)]).get(mail.identity))


def _from_store(view: View, text: str) -> _Given:
    matches = view.store.messages.find(text)
    for heading in matches:
        if found := view.store.messages.features([heading.id], spelled=True):
            if len(matches) > 1:
                print(f"Several messages match. This is the newest, {heading.message_id}.", file=sys.stderr)
            return _Given(heading.subject, found[heading.id], heading.id)
    raise AthenaError(f"{text!r} is not a file, a known Message-ID or part of a known subject.")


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


def _all_misfiled(view: View, folders: list[Folder]) -> list[misfiles.Report]:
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
