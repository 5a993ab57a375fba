"""A password command that does not work yet."""

import subprocess

import pytest

from tests.support.athena import COMMAND, wait_for


@pytest.mark.slow
def test_the_daemon_waits_for_the_keyring_and_then_runs(athena):
    keyring, log = athena.directory / "keyring", athena.directory / "log"
    athena.keys["account"].pop("password_file")
    athena.configure(account={"password_command": f"cat {keyring}"})
    with log.open("w") as file, subprocess.Popen([*COMMAND, "run", "-c", athena.path], stderr=file) as daemon:
        try:
            wait_for(lambda: "password_command failed with status 1" in log.read_text())
            (athena.directory / "password").rename(keyring)
            wait_for(lambda: "Watching" in log.read_text() or daemon.poll() is not None)
            assert daemon.poll() is None, log.read_text()
        finally:
            daemon.terminate()
