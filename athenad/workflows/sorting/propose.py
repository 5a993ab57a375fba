"""Proposes up to 15 folders for a pile at once: for its lists and kinds of mail, then for people and their topics.

It takes one stage at a pass, so that new mail is filed meanwhile.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

from athenad.domain.folders import Folder, folded, leaf, parent
from athenad.domain.kinds import MailKind
from athenad.domain.mail import ANSWERED, Heading
from athenad.domain.plan import Plan
from athenad.domain.shared_notes import OWN_ADDRESSES
from athenad.model.topics import senders
from athenad.model.topics.claims import Claim, keys_of
from athenad.model.topics.evolve import DIGEST_SIZE
from athenad.model.topics.naming import Namer
from athenad.model.topics.sender_folders import Gathered, enough_for_a_folder, gather
from athenad.model.topics.senders import Stream
from athenad.text.words import thread_subject
from athenad.workflows.sorting import discover, file_rest
from athenad.workflows.sorting.existing import Existing
from athenad.workflows.sorting.pile import Pile
from athenad.workflows.sorting.project import Project, ProposalStage, Target, projects

MAX_FOLDERS = 15
FOR_SENDERS = 12  # of those. The others go to whatever is largest, which may be a topic
SPARE_TOPICS = 5  # found beyond the room that there is, so that the largest can be chosen
JUDGED = 1000  # a sample, to see which of the owner's folders have mail in the pile
MAY_LACK_A_KIND = 0.05  # of the pile, which then stays where it is

WHY_IT_WAITS = "Athena is reading your mail again after an upgrade, to tell its kinds apart."
WHY_NONE = "There is no busy list and too little of any kind, and the mail has too little in common to make a folder."


def start(project: Project) -> None:
    project.is_proposal, project.stage = True, ProposalStage.SENDERS


def waits_for_kinds(pile: Pile) -> bool:
    """After an upgrade, mail has no kind until it has been read again."""
    if not pile.view.store.messages.has_outdated():
        return False
    return sum(heading.nature is None for heading in pile.headings) > MAY_LACK_A_KIND * len(pile.headings)


def complete(pile: Pile, project: Project) -> None:
    """All at once, for a terminal."""
    start(project)
    while project.stage:
        advance(pile, project)


def advance(pile: Pile, project: Project) -> None:
    if project.stage is ProposalStage.SENDERS:
        _add_senders(pile, project)
        project.stage = ProposalStage.TOPICS
    elif project.stage is ProposalStage.TOPICS:
        _add_folders_by_content(pile, project)
        _add_topics(pile, project)
        project.stage = ProposalStage.CHOICE
    else:
        _choose(pile, project)
        project.stage = None


def advance_and_report(pile: Pile, project: Project) -> Plan:
    if waits_for_kinds(pile):
        return Plan()
    advance(pile, project)
    if project.stage or project.targets:
        return project.saved() + Plan(more=True)
    report = project.report(pile.view, f"No folders to propose for {pile.source.path}", WHY_NONE)
    return file_rest.finish(pile.view, project) + report


def _add_senders(pile: Pile, project: Project) -> None:
    found = senders.find(
        [heading for heading in pile.headings if heading.nature],
        answered={place.message for place in pile.places if place.flags & ANSWERED},
        own_addresses=pile.view.store.notes.get(OWN_ADDRESSES) or (),
    )
    existing, namer = Existing(pile.view, pile.source), Namer(pile.headings, found.shared_domains)
    by_folder = defaultdict(list)
    for stream in (*found.streams, *found.correspondents):
        by_folder[existing.for_stream(stream, namer)].append(stream)
    unfiled = by_folder.pop(None, [])
    for folder, streams in by_folder.items():
        assert folder
        _take(pile, _target_in(pile, project, folder), streams)

    size = sum(map(len, found.streams))
    for gathered in gather(unfiled, found.shared_domains, namer, enough=enough_for_a_folder(size)):
        folder = _owners_folder(existing, gathered)
        if folder or gathered.kind is None or gathered.size >= enough_for_a_folder(size, of_a_kind=True):
            target = _target_in(pile, project, folder) if folder else _new_target(pile, project, gathered.name)
            target.is_group |= gathered.is_group
            _take(pile, target, gathered.streams)

    claimed = {key for target in project.targets for key in target.senders}
    project.passed_over += [key for stream in found.streams for key in stream.keys if key not in claimed]
    project.dropped += [heading.id for heading in pile.headings if heading.nature is None]
    for target in _by_precedence(project.targets)[MAX_FOLDERS:]:
        _leave_out(project, target)


def _owners_folder(existing: Existing, gathered: Gathered) -> Folder | None:
    if gathered.kind:
        return existing.for_kind(gathered.kind)
    if gathered.streams[0].kind is not MailKind.LIST:  # anyone can take a name
        return None
    tracker = parent(gathered.name)
    folder = existing.named(tracker or gathered.name)
    is_only_a_parent = tracker and folder and not folder.status.messages
    return None if is_only_a_parent else folder


def _add_folders_by_content(pile: Pile, project: Project) -> None:
    """The owner's folders for people's mail. Their own mail shows what else is like it."""
    if not pile.view.model.knows_enough:
        return
    unclaimed = pile.unclaimed(project)
    scale = max(1, math.ceil(len(unclaimed) / JUDGED))
    for folder, sure in Existing(pile.view, pile.source).sure_of(unclaimed[::scale]).items():
        if scale * len(sure) >= enough_for_a_folder(len(pile.messages)):
            _join(pile, _target_in(pile, project, folder), sure)


def _add_topics(pile: Pile, project: Project) -> None:
    room = MAX_FOLDERS - min(FOR_SENDERS, sum(bool(target.senders) for target in project.targets))
    existing, by_name = Existing(pile.view, pile.source), {folded(one.name): one for one in project.targets}
    for topic in islice(discover.topics(pile, project), room + SPARE_TOPICS):
        name = topic.name or ("" if _is_a_correspondents(pile, project, topic.digest) else topic.writer)
        folder = existing.for_digest(topic.digest) or existing.named(name or topic.writer)
        if folder is None and not name:  # such mail shares only a signature or a disclaimer
            project.discarded.append(topic.digest)
            continue
        if folder is None and folded(name) not in by_name:  # else it is more of the same
            by_name[folded(name)] = _new_target(pile, project, name)
        target = _target_in(pile, project, folder) if folder else by_name[folded(name)]
        target.words = target.words or topic.words
        _join(pile, target, topic.digest)


def _is_a_correspondents(pile: Pile, project: Project, digest: Sequence[int]) -> bool:
    keys = {key for target in project.targets for key in target.correspondents}
    headings = pile.view.store.messages.headings(digest).values()
    return any(keys.intersection(keys_of(heading)) for heading in headings)


def _choose(pile: Pile, project: Project) -> None:
    """Kinds, lists, machines and People first, and then the largest."""
    for_the_rest = [target for target in project.targets if target.correspondents and not target.takes_similar]
    for target in for_the_rest:  # its samples were chosen before the topics were known
        target.digest = []
    _sort_by_size(pile, project)
    worthwhile = [target for target in project.targets if target.expected >= _worth_a_folder(pile, target)]
    first = _by_precedence([target for target in worthwhile if target.senders])[:FOR_SENDERS]
    first += [target for target in worthwhile if target.correspondents and not target.senders]
    chosen = (first + [target for target in worthwhile if target not in first])[:MAX_FOLDERS]
    for target in [target for target in project.targets if target not in chosen]:
        _leave_out(project, target)
    _show_what_no_topic_takes(pile, project, [target for target in for_the_rest if target in chosen])
    _sort_by_size(pile, project)  # the counts change a little without the others


def _worth_a_folder(pile: Pile, target: Target) -> float:
    """In messages. Lists and machines have been weighed already."""
    if target.senders or target.folder:
        return 1
    return enough_for_a_folder(len(pile.messages), of_a_kind=bool(target.correspondents))


def _by_precedence(targets: Sequence[Target]) -> list[Target]:
    """However many lists there are, receipts and bookings get their folders."""
    return sorted(targets, key=lambda target: (not target.is_group, -target.expected))


def _show_what_no_topic_takes(pile: Pile, project: Project, targets: Sequence[Target]) -> None:
    if not targets:
        return
    certain, sampled, _ = pile.forecast(project)
    for target in targets:
        its_own = {message for message, to in (sampled | certain).items() if to is target}
        target.digest = pile.one_of_each_sender(target, among=its_own) or pile.one_of_each_sender(target)


def _sort_by_size(pile: Pile, project: Project) -> None:
    file_rest.preview(pile, project)
    project.targets.sort(key=lambda target: -target.expected)


def _leave_out(project: Project, target: Target) -> None:
    project.lists_waiting += bool(target.senders and target.expected)
    project.discard(target)


def _new_target(pile: Pile, project: Project, name: str) -> Target:
    """It takes nothing yet. If a proposal for another pile has one of this name, they share the folder."""
    under_way = projects(pile.view) | {project.source: project}
    target = discover.add_topic(pile, project, name, discover.names_in_use(pile.view, under_way), digest=[])
    target.takes_similar = False
    others = (
        one for other in under_way.values() if other is not project and other.is_proposal for one in other.targets
    )
    if namesake := next((one for one in others if one.name == name), None):
        target.path, target.placed = namesake.path, True
    return target


def _target_in(pile: Pile, project: Project, folder: Folder) -> Target:
    """A topic that is placed in a folder of the owner's."""
    if target := next((target for target in project.targets if target.folder == folder.id), None):
        return target
    under_way = projects(pile.view) | {project.source: project}
    taken = [target.name for other in under_way.values() for target in other.targets]
    target = discover.add_topic(pile, project, leaf(folder.path), taken, digest=[])
    target.path, target.folder, target.placed, target.takes_similar = folder.path, folder.id, True, False
    return target


