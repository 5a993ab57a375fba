"""What became of a move whose answer was lost, judged by where its message is now."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from athenad.domain.folders import Folders, Role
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
    """A new UID counts only if the whole folder was renumbered; otherwise the user put the message back."""
    in_source = [place for place in places if place.folder == entry.source]
    renumbered = in_source and folders.by_id[entry.source].uidvalidity != entry.source_uidvalidity
    return next((place for place in in_source if renumbered or place.uid == entry.uid), None)


def examine(entry: Entry, places: Sequence[Place], folders: Folders, last_seen_in: int, can_move: bool) -> Finding:
    source, target = folders.by_id.get(entry.source), folders.by_id.get(entry.target)
    original = original_of(entry, places, folders)
    if target is None:
        return Finding(Fate.OVERTAKEN, original, None)
    first_new_uid = entry.target_uidnext if target.uidvalidity == entry.target_uidvalidity else 0
    copy = next((place for place in places if place.folder == target.id and place.uid >= first_new_uid), None)
    something_arrived = target.status.uidnext > entry.target_uidnext
    if copy is None and original and something_arrived and not can_move:  # the user may have moved our copy on
        copy = next((place for place in places if place.folder == last_seen_in != entry.source), None)
    if original and copy is None:
        return Finding(Fate.NOT_MADE, original, None)
    if original and source and source.role is not Role.ALL_MAIL:  # on Gmail nothing leaves All Mail
        return Finding(Fate.HALF_MADE, original, copy)
    made = copy or something_arrived or target.role is Role.ALL_MAIL
    return Finding(Fate.MADE if made else Fate.OVERTAKEN, original, copy)
