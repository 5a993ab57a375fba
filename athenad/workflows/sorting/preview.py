"""What file-rest would do, in words: for its card, and for a terminal."""

from collections.abc import Sequence
from typing import TypeVar

from athenad.domain.cards import Section
from athenad.domain.folders import Folder
from athenad.domain.wording import count, listed
from athenad.text.words import thread_subject
from athenad.workflows.sorting.project import Project
from athenad.workflows.view import View

SAMPLES, CANDIDATES = 3, 12  # for each folder

T = TypeVar("T")


def total(project: Project) -> str:
    moving = count(sum(target.expected for target in project.targets))
    return f"about {moving}" if project.previewed and project.previewed.is_estimate else moving


def folders(view: View, project: Project) -> list[Section]:
    """Each with its count and some of its mail."""
    sections = []
    for target in project.targets:
        remark = " (your folder)" if target.folder else ""
        sections.append(with_samples(view, f"{target.path}: {count(target.expected)}{remark}", target.digest))
    return sections


def with_samples(view: View, title: str, messages: Sequence[int]) -> Section:
    """From all through the list, not only its best, and each of another thread."""
    candidates = _spread(messages, CANDIDATES)
    headings = view.store.messages.headings(candidates)
    distinct = {thread_subject(headings[m].subject): listed(headings[m]) for m in candidates if m in headings}
    lines = _spread(list(distinct.values()), SAMPLES)
    return Section(title, lines or ["All the mail of the senders whose cards you moved there."])


def what_stays(source: Folder, project: Project) -> list[str]:
    lines = []
    if project.staying:
        lines.append(f"Left in {source.path}, as they resemble none of these: {count(project.staying)}")
    if project.previewed and project.previewed.kept:
        lines.append(
            f"Kept in {source.path}, as they are starred, held or in stay_in_inbox: {count(project.previewed.kept)}"
        )
    if project.lists_waiting:
        lines.append(
            f"No room for {count(project.lists_waiting, 'smaller folder')}. Propose again once these are filed."
        )
    return lines


def _spread(items: Sequence[T], wanted: int) -> list[T]:
    """The middle one of each of so many equal parts."""
    parts = min(wanted, len(items))
    return [items[(2 * part + 1) * len(items) // (2 * parts)] for part in range(parts)]
