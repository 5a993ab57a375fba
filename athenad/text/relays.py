"""Finds the real author of mail whose From an alias service or a list has rewritten.

It goes by the shape of the headers, since people run these services under their own domains.
"""

import re
from typing import NamedTuple

from athenad.text import headers, lists, mime
from athenad.text.domains import domain_of
from athenad.text.headers import Mailbox
from athenad.text.mime import Part
from athenad.text.safe import one_line
from athenad.text.tokens import has_token, is_random

_NAMING_THE_AUTHOR = (
    "x-simplelogin-original-from",
    "x-anonaddy-original-from-header",
    "x-anonaddy-original-sender",
    "duck-original-from",
)
_OF_AN_ALIAS_SERVICE = (*_NAMING_THE_AUTHOR, "x-simplelogin-type", "x-simplelogin-envelope-from", "x-icloud-hme")

# These are matched against at most safe.MAX_FIELD characters.
_HOST = r"(?:[\w-]{1,63}\.){1,8}[a-z][\w-]{1,23}"
_ADDRESS = re.compile(rf"[^\s@<>]{{1,128}}@{_HOST}")
_SPELLED_OUT = rf"(?P<user>[^\s@<>']{{1,64}})(?P<at> at |\(a\)|@)(?P<host>{_HOST})"
_IN_A_NAME = (
    re.compile(rf"(?:^| )(?P<quote>'){_SPELLED_OUT}'(?: via \S+)?$", re.IGNORECASE),  # addy.io
    re.compile(rf"(?:^| [-|] )(?P<quote>){_SPELLED_OUT}$", re.IGNORECASE),  # SimpleLogin, and addy.io's other formats
)
_VIA_IN_BRACKETS = re.compile(r" ?\[via [^\[\]]{1,40}\]$")  # Firefox Relay
_VIA_A_LIST = re.compile(r" \(?via ")
_APPLES_SENDER = re.compile(r"(?:^|;) ?s=([^\s;]+)")
_AFTER_A_PLUS = re.compile(rf"(?P<alias>[^+]+)\+(?P<user>.+)=(?P<host>{_HOST})")  # addy.io
_WITH_DOTS = re.compile(r"(?P<user>.+)_at_(?P<host>(?:[a-z\d-]+\.)+[a-z]{2,})_[^@]+")  # DuckDuckGo
_AT_A_LISTS_HOST = re.compile(rf"(?P<user>[^=]+)=(?:40)?(?P<host>{_HOST})")  # groups.io, and the IETF's lists
_MIN_REVERSE_ALIAS = 16  # characters, where SimpleLogin leaves the sender out of it
_MIN_APPLES_TOKEN = 10


class Relayed(NamedTuple):
    author: Mailbox  # as From has it, if the relay does not say
    relay: str


def relayed(message: Part, stated: Mailbox, subject: str) -> Relayed | None:
    """`stated` is From, with its address in lower case."""
    if author := _behind_a_list(message, stated) or _behind_an_alias(message, stated):
        return Relayed(Mailbox(one_line(author.name).strip("\"' "), author.address), domain_of(stated.address))
    if lists.is_forwarding_group(message, subject):  # it rewrites From only where the author's domain demands that
        return Relayed(stated, domain_of(lists.post_address(message)))
    return None


def _behind_a_list(message: Part, stated: Mailbox) -> Mailbox | None:
    if "list-post" not in message and "list-id" not in message:
        return None
    name, *via = _VIA_A_LIST.split(stated.name, maxsplit=1)
    if stated.address.endswith(".invalid"):
        return _mailbox(name, stated.address.removesuffix(".invalid"))
    if "list-post" in message and (encoded := _AT_A_LISTS_HOST.fullmatch(stated.address.partition("@")[0])):
        return _mailbox(name, _address_in(encoded))
    is_from_the_list = stated.address == lists.post_address(message)
    original = _named_in(message, "x-original-from", "x-original-sender") if via or is_from_the_list else None
    if original is None and via and is_from_the_list:  # Mailman keeps the author where an answer would reach them
        others = [one for header in ("reply-to", "cc") for one in headers.mailboxes(message.get(header, ""))]
        others = [one for one in others if one.address.lower() != stated.address]
        namesakes = [one for one in others if one.name == name.strip("\"'")]
        original = _named_in(message, "x-mailfrom") or next(iter(namesakes or others), None)
    if original is None or original.address.lower() == stated.address:
        return None
    return _mailbox(original.name or name, original.address)


