"""Sets up the standard library's `email`, which reads the structure, transfer encodings, charsets and encoded words."""

import base64
import email.policy
import re
from collections.abc import Iterable
from email.errors import CloseBoundaryNotFoundDefect
from email.message import Message
from email.parser import BytesFeedParser
from functools import cached_property, lru_cache
from typing import Any, cast

import webencodings

from athenad.text import visible

MAX_HEADER = 4096  # characters of one header, as `email` takes quadratic time over some
MAX_DEPTH = 10  # multiparts within each other; every line is compared with the boundary of each

# Where a label means more in mail than it does on the web.
_CODECS_OF_MAIL = {
    **dict.fromkeys(("us-ascii", "ascii", "ansi_x3.4-1968"), "utf-8"),
    "iso-2022-jp": "iso2022_jp_ext",  # with half-width katakana
    "utf-16": "utf-16",  # in either byte order
}
_LABEL_OF_A_WORD = re.compile(r"(?<==\?)[\w.:-]+(?=(?:\*[\w-]*)?\?[BbQq]\?)")  # RFC 2047, and RFC 2231's language
_END_OF_HEADER = re.compile(rb"\n\r?\n")
_PLAIN_FIELD = re.compile(r"([!-9;-~]++):[ \t]*+([^\r\n]*+(?:\r?\n[ \t][^\r\n]*+)*+)\r?\n")  # RFC 5322, section 2.2
_PLAIN_HEADER = re.compile(rf"(?:{_PLAIN_FIELD.pattern})+\r?\n")
_FOOTER = re.compile(r"\n(?:[-_*]|\S{1,20} +\S)")  # a rule, or a line of words
_NOT_BASE64 = re.compile(r"[^A-Za-z0-9+/=]+")
_UNSTRUCTURED: Any = email.policy.default.header_factory["subject"]  # type: ignore[index]


class Part(Message):
    """A message or a part of one. What is nested too deep, and a forwarded message, is left in one piece."""

    depth = 0

    def __init__(self, policy: Any = None) -> None:
        super().__init__(_POLICY)
        self._first_by_name: dict[str, str] = {}  # `email` would go through all headers for each that is asked for

    def set_raw(self, name: str, value: str) -> None:
        super().set_raw(name, value)
        self._first_by_name.setdefault(name.lower(), value)

    def get(self, name: str, failobj: Any = None) -> Any:
        value = self._first_by_name.get(name.lower())
        return failobj if value is None else _as_it_stands(name, value.replace("\r", "").replace("\n", ""))

    def uncut(self, name: str) -> list[str]:
        """All headers of that name, however long. For a reader that takes linear time."""
        found = [value for key, value in self.raw_items() if key.lower() == name] if name in self else []
        return [value.replace("\r", "").replace("\n", "") for value in found]

    def get_all(self, name: str, failobj: Any = None) -> Any:
        return super().get_all(name, failobj) if name in self else failobj

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._first_by_name

    def has_any(self, names: Iterable[str]) -> bool:
        """They are in lower case."""
        return not self._first_by_name.keys().isdisjoint(names)

    def attach(self, payload: Any) -> None:
        payload.depth = self.depth + 1
        super().attach(payload)

    def get_content_maintype(self) -> str:
        """The parser asks this before it descends."""
        kind = self.content_type.partition("/")[0]
        return "application" if kind == "message" or (kind == "multipart" and self.depth >= MAX_DEPTH) else kind

    @cached_property
    def content_type(self) -> str:
        return self.get_content_type().partition(" ")[0]  # a comment may follow

    @property
    def parts(self) -> list["Part"]:
        return self.get_payload() if self.is_multipart() else []  # type: ignore[return-value]

    @property
    def is_cut_off(self) -> bool:
        """Of a multipart."""
        return any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in self.defects)

    @cached_property
    def visible_text(self) -> str:
        return visible.of_html(self.text) if self.content_type == "text/html" else visible.without_padding(self.text)

    @property
    def content(self) -> bytes:
        if self.get("content-transfer-encoding", "").lower() == "base64":
            return _from_base64(str(self.get_payload()))
        return self.get_payload(decode=True) or b""  # type: ignore[return-value]

    @property
    def text(self) -> str:
        try:
            text = self.content.decode(_codec_of(self.get("content-type", "")), "replace")
        except (LookupError, ValueError):  # a label that names no charset is no label
            text = self.content.decode(errors="replace")
        if text.isascii():
            return text
        return text.encode(errors="replace").decode("utf-8-sig")  # without a byte order mark or UTF-7's half characters


def _as_it_stands(name: str, value: str) -> str:
    """Parsing every header in full would take most of a first sync."""
    return value[:MAX_HEADER].strip()


_POLICY: Any = email.policy.default.clone(header_factory=_as_it_stands, message_factory=cast(Any, Part))


def read(raw: bytes) -> Part:
    """`email` goes line by line, which a plain header over a body without parts has no need of."""
    header_end = _END_OF_HEADER.search(raw)
    if header_end is None or b"multipart" in (header := raw[: header_end.end()]).lower():
        return _parsed(raw)
    fields = header.decode("ascii", "surrogateescape")  # as `email` does
    if not _PLAIN_HEADER.fullmatch(fields):
        return _parsed(raw)
    message = Part()
    for name, value in _PLAIN_FIELD.findall(fields):
        message.set_raw(name, value)
    message.set_payload(raw[len(header) :])
    return message


def _parsed(raw: bytes) -> Part:
    parser = BytesFeedParser(policy=_POLICY)
    parser.feed(raw)
    return cast(Part, parser.close())


def decoded(header: str) -> str:
    """With its encoded words (RFC 2047) and its UTF-8 (RFC 6532) as text."""
    if header.isascii() and "=?" not in header:
        return header
    return str(_UNSTRUCTURED("", _LABEL_OF_A_WORD.sub(lambda label: _codec(label[0].lower()), header)))


@lru_cache(maxsize=256)  # a mailbox repeats a few of them
def _codec_of(content_type: str) -> str:
    part = Part()
    part.set_raw("content-type", content_type)
    return _codec(part.get_content_charset("ascii"))


def _codec(label: str) -> str:
    """Python's name for it. A label that the web lacks or bans, such as cp932 or iso-2022-kr, is left as it is."""
    encoding = webencodings.lookup(label)
    on_the_web = encoding.codec_info.name if encoding and encoding.name != "replacement" else label
    return _CODECS_OF_MAIL.get(label, on_the_web)


def _from_base64(body: str) -> bytes:
    """`email` leaves it undecoded if one digit is left over, as where we cut a message off or a gateway signed it."""
    digits = _NOT_BASE64.sub("", _FOOTER.split(body, maxsplit=1)[0])
    runs = filter(None, digits.split("="))  # some programs pad every line
    return b"".join(base64.b64decode(run + "A" * (-len(run) % 4))[: len(run) * 3 // 4] for run in runs)
