"""history and undo."""

import time
from datetime import datetime
from typing import Annotated

import typer

from athenad.cli.options import AsJson, ConfigFile, carry_out, configured
from athenad.cli.output import print_json, print_table
from athenad.config.schema import seconds
from athenad.domain.errors import AthenaError
from athenad.domain.plan import Entry, Progress, Reason
from athenad.domain.wording import count
from athenad.engine import state
from athenad.store.store import Store
from athenad.workflows import undo as undoing


def history(
    config: ConfigFile = None,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, max=10**9, help="How many moves.")] = 50,
    as_json: AsJson = False,
) -> None:
    """List the moves that athenad made, newest first."""
    with state.shared(configured(config)) as store:
        entries = store.journal.latest(limit=limit)
        headings = store.messages.headings(entry.message for entry in entries)
    rows = [
        {
            "id": entry.id,
            "at": datetime.fromtimestamp(entry.at).astimezone().isoformat(timespec="seconds"),
            "from": entry.source_path,
            "to": entry.target_path,
            "reason": entry.reason,
            "state": entry.progress,
            "certainty": entry.certainty,
            "batch": entry.batch or None,
            "message_id": headings[entry.message].message_id if entry.message in headings else "",
            "subject": headings[entry.message].subject if entry.message in headings else "",
        }
        for entry in entries
    ]
    if as_json:
        print_json(rows)
    elif rows:
        print_table(
            ("Move", "When", "From", "To", "Why", "Subject"),
            [
                (
                    e.id,
                    f"{datetime.fromtimestamp(e.at):%Y-%m-%d %H:%M}",
                    e.source_path,
                    e.target_path,
                    _why(e),
                    row["subject"],
                )
                for e, row in zip(entries, rows, strict=True)
            ],
        )
    else:
        print("Nothing has been moved yet.")


def undo(
    moves: Annotated[list[int] | None, typer.Argument(help="Numbers from `athenad history`.", max=10**15)] = None,
    config: ConfigFile = None,
    since: Annotated[str | None, typer.Option(help="Undo all unasked moves of this long, such as 2h or 1d.")] = None,
    batch: Annotated[int | None, typer.Option(help="Undo a whole batch.", max=10**15)] = None,
) -> None:
    """Move mail back. By default the last move, or its whole batch."""
    settings = configured(config)
    with state.shared(settings) as store:
        entries = _chosen(store, moves or [], since, batch)
        plan = undoing.undo(store.read_only, entries)
        for whole in {entry.batch for entry in entries if entry.batch and not moves}:
            plan += undoing.forget_batch(store.read_only, whole, time.time())
        if not plan.moves and not plan.cancelled:
            print("Nothing to undo: no such mail is still where athenad put it.")
            return
        moved = carry_out(plan, settings, store)
    print(f"Moved {count(moved)} back." + (" The rest had been moved since." if moved < len(plan.moves) else ""))


def _chosen(store: Store, moves: list[int], since: str | None, batch: int | None) -> list[Entry]:
    entries = store.journal.get(moves) + store.journal.of_batch(batch or 0)
    if unknown := set(moves) - {entry.id for entry in entries}:
        raise AthenaError(f"There is no move {min(unknown)}. `athenad history` lists them.")
    if batch and not store.journal.of_batch(batch):
        raise AthenaError(f"There is no batch {batch}. `athenad history` lists them.")
    if since:
        try:
            entries += undoing.unasked_since(store.read_only, time.time() - seconds(since))
        except ValueError as error:
            raise typer.BadParameter(str(error), param_hint="--since") from None
    if moves or since or batch:
        return list(set(entries))
    undoable = [reason for reason in Reason if reason not in (Reason.UNDO, Reason.RESCUED)]
    last = next(
        (entry for entry in store.journal.latest(reasons=undoable) if undoing.undo(store.read_only, [entry])), None
    )
    return store.journal.of_batch(last.batch or 0) or [last] if last else []


def _why(entry: Entry) -> str:
    detail = f" {entry.batch}" if entry.reason is Reason.BATCH else f" {entry.certainty:.0%}" if entry.certainty else ""
    return f"{entry.reason}{detail}" + ("" if entry.progress is Progress.DONE else f" ({entry.progress})")
