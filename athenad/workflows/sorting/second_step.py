"""After file-rest's careful first step, learns from what that filed and offers more. One undo takes back both."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from athenad.domain.cards import Card, Hint, Section
from athenad.domain.clock import has_passed
from athenad.domain.folders import Folder
from athenad.domain.mail import DAY
from athenad.domain.notes import Notes, Owner
from athenad.domain.plan import Plan
from athenad.domain.wording import count
from athenad.model.topics import remainder
from athenad.workflows.base import Urgency
from athenad.workflows.batches.filing import Selection, filings
from athenad.workflows.batches.offers import Offering
from athenad.workflows.common.cards import ACTION_KIND, promised, star_to
from athenad.workflows.sorting.cards import FILE_REST
from athenad.workflows.sorting.pile import Fits, Pile
from athenad.workflows.sorting.project import PROJECTS, Project
from athenad.workflows.view import View

SHOWN_SECONDS = 7 * DAY
MAX_LEARNED = 300  # of each folder
_KEY = "second step"


@dataclass(frozen=True)
class SecondStep:
    project: Project  # as it was filed
    batch: int
    at: float
    offered: dict[int, list[int]] | None = None  # by folder, the surest first; None until it has been worked out

    @property
    def size(self) -> int:
        return sum(map(len, (self.offered or {}).values()))


STEPS = Notes[int, SecondStep]("second step", SecondStep, Owner.FOLDER)


def after(project: Project, filing: Plan, now: float) -> Plan:
    """A list's folder has all its mail already."""
    batch = filing.moves[0].batch
    assert batch
    is_possible = any(target.takes_similar for target in project.targets)
    return Plan.noting(STEPS.of(project.source), SecondStep(project, batch, now)) if is_possible else Plan()


class SecondStepping(Offering):
    """Its card is a file-rest too."""

    def owns(self, card: Card) -> bool:
        return card.key.startswith(_KEY)

    def cards(self, view: View) -> Iterator[Card]:
        for source, step in view.store.notes.all(STEPS).items():
            if step.size and not _is_over(view, step):
                yield _card(view, view.folders.by_id[source], step)

    def selection(self, view: View, card: Card) -> Selection | None:
        step = _offered_on(view, card)
        return selection(view, step) if step else None

    def withdraw(self, view: View, card: Card) -> Plan:
        step = _offered_on(view, card)
        return withdraw(step) if step else Plan()

    def is_answerable(self, view: View, card: Card) -> bool:
        return _offered_on(view, card) is not None

    def due(self, view: View, urgency: Urgency) -> Plan:
        plan = Plan()
        for source, step in view.store.notes.all(STEPS).items() if urgency is Urgency.IDLE else ():
            latest = None if _is_over(view, step) else up_to_date(view, step)
            if latest != step:
                plan += Plan.noting_all(STEPS, {source: latest}) + Plan(more=True)
        return plan


def current(view: View, source: int) -> SecondStep | None:
    step = view.store.notes.get(STEPS.of(source))
    return step if step and not _is_over(view, step) else None


def up_to_date(view: View, step: SecondStep) -> SecondStep | None:
    """None if it has nothing to offer. It waits until the first step's mail has moved."""
    if step.offered is None and view.store.journal.is_running(step.batch):
        return step
    offered = _work_out(view, step) if step.offered is None else step.offered
    waiting = {place.message for place in filings(view, selection(view, replace(step, offered=offered)))}
    left = {folder: [one for one in own if one in waiting] for folder, own in offered.items()}
    return replace(step, offered={folder: own for folder, own in left.items() if own}) if waiting else None


def selection(view: View, step: SecondStep) -> Selection:
    offered = (step.offered or {}).items()
    paths = {message: view.path(folder) for folder, own in offered if view.proposable(folder) for message in own}
    return Selection(sources=[view.folders.by_id[step.project.source]], paths=paths, adding_to=step.batch)


def withdraw(step: SecondStep) -> Plan:
    return Plan.clearing(STEPS.of(step.project.source))


def _offered_on(view: View, card: Card) -> SecondStep | None:
    step = current(view, card.ref) if card.ref else None
    return step if step and card.key == _key(step) else None


def _is_over(view: View, step: SecondStep) -> bool:
    notes, source = view.store.notes, step.project.source
    was_undone = step.batch not in view.batches
    is_overtaken = source not in view.folders.by_id or notes.get(PROJECTS.of(source)) is not None
    return was_undone or is_overtaken or has_passed(SHOWN_SECONDS, since=step.at, now=view.now)


def _work_out(view: View, step: SecondStep) -> dict[int, list[int]]:
    """From what the folders hold now, so the owner's corrections count."""
    project, pile = step.project, Pile(view, view.folders.by_id[step.project.source])
    renamed = {one.path: one.among(view.folders) for one in view.batches[step.batch].folders}
    targets, filed = [], []
    for target in project.targets:
        folder = renamed.get(target.path) or view.folders.by_path.get(target.path)
        if target.takes_similar and folder and (examples := pile.features_of(_spread(view, folder))):
            targets.append(replace(target, path=folder.path))
            filed.append(examples)
    left = pile.unplaced(project)
    if not targets or not left:
        return {}
    filed += filter(None, map(pile.features_of, project.discarded))
    sorting = remainder.sort_remainder(pile.features_of(left), filed)
    assigned = pile.above(remainder.CUT, Fits(targets, left, sorting))
    margins = dict(zip(left, sorting.margin.tolist(), strict=True))
    surest_first = sorted(assigned, key=lambda message: -margins[message])
    return {view.folders.by_path[to.path].id: [m for m in surest_first if assigned[m] is to] for to in targets}


def _spread(view: View, folder: Folder) -> list[int]:
    places = view.store.places.mail_in([folder])
    return [place.message for place in places[:: max(1, math.ceil(len(places) / MAX_LEARNED))]]


def _key(step: SecondStep) -> str:
    return f"{_KEY}:{step.batch}"


def _card(view: View, source: Folder, step: SecondStep) -> Card:
    about = Section.untitled(
        f"From the mail that it has just filed, Athena found more in {source.path} that is like it.",
        "It is a little less sure of these, so look at the samples.",
    )
    return Card(
        kind=ACTION_KIND,
        key=_key(step),
        home=view.layout.actions,
        subject=f"Second step for {source.path}: {count(step.size)} more. Star to file",
        folder=source.path,
        action=FILE_REST,
        ref=source.id,
        promise=promised({view.path(folder): len(own) for folder, own in (step.offered or {}).items()}),
        sections=[about],
        hints=[
            star_to("file them too; the same undo card takes back both steps"),
            Hint("Delete it", f"to leave them in {source.path}."),
        ],
    )


WORKFLOW = SecondStepping()
