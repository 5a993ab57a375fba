"""What file-rest would do, in words: for its card, and for a terminal."""

from collections.abc import Sequence

from athenad.domain.cards import Section
from athenad.domain.folders import Folder
from athenad.domain.wording import count, listed
from athenad.workflows.sorting.project import Project
from athenad.workflows.view import View

SAMPLES = 3  # for each folder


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
    spread = messages[:: max(1, len(messages) // SAMPLES)][:SAMPLES]
    headings = view.store.messages.headings(spread)
    lines = [listed(headings[message]) for message in spread if message in headings]
    return Section(title, lines or ["All the mail of the senders whose cards you moved there."])


def what_stays(source: Folder, project: Project) -> list[str]:
    lines = []
    if project.staying:
        lines.append(f"Left in {source.path}, as they resemble none of these: {count(project.staying)}")
    if project.previewed and project.previewed.kept:
        lines.append(f"Kept in {source.path}, as they are starred or in stay_in_inbox: {count(project.previewed.kept)}")
    if project.lists_waiting:
        lines.append(
            f"No room for {count(project.lists_waiting, 'smaller folder')}. Propose again once these are filed."
        )
    return lines
