"""rules."""

from collections import defaultdict
from collections.abc import Iterator
from enum import StrEnum
from typing import Annotated, NamedTuple

import typer

from athenad.cli.access import view_of
from athenad.cli.options import AsJson, ConfigFile, configured
from athenad.cli.output import print_json, print_table
from athenad.domain.errors import AthenaError
from athenad.domain.moves.batches import Adoption
from athenad.domain.rules.origins import Origin, OriginKind
from athenad.domain.shared_notes import FIRST_SYNC_DONE
from athenad.domain.wording import day
from athenad.engine import state
from athenad.model.classifier.ranking import Blend
from athenad.model.topics.claims import Claim
from athenad.store.store import Store
from athenad.workflows import corrections
from athenad.workflows.view import View

NONE_YET = (
    "No rules yet. Drag a message back to the inbox, correct a sender or a list twice running, or add rules to the "
    "configuration."
)


class Subcommand(StrEnum):
    LIST = "list"
    WITHDRAW = "withdraw"


class _Row(NamedTuple):
    kind: str  # rule, stop, hold or proposal
    origin: Origin
    folder: str | None
    effect: str
    learned_at: float | None
    problem: str | None = None


def rules(
    verb: Annotated[Subcommand, typer.Argument(help="list, or withdraw what was learned of NAME.")] = Subcommand.LIST,
    name: Annotated[str | None, typer.Argument(help="A sender or a List-Id, as listed.")] = None,
    config_file: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """List the rules and holds that you have written, taught or approved, or withdraw one."""
    if (verb is Subcommand.WITHDRAW) != (name is not None):
        raise AthenaError("Write `athenad rules`, or `athenad rules withdraw` and a sender or a list.")
    config = configured(config_file)
    with state.shared(config) as store:
        if name is not None:
            _withdraw(store, view_of(store, config, Blend()), name.strip().strip("<>").lower())
            state.wake(config.state)
        rows = list(_rows(view_of(store, config, Blend())))
    if as_json:
        print_json([_as_json(row) for row in rows])
    elif name is not None:
        print(f"Withdrawn. What athenad had learned of {name} no longer applies to new mail.")
    elif rows:
        print_table(("Mail from", "", "Since"), [(row.origin.phrase, row.effect, _since(row)) for row in rows])
        for problem in filter(None, (row.problem for row in rows)):
            print(f"\nWarning: {problem}")
    else:
        print(NONE_YET)


def _withdraw(store: Store, view: View, name: str) -> None:
    if plan := corrections.withdraw(view, name):
        store.commit(plan, view.now)
    elif any(origin.name == name for origin in view.rulebook.written):
        raise AthenaError(f"The rule for {name} is in the configuration. Remove it there, and restart athenad.")
    else:
        raise AthenaError(f"Nothing has been learned of {name!r}. `athenad rules` lists what has.")


def _rows(view: View) -> Iterator[_Row]:
    knows_the_folders = view.store.notes.get(FIRST_SYNC_DONE)
    for rule in view.rulebook.rules():
        problem = rule.problem if knows_the_folders else None
        effect = f"{'would go' if problem else 'goes'} to {rule.path}{rule.scope.exception}"
        yield _Row("rule", rule.origin, rule.path, effect, rule.learned_at, problem)
    for stop in view.rulebook.stops():
        for path in sorted(filter(None, map(view.path, stop.folders))):
            yield _Row("stop", stop.origin, path, f"is not filed in {path} unasked", stop.at)
    for sender, hold in view.rulebook.holds.items():
        effect = f"is not moved unread, nor is the list {hold.list_id}" if hold.list_id else "is not moved unread"
        yield _Row("hold", Origin(OriginKind.SENDER, sender), None, effect, hold.at)
    yield from _adoption_rows(view)


def _adoption_rows(view: View) -> Iterator[_Row]:
    """One for each sender and folder."""
    alike: defaultdict[tuple[Origin, str], list[Adoption]] = defaultdict(list)
    for adoption in view.adoptions.values():
        alike[Claim.from_key(adoption.key).origin, adoption.folder.path].append(adoption)
    for (origin, path), adoptions in alike.items():
        kinds = [kind for one in adoptions if (kind := Claim.from_key(one.key).kind)]
        of_kinds = f"it is of the kind {' or '.join(kinds)} and " if len(kinds) == len(adoptions) else ""
        yield _Row("proposal", origin, path, f"goes to {path} if {of_kinds}that is the likeliest", adoptions[-1].at)


def _since(row: _Row) -> str:
    return "in the configuration" if row.learned_at is None else day(row.learned_at)


def _as_json(row: _Row) -> dict[str, object]:
    return {
        "kind": row.kind,
        **{kind.value: row.origin.name if kind is row.origin.kind else None for kind in OriginKind},
        "folder": row.folder,
        "source": "configuration" if row.learned_at is None else "learned",
        "learned_at": row.learned_at,
        "effect": row.effect,
        "problem": row.problem,
    }
