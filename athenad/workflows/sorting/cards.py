"""The cards that show a project and steer it."""

from collections import Counter
from collections.abc import Iterator

from athenad.domain.cards import Card, Hint, Section
from athenad.domain.folders import Folder, leaf
from athenad.domain.wording import count
from athenad.workflows.batches import gate
from athenad.workflows.batches.offers import samples
from athenad.workflows.common.cards import ACTION_KIND, DELETE, action_card, star_to
from athenad.workflows.sorting import reorganize
from athenad.workflows.sorting.project import Example, Project, Target
from athenad.workflows.sorting.reorganize import Accuracy
from athenad.workflows.view import View

TOPIC, EXAMPLE = "topic", "example"
NEXT_TOPIC, NEXT_ROUND, FILE_REST, CANCEL = "next-topic", "next-round", "file-rest", "cancel"
LEAVE_OUT = "leave-out"  # the `revision` of such a card is its target's name

_DOUBTFUL = Section.untitled("This is only a guess, shown because your answer teaches Athena the most.")
_CORRECTING = (
    Hint("Move it", "to the topic, or the folder of yours, where the message belongs."),
    Hint(DELETE, "to leave the message out. The message itself is not deleted."),
)
_REGROUPING = (
    Hint("Move it", "to the topic, or the folder of yours, where all such mail of its list or sender belongs."),
    Hint(DELETE, "to leave out all such mail of its list or sender. None of it is deleted."),
)
_FILING = star_to("move the mail, making any new folder; one card then undoes it all")


def of_project(view: View, project: Project) -> Iterator[Card]:
    """Those that steer it are written first: many samples take a while."""
    source, present = view.folders.by_id[project.source], _still_in_source(view, project)
    waiting = [example for example in project.unchecked if example.message in present]
    accuracy = reorganize.accuracy(project)
    about = Section.untitled("The topics and examples are forgotten. No mail moves.")
    yield action_card(
        view, CANCEL, f"Stop sorting {source.path}", sections=[about], hints=[star_to("stop")], folder=source
    )
    if project.stage:
        return
    if project.digests:
        yield _next_topic_card(view, source, project)
    if any(target.takes_similar for target in project.targets):
        yield _next_round_card(view, source, project, accuracy, examples_wait=bool(waiting))
    if project.targets:
        yield (
            _proposal_card(view, source, project)
            if project.is_proposal
            else _file_rest_card(view, source, project, accuracy)
        )

    yield from (_leave_out_card(view, source, topic) for topic in project.targets if topic.is_topic)
    for topic in project.targets:
        shown = [message for message in topic.digest[: view.settings.cards_per_view] if message in present]
        yield from _topic_cards(view, source, project, topic, shown)
    for example in waiting:
        if target := project.named(example.target):
            yield _example_card(view, source, project, target, example)


def _still_in_source(view: View, project: Project) -> set[int]:
    """And free to leave it."""
    shown = [example.message for example in project.examples]
    shown += [message for target in project.targets for message in target.digest]
    copies = (place for own in view.store.places.of(shown).values() for place in own if place.folder == project.source)
    return {place.message for place in gate.free_to_leave(view, copies)}


def _topic_cards(view: View, source: Folder, project: Project, topic: Target, messages: list[int]) -> Iterator[Card]:
    if topic.home is None:
        return
    if topic.takes_similar:
        about = [f"About {count(topic.expected)} in {source.path} are like these."]
    elif topic.is_group:
        about = [f"{count(topic.expected)} in {source.path} are of the same kind as these. Each card is one sender's."]
    else:
        about = [f"{count(topic.expected)} in {source.path} are from the same lists or senders as these."]
    about.append(f"They would be filed in {topic.path}.")
    if topic.words:
        about.append(f"Telling words: {', '.join(topic.words)}.")
    headings = view.store.messages.headings(messages if topic.claims else ())
    for message in messages:
        is_for_its_sender = message in headings and bool(topic.claims_behind(headings[message]))
        yield Card(
            kind=TOPIC,
            key=f"{TOPIC}:{source.id}:{message}",
            home=topic.home,
            subject=f"{leaf(topic.name)} ✓" if message in topic.confirmed else f"{leaf(topic.name)}?",
            message=message,
            folder=topic.path,
            ref=source.id,
            title="Does this message belong to this topic?",
            sections=[Section("This topic", about)],
            hints=[
                star_to("confirm that it belongs to this topic"),
                *(_REGROUPING if is_for_its_sender else _CORRECTING),
            ],
            tips=_shaping(view, project).lines,
        )


def _leave_out_card(view: View, source: Folder, topic: Target) -> Card:
    """Not among the topic's samples, all of which the owner may star at once."""
    about = f"Then nothing is filed in {topic.path}. Its mail stays in {source.path}"
    about += ", unless it fits another of the folders, such as People." if topic.takes_similar else "."
    return Card(
        kind=ACTION_KIND,
        key=f"{LEAVE_OUT}:{source.id}:{topic.name}",
        home=_home_of_leaving_out(view),
        subject=f"Leave out {topic.path}",
        folder=topic.path,
        action=LEAVE_OUT,
        ref=source.id,
        revision=topic.name,
        sections=[Section.untitled(about)],
        hints=[star_to(f"leave {topic.path} out")],
    )


def _home_of_leaving_out(view: View) -> str:
    return view.layout.topics if view.parents_hold_mail else view.home_for_more_actions("Leave out")


