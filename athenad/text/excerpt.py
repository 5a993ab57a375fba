"""The start of what the sender wrote, for a card. The model reads `body.text` instead, quotes and all."""

from athenad.text import body, boilerplate, enough, html_lines, quoting, visible
from athenad.text.mime import Part
from athenad.text.safe import one_line

MAX_LENGTH = 500  # characters, with the ellipsis
MAX_WORD = 40  # a longer one is cut through, as in a script without spaces


def excerpt(raw: bytes) -> str:
    """One safe line, which is empty if the sender wrote nothing. Takes a message that `parse` has accepted."""
    text = own_text(raw)
    return _shortened(one_line(text, limit=len(text)))


def own_text(raw: bytes) -> str:
    lines = [line.strip() for line in _shown(enough.read(raw).message).splitlines()]
    return boilerplate.prose(quoting.own_lines(lines))


def _shown(part: Part) -> str:
    """As plain text, with `>` before what is quoted. An attached message is somebody else's."""
    children = part.parts[: body.MAX_PARTS]
    if part.content_type == "multipart/alternative":
        return _best_alternative(children, is_cut_off=part.is_cut_off)
    if children:
        return _all_shown(children)
    if not body.is_inline_text(part):
        return ""
    text = part.text
    if part.content_type == "text/html" or html_lines.is_a_page(text):
        return html_lines.as_plain_text(text)
    return visible.without_padding(boilerplate.without_markup(text))


def _best_alternative(parts: list[Part], *, is_cut_off: bool) -> str:
    """HTML marks its quotes and hides its links. But it comes last, so we may have little or none of it."""
    plain = _all_shown([part for part in parts if part.content_type == "text/plain"])
    rich = _all_shown([part for part in parts if part.content_type != "text/plain"])
    return plain if not rich or (is_cut_off and body.has_most_words_of(plain, rich)) else rich


def _all_shown(parts: list[Part]) -> str:
    return "\n\n".join(filter(None, map(_shown, parts)))


def _shortened(text: str) -> str:
    if len(text) <= MAX_LENGTH:
        return text
    last_space = text.rfind(" ", MAX_LENGTH - MAX_WORD, MAX_LENGTH)
    end = last_space if last_space > 0 else MAX_LENGTH - 1
    return text[:end].rstrip(" ,;:.") + "…"
