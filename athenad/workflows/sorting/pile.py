"""The mail that a project sorts, and where each message of it fits."""

import math
from functools import cached_property
from typing import NamedTuple

from athenad.domain.folders import Folder
from athenad.domain.mail import Heading, Place
from athenad.model import partition
from athenad.model.senders import keys_of
from athenad.text.features import Features
from athenad.workflows.common.keeping import free_to_leave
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
        return free_to_leave(self.view, self.source, self.all_places)

    @cached_property
    def messages(self) -> list[int]:
        return list(dict.fromkeys(place.message for place in self.places))

    @cached_property
    def headings(self) -> list[Heading]:
        by_message = self.view.store.messages.headings(self.messages)
        return [by_message[message] for message in self.messages]

    def unclaimed(self, project: Project) -> list[int]:
        """The messages that are from none of the project's lists and machines."""
        claimed = self._by_sender(project)
        return [message for message in self.messages if message not in claimed]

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
        return self.above(project.margin_needed, self.fits(project)) | self._certain(project)

    def forecast(self, project: Project) -> Forecast:
        """The assignment, in bounded time."""
        unplaced = self.unplaced(project)
        scale = math.ceil(len(unplaced) / SAMPLE) if len(unplaced) > COUNTED_EXACTLY else 1
        sampled = self.above(project.margin_needed, self.fits(project, unplaced[::scale]))
        return Forecast(self._certain(project), sampled, scale)

    def above(self, margin_needed: float, fits: Fits) -> Assignment:
        targets, messages, sorting = fits
        fitting = zip(messages, sorting.target.tolist(), sorting.margin.tolist(), strict=True)
        return self._as_the_owner_allows(
            {m: targets[number] for m, number, margin in fitting if margin >= margin_needed and number < len(targets)}
        )

    def features_of(self, messages: list[int]) -> list[Features]:
        """In their order. One that has been forgotten has none."""
        by_message = self.view.store.messages.features(messages)
        return [by_message[message] for message in dict.fromkeys(messages) if message in by_message]

    def _certain(self, project: Project) -> Assignment:
        """By their sender, or because they were shown."""
        dropped, present = set(project.dropped), set(self.messages)
        by_sender = self._by_sender(project)
        assigned = self._as_the_owner_allows({m: to for m, to in by_sender.items() if to and m not in dropped})
        for target in project.targets:
            assigned |= {message: target for message in target.members if message in present}
        return assigned

    def _by_sender(self, project: Project) -> dict[int, Target | None]:
        """None for a sender that was passed over."""
        claims: dict[str, Target | None] = dict.fromkeys(project.passed_over)
        claims |= {key: target for target in project.targets for key in target.senders}
        if not claims:
            return {}
        keys = ((heading.id, key) for heading in self.headings for key in reversed(keys_of(heading)))
        return {message: claims[key] for message, key in keys if key in claims}  # the narrowest comes last

    def _as_the_owner_allows(self, assigned: Assignment) -> Assignment:
        """Nothing goes back to where they took it from, or against a rule of theirs."""
        view, taken_from = self.view, self.view.store.travels.moved_by_owner()
        refused = {m for m in taken_from.keys() & assigned.keys() if view.path(taken_from[m]) == assigned[m].path}
        if view.ruled:
            rules = ((one.id, view.word.rule_for(one)) for one in self.headings if one.id in assigned)
            refused |= {message for message, rule in rules if rule and rule.path != assigned[message].path}
        return {message: target for message, target in assigned.items() if message not in refused}

    def _examples(self, target: Target) -> list[Features]:
        messages = target.members
        if folder := self.view.learned_folder(target.folder):
            messages += [place.message for place in self.view.store.places.mail_in([folder], limit=MAX_FILED_EXAMPLES)]
        return self.features_of(messages)
