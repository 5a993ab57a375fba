"""Getting, renewing and keeping tokens, against a local authorisation server."""

import errno
import os
import ssl
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from athenad.config.load import validate
from athenad.config.secrets import read_secret
from athenad.demo.server import free_port
from athenad.domain.errors import AthenaError, Disconnected, NeedsOwner
from athenad.oauth import device, saved
from athenad.oauth.browser import SignIn
from tests.support.authority import running
from tests.support.servers import make_certificate

USER = "me@example.org"


@pytest.fixture
def configured(authority, tmp_path):
    def account(provider="microsoft", **keys):
        keys = {"host": "127.0.0.1", "user": USER} | authority.keys(provider) | keys
        keys = {key: value for key, value in keys.items() if value}
        return validate({"account": keys, "state_dir": str(tmp_path)}, tmp_path / "athenad.yaml").account

    return account


@pytest.fixture
def signed_in(authority, configured):
    saved.write(configured().oauth2_client, authority.granted(USER))
    return configured()


class Waiting:
    """The device flow, on a clock that only it moves."""

    def __init__(self, client):
        self.client, self.code, self.pauses = client, device.new_code(client), []

    def finish(self):
        return device.wait_for_owner(self.client, self.code, self.pauses.append, lambda: sum(self.pauses))


@pytest.mark.parametrize("provider", ["microsoft", "google"])
def test_each_login_gets_a_new_token_and_none_is_written_down(authority, configured, signed_in, tmp_path, provider):
    tokens = {read_secret(configured(provider)) for _ in range(3)}
    assert len(tokens & authority.access.keys()) == 3
    (file,) = tmp_path.iterdir()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert not any(token in file.read_text() for token in tokens)


def test_refreshes_at_the_same_time_take_turns(authority, signed_in):
    authority.delay = 0.1
    with ThreadPoolExecutor() as threads:
        assert len(set(threads.map(read_secret, [signed_in] * 4))) == 4
    assert saved.read(signed_in.oauth2_client) == authority.grants[0].refresh_tokens[4]


def test_a_suspended_command_does_not_hold_the_daemon_for_ever(signed_in, monkeypatch):
    monkeypatch.setattr(saved, "PATIENCE_SECONDS", 0.1)
    with saved.locked(signed_in.oauth2_client), pytest.raises(Disconnected, match="Another athenad"):
        read_secret(signed_in)


