"""A message's fields, its identity, and the places where it sits."""

from dataclasses import dataclass
from enum import IntFlag
from typing import NamedTuple

from athenad.domain.kinds import CLEAR, MailKind, Nature
from athenad.domain.rules.origins import Origin, OriginKind
from athenad.domain.sender import Sender

SEEN, FLAGGED, ANSWERED, DELETED = 1, 2, 4, 8  # a bit each: a copy's flags are their sum
HOUR, DAY = 3600, 86400
CARD_ADDRESS = "card@athena.invalid"
NOT_STORED = 0  # as a message's id
START_BYTES = 32 * 1024  # of most messages, only this much is fetched and parsed
MAX_BYTES = 256 * 1024  # of one whose start gives too little text


class Trait(IntFlag):
    """What a message says of itself. The values are stored, and 32 has been."""

    BULK = 1
    DISCUSSION = 2  # bulk, but written by one of a list's members
    REPLY = 4
    INVITATION = 8
    IMPORTANT = 16
    FORGED = 64  # it failed DMARC, so it may not be from its sender
    THREADED = 128  # it refers to another message, as a reply does, but also a tracker's notice
    AUTO_REPLY = 256  # such as an absence notice
    # These are told only of a person's letter, as it arrives: see text/letters.py.
    PRESSING = 512  # it may not be able to wait
    INTERNAL = 1024  # it was sent within one organisation


@dataclass(slots=True)
class Mail:
    identity: int  # the same for every copy of it: see text/identity.py
    message_id: str
    date: int | None
    subject: str
    sender: Sender
    recipients: list[str]
    delivered_to: list[str]
    references: list[str]
    text: str
    attachments: list[str]
    claims_to_be_card: bool
    token: str  # empty unless it has the shape of a card and never passed through a mail server
    traits: Trait
    nature: Nature
    wants_more: bool = False  # only its start was at hand, which gives too little text


class Marks(NamedTuple):
    """What can change about one copy of a message."""

    flags: int = 0  # SEEN and the others, added up
    tag: str = ""  # our keywords on it, space-separated


class Place(NamedTuple):
    """One copy of a message on the server."""

    folder: int
    uid: int
    message: int
    flags: int
    tag: str  # our keywords on it, space-separated


class Heading(NamedTuple):
    """What the store keeps to show a message in a list."""

    id: int
    identity: int
    message_id: str
    date: int
    sender: Sender
    subject: str
    traits: int = 0  # of Trait, added up
    nature: Nature | None = None  # None until it has been read again after an upgrade

    @classmethod
    def of(cls, mail: Mail, date: int) -> "Heading":
        """For a message that is not in a store."""
        return cls(
            NOT_STORED, mail.identity, mail.message_id, date, mail.sender, mail.subject, mail.traits, mail.nature
        )

    def has(self, trait: Trait) -> bool:
        return bool(self.traits & trait.value)

    @property
    def may_be_a_fake(self) -> bool:
        """A discussion's post may fail DMARC for no fault of its own."""
        return self.has(Trait.FORGED) and not self.has(Trait.DISCUSSION)

    @property
    def origin(self) -> Origin | None:
        """Its sender's; or for a post that failed DMARC, its list, since lists break their members' signatures."""
        if self.sender.origin is None and self.has(Trait.DISCUSSION) and self.sender.list_id:
            return Origin(OriginKind.LIST, self.sender.list_id)
        return self.sender.origin

    @property
    def list_id(self) -> str:
        """Empty unless it is known by that."""
        origin = self.origin
        return origin.name if origin and origin.kind is OriginKind.LIST else ""

    @property
    def kind(self) -> MailKind:
        return self.nature.kind if self.nature else MailKind.UNKNOWN

    @property
    def has_a_clear_kind(self) -> bool:
        """By its text, whoever wrote it."""
        return self.nature is not None and self.nature.certainty >= CLEAR

    @property
    def is_urgent(self) -> bool:
        return self.nature is not None and self.nature.is_urgent
