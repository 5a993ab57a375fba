"""The mail that a project sorts, and where each message of it fits."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Set
from functools import cached_property
from typing import NamedTuple

from athenad.domain.folders import Folder
from athenad.domain.mail import Heading, Place
from athenad.domain.rules.origins import Origin
from athenad.domain.settings import Mode
from athenad.model.topics import partition
from athenad.model.topics.claims import Claim, keys_of
from athenad.model.topics.evolve import DIGEST_SIZE
from athenad.text.features import Features
from athenad.text.words import series_subject
from athenad.workflows.batches import gate
from athenad.workflows.batches.unread import waiting_to_be_read
from athenad.workflows.sorting.project import Project, Target
from athenad.workflows.view import View

MAX_FILED_EXAMPLES = 200  # the newest in a folder of the owner's
COUNTED_EXACTLY, SAMPLE = 10_000, 4000  # with more to sort, a preview is estimated from a sample

Assignment = dict[int, Target]  # by message


class Fits(NamedTuple):
    targets: list[Target]  # those that take similar mail, and have examples
    messages: list[int]  # those that neither the owner nor their sender has placed
    sorting: partition.Sorting  # for each of them; a target past the end of the list is a discarded topic


class Forecast(NamedTuple):
    certain: Assignment
    sampled: Assignment
    scale: int  # how many messages each of those stands for


class Pile:
    """The source's mail as it is now, which may differ from when the project began."""

    def __init__(self, view: View, source: Folder) -> None:
        self.view, self.source = view, source

    @cached_property
    def all_places(self) -> list[Place]:
        return self.view.store.places.mail_in([self.source])

    @cached_property
    def places(self) -> list[Place]:
        """Of the mail that may be filed. Newest first."""
        return gate.free_to_leave(self.view, self.all_places)

    @cached_property
    def messages(self) -> list[int]:
        return list(self._a_copy_of)

    @cached_property
    def headings(self) -> list[Heading]:
        by_message = self.view.store.messages.headings(self.messages)
        return [by_message[message] for message in self.messages]

    @cached_property
    def waiting_to_be_read(self) -> set[int]:
        return waiting_to_be_read(self.view, self.all_places)

    def spared(self, project: Project) -> Set[int]:
        """A proposal takes whole kinds at a star, so it is as careful in any mode."""
        is_careful = project.is_proposal or self.view.settings.mode is Mode.TIDY
        return self.waiting_to_be_read if is_careful else frozenset()

    def unclaimed(self, project: Project) -> list[int]:
        """The messages that are from none of the project's lists and machines, and that it may take."""
        others = self._by_sender(project).keys() | self.spared(project)
        return [message for message in self.messages if message not in others]

    def unplaced(self, project: Project) -> list[int]:
        placed = set(project.dropped).union(*(target.members for target in project.targets), *project.discarded)
        return [message for message in self.unclaimed(project) if message not in placed]

    def fits(self, project: Project, messages: list[int] | None = None) -> Fits:
        """Of these, or of all that are unplaced."""
        messages = self.unplaced(project) if messages is None else messages
        targets, seeds = [], []
        for target in project.targets:
            if target.takes_similar and (examples := self._examples(target)):
                targets.append(target)
                seeds.append(examples)
        if not targets or not messages:
            return Fits(targets, [], partition.Sorting.empty())
        seeds += filter(None, map(self.features_of, project.discarded))  # a discarded topic keeps its like
        return Fits(targets, messages, partition.sort_pile(self.features_of(messages), seeds))

    def assignment(self, project: Project) -> Assignment:
        """What file-rest would move, and where."""
        return self._by_likeness(project) | self._certain(project)

    def forecast(self, project: Project) -> Forecast:
        """The assignment, in bounded time."""
        unplaced = self.unplaced(project)
        if len(unplaced) <= COUNTED_EXACTLY:
            return Forecast(self._certain(project), self._by_likeness(project), scale=1)
        scale = math.ceil(len(unplaced) / SAMPLE)
        return Forecast(self._certain(project), self._by_likeness(project, unplaced[::scale]), scale)

    def above(self, margin_needed: float, fits: Fits) -> Assignment:
        targets, messages, sorting = fits
        fitting = zip(messages, sorting.target.tolist(), sorting.margin.tolist(), strict=True)
        return self.allowed(
            {m: targets[number] for m, number, margin in fitting if margin >= margin_needed and number < len(targets)}
        )

    def allowed(self, assigned: Assignment, confirmed: Set[int] = frozenset()) -> Assignment:
        """Those that a batch may take to their targets."""
        paths = {self._a_copy_of[m]: target.path for m, target in assigned.items() if m in self._a_copy_of}
        admitted = gate.admitted(self.view, paths, confirmed=confirmed)
        return {place.message: assigned[place.message] for place in admitted}

    def one_of_each_sender(self, group: Target, among: Collection[int] | None = None) -> list[int]:
        """For its digest: the newest message of each of its first senders."""
        newest: dict[str, int] = {}
        for keys, messages in reversed(self._by_keys.items()):
            fit = (one for one in messages if one not in self.waiting_to_be_read and (among is None or one in among))
            if sample := next(fit, None):
                newest |= dict.fromkeys(keys, sample)
        samples: dict[Origin, int] = {}
        for key in filter(newest.__contains__, group.claims):
            samples.setdefault(Claim.from_key(key).origin, newest[key])
        return list(self.allowed(dict.fromkeys(samples.values(), group)))[:DIGEST_SIZE]

    def like(self, heading: Heading, project: Project, target: Target) -> list[int]:
        """What else of its thread or series that target may take: the same subject, but for its numbers."""
        if not (subject := series_subject(heading.subject)):
            return []
        claimed = self._by_sender(project)
        placed = set(project.dropped).union(*(other.members for other in project.targets if other is not target))
        return [
            other.id
            for other in self.headings
            if other.id not in placed and claimed.get(other.id, target) is target
            if series_subject(other.subject) == subject
        ]

    def features_of(self, messages: list[int]) -> list[Features]:
        """In their order. One that has been forgotten has none."""
        by_message = self.view.store.messages.features(messages)
        return [by_message[message] for message in dict.fromkeys(messages) if message in by_message]

    def _by_likeness(self, project: Project, messages: list[int] | None = None) -> Assignment:
        """Of these, or of all. A correspondent's message that fits no topic goes with the rest of theirs."""
        targets = {key: target for target in project.targets for key in target.correspondents}
        free = set(self.unclaimed(project) if messages is None else messages).difference(project.dropped)
        of_correspondents = {message: to for message, to in self._claimed(targets).items() if to and message in free}
        return self.allowed(of_correspondents) | self.above(project.margin_needed, self.fits(project, messages))

    def _certain(self, project: Project) -> Assignment:
        """By their sender, because they were shown, or by the owner's choice."""
        present = set(self.messages)
        free = present.difference(project.dropped, self.spared(project))
        assigned = {m: target for m, target in self._by_sender(project).items() if target and m in free}
        for target in project.targets:
            assigned |= {message: target for message in target.members if message in free}
        confirmed = {m: target for target in project.targets for m in target.confirmed if m in present}
        return self.allowed(assigned | confirmed, confirmed.keys())

    def _by_sender(self, project: Project) -> dict[int, Target | None]:
        """None for a sender that was passed over."""
        claims: dict[str, Target | None] = dict.fromkeys(project.passed_over)
        claims |= {key: target for target in project.targets for key in target.senders}
        return self._claimed(claims)

    def _claimed(self, claims: Mapping[str, Target | None]) -> dict[int, Target | None]:
        claimed: dict[int, Target | None] = {}
        for keys, messages in self._by_keys.items() if claims else ():
            if narrowest := next((key for key in keys if key in claims), None):
                claimed |= dict.fromkeys(messages, claims[narrowest])
        return claimed

    @cached_property
    def _a_copy_of(self) -> dict[int, Place]:
        return {place.message: place for place in self.places}

    @cached_property
    def _by_keys(self) -> dict[tuple[str, ...], list[int]]:
        """Newest first."""
        messages = defaultdict(list)
        for heading in self.headings:
            messages[tuple(keys_of(heading))].append(heading.id)
        return messages

    def _examples(self, target: Target) -> list[Features]:
        messages = target.members
        if folder := self.view.learned_folder(target.folder):
            messages += [place.message for place in self.view.store.places.mail_in([folder], limit=MAX_FILED_EXAMPLES)]
        return self.features_of(messages)
