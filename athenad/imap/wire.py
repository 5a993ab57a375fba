"""Commands and replies on a logged-in socket.

imapclient's own command methods cannot pipeline, drop COPYUID, fail on long lines, mix up
unsolicited FETCH replies and lose notices during IDLE, so only its login and parsers are used.
"""

import re
import select
import socket
import ssl
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from athenad.domain.errors import Disconnected, Refused

MAX_REPLY_BYTES = 64 * 1024 * 1024
MAX_PIPELINE = 64  # more unanswered commands could fill both sides' buffers
MAX_SET_BYTES = 6000  # servers may refuse a command over 8 KB
MAX_THROTTLE_SECONDS = 3600

_LITERAL = re.compile(rb"\{(\d{1,12})\}$")
_THROTTLED = re.compile(rb"Suggested Backoff Time: (\d{1,9}) milliseconds", re.I)
_SESSION_OVER = re.compile(rb"AccessTokenExpired|Session invalidated|Session expired|not connected", re.I)


class Line(NamedTuple):
    """One untagged reply. Its literals are set apart, so that mail is never read as protocol."""

    text: bytes
    literals: list[bytes]


@dataclass
class Reply:
    ok: bool = False
    text: bytes = b""
    lines: list[Line] = field(default_factory=list)

    def checked(self) -> "Reply":
        if not self.ok:
            raise Refused("".join(c for c in self.text[:200].decode(errors="replace") if c.isprintable()))
        return self

    def search(self, pattern: bytes) -> re.Match[bytes] | None:
        """The last match, from the start of a line; the closing line counts."""
        texts = reversed([*(line.text for line in self.lines), b"* " + self.text])
        return next(filter(None, (re.match(rb"\* " + pattern, text, re.I) for text in texts)), None)

    def number(self, pattern: bytes) -> int:
        return int(match[1]) if (match := self.search(pattern)) else 0


class Wire:
    def __init__(self, connection: socket.socket) -> None:
        self.socket = connection
        self.bytes_read = 0
        self._buffer = bytearray()
        self._tags = 0
        self._unanswered: list[bytes] = []

    def run(self, command: bytes) -> Reply:
        return self.pipeline([command])[0].checked()

    def pipeline(self, commands: Sequence[bytes]) -> list[Reply]:
        """Sends commands together: one round trip."""
        parts = (commands[start : start + MAX_PIPELINE] for start in range(0, len(commands), MAX_PIPELINE))
        return [reply for part in parts for reply in self.receive(self.send(part))]

    def send(self, commands: Sequence[bytes]) -> list[bytes]:
        self.receive(self._unanswered)  # of a download that was abandoned
        self._unanswered = tags = [b"w%d" % (self._tags + i) for i in range(len(commands))]
        self._tags += len(commands)
        self.write(b"".join(b"%s %s\r\n" % pair for pair in zip(tags, commands, strict=True)))
        return tags

    def receive(self, tags: Sequence[bytes]) -> list[Reply]:
        done: dict[bytes, Reply] = {}
        lines: list[Line] = []
        while len(done) < len(tags):
            line = self.read()
            tag, _, text = line.text.partition(b" ")
            if tag == b"*" and text.startswith(b"BYE"):
                _reply(text, lines)  # raises if it says why
            if tag in tags:
                done[tag], lines = _reply(text, lines), []
            else:
                lines.append(line)
        self._unanswered = []
        return [done[tag] for tag in tags]

    def begin(self, command: bytes) -> tuple[bytes, list[Line]]:
        """Sends a command that waits for the server's `+`. Returns its tag and what came before."""
        (tag,), lines = self.send([command]), list[Line]()
        while not (line := self.read()).text.startswith(b"+"):
            if line.text.startswith(tag + b" "):
                self._unanswered = []
                Reply(False, _reply(line.text[len(tag) + 1 :], lines).text).checked()
            lines.append(line)
        return tag, lines

    def has_input(self, seconds: float, wake: int) -> bool:
        """Waits until the server says something (True), or `wake` is readable or the time is up."""
        if self._buffer or (isinstance(self.socket, ssl.SSLSocket) and self.socket.pending()):
            return True
        return self.socket.fileno() in select.select([self.socket.fileno(), wake], [], [], seconds)[0]

    def write(self, data: bytes) -> None:
        try:
            self.socket.sendall(data)
        except OSError as error:
            raise Disconnected(f"The connection broke: {error}.") from None

    def read(self) -> Line:
        text, literals = b"", list[bytes]()
        while True:
            searched = 0
            while (end := self._buffer.find(b"\n", searched)) < 0:
                searched = len(self._buffer)
                self._fill()
            part = self._take(end + 1).rstrip(b"\r\n")
            text += part
            literal = part.endswith(b"}") and text.startswith(b"* ") and _LITERAL.search(part)
            if not literal:
                return Line(text, literals)
            while len(self._buffer) < int(literal[1]):
                self._fill()
            literals.append(self._take(int(literal[1])))

    def _take(self, size: int) -> bytes:
        taken = bytes(self._buffer[:size])
        del self._buffer[:size]
        return taken

    def _fill(self) -> None:
        if len(self._buffer) > MAX_REPLY_BYTES:
            raise Disconnected(f"The server sent a reply of over {MAX_REPLY_BYTES >> 20} MB.")
        try:
            data = self.socket.recv(1 << 18)
        except OSError as error:
            raise Disconnected(f"The connection broke: {error}.") from None
        if not data:
            raise Disconnected("The server closed the connection.")
        self._buffer += data
        self.bytes_read += len(data)


def _reply(text: bytes, lines: list[Line]) -> Reply:
    ok = text[:2].upper() == b"OK"
    if not ok and (throttled := _THROTTLED.search(text)):  # Microsoft hangs up after saying this
        raise Disconnected(
            "The server is throttling this account.", min(int(throttled[1]) / 1000, MAX_THROTTLE_SECONDS)
        )
    if not ok and _SESSION_OVER.search(text):
        raise Disconnected("The server ended the session.", 0)
    return Reply(ok, text, lines)


def quoted(name: bytes) -> bytes:
    if re.search(rb"[\r\n\0]", name):
        raise Refused("A folder's name cannot hold a line break.")
    return b'"%s"' % name.replace(b"\\", b"\\\\").replace(b'"', b'\\"')


def uid_sets(uids: Sequence[int]) -> Iterator[bytes]:
    """The UIDs as sets of ranges, each short enough for one command. No UIDs, no set."""
    runs: list[list[int]] = []
    for uid in sorted(set(uids)):
        if runs and runs[-1][1] == uid - 1:
            runs[-1][1] = uid
        else:
            runs.append([uid, uid])
    parts = [b"%d" % low if low == high else b"%d:%d" % (low, high) for low, high in runs]
    step = MAX_SET_BYTES // (max(map(len, parts), default=1) + 1)
    return (b",".join(parts[start : start + step]) for start in range(0, len(parts), step))


def expand(uid_set: bytes) -> list[int]:
    ranges = ([int(end) for end in part.split(b":")] for part in uid_set.split(b","))
    return [uid for ends in ranges for uid in range(min(ends), max(ends) + 1)]
