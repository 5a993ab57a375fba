"""Which parts of a message count as its text, and what its attachments are called."""

import re
from collections.abc import Iterator

from athenad.text import mime
from athenad.text.boilerplate import MAX_URL
from athenad.text.mime import Part
from athenad.text.words import words

MAX_TEXT = 3000  # characters; more does not improve accuracy
MAX_FORWARDS = 3  # within each other
MAX_PARTS = 100  # of one multipart

FORWARDED = ("message/rfc822", "message/global")
_CALENDARS = ("text/calendar", "application/ics")
_LONG_LINK = re.compile(rf"(https?://[\w.-]{{0,{MAX_URL}}}+)[!#-;=?-~]{{{MAX_URL // 2},}}")  # as far as it is ASCII


def text(message: Part) -> str:
    return _fitted(_text(message, MAX_FORWARDS))[:MAX_TEXT]


def without_filler(text: str) -> str:
    """Of a long link only the host is left, and of white space one space or line end."""
    lines = (" ".join(line.split()) for line in _LONG_LINK.sub(r"\1", text).splitlines())
    return _joined(*lines)


def _fitted(text: str) -> str:
    """A plain part that a program made from HTML can spend all of MAX_TEXT on tracking links and indentation."""
    is_crowded_out = len(text) > MAX_TEXT and 2 * len(without_filler(text[:MAX_TEXT])) < MAX_TEXT
    return without_filler(text) if is_crowded_out else text


def attachment_names(message: Part) -> Iterator[str]:
    names = (part.get_filename() for part in leaves(message) if not is_inline_text(part))
    return (mime.decoded(name) for name in names if name)


def has_invitation(message: Part) -> bool:
    return any(
        part.content_type in _CALENDARS or (not is_inline_text(part) and part.get_filename("").lower().endswith(".ics"))
        for part in leaves(message)
    )


def _text(part: Part, forwards_left: int) -> str:
    if part.content_type == "multipart/alternative":
        return _of_alternatives(part.parts[:MAX_PARTS], forwards_left)
    if part.parts:
        return _joined(*(_text(child, forwards_left) for child in part.parts[:MAX_PARTS]))
    if part.content_type in FORWARDED and forwards_left:
        forwarded = mime.read(part.content)
        return _joined(mime.decoded(forwarded.get("subject", "")), _text(forwarded, forwards_left - 1))
    return part.visible_text if is_inline_text(part) else ""


def _of_alternatives(parts: list[Part], forwards_left: int) -> str:
    """The plain one, which is never the one that was cut off, unless it is only a footer or "view this online"."""
    plain = _fitted(_joined(*(_text(part, forwards_left) for part in parts if part.content_type == "text/plain")))
    if len(plain) >= MAX_TEXT:
        return plain
    rich = _joined(*(_text(part, forwards_left) for part in parts if part.content_type != "text/plain"))
    return plain if has_most_words_of(plain, rich[:MAX_TEXT]) else _joined(rich, plain)


def has_most_words_of(text: str, other: str) -> bool:
    wanted = set(words(other))
    return 2 * len(wanted.intersection(words(text))) >= len(wanted)


def is_inline_text(part: Part) -> bool:
    return part.content_type in ("text/plain", "text/html") and part.get_content_disposition() != "attachment"


def leaves(part: Part) -> Iterator[Part]:
    if not part.parts:
        yield part
    for child in part.parts[:MAX_PARTS]:
        yield from leaves(child)


def _joined(*texts: str) -> str:
    return "\n".join(filter(None, texts))
