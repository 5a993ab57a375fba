"""The mail that a project sorts, and where each message of it fits."""

from functools import cached_property
from typing import NamedTuple

from athenad.domain.folders import Folder
from athenad.domain.mail import Place
from athenad.model import partition
from athenad.text.features import Features
from athenad.workflows.sorting.project import Project, Target
from athenad.workflows.view import View

MAX_FILED_EXAMPLES = 200  # the newest in a folder of the owner's


class Fits(NamedTuple):
    targets: list[Target]  # those that have examples
    messages: list[int]  # those that the owner has not placed
    sorting: partition.Sorting  # for each of them; a target past the end of the list is a discarded topic


class Pile:
    """The source's mail as it is now, which may differ from when the project began."""

    def __init__(self, view: View, source: Folder) -> None:
        self.view, self.source = view, source

    @cached_property
    def places(self) -> list[Place]:
        return self.view.store.places.mail_in([self.source])

    @cached_property
    def messages(self) -> list[int]:
        return list(dict.fromkeys(place.message for place in self.places))

    @cached_property
    def features(self) -> dict[int, Features]:
        return self.view.store.messages.features(self.messages)

    def fits(self, project: Project) -> Fits:
        targets, seeds = [], []
        for target in project.targets:
            if examples := self._examples(target):
                targets.append(target)
                seeds.append(examples)
        placed = set(project.dropped).union(*(target.members for target in project.targets), *project.discarded)
        rest = [message for message in self.messages if message not in placed]
        if not targets or not rest:
            return Fits(targets, [], partition.Sorting.empty())
        seeds += filter(None, map(self._features_of, project.discarded))  # a discarded topic keeps its like
        return Fits(targets, rest, partition.sort_pile([self.features[message] for message in rest], seeds))

    def assignment(self, project: Project) -> dict[int, Target]:
        """What file-rest would move, and where."""
        targets, messages, sorting = self.fits(project)
        margin_needed, taken_from = project.margin_needed, self.view.store.travels.moved_by_owner()
        assigned = {}
        for message, number, margin in zip(messages, sorting.target.tolist(), sorting.margin.tolist(), strict=True):
            if margin < margin_needed or number >= len(targets):
                continue
            owner_took_it_out = self.view.path(taken_from.get(message)) == targets[number].path
            if not owner_took_it_out:
                assigned[message] = targets[number]
        present = set(self.messages)
        for target in project.targets:
            assigned |= {message: target for message in target.members if message in present}
        return assigned

    def _examples(self, target: Target) -> list[Features]:
        messages = target.members
        if folder := self.view.learned_folder(target.folder):
            messages += [place.message for place in self.view.store.places.mail_in([folder], limit=MAX_FILED_EXAMPLES)]
        return self._features_of(messages)

    def _features_of(self, messages: list[int]) -> list[Features]:
        return list(self.view.store.messages.features(messages).values())
