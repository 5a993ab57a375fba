"""What file-rest would do, in words: for its card, and for a terminal."""

from athenad.domain.cards import Section
from athenad.domain.folders import Folder
from athenad.domain.wording import count
from athenad.workflows.batches.offers import samples
from athenad.workflows.sorting.project import Project
from athenad.workflows.view import View


def total(project: Project) -> str:
    moving = count(sum(target.expected for target in project.targets))
    return f"about {moving}" if project.previewed and project.previewed.is_estimate else moving


def folders(view: View, project: Project) -> list[Section]:
    """Each with its count and some of its mail."""
    sections = []
    for target in project.targets:
        remark = " (your folder)" if target.folder else ""
        lines = samples(view, target.digest) or ["All the mail of the senders whose cards you moved there."]
        sections.append(Section(f"{target.path}: {count(target.expected)}{remark}", lines))
    return sections


def what_stays(source: Folder, project: Project) -> list[str]:
    lines = []
    if project.staying:
        lines.append(f"Left in {source.path}, as they resemble none of these: {count(project.staying)}")
    if project.previewed and project.previewed.kept:
        why = "as they are dismissed, starred, held or in stay_in_inbox"
        lines.append(f"Kept in {source.path}, {why}: {count(project.previewed.kept)}")
    if project.lists_waiting:
        lines.append(
            f"No room for {count(project.lists_waiting, 'smaller folder')}. Propose again once these are filed."
        )
    return lines
