"""Where mail comes from, as the owner names it: a mailing list, an address or a domain."""

from enum import StrEnum
from typing import NamedTuple

from athenad.domain.mail import Heading


class OriginKind(StrEnum):
    LIST = "list"
    SENDER = "sender"


class Origin(NamedTuple):
    kind: OriginKind
    name: str

    @classmethod
    def of(cls, heading: Heading) -> "Origin | None":
        """Its list, else its sender."""
        if heading.list_id:
            return cls(OriginKind.LIST, heading.list_id)
        return cls(OriginKind.SENDER, heading.trusted_sender) if heading.trusted_sender else None

    @classmethod
    def from_key(cls, key: str) -> "Origin":
        kind, _, name = key.partition(":")
        return cls(OriginKind(kind), name)

    @property
    def key(self) -> str:
        """It is stored."""
        return f"{self.kind}:{self.name}"

    @property
    def phrase(self) -> str:
        return f"the list {self.name}" if self.kind is OriginKind.LIST else self.name


def origins(list_id: str, sender: str) -> list[Origin]:
    """All by which a message could be named, in the order in which rules count: its list, address and domains."""
    labels = sender.rpartition("@")[2].split(".")
    domains = [".".join(labels[start:]) for start in range(len(labels))]
    named = [Origin(OriginKind.LIST, list_id), *(Origin(OriginKind.SENDER, name) for name in (sender, *domains))]
    return [origin for origin in named if origin.name]
