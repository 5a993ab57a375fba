"""`athenad login` and what follows it, with Dovecot checking each token."""

import os
import re
import socket
import subprocess
import sys
from contextlib import contextmanager

import pexpect
import pytest

from athenad.demo.server import free_port
from tests.support.athena import COMMAND, wait_for
from tests.support.authority import CLIENT_ID, CLIENT_SECRET, visit
from tests.support.owner import BILLS

PAGE = r"(http://\S+/auth\w*\?\S+)\s"
MICROSOFTS_CODE = r"Enter the code (\w+) "


def use(provider, athena, authority):
    athena.keys["account"].pop("password_file")
    athena.configure(account=authority.keys(provider))


@contextmanager
def terminal(athena, *arguments):
    environment = os.environ | {"XDG_CONFIG_HOME": str(athena.directory)}
    command = [*COMMAND[1:], *map(str, arguments), "-c", str(athena.path)]
    with pexpect.spawn(COMMAND[0], command, env=environment, encoding="utf-8", timeout=60) as process:
        yield process


def shown(process, pattern):
    process.expect(pattern)
    return process.match[1]


def log_in_at_microsoft(athena, authority, user):
    with terminal(athena, "login") as login:
        visit(authority.consent(shown(login, PAGE), user))
        return login.read()


@pytest.mark.slow
def test_a_microsoft_login_lasts_through_every_kind_of_run(owner, athena, authority):
    owner.fill_usual()
    use("microsoft", athena, authority)
    said = log_in_at_microsoft(athena, authority, athena.account.user)
    assert "The login works" in said
    assert [path.name for path in athena.config.state.iterdir()] == ["login.json"]
    for command in (["run", "--dry-run"], ["check"], ["run", "--once"]):
        done = athena.process(*command)
        assert done.returncode == 0, done.stderr
        said += done.stdout + done.stderr
    assert owner.card("status")
    assert not any(secret in said for secret in authority.secrets())


def test_the_browser_comes_back_to_the_listener_which_turns_others_away(athena, authority):
    use("google", athena, authority)
    port = free_port()
    command = [*COMMAND, "login", "--port", str(port), "-c", athena.path]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=-1, stderr=subprocess.STDOUT, text=True) as login:
        try:
            page = next(found[1] for line in login.stdout if (found := re.search(PAGE, line)))
            answer = authority.consent(page, athena.account.user)
            with socket.create_connection(("127.0.0.1", port)):  # as browsers do, in case they need it
                strays = [f"http://127.0.0.1:{port}/favicon.ico", answer.replace("state=", "state=x")]
                assert [visit(address) for address in (*strays, answer)] == [400, 400, 200]
                said = login.stdout.read()
            assert login.wait() == 0, said
        finally:
            login.kill()
    assert f"ssh -N -L {port}:127.0.0.1:{port}" in said
    assert "code=" not in said
    assert "Logged in" in athena.cli("check")


@pytest.mark.parametrize("provider", ["microsoft", "google"])
@pytest.mark.rotate("provider")
def test_over_ssh_the_address_is_pasted(athena, authority, provider):
    use(provider, athena, authority)
    with terminal(athena, "login") as login:
        page = shown(login, PAGE)
        login.sendline(page)
        login.expect_exact("That is not the address")
        login.sendline(f" {authority.consent(page, athena.account.user).removeprefix('http://')} ")
        assert "The login works" in login.read()


@pytest.mark.slow
def test_a_typed_code_still_works_at_microsoft_unless_the_organisation_blocks_it(athena, authority):
    use("microsoft", athena, authority)
    authority.will_refuse("invalid_grant", description="AADSTS530035: Access has been blocked by security defaults.")
    assert "--device-code, leave it out" in athena.process("login", "--device-code").stderr
    with terminal(athena, "login", "--device-code") as login:
        authority.enter_code(shown(login, MICROSOFTS_CODE), athena.account.user)
        assert "The login works" in login.read()
    athena.configure(account=authority.keys("google"))
    assert "Leave out --device-code" in athena.process("login", "--device-code").stderr


@pytest.mark.slow
def test_a_sign_in_that_needs_an_administrator_says_so(athena, authority):
    use("microsoft", athena, authority)
    with terminal(athena, "login") as login:
        visit(authority.consent(shown(login, PAGE), None, "AADSTS90094: \x1b[2JAdmin consent is required."))
        said = login.read()
    assert "An administrator has to grant" in said and "\x1b" not in said


@pytest.mark.slow
def test_signing_in_as_someone_else_leaves_the_login_that_works(athena, authority):
    use("microsoft", athena, authority)
    log_in_at_microsoft(athena, authority, athena.account.user)
    assert "The new login was not kept" in log_in_at_microsoft(athena, authority, "someone-else")
    assert "Logged in" in athena.cli("check")


@pytest.mark.slow
def test_another_accounts_state_directory_is_refused_before_the_sign_in(tagging, authority):
    use("microsoft", tagging, authority)
    tagging.configure(account={"user": "someone-else"})
    assert "holds the state of" in tagging.process("login").stderr
    assert authority.requests == []


@pytest.mark.slow
def test_the_daemon_takes_up_a_new_login_outlasts_an_outage_and_stops_when_revoked(owner, proxy, moving, authority):
    use("microsoft", moving, authority)
    log_in_at_microsoft(moving, authority, moving.account.user)
    with moving.daemon() as daemon:
        assert "The daemon uses it" in log_in_at_microsoft(moving, authority, moving.account.user)
        authority.grants[0].revoked = True
        authority.will_refuse("server_error", status=503)
        proxy.cut()
        bill = owner.receive(BILLS)
        wait_for(lambda: owner.where(bill) == [BILLS])
        authority.revoke()
        proxy.cut()
        assert daemon.wait(60) == 78
    log = (moving.directory / "log").read_text()
    assert "cannot give a token just now" in log
    assert log.endswith("was revoked or has expired (invalid_grant). Run `athenad login`.\n")
    assert not any(secret in log for secret in authority.secrets())


def test_an_account_with_a_password_is_told_what_login_needs(athena):
    done = athena.process("login")
    assert (done.returncode, "set account.oauth2_client_id" in done.stderr) == (78, True)


@pytest.mark.slow
@pytest.mark.parametrize(("provider", "more"), [("microsoft", []), ("microsoft", ["--device-code"]), ("google", [])])
def test_init_signs_in(athena, authority, provider, more):
    athena.path.unlink()
    user, server = athena.account.user, f"127.0.0.1:{athena.account.port}"
    flags = ["--user", user, "--host", server, "--security", "none", "--state-dir", athena.directory / "state"]
    flags += ["--oauth2-provider", provider, "--oauth2-client-id", CLIENT_ID, "--oauth2-server", authority.url]
    with terminal(athena, "init", *flags, *more) as init:
        if provider == "google":
            init.expect_exact("Client secret:")
            init.sendline(CLIENT_SECRET)
        if more:
            authority.enter_code(shown(init, MICROSOFTS_CODE), user)
        else:
            visit(authority.consent(shown(init, PAGE), user))
        init.expect_exact("unit for it?")
        init.sendline("n")
        assert "ExecStart=" in init.read()
    assert "Logged in" in athena.cli("check")


def test_other_commands_do_not_load_the_libraries():
    script = "import sys, athenad.cli.run, athenad.cli.init; print({'oauthlib', 'dns'} & sys.modules.keys())"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"
