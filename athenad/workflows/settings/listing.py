"""All that the owner has written, taught or approved, as rows: for `athenad rules`, and for the cards."""

from collections import defaultdict
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from athenad.domain.aside.blocks import BLOCKS
from athenad.domain.moves.batches import Adoption
from athenad.domain.rules.origins import Origin, OriginKind
from athenad.domain.settings import Switch
from athenad.domain.shared_notes import FIRST_SYNC_DONE
from athenad.domain.wording import day
from athenad.model.topics.claims import Claim
from athenad.workflows.view import StoreView


class RowKind(StrEnum):
    RULE = "rule"
    STOP = "stop"
    HOLD = "hold"
    BLOCK = "block"
    PROPOSAL = "proposal"


class Row(NamedTuple):
    kind: RowKind
    origin: Origin
    folder: str | None
    effect: str  # follows "Mail from" and the origin
    learned_at: float | None  # None for a rule of the configuration
    problem: str | None = None
    key: str = ""  # of a block

    @property
    def since(self) -> str:
        return "in the configuration" if self.learned_at is None else day(self.learned_at)


def rows(view: StoreView) -> list[Row]:
    return [*rules_and_holds(view), *_adoptions(view)]


def rules_and_holds(view: StoreView) -> Iterator[Row]:
    knows_the_folders = view.store.notes.get(FIRST_SYNC_DONE)
    for rule in view.rulebook.rules():
        problem = rule.problem if knows_the_folders else None
        effect = f"{'would go' if problem else 'goes'} to {rule.path}{rule.scope.exception}"
        yield Row(RowKind.RULE, rule.origin, rule.path, effect, rule.learned_at, problem)
    for stop in view.rulebook.stops():
        for path in sorted(filter(None, map(view.path, stop.folders))):
            yield Row(RowKind.STOP, stop.origin, path, f"is not filed in {path} unasked", stop.at)
    for sender, hold in view.rulebook.holds.items():
        effect = f"is not moved unread, nor is the list {hold.list_id}" if hold.list_id else "is not moved unread"
        yield Row(RowKind.HOLD, Origin(OriginKind.SENDER, sender), None, effect, hold.at)
    blocked = view.aside_path(Switch.BLOCKED)
    for key, block in view.store.notes.all(BLOCKS).items():
        yield Row(RowKind.BLOCK, block.on.origin, blocked, block.effect(blocked), block.at, key=key)


def _adoptions(view: StoreView) -> Iterator[Row]:
    """One for each sender and folder."""
    alike: defaultdict[tuple[Origin, str], list[Adoption]] = defaultdict(list)
    for adoption in view.adoptions.values():
        alike[Claim.from_key(adoption.key).origin, adoption.folder.path].append(adoption)
    for (origin, path), adoptions in alike.items():
        kinds = [kind for one in adoptions if (kind := Claim.from_key(one.key).kind)]
        of_kinds = f"it is of the kind {' or '.join(kinds)} and " if len(kinds) == len(adoptions) else ""
        effect = f"goes to {path} if {of_kinds}that is the likeliest"
        yield Row(RowKind.PROPOSAL, origin, path, effect, adoptions[-1].at)
