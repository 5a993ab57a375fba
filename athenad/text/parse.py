"""Bytes to a message's fields."""

import re

from fast_mail_parser import ParseError, parse_email
from selectolax.lexbor import LexborHTMLParser

from athenad.domain.errors import Unreadable
from athenad.domain.mail import CARD_ADDRESS, START_BYTES, Mail
from athenad.text.identity import identity

MAX_TEXT = 3000  # characters; more does not improve accuracy
MAX_FIELD = 300
MAX_ADDRESSES = 40
MAX_REFERENCES = 8
MAX_ATTACHMENTS = 10
MAX_DELIVERIES = 4
STUB_LENGTH = 200  # a plain part this short beside an HTML one is usually "view this in a browser"

_BRACKETED = re.compile(r"<([^<>\s]{1,300})>")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_END_OF_HEADER = re.compile(rb"\r?\n\r?\n")


def one_line(text: str, limit: int = MAX_FIELD) -> str:
    """Makes a stranger's text safe for a header, a log or a terminal."""
    text = text[:limit]
    return " ".join((text if text.isprintable() else _CONTROLS.sub(" ", text)).split())


def parse(raw: bytes) -> Mail:
    """Reads the start of a message. If its body is broken, the header alone still counts."""
    known_as, start = identity(raw), _whole_lines(raw)
    try:
        return _fields(start, known_as)
    except ParseError:
        header, *_ = _END_OF_HEADER.split(start, maxsplit=1)
        try:
            return _fields(header + b"\n\n", known_as)
        except ParseError as error:
            raise Unreadable(one_line(str(error))) from None


def message_id(header: bytes | None) -> str:
    """Of a header fetched alone."""
    try:
        return parse(header or b"").message_id
    except Unreadable:
        return ""


def _whole_lines(raw: bytes) -> bytes:
    """Of the start of a long message, since half a line of base64 is an error."""
    if len(raw) < START_BYTES:
        return raw
    lines, line_end, unfinished = raw[:START_BYTES].rpartition(b"\n")
    return lines + line_end if line_end else unfinished


def _fields(raw: bytes, known_as: int) -> Mail:
    parsed = parse_email(raw, mode="lazy")
    headers = {name.lower(): values for name, values in parsed.headers.items()}

    def first(name: str) -> str:
        return headers[name][0] if name in headers else ""

    author = parsed.from_
    sender = one_line(author.address if author else first("from")).lower()
    references = _BRACKETED.findall(f"{first('references')} {first('in-reply-to')}")
    delivered_to = headers.get("delivered-to", []) + headers.get("x-original-to", [])
    list_id = first("list-id")
    date = parsed.date_parsed
    card_shaped = sender == CARD_ADDRESS and "received" not in headers
    return Mail(
        identity=known_as,
        message_id=one_line(first("message-id")),
        date=int(date.timestamp()) if date else None,
        subject=one_line(parsed.subject),
        sender=sender,
        sender_name=one_line(author.display_name or "") if author else "",
        recipients=[to.address[:MAX_FIELD].lower() for to in (parsed.to + parsed.cc)[:MAX_ADDRESSES]],
        delivered_to=[one_line(address).strip("<>").lower() for address in delivered_to[:MAX_DELIVERIES]],
        references=_root_and_latest(references),
        list_id=one_line(list_id.rpartition("<")[2]).rstrip(">").lower(),
        text=_text(parsed.text_plain, parsed.text_html),
        attachments=[one_line(a.filename) for a in parsed.attachments[:MAX_ATTACHMENTS] if a.filename],
        claims_to_be_card="x-athena-card" in headers,
        token=one_line(first("x-athena-token")) if card_shaped else "",
    )


def _root_and_latest(references: list[str]) -> list[str]:
    root, replies = references[:1], references[1:]
    return root + replies[-(MAX_REFERENCES - 1) :]


def _text(plain_parts: list[str], html_parts: list[str]) -> str:
    plain = "\n".join(plain_parts).strip()
    if html_parts and len(plain) < STUB_LENGTH:
        page = LexborHTMLParser("\n".join(html_parts))
        page.strip_tags(["style", "script", "head"])
        plain = max(plain, " ".join(page.text(separator=" ").split()), key=len)
    return plain[:MAX_TEXT]
