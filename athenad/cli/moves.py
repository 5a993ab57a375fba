"""history and undo."""

from dataclasses import replace
from datetime import datetime
from typing import Annotated, NamedTuple

import typer

from athenad.cli.access import not_all_moved, see_through, view_of
from athenad.cli.options import AsJson, ConfigFile, configured
from athenad.cli.output import print_json, print_table
from athenad.config.schema import seconds
from athenad.domain.errors import AthenaError
from athenad.domain.mail import Heading
from athenad.domain.plan import Entry, Progress, Reason
from athenad.domain.wording import count
from athenad.engine import state
from athenad.model.classifier.ranking import Blend
from athenad.workflows.undo import taking_back
from athenad.workflows.undo.taking_back import UNDOS, Undo
from athenad.workflows.view import View


def history(
    config_file: ConfigFile = None,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, max=10**9, help="How many moves.")] = 50,
    as_json: AsJson = False,
) -> None:
    """List the moves that athenad made, newest first."""
    with state.shared(configured(config_file)) as store:
        entries = store.journal.latest(limit=limit)
        headings = store.messages.headings(entry.message for entry in entries)
    if as_json:
        print_json([_as_json(entry, headings.get(entry.message)) for entry in entries])
    elif entries:
        rows = [_as_row(entry, headings.get(entry.message)) for entry in entries]
        print_table(("Move", "When", "From", "To", "Why", "Subject"), rows)
    else:
        print("Nothing has been moved yet.")


def undo(
    moves: Annotated[list[int] | None, typer.Argument(help="Numbers from `athenad history`.", max=10**15)] = None,
    config_file: ConfigFile = None,
    since: Annotated[str | None, typer.Option(help="Undo all unasked moves of this long, such as 2h or 1d.")] = None,
    batch: Annotated[int | None, typer.Option(help="Undo a whole batch.", max=10**15)] = None,
) -> None:
    """Move mail back. By default a batch that is running, or else the last move with its whole batch."""
    config = configured(config_file)
    with state.shared(config) as store:
        view = view_of(store, config, Blend())
        entries, batches = _chosen(view, moves or [], since, batch) if moves or since or batch else _last_undoable(view)
        undo, about = taking_back.undo_of(view, entries, batches=batches), f"command:{view.now}"
        if not taking_back.has_work(view, undo):
            print("Nothing to undo: no such mail is still where athenad put it.")
            return
        store.commit(taking_back.start(about, undo, batches=batches), view.now)
        see_through(config, store, is_over=lambda: store.notes.get(UNDOS.of(about)) is None)
        _print_outcome(view_of(store, config, Blend()), about, undo)


class _Chosen(NamedTuple):
    entries: list[Entry]
    batches: list[int]  # to be undone whole


def _chosen(view: View, moves: list[int], since: str | None, batch: int | None) -> _Chosen:
    entries = view.store.journal.get(moves)
    if unknown := set(moves) - {entry.id for entry in entries}:
        raise AthenaError(f"There is no move {min(unknown)}. `athenad history` lists them.")
    if batch and not view.store.journal.of_batch(batch):
        raise AthenaError(f"There is no batch {batch}. `athenad history` lists them.")
    if since:
        try:
            entries += taking_back.unasked_since(view, view.now - seconds(since))
        except ValueError as error:
            raise typer.BadParameter(str(error), param_hint="--since") from None
    return _Chosen(entries, [batch] if batch else [])


def _last_undoable(view: View) -> _Chosen:
    """A batch that is running, whatever new mail was filed meanwhile. Else the last move, or its whole batch."""
    journal, seen = view.store.journal, set()
    if running := [number for number in view.batches if journal.is_running(number)]:
        return _Chosen([], [max(running)])
    for entry in journal.latest(reasons=[reason for reason in Reason if reason not in (Reason.UNDO, Reason.RESCUED)]):
        if entry.batch is None and taking_back.has_work(view, taking_back.undo_of(view, [entry])):
            return _Chosen([entry], [])
        if entry.batch and entry.batch not in seen and journal.can_undo(entry.batch, view.folders.being_read):
            return _Chosen([], [entry.batch])
        seen.add(entry.batch)
    return _Chosen([], [])


def _print_outcome(view: View, about: str, asked_for: Undo) -> None:
    undo = view.store.notes.get(UNDOS.of(about)) or replace(asked_for, tried=asked_for.entries)
    ended = taking_back.returns(view, undo)
    moved, remarks = f"Moved {count(ended.moved_back)} back", taking_back.what_has_not_returned(view, undo, ended)
    if ended.waiting:
        raise not_all_moved(moved, ended.waiting)
    if ended.stuck:
        raise AthenaError(" ".join([f"{moved}.", *remarks]))
    print(f"{moved}.", *remarks)


def _as_json(entry: Entry, heading: Heading | None) -> dict[str, object]:
    """A repair may have lost the heading."""
    return {
        "id": entry.id,
        "at": datetime.fromtimestamp(entry.at).astimezone().isoformat(timespec="seconds"),
        "from": entry.source_path,
        "to": entry.target_path,
        "reason": entry.reason,
        "state": entry.progress,
        "certainty": entry.certainty,
        "batch": entry.batch,
        "message_id": heading.message_id if heading else "",
        "subject": heading.subject if heading else "",
    }


def _as_row(entry: Entry, heading: Heading | None) -> tuple[object, ...]:
    when = f"{datetime.fromtimestamp(entry.at):%Y-%m-%d %H:%M}"
    return entry.id, when, entry.source_path, entry.target_path, _why(entry), heading.subject if heading else ""


def _why(entry: Entry) -> str:
    words = [str(entry.reason)]
    if entry.reason is Reason.BATCH:
        words.append(str(entry.batch))
    elif entry.certainty:
        words.append(f"{entry.certainty:.0%}")
    if entry.progress is not Progress.DONE:
        words.append(f"({entry.progress})")
    return " ".join(words)
