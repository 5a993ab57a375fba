"""Commands and replies on a logged-in socket.

imapclient's own command methods cannot pipeline, drop COPYUID, fail on long lines, mix up
unsolicited FETCH replies and lose notices during IDLE, so only its login is used.
"""

import select
import socket
import ssl
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from athenad.domain.errors import Disconnected, Silent
from athenad.imap import refusals
from athenad.imap.grammar import Line, literal_size
from athenad.imap.quirks import STANDARD
from athenad.imap.replies import Reply
from athenad.imap.sending import LastMinute, in_groups

MAX_REPLY_BYTES = 64 * 1024 * 1024
READ_BYTES = 256 * 1024
MAX_PIPELINE = 64  # more unanswered commands could fill both sides' buffers
ALIVE_SECONDS = 10

T = TypeVar("T")
StillAlive = Callable[[], None]  # is called at least that often while the server keeps us waiting


class Wire:
    def __init__(self, connection: socket.socket, patience: float, still_alive: StillAlive) -> None:
        self.socket = connection
        self.patience = patience  # for how many seconds the server may be silent
        self.quirks = STANDARD  # until the server has said what it is
        self.bytes_read = 0
        self.commands_sent = 0
        self._still_alive = still_alive
        self._buffer = bytearray()
        self._unanswered: list[bytes] = []
        self._answered: dict[bytes, Reply] = {}  # by tag, until they are received
        self._passed_over: bytes | None = None  # a tag
        self._last_minute = LastMinute()

    def run(self, command: bytes) -> Reply:
        return self.pipeline([command])[0].checked()

    def pipeline(self, commands: Sequence[bytes]) -> list[Reply]:
        """Sends commands together: one round trip, where the server can take that."""
        parts = (commands[start : start + MAX_PIPELINE] for start in range(0, len(commands), MAX_PIPELINE))
        return [reply for part in parts for reply in self.receive(self.send(part))]

    def send(self, commands: Sequence[bytes]) -> list[bytes]:
        """Returns their tags. It waits for a reply only where the next command must not go without it."""
        self.receive([])  # drops the replies of a download that was abandoned
        tags = []
        for group in in_groups(commands, self.quirks.pipelining):
            self._await_replies()
            self._keep_to_the_rate(len(group))
            self._unanswered = [b"w%d" % (self.commands_sent + i) for i in range(len(group))]
            self.commands_sent += len(group)
            self.write(b"".join(b"%s %s\r\n" % pair for pair in zip(self._unanswered, group, strict=True)))
            tags += self._unanswered
        return tags

    def receive(self, tags: Sequence[bytes]) -> list[Reply]:
        self._await_replies()
        answered, self._answered = self._answered, {}
        return [answered[tag] for tag in tags]

    def pass_over(self, tag: bytes) -> None:
        """The next command goes without waiting for this one's reply, which is dropped."""
        self._passed_over, self._unanswered = tag, []

    def begin(self, command: bytes) -> tuple[bytes, list[Line]]:
        """Sends a command that waits for the server's `+`. Returns its tag and what came before."""
        (tag,), lines = self.send([command]), list[Line]()
        while not (line := self.read()).text.startswith(b"+"):
            if line.text.startswith(tag + b" "):
                self._unanswered = []
                raise self._reply(line, lines).refusal()
            lines.append(line)
        return tag, lines

    def has_input(self, seconds: float, wakers: Sequence[int] = ()) -> bool:
        """Waits until the server says something (True), or one of the `wakers` is readable or the time is up."""
        if self._buffer or (isinstance(self.socket, ssl.SSLSocket) and self.socket.pending()):
            return True
        return self.socket.fileno() in select.select([self.socket.fileno(), *wakers], [], [], seconds)[0]

    def write(self, data: bytes) -> None:
        unsent = memoryview(data)
        while unsent:
            unsent = unsent[self._patiently(partial(self.socket.send, unsent)) :]

    def read(self) -> Line:
        text = b""
        literals: list[bytes] = []
        while True:
            part = self._take_line()
            text += part
            size = literal_size(text, part)
            if size is None:
                line = Line(text, literals)
                opening = text[:5].upper()
                if opening == b"* BYE":
                    raise refusals.of_goodbye(line.after_tag, self.quirks)
                if opening == b"* NO " and (ending := refusals.of_rate(line.after_tag, self.quirks)):
                    raise ending
                return line
            while len(self._buffer) < size:
                self._fill()
            literals.append(self._take(size))

    def _await_replies(self) -> None:
        lines: list[Line] = []
        while self._unanswered:
            line = self.read()
            tag, _, _ = line.text.partition(b" ")
            if tag == self._passed_over:
                lines = []
            elif tag in self._unanswered:
                self._unanswered.remove(tag)
                self._answered[tag], lines = self._reply(line, lines), []
            else:
                lines.append(line)

    def _keep_to_the_rate(self, commands: int) -> None:
        if (limit := self.quirks.commands_a_minute) is None:
            return
        while seconds := self._last_minute.seconds_until_room(commands, limit=limit):
            self._still_alive()
            time.sleep(min(seconds, ALIVE_SECONDS))
        self._last_minute.note(commands)

    def _reply(self, closing: Line, lines: list[Line]) -> Reply:
        reply = Reply(closing, lines)
        if not reply.ok and (ending := refusals.of_session(closing.after_tag, self.quirks)):
            raise ending
        return reply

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
        data = self._patiently(partial(self.socket.recv, READ_BYTES))
        if not data:
            raise Disconnected("The server closed the connection.")
        self._buffer += data
        self.bytes_read += len(data)

    def _patiently(self, transfer: Callable[[], T]) -> T:
        deadline = time.monotonic() + self.patience
        while (left := deadline - time.monotonic()) > 0:
            self._still_alive()
            try:
                self.socket.settimeout(min(left, ALIVE_SECONDS))
                return transfer()
            except TimeoutError:
                continue
            except OSError as error:
                raise Disconnected(f"The connection broke: {error}.") from None
        raise Silent(f"The server did not answer for {self.patience:g} s.")
