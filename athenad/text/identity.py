"""A message's identity, from its raw bytes. Stores hold it, so this must never change, and uses no parser.

It stays the same across moves, new UIDs and a new server: headers that servers add are left out, and so is all
white space, which takes care of line ends and of how headers are folded. The Message-ID alone will not do, since it
can be missing, or shared by different messages.
"""

import re
from hashlib import blake2b
from zlib import crc32

from athenad.domain.mail import START_BYTES

# Far less than is fetched, so that the same bytes are within reach whatever is added before them.
BODY_BYTES = 8 * 1024
FIELD_BYTES = 1024

_FIELD = re.compile(rb"\n(message-id|date|from|to|cc|subject|list-id)[ \t]*:(.*(?:\n[ \t].*)*)", re.IGNORECASE)
_WHITE_SPACE = b" \t\n"

_END_OF_HEADER = re.compile(rb"\n\r?\n")
_TRACE = re.compile(rb"^(?:received|delivered-to|x-original-to|envelope-to):(.*(?:\n[ \t].*)*)", re.I | re.M)


def identity(raw: bytes) -> int:
    """A signed 64-bit number, as SQLite stores them."""
    lines = b"\n" + raw[:START_BYTES].replace(b"\r", b"")
    header, _, body = lines.partition(b"\n\n")
    fields = {name.lower() + b":" + _squeezed(value)[:FIELD_BYTES] for name, value in _FIELD.findall(header)}
    parts = [*sorted(fields), b"", _squeezed(body[:BODY_BYTES])]
    return int.from_bytes(blake2b(b"\n".join(parts), digest_size=8).digest(), signed=True)


def _squeezed(text: bytes) -> bytes:
    return text.translate(None, _WHITE_SPACE)


def trace_hash(raw: bytes) -> int:
    """Of the headers that servers add, so it tells two deliveries of one message apart. Stores hold this too."""
    header, *_ = _END_OF_HEADER.split(raw, maxsplit=1)
    return crc32(b"".join(_TRACE.findall(header)).translate(None, b" \t\r\n"))