def _example_card(view: View, source: Folder, project: Project, target: Target, example: Example) -> Card:
    return Card(
        kind=EXAMPLE,
        key=f"{EXAMPLE}:{source.id}:{example.message}",
        home=target.examples_home(view.layout),
        subject=f"{target.path}?" if example.would_file else f"Perhaps {target.path}?",
        message=example.message,
        folder=target.path,
        ref=source.id,
        title=f"File this in {target.path}?",
        sections=[] if example.would_file else [_DOUBTFUL],
        hints=[star_to(f"confirm that it belongs in {target.path}"), *_CORRECTING],
        tips=_checking(view, project).lines,
    )


def _next_topic_card(view: View, source: Folder, project: Project) -> Card:
    so_far = [f"{topic.name}: about {count(topic.expected)}" for topic in project.targets if topic.home]
    if project.exhausted:
        subject = f"No clear topic is left in {source.path}. Look again"
    else:
        subject = f"Find the next topic in {source.path}"
    sections = [Section(f"Topics so far, under {view.layout.topics}", so_far), _shaping(view, project)]
    hints = [star_to("find one more topic")]
    return action_card(view, NEXT_TOPIC, subject, sections=sections, hints=hints, folder=source, revision=str(so_far))


def _next_round_card(view: View, source: Folder, project: Project, accuracy: Accuracy, *, examples_wait: bool) -> Card:
    check = "Check more examples" if project.round else "Check some examples"
    if examples_wait:
        effect = f"confirm the examples still in {view.layout.reorganize}, and show more"
    else:
        effect = f"show examples in {view.layout.reorganize}"
    return action_card(
        view,
        NEXT_ROUND,
        f"{source.path}: accurate enough. {check} anyway" if accuracy.is_enough else f"{check} from {source.path}",
        sections=[Section("How it is doing", accuracy.lines), _checking(view, project)],
        hints=[star_to(effect)],
        folder=source,
        revision=str((accuracy.lines, effect)),
    )


def _file_rest_card(view: View, source: Folder, project: Project, accuracy: Accuracy) -> Card:
    counts = [f"{target.path}: {count(target.expected)}" for target in project.targets]
    counts += what_stays(source, project)
    return action_card(
        view,
        FILE_REST,
        f"File the rest of {source.path}: {total_to_move(project)}",
        sections=[Section("What would move", counts), Section("How it is doing", accuracy.lines)],
        hints=[_FILING],
        folder=source,
        revision=str((counts, accuracy.lines)),
        promise=_expected(project),
    )


def _proposal_card(view: View, source: Folder, project: Project) -> Card:
    folders, staying = folder_sections(view, project), what_stays(source, project)
    unread = project.previewed.unread if project.previewed else 0
    opening = Section.untitled(
        f"Nothing has moved yet. Star this card to file {total_to_move(project)} as below"
        + (f", {unread:,} of them unread." if unread else "."),
        f"To change something first, look under {view.layout.topics}: each has a folder of sample cards there.",
    )
    return action_card(
        view,
        FILE_REST,
        f"Proposal for {source.path}: {count(len(folders), 'folder')}, {total_to_move(project)}. Star to file",
        sections=[opening, *folders, Section("What stays", staying), _shaping(view, project)],
        hints=[_FILING],
        folder=source,
        revision=str(([section.title for section in folders], staying)),
        promise=_expected(project),
    )


def _expected(project: Project) -> Counter[str]:
    """By path."""
    return sum((Counter({target.path: target.expected}) for target in project.targets), Counter[str]())


def _shaping(view: View, project: Project) -> Section:
    lines = [
        f"To do without one, star its “Leave out” card in {_home_of_leaving_out(view)}.",
        "Drag its cards into another topic to merge the two, or into a folder of yours to file it there.",
        "You can rename its folder now or after filing, if your client can. Roundcube does it under Settings, Folders.",
        f"When the topics look right, star “{_name_of_file_rest(project)}” in {view.layout.actions}.",
    ]
    return Section("Shaping a topic", lines)


def _name_of_file_rest(project: Project) -> str:
    return "Proposal" if project.is_proposal else "File the rest"


def _checking(view: View, project: Project) -> Section:
    lines = [
        "An example that you leave counts as right. Drag a wrong one to its folder, or delete it if none fits.",
        f"Then star “Check more examples” or “{_name_of_file_rest(project)}” in {view.layout.actions}.",
    ]
    return Section("Checking examples", lines)


def total_to_move(project: Project) -> str:
    moving = count(sum(target.expected for target in project.targets))
    return f"about {moving}" if project.previewed and project.previewed.is_estimate else moving


def folder_sections(view: View, project: Project) -> list[Section]:
    """Each with its count and some of its mail."""
    sections = []
    for target in project.targets:
        remark = " (your folder)" if target.folder else ""
        lines = samples(view, target.digest) or ["The mail like that whose cards you moved there."]
        sections.append(Section(f"{target.path}: {count(target.expected)}{remark}", lines))
    return sections


def what_stays(source: Folder, project: Project) -> list[str]:
    lines = []
    if project.staying:
        lines.append(f"Left in {source.path}, as they resemble none of these: {count(project.staying)}")
    if project.previewed and project.previewed.kept:
        why = "as they are dismissed, starred, held or in stay_in_inbox"
        lines.append(f"Kept in {source.path}, {why}: {count(project.previewed.kept)}")
    if project.previewed and project.previewed.waiting:
        why = "as they are unread and may need you"
        lines.append(f"Kept in {source.path}, {why}: {count(project.previewed.waiting)}")
    if project.lists_waiting:
        lines.append(
            f"No room for {count(project.lists_waiting, 'smaller folder')}. Propose again once these are filed."
        )
    return lines