def test_a_full_disk_leaves_the_old_token_whole_and_is_retried(authority, signed_in, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(Disconnected, match="No space left"):
        read_secret(signed_in)
    assert saved.read(signed_in.oauth2_client) == authority.grants[0].refresh_tokens[0]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_what_root_saves_belongs_to_the_system_units_user(signed_in, tmp_path):
    os.chown(tmp_path, 61234, 61235)
    read_secret(signed_in)
    assert {(path.stat().st_uid, path.stat().st_gid) for path in tmp_path.iterdir()} == {(61234, 61235)}


@pytest.mark.parametrize("key", ["user", "host", "oauth2_client_id", "oauth2_server"])
def test_a_token_is_not_sent_for_another_account(authority, configured, signed_in, key):
    other = authority.url.replace("127.0.0.1", "localhost") if key == "oauth2_server" else "another"
    with pytest.raises(NeedsOwner, match=r"is for another .* Run `athenad login`"):
        read_secret(configured(**{key: other}))
    assert authority.requests == []


@pytest.mark.parametrize("content", [None, b"", b'{"refresh_token": "hunter2"', b"\xff"])
def test_a_missing_or_damaged_login_says_what_to_run(configured, tmp_path, content):
    if content is not None:
        (tmp_path / "login.json").write_bytes(content)
    with pytest.raises(NeedsOwner, match="Run `athenad login`") as error:
        read_secret(configured())
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize(
    ("code", "fix"),
    [("invalid_grant", "athenad login"), ("interaction_required", "athenad login"), ("invalid_client", "oauth2 keys")],
)
def test_a_lasting_refusal_is_quoted_as_plain_text_without_the_token(authority, signed_in, code, fix):
    authority.will_refuse(code, description=f"Bad\x1b[2J\r\ntoken {saved.read(signed_in.oauth2_client)}")
    with pytest.raises(NeedsOwner, match=fix) as error:
        read_secret(signed_in)
    assert f"({code}: Bad [2J token ***)" in str(error.value)


@pytest.mark.parametrize(
    ("status", "body"),
    [
        (None, b""),
        (503, b"<html>down</html>"),
        (500, {"error": "invalid_grant"}),
        (403, b"the proxy says no"),
        (400, {"error": "temporarily_unavailable"}),
        (400, {"error": "something_new"}),
        (400, {"error": "invalid_grant", "error_description": "AADSTS50196: a loop"}),
        (400, {"error": {"code": 400}}),
        (200, b"<html>Welcome to the hotel</html>"),
        (200, b"[" * 100_000),
        (200, []),
        (200, {"access_token": ""}),
        (200, {"access_token": "hunter2\r\nA1 LOGOUT"}),
        (200, {"access_token": "hunter2\n"}),
    ],
    ids=lambda value: str(value)[:30],
)
def test_trouble_that_may_pass_is_retried_with_the_same_login(authority, signed_in, status, body):
    authority.scripted.append((status, body, {}))
    with pytest.raises(Disconnected) as error:
        read_secret(signed_in)
    assert "hunter2" not in str(error.value)
    assert read_secret(signed_in) in authority.access


def test_a_server_that_is_down_or_silent_is_retried(authority, configured, signed_in):
    authority.delay = 1
    with pytest.raises(Disconnected, match="timed out"):
        read_secret(configured(timeout="0.1s"))
    down = configured(oauth2_server=f"http://127.0.0.1:{free_port()}")
    saved.write(down.oauth2_client, "token")
    with pytest.raises(Disconnected, match="Cannot reach"):
        read_secret(down)


@pytest.mark.parametrize("slow_from", [b"HTTP", b"X-Padding", b"{"])
def test_an_answer_that_drips_is_given_up_on(authority, configured, signed_in, slow_from):
    body = b'{"access_token": "late"%s}' % (b" " * 200)
    answer = b"HTTP/1.0 200 OK\r\nX-Padding: %s\r\n\r\n%s" % (b"x" * 200, body)
    authority.drips = answer[: answer.index(slow_from)], answer[answer.index(slow_from) :]
    with pytest.raises(Disconnected, match="timed out"):
        read_secret(configured(timeout="0.2s"))


def test_a_token_goes_only_to_a_server_whose_certificate_is_trusted(configured, tmp_path, monkeypatch):
    make_certificate(tmp_path)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")
    monkeypatch.setenv("no_proxy", "*")
    with running(tls) as authority:
        account = configured(oauth2_server=authority.url)
        saved.write(account.oauth2_client, authority.granted(USER))
        with pytest.raises(Disconnected, match="CERTIFICATE_VERIFY_FAILED"):
            read_secret(account)
        assert authority.requests == []
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert.pem"))
        assert read_secret(account) in authority.access


def test_a_redirect_is_not_followed(authority, signed_in):
    authority.scripted.append((302, b"", {"Location": f"{authority.url}/elsewhere"}))
    with pytest.raises(Disconnected, match="status 302"):
        read_secret(signed_in)


@pytest.mark.parametrize(("header", "seconds"), [("90", 90), ("9" * 400, 3600), ("soon", None)], ids=range(3))
def test_throttling_says_how_long_to_wait(authority, signed_in, header, seconds):
    authority.will_refuse("invalid_request", status=429, headers={"Retry-After": header})
    with pytest.raises(Disconnected) as error:
        read_secret(signed_in)
    assert error.value.retry_after == seconds


@pytest.mark.parametrize("tenant", ["common", "consumers", "contoso.example"])
def test_the_device_flow_slows_down_when_told_or_in_trouble(authority, configured, tenant):
    waiting = Waiting(configured(oauth2_tenant=tenant).oauth2_client)
    authority.will_refuse("authorization_pending", "slow_down", "authorization_pending", "server_error")
    authority.enter_code(waiting.code.user_code, USER)
    assert waiting.finish() == authority.grants[0].refresh_tokens[0]
    assert (waiting.pauses, authority.tenants) == ([1, 1, 6, 6, 12], {tenant})


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("authorization_declined", "was declined"),
        ("access_denied", "was declined"),
        ("expired_token", "code expired"),
        ("invalid_client", "docs/guides/login.md"),
    ],
)
def test_the_device_flow_ends_on_a_no(authority, configured, code, said):
    waiting = Waiting(configured().oauth2_client)
    authority.will_refuse(code)
    with pytest.raises(AthenaError, match=said):
        waiting.finish()
    assert len(waiting.pauses) == 1


def test_the_device_flow_ends_when_nobody_comes(configured):
    waiting = Waiting(configured().oauth2_client)
    waiting.code.expires_in = 5
    with pytest.raises(AthenaError, match="code expired"):
        waiting.finish()
    assert sum(waiting.pauses) == 5


def test_a_sign_in_that_would_not_last_is_refused(authority, configured):
    waiting = Waiting(configured().oauth2_client)
    authority.scripted.append((200, {"access_token": "for-an-hour"}, {}))
    with pytest.raises(NeedsOwner, match="no refresh token"):
        waiting.finish()


def test_a_code_from_another_sign_in_is_of_no_use(authority, configured):
    ours, theirs = (SignIn(configured("google").oauth2_client, "http://127.0.0.1:1/") for _ in range(2))
    our_answer, their_answer = (authority.consent(attempt.url, USER) for attempt in (ours, theirs))
    assert (ours.is_answered_by(our_answer), ours.is_answered_by(their_answer)) == (True, False)
    with pytest.raises(NeedsOwner, match="invalid_grant"):
        ours.finish(f"{our_answer.partition('&')[0]}&{their_answer.partition('&')[2]}")


def test_declining_at_google_is_an_answer(authority, configured):
    attempt = SignIn(configured("google").oauth2_client, "http://127.0.0.1:1/")
    answer = authority.consent(attempt.url, user=None)
    assert attempt.is_answered_by(answer)
    with pytest.raises(AthenaError, match=r"declined \(access_denied\)"):
        attempt.finish(answer)


def test_a_redirect_to_no_address_is_trouble_that_may_pass(authority, signed_in):
    authority.scripted.append((302, b"", {"Location": "http://[x"}))
    with pytest.raises(Disconnected):
        read_secret(signed_in)
