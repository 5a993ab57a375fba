"""The end of a project: its preview, the one batch that files the rest, and clearing up."""

from collections import Counter

from athenad.domain.clock import has_passed
from athenad.domain.facts import FINISHED_FOLDERS
from athenad.domain.folders import is_under
from athenad.domain.plan import UNASKED, Move, Plan, Progress, Reason
from athenad.workflows import results
from athenad.workflows.sorting import offers, reorganize
from athenad.workflows.sorting.pile import Pile
from athenad.workflows.sorting.project import PROJECTS, Previewed, Project, Target
from athenad.workflows.undo import BATCHES, Batch
from athenad.workflows.view import View

QUICK_PREVIEW = 2000  # a larger source is previewed again only after a while
PREVIEW_SECONDS = 600


def preview(pile: Pile, project: Project) -> None:
    """Notes in the project how much would move."""
    assigned = Counter(target.name for target in pile.assignment(project).values())
    for target in project.targets:
        target.expected = assigned[target.name]
    project.staying = len(pile.messages) - assigned.total()
    project.previewed = Previewed(pile.source.status.messages, pile.view.now)


def preview_is_old(pile: Pile, project: Project) -> bool:
    last = project.previewed
    if last is None:
        return True
    is_worth_the_time = last.source_size < QUICK_PREVIEW or has_passed(
        PREVIEW_SECONDS, since=last.at, now=pile.view.now
    )
    return last.source_size != pile.source.status.messages and is_worth_the_time


def file_rest(pile: Pile, project: Project, *, as_of: float | None = None) -> Plan:
    """Takes the targets that it files out of the project. A card written `as_of` some time knew of no later topic."""
    view = pile.view
    listed = [target for target in project.targets if as_of is None or target.found_at <= as_of]
    assigned = {message: target for message, target in pile.assignment(project).items() if target in listed}
    number = view.store.journal.unused_batch()
    asked_for = {entry.message for entry in view.store.journal.open(Progress.PLANNED) if entry.reason not in UNASKED}
    moves = [
        Move(place, assigned[place.message].path, Reason.BATCH, batch=number)
        for place in pile.places
        if place.message in assigned and place.message not in asked_for
    ]
    if not moves:
        subject = f"Nothing in {pile.source.path} to file"
        return results.report(view, project.result_name, subject, "No message resembles a target.")
    counts = dict(Counter(move.to for move in moves))
    batch = Batch(
        pile.source.id, counts, made=[path for path in counts if path not in view.folders.by_path], at=view.now
    )
    plan = finish(view, project) if listed == project.targets else _clear_away(view, listed)
    for target in listed:
        project.remove(target)
    return plan + Plan(moves=moves) + Plan.noting(BATCHES.of(number), batch)


def finish(view: View, project: Project) -> Plan:
    """The same examples bring no new offer."""
    plan = Plan.clearing(PROJECTS.of(project.source)) + results.withdraw(project.result_name)
    offer = offers.reorganising_key(project.source, reorganize.new_folders(view).get(project.source, []))
    return plan + _clear_away(view, project.targets) + Plan.dismissing(offer, folder=project.source)


def _clear_away(view: View, targets: list[Target]) -> Plan:
    """Their folders among ours go as soon as they are empty."""
    plan = Plan()
    for home in (home for target in targets for home in (target.home, target.examples_home(view.layout))):
        if home and (is_under(home, view.layout.topics) or is_under(home, view.layout.reorganize)):
            plan += Plan.noting(FINISHED_FOLDERS.of(home), view.now)
    return plan
