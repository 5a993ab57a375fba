"""A discovery or reorganisation under way in one source folder. No mail moves until `file-rest`."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Self

from athenad.domain.folders import Folder, Role
from athenad.domain.mail import Place
from athenad.domain.plan import Plan
from athenad.model import partition
from athenad.text.features import Features
from athenad.workflows.view import View


@dataclass
class Target:
    """A topic, or one of the user's new folders."""

    name: str  # under Athena/Topics and Athena/Reorganize
    path: str  # where its mail will go
    folder: int = 0  # that folder, if the user made it
    home: str = ""  # where its digest is shown; a user's folder has none
    digest: list[int] = field(default_factory=list)
    confirmed: list[int] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    placed: bool = False  # the user chose its path
    expected: int = 0  # how many messages file-rest would move here

    @property
    def members(self) -> list[int]:
        return list(dict.fromkeys(self.digest + self.confirmed))


@dataclass
class Example:
    message: int
    target: str  # its name
    margin: float
    would_file: bool
    round: int
    right: bool | None = None  # None until the user has checked it


@dataclass
class Project:
    source: int
    targets: list[Target] = field(default_factory=list)
    examples: list[Example] = field(default_factory=list)
    dropped: list[int] = field(default_factory=list)  # never shown again or filed
    discarded: list[list[int]] = field(default_factory=list)  # digests that the user did not want
    round: int = 0
    digests: int = 0
    exhausted: bool = False
    staying: int = 0
    previewed: list[float] = field(default_factory=list)  # the source's size and the time, at the last preview

    @classmethod
    def load(cls, stored: dict[str, Any]) -> Self:
        parts: dict[str, Any] = {
            "targets": [Target(**t) for t in stored["targets"]],
            "examples": [Example(**e) for e in stored["examples"]],
        }
        return cls(**stored | parts)

    def saved(self) -> Plan:
        return Plan(bag={f"project:{self.source}": asdict(self)})

    def named(self, name: str) -> Target | None:
        return next((target for target in self.targets if target.name == name), None)

    def holder(self, message: int) -> Target | None:
        return next((target for target in self.targets if message in target.members), None)

    def assign(self, message: int, to: Target | None, shown: bool = False) -> None:
        """The user's word on one message: it belongs to that target, or to none."""
        for target in self.targets:
            target.digest = [m for m in target.digest if m != message or target is to]
            target.confirmed = [m for m in target.confirmed if m != message]
        self.dropped = [m for m in self.dropped if m != message]
        if to is None:
            self.dropped.append(message)
        elif shown and to.home and message not in to.digest:
            to.digest.append(message)
        else:
            to.confirmed.append(message)
        for example in self.examples:
            if example.message == message:
                example.right = to is not None and to.name == example.target

    def rename(self, target: Target, name: str) -> None:
        for example in self.examples:
            example.target = name if example.target == target.name else example.target
        target.name = name

    def discard(self, target: Target) -> None:
        self.discarded.append(target.members)
        self.remove(target)

    def remove(self, target: Target) -> None:
        self.targets.remove(target)
        self.examples = [e for e in self.examples if e.target != target.name or e.right is not None]


def projects(view: View) -> dict[int, Project]:
    stored = view.store.bag.under("project").values()
    return {one["source"]: Project.load(one) for one in stored if one["source"] in view.folders.by_id}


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

    def sort(self, project: Project) -> tuple[list[Target], list[int], partition.Sorting]:
        """The targets that have examples, the messages that the user has not placed, and where those fit."""
        examples = [(target, self._examples(target)) for target in project.targets]
        targets = [target for target, own in examples if own]
        placed = {*project.dropped, *(message for target in project.targets for message in target.members)}
        unwanted = [list(self.view.store.messages.features(digest).values()) for digest in project.discarded]
        placed.update(message for digest in project.discarded for message in digest)
        rest = [message for message in self.messages if message not in placed] if targets else []
        if not rest:
            return targets, [], partition.Sorting.empty()
        seeds = [own for _, own in examples if own] + list(filter(None, unwanted))  # a discarded topic keeps its like
        return targets, rest, partition.sort_pile([self.features[message] for message in rest], seeds)

    def assignment(self, project: Project) -> dict[int, Target]:
        """What file-rest would move, and where."""
        targets, rest, sorting = self.sort(project)
        cut = partition.cut(checked(project))
        fits = zip(rest, sorting.target.tolist(), sorting.margin.tolist(), strict=True)
        present = set(self.messages)
        taken_from = self.view.store.travels.moved_by_owner()  # what the user took out of a target stays out
        guessed = {m: targets[i] for m, i, margin in fits if margin >= cut and i < len(targets)}
        guessed = {m: target for m, target in guessed.items() if self.view.path(taken_from.get(m, 0)) != target.path}
        return guessed | {m: target for target in project.targets for m in target.members if m in present}

    def _examples(self, target: Target) -> list[Features]:
        folder = self.view.folders.by_id.get(target.folder)
        filed = self.view.store.places.mail_in([folder], limit=200) if folder and folder.role is Role.CLASS else []
        return list(self.view.store.messages.features([*target.members, *(place.message for place in filed)]).values())


def checked(project: Project) -> list[partition.Checked]:
    return [partition.Checked(e.margin, e.right) for e in project.examples if e.right is not None]
