"""Reorganising by example: the owner's new folders become targets, and rounds of examples test them."""

from collections import Counter, defaultdict
from collections.abc import Collection
from typing import NamedTuple

from athenad.domain.folders import SORTABLE, Folder, Role, leaf
from athenad.domain.mail import DAY
from athenad.domain.plan import Plan
from athenad.model.topics import partition
from athenad.workflows.sorting.pile import Pile
from athenad.workflows.sorting.project import Example, Project, Target, projects, unused_name
from athenad.workflows.view import View

NEW_FOLDER_SECONDS = 14 * DAY
SEVERAL = 3
EXAMPLES_PER_ROUND = 5
ROUNDS_JUDGED = 2


class Accuracy(NamedTuple):
    is_enough: bool
    lines: list[str]  # why


def new_folders(view: View) -> dict[int, list[Folder]]:
    """By source: the new folders into which the owner has moved several of its messages."""
    new = [f.id for f in view.folders.having(Role.CLASS) if f.started_after(view.now - NEW_FOLDER_SECONDS)]
    found, moved = defaultdict(list), Counter[int]()
    for taken in view.store.provenance.taken_into(new):
        source = view.folders.get(taken.source)
        if source and source.role in SORTABLE and source.status.messages:
            found[source.id].append(view.folders.by_id[taken.target])
            moved[source.id] += taken.messages
    return {source: folders for source, folders in found.items() if moved[source] >= SEVERAL}


def adopt(project: Project, folders: Collection[Folder], *, taken: Collection[str] = ()) -> None:
    """Makes them targets, under names that are not `taken`."""
    for folder in folders:
        if all(target.path != folder.path for target in project.targets):
            name = unused_name(leaf(folder.path), [*taken, *(target.name for target in project.targets)])
            project.targets.append(Target(name=name, path=folder.path, folder=folder.id))


def next_round(pile: Pile, project: Project) -> None:
    """Confirms the examples that were not corrected, and chooses new ones."""
    present = set(pile.messages)
    project.examples = [e for e in project.examples if e.right is not None or e.message in present]
    for example in project.unchecked:
        project.assign(example.message, project.named(example.target))
    project.round += 1
    fits, margin_needed = pile.fits(project), project.margin_needed
    for number, target in enumerate(fits.targets):
        for row in partition.useful_examples(fits.sorting, number, EXAMPLES_PER_ROUND):
            margin = float(fits.sorting.margin[row])
            project.examples.append(
                Example(
                    message=fits.messages[row],
                    target=target.name,
                    margin=margin,
                    would_file=margin >= margin_needed,
                    round=project.round,
                )
            )


def go_round_and_report(pile: Pile, project: Project) -> Plan:
    view, source = pile.view, pile.source.path
    others = (other for other in projects(view).values() if other.source != project.source)
    taken = {target.name for other in others for target in other.targets}
    adopt(project, new_folders(view).get(project.source, []), taken=taken)
    next_round(pile, project)
    if project.unchecked:
        subject = f"{source}: {len(project.unchecked)} examples to check in {view.layout.reorganize}"
    else:
        subject = f"{source}: no more examples to check"
    return project.report(view, subject, *accuracy(project).lines)


def accuracy(project: Project) -> Accuracy:
    """Judged on the last rounds that the owner finished."""
    checked = [example for example in project.examples if example.right is not None and example.round < project.round]
    if not checked:
        return Accuracy(is_enough=False, lines=["No examples have been checked yet, so the accuracy is unknown."])
    sure = [example for example in checked if example.would_file and example.round >= project.round - ROUNDS_JUDGED]
    lines = [f"Accuracy so far: {_right(checked)} of {len(checked)} were right, doubtful ones included."]
    if sure:
        lines.append(f"Of the latest that it was sure enough to file, {_right(sure)} of {len(sure)} were right.")
    if len(sure) < partition.MIN_CHECKED:
        return Accuracy(is_enough=False, lines=[*lines, "Too few have been checked to tell: another round is advised."])
    if _right(sure) / len(sure) < partition.GOAL:
        return Accuracy(is_enough=False, lines=[*lines, "That is not enough yet: another round is advised."])
    return Accuracy(is_enough=True, lines=[*lines, "That is accurate enough: file the rest when you like."])


def _right(examples: list[Example]) -> int:
    return sum(bool(example.right) for example in examples)
