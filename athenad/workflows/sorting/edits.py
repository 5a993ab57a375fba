"""Brings a project up to date with what the owner did to its folders, its digests and its examples."""

from itertools import chain

from athenad.domain.cards import Gesture, Verb
from athenad.domain.folders import Folder, Role, is_inside, leaf
from athenad.domain.mail import Place
from athenad.domain.plan import Plan, Reason
from athenad.model.topics.evolve import DIGEST_SIZE
from athenad.workflows.common import destinations
from athenad.workflows.sorting.cards import EXAMPLE, LEAVE_OUT, TOPIC
from athenad.workflows.sorting.discover import default_path
from athenad.workflows.sorting.pile import Pile
from athenad.workflows.sorting.project import Project, Target
from athenad.workflows.view import View


def apply(pile: Pile, project: Project, gestures: list[Gesture], strays: list[Place]) -> Plan:
    """Changes the project, and returns the moves of messages whose cards were dragged to real folders.

    `strays` is real mail under Athena/. Dropped on a target, it is an example of it.
    """
    _follow_folders(pile, project)
    plan = _leave_out(pile.view, project, gestures)
    on_topics = _reshape_digests(pile, project, [gesture for gesture in gestures if gesture.card.kind == TOPIC])
    on_examples = [gesture for gesture in gestures if gesture.card.kind == EXAMPLE and not gesture.carried]
    for gesture in on_topics + on_examples:
        was_in = project.holder(gesture.message)
        plan += _correct(pile, project, gesture)
        if was_in and project.is_proposal:
            _send_its_like_along(pile, project, gesture, was_in)
    for stray in strays:
        if target := project.shown_in(pile.view.path(stray.folder), pile.view.layout):
            project.assign(stray.message, target, in_digest=True)
    for emptied in [target for target in project.targets if target.is_topic and not target.digest]:
        _dissolve(pile, project, emptied, on_topics)
    return plan


def _leave_out(view: View, project: Project, gestures: list[Gesture]) -> Plan:
    plan = Plan()
    for card in (one.card for one in gestures if one.verb is Verb.STAR and one.card.action == LEAVE_OUT):
        if target := project.named(card.revision):
            project.discard(target)
        else:
            line = "No topic has that name any more: it was renamed, merged or left out before."
            plan += project.report(view, f"Nothing was left out for {card.folder}", line)
    return plan


def _follow_folders(pile: Pile, project: Project) -> None:
    """The source, or a folder of the owner's, may have been renamed or deleted."""
    topics = pile.view.layout.topics
    for target in list(project.targets):
        was_moved_out = target.placed and target.home == target.path
        if target.home and not was_moved_out and not is_inside(target.home, topics):  # folders.root was changed
            target.home = f"{topics}/{target.name}"
        if target.is_topic and not target.placed:
            target.path = default_path(pile, project, target.name)
        elif folder := pile.view.learned_folder(target.folder):
            target.path = folder.path
        elif not target.is_topic:
            project.remove(target)
        else:
            target.folder = None  # it is to be made anew


def _reshape_digests(pile: Pile, project: Project, gestures: list[Gesture]) -> list[Gesture]:
    """Follows what was done to whole digests, and returns the gestures that are about single messages."""
    singles = []
    for home in dict.fromkeys(gesture.card.home for gesture in gestures):
        own = [gesture for gesture in gestures if gesture.card.home == home]
        topic = next((target for target in project.targets if target.home == home), None)
        carried_to = [gesture.to for gesture in own if gesture.to and gesture.carried]
        new_home = max(carried_to, key=carried_to.count, default=None)
        if topic and _all_cards_were_deleted(pile, topic, own):
            project.discard(topic)
        elif topic and new_home and _can_be_home(pile.view, project, new_home):
            _rehome(pile, project, topic, new_home)
            singles += [gesture for gesture in own if gesture.to != new_home]
        else:
            singles += own
    return singles


def _all_cards_were_deleted(pile: Pile, topic: Target, gestures: list[Gesture]) -> bool:
    deleted = {gesture.message for gesture in gestures if gesture.verb is Verb.DISMISS}
    shown = topic.digest[: pile.view.settings.cards_per_view]
    return bool(deleted) and deleted >= set(shown).intersection(pile.messages)


