"""Hearing from the server without asking: IDLE for INBOX, and NOTIFY for every folder."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from athenad.config.schema import Account
from athenad.domain.errors import AthenaError, Disconnected
from athenad.domain.folders import Status
from athenad.imap import replies
from athenad.imap.grammar import Line
from athenad.imap.replies import Reply
from athenad.imap.sending import Pipelining
from athenad.imap.server import Server
from athenad.imap.wire import StillAlive

NEEDED_TO_NOTIFY = ("NOTIFY", "CONDSTORE", "LIST-STATUS")  # a star shows only as a modseq (RFC 5465, section 5.1)
MAX_LINES_AT_ONCE = 10_000

_SUBSCRIPTION = b"NOTIFY SET (personal (MessageNew MessageExpunge FlagChange MailboxName))"


def idle(server: Server, seconds: float, wakers: Sequence[int]) -> bool:
    """Waits on the open folder until it has news (True), one of the `wakers` is readable, or the time is up."""
    wire = server.wire
    tag, lines = wire.begin(b"IDLE")
    deadline = time.monotonic() + seconds
    while not replies.has_news(lines) and wire.has_input(max(0, deadline - time.monotonic()), wakers):
        lines.append(wire.read())
    wire.write(b"DONE\r\n")
    may_go_on_at_once = server.quirks.pipelining is Pipelining.ANY and server.can("NOTIFY")
    if replies.has_news(lines) and may_go_on_at_once:  # which saves a round trip
        wire.pass_over(tag)
        return True
    (closing,) = wire.receive([tag])
    return replies.has_news(lines + closing.lines)


class Notices(NamedTuple):
    status: dict[str, Status]  # by path; a notice names only some of its numbers
    folders_changed: bool


class Notifier:
    """A connection that only listens (RFC 5465).

    Dovecot 2.3 can crash when a session that has NOTIFY set moves mail, and goes deaf if NOTIFY is set twice. So this
    one does nothing else, and is replaced instead of mended.
    """

    def __init__(self, account: Account, still_alive: StillAlive) -> None:
        self._server = Server(account, still_alive)
        try:
            (reply,) = self._server.run_unselected([_SUBSCRIPTION])
            self._unread: list[Line] = reply.checked().lines
        except AthenaError:
            self.close()
            raise

    def fileno(self) -> int:
        return self._server.wire.socket.fileno()

    def close(self) -> None:
        self._server.close()

    def keep_alive(self) -> None:
        self._unread += self._server.wire.run(b"NOOP").lines

    def take(self) -> Notices | None:
        """What has come since the last call, if anything. It does not wait."""
        wire, lines, self._unread = self._server.wire, self._unread, []
        while len(lines) < MAX_LINES_AT_ONCE and wire.has_input(0):
            lines.append(wire.read())
        if not lines:
            return None
        said = Reply(lines[-1], lines[:-1])
        if b"NOTIFICATIONOVERFLOW" in said.codes():  # section 5.8
            raise Disconnected("The server has stopped sending notices.")
        status = {self._server.naming.path(name): one for name, one in replies.statuses([said]).items()}
        return Notices(status, folders_changed=any(replies.folders(said)))
