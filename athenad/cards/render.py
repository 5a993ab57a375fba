"""A card to a MIME message. Whatever a stranger wrote stays text in its headers and its HTML."""

import base64
import hashlib
from datetime import UTC, datetime
from email.header import Header
from email.utils import format_datetime
from typing import NamedTuple

import jinja2

from athenad.domain.cards import Action, Card, Kind
from athenad.domain.folders import UNSURE_VIEW
from athenad.domain.mail import CARD_ADDRESS, Heading
from athenad.text.parse import one_line

EXCERPT = 500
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
    text: str


def card_message_id(token: str) -> str:
    """A reply would quote this, so it does not give the token away."""
    return f"<{hashlib.sha256(token.encode()).hexdigest()[:32]}@athena.invalid>"


def render(card: Card, token: str, original: Original | None, now: float) -> bytes:
    heading = original.heading if original else None
    author = f"{heading.sender_name or heading.sender or 'Unknown'}"[:80] + " (Athena)" if heading else "Athena"
    subject = f"{card.subject} {heading.subject or '(no subject)'}" if heading else card.subject
    headers = {
        "From": f"{_phrase(author)} <{CARD_ADDRESS}>",
        "Subject": _text(subject),
        "Date": format_datetime(datetime.fromtimestamp(heading.date if heading else now, UTC)),
        "Message-ID": card_message_id(token),
        "References": card_message_id(token + "thread"),  # keeps clients from threading it by subject
        "X-Athena-Card": card.kind,
        "X-Athena-Token": token,
        "X-Athena-Original": _identifier(heading.message_id) if heading else "",
        "X-Athena-Folder": _text(card.folder),
        "X-Athena-Action": card.action,
        "MIME-Version": "1.0",
        "Content-Type": f'multipart/alternative; boundary="{_BOUNDARY}"',
    }
    page = {
        "title": subject if heading is None else _question(card),
        "sections": card.sections,
        "heading": heading,
        "excerpt": one_line(original.text, 4 * EXCERPT)[:EXCERPT] if original else "",
        "tips": card.tips,
        "gestures": _gestures(card),
    }
    lines = [f"{name}: {value}" for name, value in headers.items() if value]
    for kind, template in (("plain", "card.txt"), ("html", "card.html")):
        content = base64.encodebytes(_TEMPLATES.get_template(template).render(page).encode()).decode()
        lines += [
            "",
            f"--{_BOUNDARY}",
            f"Content-Type: text/{kind}; charset=utf-8",
            "Content-Transfer-Encoding: base64",
            "",
            content.strip(),
        ]
    return "\n".join([*lines, f"--{_BOUNDARY}--", ""]).replace("\n", "\r\n").encode("ascii")


def _question(card: Card) -> str:
    if card.kind is Kind.FILED:
        return f"Filed in {card.folder}. Is that right?"
    if card.kind is Kind.MISFILED:
        return f"This looks misfiled. Move it to {card.folder}?"
    if card.kind is Kind.TOPIC:
        return "Does this message belong to this topic?"
    if card.home == UNSURE_VIEW:
        return f"This one is left for you to decide. File it in {card.folder}?"
    return f"File this in {card.folder}?" if card.star else f"Once sent, this draft would belong in {card.folder}."


def _gestures(card: Card) -> list[tuple[str, str]]:
    gestures = [("Star or flag this card", f"to {card.star}.")] if card.star else []
    if card.kind is Kind.FILED:
        gestures += [("Move it to another folder", "to put the message there, or to the inbox to undo.")]
    elif card.kind in (Kind.TOPIC, Kind.EXAMPLE):
        gestures += [("Move it", "to the topic or folder where the message belongs.")]
        return [*gestures, ("Delete it", "to leave the message out. The message itself is not deleted.")]
    elif card.message and card.star:
        gestures += [("Move it to another folder", "to file the message there instead.")]
    if card.message:
        return [*gestures, ("Delete it", "to dismiss it. The message itself stays where it is.")]
    if card.action in (Action.DRIFT, Action.REORGANIZE):
        return [*gestures, ("Delete it", "to decline. It does not come back.")]
    if card.action in (Action.GUIDE, Action.RESULT):
        return [*gestures, ("Delete this card", "when you no longer need it.")]
    return gestures


def _is_plain(text: str) -> bool:
    return text.isascii() and "=?" not in text  # which a reader would decode


def _encoded(text: str) -> str:
    return Header(text, "utf-8").encode(linesep="\n")


def _text(text: str) -> str:
    text = one_line(text, 600)
    return text if _is_plain(text) else _encoded(text)


def _phrase(name: str) -> str:
    name = one_line(name).replace("=?", "= ?")
    return f'"{name}"' if name.isascii() and not {'"', "\\"} & set(name) else _encoded(name)


def _identifier(message_id: str) -> str:
    return message_id if _is_plain(message_id) else _encoded(message_id)
