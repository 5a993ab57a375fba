"""Stalwart's ways, after its source, played by the proxy in front of a real server."""

import re

from tests.support.proxy import Fault, Proxy, Session

NEEDS_A_FOLDER = re.compile(rb"(UID )?(FETCH|STORE|SEARCH|COPY|MOVE|EXPUNGE)|UNSELECT|CLOSE")
CHANGES_STATE = re.compile(rb"SELECT|EXAMINE|UNSELECT|UID STORE")
STEP = 1000  # a folder's own modseq counts in these, and the account's changes in ones


class Stalwart(Proxy):
    """It checks all the commands of one read against the state before the first, and has one modseq for the account."""

    def __init__(self, port, name=b"Stalwart"):
        super().__init__(port)
        self.name, self.changes_in_the_account = name, 0
        self.out_of_turn = []  # the commands that came in one read behind a change of state
        self.pipelined = []  # or behind any other
        self.on_command, self.on_reply = self._command, self._reply

    def session(self, client, reader):
        self.sessions.append(_Session(self, client, reader))
        return self.sessions[-1]

    def _command(self, command):
        return re.sub(rb"(?<=CHANGEDSINCE )\d+", lambda number: b"%d" % (int(number[0]) // STEP), command)

    def _reply(self, reply):
        if reply.startswith(b"* ID "):
            return b'* ID ("name" "%s" "version" "1.0.0")\r\n' % self.name
        if b"CAPABILITY " in reply[:40]:
            return reply.replace(b" NOTIFY", b"")
        return re.sub(
            rb"(?<=HIGHESTMODSEQ )\d+", lambda own: b"%d" % (int(own[0]) * STEP + self.changes_in_the_account), reply
        )


class _Session(Session):
    is_selected = was_selected_before_this_read = False
    is_behind_a_change = is_in_the_same_read = False

    def command(self, line):
        tag, _, command = line.partition(b" ")
        if not self.is_in_the_same_read:
            self.was_selected_before_this_read, self.is_behind_a_change = self.is_selected, False
        else:
            self.proxy.pipelined.append(command)
        if self.is_behind_a_change:
            self.proxy.out_of_turn.append(command)
        self.is_in_the_same_read = self._has_more() and not line.endswith(b"}\r\n")
        if NEEDS_A_FOLDER.match(command) and not self.was_selected_before_this_read:
            self.faults[tag] = Fault("refuse", answer=b"BAD No mailbox is selected.")
            self.server.sendall(tag + b" NOOP\r\n")
            return
        if CHANGES_STATE.match(command):
            self.is_selected, self.is_behind_a_change = not command.startswith(b"UNSELECT"), True
        super().command(line)

    def _has_more(self):
        self.client.setblocking(False)
        try:
            return bool(self.reader.peek(1))
        finally:
            self.client.setblocking(True)
