"""Which of the journal's planned moves are still wanted."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from athenad.domain.folders import Folders, Role
from athenad.domain.plan import UNASKED, Entry, Reason


class Review(NamedTuple):
    wanted: list[Entry]  # with the path that their target has now
    unwanted: list[Entry]


def review(
    planned: Iterable[Entry], folders: Folders, *, unasked_from: Collection[Role], ruled: Collection[int] = ()
) -> Review:
    """A move may have waited through a pause, a change of mode, or the renaming or deletion of its target.

    Mail may be filed unasked in the folders that are learned, and in those that are `ruled`: named by a rule.
    """
    result = Review([], [])
    for entry in planned:
        source, target = folders.get(entry.source), folders.get(entry.target)
        target_is_gone = entry.target is not None and target is None
        takes_no_mail = target is not None and target.role is not Role.CLASS and target.id not in ruled
        may_not_leave = source is None or source.role not in unasked_from
        if (
            target_is_gone
            or (entry.reason is Reason.FILED and takes_no_mail)
            or (entry.reason in UNASKED and may_not_leave)
        ):
            result.unwanted.append(entry)
        elif target and target.path != entry.target_path:
            result.wanted.append(entry._replace(target_path=target.path))
        else:
            result.wanted.append(entry)
    return result
