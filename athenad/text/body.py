"""Which parts of a message count as its text, and what its attachments are called."""

from collections.abc import Iterator

from athenad.text import mime, visible
from athenad.text.mime import Part
from athenad.text.words import words

MAX_TEXT = 3000  # characters; more does not improve accuracy
MAX_FORWARDS = 3  # within each other
MAX_PARTS = 100  # of one multipart

_FORWARDED = ("message/rfc822", "message/global")
_CALENDARS = ("text/calendar", "application/ics")


def text(message: Part) -> str:
    return _text(message, MAX_FORWARDS)[:MAX_TEXT]


def attachment_names(message: Part) -> Iterator[str]:
    names = (part.get_filename() for part in _leaves(message) if not is_inline_text(part))
    return (mime.decoded(name) for name in names if name)


def has_invitation(message: Part) -> bool:
    return any(
        part.content_type in _CALENDARS or (not is_inline_text(part) and part.get_filename("").lower().endswith(".ics"))
        for part in _leaves(message)
    )


def _text(part: Part, forwards_left: int) -> str:
    if part.content_type == "multipart/alternative":
        return _of_alternatives(part.parts[:MAX_PARTS], forwards_left)
    if part.parts:
        return _joined(*(_text(child, forwards_left) for child in part.parts[:MAX_PARTS]))
    if part.content_type in _FORWARDED and forwards_left:
        forwarded = mime.read(part.content)
        return _joined(mime.decoded(forwarded.get("subject", "")), _text(forwarded, forwards_left - 1))
    if not is_inline_text(part):
        return ""
    return visible.of_html(part.text) if part.content_type == "text/html" else visible.without_padding(part.text)


def _of_alternatives(parts: list[Part], forwards_left: int) -> str:
    """The plain one, which is never the one that was cut off, unless it is only a footer or "view this online"."""
    plain = _joined(*(_text(part, forwards_left) for part in parts if part.content_type == "text/plain"))
    if len(plain) >= MAX_TEXT:
        return plain
    rich = _joined(*(_text(part, forwards_left) for part in parts if part.content_type != "text/plain"))
    return plain if has_most_words_of(plain, rich[:MAX_TEXT]) else _joined(rich, plain)


def has_most_words_of(text: str, other: str) -> bool:
    wanted = set(words(other))
    return 2 * len(wanted.intersection(words(text))) >= len(wanted)


def is_inline_text(part: Part) -> bool:
    return part.content_type in ("text/plain", "text/html") and part.get_content_disposition() != "attachment"


def _leaves(part: Part) -> Iterator[Part]:
    if not part.parts:
        yield part
    for child in part.parts[:MAX_PARTS]:
        yield from _leaves(child)


def _joined(*texts: str) -> str:
    return "\n".join(filter(None, texts))
