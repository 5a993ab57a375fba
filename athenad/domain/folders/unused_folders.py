"""Which of our folders have gone out of use."""

from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from athenad.domain.cards.layout import Layout
from athenad.domain.clock import has_passed
from athenad.domain.folders import Folder, Folders, Role, is_under, parent
from athenad.domain.mail import DAY
from athenad.domain.notes import Notes, Owner
from athenad.domain.plan import Plan
from athenad.domain.shared_notes import FINISHED_FOLDERS

UNUSED_SECONDS = 3 * DAY
FINISHED_SECONDS = DAY  # a finished folder that is not empty by then stays

UNUSED_SINCE = Notes[int, float]("unused since", float, Owner.FOLDER)


class Tidying(NamedTuple):
    remove: list[Folder]
    plan: Plan  # what to remember for the next time


def find_unused(
    folders: Folders,
    layout: Layout,
    *,
    homes: Collection[str],
    is_empty: Callable[[Folder], bool],
    finished: Mapping[str, float],
    unused_since: Mapping[int, float],
    now: float,
) -> Tidying:
    """`homes` are where cards are wanted. The mappings are the notes of those names."""
    parents = {parent(folder.path) for folder in folders}

    def is_done_with(folder: Folder) -> bool:
        was_left_renamed = folder.path.startswith(layout.removal_prefix)  # by a removal that was interrupted
        was_only_a_parent = folder.role is Role.VIRTUAL and layout.could_have_made(folder.path)  # with mbox storage
        has_no_place = (folder.is_ours or was_only_a_parent) and not layout.keeps(folder.path)
        is_finished = folder.role is not Role.VIRTUAL and (folder.path in finished or was_left_renamed)
        return folder.role is not Role.ENCLOSED and (is_finished or has_no_place)

    def is_unused(folder: Folder) -> bool:
        is_passing = folder.is_ours and folder.path not in layout.fixed
        may_go = is_passing or is_done_with(folder)
        if not may_go or folder.path in parents:
            return False
        is_needed = any(is_under(home, folder.path) for home in homes)
        return not is_needed and (folder.role is Role.VIRTUAL or is_empty(folder))

    def is_due(folder: Folder) -> bool:
        return is_done_with(folder) or has_passed(UNUSED_SECONDS, since=unused_since.get(folder.id, now), now=now)

    unused = [folder for folder in folders if is_unused(folder)]
    due = [folder for folder in unused if is_due(folder)]
    waiting = {folder.id for folder in unused if folder not in due}
    over = {folder.path for folder in due}
    over |= {path for path, since in finished.items() if has_passed(FINISHED_SECONDS, since=since, now=now)}

    plan = Plan.clearing(*map(UNUSED_SINCE.of, unused_since.keys() - waiting))
    plan += Plan.clearing(*map(FINISHED_FOLDERS.of, finished.keys() & over))
    for folder in waiting - unused_since.keys():
        plan += Plan.noting(UNUSED_SINCE.of(folder), now)
    return Tidying(due, plan)
