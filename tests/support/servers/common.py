"""What the servers' fixtures share."""

import itertools
import socketserver
import subprocess
import threading
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

PASSWORD = "correct-horse"
_numbers = itertools.count()


class Unavailable(Exception):
    """This machine lacks the server."""


@dataclass
class Account:
    port: int
    user: str
    security: str = "none"
    ca_file: Path | None = None
    plain_port: int = 0  # where the owner's client connects, if elsewhere
    home: Path | None = None
    keeps_keywords: bool = True
    renames_in_place: bool = False  # RENAME takes only a new last part, and cannot give a folder another parent
    sibling: Callable | None = None  # makes another account there: an empty one, or a copy of the one given as `like`


def new_user():
    return f"user{next(_numbers)}"


def copy_home(source, target):
    subprocess.run(["cp", "-a", source, target], check=True)  # shutil would not keep the files' owner


def make_certificate(directory):
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=test"
    command += " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
    subprocess.run(command.split(), cwd=directory, check=True, capture_output=True)


@contextmanager
def threaded(handler):
    """Serves each connection on a thread, and gives the port."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
