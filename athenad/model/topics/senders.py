"""Tells the mailing lists and the machines in a pile from the people, by headings alone.

A list becomes a *stream*, and so does each kind of a machine's mail. When in doubt a sender is a person, whose mail is
left to the topics.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from athenad.domain.kinds import BROADCASTS, TRANSACTIONS, MailKind
from athenad.domain.mail import Heading, Trait
from athenad.model.topics import strands
from athenad.model.topics.claims import key_of_kind, key_of_tag
from athenad.text.domains import domain_of, registered_domain
from athenad.text.kinds.signs import is_a_machines_address, is_a_roles_address
from athenad.text.words import is_reply, thread_subject

NEARLY_ALL, MOST, HALF = 0.9, 0.75, 0.5
FEW_REPLIES = 0.05  # of a machine's mail: some subjects only look like one
MIN_POSTERS = 3  # of a list that is known only by its tag
MANY_NAMES = 5  # on one address: it is a feed, or relays what others did
FEW, REGULAR = 3, 10  # messages, before a weak sign counts, and a weaker one


@dataclass(frozen=True)
class Stream:
    keys: tuple[str, ...]  # of `claims.keys_of`, the commonest first
    kind: MailKind
    mail: Sequence[Heading]

    @classmethod
    def of_kind(cls, kind: MailKind, mail: Sequence[Heading]) -> "Stream":
        """It claims only such mail of its senders as this seems to be."""
        keys = Counter(key_of_kind(one.origin, one.kind) for one in mail if one.origin)
        return cls(tuple(key for key, _ in keys.most_common()), kind, mail)

    @classmethod
    def joined(cls, streams: Sequence["Stream"]) -> "Stream":
        largest_first = sorted(streams, key=len, reverse=True)
        keys = tuple(key for stream in largest_first for key in stream.keys)
        return cls(keys, largest_first[0].kind, [heading for stream in largest_first for heading in stream.mail])

    def __len__(self) -> int:
        return len(self.mail)

    @cached_property
    def address(self) -> str | None:
        """If one sends it all."""
        addresses = {heading.sender.address for heading in self.mail}
        return addresses.pop() if len(addresses) == 1 else None

    @cached_property
    def domain(self) -> str | None:
        """The registered one of the machine that sends it all, if one does."""
        domains = set(map(_domain, self.mail))
        is_of_people = self.kind is MailKind.LIST and self.address is None
        return domains.pop() if len(domains) == 1 and not is_of_people else None


@dataclass(frozen=True)
class Senders:
    streams: list[Stream]
    correspondents: list[Stream]
    shared_domains: frozenset[str | None]  # people write from these too, so they name no machine


def find(pile: Sequence[Heading], *, answered: Collection[int], own_addresses: Collection[str]) -> Senders:
    """`answered` holds the messages that the owner has replied to."""
    lists, machines, correspondents, shared = [], [], [], set()
    for key, mail in _by_origin(pile).items():
        is_own = mail[0].sender.address in own_addresses
        is_answered = _share(one.id in answered for one in mail) > FEW_REPLIES
        has_a_list = bool(mail[0].list_id)
        if key == key_of_tag(mail[0]) or (has_a_list and _is_a_discussion(mail)):
            lists.append(Stream((key,), MailKind.LIST, mail))
        elif has_a_list or _is_a_machine(mail, is_written_to=is_own or is_answered):
            machines.append(mail)
        else:
            if is_own or is_answered or any(heading.has(Trait.REPLY) for heading in mail):
                shared.add(_domain(mail[0]))
            if not is_own and (is_answered or _keeps_in_touch(mail)):
                correspondents.append(Stream((key,), MailKind.PERSON, mail))
    by_kind = [Stream.of_kind(*strand) for mail in _pooled(machines) for strand in strands.by_kind(mail).items()]
    return Senders(lists + by_kind, correspondents, frozenset({None, *shared}))


def _by_origin(pile: Sequence[Heading]) -> dict[str, list[Heading]]:
    """By key."""
    lists, by_key = _lists_known_by_tag(pile), defaultdict(list)
    for heading in pile:
        if lists and (tag := key_of_tag(heading)) in lists:
            by_key[tag].append(heading)
        elif origin := heading.origin:
            by_key[origin.key].append(heading)
    return by_key


def _lists_known_by_tag(pile: Iterable[Heading]) -> set[str]:
    """Older list programs set no List-Id. A tag that a gateway puts on all that comes from outside has no replies."""
    tagged: defaultdict[str, list[Heading]] = defaultdict(list)
    for heading in pile:
        if key := key_of_tag(heading):
            tagged[key].append(heading)
    return {
        key
        for key, mail in tagged.items()
        if len({one.sender.address for one in mail}) >= MIN_POSTERS and _converses(mail)
    }


def _is_a_discussion(mail: Sequence[Heading]) -> bool:
    """Or a tracker's project. Shops and newsletters have a List-Id too."""
    if _converses(mail) or _share(heading.kind is MailKind.LIST for heading in mail) >= HALF:
        return True
    return len({heading.sender.address for heading in mail}) > 1 and _share(map(_reads_as_a_machines, mail)) < HALF


