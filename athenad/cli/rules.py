"""rules."""

from collections import Counter
from collections.abc import Iterator
from enum import StrEnum
from typing import Annotated

import typer

from athenad.cli.access import view_of
from athenad.cli.options import AsJson, ConfigFile, configured
from athenad.cli.output import print_json, print_table
from athenad.domain.aside.snoozes import SNOOZES
from athenad.domain.errors import AthenaError
from athenad.domain.rules.origins import OriginKind
from athenad.domain.settings import Switch
from athenad.domain.wording import count
from athenad.engine import state
from athenad.model.classifier.ranking import Blend
from athenad.store.store import Store
from athenad.workflows import corrections
from athenad.workflows.settings import listing
from athenad.workflows.view import View

NONE_YET = (
    "No rules yet. Drag a message back to the inbox, correct a sender or a list twice running, or add rules to the "
    "configuration."
)


class Subcommand(StrEnum):
    LIST = "list"
    WITHDRAW = "withdraw"


def rules(
    verb: Annotated[Subcommand, typer.Argument(help="list, or withdraw what was learned of NAME.")] = Subcommand.LIST,
    name: Annotated[str | None, typer.Argument(help="A sender or a List-Id, as listed.")] = None,
    config_file: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """List the rules, holds and blocks that you have written, taught or approved, or withdraw one."""
    if (verb is Subcommand.WITHDRAW) != (name is not None):
        raise AthenaError("Write `athenad rules`, or `athenad rules withdraw` and a sender or a list.")
    config = configured(config_file)
    with state.shared(config) as store:
        if name is not None:
            _withdraw(store, view_of(store, config, Blend()), name.strip().strip("<>").lower())
            state.wake(config.state)
        view = view_of(store, config, Blend())
        rows, put_aside = listing.rows(view), list(_put_aside(view))
    if as_json:
        print_json([_as_json(row) for row in rows])
    elif name is not None:
        print(f"Withdrawn. What athenad had learned of {name} no longer applies to new mail.")
    elif rows:
        print_table(("Mail from", "", "Since"), [(row.origin.phrase, row.effect, row.since) for row in rows])
        for problem in filter(None, (row.problem for row in rows)):
            print(f"\nWarning: {problem}")
    else:
        print(NONE_YET)
    if put_aside and name is None and not as_json:
        print("", *put_aside, sep="\n")


def _put_aside(view: View) -> Iterator[str]:
    """These are not about any one sender."""
    if path := view.aside_path(Switch.STRANGERS):
        yield f"The mail of strangers waits in {path}."
    snoozes, hour = view.store.notes.all(SNOOZES).values(), view.settings.waking_hour
    by_end = Counter(snooze.end_in_words(hour) for snooze in sorted(snoozes, key=lambda one: one.ends_at(hour)))
    yield from (f"Snoozed until {end}: {count(messages)}." for end, messages in by_end.items())


def _withdraw(store: Store, view: View, name: str) -> None:
    if plan := corrections.withdraw(view, name):
        store.commit(plan, view.now)
    elif any(origin.name == name for origin in view.rulebook.written):
        raise AthenaError(f"The rule for {name} is in the configuration. Remove it there, and reload athenad.")
    else:
        raise AthenaError(f"Nothing has been learned of {name!r}. `athenad rules` lists what has.")


def _as_json(row: listing.Row) -> dict[str, object]:
    return {
        "kind": row.kind,
        **{kind.value: row.origin.name if kind is row.origin.kind else None for kind in OriginKind},
        "folder": row.folder,
        "source": "configuration" if row.learned_at is None else "learned",
        "learned_at": row.learned_at,
        "effect": row.effect,
        "problem": row.problem,
    }
