"""The end of a project: its preview, the one batch that files the rest, and clearing up."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from copy import deepcopy

from athenad.domain.cards import Promised
from athenad.domain.clock import has_passed
from athenad.domain.folders import UNSORTED, is_inside, parents
from athenad.domain.mail import SEEN
from athenad.domain.plan import Plan
from athenad.domain.shared_notes import FINISHED_FOLDERS
from athenad.workflows import results
from athenad.workflows.batches import filing
from athenad.workflows.batches.filing import Selection
from athenad.workflows.batches.offers import nothing_was_filed
from athenad.workflows.common.recounting import LARGE_CHANGE, SMALL_CHANGE_SECONDS
from athenad.workflows.sorting import offers, reorganize, second_step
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
    waiting = pile.spared(project) - certain.keys()
    free = set(pile.messages) - waiting
    project.staying = max(0, len(free) - expected.total())
    project.previewed = Previewed(
        pile.source.status.messages,
        pile.view.now,
        kept=len({place.message for place in pile.all_places} - free - waiting),
        waiting=len(waiting),
        unread=sum(weights.get(place.message, 0) for place in pile.places if not place.flags & SEEN),
        is_estimate=scale > 1 and bool(sampled),
    )


def preview_is_old(pile: Pile, project: Project) -> bool:
    last = project.previewed
    if last is None:
        return True
    view = pile.view
    # A card for each arrival would be too many, and the result says how it differed from the one that was starred.
    is_new_mail = pile.source.role in UNSORTED and view.connected_at is not None and last.at >= view.connected_at
    change = abs(pile.source.status.messages - last.source_size)
    if is_new_mail and change < LARGE_CHANGE * last.source_size:
        stands_for = SMALL_CHANGE_SECONDS
    else:
        stands_for = 0 if last.source_size < QUICK_PREVIEW else PREVIEW_SECONDS
    return change > 0 and has_passed(stands_for, since=last.at, now=view.now)


def file_rest(pile: Pile, project: Project, *, as_of: float | None = None, promise: Sequence[Promised] = ()) -> Plan:
    """Takes the targets that it files out of the project. A card written `as_of` some time knew of no later topic."""
    view = pile.view
    listed = [target for target in project.targets if as_of is None or target.found_at <= as_of]
    started = filing.start(view, _selection(pile, project, listed, as_of), promise)
    if not started:
        return nothing_was_filed(view, project.result_name, pile.source.path)
    if listed == project.targets:
        plan = finish(view, project) + second_step.after(deepcopy(project), started, view.now)
    else:
        plan = _clear_away(view, listed)
    for target in listed:
        project.remove(target)
    return plan + started


def _selection(pile: Pile, project: Project, listed: list[Target], as_of: float | None) -> Selection:
    names, previewed_at = {target.name for target in listed}, project.previewed.at if project.previewed else None
    senders: defaultdict[str, list[str]] = defaultdict(list)
    for target in listed:
        senders[target.path] += target.claims
    return Selection(
        sources=[pile.source],
        paths={message: target.path for message, target in pile.assignment(project).items() if target.name in names},
        confirmed={message for target in listed for message in target.confirmed},
        senders=senders,
        counted_at=previewed_at if as_of is None else as_of,
    )


def finish(view: View, project: Project) -> Plan:
    """The same examples bring no new offer."""
    plan = Plan.clearing(PROJECTS.of(project.source)) + results.withdraw(project.result_name)
    offer = offers.reorganising_key(project.source, reorganize.new_folders(view).get(project.source, []))
    return plan + _clear_away(view, project.targets) + Plan.dismissing(offer, folder=project.source)


def _clear_away(view: View, targets: list[Target]) -> Plan:
    """Their folders among ours go as soon as they are empty."""
    homes = filter(None, (home for target in targets for home in (target.home, target.examples_home(view.layout))))
    tops = (view.layout.topics, view.layout.reorganize)
    ours = [path for home in homes for path in (home, *parents(home)) if any(is_inside(path, top) for top in tops)]
    return Plan.noting_all(FINISHED_FOLDERS, dict.fromkeys(ours, view.now))
