"""Finds out, for the gate for unasked moves, whether new mail is to be put aside."""

from collections.abc import Callable
from functools import cached_property

from athenad.domain.aside import IN_USE
from athenad.domain.aside.blocks import BLOCKS, Block, Blocked
from athenad.domain.folders import Role
from athenad.domain.kinds import MailKind
from athenad.domain.moves.timing import Aside
from athenad.domain.settings import Switch
from athenad.domain.wording import day
from athenad.model.attention import Attention
from athenad.model.routine import History
from athenad.model.situations import Incoming
from athenad.workflows.aside.acquaintances import Acquaintances
from athenad.workflows.common import owner_moves
from athenad.workflows.view import View


class AsideFinder:
    """Of one moment. It asks for the owner's threads and a sender's history only if it needs them."""

    def __init__(self, view: View, attention: Callable[[], Attention], history: Callable[[Incoming], History]) -> None:
        self._view, self._attention, self._history = view, attention, history
        self._blocked, self._strangers = view.aside_path(Switch.BLOCKED), view.aside_path(Switch.STRANGERS)

    def find(self, message: Incoming, *, flags: int, is_taken_for_new: bool) -> Aside | None:
        if self._blocked and (block := self._block_for(message, is_taken_for_new=is_taken_for_new)):
            return Aside(Role.BLOCKED, self._blocked, f"you blocked {block.on.origin.phrase} on {day(block.at)}")
        if self._strangers and not flags and self._is_screened(message, is_taken_for_new=is_taken_for_new):
            return Aside(Role.STRANGERS, self._strangers, "its sender is a stranger to you")
        return None

    def _block_for(self, message: Incoming, *, is_taken_for_new: bool) -> Block | None:
        author = Blocked.author_of(message.heading)
        on_its_author = (block for block in self._blocks if author and block.on.takes_in(author))
        in_force = (block for block in on_its_author if is_taken_for_new or message.heading.id > block.after)
        return next((block for block in in_force if self._covers(block, message)), None)

    def _is_screened(self, message: Incoming, *, is_taken_for_new: bool) -> bool:
        heading, after = message.heading, self._screening_after
        if heading.kind is not MailKind.PERSON or after is None or not (is_taken_for_new or heading.id > after):
            return False
        return self._acquaintances.is_from_a_stranger(heading, message.features)

    def _covers(self, block: Block, message: Incoming) -> bool:
        history, (heading, features, _) = self._history(message), message
        is_alike = history.is_like_any(block.examples, heading, features)
        return block.covers(heading, history.precedent(heading, features), is_like_an_example=is_alike)

    @cached_property
    def _blocks(self) -> list[Block]:
        return list(self._view.store.notes.all(BLOCKS).values())

    @cached_property
    def _screening_after(self) -> int | None:
        """None while some of the owner's sent mail may not have been read."""
        view = self._view
        in_use, sent = view.store.notes.get(IN_USE.of(Switch.STRANGERS)), view.folders.having(Role.SENT)
        knows_enough = owner_moves.has_caught_up(view) and all(folder.has_been_read for folder in sent)
        return in_use.after if in_use and knows_enough else None

    @cached_property
    def _acquaintances(self) -> Acquaintances:
        return Acquaintances(self._view, self._attention(), after=self._screening_after or 0)
