"""The embedded server, filled with mail, with the real daemon running against it."""

import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import TypeVar

from athenad import state
from athenad.config import sample
from athenad.config.load import load
from athenad.demo.mailbox import Letter
from athenad.demo.server import USER, embedded_server
from athenad.domain.cards import Card, CardState
from athenad.domain.errors import AthenaError
from athenad.execute.folders import create_with_parents
from athenad.imap.server import Server

T = TypeVar("T")
PATIENCE_SECONDS = 600


class Stage:
    def __init__(self, stack: ExitStack, port: int) -> None:
        self._stack = stack
        self.directory = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="athenad-demo-")))
        self.password = secrets.token_hex(4)
        self.port = stack.enter_context(embedded_server(self.password, port))
        (self.directory / "password").write_text(self.password)
        account = {
            "host": "127.0.0.1",
            "port": self.port,
            "security": "none",
            "user": USER,
            "password_file": "password",
        }
        self.config_path = self.directory / "athenad.yaml"
        self.config_path.write_text(sample.render({"account": account, "mode": "move", "state_dir": "state"}), "utf-8")
        self.config = load(self.config_path)
        self.owner = stack.enter_context(closing(Server(self.config.account)))
        self.store = stack.enter_context(state.shared(self.config))

    def put(self, letters: Iterable[Letter], seen: bool) -> int:
        existing, total, remaining = set(self.owner.survey()), 0, iter(letters)
        while part := list(islice(remaining, 50)):
            for path in {letter.folder for letter in part} - existing:
                create_with_parents(self.owner, path, existing)
                existing.add(path)
            total += sum(reply.ok for reply in self.owner.append(part, seen))
        return total

    def start_daemon(self) -> None:
        log = self._stack.enter_context((self.directory / "log").open("w"))
        command = [sys.executable, "-m", "athenad", "run", "-c", str(self.config_path)]
        self.daemon = self._stack.enter_context(subprocess.Popen(command, stderr=log))
        self._stack.callback(self.daemon.terminate)
        self.until(lambda: self.store.notes.get("last_run"))

    def until(self, condition: Callable[[], T]) -> T:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (result := condition()):
            if self.daemon.poll() is not None or time.monotonic() > deadline:
                raise AthenaError(f"The demo's daemon stopped working:\n{(self.directory / 'log').read_text()}")
            time.sleep(0.1)
        return result

    def cards(self) -> list[Card]:
        with self.store.db.snapshot():
            issued = self.store.cards.issued(self.store.places.folders())
        return [one.card for one in issued if one.state is CardState.LIVE and one.sightings]

    def star(self, card: Card) -> None:
        """As a mail client would."""
        with self.store.db.snapshot():
            issued = self.store.cards.issued(self.store.places.folders())
        uid = next(one.sightings[0].uid for one in issued if one.card == card and one.sightings)
        self.owner.open(card.home, write=True)
        self.owner.star(uid)


@contextmanager
def staged(port: int = 0) -> Iterator[Stage]:
    with ExitStack() as stack:
        yield Stage(stack, port)
