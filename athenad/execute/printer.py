"""The executor of a dry run. It has no server, and prints what the passes asked of it."""

from collections import Counter
from collections.abc import Collection, Sequence

from athenad.domain.cards.reconcile import CardPlan
from athenad.domain.folders import Folder
from athenad.domain.moves.recovery import originals_of
from athenad.domain.plan import Entry, Retag
from athenad.domain.wording import count
from athenad.execute.cards import AddEvidence
from athenad.execute.moves import Gate
from athenad.store.store import Store

_NOTHING_CHANGED = 0


class Printer:
    """What is not done is asked for again at the next pass, so the last request of each kind is the whole of it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._moves: Sequence[Entry] = ()
        self._half_made: Sequence[Entry] = ()
        self._retags: Sequence[Retag] = ()
        self._cards = CardPlan()
        self._missing: set[str] = set()  # folders
        self._folders: set[str] = set()

    def move(self, gate: Gate, now: float) -> int:
        store, planned = self._store, self._store.journal.planned()
        allowed = gate(originals_of(planned, store.places.of(entry.message for entry in planned), store.folders.all()))
        self._moves = [entry for entry in planned if entry in allowed]
        return _NOTHING_CHANGED

    def finish_lost_moves(self, *, made: Sequence[Entry], half_made: Sequence[Entry]) -> None:
        self._half_made = half_made

    def tag(self, retags: Sequence[Retag], now: float) -> int:
        self._retags = retags
        return _NOTHING_CHANGED

    def show_cards(self, plan: CardPlan, homes: Collection[str], add_evidence: AddEvidence, now: float) -> int:
        self._cards, self._missing = plan, set(homes) - self._store.folders.all().by_path.keys()
        return _NOTHING_CHANGED

    def remove_folders(self, folders: Sequence[Folder]) -> int:
        self._folders.update(folder.path for folder in folders)  # each is asked for only once
        return _NOTHING_CHANGED

    def retries(self, now: float) -> list[float]:
        return []

    def print_plan(self, notices: Sequence[str]) -> None:
        moves = [*self._half_made, *self._moves]
        moving = {entry.message for entry in moves}
        retags = [retag for retag in self._retags if retag.place.message not in moving]
        headings = self._store.messages.headings([*moving, *(retag.place.message for retag in retags)])
        for entry in moves:
            print(f"move {entry.source_path} → {entry.target_path} ({entry.reason}): {headings[entry.message].subject}")
        for place, tag in retags:
            print(f"tag {tag or '(none)'}: {headings[place.message].subject}")
        for home, number in sorted(Counter(card.home for card in self._cards.write).items()):
            print(f"write {count(number, 'card')} in {home}")
        for path in sorted(self._missing):
            print(f"make the folder {path}")
        for path in sorted(self._folders):
            print(f"remove the empty folder {path}")
        for notice in notices:
            print(notice)
        removals = len(self._cards.remove) + len(self._cards.strike)
        print(
            f"Dry run: {count(len(moves), 'move')}, {count(len(retags), 'tag')}, "
            f"{count(len(self._cards.write), 'new card')} and {removals} to remove. Nothing was changed."
        )
