"""What a pass can ask for, and the executor that does it on the server. `printer` has the one that does not."""

from collections.abc import Collection, Sequence
from typing import Protocol

from athenad.domain.cards.layout import Layout
from athenad.domain.cards.reconcile import CardPlan
from athenad.domain.folders import Folder
from athenad.domain.plan import Entry, Retag
from athenad.execute.cards import AddEvidence, CardWriter
from athenad.execute.folders import remove_if_empty
from athenad.execute.moves import Gate, Mover
from athenad.execute.tags import Tagger
from athenad.imap.server import Server
from athenad.store.store import Store


class Executor(Protocol):
    """A number that it returns is how many things it changed or tried to, which the next pass then looks at."""

    def move(self, gate: Gate, now: float) -> int:
        """Of the journal's planned moves, those that the gate still allows. It may leave some for the next pass."""

    def finish_lost_moves(self, *, made: Sequence[Entry], half_made: Sequence[Entry]) -> None:
        """Their answer was lost, and the sync has found them wholly or half made."""

    def tag(self, retags: Sequence[Retag], now: float) -> int: ...

    def show_cards(self, plan: CardPlan, homes: Collection[str], add_evidence: AddEvidence, now: float) -> int:
        """`homes` are to exist even if no card is written there."""

    def remove_folders(self, folders: Sequence[Folder]) -> int:
        """Only if they are empty."""

    def retries(self, now: float) -> list[float]:
        """When what the server has refused may be tried again."""


class ServerExecutor:
    """Lives as long as one connection, and remembers that long what the server has refused."""

    def __init__(self, server: Server, store: Store, layout: Layout) -> None:
        self._server, self._layout = server, layout
        self._mover = Mover(server, store)
        self._tagger = Tagger(server, store)
        self._writer = CardWriter(server, store, layout)

    def move(self, gate: Gate, now: float) -> int:
        return self._mover.run(gate, now)

    def finish_lost_moves(self, *, made: Sequence[Entry], half_made: Sequence[Entry]) -> None:
        self._mover.finish_lost_moves(made=made, half_made=half_made)

    def tag(self, retags: Sequence[Retag], now: float) -> int:
        return self._tagger.run(retags, now)

    def show_cards(self, plan: CardPlan, homes: Collection[str], add_evidence: AddEvidence, now: float) -> int:
        return self._writer.run(plan, homes, add_evidence, now)

    def remove_folders(self, folders: Sequence[Folder]) -> int:
        return sum(
            remove_if_empty(self._server, folder, removal_prefix=self._layout.removal_prefix) for folder in folders
        )

    def retries(self, now: float) -> list[float]:
        return [moment for part in (self._mover, self._tagger, self._writer) for moment in part.retries(now)]
