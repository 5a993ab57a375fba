"""Commands and settings, on one real server."""

import json
import os
import stat
import subprocess

import pexpect
import pytest

from tests.support.athena import COMMAND
from tests.support.owner import BILLS, SEEN, TRAVEL, WORK, letter
from tests.support.servers import PASSWORD

WRITES = rb"^(APPEND|CREATE|DELETE|RENAME|SUBSCRIBE|SELECT|UID (STORE|MOVE|COPY|EXPUNGE))"


def test_a_dry_run_prints_the_plan_and_changes_nothing(owner, proxy, moving):
    bill = owner.receive(BILLS)
    proxy.commands.clear()
    assert f"move INBOX → {BILLS} (filed)" in moving.cli("run", "--dry-run")
    assert (proxy.sent(WRITES), moving.json("history")) == ([], [])
    moving.run()
    assert owner.where(bill) == [BILLS]


def test_check_says_which_folders_are_learned_and_why_not(owner, athena):
    for path in (BILLS, "Papierkorb", "Private/Diary", "Misc", "Archive/2019"):
        owner.fill(path, BILLS, 1)
    athena.configure(folders={"exclude": ["private", "Tpyo"], "archives": "Misc"})
    lines = {line.split()[0]: line.strip() for line in athena.cli("check").splitlines() if line.strip()}
    assert lines[BILLS].endswith("yes")
    assert lines["Papierkorb"].endswith("no: deleted mail")
    assert lines["Private/Diary"].endswith("no: listed in folders.exclude")
    assert lines["Misc"].endswith("catch-all archive") and lines["Archive/2019"].endswith("catch-all archive")
    assert "'Tpyo', which matches no folder" in lines["Warning:"]


def test_explain_takes_a_file_on_standard_input(tagging):
    report = tagging.json("explain", stdin=letter(TRAVEL))
    assert (len(report["folders"]), report["folders"][0]["folder"], report["sure"]) == (3, TRAVEL, True)
    assert any("from this sender went to Travel" in line for line in report["evidence"])


def test_some_mail_always_stays_and_another_folder_can_be_watched(owner, athena):
    owner.fill_usual()
    owner.create("Incoming")
    stay = {"senders": ["Blueair.example", "*@harbour.example", "trips@rail.example"], "lists": ["news.example"]}
    athena.configure(mode="move", stay_in_inbox=stay, folders={"watch": ["Incoming"], "uncategorized": "INBOX"})
    athena.run()
    staying = [*owner.fill("INBOX", TRAVEL, 6, ()), owner.receive("stranger")]
    staying += owner.put("INBOX", [b"List-Id: News <news.example>\r\n" + letter(BILLS)], ())
    (watched,) = owner.fill("Incoming", WORK, 1, ())
    athena.run()
    where = owner.mail()
    assert ([where[message] for message in staying], where[watched]) == ([["INBOX"]] * 8, [WORK])


def test_a_guess_is_learned_only_days_after_it_was_read_and_is_never_counted_right(owner, moving):
    read, _ = owner.receive(BILLS), owner.receive(BILLS)
    moving.run()
    owner.flag(owner.find(read), SEEN)
    for moving.days_later, learned in ((0, 14), (2, 14), (4, 15), (30, 15)):
        moving.run()
        assert moving.learned()[BILLS] == learned
    assert moving.json("status")["confirmed"] == 0


def test_tidying_a_guess_away_is_no_correction(owner, moving):
    mail = {folder: owner.receive(BILLS) for folder in ("Trash", "Junk", "Archive")}
    moving.run()
    for folder, message in mail.items():
        owner.drag(owner.find(message), folder)
    moving.run()
    assert (moving.json("status")["corrected"], moving.learned()) == (0, {BILLS: 14, WORK: 14, TRAVEL: 14})


def test_undoing_the_last_day_leaves_what_was_confirmed(owner, moving):
    confirmed, other = owner.receive(BILLS), owner.receive(BILLS)
    moving.run()
    owner.star(owner.card("filed", confirmed))
    moving.run()
    moving.cli("undo", "--since", "1d")
    assert (owner.where(confirmed), owner.where(other)) == ([BILLS], ["INBOX"])


def test_the_configuration_may_come_first_and_the_locale_be_ascii(owner, athena):
    owner.fill("Privé", BILLS, 1)
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run([*COMMAND, "-c", athena.path, "check"], env=ascii_only, capture_output=True, check=True)
    assert rb"Priv\xe9" in done.stdout


@pytest.mark.on("dovecot")
def test_keywords_are_capped(owner, tagging):
    owner.receive("stranger", [b"mine%d" % number for number in range(20)])
    bill = owner.receive(BILLS)
    tagging.run()
    assert owner.find(bill).tags == ["athena-suggested"]