def _behind_an_alias(message: Part, stated: Mailbox) -> Mailbox | None:
    if via := _VIA_IN_BRACKETS.search(stated.name):
        shown = headers.author(stated.name[: via.start()])
        if original := _mailbox(*shown):  # Resent-From alone is a person's redirection, and names that person
            resent = _named_in(message, "resent-from")
            return resent if resent and resent.name and resent.address == original.address else original
    is_declared = message.has_any(_OF_AN_ALIAS_SERVICE)
    if message.get("x-simplelogin-type", "").lower() == "reply":  # the owner's own
        return None
    encoded = _in_the_address(message, stated, is_declared=is_declared)
    named = _in_the_name(stated, is_an_alias=is_declared or encoded is not None)
    declared = _declared(message) if is_declared else None
    found = declared or named or encoded or (is_declared and (_by_the_envelope(message) or stated))
    if not found:
        return None
    name = named.name if named else stated.name.removesuffix(domain_of(found.address)).removesuffix(" - ")
    return Mailbox(declared.name if declared and declared.name else name, found.address)


def _declared(message: Part) -> Mailbox | None:
    by_apple = _APPLES_SENDER.search(one_line(message.get("x-icloud-hme", ""), mime.MAX_HEADER).lower())
    return _named_in(message, *_NAMING_THE_AUTHOR) or (_mailbox("", by_apple[1]) if by_apple else None)


def _by_the_envelope(message: Part) -> Mailbox | None:
    """Unless that is an address for bounces. The reverse alias is then steadier."""
    envelope = _named_in(message, "x-simplelogin-envelope-from")
    is_for_bounces = envelope and ("bounce" in envelope.address or has_token(envelope.address.partition("@")[0]))
    return None if is_for_bounces else envelope


def _in_the_name(stated: Mailbox, *, is_an_alias: bool) -> Mailbox | None:
    """ "Sale - Today at shop.example" is only a name, unless something else speaks of an alias."""
    may_have_one = " at " in stated.name or "(a)" in stated.name or "@" in stated.name
    found = next(filter(None, (shape.search(stated.name) for shape in _IN_A_NAME)), None) if may_have_one else None
    if found is None or _address_in(found) == stated.address:
        return None
    user = stated.address.partition("@")[0]
    is_reverse_alias = "_at_" in user or ".at." in user or (len(user) >= _MIN_REVERSE_ALIAS and is_random(user))
    is_meant = is_an_alias or found["quote"] or found["at"] == "(a)" or (is_reverse_alias and found["at"] != "@")
    return _mailbox(stated.name[: found.start()], _address_in(found)) if is_meant else None


def _in_the_address(message: Part, stated: Mailbox, *, is_declared: bool) -> Mailbox | None:
    user, _, host = stated.address.partition("@")
    if "=" in user and (found := _AFTER_A_PLUS.fullmatch(user)):
        # An address for bounces has the same shape, but holds the recipient's.
        recipients = " ".join(message.get(name, "") for name in ("to", "cc", "delivered-to")).lower()
        is_alias = is_declared or f"{found['alias']}@{host}" in recipients or found["host"] in stated.name.lower()
        return _mailbox("", _address_in(found)) if is_alias and _address_in(found) not in recipients else None
    if "_at_" not in user:
        return None
    if found := _WITH_DOTS.fullmatch(user):
        return _mailbox("", _address_in(found))
    return _with_underscores(user, is_declared=is_declared)


def _with_underscores(encoded: str, *, is_declared: bool) -> Mailbox | None:
    """As news_at_shop_example_token. SimpleLogin adds one token, and Apple two."""
    user, _, rest = encoded.rpartition("_at_")
    *labels, token = rest.split("_")
    if labels and (len(labels[-1]) >= _MIN_APPLES_TOKEN or not labels[-1].isalpha()):
        token = labels.pop() + token
    return _mailbox("", f"{user}@{'.'.join(labels)}") if is_declared or is_random(token) else None


def _named_in(message: Part, *names: str) -> Mailbox | None:
    found = (_mailbox(*headers.author(message.get(name))) for name in names if name in message)
    return next(filter(None, found), None)


def _address_in(found: re.Match[str]) -> str:
    return f"{found['user']}@{found['host']}".lower()


def _mailbox(name: str, address: str) -> Mailbox | None:
    address = one_line(address).lower()
    return Mailbox(name, address) if _ADDRESS.fullmatch(address) else None
