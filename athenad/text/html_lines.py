"""HTML as the plain text that a mail program would send for it: in lines, with `>` before what is quoted."""

import re
from collections.abc import Mapping
from enum import Enum, auto

from athenad.text import visible

_PAGE = re.compile(r"\s*<(?:!doctype html|html|head|body)[\s>]", re.IGNORECASE)
_SPACES = re.compile(r"\s+")
_PARAGRAPHS = frozenset({"blockquote", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "ol", "table", "ul"})
_LINES = frozenset({"center", "dd", "div", "dt", "li", "p", "pre", "tr"})  # Outlook makes a <p> of every line
_NOT_PROSE = frozenset({"iframe", "noembed", "noframes", "select", "textarea"})  # most reach us as raw markup

# Classes and ids. Some programs put a prefix before them, so they may be anywhere in the attribute.
_GMAIL_QUOTE = "gmail_quote"
_QUOTE = re.compile("yahoo_quoted|protonmail_quote|moz-forward-container|reference-message-container|OLK_SRC_BODY")
_SIGNATURE = re.compile(r"gmail_signature|moz-signature|protonmail_signature|outlook-mobile-signature|\bSignature\b")
_HISTORY_FOLLOWS = re.compile("divRplyFwdMsg|stopSpelling")  # Outlook puts nothing around the older mail


class _Voice(Enum):
    SENDER = auto()
    QUOTE = auto()
    UNTIL_A_QUOTE_ENDS = auto()  # in Gmail's container, the sender may write between the blockquotes
    NOBODY = auto()  # a signature, or a control


def is_a_page(text: str) -> bool:
    """Some programs label their HTML as plain text."""
    return _PAGE.match(text) is not None


def as_plain_text(html: str) -> str:
    return visible.read_with(_LineReader(), html)


class _LineReader(visible.VisibleText):
    def __init__(self) -> None:
        super().__init__()
        self._voices = [_Voice.SENDER]  # of each open element
        self._open_pres = 0
        self._line_is_empty = True
        self._is_in_history = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        super().start(tag, attributes)
        names = f"{attributes.get('class', '')} {attributes.get('id', '')}"
        self._is_in_history |= _HISTORY_FOLLOWS.search(names) is not None
        self._voices.append(_voice(tag, names, around=self._voices[-1]))
        self._open_pres += tag == "pre"
        if tag == "br":
            self._new_line()
        self._end_block(tag)

    def end(self, tag: str) -> None:
        super().end(tag)
        self._voices.pop()
        self._open_pres -= tag == "pre"
        if tag == "blockquote" and self._voices[-1] is _Voice.UNTIL_A_QUOTE_ENDS:
            self._voices[-1] = _Voice.SENDER
        self._end_block(tag)

    def data(self, text: str) -> None:
        if self._is_in_history or self._voices[-1] is _Voice.NOBODY:
            return
        first, *others = text.split("\n") if self._open_pres else [text]
        self._write(first)
        for line in others:
            self._new_line()
            self._write(line)

    def _write(self, text: str) -> None:
        if self._line_is_empty and text.strip() and self.is_showing:
            self._line_is_empty = False
            if self._voices[-1] is not _Voice.SENDER:
                self.pieces.append("> ")
        super().data(_SPACES.sub(" ", text))

    def _end_block(self, tag: str) -> None:
        if tag in _PARAGRAPHS:
            self._new_line()
            self._new_line()
        elif tag in _LINES and not self._line_is_empty:
            self._new_line()

    def _new_line(self) -> None:
        self.pieces.append("\n")
        self._line_is_empty = True


def _voice(tag: str, names: str, around: _Voice) -> _Voice:
    if around is _Voice.NOBODY or tag in _NOT_PROSE or _SIGNATURE.search(names):
        return _Voice.NOBODY
    if around is not _Voice.SENDER or tag == "blockquote" or _QUOTE.search(names):
        return _Voice.QUOTE
    return _Voice.UNTIL_A_QUOTE_ENDS if _GMAIL_QUOTE in names else _Voice.SENDER
