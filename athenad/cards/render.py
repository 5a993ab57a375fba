"""A card to a MIME message. Whatever a stranger wrote stays text in its headers and its HTML."""

import base64
import hashlib
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from email.header import Header
from email.utils import format_datetime
from typing import NamedTuple

import jinja2

from athenad.cards.reply import reply_link
from athenad.cards.unsubscribe import unsubscribe_link
from athenad.domain.cards import Card
from athenad.domain.mail import CARD_ADDRESS, DAY, Heading
from athenad.text.safe import one_line

MAX_EXCERPT = 500  # these three are in characters
MAX_NAME = 80
MAX_HEADER = 600
NOBODY = '"A reply to this card reaches nobody" <nobody@athena.invalid>'
_AT_SIGNS = re.compile("[@＠﹫]")
_BOUNDARY = "=_athena"  # cannot occur in base64
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, "templates"),
    autoescape=jinja2.select_autoescape(["html"]),
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


class Original(NamedTuple):
    heading: Heading
    excerpt: str
    reply_addresses: Sequence[str] = ()
    unsubscribe_urls: Sequence[str] = ()


def card_message_id(token: str) -> str:
    """A reply would quote this, so it does not give the token away."""
    return f"<{hashlib.sha256(token.encode()).hexdigest()[:32]}@athena.invalid>"


def render(card: Card, token: str, original: Original | None, now: float) -> bytes:
    lines = [f"{name}: {value}" for name, value in _headers(card, token, original, now).items() if value]
    offers_a_way_out = card.shows_unsubscribe_link
    page = {
        "title": card.title or _subject(card),
        "sections": [section for section in card.sections if section.lines],
        "heading": original.heading if original else None,
        "author": _author(original.heading) if original else "",
        "excerpt": one_line(original.excerpt, limit=MAX_EXCERPT) if original else "",
        "reply": reply_link(original.heading, original.reply_addresses) if original and not offers_a_way_out else None,
        "offers_a_way_out": offers_a_way_out,
        "unsubscribe": unsubscribe_link(original.unsubscribe_urls) if original and offers_a_way_out else None,
        "gestures": card.hints,
        "tips": card.tips,
    }
    for subtype, template in (("plain", "card.txt"), ("html", "card.html")):
        lines += _part(subtype, _TEMPLATES.get_template(template).render(page))
    return "\n".join([*lines, f"--{_BOUNDARY}--", ""]).replace("\n", "\r\n").encode("ascii")


def date_of(card: Card, original: Original | None, now: float) -> int:
    """A list of cards sorts like the mail that it stands for."""
    if original:
        return original.heading.date
    return int(now) - DAY if card.is_backdated else int(now)


def _headers(card: Card, token: str, original: Original | None, now: float) -> dict[str, str | None]:
    author, subject, original_id = "Athena", _subject(card), None
    if original:
        heading = original.heading
        author = f"(Athena) {_name(heading)}"  # in front, where a phone's list does not cut it off
        subject = f"{card.subject} {heading.subject or '(no subject)'}"
        original_id = _identifier(heading.message_id)
    return {
        "From": f"{_phrase(author)} <{CARD_ADDRESS}>",
        "Reply-To": NOBODY,
        "Subject": _text(subject),
        "Date": format_datetime(datetime.fromtimestamp(date_of(card, original, now), UTC)),
        "Message-ID": card_message_id(token),
        "References": card_message_id(token + "thread"),  # keeps clients from threading it by subject
        "X-Athena-Card": card.kind,
        "X-Athena-Token": token,
        "X-Athena-Original": original_id,
        "X-Athena-Folder": _text(card.folder),
        "X-Athena-Action": card.action,
        "X-Athena-Setting": _text(card.setting),
        "MIME-Version": "1.0",
        "Content-Type": f'multipart/alternative; boundary="{_BOUNDARY}"',
    }


def _subject(card: Card) -> str:
    return f"{card.subject} {card.subject_end}".rstrip()


def _author(heading: Heading) -> str:
    sender = heading.sender
    return f"{sender.name} <{sender.from_address}>" if sender.name else sender.from_address


def _name(heading: Heading) -> str:
    """Roundcube takes a name with an @ for a forgery, and shows only the card's own address."""
    return _AT_SIGNS.sub(" at ", heading.sender.shown)[:MAX_NAME]


def _part(subtype: str, content: str) -> list[str]:
    header = [f"Content-Type: text/{subtype}; charset=utf-8", "Content-Transfer-Encoding: base64"]
    return ["", f"--{_BOUNDARY}", *header, "", base64.encodebytes(content.encode()).decode().strip()]


def _is_plain(text: str) -> bool:
    return text.isascii() and "=?" not in text  # which a reader would decode


def _encoded(text: str) -> str:
    return Header(text, "utf-8").encode(linesep="\n")


def _text(text: str) -> str:
    text = one_line(text, limit=MAX_HEADER)
    return text if _is_plain(text) else _encoded(text)


def _phrase(name: str) -> str:
    name = one_line(name).replace("=?", "= ?")
    return f'"{name}"' if name.isascii() and not {'"', "\\"} & set(name) else _encoded(name)


def _identifier(message_id: str) -> str:
    return message_id if _is_plain(message_id) else _encoded(message_id)
