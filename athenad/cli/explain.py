"""explain."""

import codecs
import sys
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from athenad.cli.access import learned
from athenad.cli.options import AsJson, ConfigFile, configured
from athenad.cli.output import print_json, print_sections
from athenad.domain.aside.snoozes import SNOOZES
from athenad.domain.errors import AthenaError, Unreadable
from athenad.domain.folders import UNSORTED
from athenad.domain.mail import MAX_BYTES, NOT_STORED, Heading
from athenad.domain.plan import Progress
from athenad.domain.wording import day, kind_line
from athenad.model.classifier import explain as explanations
from athenad.text import letters
from athenad.text.features import Features, extract
from athenad.text.parse import parse
from athenad.workflows import status
from athenad.workflows.common import evidence
from athenad.workflows.common.prospects import prospects_of
from athenad.workflows.view import View

MAX_FILE_NAME = 250  # a longer text is a subject, and asking whether it is a file would fail


class _Given(NamedTuple):
    heading: Heading
    features: Features


def explain(
    message: Annotated[
        str, typer.Argument(help="A Message-ID, part of a subject, a file, or - for standard input.")
    ] = "-",
    config_file: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Show a message's kind, its three likeliest folders, the evidence, and when it leaves the inbox."""
    with learned(configured(config_file)) as view:
        heading, features = _given_message(view, message)
        view.model.tables.remove(view.store.lessons.learned_from([heading.id]))
        (why,) = explanations.explain(view.model, [features])
        (prospect,) = prospects_of(view, [(heading, features)])
        judgement, timing = prospect.judgement, prospect.timing
        whereabouts = _whereabouts(view, heading.id)
    if as_json:
        print_json(
            {
                "subject": heading.subject,
                "kind": heading.kind,
                "urgent": heading.is_urgent,
                "sure": judgement.is_sure,
                "folders": [{"folder": path, "probability": chance} for path, chance in why.choices],
                "evidence": why.evidence,
                "belongs_in": view.path(judgement.sure_folder) or None,
                "rule": judgement.why if judgement.by_rule else None,
                "doubt": None if judgement.is_sure else judgement.why or None,
                "hold": prospect.hold,
                "timing": timing.why if timing else None,
                "leaves_at": timing.leaves_at if timing else None,
                "whereabouts": whereabouts,
            }
        )
        return
    print(heading.subject or "(no subject)")
    print(kind_line(heading))
    print_sections(evidence.sections(why))
    if judgement.is_sure:
        print(f"\nSure enough to file it in {view.path(judgement.sure_folder)}.")
    else:
        print("\nNot sure enough to file it unasked." if view.model.knows_enough else f"\n{status.TOO_LITTLE}")
    if whereabouts:
        print(f"{whereabouts}{' If it arrived now:' if prospect.lines else ''}")
    for line in prospect.lines:
        print(line)


def _whereabouts(view: View, message: int) -> str | None:
    """Of a message that has left the inbox."""
    places = view.store.places.of([message])[message]
    if not places or view.places(message, *UNSORTED):
        return None
    snooze = view.store.notes.get(SNOOZES.of(message))
    if snooze and view.places_in(message, snooze.folder):
        return f"It is snoozed in {view.path(snooze.folder)} until {snooze.end_in_words(view.settings.waking_hour)}."
    for entry in reversed(view.store.journal.of_message(message)):
        if entry.why and entry.progress is Progress.DONE and view.places_in(message, entry.target):
            return f"It was moved to {view.path(entry.target)} on {day(entry.at)} ({entry.why})."
    return f"It is in {view.path(places[0].folder)}."


def _given_message(view: View, given: str) -> _Given:
    if given == "-":
        if sys.stdin.isatty():
            raise AthenaError("Name a message by its Message-ID or part of its subject, or pipe one in.")
        return _from_bytes(view, sys.stdin.buffer.read(MAX_BYTES + len(codecs.BOM_UTF8)))
    if len(given) < MAX_FILE_NAME and Path(given).is_file():
        with Path(given).open("rb") as file:
            return _from_bytes(view, file.read(MAX_BYTES + len(codecs.BOM_UTF8)))
    return _from_store(view, given)


def _from_bytes(view: View, raw: bytes) -> _Given:
    raw = raw.removeprefix(codecs.BOM_UTF8)
    try:
        mail = letters.with_traits_of_a_letter(parse(raw))
    except Unreadable as error:
        raise AthenaError(f"That is not a mail message: {error}") from None
    if not raw.strip():
        raise AthenaError("The message is empty. Pipe in a whole message, such as a saved .eml file.")
    date = mail.date or int(view.now)
    stored_as = view.store.messages.by_identity([mail.identity]).get(mail.identity, NOT_STORED)
    return _Given(Heading.of(mail, date)._replace(id=stored_as), extract(mail, date))


def _from_store(view: View, text: str) -> _Given:
    matches = view.store.messages.find(text)
    for heading in matches:
        if found := view.store.messages.features([heading.id], spelled=True):
            if len(matches) > 1:
                print(f"Several messages match. This is the newest, {heading.message_id}.", file=sys.stderr)
            return _Given(heading, found[heading.id])
    raise AthenaError(f"{text!r} is not a file, a known Message-ID or part of a known subject.")
