"""How init finds the server and the way to log in. Every name is looked up on loopback."""

import os
import re
import subprocess

import pexpect
import pytest
import yaml

from tests.support import dns_server
from tests.support.proxy import Proxy
from tests.support.servers import PASSWORD

SRV = "_imaps._tcp.own.example SRV"


@pytest.fixture
def zone():
    with dns_server.serving() as zone:
        yield zone


@pytest.fixture
def environment(tmp_path):
    """Without a proxy, which would look names up itself."""
    kept = {key: value for key, value in os.environ.items() if not re.match(r"XDG_|\w+_proxy$", key, re.I)}
    return kept | {"HOME": str(tmp_path)}


@pytest.fixture
def init(zone, environment):
    def converse(arguments, *dialogue):
        """Returns all that it printed, up to the last prompt."""
        program, *command = map(str, [*zone.command, "init", *arguments])
        said = ""
        with pexpect.spawn(program, command, env=environment, encoding="utf-8", timeout=60) as process:
            for prompt, answer in dialogue:
                process.expect_exact(prompt)
                said += process.before + prompt
                process.sendline(answer)
        return said

    return converse


@pytest.mark.on("dovecot-dot-tls")
@pytest.mark.slow
def test_a_server_from_dns_is_shown_and_used_after_a_yes(account, zone, init, tmp_path):
    zone[SRV] = [f"0 0 {account.port} 127.0.0.1."]
    arguments = ["me@own.example", "--user", account.user, "--ca-file", account.ca_file]
    said = init(arguments, ("Send your login to 127.0.0.1?", "y"), ("Password:", PASSWORD), ("unit for it?", "n"))
    assert f"points to imaps://127.0.0.1:{account.port}" in said
    keys = yaml.safe_load((tmp_path / ".config/athenad/athenad.yaml").read_text())["account"]
    assert (keys["host"], keys["port"]) == ("127.0.0.1", account.port)


@pytest.mark.slow
def test_a_server_outside_the_domain_is_not_taken_by_default(zone, init):
    zone[SRV] = ["0 0 993 imap.own.example.evil.example."]
    said = init(["me@own.example"], ("[y/N]", ""), ("[imap.own.example]", ""), ("Password:", "x"), ("again?", "n"))
    assert "DNS can be forged" in said
    assert "Cannot reach imap.own.example:993" in said


@pytest.mark.slow
def test_without_prompts_nothing_goes_to_a_server_from_dns(account, zone, environment):
    with Proxy(account.port) as proxy:
        zone["_imap._tcp.own.example SRV"] = [f"0 0 {proxy.port} 127.0.0.1."]
        command = [*zone.command, "init", "me@own.example", "--no-input"]
        done = subprocess.run(command, input=PASSWORD, env=environment, capture_output=True, text=True)
        assert (done.returncode, proxy.commands) == (75, [])
    assert "Cannot reach imap.own.example:993" in done.stderr
    assert done.stderr.endswith(f"add --host imap://127.0.0.1:{proxy.port}\n")


@pytest.mark.slow
def test_microsoft_is_offered_a_sign_in_or_a_token_command(init):
    by_command = ("Client id", ""), ("Token command:", "false"), ("again?", "y")
    by_sign_in = ("[outlook.office365.com]", ""), ("Client id", "an-id"), ("THIS-MACHINE", "")
    said = init(["me@hotmail.co.uk"], ("[outlook.office365.com]", ""), *by_command, *by_sign_in)
    assert "oauth2_command failed" in said
    assert "https://login.microsoftonline.com/common/oauth2/v2.0/authorize?response_type=code" in said


@pytest.mark.slow
def test_a_domain_at_google_is_offered_a_password_or_a_sign_in(zone, init):
    zone["own.example MX"] = ["1 smtp.google.com."]
    by_password = ("Client id", ""), ("Password:", "x"), ("again?", "y")
    by_sign_in = ("[imap.gmail.com]", ""), ("Client id", "an-id"), ("Client secret:", "hush"), ("THIS-MACHINE", "")
    said = init(["me@own.example"], ("imap.gmail.com? [Y/n]", ""), *by_password, *by_sign_in)
    assert "https://accounts.google.com/o/oauth2/v2/auth?response_type=code&client_id=an-id" in said
