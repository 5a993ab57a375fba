"""Which of a sender's mail a block is for."""

from dataclasses import dataclass
from enum import IntEnum, auto
from typing import Self

from athenad.domain.kinds import BROADCASTS, MailKind
from athenad.domain.mail import Heading, Trait
from athenad.domain.moves.timing import Precedent, doubt_of_a_broadcast
from athenad.domain.notes import Notes
from athenad.domain.rules.origins import Origin, OriginKind


class Reach(IntEnum):
    """The values are stored."""

    BROADCASTS = auto()
    ALL_BUT_URGENT = auto()
    ALL = auto()

    @classmethod
    def of(cls, dragged: Heading) -> "Reach":
        """Bulk mail that is not surely something else may be a shop's offer."""
        nature, is_bulk = dragged.nature, dragged.has(Trait.BULK)
        if dragged.kind in BROADCASTS or (is_bulk and not (nature and nature.is_sure)):
            return cls.BROADCASTS
        is_a_persons = dragged.kind is MailKind.PERSON or dragged.has(Trait.DISCUSSION)
        return cls.ALL if is_a_persons else cls.ALL_BUT_URGENT

    @property
    def exception(self) -> str:
        """To follow a folder's name."""
        kinds = {Reach.BROADCASTS: "its receipts, alerts and notices", Reach.ALL_BUT_URGENT: "what is urgent"}
        return f", except {kinds[self]}" if self in kinds else ""


@dataclass(frozen=True, kw_only=True)
class Blocked:
    """Whom a block is on."""

    address: str
    relay: str
    list_id: str  # if it is known by that
    is_member: bool  # of that discussion, whose other members it does not stand for

    @classmethod
    def author_of(cls, heading: Heading) -> Self | None:
        """None if it may be forged, or has no address."""
        sender = heading.sender
        if sender.origin is None or not sender.address:
            return None
        is_member = bool(sender.steady_list_id) and heading.has(Trait.DISCUSSION)
        return cls(address=sender.address, relay=sender.relay, list_id=sender.steady_list_id, is_member=is_member)

    @property
    def origin(self) -> Origin:
        return Origin(OriginKind.SENDER, self.address, self.relay)

    @property
    def key(self) -> str:
        """It is stored."""
        return f"{self.origin.key} {self.list_id}".strip()

    def takes_in(self, other: "Blocked") -> bool:
        """A newsletter may change its address. But anyone can copy its List-Id, so the host has to be the same."""
        if self.is_member:
            return (self.origin, self.list_id) == (other.origin, other.list_id)
        if self.list_id and other.list_id:
            return (self.list_id, self._host) == (other.list_id, other._host)
        return self.origin == other.origin

    @property
    def _host(self) -> tuple[str, str]:
        return self.address.rpartition("@")[2], self.relay


@dataclass(frozen=True, kw_only=True)
class Block:
    on: Blocked
    reach: Reach
    at: float
    after: int  # a message's id: later ones are new to it
    examples: tuple[int, ...]  # the messages that the owner dragged

    def effect(self, path: str | None) -> str:
        """To follow "Mail from" and its origin's phrase. The `path` is None while blocking is off."""
        what = f"goes to {path}{self.reach.exception}" if path else "would be blocked, but blocking is off"
        return f"on the list {self.on.list_id} {what}" if self.on.list_id else what

    def covers(self, heading: Heading, precedent: Precedent, *, is_like_an_example: bool) -> bool:
        """Of a message whose author it is on. What may be a receipt or an alert is not hidden with the offers."""
        nature = heading.nature
        if self.reach is Reach.ALL:
            return True
        if nature is None:
            return False
        if nature.may_be_urgent:  # as a swindle always is
            return self.reach is Reach.ALL_BUT_URGENT and is_like_an_example
        if self.reach is Reach.ALL_BUT_URGENT:
            return True
        if nature.kind in BROADCASTS and doubt_of_a_broadcast(nature, precedent) is None:
            return True
        may_be_a_broadcast = heading.has(Trait.BULK) and (nature.kind in BROADCASTS or not nature.is_sure)
        return may_be_a_broadcast and (is_like_an_example or precedent.is_like_broadcasts or precedent.is_ignored)


BLOCKS = Notes[str, Block]("block", Block)  # by the key of whom it is on
