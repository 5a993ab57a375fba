"""Tells the mailing lists and the machines in a pile from the people, by headings alone.

Each becomes a *stream*. When in doubt a sender is a person, whose mail is left to the topics.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, cached_property

from publicsuffixlist import PublicSuffixList

from athenad.domain.mail import Heading, Trait
from athenad.domain.rules import origins
from athenad.domain.rules.origins import Origin
from athenad.text.words import is_reply, subject_tag

NEARLY_ALL = 0.9
FEW_REPLIES = 0.05  # of a machine's mail: some subjects only look like one
MIN_POSTERS = 3  # of a list that is known only by its tag
MANY_NAMES = 5  # on one address: it is a feed, or relays what others did
FEW, REGULAR = 3, 10  # messages, before a weak sign counts, and a weaker one

_BY_TAG = "tag:"

# Programmers mostly write these in English. They are looked for in an address, but not in its registered domain.
_TAKES_NO_REPLY = re.compile(
    r"not?[-_.]?reply|ne[-_.]?pas[-_.]?repondre|na?o[-_.]?respond|non[-_.]?rispondere|(?:nicht|keine)[-_.]?antwort"
)
_SURELY_A_MACHINE = re.compile(
    r"notif|newsletter|daemon|(?:^|@)"
    r"(?:alerts?|auto|automated|bounces?|cron|digest|feeds?|mailer|news|robot|rss[a-z]*|updates?)(?![a-z])"
)
_OFTEN_A_MACHINE = re.compile(
    r"(?:accounts?|billing|bookings?|confirm[a-z]*|invoices?|orders?|receipts?|service|ship[a-z]*|tickets?)(?![a-z])"
)


class SenderKind(StrEnum):
    """Each is also the name of the folder that gathers the small ones."""

    DISCUSSION = "Mailing lists"
    NEWSLETTER = "Newsletters"
    NOTIFICATION = "Notifications"


@dataclass(frozen=True)
class Stream:
    keys: tuple[str, ...]  # of `keys_of`
    kind: SenderKind
    mail: Sequence[Heading]

    @classmethod
    def joined(cls, streams: Sequence["Stream"]) -> "Stream":
        largest_first = sorted(streams, key=len, reverse=True)
        keys = tuple(key for stream in largest_first for key in stream.keys)
        return cls(keys, largest_first[0].kind, [heading for stream in largest_first for heading in stream.mail])

    def __len__(self) -> int:
        return len(self.mail)

    @cached_property
    def domain(self) -> str | None:
        """The registered one of the machine that sends it all, if one does."""
        addresses = {heading.sender.address for heading in self.mail}
        domains = {registered_domain(address.rpartition("@")[2]) for address in addresses}
        is_of_people = self.kind is SenderKind.DISCUSSION and len(addresses) > 1
        return domains.pop() if len(domains) == 1 and not is_of_people else None


@dataclass(frozen=True)
class Senders:
    streams: list[Stream]
    shared_domains: frozenset[str | None]  # people write from these too, so they name no machine


def origin_of(key: str) -> Origin:
    """A list that is known only by its subject tag goes by that, in brackets."""
    if key.startswith(_BY_TAG):
        return Origin(origins.OriginKind.LIST, f"[{key.removeprefix(_BY_TAG)}]")
    return Origin.from_key(key)


def keys_of(heading: Heading) -> list[str]:
    """By which a stream may claim it, the narrowest first. They are stored."""
    by_sender = [origin.key] if (origin := heading.sender.origin) else []
    return [f"{_BY_TAG}{tag}", *by_sender] if (tag := _tag_of_bulk(heading)) else by_sender


def find(pile: Sequence[Heading], *, answered: Collection[int], own_addresses: Collection[str]) -> Senders:
    """`answered` holds the messages that the owner has replied to."""
    lists = _lists_known_by_tag(pile)
    by_key: defaultdict[str, list[Heading]] = defaultdict(list)
    for heading in pile:
        if key := next((key for key in keys_of(heading) if key in lists or not key.startswith(_BY_TAG)), None):
            by_key[key].append(heading)

    streams, shared = [], set()
    for key, mail in by_key.items():
        is_list = key in lists or bool(mail[0].sender.steady_list_id)
        is_correspondent = (
            mail[0].sender.address in own_addresses or _share(one.id in answered for one in mail) > FEW_REPLIES
        )
        kind = _kind_of_list(mail) if is_list else _kind_of_sender(mail, is_correspondent=is_correspondent)
        if kind:
            streams.append(Stream((key,), kind, mail))
        elif is_correspondent or any(heading.has(Trait.REPLY) for heading in mail):
            shared.add(registered_domain(mail[0].sender.address.rpartition("@")[2]))
    return Senders(streams, frozenset({None, *shared}))


@cache
def registered_domain(host: str) -> str | None:
    """Of news.example.co.uk, example.co.uk."""
    return _public_suffixes().privatesuffix(host)


@cache
def _public_suffixes() -> PublicSuffixList:
    return PublicSuffixList(only_icann=True)


def _tag_of_bulk(heading: Heading) -> str:
    return (
        subject_tag(heading.subject).casefold() if heading.has(Trait.BULK) and not heading.sender.steady_list_id else ""
    )


def _lists_known_by_tag(pile: Iterable[Heading]) -> set[str]:
    """Older list programs set no List-Id. A tag that a gateway puts on all that comes from outside has no replies."""
    tagged: defaultdict[str, list[Heading]] = defaultdict(list)
    for heading in pile:
        if _tag_of_bulk(heading):
            tagged[keys_of(heading)[0]].append(heading)
    return {
        key
        for key, mail in tagged.items()
        if len({one.sender.address for one in mail}) >= MIN_POSTERS and _converses(mail)
    }


def _kind_of_list(mail: Sequence[Heading]) -> SenderKind:
    if _has_one_author(mail) and not _converses(mail):
        seems_to_take_posts = len(mail) < FEW and mail[0].has(Trait.DISCUSSION)
        return SenderKind.DISCUSSION if seems_to_take_posts else SenderKind.NEWSLETTER
    has_posters = len({heading.sender.address for heading in mail}) > 1 or any(
        one.has(Trait.DISCUSSION) for one in mail
    )
    return SenderKind.DISCUSSION if has_posters or _converses(mail) else SenderKind.NEWSLETTER


def _kind_of_sender(mail: Sequence[Heading], *, is_correspondent: bool) -> SenderKind | None:
    """None for a person."""
    local, _, host = mail[0].sender.address.rpartition("@")
    domain = registered_domain(host) or host
    takes_no_reply = _TAKES_NO_REPLY.search(local)  # a tracker's notices may all be replies
    if is_correspondent or (_converses(mail) and not takes_no_reply):
        return None
    if _share(heading.has(Trait.BULK) for heading in mail) >= NEARLY_ALL and not _converses(mail):
        return SenderKind.NEWSLETTER
    if sign := _SURELY_A_MACHINE.search(f"{local}@{host.removesuffix(domain)}") or takes_no_reply:
        return SenderKind.NEWSLETTER if "news" in sign[0] else SenderKind.NOTIFICATION
    if len(mail) >= FEW and _OFTEN_A_MACHINE.match(local):
        return SenderKind.NOTIFICATION
    names = {heading.sender.name.casefold() for heading in mail}
    speaks_as_its_domain = all(_is_named_after(name, domain) and local not in name for name in names)
    return (
        SenderKind.NOTIFICATION if len(mail) >= REGULAR and (len(names) >= MANY_NAMES or speaks_as_its_domain) else None
    )


def _is_named_after(name: str, domain: str) -> bool:
    return domain.partition(".")[0].replace("-", "") in re.sub(r"\W", "", name)


def _has_one_author(mail: Iterable[Heading]) -> bool:
    return len({(heading.sender.address, heading.sender.name) for heading in mail}) == 1


def _converses(mail: Iterable[Heading]) -> bool:
    """Some newsletters have References, so in bulk mail only the subject tells."""
    replies = (one.has(Trait.REPLY) and (not one.has(Trait.BULK) or is_reply(one.subject)) for one in mail)
    return _share(replies) > FEW_REPLIES


def _share(outcomes: Iterable[bool]) -> float:
    listed = list(outcomes)
    return sum(listed) / len(listed)
