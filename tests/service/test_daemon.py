"""The daemon as a service manager meets it. test_systemd.py has a real one."""

import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from athenad.demo.server import free_port
from athenad.domain.errors import AthenaError
from tests.support.athena import COMMAND, wait_for
from tests.support.owner import BILLS, TRAVEL, WORK
from tests.support.proxy import Fault
from tests.support.servers import PASSWORD

pytestmark = pytest.mark.slow


@pytest.fixture
def systemd(monkeypatch):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.bind(f"\0athenad-test-{os.getpid()}")
        listener.settimeout(60)
        monkeypatch.setenv("NOTIFY_SOCKET", f"@athenad-test-{os.getpid()}")
        yield listener


@contextmanager
def started(athena, *flags):
    """With its log as the journal, and without waiting for anything."""
    with (athena.directory / "log").open("w") as log:
        stream = os.fstat(log.fileno())
        environment = os.environ | {"JOURNAL_STREAM": f"{stream.st_dev}:{stream.st_ino}"}
        with subprocess.Popen([*COMMAND, "run", *flags, "-c", athena.path], stderr=log, env=environment) as daemon:
            try:
                yield daemon
            finally:
                daemon.kill()


def logged(athena):
    return (athena.directory / "log").read_text()


def trouble(athena):
    try:
        athena.cli("status", "--check")
    except AthenaError as error:
        return str(error)
    return ""


def test_it_is_ready_and_alive_once_it_has_logged_in(moving, systemd):
    with moving.daemon():
        assert [systemd.recv(100), systemd.recv(100)] == [b"READY=1", b"WATCHDOG=1"]


def test_with_a_wrong_password_it_is_never_ready_and_that_is_an_error(tagging, systemd):
    (tagging.directory / "password").write_text("hunter2")
    with started(tagging) as daemon:
        assert daemon.wait(60) == 78
    assert systemd.recv(100) == b"STOPPING=1"
    assert logged(tagging).startswith("<3>athenad: 127.0.0.1 refused the login")


def test_each_line_of_an_error_has_its_level_but_only_in_the_journal(athena):
    athena.path.write_text("mood: tidy\n")
    with started(athena) as daemon:
        daemon.wait(60)
    assert [line[:3] for line in logged(athena).splitlines()] == ["<3>"] * 3
    assert athena.process("run", env=os.environ | {"JOURNAL_STREAM": "8:1"}).stderr.startswith("athenad: ")


def test_without_a_server_it_starts_and_a_reload_ends_the_wait(account, tagging, systemd):
    tagging.configure(account={"port": free_port()})
    with started(tagging) as daemon:
        assert systemd.recv(100) == b"READY=1"
        assert "Cannot reach" in trouble(tagging) and logged(tagging).startswith("<4>Cannot reach")
        tagging.configure(account={"port": account.port})
        daemon.send_signal(signal.SIGHUP)
        wait_for(lambda: "<6>Watching" in logged(tagging))
        assert not trouble(tagging)


def test_the_check_passes_only_while_it_runs_reaches_the_server_and_is_not_paused(proxy, tagging, monkeypatch):
    with tagging.daemon():
        assert tagging.process("status", "--check").returncode == 0
        tagging.cli("pause")
        assert "You paused it" in trouble(tagging)
        tagging.cli("resume")
        proxy.fail(b"LOGIN", Fault("refuse"), times=99)
        proxy.cut()
        wait_for(lambda: "Not connected" in trouble(tagging))
        proxy.on_command = lambda command: None
        wait_for(lambda: not trouble(tagging))
        with monkeypatch.context() as patch:
            in_an_hour = time.time() + 3600
            patch.setattr("athenad.cli.control.time.time", lambda: in_an_hour)
            assert "for over 30 minutes" in trouble(tagging)
    done = tagging.process("status", "--check", "--json")
    assert (done.returncode, "is not running" in done.stderr, '"running": false' in done.stdout) == (1, True, True)


def test_a_reload_takes_a_sound_configuration_and_reports_any_other(owner, account, tagging):
    def reload(said):
        before = logged(tagging).count(said)
        daemon.send_signal(signal.SIGHUP)
        wait_for(lambda: logged(tagging).count(said) > before)

    with tagging.daemon() as daemon:
        tagging.configure(mode="move")
        reload("in move mode")
        bill, sound = owner.receive(BILLS), tagging.path.read_text()
        wait_for(lambda: owner.where(bill) == [BILLS])
        faults = {
            "did you mean mode?": sound.replace("mode:", "mood:"),
            "needs a restart": sound.replace("state_dir: state", "state_dir: other"),
            "Cannot reach": sound.replace(str(account.port), str(free_port())).replace("mode: move", "mode: tag"),
        }
        for said, text in faults.items():
            tagging.path.write_text(text)
            reload(said)
            assert tagging.process("status", "--reloaded").returncode
        tagging.path.write_text(sound)
        trip = owner.receive(TRAVEL)
        wait_for(lambda: owner.where(trip) == [TRAVEL])
        assert "was not reloaded" in tagging.warnings()[0]
        daemon.send_signal(signal.SIGHUP)
        assert "has the new configuration" in tagging.cli("status", "--reloaded")
        assert (tagging.warnings(), daemon.poll()) == ([], None)


def test_staying_up_it_tries_a_wrong_password_only_when_told_to(owner, proxy, moving):
    (moving.directory / "password").write_text("hunter2")
    with started(moving, "--stay-up") as daemon:
        wait_for(lambda: "send it SIGHUP" in logged(moving))
        assert (len(proxy.sent(b"^LOGIN")), "refused the login" in trouble(moving)) == (1, True)
        (moving.directory / "password").write_text(PASSWORD)
        daemon.send_signal(signal.SIGHUP)
        report = owner.receive(WORK)
        wait_for(lambda: owner.where(report) == [WORK])
        daemon.terminate()
        assert daemon.wait(30) == 0


def test_staying_up_it_stops_when_told_to_during_a_login_that_fails(proxy, athena):
    (athena.directory / "password").write_text("hunter2")
    with started(athena, "--stay-up") as daemon:
        proxy.just_before(b"LOGIN", daemon.terminate)
        assert daemon.wait(30) == 0


def test_a_sighup_while_it_is_still_loading_does_not_end_it(tagging):
    def is_loading_its_commands():
        return "pydantic" in Path(f"/proc/{daemon.pid}/maps").read_text()

    with started(tagging) as daemon:
        wait_for(is_loading_its_commands)
        daemon.send_signal(signal.SIGHUP)
        wait_for(lambda: "Watching" in logged(tagging) or daemon.poll() is not None)
        assert daemon.poll() is None
