"""The embedded server, filled with mail, with the real daemon running against it."""

import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

from imapclient import FLAGGED, SEEN
from imapclient.exceptions import IMAPClientError

from athenad.config import sample
from athenad.config.load import load
from athenad.demo.mailbox import Letter
from athenad.demo.server import USER, embedded_server
from athenad.domain.cards import Card, CardState
from athenad.domain.errors import AthenaError
from athenad.domain.folders import INBOX, parent
from athenad.domain.shared_notes import LAST_RUN
from athenad.engine import state
from athenad.imap.login import log_in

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
        keys = {"account": account, "mode": "tidy", "file_read_after": "0s", "layout": "compact", "state_dir": "state"}
        self.config_path.write_text(sample.render(keys), "utf-8")
        self.config = load(self.config_path)
        self.owner = log_in(self.config.account)  # stands for the owner's mail client
        stack.callback(self.owner.shutdown)
        self._folders = {INBOX}
        self.store = stack.enter_context(state.shared(self.config, may_be_new=True))

    def put(self, letters: Iterable[Letter], *, seen: bool) -> int:
        """Returns how many the server took."""
        taken = 0
        for letter in letters:
            with suppress(IMAPClientError):
                self._provide(letter.folder)
                date = datetime.fromtimestamp(letter.date, UTC)
                self.owner.append(letter.folder, letter.content, [SEEN] if seen else [], date)
                taken += 1
        return taken

    def create(self, folders: Iterable[str]) -> None:
        for path in folders:
            with suppress(IMAPClientError):
                self._provide(path)

    def start_daemon(self) -> None:
        log = self._stack.enter_context((self.directory / "log").open("w"))
        command = [sys.executable, "-m", "athenad", "run", "-c", str(self.config_path), "--commands-a-minute=1200"]
        self.daemon = self._stack.enter_context(subprocess.Popen(command, stderr=log))
        self._stack.callback(self.daemon.terminate)
        self.until(lambda: self.store.notes.get(LAST_RUN))

    def until(self, condition: Callable[[], T]) -> T:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (result := condition()):
            if self.daemon.poll() is not None or time.monotonic() > deadline:
                raise AthenaError(f"The demo's daemon stopped working:\n{(self.directory / 'log').read_text()}")
            time.sleep(0.1)
        return result

    def cards(self) -> list[Card]:
        with self.store.db.snapshot():
            issued = self.store.cards.issued(self.store.folders.all())
        return [one.card for one in issued if one.state is CardState.LIVE and one.sightings]

    def star(self, card: Card) -> None:
        """As a mail client would."""
        with self.store.db.snapshot():
            issued = self.store.cards.issued(self.store.folders.all())
        uid = next(one.sightings[0].uid for one in issued if one.card == card and one.sightings)
        self.owner.select_folder(card.home)
        self.owner.add_flags([uid], [FLAGGED])

    def _provide(self, path: str) -> None:
        if path and path not in self._folders:
            self._provide(parent(path))
            self.owner.create_folder(path)
            self.owner.subscribe_folder(path)
            self._folders.add(path)


@contextmanager
def staged(port: int = 0) -> Iterator[Stage]:
    with ExitStack() as stack:
        yield Stage(stack, port)
