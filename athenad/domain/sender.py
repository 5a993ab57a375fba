"""Who wrote a message. The model, rules, holds and proposals all go by this; text/sender.py works it out."""

from enum import StrEnum
from typing import NamedTuple

from athenad.domain.rules.origins import Origin, OriginKind


class KnownBy(StrEnum):
    """What a sender has in common with itself from one message to the next. The values are stored."""

    LIST = "list"
    ADDRESS = "address"  # a List-Id, if it has one, names a single mailing, or a group that forwards anyone's mail
    NOTHING = "nothing"  # it failed DMARC, or has no address


class Sender(NamedTuple):
    address: str  # the real author's, with * for a part that changes with each message
    name: str
    from_address: str  # as From has it. A reply goes there, since the real one would give away the owner's own
    relay: str  # the domain of the alias service or group on whose word `address` is taken, if any
    list_id: str
    list_name: str  # the words before it in List-Id
    known_by: KnownBy

    @classmethod
    def at(cls, address: str, name: str = "", *, list_id: str = "", list_name: str = "") -> "Sender":
        """One that is what its headers say."""
        known_by = KnownBy.LIST if list_id else KnownBy.ADDRESS if address else KnownBy.NOTHING
        return cls(address, name, address, "", list_id, list_name, known_by)

    @property
    def origin(self) -> Origin | None:
        """What its mail teaches about."""
        if self.known_by is KnownBy.LIST:
            return Origin(OriginKind.LIST, self.list_id)
        return Origin(OriginKind.SENDER, self.address, self.relay) if self.known_by is KnownBy.ADDRESS else None

    @property
    def steady_list_id(self) -> str:
        """Empty unless it is known by that."""
        return self.list_id if self.known_by is KnownBy.LIST else ""

    @property
    def shown(self) -> str:
        return self.name or self.address or "Unknown"

    def names(self) -> list[Origin]:
        """All by which the owner could name it, in the order in which rules count: its list, addresses and domains."""
        addresses = dict.fromkeys((self.address, self.from_address))
        named = [name for address in addresses for name in (address, *_domains(address))]
        origins = [Origin(OriginKind.LIST, self.list_id), *(Origin(OriginKind.SENDER, name) for name in named)]
        return [origin for origin in origins if origin.name]


def _domains(address: str) -> list[str]:
    """Of a@mail.example.org: mail.example.org, example.org and org."""
    labels = address.rpartition("@")[2].split(".")
    return [".".join(labels[start:]) for start in range(len(labels))]


class Author(NamedTuple):
    address: str
    name: str
