"""A proposal, discovery or reorganisation under way in one source folder. No mail moves until `file-rest`."""

from collections.abc import Collection
from dataclasses import dataclass, field
from enum import StrEnum

from athenad.domain.cards.layout import Layout
from athenad.domain.folders import Folder, leaf
from athenad.domain.mail import Heading
from athenad.domain.notes import Notes, Owner
from athenad.domain.plan import Plan
from athenad.domain.rules.origins import Origin
from athenad.model.topics import partition
from athenad.model.topics.claims import Claim, keys_of
from athenad.workflows import results
from athenad.workflows.view import View


@dataclass(kw_only=True)
class Target:
    """A topic, which has a `home` and a digest; or a folder of the owner's, which has a `folder`; or both."""

    name: str  # under Topics and Reorganize
    path: str  # where its mail will go
    folder: int | None = None  # that folder, if the owner made it
    home: str | None = None  # where its digest is shown, if it is a topic
    digest: list[int] = field(default_factory=list)  # the messages that are shown
    confirmed: list[int] = field(default_factory=list)  # those that the owner says belong, shown or not
    words: list[str] = field(default_factory=list)
    placed: bool = False  # the owner chose a topic's path, so it no longer follows the source
    expected: int = 0  # how many messages file-rest would move here
    found_at: float = 0  # when athenad came up with it
    unshown: list[int] = field(default_factory=list)  # found with its digest, which had no room for them
    senders: list[str] = field(default_factory=list)  # keys of claims on lists and machines: all such mail goes here
    correspondents: list[str] = field(default_factory=list)  # by key: what no topic takes of their mail goes here
    takes_similar: bool = True  # mail that only resembles its members goes here too
    is_group: bool = False  # of many senders, for each of which a card stands

    @property
    def is_topic(self) -> bool:
        return self.home is not None

    @property
    def members(self) -> list[int]:
        return list(dict.fromkeys(self.digest + self.confirmed + self.unshown))

    @property
    def claims(self) -> list[str]:
        return self.senders + self.correspondents

    def claims_behind(self, card: Heading) -> list[str]:
        """Those that the card of this message stands for. None, if the target is just its list's or sender's."""
        origins = {Claim.from_key(key).origin for key in set(keys_of(card)).intersection(self.claims)}
        is_its_own = not (self.is_group or self.takes_similar) and self._first_origin in origins
        return [] if is_its_own else [key for key in self.claims if Claim.from_key(key).origin in origins]

    @property
    def _first_origin(self) -> Origin | None:
        return Claim.from_key(self.claims[0]).origin if self.claims else None

    def examples_home(self, layout: Layout) -> str:
        return f"{layout.reorganize}/{self.name}"


@dataclass(kw_only=True)
class Example:
    message: int
    target: str  # its name
    margin: float
    would_file: bool
    round: int
    right: bool | None = None  # None until the owner has checked it


@dataclass(frozen=True)
class Previewed:
    source_size: int
    at: float
    kept: int = 0  # messages that stay whatever they resemble
    waiting: int = 0  # unread messages that may matter, and so stay too
    unread: int = 0  # of those that would move
    is_estimate: bool = False


class ProposalStage(StrEnum):
    """What a proposal that is still being worked out does next."""

    SENDERS = "senders"
    TOPICS = "topics"
    CHOICE = "choice"


