"""Reads LIST, STATUS and FETCH replies."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from athenad.domain import tags
from athenad.domain.folders import Status
from athenad.domain.mail import ANSWERED, DELETED, FLAGGED, SEEN
from athenad.imap.wire import Line, Reply

_STRING = rb'"(?:[^"\\]|\\.)*"'
_LIST = re.compile(rb"\* LIST \(([^)]*)\) (NIL|%s) (%s|\S+)" % (_STRING, _STRING), re.I)
_STATUS = re.compile(rb"\* STATUS (%s|\S+) ?\(([^()]*)\)" % _STRING, re.I)
_FETCH = re.compile(rb"\* \d+ FETCH \(", re.I)
_BODY = re.compile(rb"BODY\[[^\]]*\](?:<\d+>)? (%s|\{\d+\})" % _STRING)
_FLAGS = re.compile(rb"[( ]FLAGS \(([^)]*)\)")
_UID = re.compile(rb"[( ]UID (\d{1,10})")
_ARRIVED = re.compile(rb'INTERNALDATE " ?(\d\d?)-(\w{3})-(\d{4}) (\d\d:\d\d:\d\d) ([-+]\d{4})"')
_GMAIL_ID = re.compile(rb"X-GM-MSGID (\d{1,20})")
_UNKNOWN = -1
_FLAG_BITS = {"\\seen": SEEN, "\\flagged": FLAGGED, "\\answered": ANSWERED, "\\deleted": DELETED}
_MONTHS = {name: f"{i + 1:02}" for i, name in enumerate(b"jan feb mar apr may jun jul aug sep oct nov dec".split())}


class Listed(NamedTuple):
    name: bytes
    delimiter: bytes
    attributes: frozenset[str]


class Fetched(NamedTuple):
    uid: int
    flags: int
    tag: str
    body: bytes | None = None
    arrived: int = 0
    gmail_id: str = ""


def folders(lines: Iterable[Line]) -> Iterator[Listed]:
    for line in lines:
        if match := _LIST.match(line.text):
            attributes = frozenset(match[1].decode(errors="replace").lower().split())
            delimiter = b"" if match[2].upper() == b"NIL" else _string(match[2], line)
            yield Listed(_name(match[3], line), delimiter, attributes)


def statuses(lines: Iterable[Line]) -> Iterator[tuple[bytes, Status]]:
    for line in lines:
        if match := _STATUS.match(line.text):
            items = {key: int(value) for key, value in re.findall(rb"([A-Z]+) (\d{1,19})", match[2].upper())}
            keys = (b"UIDVALIDITY", b"UIDNEXT", b"MESSAGES", b"UNSEEN", b"HIGHESTMODSEQ")
            yield _name(match[1], line), Status(*(items.get(key, 0) for key in keys))


def searched(reply: Reply) -> set[int]:
    lines = (line.text for line in reply.lines if line.text[:8].upper() == b"* SEARCH")
    return {int(uid) for text in lines for uid in re.findall(rb"\d{1,10}", text.partition(b"(")[0])}


def fetched(replies: Iterable[Reply]) -> dict[int, Fetched]:
    """By UID. We always ask for UID and FLAGS, so a reply that lacks either is unsolicited, and is dropped."""
    found: dict[int, Fetched] = {}
    for line in (line for reply in replies for line in reply.lines if _FETCH.match(line.text)):
        text, body = line.text, None
        if part := _BODY.search(text):
            text, body = text[: part.start()] + text[part.end() :], _string(part[1], line)
        if flags := _FLAGS.search(text):
            text = text[: flags.start() + 1] + text[flags.end() :]  # a keyword may be called UID
        if not (uid := _UID.search(text)):
            continue
        earlier = found.get(int(uid[1])) or Fetched(int(uid[1]), _UNKNOWN, "")
        gmail_id = _GMAIL_ID.search(text)
        found[earlier.uid] = Fetched(
            earlier.uid,
            *(_flags(flags[1]) if flags else (earlier.flags, earlier.tag)),
            earlier.body if body is None else body,
            _arrival(text) or earlier.arrived,
            gmail_id[1].decode() if gmail_id else earlier.gmail_id,
        )
    return {uid: one for uid, one in found.items() if one.flags != _UNKNOWN}


@lru_cache(1024)
def _flags(text: bytes) -> tuple[int, str]:
    names = set(text.decode(errors="replace").lower().split())
    return sum(_FLAG_BITS.get(name, 0) for name in names), " ".join(sorted(filter(tags.is_ours, names)))


def _arrival(text: bytes) -> int:
    if not (match := _ARRIVED.search(text)):
        return 0
    day, _, year, clock, zone = (part.decode() for part in match.groups())
    try:
        return int(datetime.fromisoformat(f"{year}-{_MONTHS[match[2].lower()]}-{day:0>2}T{clock}{zone}").timestamp())
    except (KeyError, ValueError):
        return 0


def _string(token: bytes, line: Line) -> bytes:
    if token.startswith(b'"'):
        return re.sub(rb"\\(.)", rb"\1", token[1:-1])
    return line.literals[0] if token.startswith(b"{") and line.literals else token


def _name(token: bytes, line: Line) -> bytes:
    name = _string(token, line)
    return b"INBOX" if name.upper() == b"INBOX" else name
