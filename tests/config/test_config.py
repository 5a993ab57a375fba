"""The configuration as people type and save it, and the units that run it."""

import shutil
import subprocess
from pathlib import Path

import pytest

from athenad.config import sample, secrets
from athenad.config.load import load
from athenad.config.secrets import read_secret
from athenad.domain.errors import Disconnected, NeedsOwner

PROJECT = Path(__file__).parents[2]
CLEAN = "account:\n  host: imap.example.org\n  user: me\n  port: 993\n  password_file: secret\nmode: move\n"
AT_GOOGLE = "account:\n  host: imap.gmail.com\n  user: me\n  oauth2_client_id: id\n  oauth2_client_secret: hush\n"
AT_MICROSOFT = "account:\n  host: imaps://Outlook.Office365.com\n  user: me\n  oauth2_client_id: id\n"


@pytest.fixture
def loaded(tmp_path):
    def write_and_load(content):
        (tmp_path / "athenad.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return load(tmp_path / "athenad.yaml")

    return write_and_load


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN,
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("move", "Move"),
        CLEAN.replace("993", '"993"'),
        CLEAN.replace("imap.example.org", "imaps://imap.example.org/"),
        CLEAN.replace("imap.example.org", "imap.example.org:993").replace("  port: 993\n", ""),
        CLEAN + "threshold: 95%\nmove_after: 0\nfolders:\nstate_dir: ~\n",
    ],
)
def test_the_same_as_a_clean_file(loaded, content):
    assert loaded(content) == loaded(CLEAN)


def test_an_address_may_be_typed_as_a_header_shows_it(loaded):
    config = loaded(CLEAN + 'stay_in_inbox: {senders: ["Boss, The <Boss@x.org>", "*.y.org"], lists: A <a.x.org>}')
    assert (config.stay_in_inbox.senders, config.stay_in_inbox.lists) == (["boss@x.org", "y.org"], ["a.x.org"])


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("summary_at: 8:00", 'summary_at: "08:00"'),
        ("summary_at: 18:30", 'summary_at: "18:30"'),
        ("summary_at: 6.30 pm", 'summary_at: "18:30"'),
        ("summary_at: 12am", 'summary_at: "00:00"'),
        ("file_archived: yes", "file_archived: true"),
        ("folders: {timing: {2019: At once}}", 'folders: {timing: {"2019": at-once}}'),
        ("rules: {sender: '@Shop.example', folder: A}", "rules: [{sender: shop.example, folder: A}]"),
        ("rules: [{list: dev@lists.example, folder: A}]", "rules: [{list: Dev <dev.lists.example>, folder: A}]"),
    ],
)
def test_timing_and_rules_as_people_type_them(loaded, typed, clean):
    assert loaded(CLEAN + typed).settings == loaded(CLEAN + clean).settings != loaded(CLEAN).settings


def test_values_stay_as_typed(loaded, monkeypatch):
    monkeypatch.setenv("HOME", "/home/someone")
    config = loaded(
        CLEAN.replace("me", "007") + "move_after: 1h 30 min\nstate_dir: ~/s\nfolders: {exclude: [2019, no]}\n"
    )
    assert (config.account.user, config.move_after, config.folders.exclude) == ("007", 5400, ["2019", "no"])
    assert config.state == Path("/home/someone/s")


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (CLEAN.replace("  user", "\tuser"), "line 3: YAML does not allow a tab"),
        (CLEAN + "mode: tag\n", "line 7: the key 'mode' is repeated"),
        (CLEAN + "move_after: 10\n", "move_after: '10' is not a length of time"),
        (CLEAN + "summary_at: 8\n", "summary_at: '8' is not a time of day"),
        (CLEAN + "summary_at: 25:00\n", "is not a time of day"),
        (CLEAN + "folders:\n  timing: {News: soon}\n", "'at-once', 'after-reading' or 'never'"),
        (CLEAN + "rules:\n  - {folder: A}\n", "a rule needs either sender or list"),
        (CLEAN + "rules: [{sender: a.org, folder: A}, {sender: A.org, folder: B}]\n", "goes to both A and B"),
        (CLEAN + "threshold: 95\n", "threshold: should be less than or equal to 1"),
        (CLEAN + "host: x\n", "host: unknown key; did you mean account.host?"),
        (CLEAN.replace("port: 993", "security: none"), "would send the password unencrypted"),
        (CLEAN.replace("port: 993", "password_command: x"), "are both set"),
        (AT_GOOGLE + "  password_file: x\n", "password_file and oauth2_client_id are both set"),
        (AT_GOOGLE.replace("gmail.com", "example.org"), "set oauth2_provider"),
        (AT_GOOGLE.replace(" hush", ""), "Google needs oauth2_client_secret"),
        (AT_GOOGLE.replace("hush", "hu sh"), "oauth2_client_secret: must be one word"),
        (AT_GOOGLE + "  oauth2_server: http://login.example.org\n", "would send the tokens unencrypted"),
        (AT_GOOGLE + "  oauth2_server: http://localhost.example.org\n", "would send the tokens unencrypted"),
        (AT_GOOGLE + "  oauth2_server: http://example.org@localhost\n", "must be an address such as"),
        (AT_GOOGLE + "  oauth2_server: login.example.org\n", "must be an address such as"),
        (AT_MICROSOFT + "  oauth2_client_secret: x\n", "remove oauth2_client_secret"),
        (AT_MICROSOFT + "  oauth2_tenant: consumers.\n", "is not a tenant"),
        (AT_MICROSOFT + "  oauth2_tenant: a/b\n", "is not a tenant"),
        (CLEAN + "folders:\n  root: INBOX.Helper\n", "leave INBOX out"),
        (CLEAN + "folders:\n  root: Trash/Helper\n", "special folders"),
        (CLEAN + "folders:\n  blocked: Junk\n", "special folders"),
        (CLEAN + "folders:\n  snooze: INBOX.Later\n", "leave INBOX out, as in Later"),
        (CLEAN + "folders:\n  strangers: Athena/New\n", "folders.strangers cannot be, or be in, Athena"),
        (CLEAN + "folders:\n  strangers: New\n  blocked: new\n", "change one of the two"),
        (CLEAN + "folders:\n  root: a//b\n", "not a folder's name"),
        (CLEAN + "folders:\n  root: uncategorized\n", "uncategorized holds real mail"),
        (CLEAN + "folders:\n  exclude: A, B\n", "a list needs brackets"),
        (CLEAN.replace("me", "é").encode("latin-1"), "not UTF-8"),
        (CLEAN + "folders:\n  exclude:\n  - *old\n", "put quotes around"),
        (CLEAN + "stay_in_inbox:\n  senders: [*@example.org]\n", "put quotes around"),
        (CLEAN + "stay_in_inbox:\n  senders: [@example.org]\n", "put quotes around"),
        (CLEAN + "stay_in_inbox:\n  senders: [The Boss]\n", "'The Boss' is not one address"),
        (f"```yaml\n{CLEAN}```\n", "remove the ``` lines"),
        (CLEAN.replace("user: ", "user:\xa0"), "no-break space"),
        ("a: " + "[" * 5000, "nested over"),
        ("#" * 300_000, "too large"),
        ("", "account: missing"),
    ],
    ids=lambda value: str(value)[-25:],
)
def test_a_mistake_is_named(loaded, content, said):
    with pytest.raises(NeedsOwner) as error:
        loaded(content)
    assert said in str(error.value)


