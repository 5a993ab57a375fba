"""Topic discovery: one digest on each request, shaped by what the user did with the earlier ones."""

from collections.abc import Collection, Iterator
from itertools import count as counting

import numpy as np

from athenad.domain.cards import Action, Card, Gesture, Kind, Section, Verb
from athenad.domain.folders import ACTIONS, INBOX, SORTABLE, TOPICS, Folder, Role, is_under, leaf
from athenad.model import evolve
from athenad.model.vectors import Space, surroundings, telling_words, topic_name
from athenad.workflows.project import Pile, Project, Target
from athenad.workflows.view import View, action_card, count

SAMPLE = 4000  # a topic too rare to show in this many is too rare for a folder
LARGE_PILE, LARGE_FOLDER = 20, 50
IN_ACTIONS = 20
MORE_HOME = f"{ACTIONS}/Find topics in"
TRIES = 3


def next_topic(pile: Pile, project: Project, taken: Collection[str]) -> Target | None:
    """Adds a digest to the project, or finds that no coherent topic is left."""
    messages = pile.view.store.messages
    rng = np.random.default_rng(project.digests)
    earlier = [target.members for target in project.targets] + project.discarded
    drawn = rng.permutation(pile.messages)[:SAMPLE].tolist()
    features = messages.features([*drawn, *(message for digest in earlier for message in digest)])
    order = [m for m in dict.fromkeys([*drawn, *(m for digest in earlier for m in digest)]) if m in features]
    row = {message: i for i, message in enumerate(order)}
    rows = [[row[message] for message in digest if message in row] for digest in earlier]
    set_aside = [row[message] for message in project.dropped if message in row]
    project.digests += 1
    project.exhausted = True
    if not order:
        return None
    vectors = Space([features[message] for message in order]).vectors
    for _ in range(TRIES):
        digest = evolve.next_digest(vectors, rows, rng, set_aside=set_aside)
        if digest and digest.score >= evolve.COHERENT:
            members = [order[i] for i in digest.rows]
            alike = {order[i] for i in surroundings(vectors, digest.rows)}  # a digest alone may be one thread
            others = [features[message] for message in order if message not in alike]
            words = telling_words(list(messages.features(alike, spelled=True).values()), others, 8)
            subjects = [heading.subject for heading in messages.headings(members).values()]
            name = unused(topic_name(words, subjects), taken)
            project.exhausted = False
            project.targets.append(
                Target(name, default_path(pile.view, pile.source, name), 0, f"{TOPICS}/{name}", members, words=words)
            )
            return project.targets[-1]
    return None


def unused(name: str, taken: Collection[str]) -> str:
    lower = {other.casefold() for other in taken}
    return next(new for n in counting(1) if (new := name if n == 1 else f"{name} {n}").casefold() not in lower)


def default_path(view: View, source: Folder, name: str) -> str:
    # Where every folder is INBOX.something, "under INBOX" is the top level.
    at_top = source.role is Role.ALL_MAIL or (source.path == INBOX and view.store.bag.get("inbox_is_root"))
    return name if at_top else f"{source.path}/{name}"


def reshape(pile: Pile, project: Project, gestures: list[Gesture]) -> list[Gesture]:
    """Follows what was done to whole digests, and returns the gestures that are about single messages."""
    view, singles = pile.view, []
    for home in dict.fromkeys(gesture.card.home for gesture in gestures):
        own = [gesture for gesture in gestures if gesture.card.home == home]
        target = next((target for target in project.targets if target.home == home), None)
        went = [gesture.to for gesture in own if gesture.to and gesture.carried]
        new_home = max(went, key=went.count, default=None)
        dismissed = {gesture.card.message for gesture in own if gesture.verb is Verb.DISMISS}
        if target and dismissed and dismissed >= set(target.digest[: view.config.cards_per_view]) & set(pile.messages):
            project.discard(target)
        elif target and new_home and _can_be_home(view, project, new_home):
            _rehome(view, project, target, new_home)
            singles += [gesture for gesture in own if gesture.to != new_home]
        else:
            singles += own
    return singles


