"""Which of a pile's lists and machine senders get a folder of their own, and which share one."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from typing import NamedTuple

from athenad.domain.folders import folded
from athenad.model.topics.naming import Namer, senders_name
from athenad.model.topics.senders import SenderKind, Senders, Stream

MIN_FOLDER = 10  # messages
MIN_SHARE = 0.005  # of the mail that is to be divided


class Gathered(NamedTuple):
    name: str
    stream: Stream
    is_group: bool = False  # of the small ones of a kind


def enough_for_a_folder(messages: int) -> float:
    return max(MIN_FOLDER, MIN_SHARE * messages)


def gather(senders: Senders, namer: Namer, *, enough: float, at_most: int) -> list[Gathered]:
    """Largest first. Beyond `at_most`, a machine joins the others of its kind, while a list waits for its own turn."""
    large = [stream for stream in senders.streams if len(stream) >= enough]
    small = [stream for stream in senders.streams if len(stream) < enough]
    businesses = [stream for stream in _businesses(small, senders.shared_domains) if len(stream) >= enough]
    named = _with_namesakes(_named(large + businesses, namer), _rest(small, besides=businesses), namer)
    own = [one for place, one in enumerate(named) if place < at_most or one.stream.kind is SenderKind.DISCUSSION]

    sharing = _rest(senders.streams, besides=[one.stream for one in own])
    groups = [Gathered(str(group.kind), group, is_group=True) for group in _joined_by(lambda one: one.kind, sharing)]
    return _largest_first(own + [group for group in groups if len(group.stream) >= enough])


def _businesses(small: Sequence[Stream], shared_domains: Collection[str | None]) -> list[Stream]:
    """One writes from several addresses, or gives each mailing a List-Id. Newsletters may only share a platform."""

    def is_one(stream: Stream) -> bool:
        has_names = any(heading.sender.name for heading in stream.mail)
        return stream.kind is not SenderKind.NEWSLETTER or not has_names or bool(senders_name(stream.mail))

    by_domain = _joined_by(lambda one: one.domain, (one for one in small if one.domain not in shared_domains))
    return list(filter(is_one, by_domain))


def _named(streams: Iterable[Stream], namer: Namer) -> list[Gathered]:
    """Machines with one name are one sender. One that has no name is left to the group of its kind."""
    lists, machines = [], dict[str, Gathered]()
    for stream in sorted(streams, key=len, reverse=True):
        name = namer.of_stream(stream)
        if stream.kind is SenderKind.DISCUSSION:
            lists.append(Gathered(name, stream))
        elif twin := machines.get(folded(name)):
            machines[folded(name)] = Gathered(twin.name, Stream.joined([twin.stream, stream]))
        else:
            machines[folded(name)] = Gathered(name, stream)
    return [one for one in (*lists, *machines.values()) if one.name != one.stream.kind]


def _with_namesakes(named: Sequence[Gathered], small: Sequence[Stream], namer: Namer) -> list[Gathered]:
    """A small sender joins a large one only from the same domain, since anyone can take a name."""
    by_domain = defaultdict(list)
    for stream in (stream for stream in small if stream.domain):
        by_domain[stream.domain].append(stream)

    def joined(large: Gathered) -> Gathered:
        neighbours = by_domain.get(large.stream.domain, []) if large.stream.kind is not SenderKind.DISCUSSION else []
        namesakes = [stream for stream in neighbours if folded(namer.of_stream(stream)) == folded(large.name)]
        return Gathered(large.name, Stream.joined([large.stream, *namesakes]))

    return _largest_first(list(map(joined, named)))


def _rest(streams: Iterable[Stream], *, besides: Iterable[Stream]) -> list[Stream]:
    taken = {key for stream in besides for key in stream.keys}
    return [stream for stream in streams if stream.keys[0] not in taken]


def _joined_by(key: Callable[[Stream], Hashable], streams: Iterable[Stream]) -> list[Stream]:
    alike = defaultdict(list)
    for stream in streams:
        alike[key(stream)].append(stream)
    return [Stream.joined(own) for own in alike.values()]


def _largest_first(gathered: list[Gathered]) -> list[Gathered]:
    return sorted(gathered, key=lambda one: (-len(one.stream), one.name))