def test_all_errors_come_at_once_without_the_password(loaded):
    with pytest.raises(NeedsOwner) as error:
        loaded("account:\n  hots: x\n  user: me\n  port: no\n  password: hunter2\nmode: copy\n")
    keys = [line.strip().partition(":")[0] for line in str(error.value).splitlines()[1:]]
    assert sorted(keys) == ["account.host", "account.hots", "account.password", "account.port", "mode"]
    assert "hunter2" not in str(error.value)


def test_secrets_come_from_a_file_a_command_or_systemd(loaded, tmp_path, monkeypatch):
    (tmp_path / "secret").write_bytes(b"\xef\xbb\xbf pass word\r\n")
    assert read_secret(loaded(CLEAN).account) == " pass word"
    assert read_secret(loaded(CLEAN.replace("_file: secret", "_command: echo one; echo two")).account) == "one"
    (tmp_path / "password").write_text("credential")
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(tmp_path))
    assert read_secret(loaded(CLEAN.replace("  password_file: secret\n", "")).account) == "credential"


@pytest.mark.parametrize(
    ("command", "outcome"),
    [
        ("exit 1", Disconnected),
        ("exit 1 | cat", Disconnected),
        ("exec sleep 5", Disconnected),
        ("no-such-program", NeedsOwner),
        ("/dev/null", NeedsOwner),
    ],
)
def test_only_a_password_command_that_cannot_be_run_needs_the_owner(loaded, monkeypatch, command, outcome):
    monkeypatch.setattr(secrets, "COMMAND_SECONDS", 1)
    with pytest.raises(outcome, match="password_command"):
        read_secret(loaded(CLEAN.replace("_file: secret", f"_command: {command}")).account)


def test_the_host_tells_where_to_sign_in(loaded, tmp_path):
    config = loaded(AT_GOOGLE + "state_dir: here\n")
    google = config.account.oauth2_client
    assert (google.token_url, google.directory) == ("https://oauth2.googleapis.com/token", tmp_path / "here")
    assert "hush" not in repr((config, google))
    microsoft = loaded(AT_MICROSOFT + "  oauth2_tenant: Contoso.example\n").account.oauth2_client
    assert microsoft.sign_in_url == "https://login.microsoftonline.com/contoso.example/oauth2/v2.0/authorize"


def test_the_sample_is_the_schema_and_every_line_of_it_is_valid(loaded):
    text = (PROJECT / "config/athenad.yaml").read_text()
    assert text == sample.render({}), "run `make sample`"
    optional = [
        line for line in text.splitlines() if line.strip().startswith("#") and not line.strip().startswith("# ")
    ]
    assert len(optional) > 15
    for line in optional:
        loaded(text.replace(line, line.replace("#", "", 1)).replace("imap.example.org", "outlook.office365.com"))


def test_the_units_verify_and_the_system_one_is_hardened(lacking):
    def analyze(*arguments):
        return subprocess.run(["systemd-analyze", *arguments], capture_output=True, text=True)

    if not shutil.which("systemd-analyze"):
        lacking("systemd", "systemd-analyze is not installed")
    for unit in ("athenad@.service", "athenad.service"):
        done = analyze("verify", PROJECT / "systemd" / unit)
        assert (done.returncode, done.stderr) == (0, "")
    assert analyze("security", "--offline=yes", "--threshold=20", PROJECT / "systemd/athenad@.service").returncode == 0


@pytest.mark.parametrize(("typed", "path"), [("Naps/", "Naps"), ("yes", "Later"), ("Off", None), ("never", None)])
def test_a_folder_to_put_mail_aside_in_can_be_typed_as_a_switch(loaded, typed, path):
    settings = loaded(f"{CLEAN}folders:\n  snooze: {typed}\n").settings
    assert (settings.aside.get("folders.snooze"), "folders.snooze" in settings.fixed) == (path, True)
