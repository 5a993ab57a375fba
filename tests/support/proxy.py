"""A loopback proxy that records commands, and cuts, stalls, refuses or rewrites them."""

import re
import socket
import socketserver
import threading
from contextlib import ExitStack, suppress
from dataclasses import dataclass

from tests.support.servers import threaded

LITERAL = re.compile(rb"\{(\d+)(\+?)\}\r\n$")


@dataclass
class Fault:
    """What to do to one command. `how` is cut, stall or refuse; `when` is before or after the server acts."""

    how: str
    when: str = "before"
    answer: bytes = b"NO [UNAVAILABLE] refused by the proxy"


class Proxy:
    """`on_command` may return a Fault or another command; `on_reply` rewrites what the server says."""

    def __init__(self, port):
        self.target, self.commands, self.sessions = port, [], []
        self.on_command = lambda command: None
        self.on_reply = lambda reply: reply

    def __enter__(self):
        proxy = self

        class Handler(socketserver.StreamRequestHandler):
            def handle(self):
                proxy.session(self.connection, self.rfile).run()

        self._stack = ExitStack()
        self.port = self._stack.enter_context(threaded(Handler))
        return self

    def __exit__(self, *_):
        self.cut()
        self._stack.close()

    def session(self, client, reader):
        self.sessions.append(Session(self, client, reader))
        return self.sessions[-1]

    def cut(self):
        for session in self.sessions:
            session.cut()

    def go_silent(self):
        for session in self.sessions:
            session.silent = True

    def fail(self, pattern, fault, times=1, skip=0):
        """Applies the fault to matching commands. Returns the list of those that it hit."""
        seen, hit = [], []

        def on_command(command):
            if re.match(pattern, command):
                seen.append(command)
                if skip < len(seen) <= skip + times:
                    hit.append(command)
                    return fault
            return None

        self.on_command = on_command
        return hit

    def just_before(self, pattern, act):
        """The owner does something at the worst moment."""
        pending = [act]

        def on_command(command):
            if pending and re.match(pattern, command):
                pending.pop()()

        self.on_command = on_command

    @property
    def open_folder(self):
        """The last command that opened one."""
        return b"".join(self.sent(b"^(EXAMINE|SELECT)")[-1:]).decode()

    def sent(self, pattern):
        return [command for command in self.commands if re.search(pattern, command)]


class Session:
    def __init__(self, proxy, client, reader):
        self.proxy, self.client, self.reader, self.silent = proxy, client, reader, False
        self.server = socket.create_connection(("127.0.0.1", proxy.target))
        self.faults = {}
        for side in (client, self.server):
            side.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def run(self):
        replies = threading.Thread(target=self._replies, daemon=True)
        replies.start()
        with suppress(OSError):
            while line := self.reader.readline():
                self.command(line)
        self.cut()
        replies.join()
        self.server.close()

    def cut(self):
        for side in (self.client, self.server):
            with suppress(OSError):
                side.shutdown(socket.SHUT_RDWR)

    def command(self, line):
        tag, _, command = line.partition(b" ")
        self.proxy.commands.append(command or line)
        verdict = self.proxy.on_command(command) if command else None
        literal = LITERAL.search(line)
        content = self._literal(literal) if literal and literal[2] else b""
        if self.silent or any(fault.how != "refuse" for fault in self.faults.values()):
            return  # what follows a cut or a stall never reaches the server
        if isinstance(verdict, Fault):
            self.faults[tag] = verdict
            if verdict.when == "before":
                self.server.sendall(tag + b" NOOP\r\n")  # keeps the replies in order
                return
        self.server.sendall((tag + b" " + verdict if isinstance(verdict, bytes) else line) + content)
        if literal and not literal[2]:
            self.server.sendall(self._literal(literal))

    def _literal(self, match):
        return self.reader.read(int(match[1])) + self.reader.readline()

    def _replies(self):
        with suppress(OSError), self.server.makefile("rb") as server:
            while reply := server.readline():
                line = reply
                while literal := LITERAL.search(line):
                    reply += server.read(int(literal[1]))
                    reply += (line := server.readline())
                tag = reply.partition(b" ")[0]
                fault = self.faults.get(tag)
                if fault and fault.how == "cut":
                    break
                if fault and fault.how == "refuse":
                    reply = tag + b" " + self.faults.pop(tag).answer + b"\r\n"
                elif fault:
                    self.silent = True
                elif self.faults and b"[COPYUID" in reply:
                    continue  # part of the answer that is being lost
                if not self.silent:
                    self.client.sendall(self.proxy.on_reply(reply))
        self.cut()
