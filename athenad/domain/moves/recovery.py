"""What became of a move whose answer was lost, judged by where its message is now."""

from collections.abc import Callable, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from athenad.domain.folders import Folder, Folders, Role
from athenad.domain.mail import Place
from athenad.domain.plan import Entry


class Fate(Enum):
    NOT_MADE = auto()  # send it again
    HALF_MADE = auto()  # the copy has been seen, so the original can go
    MADE = auto()
    OVERTAKEN = auto()  # the user moved or deleted the message first


class Finding(NamedTuple):
    fate: Fate
    original: Place | None
    copy: Place | None


def original_of(entry: Entry, places: Sequence[Place], folders: Folders) -> Place | None:
    """A new UID counts only if the whole folder was renumbered; otherwise the owner put the message back."""
    source = folders.get(entry.source)
    in_source = [place for place in places if place.folder == entry.source]
    if source is not None and source.uidvalidity != entry.source_uidvalidity:
        return max(in_source, key=lambda twin: twin.flags == entry.flags, default=None)
    return next((place for place in in_source if place.uid == entry.uid), None)


def originals_of(
    entries: Sequence[Entry], places: Mapping[int, Sequence[Place]], folders: Folders
) -> dict[Entry, Place]:
    """Of those whose message is still there. Identical twins each have an entry, and no two get the same copy."""
    found: dict[Entry, Place] = {}
    taken: set[Place] = set()
    for entry in entries:
        if original := original_of(entry, [place for place in places[entry.message] if place not in taken], folders):
            found[entry] = original
            taken.add(original)
    return found


def examine_all(
    entries: Sequence[Entry],
    places: Mapping[int, Sequence[Place]],
    folders: Folders,
    *,
    last_seen_in: Callable[[int], int | None],
    can_move: bool,
) -> dict[Fate, list[Entry]]:
    """`places` and `last_seen_in` go by message. The entries come back with the UID that their original has now."""
    by_fate: dict[Fate, list[Entry]] = {fate: [] for fate in Fate}
    claimed: set[Place] = set()  # one copy vouches for one original, even among identical twins
    for entry in entries:
        unclaimed = [place for place in places[entry.message] if place not in claimed]
        found = examine(entry, unclaimed, folders, last_seen_in=last_seen_in(entry.message), can_move=can_move)
        if found.copy:
            claimed.add(found.copy)
        by_fate[found.fate].append(entry._replace(uid=found.original.uid) if found.original else entry)
    return by_fate


def examine(
    entry: Entry, places: Sequence[Place], folders: Folders, *, last_seen_in: int | None, can_move: bool
) -> Finding:
    target = folders.get(entry.target)
    original = original_of(entry, places, folders)
    if target is None:
        return Finding(Fate.OVERTAKEN, original, None)

    copy = _copy_in(target, entry, places)
    something_arrived = target.status.uidnext > entry.target_uidnext
    if copy is None and original and something_arrived and not can_move and last_seen_in != entry.source:
        # COPY was sent, something came of it, and the message turned up elsewhere: the owner moved our copy on.
        # If that is wrong, the original still only goes for a copy that has been seen.
        copy = next((place for place in places if place.folder == last_seen_in), None)

    if original is None:  # so nothing is sent or purged either way: this guess only decides what the journal says
        was_made = copy is not None or something_arrived or target.role is Role.ALL_MAIL
        return Finding(Fate.MADE if was_made else Fate.OVERTAKEN, None, copy)
    if copy is None:
        return Finding(Fate.NOT_MADE, original, None)
    if folders.by_id[entry.source].role is Role.ALL_MAIL:  # nothing leaves it, so the copy is the whole move
        return Finding(Fate.MADE, original, copy)
    return Finding(Fate.HALF_MADE, original, copy)


def _copy_in(target: Folder, entry: Entry, places: Sequence[Place]) -> Place | None:
    """One that was there before the move was sent is not ours."""
    renumbered = target.uidvalidity != entry.target_uidvalidity
    in_target = (place for place in places if place.folder == target.id)
    return next((place for place in in_target if renumbered or place.uid >= entry.target_uidnext), None)
