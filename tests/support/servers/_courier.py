"""Courier, from Debian's unpacked package."""

import os
import socketserver
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.servers.common import PASSWORD, Account, Unavailable, copy_home, new_user, threaded


@contextmanager
def courier():
    """Courier's own imapd. Its login needs a system-wide daemon, so that one step is done here."""
    program = os.environ.get("COURIER_IMAPD", "/usr/bin/imapd")
    if not Path(program).exists():
        raise Unavailable("Courier is not installed (see COURIER_IMAPD in docs/testing.md)")
    environment = {"IMAP_CAPABILITY": "IMAP4rev1 UIDPLUS CHILDREN NAMESPACE IDLE", "IMAP_KEYWORDS": "1"}
    environment |= {"IMAP_IDLE_TIMEOUT": "1", "IMAP_USELOCKS": "1", "IMAP_ENHANCEDIDLE": "0"}

    class Login(socketserver.StreamRequestHandler):
        def handle(self):
            self.wfile.write(b"* OK ready\r\n")
            for line in self.rfile:
                tag, command, *arguments = line.decode().split()
                if command.upper() == "LOGIN" and arguments[1].strip('"') == PASSWORD:
                    self.connection.setsockopt(6, 1, 1)  # TCP_NODELAY
                    user = arguments[0].strip('"')
                    session = environment | {"IMAPLOGINTAG": tag, "AUTHENTICATED": user, "MAILDIR": "Maildir"}
                    session |= {"TCPREMOTEIP": "127.0.0.1", "TCPREMOTEPORT": "0"}
                    streams = {"stdin": self.connection, "stdout": self.connection, "stderr": subprocess.DEVNULL}
                    subprocess.run([program, "Maildir"], cwd=Path(root, user), env=session, **streams)
                    return
                answer = (
                    "* CAPABILITY IMAP4rev1\r\n{} OK done\r\n"
                    if command.upper() == "CAPABILITY"
                    else "{} NO refused\r\n"
                )
                self.wfile.write(answer.format(tag).encode())

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root, threaded(Login) as port:

        def account(like=None):
            home = Path(root, new_user())
            if like:
                copy_home(Path(root, like.user), home)
            for part in ("cur", "new", "tmp"):
                (home / "Maildir" / part).mkdir(parents=True, exist_ok=True)
            return Account(port, home.name, sibling=account)

        yield account
