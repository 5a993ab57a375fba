"""Sorting a pile: by a proposal, topic by topic, or from the owner's examples. All work on one Project for each source.

The `ref` of each of its cards is the source folder.
"""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace

from athenad.domain.cards import Card, Gesture, Verb
from athenad.domain.folders import SORTABLE
from athenad.domain.plan import Plan
from athenad.workflows import rescue
from athenad.workflows.base import Urgency, Workflow
from athenad.workflows.common.cards import chosen_folder
from athenad.workflows.reports.drift import DRIFT
from athenad.workflows.sorting import cards, discover, edits, file_rest, offers, propose, reorganize, second_step
from athenad.workflows.sorting.cards import CANCEL, EXAMPLE, FILE_REST, LEAVE_OUT, NEXT_ROUND, NEXT_TOPIC, TOPIC
from athenad.workflows.sorting.offers import DISCOVER, PROPOSE, START_REORGANIZING
from athenad.workflows.sorting.pile import Pile
from athenad.workflows.sorting.project import PROJECTS, Project, projects
from athenad.workflows.view import View

_STARTS = (PROPOSE, DISCOVER, DRIFT, START_REORGANIZING)
_OFFERED_ONCE = (DRIFT, START_REORGANIZING)


class SortingPiles(Workflow):
    kinds = (TOPIC, EXAMPLE)
    actions = (*_STARTS, NEXT_TOPIC, NEXT_ROUND, FILE_REST, LEAVE_OUT, CANCEL)

    def owns(self, card: Card) -> bool:
        return super().owns(card) and not second_step.WORKFLOW.owns(card)

    def cards(self, view: View) -> Iterator[Card]:
        under_way = projects(view)
        yield from offers.cards(view, under_way)
        for project in under_way.values():
            yield from cards.of_project(view, project)

    def homes(self, view: View) -> list[str]:
        """Every target needs a folder to drag examples to, even while it has none."""
        in_rounds = (project for project in projects(view).values() if project.round)
        return [target.examples_home(view.layout) for project in in_rounds for target in project.targets]

    def due(self, view: View, urgency: Urgency) -> Plan:
        if urgency is not Urgency.ROUTINE:
            return Plan()
        for source, project in projects(view).items():
            if project.stage:
                return propose.advance_and_report(Pile(view, view.folders.by_id[source]), project)
        return Plan()

    def waits_for_sync(self, gesture: Gesture) -> bool:
        """An action must come after all the corrections that were made before it."""
        return gesture.card.action is not None

    def answer(self, view: View, gesture: Gesture) -> Plan:
        """What becomes of an action's own card. `answer_all` does what it asks."""
        was_declined = gesture.verb is Verb.DISMISS and gesture.card.action in _OFFERED_ONCE
        was_taken_up = gesture.verb is Verb.STAR and gesture.card.action == DRIFT
        return Plan.dismissing(gesture.card.key, folder=gesture.ref) if was_declined or was_taken_up else Plan()

    def is_answerable(self, view: View, card: Card) -> bool:
        if card.ref not in view.folders.by_id:
            return False
        if card.action == DISCOVER and card.revision != view.layout.style:
            return False
        project = view.store.notes.get(PROJECTS.of(card.ref))
        if card.action in _STARTS:
            return project is None or card.action == DRIFT
        return project is not None and (card.action is not None or _is_only_renamed(view, project, card))

    def answer_all(self, view: View, gestures: list[Gesture]) -> Plan:
        plan = super().answer_all(view, [gesture for gesture in gestures if gesture.card.action])
        gestures = [_as_a_star_there(view, gesture) for gesture in gestures]
        under_way = projects(view)
        for gesture in gestures:
            if gesture.verb is Verb.STAR and gesture.card.action in _STARTS and view.folders.get(gesture.ref):
                under_way.setdefault(gesture.ref, Project(gesture.ref))
        for source, project in under_way.items():
            own = [gesture for gesture in gestures if gesture.ref == source]
            plan += _advance(Pile(view, view.folders.by_id[source]), project, own, under_way)
        return plan


def _is_only_renamed(view: View, project: Project, sample: Card) -> bool:
    """Or its source is. In any other way a digest or an example changes only by the owner's own gestures."""
    target = project.shown_in(sample.home, view.layout)
    if target is None or (target.path, view.path(project.source)) == (sample.folder, sample.found_in):
        return False
    is_shown = sample.message in (*target.digest, *(example.message for example in project.unchecked))
    return is_shown and sample.message is not None and bool(view.places_in(sample.message, project.source))


def _as_a_star_there(view: View, gesture: Gesture) -> Gesture:
    """An offer that was dragged onto a folder counts as that folder's own."""
    folder = chosen_folder(view, gesture) if gesture.card.action == DISCOVER else None
    if folder is None or folder.role not in SORTABLE:
        return gesture
    return gesture._replace(verb=Verb.STAR, to=None, card=replace(gesture.card, ref=folder.id))


def _advance(pile: Pile, project: Project, gestures: list[Gesture], under_way: dict[int, Project]) -> Plan:
    """Corrections first, then actions. They change the project, which is saved if it goes on."""
    before = deepcopy(project)
    plan = edits.apply(pile, project, gestures, rescue.strays(pile.view))
    starred = {gesture.card.action for gesture in gestures if gesture.verb is Verb.STAR}
    if CANCEL in starred:
        return plan + file_rest.finish(pile.view, project)
    if PROPOSE in starred and not project.is_proposal:
        propose.start(project)
        if propose.waits_for_kinds(pile):
            subject = f"The proposal for {pile.source.path} will take a while"
            plan += project.report(pile.view, subject, propose.WHY_IT_WAITS, "It appears here when that is done.")
    if project.stage:  # `due` works it out
        return plan + project.saved() if project != before else plan
    if FILE_REST in starred:
        star = _latest_star_to_file(gestures)
        as_of = (star.card.written_at or 0) if star.is_outdated else None
        filing = file_rest.file_rest(pile, project, as_of=as_of, promise=star.card.promise)
        if filing.moves and not project.targets:  # which has ended the project
            return plan + filing
        plan += filing
    else:
        plan += _show_more(pile, project, starred, under_way)
    if project != before or file_rest.preview_is_old(pile, project):
        file_rest.preview(pile, project)
        plan += project.saved()
    return plan


def _latest_star_to_file(gestures: list[Gesture]) -> Gesture:
    stars = (one for one in gestures if one.verb is Verb.STAR and one.card.action == FILE_REST)
    return max(stars, key=lambda one: (not one.is_outdated, one.card.written_at or 0))


def _show_more(pile: Pile, project: Project, starred: set[str | None], under_way: dict[int, Project]) -> Plan:
    plan = Plan()
    if starred & {DISCOVER, DRIFT, NEXT_TOPIC}:
        plan += discover.find_and_report(pile, project, discover.names_in_use(pile.view, under_way))
    if starred & {START_REORGANIZING, NEXT_ROUND}:
        plan += reorganize.go_round_and_report(pile, project)
    return plan


WORKFLOW = SortingPiles()