def _can_be_home(view: View, project: Project, folder: Folder) -> bool:
    if any(target.home == folder.path for target in project.targets):
        return False  # a merge
    if folder.role is Role.ATHENA:
        return is_inside(folder.path, view.layout.topics)
    return folder.role is Role.CLASS and not view.store.places.mail_in([folder], limit=1)


def _rehome(pile: Pile, project: Project, topic: Target, folder: Folder) -> None:
    """Under Athena/Topics the folder names the topic. Elsewhere it is also where the mail will go."""
    topic.home, topic.placed = folder.path, not is_inside(folder.path, pile.view.layout.topics)
    topic.folder = None  # it may have been proposed for one of the owner's
    if topic.placed:
        project.rename(topic, leaf(folder.path))
        topic.path = folder.path
    else:
        project.rename(topic, _topic_name(pile.view, folder))
        topic.path = default_path(pile, project, topic.name)


def _correct(pile: Pile, project: Project, gesture: Gesture) -> Plan:
    message, to, is_topic = gesture.message, gesture.to, gesture.card.kind == TOPIC
    if gesture.verb is Verb.DISMISS:
        project.assign(message, None)
    elif to is None:  # starred, or put back
        if target := project.shown_in(gesture.card.home, pile.view.layout):
            project.assign(message, target, in_digest=is_topic and gesture.verb is Verb.RESTORE)
    elif target := project.shown_in(to.path, pile.view.layout):
        project.assign(message, target, in_digest=is_topic)
    elif is_topic and is_inside(to.path, pile.view.layout.topics):
        project.assign(message, _split_off(pile, project, to, project.holder(message)), in_digest=True)
    elif real := destinations.destination(pile.view, gesture, proposed=None):
        project.assign(message, next((target for target in project.targets if target.path == real.path), None))
        return destinations.moves(
            [place for place in pile.all_places if place.message == message], real, Reason.APPROVED
        )
    return Plan()


def _send_its_like_along(pile: Pile, project: Project, gesture: Gesture, was_in: Target) -> None:
    """A group's card stands for all such mail of its sender. Any other that is dragged stands for its thread."""
    heading = pile.view.store.messages.headings([gesture.message])[gesture.message]
    to = project.holder(gesture.message) or _real_target(pile, project, gesture)
    if to is was_in:
        return
    if claims := was_in.claims_behind(heading):
        project.hand_over(claims, was_in, to)
    elif to:
        shown = set(was_in.digest + was_in.confirmed)  # the owner has left these where they are
        like = set(pile.like(heading, project, was_in)) - shown
        was_in.unshown = [message for message in was_in.unshown if message not in like]
        to.unshown += sorted(like)


def _real_target(pile: Pile, project: Project, gesture: Gesture) -> Target | None:
    folder = pile.view.learned_folder(gesture.to.id) if gesture.to else None
    return project.target_for(folder) if folder and folder != pile.source else None


def _split_off(pile: Pile, project: Project, folder: Folder, earlier: Target | None) -> Target:
    """The owner made a folder under Athena/Topics and dragged cards into it."""
    name = _topic_name(pile.view, folder)
    path, takes_similar = default_path(pile, project, name), earlier is None or earlier.takes_similar
    project.targets.append(Target(name=name, path=path, home=folder.path, takes_similar=takes_similar))
    return project.targets[-1]


def _dissolve(pile: Pile, project: Project, topic: Target, gestures: list[Gesture]) -> None:
    """All its cards were dragged away: what else it had follows them."""
    own = [gesture for gesture in gestures if gesture.card.home == topic.home]
    if topic.is_group and topic.claims and not _were_dragged_together(own):
        topic.digest = pile.one_of_each_sender(topic)  # the owner has not seen these yet
        if topic.digest:
            return
    heirs = chain(
        (project.holder(gesture.message) for gesture in own),
        (_real_target(pile, project, gesture) for gesture in own if topic.claims),
    )
    if heir := next((other for other in heirs if other and other is not topic), None):
        project.merge(topic, into=heir)
    else:
        project.passed_over += topic.senders
        project.remove(topic)


def _were_dragged_together(gestures: list[Gesture]) -> bool:
    dragged_to = {gesture.to for gesture in gestures}
    return len(gestures) > DIGEST_SIZE / 2 and len(dragged_to) == 1 and None not in dragged_to


def _topic_name(view: View, home: Folder) -> str:
    return home.path.removeprefix(f"{view.layout.topics}/")