@dataclass
class Project:
    source: int
    targets: list[Target] = field(default_factory=list)
    examples: list[Example] = field(default_factory=list)
    dropped: list[int] = field(default_factory=list)  # never shown again or filed
    discarded: list[list[int]] = field(default_factory=list)  # digests that the owner did not want
    round: int = 0  # how many rounds of examples have been shown
    digests: int = 0  # how many have been asked for
    exhausted: bool = False  # the last request found no topic
    staying: int = 0  # how many messages file-rest would leave
    previewed: Previewed | None = None  # when `staying` and each target's `expected` were worked out
    is_proposal: bool = False
    stage: ProposalStage | None = None
    passed_over: list[str] = field(default_factory=list)  # the senders that no target has: their mail stays
    lists_waiting: int = 0  # large enough for a folder, but a proposal has only so many

    def saved(self) -> Plan:
        return Plan.noting(PROJECTS.of(self.source), self)

    def report(self, view: View, subject: str, *lines: str) -> Plan:
        return results.report(view, self.result_name, subject, *lines, folder=view.path(self.source))

    @property
    def result_name(self) -> str:
        return f"project:{self.source}"

    @property
    def unchecked(self) -> list[Example]:
        return [example for example in self.examples if example.right is None]

    @property
    def margin_needed(self) -> float:
        """To be filed, going by the examples that the owner has checked."""
        return partition.cut([partition.Checked(e.margin, e.right) for e in self.examples if e.right is not None])

    def named(self, name: str) -> Target | None:
        return next((target for target in self.targets if target.name == name), None)

    def shown_in(self, path: str, layout: Layout) -> Target | None:
        return next((target for target in self.targets if path in (target.home, target.examples_home(layout))), None)

    def holder(self, message: int) -> Target | None:
        return next((target for target in self.targets if message in target.members), None)

    def assign(self, message: int, to: Target | None, *, in_digest: bool = False) -> None:
        """The owner's choice for one message: it belongs to that target, or to none.

        With `in_digest`, a topic that does not show it yet gains a card for it. In any other case it is confirmed.
        """
        for target in self.targets:
            if target is not to:
                target.digest = _without(message, target.digest)
            target.confirmed, target.unshown = _without(message, target.confirmed), _without(message, target.unshown)
        self.dropped = _without(message, self.dropped)
        if to is None:
            self.dropped.append(message)
        elif in_digest and to.is_topic and message not in to.digest:
            to.digest.append(message)
        else:
            to.confirmed.append(message)
        for example in self.examples:
            if example.message == message:
                example.right = to is not None and to.name == example.target

    def rename(self, target: Target, wanted: str) -> None:
        name = unused_name(wanted, [other.name for other in self.targets if other is not target])
        for example in self.examples:
            if example.target == target.name:
                example.target = name
        target.name = name

    def discard(self, target: Target) -> None:
        """Mail like it is neither offered again nor filed."""
        if target.takes_similar:
            self.discarded.append(target.members)
        self.passed_over += target.senders
        self.remove(target)

    def merge(self, target: Target, into: Target) -> None:
        """All but its digest, which has been dealt with card by card."""
        into.confirmed += [message for message in target.confirmed if message not in into.confirmed]
        into.unshown += target.unshown
        into.senders += target.senders
        into.correspondents += target.correspondents
        into.takes_similar |= target.takes_similar
        into.is_group |= target.is_group
        self.remove(target)

    def hand_over(self, keys: Collection[str], source: Target, to: Target | None) -> None:
        """Those claims of the source go to another target, or their mail stays."""
        senders = [key for key in source.senders if key in keys]
        correspondents = [key for key in source.correspondents if key in keys]
        source.senders = [key for key in source.senders if key not in keys]
        source.correspondents = [key for key in source.correspondents if key not in keys]
        (to.senders if to else self.passed_over).extend(senders)
        if to:
            to.correspondents += correspondents

    def target_for(self, folder: Folder) -> Target:
        """One that is made here takes only what it is given."""
        if target := next((target for target in self.targets if target.path == folder.path), None):
            return target
        name = unused_name(leaf(folder.path), [target.name for target in self.targets])
        self.targets.append(Target(name=name, path=folder.path, folder=folder.id, takes_similar=False))
        return self.targets[-1]

    def remove(self, target: Target) -> None:
        self.targets.remove(target)
        self.examples = [e for e in self.examples if e.target != target.name or e.right is not None]


PROJECTS = Notes[int, Project]("project", Project, Owner.FOLDER_HISTORY)


def projects(view: View) -> dict[int, Project]:
    """By source. Each call gives fresh copies, which the caller may change."""
    return {source: one for source, one in view.store.notes.all(PROJECTS).items() if source in view.folders.by_id}


def unused_name(wanted: str, taken: Collection[str]) -> str:
    """Garden, else Garden 2, and so on."""
    lower_case = {name.casefold() for name in taken}
    name, number = wanted, 1
    while name.casefold() in lower_case:
        number += 1
        name = f"{wanted} {number}"
    return name


def _without(message: int, messages: list[int]) -> list[int]:
    return [other for other in messages if other != message]
