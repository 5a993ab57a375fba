"""What the headers say of whether a person or a machine wrote a message."""

import re
from enum import Enum, auto

from athenad.domain.mail import Trait
from athenad.domain.sender import Sender
from athenad.text.mime import Part

# Headers, of which the second are set by the services through which programs send.
_OF_PROGRAMS = ("list-id", "feedback-id", "x-feedback-id", "x-campaign", "x-campaignid", "x-csa-complaints")
_OF_SERVICES = (
    "x-mailgun-sid",
    "x-mandrill-user",
    "x-mc-user",
    "x-msfbl",
    "x-pm-message-id",
    "x-ses-outgoing",
    "x-sg-eid",
)
_OF_MAIL_SERVERS = ("mailer-daemon", "postmaster@")

# Programmers mostly write these in English.
_TAKES_NO_REPLY = re.compile(
    r"not?[-_.]?reply|ne[-_.]?pas[-_.]?repondre|na?o[-_.]?respond|non[-_.]?rispondere|(?:nicht|keine)[-_.]?antwort"
    r"|notif|newsletter|daemon|^(?:alerts?|auto|automated|bounces?|cron|digest|feeds?|mailer|news|robot|rss[a-z]*|updates?)"
    r"(?![a-z])"
)
_A_TASK = re.compile(
    r"(?:accounts?|billing|bookings?|confirm[a-z]*|deals|invoices?|offers?|orders?|receipts?|security|ship[a-z]*"
    r"|statements?|tickets?|track[a-z]*)(?![a-z])"
)
_A_ROLE = re.compile(r"(?:hello|info|service|shop|store|support|team)(?![a-z])")
_FIRST_DOT_LAST = re.compile(r"[a-z]+(?:[._]+[a-z]+){1,2}")
_LETTERS = re.compile(r"[^\W\d_]{2,}")


class Sign(Enum):
    BOUNCE = auto()
    MACHINE = auto()
    LIKELY_A_MACHINE = auto()  # its address is named for a task that programs do
    FIRM = auto()  # a role's address, or a business's name: staff write from those too
    NONE = auto()
    LIKELY_A_PERSON = auto()  # but behind a relay, where an essayist's newsletter looks the same
    PERSON = auto()


def sign(message: Part, sender: Sender, traits: Trait) -> Sign:
    """A relay puts its own headers on all that it forwards, so they say nothing."""
    if _is_a_bounce(message, sender):
        return Sign.BOUNCE
    local, _, host = sender.address.partition("@")
    if is_a_machines_address(sender.address) or (not sender.relay and _says_it_is_automatic(message)):
        return Sign.MACHINE
    by_name = _by_its_name(local, host, sender.name)
    if Trait.BULK in traits and not sender.relay:  # or the header is that of a relay that we do not know
        return Sign.NONE if by_name in (Sign.PERSON, Sign.NONE) else Sign.MACHINE
    if Trait.REPLY in traits:
        return Sign.PERSON
    return Sign.LIKELY_A_PERSON if by_name is Sign.PERSON and sender.relay else by_name


def is_a_machines_address(address: str) -> bool:
    return _TAKES_NO_REPLY.search(address.partition("@")[0]) is not None


def is_a_roles_address(address: str) -> bool:
    return bool(_A_TASK.match(address) or _A_ROLE.match(address))


def _by_its_name(local: str, host: str, name: str) -> Sign:
    if _A_TASK.match(local):
        return Sign.LIKELY_A_MACHINE
    names = _LETTERS.findall(name.casefold())
    is_named_in_address = any(name in local for name in names)
    is_named_after_its_domain = bool(names) and "".join(names) in host.replace("-", "")
    if _A_ROLE.match(local) or (is_named_after_its_domain and not is_named_in_address):
        return Sign.FIRM
    return Sign.PERSON if (is_named_in_address and len(names) > 1) or _FIRST_DOT_LAST.fullmatch(local) else Sign.NONE


def _is_a_bounce(message: Part, sender: Sender) -> bool:
    """RFC 6522, and the servers that write a report in their own way."""
    is_report = message.content_type == "multipart/report" and "delivery-status" in message.get("content-type").lower()
    return is_report or "x-failed-recipients" in message or sender.from_address.startswith(_OF_MAIL_SERVERS)


def _says_it_is_automatic(message: Part) -> bool:
    is_auto_submitted = not message.get("auto-submitted", "no").lower().startswith("no")  # RFC 3834
    return is_auto_submitted or message.has_any(_OF_PROGRAMS + _OF_SERVICES)