def _is_a_machine(mail: Sequence[Heading], *, is_written_to: bool) -> bool:
    address, domain = mail[0].sender.address, _domain(mail[0]) or ""
    local, _, host = address.rpartition("@")
    takes_no_reply = is_a_machines_address(address)  # a tracker's notices may all be replies
    if is_written_to or (_converses(mail) and not takes_no_reply):  # as a shop's support may, from the shop's address
        return _share(_reads_as_a_machines(one) and one.has(Trait.BULK) for one in mail) >= HALF
    if takes_no_reply or is_a_machines_address(host.removesuffix(domain)):
        return True
    if len(mail) >= REGULAR and len({heading.sender.name.casefold() for heading in mail}) >= MANY_NAMES:
        return True
    if _share(heading.kind is MailKind.PERSON for heading in mail) > HALF:  # a relay makes their letters bulk mail
        return False
    if _share(heading.has(Trait.BULK) for heading in mail) >= HALF:
        return True
    clear = Counter(heading.kind for heading in mail if _reads_as_a_machines(heading))
    if is_a_roles_address(address) or all(_speaks_as(domain, local, one.sender.name) for one in mail):
        return len(mail) >= FEW or clear.total() >= HALF * len(mail)
    return len(mail) >= FEW and max(clear.values(), default=0) >= MOST * len(mail)


def _keeps_in_touch(mail: Sequence[Heading]) -> bool:
    """A seller's Re is to their own first letter."""
    threads = {thread_subject(heading.subject) for heading in mail}
    started = {thread_subject(heading.subject) for heading in mail if not heading.has(Trait.REPLY)}
    return len(threads) >= FEW or threads != started


def _pooled(machines: Iterable[list[Heading]]) -> Iterable[list[Heading]]:
    """Addresses that wrote too little to be judged alone are judged with the others of their domain."""
    pools: defaultdict[Hashable, list[Heading]] = defaultdict(list)
    for mail in machines:
        pools[_domain(mail[0]) if len(mail) < FEW else mail[0].origin] += mail
    return pools.values()


def _reads_as_a_machines(heading: Heading) -> bool:
    return heading.has_a_clear_kind and (heading.kind in BROADCASTS or heading.kind in TRANSACTIONS)


def _speaks_as(domain: str, local: str, name: str) -> bool:
    """Not a person at their own domain."""
    label, name = domain.partition(".")[0].replace("-", ""), name.casefold()
    return bool(label) and label in re.sub(r"\W", "", name) and (local == label or local not in name)


def _domain(heading: Heading) -> str | None:
    return registered_domain(domain_of(heading.sender.address))


def _converses(mail: Iterable[Heading]) -> bool:
    """Some newsletters have References, so in bulk mail only the subject tells."""
    replies = (one.has(Trait.REPLY) and (not one.has(Trait.BULK) or is_reply(one.subject)) for one in mail)
    return _share(replies) > FEW_REPLIES


def _share(outcomes: Iterable[bool]) -> float:
    listed = list(outcomes)
    return sum(listed) / len(listed)
