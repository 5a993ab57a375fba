"""The text that a reader sees: no markup, no hidden elements, and no invisible padding."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from lxml import etree

MAX_COMPARISONS = 20_000_000  # lxml compares a stray end tag with every open element

_JOINERS = "\u200c\u200d"  # within a word they are spelling, as in Persian
_BLANKS = (
    "\u00ad\u034f\u17b4\u17b5\u180e\u200b\u2060-\u2064\ufeff"  # without width
    "\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"  # the direction of writing
    "\u115f\u1160\u2800\u3164\uffa0"  # letters without ink
)
_ODD_SPACES = "\u00a0\u2000-\u200a\u202f"
_PADDING = re.compile(rf"[{_JOINERS}{_BLANKS}{_ODD_SPACES}][\s{_JOINERS}{_BLANKS}]*")
# A plain part that a program made from the HTML one may hold its padding undecoded.
_PADDING_ENTITY = re.compile(r"&(?:zwnj|nbsp|shy|#847|#8199|#8203|#8204|#65279);")

_NEVER_SHOWN = frozenset({"script", "style", "title", "template", "xml"})
_WITHIN_A_LINE = frozenset({"a", "b", "big", "em", "font", "i", "s", "small", "span", "strong", "u", "wbr"})
_ZERO = re.compile(r"(?:0+|0*\.0+)[a-z%]*")
_UNREADABLY_SMALL = re.compile(rf"{_ZERO.pattern}|1p[xt]")
_RELATIVE_SIZE = re.compile(r"[\d.]+(?:em|ex|%)|inherit|smaller|larger")


def without_padding(text: str) -> str:
    """Newsletters put hundreds of invisible characters after their first line, to fill a client's preview."""
    text = _PADDING_ENTITY.sub("\u00a0", text)
    return (text if text.isascii() else _PADDING.sub(_what_shows_of, text)).strip()


def of_html(html: str) -> str:
    return " ".join(read_with(VisibleText(), html).split())


def read_with(reader: "VisibleText", html: str) -> str:
    """No tree is built: a browser's rules for one let a few kilobytes of open tags fill gigabytes."""
    reader.max_depth = MAX_COMPARISONS // (html.count("</") + 1)
    parser = etree.HTMLParser(target=reader, encoding="utf-8", huge_tree=True)  # type: ignore[arg-type]
    with suppress(_TooDeepError):
        parser.feed(html.encode())
        parser.close()
    return without_padding("".join(reader.pieces))


def _what_shows_of(padding: re.Match[str]) -> str:
    run = padding[0]
    if run in _JOINERS:
        return run
    return " " if any(map(str.isspace, run)) else ""


class _TooDeepError(Exception):
    """Stops the parser."""


class _Hiding(NamedTuple):
    """An element inherits all three, and can undo the last two. Layouts often set a font size of 0 around text."""

    removed: bool = False
    invisible: bool = False
    tiny: bool = False


_SHOWING, _REMOVED = _Hiding(), _Hiding(removed=True)


class VisibleText:
    """A parser target of lxml."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.max_depth = MAX_COMPARISONS  # of open elements; the page ends there
        self._open = [_SHOWING]

    @property
    def is_showing(self) -> bool:
        return self._open[-1] == _SHOWING

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._open) > self.max_depth:
            raise _TooDeepError
        hiding = self._open[-1]
        if tag in _NEVER_SHOWN or "hidden" in attributes:
            hiding = _REMOVED
        elif "style" in attributes:
            hiding = _styled(hiding, attributes["style"])
        self._open.append(hiding)
        self._separate(tag)

    def end(self, tag: str) -> None:
        self._open.pop()
        self._separate(tag)

    def data(self, text: str) -> None:
        if text.isspace() or self.is_showing:
            self.pieces.append(text)

    def close(self) -> None:
        """lxml requires it."""

    def _separate(self, tag: str) -> None:
        if tag not in _WITHIN_A_LINE:
            self.pieces.append(" ")


@lru_cache(maxsize=256)  # a page repeats a few styles many times
def _styled(inherited: _Hiding, style: str) -> _Hiding:
    declarations = (one.partition(":") for one in style.lower().replace("!important", "").split(";"))
    values = {name.strip(): value.strip() for name, _, value in declarations}
    size, visibility = values.get("font-size", "inherit"), values.get("visibility")
    keeps_size = "font" not in values and _RELATIVE_SIZE.fullmatch(size)
    return _Hiding(
        removed=inherited.removed or _takes_away(values),
        invisible=visibility != "visible" and (inherited.invisible or visibility in ("hidden", "collapse")),
        tiny=bool(_UNREADABLY_SMALL.fullmatch(size) or (inherited.tiny and keeps_size)),
    )


def _takes_away(values: Mapping[str, str]) -> bool:
    def is_zero(*names: str) -> bool:
        return any(_ZERO.fullmatch(values[name]) for name in names if name in values)

    is_clipped = values.get("overflow") == "hidden" and is_zero("height", "max-height", "width", "max-width")
    return values.get("display") == "none" or is_zero("opacity") or is_clipped
