"""Which of a pile's lists and machine senders get a folder of their own, and which share one."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from athenad.domain.folders import folded
from athenad.model.naming import Namer
from athenad.model.senders import Kind, Senders, Stream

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
    large, small = _by_size(senders.streams, enough)
    # One business writes from several addresses, and may give each mailing a List-Id of its own.
    of_businesses = [stream for stream in small if stream.domain not in senders.shared_domains]
    businesses, small_businesses = _by_size(_joined_by(lambda stream: stream.domain, of_businesses), enough)
    small = [stream for stream in small if stream.domain in senders.shared_domains] + small_businesses

    named = _without_twins([Gathered(namer.of_stream(stream), stream) for stream in large + businesses], small, namer)
    taken = {key for one in named for key in one.stream.keys}
    own = [one for place, one in enumerate(named) if place < at_most or one.stream.kind is Kind.DISCUSSION]
    sharing = [stream for stream in small if stream.keys[0] not in taken]
    sharing += [one.stream for one in named[at_most:] if one.stream.kind is not Kind.DISCUSSION]
    groups = [
        Gathered(str(group.kind), group, is_group=True) for group in _joined_by(lambda stream: stream.kind, sharing)
    ]
    return _largest_first(own + [group for group in groups if len(group.stream) >= enough])


def _by_size(streams: Sequence[Stream], enough: float) -> tuple[list[Stream], list[Stream]]:
    return [one for one in streams if len(one) >= enough], [one for one in streams if len(one) < enough]


def _joined_by(key: Callable[[Stream], Hashable], streams: Iterable[Stream]) -> list[Stream]:
    alike = defaultdict(list)
    for stream in streams:
        alike[key(stream)].append(stream)
    return [Stream.joined(own) for own in alike.values()]


def _without_twins(large: list[Gathered], small: Sequence[Stream], namer: Namer) -> list[Gathered]:
    """What has the same name at the same domain is one sender. Largest first."""
    names: dict[Hashable, str] = {}
    twins: defaultdict[Hashable, list[Stream]] = defaultdict(list)
    for name, stream, _ in _largest_first(large):
        identity = (folded(name), stream.domain or stream.keys)
        names.setdefault(identity, name)
        twins[identity].append(stream)
    domains = {one.stream.domain for one in large} - {None}
    for stream in (stream for stream in small if stream.domain in domains):
        if (identity := (folded(namer.of_stream(stream)), stream.domain or stream.keys)) in twins:
            twins[identity].append(stream)
    return _largest_first([Gathered(name, Stream.joined(twins[identity])) for identity, name in names.items()])


def _largest_first(gathered: list[Gathered]) -> list[Gathered]:
    return sorted(gathered, key=lambda one: (-len(one.stream), one.name))
