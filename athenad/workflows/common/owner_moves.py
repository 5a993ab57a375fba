"""Which of the owner's moves can be told to the workflows, and ways to pick among them."""

from collections.abc import Iterable
from typing import NamedTuple

from athenad.domain.clock import has_passed
from athenad.domain.folders import Role
from athenad.domain.mail import HOUR
from athenad.domain.rules.owner_moves import OwnerMove
from athenad.domain.shared_notes import FIRST_SYNC_DONE, SYNC_PROGRESS
from athenad.workflows.view import View


class Settled(NamedTuple):
    moves: list[OwnerMove]
    copies: list[OwnerMove]  # these left the message in its old folder too, where it is then right in both


def has_caught_up(view: View) -> bool:
    return bool(view.store.notes.get(FIRST_SYNC_DONE)) and view.store.notes.get(SYNC_PROGRESS) is None


def settled(view: View) -> Settled:
    """Many clients move by copying and then deleting, so a copy is not settled at once."""
    pending = view.store.owner_moves.all()
    refiled = [move for move in between(view, pending, [Role.CLASS], [Role.CLASS]) if move.source != move.target]
    places = view.store.places.of(move.message for move in refiled)
    copied = {move for move in refiled if any(place.folder == move.source for place in places[move.message])}
    return Settled(
        moves=[move for move in pending if move not in copied],
        copies=[move for move in copied if has_passed(HOUR, since=move.at, now=view.now)],
    )


def into(view: View, moves: list[OwnerMove], targets: Iterable[Role]) -> list[OwnerMove]:
    """Of those whose message is still where it was put."""
    folders = {folder.id for folder in view.folders.having(*targets)}
    found = [move for move in moves if move.target in folders]
    places = view.store.places.of(move.message for move in found)
    return [move for move in found if any(place.folder == move.target for place in places[move.message])]


def between(view: View, moves: list[OwnerMove], sources: Iterable[Role], targets: Iterable[Role]) -> list[OwnerMove]:
    """Likewise, and whose source still exists."""
    out_of = {folder.id for folder in view.folders.having(*sources)}
    return into(view, [move for move in moves if move.source in out_of], targets)
