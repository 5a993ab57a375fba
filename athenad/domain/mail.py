"""A message's fields, its identity, and the places where it sits."""

from dataclasses import dataclass
from typing import NamedTuple

SEEN, FLAGGED, ANSWERED, DELETED = 1, 2, 4, 8  # a bit each: a copy's flags are their sum
HOUR, DAY = 3600, 86400
CARD_ADDRESS = "card@athena.invalid"
START_BYTES = 32 * 1024  # only this much of a message is ever fetched or parsed


@dataclass(slots=True)
class Mail:
    identity: int  # the same for every copy of it: see text/identity.py
    message_id: str
    date: int | None
    subject: str
    sender: str
    sender_name: str
    recipients: list[str]
    delivered_to: list[str]
    references: list[str]
    list_id: str
    text: str
    attachments: list[str]
    claims_to_be_card: bool
    token: str  # empty unless it has the shape of a card and never passed through a mail server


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
    sender: str
    sender_name: str
    subject: str
    list_id: str
    parsed_identity: int | None = None  # what the first release knew it by, and its identity until it is read again

    @property
    def is_known_only_as_parsed(self) -> bool:
        """The first release stored it, and its raw bytes have not been read since."""
        return self.identity == self.parsed_identity
