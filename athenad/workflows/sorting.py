"""Applies gestures to the projects that discovery and reorganising share: corrections first, then actions."""

from collections.abc import Iterator
from dataclasses import asdict

from athenad.domain.cards import Action, Card, Gesture, Kind, Verb
from athenad.domain.folders import REORGANIZE, TOPICS, Folder, Role, leaf
from athenad.domain.mail import Place
from athenad.domain.plan import Plan, Reason
from athenad.workflows import discover, reorganize, suggest
from athenad.workflows.project import Pile, Project, Target, projects
from athenad.workflows.view import View

STARTS = (Action.DISCOVER, Action.DRIFT, Action.REORGANIZE)
STEPS = (*STARTS, Action.NEXT_TOPIC, Action.NEXT_ROUND, Action.FILE_REST, Action.CANCEL)  # in the order answered
QUICK_PREVIEW = 2000  # a larger source is previewed again only after a while
PREVIEW_SECONDS = 600


def plan(view: View, gestures: list[Gesture], strays: list[Place]) -> Plan:
    """`strays` is real mail under Athena/. Dropped on a target, it is an example of it."""
    result, under_way = Plan(), projects(view)
    for gesture in gestures:
        if gesture.card.action in STARTS and gesture.card.ref in view.folders.by_id:
            under_way.setdefault(gesture.card.ref, Project(gesture.card.ref))
    for source, project in under_way.items():
        pile, before = Pile(view, view.folders.by_id[source]), asdict(project)
        own = [gesture for gesture in gestures if gesture.card.ref == source]
        _follow_folders(view, project)
        topics = discover.reshape(pile, project, [gesture for gesture in own if gesture.card.kind is Kind.TOPIC])
        for gesture in topics + [gesture for gesture in own if gesture.card.kind is Kind.EXAMPLE]:
            result += _correct(pile, project, gesture)
        for stray in strays:
            if target := _shown_in(project, view.path(stray.folder)):
                project.assign(stray.message, target, shown=True)
        for target in [t for t in project.targets if t.home and not t.digest and not t.folder]:
            _dissolve(project, target, topics)
        actions = {gesture.card.action for gesture in own}
        if ending := _act(pile, project, actions, names_in_use(view, under_way)):
            result += ending
        if f"project:{source}" not in result.bag and (asdict(project) != before or _preview_is_old(pile, project)):
            reorganize.preview(pile, project)
            result += project.saved()
    return result


def cards(view: View) -> Iterator[Card]:
    under_way = projects(view)
    yield from discover.offers(view, [source for source, project in under_way.items() if project.digests])
    yield from reorganize.offers(view, under_way)
    for source, project in under_way.items():
        shown = [*(example.message for example in project.examples), *(m for t in project.targets for m in t.digest)]
        present = {m for m, places in view.store.places.of(shown).items() if any(p.folder == source for p in places)}
        yield from discover.cards(view, project, present)
        yield from reorganize.cards(view, project, present)


def homes(view: View) -> Iterator[str]:
    """Every target needs a folder to drag examples to, even while it has none."""
    return (f"{REORGANIZE}/{t.name}" for project in projects(view).values() if project.round for t in project.targets)


def names_in_use(view: View, under_way: dict[int, Project]) -> set[str]:
    theirs = {leaf(folder.path) for folder in view.folders if folder.role is not Role.ATHENA}
    return theirs | {target.name for project in under_way.values() for target in project.targets}


def _act(pile: Pile, project: Project, actions: set[str], taken: set[str]) -> Plan:
    view, path = pile.view, pile.source.path
    if Action.CANCEL in actions:
        return reorganize.finish(view, project)
    if Action.FILE_REST in actions:
        return reorganize.file_rest(pile, project)
    plan = Plan()
    if actions & {Action.DISCOVER, Action.DRIFT, Action.NEXT_TOPIC}:
        if target := discover.next_topic(pile, project, taken):
            subject, line = (f"Found a topic in {path}: {target.name}", f"Its sample cards are in {target.home}.")
        else:
            subject, line = (
                f"No coherent topic is left in {path}",
                "What remains has too little in common to make a folder.",
            )
        plan += view.result(f"project:{project.source}", subject, line, folder=path)
    if actions & {Action.REORGANIZE, Action.NEXT_ROUND}:
        others = {t.name for other in projects(view).values() if other.source != project.source for t in other.targets}
        reorganize.adopt(project, reorganize.new_folders(view).get(project.source, []), others)
        reorganize.next_round(pile, project)
        new = sum(example.right is None for example in project.examples)
        subject = (
            f"{path}: {new} examples to check in Athena/Reorganize" if new else f"{path}: no more examples to check"
        )
        plan += view.result(f"project:{project.source}", subject, *reorganize.accuracy(project)[1], folder=path)
    return plan


def _correct(pile: Pile, project: Project, gesture: Gesture) -> Plan:
    view, card, to = pile.view, gesture.card, gesture.to
    is_topic = card.kind is Kind.TOPIC
    if gesture.verb is Verb.DISMISS:
        project.assign(card.message, None)
    elif to is None:
        if target := _shown_in(project, card.home):
            project.assign(card.message, target, shown=is_topic and gesture.verb is Verb.RESTORE)
    elif target := _shown_in(project, to.path):
        project.assign(card.message, target, shown=is_topic)
    elif is_topic and to.path.startswith(f"{TOPICS}/"):
        project.assign(card.message, discover.split_off(view, project, to), shown=True)
    elif real := suggest.destination(view, gesture):
        project.assign(card.message, next((t for t in project.targets if t.path == real.path), None))
        return view.moves([place for place in pile.places if place.message == card.message], real, Reason.APPROVED)
    return Plan()


def _dissolve(project: Project, target: Target, gestures: list[Gesture]) -> None:
    """All its cards were dragged away: what else was confirmed for it follows them."""
    heirs = [project.holder(gesture.card.message) for gesture in gestures if gesture.card.home == target.home]
    heir = next((other for other in heirs if other and other is not target), None)
    if heir:
        heir.confirmed += target.confirmed
    project.remove(target)


def _shown_in(project: Project, path: str) -> Target | None:
    return next((t for t in project.targets if path in (t.home, f"{REORGANIZE}/{t.name}")), None)


def _follow_folders(view: View, project: Project) -> None:
    source: Folder = view.folders.by_id[project.source]
    for target in list(project.targets):
        if target.home and not target.placed:
            target.path = discover.default_path(view, source, target.name)
        elif target.folder and view.class_at(view.path(target.folder)):
            target.path = view.path(target.folder)
        elif target.folder:
            project.remove(target)


def _preview_is_old(pile: Pile, project: Project) -> bool:
    size, at = project.previewed or (-1, 0)
    return size != pile.source.status.messages and (size < QUICK_PREVIEW or pile.view.now - at > PREVIEW_SECONDS)
