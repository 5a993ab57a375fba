"""The real daemon, as a process."""

import signal
import stat

import pytest

from tests.support.athena import wait_for
from tests.support.owner import BILLS, TRAVEL, WORK
from tests.support.servers import make_certificate


def arrives_in(owner, message, folder):
    wait_for(
        lambda: folder in owner.folders() and any(item.mail["Message-ID"] == message for item in owner.read(folder))
    )


@pytest.mark.every_server(with_tls=True)
def test_it_files_arrivals_answers_a_star_and_stops_cleanly(owner, moving):
    with moving.daemon() as daemon:
        bill, read = owner.receive(BILLS), owner.receive(TRAVEL, [b"\\Seen"])
        arrives_in(owner, bill, BILLS)
        owner.star(wait_for(lambda: owner.cards("inbox", read, under=f"Athena/Inbox/{TRAVEL}"))[0])
        arrives_in(owner, read, TRAVEL)
        daemon.send_signal(signal.SIGTERM)
        assert daemon.wait(30) == 0


@pytest.mark.slow
def test_commands_work_while_it_runs_and_a_second_daemon_is_refused(owner, moving):
    with moving.daemon():
        assert "already running" in moving.process("run", "--once").stderr
        first = owner.receive(BILLS)
        arrives_in(owner, first, BILLS)
        assert moving.json("status")["running"]
        assert moving.json("explain", first)["folders"][0]["folder"] == BILLS
        assert "Moved 1 message back" in moving.cli("undo")
        moving.cli("pause")
        second = owner.receive(WORK)
        wait_for(lambda: owner.cards("inbox", second))
        assert (owner.where(first), owner.where(second)) == (["INBOX"], ["INBOX"])
        moving.cli("resume")
        arrives_in(owner, second, WORK)
        modes = {
            path.name: stat.S_IMODE(path.stat().st_mode)
            for path in [moving.config.state, *moving.config.state.iterdir()]
        }
        assert not any(mode & 0o077 for mode in modes.values()), modes
    assert not moving.json("status")["running"]


@pytest.mark.slow
@pytest.mark.on("pymap", "dovecot-no-notify")
@pytest.mark.parametrize("trouble", ["cut", "go_silent"])
def test_it_reconnects_and_handles_what_it_missed(owner, proxy, moving, trouble):
    moving.configure(account={"timeout": "1s"})
    with moving.daemon():
        wait_for(lambda: proxy.commands[-1].startswith(b"IDLE"))
        logins = len(proxy.sent(b"^LOGIN"))
        getattr(proxy, trouble)()
        arrives_in(owner, owner.receive(BILLS), BILLS)
        assert len(proxy.sent(b"^LOGIN")) == logins + 1


@pytest.mark.slow
def test_mail_waits_in_the_inbox_for_move_after(owner, moving):
    moving.configure(move_after="1d")
    bill = owner.receive(BILLS)
    moving.run()
    assert owner.where(bill) == ["INBOX"]
    moving.configure(move_after="2s")
    with moving.daemon():
        arrives_in(owner, owner.receive(TRAVEL), TRAVEL)
    assert owner.where(bill) == [BILLS]


@pytest.mark.slow
def test_a_wrong_password_is_one_line_and_one_attempt(proxy, athena):
    (athena.directory / "password").write_text("hunter2")
    done = athena.process("run")
    assert (done.returncode, len(done.stderr.splitlines()), len(proxy.sent(b"^LOGIN"))) == (78, 1, 1)
    assert "refused the login" in done.stderr
    assert "hunter2" not in done.stderr


@pytest.mark.on("dovecot-dot-tls", "dovecot-starttls-no-idle")
@pytest.mark.parametrize("trusted", [None, "cert.pem"], ids=["the system's", "another"])
@pytest.mark.slow
def test_a_bad_certificate_is_one_line(athena, trusted):
    make_certificate(athena.directory)
    athena.configure(account={"ca_file": trusted})
    done = athena.process("run")
    assert (done.returncode, len(done.stderr.splitlines())) == (78, 1)
    assert "account.ca_file" in done.stderr