def split_off(view: View, project: Project, folder: Folder) -> Target:
    """The user made a folder under Topics and dragged cards into it."""
    name = folder.path.removeprefix(f"{TOPICS}/")
    project.targets.append(Target(name, default_path(view, view.folders.by_id[project.source], name), 0, folder.path))
    return project.targets[-1]


def offers(view: View, busy: Collection[int]) -> Iterator[Card]:
    def is_large(folder: Folder) -> bool:
        return folder.status.messages >= (LARGE_FOLDER if folder.role is Role.CLASS else LARGE_PILE)

    large = sorted(
        filter(is_large, view.folders.having(*SORTABLE)), key=lambda f: (f.role is Role.CLASS, -f.status.messages)
    )
    about = Section(
        "",
        [
            "Athena shows one topic at a time, as a folder of sample cards under Athena/Topics. Keep the topics "
            "that you like, and it files the matching mail into new folders. Nothing moves until you say so."
        ],
    )
    for rank, folder in enumerate(large[: view.config.cards_per_view]):
        if folder.id not in busy:
            home = ACTIONS if rank < IN_ACTIONS else MORE_HOME
            yield action_card(
                Action.DISCOVER,
                f"Find topics in {folder.path}",
                "find the first topic",
                about,
                folder=folder,
                home=home,
            )


def cards(view: View, project: Project, present: Collection[int]) -> Iterator[Card]:
    source = view.folders.by_id[project.source]
    for target in project.targets:
        about = [
            f"About {count(target.expected)} in {source.path} are like these.",
            f"They would be filed in {target.path}.",
        ]
        about += [f"Telling words: {', '.join(target.words)}."] if target.words else []
        for message in target.digest[: view.config.cards_per_view]:
            if message in present:
                label = f"{leaf(target.name)}{' ✓' if message in target.confirmed else '?'}"
                yield Card(
                    Kind.TOPIC,
                    f"topic:{source.id}:{message}",
                    target.home,
                    label,
                    message,
                    target.path,
                    ref=source.id,
                    star="confirm that it belongs to this topic",
                    sections=[Section("This topic", about)],
                    tips=_HOW.lines,
                )
    if project.digests:
        so_far = [f"{target.name}: about {count(target.expected)}" for target in project.targets if target.home]
        subject = (
            f"No clear topic is left in {source.path}. Look again"
            if project.exhausted
            else f"Find the next topic in {source.path}"
        )
        sections = [Section("Topics so far, under Athena/Topics", so_far)] if so_far else []
        yield action_card(
            Action.NEXT_TOPIC, subject, "find one more topic", *sections, _HOW, folder=source, revision=str(so_far)
        )


_HOW = Section(
    "Shaping a topic",
    [
        "Rename its folder to name it. Move the folder out of Athena to choose its place.",
        "Drag its cards into another topic to merge the two. Delete the folder to discard it.",
        "When the topics look right, star “File the rest” in Athena/Actions.",
    ],
)


def _can_be_home(view: View, project: Project, folder: Folder) -> bool:
    if any(target.home == folder.path for target in project.targets):
        return False  # a merge
    if folder.role is Role.ATHENA:
        return folder.path.startswith(f"{TOPICS}/")
    return folder.role is Role.CLASS and not view.store.places.mail_in([folder], limit=1)


def _rehome(view: View, project: Project, target: Target, folder: Folder) -> None:
    inside = is_under(folder.path, TOPICS)
    name = unused(
        folder.path.removeprefix(f"{TOPICS}/") if inside else leaf(folder.path),
        [t.name for t in project.targets if t is not target],
    )
    project.rename(target, name)
    target.home, target.placed = folder.path, not inside
    target.path = default_path(view, view.folders.by_id[project.source], name) if inside else folder.path
