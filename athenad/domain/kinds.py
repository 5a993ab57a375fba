"""What kind of mail a message is, and whether it is urgent. text/kinds/ works it out."""

from enum import StrEnum
from typing import NamedTuple

from athenad.domain.rules.origins import Origin

# Chances. To miss an urgent message costs far more than to keep one that is not.
URGENT, CALM = 0.35, 0.1
LIKELY, SURE, BEYOND_DOUBT = 0.6, 0.8, 0.97
MAY_BE_BY_HAND = 0.75  # the most certainty, where no header speaks against a landlord's or a clerk's own letter
CLEAR = MAY_BE_BY_HAND  # so that such a letter can still be clear


class MailKind(StrEnum):
    """The values are stored, and shown."""

    PERSON = "person"  # written by hand
    LIST = "list"  # a discussion list's or a tracker's
    OFFER = "offer"
    NEWSLETTER = "newsletter"
    SOCIAL = "social"
    PURCHASE = "purchase"
    FINANCE = "finance"
    TRAVEL = "travel"
    ACCOUNT = "account"
    NOTICE = "notice"  # a school's, a doctor's, a landlord's
    UNKNOWN = "unknown"  # a machine's, in a language or of a sort that cannot be told

    @property
    def phrase(self) -> str:
        """To follow "it is"."""
        return _PHRASES[self]

    @property
    def family(self) -> frozenset["MailKind"]:
        """The kinds that are treated like it, and itself."""
        return next((kinds for kinds in (BROADCASTS, TRANSACTIONS) if self in kinds), frozenset({self}))


_PHRASES = {
    MailKind.PERSON: "from a person",
    MailKind.LIST: "from a list or a tracker",
    MailKind.OFFER: "an offer",
    MailKind.NEWSLETTER: "a newsletter",
    MailKind.SOCIAL: "a social network's news",
    MailKind.PURCHASE: "about a purchase",
    MailKind.FINANCE: "about your money",
    MailKind.TRAVEL: "about a booking",
    MailKind.ACCOUNT: "about an account of yours",
    MailKind.NOTICE: "a notice to you",
    MailKind.UNKNOWN: "of a kind that Athena cannot tell",
}
BROADCASTS = frozenset({MailKind.OFFER, MailKind.NEWSLETTER, MailKind.SOCIAL})  # the same for many readers
TRANSACTIONS = frozenset({MailKind.PURCHASE, MailKind.FINANCE, MailKind.TRAVEL, MailKind.ACCOUNT, MailKind.NOTICE})


class Nature(NamedTuple):
    kind: MailKind
    certainty: float  # that it is of that kind or, for a broadcast or a transaction, of one like it
    urgency: float  # the chance that it cannot wait

    @property
    def is_urgent(self) -> bool:
        return self.urgency >= URGENT

    @property
    def is_calm(self) -> bool:
        """Nothing in it even hints at urgency."""
        return self.urgency < CALM

    @property
    def is_sure(self) -> bool:
        return self.certainty >= SURE

    @property
    def is_plainly_a_broadcast(self) -> bool:
        return self.kind in BROADCASTS and self.certainty >= BEYOND_DOUBT

    @property
    def may_be_urgent(self) -> bool:
        """In what is plainly a broadcast, a hint of urgency is only its sales talk."""
        return self.is_urgent or not (self.is_calm or self.is_plainly_a_broadcast)


class FiledFrom(NamedTuple):
    """How much of an origin's mail of one kind is learned as a folder."""

    origin: Origin
    kind: MailKind
    folder: int
    messages: int
