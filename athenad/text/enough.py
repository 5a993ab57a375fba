"""How much of a message is read: its start, or up to MAX_BYTES if the start gives too little text.

It goes by the bytes alone, so a file and a download of one message give the same text.
"""

from typing import NamedTuple

from athenad.domain.mail import MAX_BYTES, START_BYTES
from athenad.text import body, mime
from athenad.text.mime import Part

# In characters, without long links. Menus and "view in browser" come out of the first.
ENOUGH = 1200
ENOUGH_TO_COMPARE = 300  # of an HTML alternative; less cannot tell the plain one from a stub with a long footer


class Portion(NamedTuple):
    message: Part
    text: str
    wants_more: bool  # it was given only the start, and that has too little


def read(raw: bytes) -> Portion:
    """Takes a whole message, or as much of it as was fetched."""
    start, size = _first(START_BYTES, raw)
    message = mime.read(start)
    text = body.text(message)
    if size < START_BYTES or not _has_too_little(message, text):
        return Portion(message, text, wants_more=False)
    if raw != start:
        message = mime.read(_first(MAX_BYTES, raw).content)
        text = body.text(message)
    return Portion(message, text, wants_more=len(raw) == START_BYTES)


class _Cut(NamedTuple):
    content: bytes
    size: int  # on a server


def _first(limit: int, raw: bytes) -> _Cut:
    """Counts as a server does, where a line ends in two bytes. In a file it often ends in one."""
    if 2 * len(raw) < limit or b"\r\n" in raw[:limit]:
        return _Cut(raw[:limit], min(len(raw), limit))
    as_served = raw[:limit].replace(b"\n", b"\r\n")[:limit]
    return _Cut(as_served.replace(b"\r\n", b"\n"), len(as_served))


def _has_too_little(message: Part, text: str) -> bool:
    if _length(text) < ENOUGH:
        return _may_go_on(message, has_text=bool(text))
    return len(text) < body.MAX_TEXT and _may_be_a_stub(message)


def _length(text: str) -> int:
    return len(body.without_filler(text))


def _may_go_on(part: Part, *, has_text: bool, forwards_left: int = body.MAX_FORWARDS) -> bool:
    """Whether text is likely beyond the cut. After a letter and the start of its attachment, it is not."""
    if part.content_type in body.FORWARDED and forwards_left:
        return _may_go_on(mime.read(part.content), has_text=has_text, forwards_left=forwards_left - 1)
    if not part.parts:
        return body.is_inline_text(part) or part.content_type.startswith("multipart/")  # with no part yet
    if not part.is_cut_off or part.content_type == "multipart/encrypted":
        return False
    last = part.parts[-1]
    if part.content_type == "multipart/alternative" and not _has_a_text_part(last):
        return True  # its pictures come before its HTML
    if not has_text and (not _has_a_text_part(part) or last.get_content_disposition() == "inline"):
        return True
    return _may_go_on(last, has_text=has_text, forwards_left=forwards_left)


def _has_a_text_part(part: Part) -> bool:
    return any(map(body.is_inline_text, body.leaves(part)))


def _may_be_a_stub(part: Part) -> bool:
    """Whether the cut is in the HTML alternative, before that has said much."""
    if not part.parts or not part.is_cut_off:
        return False
    last = part.parts[-1]
    if part.content_type != "multipart/alternative":
        return _may_be_a_stub(last)
    shown = body.text(last)
    return _length(shown) < ENOUGH_TO_COMPARE and _may_go_on(last, has_text=bool(shown))