def _take(pile: Pile, target: Target, streams: Sequence[Stream]) -> None:
    for stream in sorted(streams, key=len, reverse=True):
        (target.correspondents if stream.kind is MailKind.PERSON else target.senders).extend(stream.keys)
    mail = [heading for stream in streams for heading in stream.mail if heading.id not in pile.waiting_to_be_read]
    allowed = pile.allowed(dict.fromkeys((heading.id for heading in mail), target))
    target.expected += len(allowed)
    target.is_group |= len({Claim.from_key(key).origin for key in target.claims}) > 1 and target.folder is not None
    if target.is_group:
        target.digest = pile.one_of_each_sender(target)
    else:
        target.digest = [*target.digest, *_samples([one for one in mail if one.id in allowed])][:DIGEST_SIZE]


def _join(pile: Pile, target: Target, messages: Sequence[int]) -> None:
    new = list(pile.allowed({message: target for message in messages if message not in target.members}))
    room = DIGEST_SIZE - len(target.digest)
    target.digest += new[:room]
    target.unshown += new[room:]
    target.takes_similar = True


def _samples(mail: Sequence[Heading]) -> list[int]:
    """From the newest to the oldest, and of different threads if there are enough."""
    spread = mail[:: max(1, len(mail) // (4 * DIGEST_SIZE))]
    by_thread = {thread_subject(heading.subject): heading for heading in spread}
    distinct = list(by_thread.values()) if len(by_thread) >= DIGEST_SIZE else spread
    return [heading.id for heading in distinct[:: max(1, len(distinct) // DIGEST_SIZE)][:DIGEST_SIZE]]
