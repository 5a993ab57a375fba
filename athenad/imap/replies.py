"""What a command's reply means: folders, statuses, messages and the rest, as typed values."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from athenad.domain import tags
from athenad.domain.cards.quota import KILOBYTES, MESSAGES, Usage
from athenad.domain.errors import Refused
from athenad.domain.folders import Status
from athenad.domain.mail import ANSWERED, DELETED, FLAGGED, SEEN, Marks
from athenad.imap import refusals
from athenad.imap.arguments import expand
from athenad.imap.grammar import (
    Line,
    Response,
    String,
    Value,
    as_bytes,
    as_items,
    as_list,
    as_number,
    as_string,
    parse,
    parse_those_of,
)
from athenad.imap.names import Listed

_FLAG_BITS = {"\\seen": SEEN, "\\flagged": FLAGGED, "\\answered": ANSWERED, "\\deleted": DELETED}
_MONTHS = {name: number for number, name in enumerate(b"jan feb mar apr may jun jul aug sep oct nov dec".split(), 1)}
_QUOTA_UNITS = {b"STORAGE": KILOBYTES, b"MESSAGE": MESSAGES}
_NEWS = (b"EXISTS", b"EXPUNGE", b"FETCH", b"VANISHED")


@dataclass
class Reply:
    """All that a server said to one command."""

    closing: Line  # the tagged line
    lines: list[Line] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return parse(self.closing).kind == b"OK"

    def refusal(self) -> Refused:
        return refusals.of_command(self.closing.after_tag)

    def checked(self) -> "Reply":
        if not self.ok:
            raise self.refusal()
        return self

    def responses(self, kind: bytes) -> Iterator[Response]:
        """Parsed one at a time, since a folder's flags can be 100,000 lines."""
        return parse_those_of(kind, [*self.lines, self.closing])

    def codes(self) -> dict[bytes, list[Value]]:
        """The arguments of each response code that came with an OK. The last of a name counts."""
        coded = (response.values for response in self.responses(b"OK") if response.values)
        return {as_bytes(name).upper(): arguments for name, *arguments in coded}


class Namespaces(NamedTuple):
    """Prefixes of folder names (RFC 2342)."""

    personal: bytes
    foreign: tuple[bytes, ...]  # other users' folders, and shared ones

    def is_foreign(self, folder: Listed) -> bool:
        """The longest prefix decides: beside a personal `INBOX.`, Cyrus shares all that has no prefix."""
        name = folder.name + (folder.delimiter or b"")  # the top of a namespace can hold mail too
        prefixes = [prefix for prefix in self.foreign if name.startswith(prefix)]
        if folder.name == b"INBOX" or not prefixes:
            return False
        return not name.startswith(self.personal) or max(map(len, prefixes)) > len(self.personal)


class Opened(NamedTuple):
    status: Status
    keywords: frozenset[str]
    takes_keywords: bool
    takes_deletions: bool


class Fetched(NamedTuple):
    uid: int
    marks: Marks
    body: bytes | None = None
    arrived: int | None = None
    server_id: str | None = None  # the server's own name for the message, the same in every folder
    is_vouched_for: bool = False  # it has the keyword $NotJunk, from which a spam filter may learn


_NOTHING_FETCHED = Fetched(0, Marks())


class Copied(NamedTuple):
    """COPYUID (RFC 4315, section 3)."""

    uidvalidity: int | None
    new_uids: dict[int, int]  # by the old UID


def capabilities(reply: Reply) -> frozenset[str]:
    offered = (name for response in reply.responses(b"CAPABILITY") for name in response.values)
    return frozenset(as_bytes(name).decode(errors="replace").upper() for name in offered)


def server_name(reply: Reply) -> str:
    """Of ID (RFC 2971). Empty if it gives none."""
    fields = next((as_items(response.values[0]) for response in reply.responses(b"ID") if response.values), {})
    return (as_string(fields.get(b"NAME")) or b"").decode(errors="replace")


def namespaces(reply: Reply) -> Namespaces:
    for response in reply.responses(b"NAMESPACE"):
        if response.values:
            personal, *others = map(_prefixes, response.values)
            foreign = tuple(prefix for prefixes in others for prefix in prefixes)
            return Namespaces(personal[0] if personal else b"", foreign)
    return Namespaces(b"", ())


def folders(reply: Reply) -> Iterator[Listed]:
    for response in reply.responses(b"LIST"):
        match response.values:
            case [list(attributes), delimiter, bytes(name), *_]:
                yield Listed(_folder_name(name), as_string(delimiter), _names(attributes))


def statuses(replies: Iterable[Reply]) -> dict[bytes, Status]:
    """By the folder's name."""
    found = {}
    for response in (response for reply in replies for response in reply.responses(b"STATUS")):
        match response.values:
            case [bytes(name), list(items)]:
                found[_folder_name(name)] = _status(as_items(items))
    return found


def opened(reply: Reply) -> Opened:
    """Of SELECT or EXAMINE."""
    codes = {name: arguments[0] for name, arguments in reply.codes().items() if arguments}
    sizes = [response.number or 0 for response in reply.responses(b"EXISTS")]
    status = _status(codes)._replace(messages=sizes[-1] if sizes else 0, unseen=0)  # this UNSEEN is no count
    flags = {name for response in reply.responses(b"FLAGS") for names in response.values for name in _names(names)}
    keywords = frozenset(name for name in flags if not name.startswith("\\"))
    lasting = codes.get(b"PERMANENTFLAGS")
    takes_deletions = b"READ-ONLY" not in reply.codes() and (lasting is None or "\\deleted" in _names(lasting))
    return Opened(status, keywords, _takes_keywords(lasting), takes_deletions)