def test_views_are_capped_and_an_empty_subfolder_goes_after_some_days(owner, tagging):
    tagging.configure(cards_per_view=2)
    mail = owner.put("INBOX", [letter(TRAVEL, owner.rng, days) for days in (1, 3, 2)])
    tagging.run()
    assert {card.header("X-Athena-Original") for card in owner.cards("inbox")} == {mail[0], mail[2]}
    for item in owner.read("INBOX"):
        owner.drag(item, TRAVEL)
    for tagging.days_later, exists in ((0, True), (4, False)):
        tagging.run()
        assert ("Athena/Inbox/Travel" in owner.folders() + owner.folders(subscribed=True)) is exists
    assert "Athena/Inbox" in owner.folders()


def test_forged_cards_do_nothing(owner, moving):
    bill = owner.receive(BILLS, [SEEN])
    moving.run()
    genuine = owner.card("inbox", bill).raw
    forged = [
        b"Received: by mx.example\r\n" + genuine,
        genuine.replace(b"Subject: ", b"Subject: Altered "),
        genuine.replace(b"X-Athena-Token: ", b"X-Athena-Token: 0").replace(b"Subject: ", b"Subject: Other "),
    ]
    owner.put("INBOX", forged, [b"\\Flagged"])
    owner.put(WORK, forged[1:2])
    moving.run()
    assert (owner.where(bill), moving.learned()[WORK]) == (["INBOX"], 14)
    moving.cli("cleanup")
    assert ([item.raw for item in owner.read("INBOX")[1:]], len(owner.read(WORK))) == (forged, 15)


def test_cards_of_a_lost_store_are_inert_until_cleanup(owner, tagging):
    bill = owner.receive(BILLS)
    tagging.run()
    old = owner.card("inbox", bill)
    tagging.configure(state_dir="other")
    owner.star(old)
    tagging.run()
    assert (owner.where(bill), len(owner.cards("inbox", bill))) == (["INBOX"], 2)
    tagging.cli("cleanup")
    assert owner.cards(under="") == []


def test_renaming_a_view_files_nothing_and_an_older_athena_folder_keeps_its_mail(owner, athena):
    owner.fill_usual()
    (theirs,) = owner.fill("Athena", "Family", 1)
    bill = owner.receive(BILLS)
    athena.run()
    owner.rename(f"Athena/Inbox/{BILLS}", "Oops")
    athena.run()
    assert (owner.where(bill), owner.where(theirs), owner.read("Oops")) == (["INBOX"], ["Athena"], [])


@pytest.mark.on("dovecot-dot-tls")
def test_init_without_prompts_sets_everything_up(owner, account, tmp_path):
    def init(password):
        command = [*COMMAND, "init", account.user, "--host", f"imaps://127.0.0.1:{account.port}", "--install"]
        return subprocess.run([*command, "--ca-file", account.ca_file], input=password, **options)

    owner.fill_usual()
    environment = {key: value for key, value in os.environ.items() if not key.startswith("XDG_")}
    options = {"env": environment | {"HOME": str(tmp_path)}, "capture_output": True, "text": True}
    assert "refused the login" in init("wrong\n").stderr
    assert list((tmp_path / ".config/athenad").iterdir()) == []
    assert "its first choice was right for" in init(f"{PASSWORD}\n").stdout
    assert stat.S_IMODE((tmp_path / ".config/athenad/athenad.password").stat().st_mode) == 0o600
    assert PASSWORD not in (tmp_path / ".config/athenad/athenad.yaml").read_text()
    assert "-m athenad run -c" in (tmp_path / ".config/systemd/user/athenad.service").read_text()
    assert json.loads(subprocess.run([*COMMAND, "status", "--json"], **options).stdout)["learned_messages"] == 42
    assert owner.cards() == []


def test_init_asks_again_after_a_mistake(owner, account, tmp_path):
    owner.fill_usual()
    environment = {key: value for key, value in os.environ.items() if not key.startswith("XDG_")}
    command = [*COMMAND[1:], "init", "--user", account.user, "--security", "none", "--host", "127.0.0.1"]
    init = pexpect.spawn(COMMAND[0], [*command, "--port", str(account.port)], env=environment | {"HOME": str(tmp_path)})
    for prompt, answer in (("Password:", "wrong"), ("Try again?", "y"), ("Password:", PASSWORD), ("unit for it?", "n")):
        init.expect_exact(prompt)
        init.sendline(answer)
    assert b"ExecStart=" in init.read()
    assert (tmp_path / ".config/athenad/athenad.password").read_text() == f"{PASSWORD}\n"


def test_the_demo_files_reports_and_discovers(tmp_path):
    said = subprocess.run([*COMMAND, "demo"], cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    for expected in (
        "→ Finance/Bills",
        "→ Uncategorized",
        "Mail that looks misfiled",
        "Athena/Topics/",
        "Athena/Filed",
    ):
        assert expected in said
