"""The end of a project: its preview, the one batch that files the rest, and clearing up."""

from collections import Counter
from copy import deepcopy

from athenad.domain.clock import has_passed
from athenad.domain.facts import FINISHED_FOLDERS
from athenad.domain.folders import UNSORTED, is_under
from athenad.domain.mail import SEEN, Place
from athenad.domain.plan import Plan
from athenad.workflows import results
from athenad.workflows.common import batches
from athenad.workflows.sorting import adopted, offers, reorganize, second_step
from athenad.workflows.sorting.pile import Pile
from athenad.workflows.sorting.project import PROJECTS, Previewed, Project, Target
from athenad.workflows.view import View

QUICK_PREVIEW = 2000  # a larger source is previewed again only after a while
PREVIEW_SECONDS = 600


def preview(pile: Pile, project: Project) -> None:
    """Notes in the project how much would move."""
    certain, sampled, scale = pile.forecast(project)
    weights = dict.fromkeys(sampled, scale) | dict.fromkeys(certain, 1)
    expected = Counter[str]()
    for message, target in (sampled | certain).items():
        expected[target.name] += weights[message]
    for target in project.targets:
        target.expected = expected[target.name]
    project.staying = max(0, len(pile.messages) - expected.total())
    project.previewed = Previewed(
        pile.source.status.messages,
        pile.view.now,
        kept=len(pile.all_places) - len(pile.places),
        unread=sum(weights.get(place.message, 0) for place in pile.places if not place.flags & SEEN),
        is_estimate=scale > 1 and bool(sampled),
    )


def preview_is_old(pile: Pile, project: Project) -> bool:
    last = project.previewed
    if last is None:
        return True
    view = pile.view
    # A card for each arrival would fill Actions, since the old ones linger.
    is_new_mail = pile.source.role in UNSORTED and view.connected_at is not None and last.at >= view.connected_at
    is_urgent = last.source_size < QUICK_PREVIEW and not is_new_mail
    is_worth_the_time = is_urgent or has_passed(PREVIEW_SECONDS, since=last.at, now=view.now)
    return last.source_size != pile.source.status.messages and is_worth_the_time


def file_rest(pile: Pile, project: Project, *, as_of: float | None = None) -> Plan:
    """Takes the targets that it files out of the project. A card written `as_of` some time knew of no later topic."""
    view = pile.view
    listed = [target for target in project.targets if as_of is None or target.found_at <= as_of]
    assigned = {message: target for message, target in pile.assignment(project).items() if target in listed}
    places = _without_new_mail(pile, [place for place in pile.places if place.message in assigned], project, as_of)
    filing = batches.file(view, {place: assigned[place.message].path for place in places})
    if not filing.moves:
        subject = f"Nothing in {pile.source.path} to file"
        return results.report(view, project.result_name, subject, "No message resembles a target.")
    if listed == project.targets:
        plan = finish(view, project) + second_step.after(deepcopy(project), filing, view.now)
    else:
        plan = _clear_away(view, listed)
    plan += adopted.remember(listed)
    for target in listed:
        project.remove(target)
    return plan + filing


def _without_new_mail(pile: Pile, places: list[Place], project: Project, as_of: float | None) -> list[Place]:
    """What has come since the card counted, and is unread, may be urgent. It is treated like any new mail."""
    if pile.source.role not in UNSORTED or project.previewed is None:
        return places
    counted_at = project.previewed.at if as_of is None else as_of
    unread = pile.view.store.travels.stays([place.message for place in places if not place.flags & SEEN])
    return [place for place in places if place.message not in unread or unread[place.message].arrived_at <= counted_at]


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
