"""Which folders a pile's lists and machines get: one for each kind, and one of their own for those that are large."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from athenad.domain.folders import folded
from athenad.domain.kinds import MailKind
from athenad.model.topics.kind_folders import name_for
from athenad.model.topics.naming import Namer, senders_name
from athenad.model.topics.senders import Stream

MIN_FOLDER, MIN_OF_A_KIND = 10, 5  # messages. More of a kind is sure to come
MIN_SHARE = 0.005  # of the mail that is to be divided
MAX_PROJECTS = 3  # of one tracker, with a folder of their own
OTHER_PROJECTS = "Other"

_Key = TypeVar("_Key", bound=Hashable)


class Gathered(NamedTuple):
    name: str  # a tracker's project has two levels
    streams: Sequence[Stream]
    kind: MailKind | None = None  # if it is for all the mail of one
    is_group: bool = False  # of senders that the owner may want to part

    @property
    def size(self) -> int:
        return sum(map(len, self.streams))


def enough_for_a_folder(messages: int, *, of_a_kind: bool = False) -> float:
    return max(MIN_OF_A_KIND if of_a_kind else MIN_FOLDER, MIN_SHARE * messages)


def gather(
    streams: Iterable[Stream], shared_domains: Collection[str | None], namer: Namer, *, enough: float
) -> list[Gathered]:
    """Largest first. A kind is listed however small it is, since the owner may have a folder for it."""
    by_kind = _grouped(lambda one: one.kind, streams)
    lists, unknown = by_kind.pop(MailKind.LIST, []), by_kind.pop(MailKind.UNKNOWN, [])
    kinds = [Gathered(name_for(kind), own, kind, is_group=True) for kind, own in by_kind.items()]
    gathered = kinds + _lists(lists, namer, enough) + _machines(unknown, shared_domains, namer, enough)
    return sorted(gathered, key=lambda one: (-one.size, one.name))


def _lists(lists: Sequence[Stream], namer: Namer, enough: float) -> list[Gathered]:
    gathered, small = [], []
    for address, own in _grouped(lambda one: one.address, lists).items():
        is_a_tracker = address is not None and len(own) > 1 and sum(map(len, own)) >= enough
        if is_a_tracker and (tracker := namer.of_tracker(Stream.joined(own))):
            gathered += _projects(tracker, own, namer, enough)
            continue
        for stream in own:
            if len(stream) >= enough and (name := namer.of_stream(stream)):
                gathered.append(Gathered(name, [stream]))
            else:
                small.append(stream)
    if sum(map(len, small)) >= enough:
        gathered.append(Gathered(name_for(MailKind.LIST), small, MailKind.LIST, is_group=True))
    return gathered


def _projects(tracker: str, projects: Sequence[Stream], namer: Namer, enough: float) -> list[Gathered]:
    """The parent gets no mail beside them, as some servers allow a folder only mail or only folders."""
    own, others = list[Gathered](), []
    for project in sorted(projects, key=len, reverse=True):
        if len(project) >= enough and len(own) < MAX_PROJECTS and (name := namer.of_stream(project)):
            own.append(Gathered(f"{tracker}/{name}", [project]))
        else:
            others.append(project)
    for_the_rest = f"{tracker}/{OTHER_PROJECTS}" if own else tracker
    return [*own, Gathered(for_the_rest, others, is_group=True)] if others else own


def _machines(
    unknown: Sequence[Stream], shared_domains: Collection[str | None], namer: Namer, enough: float
) -> list[Gathered]:
    """Large ones with one name are one. A small one joins them only from their domain, as anyone can take a name."""
    small = [stream for stream in unknown if len(stream) < enough]
    by_domain = _grouped(lambda one: one.domain, (one for one in small if one.domain not in shared_domains))
    large = [stream for stream in unknown if len(stream) >= enough and (stream.address or _has_one_name(stream))]
    for business in map(Stream.joined, list(by_domain.values())):
        if len(business) >= enough and _has_one_name(business):
            large.append(business)
            del by_domain[business.domain]

    gathered = []
    for name, own in _grouped(lambda one: folded(namer.of_stream(one)), sorted(large, key=len, reverse=True)).items():
        neighbours = (stream for domain in {one.domain for one in own} for stream in by_domain.get(domain, []))
        namesakes = [stream for stream in neighbours if folded(namer.of_stream(stream)) == name]
        gathered += [Gathered(namer.of_stream(own[0]), own + namesakes)] if name else []
    return gathered


def _has_one_name(business: Stream) -> bool:
    """Else its senders may only share a platform."""
    return not any(heading.sender.name for heading in business.mail) or bool(senders_name(business.mail))


def _grouped(key: Callable[[Stream], _Key], streams: Iterable[Stream]) -> dict[_Key, list[Stream]]:
    alike = defaultdict(list)
    for stream in streams:
        alike[key(stream)].append(stream)
    return alike
