"""athenad, set up for one account: in this process with a clock that can be moved, or as the real daemon."""

import json
import subprocess
import sys
import time
from contextlib import closing, contextmanager

import yaml
from typer.testing import CliRunner

from athenad.cli.app import app
from athenad.config.load import load
from athenad.domain.shared_notes import LAST_RUN
from athenad.engine import state
from athenad.engine.cycle import Cycle
from athenad.engine.learn import Learner
from athenad.execute.executor import ServerExecutor
from athenad.imap.server import Server
from athenad.sync.account import ANYWHERE, News
from tests.support.servers import PASSWORD

MAX_PASSES = 60
COMMAND = [sys.executable, "-m", "athenad"]


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


def settle(cycle, news=ANYWHERE):
    """As the daemon does after that news, and then at its next survey. It fails if athenad never comes to rest."""
    for first, was_asked in ((news, True), (ANYWHERE, False)):
        if cycle.run_pass(first, was_asked=was_asked).needs_another_pass:
            assert not all(cycle.run_pass(News()).needs_another_pass for _ in range(MAX_PASSES))


class Athena:
    def __init__(self, account, directory):
        directory.mkdir(exist_ok=True)
        self.account = account
        self.directory, self.path, self.days_later = directory, directory / "athenad.yaml", 0
        (directory / "password").write_text(PASSWORD)
        login = {"host": "127.0.0.1", "port": account.port, "user": account.user, "security": account.security}
        login |= {"password_file": "password", "ca_file": account.ca_file and str(account.ca_file)}
        self.keys = {"account": login, "state_dir": "state"}
        self.configure()

    def configure(self, account=None, **keys):
        self.keys["account"] |= account or {}
        self.keys |= keys
        self.path.write_text(yaml.safe_dump(self.keys))
        self.config = load(self.path)

    def clock(self):
        return time.time() + self.days_later * 86400

    @contextmanager
    def cycle(self, **options):
        with state.owned(self.config) as store, closing(Server(self.config.account)) as server:
            yield Cycle(
                server,
                store,
                Learner(store),
                ServerExecutor(server, store, self.config.settings.layout),
                self.config,
                clock=self.clock,
                **options,
            )

    def run(self):
        with self.cycle() as cycle:
            settle(cycle)

    def set_clock(self, moment):
        """A local time."""
        self.days_later = (moment.timestamp() - time.time()) / 86400

    def run_at(self, moment):
        self.set_clock(moment)
        self.run()

    def run_after(self, days):
        self.days_later += days
        self.run()

    def cli(self, *arguments, stdin=None):
        result = CliRunner().invoke(app, [*map(str, arguments), "-c", str(self.path)], stdin, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    def json(self, *arguments, stdin=None):
        return json.loads(self.cli(*arguments, "--json", stdin=stdin))

    def warnings(self):
        """But for the one that pymap always earns, as it keeps no keywords."""
        warnings = self.json("status")["warnings"]
        return [text for text in warnings if self.account.keeps_keywords or "keep keywords" not in text]

    def process(self, *arguments, **options):
        return subprocess.run(
            [*COMMAND, *arguments, "-c", self.path], capture_output=True, text=True, timeout=300, **options
        )

    def learned(self):
        """Messages by folder. The saved model must equal a fresh build."""
        with state.shared(self.config) as store:
            learner = Learner(store)
            assert learner.model.tables.digest() == Learner(store, use_snapshot=False).model.tables.digest()
            return {store.folders.all().by_id[folder].path: size for folder, size in store.lessons.sizes().items()}

    @contextmanager
    def daemon(self, *, polls_eagerly=True, **options):
        log, started = self.directory / "log", time.time()
        flags = ["--commands-a-minute=600"] if polls_eagerly else []
        with (
            log.open("w") as file,
            subprocess.Popen([*COMMAND, "run", *flags, "-c", self.path], stderr=file, **options) as process,
        ):
            try:
                wait_for(lambda: "Watching" in log.read_text() or process.poll() is not None, 600)
                assert process.poll() is None, log.read_text()
                with state.shared(self.config) as store:
                    wait_for(lambda: (store.notes.get(LAST_RUN) or 0) > started, 600)
                yield process
            finally:
                process.terminate()
        assert "Traceback" not in log.read_text(), log.read_text()