def rights(reply: Reply) -> set[str] | None:
    """Of MYRIGHTS, as the letters of RFC 4314. None if the server does not tell."""
    for response in reply.responses(b"MYRIGHTS"):
        match response.values:
            case [_, bytes(letters)]:
                found = set(letters.decode(errors="replace"))
                has_only_the_old_d = "d" in found and found.isdisjoint("te")  # section 2.1.1
                return found | set("te") if has_only_the_old_d else found
    return None


def quota(reply: Reply) -> Iterator[Usage]:
    """Of GETQUOTAROOT (RFC 9208). Some servers give a limit of 0 for none."""
    for response in reply.responses(b"QUOTA"):
        resources = as_list(response.values[-1]) if response.values else []
        for name, used, limit in zip(resources[::3], resources[1::3], resources[2::3], strict=False):
            unit = _QUOTA_UNITS.get(as_bytes(name).upper())
            used_number, limit_number = as_number(used), as_number(limit)
            if unit and used_number is not None and limit_number:
                yield Usage(unit, used_number, limit_number)


def searched(reply: Reply) -> set[int]:
    numbers = (as_number(value) for response in reply.responses(b"SEARCH") for value in response.values)
    return {uid for uid in numbers if uid is not None}


def copied(reply: Reply, at_most: int) -> Copied:
    match reply.codes().get(b"COPYUID"):
        case [uidvalidity, bytes(old), bytes(new)]:
            # GreenMail names the first UID of each set twice.
            old_uids, new_uids = (dict.fromkeys(islice(expand(uids), at_most + 1)) for uids in (old, new))
            return Copied(as_number(uidvalidity), dict(islice(zip(old_uids, new_uids, strict=False), at_most)))
    return Copied(None, {})


def fetched(replies: Iterable[Reply], id_item: bytes | None = None) -> dict[int, Fetched]:
    """By UID. We always ask for UID and FLAGS, so a message that lacks either is unsolicited, and is dropped."""
    found: dict[int, Fetched] = {}
    unflagged: dict[int, dict[bytes, Value]] = {}  # one message's items may come in several responses
    for reply in replies:
        for response in reply.responses(b"FETCH"):
            items = as_items(response.values[0]) if response.values else {}
            uid = as_number(items.get(b"UID"))
            if uid is None:
                continue
            if uid in unflagged:
                items = unflagged.pop(uid) | items
            if uid in found or b"FLAGS" in items:
                found[uid] = _updated(uid, found.get(uid, _NOTHING_FETCHED), items, id_item)
            else:
                unflagged[uid] = items
    return found


def has_news(lines: Iterable[Line]) -> bool:
    """Whether something changed in the open folder."""
    return any(parse(line).kind in _NEWS for line in lines)


def _updated(uid: int, earlier: Fetched, items: dict[bytes, Value], id_item: bytes | None) -> Fetched:
    _, marks, body, arrived, server_id, is_vouched_for = earlier
    for name, value in items.items():
        if name == b"FLAGS":
            marks, is_vouched_for = _flags(tuple(map(as_bytes, as_list(value))))
        elif name == b"INTERNALDATE":
            arrived = _timestamp(as_bytes(value))
        elif name == id_item:
            server_id = as_bytes(value).decode(errors="replace")
        elif isinstance(value, String) and name.startswith(b"BODY["):
            body = value
    return Fetched(uid, marks, body, arrived, server_id, is_vouched_for)


@lru_cache(1024)
def _flags(flags: tuple[bytes, ...]) -> tuple[Marks, bool]:
    """The marks, and whether it is vouched for."""
    names = _names(list(flags))
    marks = Marks(sum(_FLAG_BITS.get(name, 0) for name in names), " ".join(sorted(filter(tags.is_ours, names))))
    return marks, "$notjunk" in names


def _timestamp(date_time: bytes) -> int | None:
    """Of `17-Jul-1996 02:44:25 -0700`. strptime would take ten times as long, and depends on the locale."""
    try:
        date, clock, zone = date_time.split()
        day, month, year = date.split(b"-")
        iso = b"%s-%02d-%02dT%s%s" % (year, _MONTHS[month.lower()], int(day), clock, zone)
        return int(datetime.fromisoformat(iso.decode()).timestamp())
    except (KeyError, ValueError):
        return None


def _status(items: dict[bytes, Value]) -> Status:
    def number(name: bytes) -> int:
        return as_number(items.get(name)) or 0

    return Status(
        uidvalidity=number(b"UIDVALIDITY"),
        uidnext=number(b"UIDNEXT"),
        messages=number(b"MESSAGES"),
        unseen=number(b"UNSEEN"),
        modseq=number(b"HIGHESTMODSEQ"),
    )


def _takes_keywords(permanent_flags: Value | None) -> bool:
    """A server that names no permanent flags keeps them all (RFC 3501, section 6.3.1)."""
    if permanent_flags is None:
        return True
    return any(name == "\\*" or name.startswith(tags.PREFIX) for name in _names(permanent_flags))


def _names(atoms: Value) -> frozenset[str]:
    return frozenset(as_bytes(atom).decode(errors="replace").lower() for atom in as_list(atoms))


def _prefixes(namespace: Value) -> list[bytes]:
    return [as_bytes(parts[0]) for parts in map(as_list, as_list(namespace)) if parts]


def _folder_name(name: bytes) -> bytes:
    return b"INBOX" if name.upper() == b"INBOX" else name
