"""explain, misfiled and drift."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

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
from athenad.workflows.common import evidence as wording
from athenad.workflows.view import View

OneFolder = Annotated[str | None, typer.Argument(help="Only this folder.")]


def explain(
    message: Annotated[
        str, typer.Argument(help="A Message-ID, part of a subject, a file, or - for standard input.")
    ] = "-",
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Show a message's three likeliest folders, and the evidence."""
    with learned(configured(config)) as view:
        number, subject, features = _message(view, message)
        # A message that has been learned would be its own evidence.
        view.model.tables.remove(view.store.lessons.learned_from([number]))
        ((choices, evidence),) = explanations.explain(view.model, [features])
        history = view.store.verdicts.acted_on(view.now - MEMORY_SECONDS)
        policy = Policy(view.settings.threshold, history, view.now)
        sure = view.model.knows_enough and policy.is_sure(view.model.rank([features])[0])
    if as_json:
        folders = [{"folder": path, "probability": chance} for path, chance in choices]
        print_json({"subject": subject, "sure": bool(sure), "folders": folders, "evidence": evidence})
        return
    print(subject or "(no subject)")
    print_sections(wording.sections(explanations.Explanation(choices, evidence)))
    verdict = f"Sure enough to file it in {choices[0][0]}." if sure else "Not sure enough to file it unasked."
    print(f"\n{verdict if view.model.knows_enough else status.TOO_LITTLE}")


def _message(view: View, given: str) -> tuple[int, str, Features]:
    messages = view.store.messages
    if given == "-" and sys.stdin.isatty():
        raise AthenaError("Name a message by its Message-ID or part of its subject, or pipe one in.")
    if given == "-" or (len(given) < 250 and Path(given).is_file()):
        with sys.stdin.buffer if given == "-" else Path(given).open("rb") as file:
            raw = file.read(START_BYTES).removeprefix(b"\xef\xbb\xbf")
        try:
            mail = parse(raw)
        except Unreadable as error:
            raise AthenaError(f"That is not a mail message: {error}") from None
        if not raw.strip():
            raise AthenaError("The message is empty. Pipe in a whole message, such as a saved .eml file.")
        date = mail.date or int(view.now)
        return messages.recognise([(mail, date)]).get(mail.identity, 0), mail.subject, extract(mail, date)
    for heading in (matches := messages.find(given)):
        if found := messages.features([heading.id], spelled=True):
            if len(matches) > 1:
                print(f"Several messages match. This is the newest, {heading.message_id}.", file=sys.stderr)
            return heading.id, heading.subject, found[heading.id]
    raise AthenaError(f"{given!r} is not a file, a known Message-ID or part of a known subject.")


def misfiled(folder: OneFolder = None, config: ConfigFile = None, as_json: AsJson = False) -> None:
    """List mail that looks misfiled, most certain first. Nothing is moved."""
    with learned(configured(config)) as view:
        pairs = [pair for one in _classes(view, folder) for pair in view.store.lessons.in_folder(one.id)]
        step, weights = misfiles.CHECKS_PER_HOUR, misfiles.weights(view)
        parts = (pairs[start : start + step] for start in range(0, len(pairs), step))
        reports = [report for part in parts for report in misfiles.find(view, weights, part)]
        headings = view.store.messages.headings(report.message for report in reports)
        rows: list[dict[str, Any]] = [
            {
                "message_id": headings[report.message].message_id,
                "subject": headings[report.message].subject,
                "folder": view.path(report.is_in),
                "suggested": view.path(report.belongs_in),
                "certainty": report.certainty,
                "evidence": report.evidence,
            }
            for report in sorted(reports, key=lambda report: -report.strength)
        ]
    if as_json:
        print_json(rows)
    elif rows:
        cells = [(row["subject"], row["folder"], row["suggested"], " ".join(row["evidence"])) for row in rows]
        print_table(("Subject", "Is in", "Belongs in", "Why"), cells)
    else:
        print("Nothing looks misfiled.")


def drift(folder: OneFolder = None, config: ConfigFile = None, as_json: AsJson = False) -> None:
    """List folders whose subject has changed."""
    with learned(configured(config)) as view:
        asked = [one for one in _classes(view, folder) if folder or not drifting.is_dismissed(view, one)]
        rows = [{"folder": one.path, **asdict(report)} for one in asked if (report := drifting.find(view, one))]
    if as_json:
        print_json(rows)
    elif rows:
        cells = [(row["folder"], row["changed"], ", ".join(row["then"]), ", ".join(row["now"])) for row in rows]
        print_table(("Folder", "Changed about", "Words then", "Words now"), cells)
    else:
        print(f"{folder} has not changed its subject." if folder else "No folder has changed its subject.")


def _classes(view: View, typed: str | None) -> list[Folder]:
    if typed is None:
        return view.folders.having(Role.CLASS)
    if (folder := named_folder(view, typed)).role is not Role.CLASS:
        raise AthenaError(f"{folder.path} is not a folder that athenad learns. `athenad check` says why.")
    return [folder]
