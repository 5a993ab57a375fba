"""Setting up an account."""

import json
import os
import stat
import subprocess

import pexpect
import pytest
import yaml

from athenad.cli.units import offer_user_unit
from tests.support.athena import COMMAND
from tests.support.servers import PASSWORD


@pytest.mark.on("dovecot-dot-tls")
@pytest.mark.slow
def test_init_without_prompts_sets_everything_up(owner, account, tmp_path):
    def init(password):
        command = [*COMMAND, "init", account.user, "--host", f"imaps://127.0.0.1:{account.port}", "--install"]
        return subprocess.run([*command, "--ca-file", account.ca_file], input=password, **options)

    owner.fill_usual()
    owner.fill("Athena", "Family", 1)
    environment = {key: value for key, value in os.environ.items() if not key.startswith("XDG_")}
    options = {"env": environment | {"HOME": str(tmp_path)}, "capture_output": True, "text": True}
    assert "refused the login" in init("wrong\n").stderr
    assert list((tmp_path / ".config/athenad").iterdir()) == []
    said = init(f"{PASSWORD}\n").stdout
    assert all(words in said for words in ("its first choice was right for", "folders.trash", "folders.root"))
    assert stat.S_IMODE((tmp_path / ".config/athenad/athenad.password").stat().st_mode) == 0o600
    assert PASSWORD not in (tmp_path / ".config/athenad/athenad.yaml").read_text()
    assert "-m athenad run -c" in (tmp_path / ".config/systemd/user/athenad.service").read_text()
    assert json.loads(subprocess.run([*COMMAND, "status", "--json"], **options).stdout)["learned_messages"] == 42
    assert owner.cards() == []


def test_init_asks_again_after_a_mistake(owner, account, tmp_path):
    owner.fill_usual()
    owner.fill("Athena", "Family", 1)
    environment = {key: value for key, value in os.environ.items() if not key.startswith("XDG_")}
    command = [*COMMAND[1:], "init", "--user", account.user, "--security", "none", "--host", "127.0.0.1"]
    init = pexpect.spawn(COMMAND[0], [*command, "--port", str(account.port)], env=environment | {"HOME": str(tmp_path)})
    for prompt, answer in (("Password:", "wrong"), ("Try again?", "y"), ("Password:", PASSWORD), ("unit for it?", "n")):
        init.expect_exact(prompt)
        init.sendline(answer)
    assert b"ExecStart=" in init.read()
    assert (tmp_path / ".config/athenad/athenad.password").read_text() == f"{PASSWORD}\n"


def test_with_nothing_to_learn_from_init_leads_to_a_proposal_in_the_compact_layout(owner, account, athena):
    owner.fill("INBOX", "Garden", 24)
    athena.path.unlink()
    server = ["--host", f"127.0.0.1:{account.port}", "--security", "none", "--user", account.user]
    said = athena.cli(
        "init", *server, "--password-file", athena.directory / "password", "--state-dir", athena.directory / "state"
    )
    assert "athenad propose" in said.splitlines()[-1]
    athena.cli("run", "--once")
    assert [path for path in owner.folders() if "/" in path] == [
        f"Athena/{view}" for view in ("Actions", "Filed", "Review", "Settings")
    ]
    assert yaml.safe_load(athena.path.read_text()).keys().isdisjoint({"mode", "layout", "summary_at", "file_archived"})
    assert "Propose folders" in owner.card("status").header("Subject")


@pytest.mark.parametrize(("loginctl", "is_told"), [("echo Linger=yes", False), ("echo Linger=no", True), (None, True)])
def test_the_owner_is_told_if_the_unit_would_stop_at_a_logout(tmp_path, monkeypatch, capsys, loginctl, is_told):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    if loginctl:
        (tmp_path / "loginctl").write_text(f"#!/bin/sh\n{loginctl}\n")
        (tmp_path / "loginctl").chmod(0o700)
    offer_user_unit(tmp_path / "my work.yaml", install=True)
    assert ("loginctl enable-linger" in capsys.readouterr().out) == is_told
    assert "/usr/bin/env" not in (tmp_path / "systemd/user/athenad-my-work.service").read_text()
