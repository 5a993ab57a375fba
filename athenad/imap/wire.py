"""Commands and replies on a logged-in socket.

imapclient's own command methods cannot pipeline, drop COPYUID, fail on long lines, mix up
unsolicited FETCH replies and lose notices during IDLE, so only its login is used.
"""

import select
import socket
import ssl
from collections.abc import Sequence

from athenad.domain.errors import Disconnected
from athenad.imap.grammar import Line, literal_size
from athenad.imap.quirks import STANDARD
from athenad.imap.replies import Reply

MAX_REPLY_BYTES = 64 * 1024 * 1024
READ_BYTES = 256 * 1024
MAX_PIPELINE = 64  # more unanswered commands could fill both sides' buffers
MAX_THROTTLE_SECONDS = 3600


class Wire:
    def __init__(self, connection: socket.socket) -> None:
        self.socket = connection
        self.quirks = STANDARD  # until the server has said what it is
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
                self._raise_if_session_is_over(line)
            if tag in tags:
                done[tag], lines = self._reply(line, lines), []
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
                raise self._reply(line, lines).refusal()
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
        text = b""
        literals: list[bytes] = []
        while True:
            part = self._take_line()
            text += part
            size = literal_size(text, part)
            if size is None:
                return Line(text, literals)
            while len(self._buffer) < size:
                self._fill()
            literals.append(self._take(size))

    def _reply(self, closing: Line, lines: list[Line]) -> Reply:
        reply = Reply(closing, lines)
        if not reply.ok:
            self._raise_if_session_is_over(closing)
        return reply

    def _raise_if_session_is_over(self, refusal: Line) -> None:
        if throttled := self.quirks.throttled.search(refusal.text):
            seconds = min(int(throttled["milliseconds"]) / 1000, MAX_THROTTLE_SECONDS)
            raise Disconnected("The server is throttling this account.", retry_after=seconds)
        if self.quirks.session_over.search(refusal.text):
            raise Disconnected("The server ended the session.", retry_after=0)

    def _take_line(self) -> bytes:
        searched = 0
        while (end := self._buffer.find(b"\n", searched)) < 0:
            searched = len(self._buffer)
            self._fill()
        return self._take(end + 1).rstrip(b"\r\n")

    def _take(self, size: int) -> bytes:
        taken = bytes(self._buffer[:size])
        del self._buffer[:size]
        return taken

    def _fill(self) -> None:
        if len(self._buffer) > MAX_REPLY_BYTES:
            raise Disconnected(f"The server sent a reply of over {MAX_REPLY_BYTES // 1024**2} MB.")
        try:
            data = self.socket.recv(READ_BYTES)
        except OSError as error:
            raise Disconnected(f"The connection broke: {error}.") from None
        if not data:
            raise Disconnected("The server closed the connection.")
        self._buffer += data
        self.bytes_read += len(data)
