"""The rules, stops and holds that the owner has written or taught. They outrank what the model infers."""

import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from athenad.domain.folders import RULE_TARGETS, Folder, Folders
from athenad.domain.folders.roles import WHY_NOT_LEARNED
from athenad.domain.kinds import BROADCASTS, TRANSACTIONS, MailKind
from athenad.domain.mail import Heading
from athenad.domain.notes import Notes
from athenad.domain.rules import named_folders
from athenad.domain.rules.conversations import Conversation
from athenad.domain.rules.origins import Origin, OriginKind
from athenad.domain.settings import WrittenRule
from athenad.domain.wording import day


@dataclass(frozen=True)
class Hold:
    """A sender's mail was dragged back to the inbox."""

    at: float
    list_id: str = ""  # of a newsletter or a quiet list, whose next mail may come from another address


class Effect(StrEnum):
    NONE = "none"  # one correction is an accident
    RULE = "rule"
    STOP = "stop"  # the old guesses are no longer sure


class Scope(StrEnum):
    """One address sends offers and receipts, so what the owner did with the one says nothing of the other."""

    ALL = "all"
    NO_TRANSACTIONS = "no transactions"
    NO_BROADCASTS = "no broadcasts"

    @classmethod
    def of(cls, corrected: Heading) -> "Scope":
        """Not for a newsletter, of which an issue on money may read like a bill."""
        if corrected.has_a_clear_kind and corrected.kind in TRANSACTIONS:
            return cls.NO_BROADCASTS
        return cls.NO_TRANSACTIONS if corrected.kind in (MailKind.OFFER, MailKind.SOCIAL) else cls.ALL

    def covers(self, heading: Heading) -> bool:
        left_out = {Scope.NO_TRANSACTIONS: TRANSACTIONS, Scope.NO_BROADCASTS: BROADCASTS}.get(self, frozenset())
        return heading.kind not in left_out

    @property
    def exception(self) -> str:
        """To follow a folder's name."""
        kinds = {Scope.NO_TRANSACTIONS: "receipts and notices", Scope.NO_BROADCASTS: "offers and newsletters"}
        return f", except its {kinds[self]}" if self in kinds else ""


@dataclass(frozen=True, kw_only=True)
class Correction:
    """The latest run of them, for one list or sender."""

    folder: int
    path: str  # at the time, to name a folder that is gone
    instead_of: frozenset[int]
    identities: frozenset[int]  # of the one or two messages that made it; none counts twice
    given_up: frozenset[int]  # the folders of the rules that it follows
    effect: Effect
    at: float
    conversation: Conversation | None = None  # of the first message; the rest of it is no second correction
    scope: Scope = Scope.ALL


HOLDS = Notes[str, Hold]("hold", Hold)  # by sender; by List-Id where the sender has one already
CORRECTIONS = Notes[str, Correction]("correction", Correction)  # by the key of an Origin


@dataclass(frozen=True, kw_only=True)
class Rule:
    origin: Origin
    named: str  # its folder's name, when it was made
    folder: Folder | None  # None if that is gone
    learned_at: float | None = None  # None for one of the configuration
    scope: Scope = Scope.ALL

    @property
    def target(self) -> Folder | None:
        return self.folder if self.folder and self.folder.role in RULE_TARGETS else None

    @property
    def path(self) -> str:
        return self.folder.path if self.folder else self.named

    @property
    def why(self) -> str:
        if self.learned_at is None:
            return f"your configuration sends mail from {self.origin.phrase} to {self.path}"
        return f"you corrected mail from {self.origin.phrase} to {self.path} twice running, on {day(self.learned_at)}"

    @property
    def problem(self) -> str | None:
        if self.target:
            return None
        cause = f"is not one to file in ({WHY_NOT_LEARNED[self.folder.role]})" if self.folder else "does not exist"
        fix = "Correct it under rules in the configuration."
        if self.learned_at is not None:
            fix = (
                "File such mail elsewhere, star the rule's card in Settings, or run "
                f"`athenad rules withdraw {shlex.quote(self.origin.name)}`."
            )
        return f"The rule for {self.origin.phrase} is not followed, as its folder {self.path} {cause}. {fix}"


class Stop(NamedTuple):
    origin: Origin
    folders: frozenset[int]
    at: float

    @property
    def why(self) -> str:
        return f"you corrected this guess twice running for {self.origin.phrase}, on {day(self.at)}"


@dataclass
class Rulebook:
    folders: Folders
    written: dict[Origin, Rule] = field(default_factory=dict)
    corrections: dict[str, Correction] = field(default_factory=dict)
    holds: dict[str, Hold] = field(default_factory=dict)

    def rules(self) -> list[Rule]:
        learned = (self._learned_rule(Origin.from_key(key)) for key in self.corrections)
        return [*self.written.values(), *filter(None, learned)]

    def stops(self) -> list[Stop]:
        return list(filter(None, (self._stop(Origin.from_key(key)) for key in self.corrections)))

    def origin_of(self, heading: Heading) -> Origin | None:
        """What corrections of it are about. Those that were stored under the name in its headers go on there."""
        sender = heading.sender
        if self.corrections and sender.origin:
            stated = Origin(OriginKind.LIST, sender.list_id) if sender.list_id else None
            stated = stated or Origin(OriginKind.SENDER, sender.from_address)
            if sender.origin.key not in self.corrections and stated.key in self.corrections:
                return stated
        return sender.origin

    def rule_for(self, heading: Heading) -> Rule | None:
        """One that can be followed. The configuration comes first."""
        if origin := self.origin_of(heading):
            candidates = [*map(self.written.get, heading.sender.names()), self._learned_rule(origin)]
        elif its_list := heading.origin:
            candidates = [self.written.get(its_list), self._learned_rule(its_list)]
        else:
            candidates = []
        return next((rule for rule in candidates if rule and rule.target and rule.scope.covers(heading)), None)

    def is_written_for(self, heading: Heading) -> bool:
        rule = self.rule_for(heading)
        return rule is not None and rule.learned_at is None

    def stop_for(self, heading: Heading) -> Stop | None:
        origin = self.origin_of(heading)
        return self._stop(origin) if origin else None

    def hold_on(self, heading: Heading) -> str | None:
        """Why it is not moved unread. A forged sender gains nothing by that."""
        sender = heading.sender
        for address in (sender.address, sender.from_address):
            if hold := self.holds.get(address):
                return f"you dragged mail from {address} back on {day(hold.at)}"
        for hold in self.holds.values() if sender.list_id else ():
            if hold.list_id == sender.list_id:
                return f"you dragged mail from the list {hold.list_id} back on {day(hold.at)}"
        return None

    def _learned_rule(self, origin: Origin) -> Rule | None:
        said = self.corrections.get(origin.key)
        if said is None or said.effect is not Effect.RULE:
            return None
        folder = self.folders.get(said.folder)
        return Rule(origin=origin, named=said.path, folder=folder, learned_at=said.at, scope=said.scope)

    def _stop(self, origin: Origin) -> Stop | None:
        said = self.corrections.get(origin.key)
        return Stop(origin, said.instead_of, said.at) if said and said.effect is Effect.STOP else None


def written(rules: Iterable[WrittenRule], folders: Folders, last_meant: Mapping[str, int]) -> dict[Origin, Rule]:
    return {
        origin: Rule(origin=origin, named=typed, folder=named_folders.meant_by(typed, folders, last_meant))
        for origin, typed in rules
    }
