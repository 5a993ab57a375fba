"""Picks among the owner's moves."""

from collections.abc import Iterable

from athenad.domain.clock import has_passed
from athenad.domain.folders import Role
from athenad.domain.mail import HOUR
from athenad.domain.rules.owner_moves import Deed
from athenad.workflows.view import View


def between(view: View, deeds: list[Deed], sources: Iterable[Role], targets: Iterable[Role]) -> list[Deed]:
    """Of those whose folders both exist, and whose message is still where it was put."""
    out_of, into = ({folder.id for folder in view.folders.having(*roles)} for roles in (sources, targets))
    found = [deed for deed in deeds if deed.source in out_of and deed.target in into]
    places = view.store.places.of(deed.message for deed in found)
    return [deed for deed in found if any(place.folder == deed.target for place in places[deed.message])]


def copies(view: View, deeds: list[Deed]) -> set[Deed]:
    """Those that left the message in its old folder too, where it is then right in both."""
    moved = [deed for deed in between(view, deeds, [Role.CLASS], [Role.CLASS]) if deed.source != deed.target]
    places = view.store.places.of(deed.message for deed in moved)
    return {deed for deed in moved if any(place.folder == deed.source for place in places[deed.message])}


def may_become_a_move(copy: Deed, now: float) -> bool:
    """Many clients move by copying and then deleting."""
    return not has_passed(HOUR, since=copy.at, now=now)
