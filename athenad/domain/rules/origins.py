"""Where mail comes from, as the owner names it: a mailing list, an address or a domain."""

from enum import StrEnum
from typing import NamedTuple

_VIA = " via "


class OriginKind(StrEnum):
    LIST = "list"
    SENDER = "sender"


class Origin(NamedTuple):
    kind: OriginKind
    name: str
    relay: str = ""  # anyone can claim to forward a bank's mail, so what is learned of that says nothing of the bank's

    @classmethod
    def from_key(cls, key: str) -> "Origin":
        kind, _, rest = key.partition(":")
        name, _, relay = rest.partition(_VIA)
        return cls(OriginKind(kind), name, relay)

    @property
    def key(self) -> str:
        """It is stored."""
        return f"{self.kind}:{self._with_relay}"

    @property
    def phrase(self) -> str:
        return f"the list {self.name}" if self.kind is OriginKind.LIST else self._with_relay

    @property
    def _with_relay(self) -> str:
        return f"{self.name}{_VIA}{self.relay}" if self.relay else self.name
