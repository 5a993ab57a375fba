"""Bytes to a message's fields."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from typing import NamedTuple

from athenad.domain.errors import Unreadable
from athenad.domain.mail import CARD_ADDRESS, START_BYTES, Mail
from athenad.text import body, enough, headers, mime
from athenad.text.identity import identity
from athenad.text.kinds import Clues, natures
from athenad.text.relays import relayed
from athenad.text.safe import one_line
from athenad.text.sender import sender, stated_author
from athenad.text.traits import traits

MAX_ADDRESSES = 40
MAX_REFERENCES = 8
MAX_ATTACHMENTS = 10
MAX_DELIVERIES = 4

_BRACKETED = re.compile(r"<([^<>\s]{1,300})>")


class _Fields(NamedTuple):
    """A message but for its nature, which is told of many at once."""

    mail_with: Callable[..., Mail]
    clues: Clues


def parse(raw: bytes) -> Mail:
    """Takes a whole message, or as much of it as was fetched."""
    (mail,) = parse_all([raw])
    if isinstance(mail, Unreadable):
        raise mail
    return mail


def parse_all(messages: Iterable[bytes]) -> list[Mail | Unreadable]:
    parsed = list(map(_parsed, messages))
    found = iter(natures([one.clues for one in parsed if isinstance(one, _Fields)]))
    return [one.mail_with(nature=next(found)) if isinstance(one, _Fields) else one for one in parsed]


def _parsed(raw: bytes) -> _Fields | Unreadable:
    try:
        return _fields(enough.read(raw), identity(raw))
    except Exception as error:  # `email` means to raise nothing, so it does not say what it may raise
        return Unreadable(one_line(str(error)))


def message_id(header: bytes | None) -> str:
    """Of a header fetched alone. Every move asks this twice, so no other field is read."""
    try:
        return _message_id(mime.read((header or b"")[:START_BYTES]))
    except Exception:  # as in `_parsed`
        return ""


def reply_to(raw: bytes) -> list[str]:
    """The addresses in Reply-To, of a message that `parse` has read."""
    return [one_line(to.address) for to in headers.mailboxes(mime.read(raw[:START_BYTES]).get("reply-to", ""))]


def unsubscribe_urls(raw: bytes) -> list[str]:
    """As List-Unsubscribe gives them, of a message that `parse` has read. White space in one means nothing."""
    header = mime.decoded(mime.read(raw[:START_BYTES]).get("list-unsubscribe", ""))
    return re.findall(r"<([^<>]+)>", "".join(header.split()))


def _fields(portion: enough.Portion, known_as: int) -> _Fields:
    message, text, wants_more = portion

    def first(name: str) -> str:
        return mime.decoded(message.get(name, ""))

    recipients = headers.mailboxes(message.get("to", "")) + headers.mailboxes(message.get("cc", ""))
    delivered_to = [*message.get_all("delivered-to", []), *message.get_all("x-original-to", [])][:MAX_DELIVERIES]
    references = _references(message)
    subject = one_line(first("subject"))
    stated = stated_author(message)
    forwarded = relayed(message, stated, subject)
    # DuckDuckGo gives a message a new Message-ID, and refers to the one that it had.
    others = set(references) - {first("duck-original-message-id").strip("<>")}
    found = traits(
        message, author=stated.address, is_relayed=forwarded is not None, subject=subject, text=text, refers_to=others
    )
    author = sender(message, stated, forwarded, found)
    is_shaped_like_a_card = author.from_address == CARD_ADDRESS and "received" not in message
    mail_with = partial(
        Mail,
        identity=known_as,
        message_id=_message_id(message),
        date=headers.timestamp(message.get("date", "")),
        subject=subject,
        sender=author,
        recipients=[one_line(to.address).lower() for to in recipients[:MAX_ADDRESSES]],
        delivered_to=[one_line(mime.decoded(address)).strip("<>").lower() for address in delivered_to],
        references=_root_and_latest(references),
        text=text,
        attachments=[one_line(name) for name in islice(body.attachment_names(message), MAX_ATTACHMENTS)],
        claims_to_be_card="x-athena-card" in message,
        token=one_line(first("x-athena-token")) if is_shaped_like_a_card else "",
        traits=found,
        wants_more=wants_more,
    )
    return _Fields(mail_with, Clues.of(message, author, found, subject=subject, text=text))


def _message_id(message: mime.Part) -> str:
    return one_line(mime.decoded(message.get("message-id", "")))


def _references(message: mime.Part) -> list[str]:
    """Without those to itself. Proton Bridge adds one to every message, under its own name for it."""
    if "references" not in message and "in-reply-to" not in message:
        return []
    named = _BRACKETED.findall(" ".join(mime.decoded(message.get(name, "")) for name in ("references", "in-reply-to")))
    itself = _message_id(message).strip("<>")
    return [other for other in named if other != itself and not other.endswith("@protonmail.internalid")]


def _root_and_latest(references: list[str]) -> list[str]:
    root, replies = references[:1], references[1:]
    return root + replies[-(MAX_REFERENCES - 1) :]
