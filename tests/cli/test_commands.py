"""The commands, on one real server."""

import os
import re
import subprocess
from collections import Counter

import pytest

from athenad.domain.errors import AthenaError
from athenad.store.store import Store
from tests.support.athena import COMMAND
from tests.support.owner import BILLS, TRAVEL, WORK, letter

WRITES = rb"^(APPEND|CREATE|DELETE|RENAME|SUBSCRIBE|SELECT|UID (STORE|MOVE|COPY|EXPUNGE))"


def test_a_dry_run_prints_the_plan_and_changes_nothing(owner, proxy, moving):
    bill = owner.receive(BILLS)
    proxy.commands.clear()
    assert f"move INBOX → {BILLS} (filed)" in moving.cli("run", "--dry-run")
    assert (proxy.sent(WRITES), moving.json("history")) == ([], [])
    moving.run()
    assert owner.where(bill) == [BILLS]


@pytest.mark.slow
def test_a_first_dry_run_counts_the_cards_that_a_run_then_writes(owner, proxy, athena):
    owner.fill_usual()
    owner.fill(WORK, BILLS, 1), owner.receive(TRAVEL)
    said = athena.cli("run", "--dry-run")
    assert (proxy.sent(WRITES), athena.config.state.exists()) == ([], False)
    athena.run()
    written = Counter(card.folder for card in owner.cards())
    assert {home: int(number) for number, home in re.findall(r"write (\d+) cards? in (.*)", said)} == written
    assert (written["Athena/Misfiled"], said.count("tag athena-travel: ")) == (1, 1)


def test_a_dry_run_prints_the_move_of_uncertain_mail_that_has_become_sure(owner, moving):
    owner.receive("Garden")
    moving.run()
    owner.fill("Garden")
    assert "move Uncategorized → Garden (filed)" in moving.cli("run", "--dry-run")


def test_check_says_which_folders_are_learned_and_why_not(owner, athena):
    for path in (BILLS, "Papierkorb", "Private/Diary", "Misc", "Archive/2019"):
        owner.fill(path, BILLS, 1)
    athena.configure(folders={"exclude": ["private", "Tpyo"], "archives": "Misc"})
    said = athena.cli("check")
    lines = {line.split()[0]: line.strip() for line in said.splitlines() if line.strip()}
    assert lines[BILLS].endswith("yes")
    assert lines["Papierkorb"].endswith("no: deleted mail")
    assert lines["Private/Diary"].endswith("no: listed in folders.exclude")
    assert lines["Misc"].endswith("catch-all archive") and lines["Archive/2019"].endswith("catch-all archive")
    assert "'Tpyo', which matches no folder" in said


def test_explain_takes_a_file_on_standard_input(tagging):
    report = tagging.json("explain", stdin=letter(TRAVEL))
    assert (len(report["folders"]), report["folders"][0]["folder"], report["sure"]) == (3, TRAVEL, True)
    assert any("from this sender went to Travel" in line for line in report["evidence"])


def test_undoing_the_last_day_leaves_what_was_confirmed(owner, moving):
    confirmed, other = owner.receive(BILLS), owner.receive(BILLS)
    moving.run()
    owner.star(owner.card("filed", confirmed))
    moving.run()
    moving.cli("undo", "--since", "1d")
    assert (owner.where(confirmed), owner.where(other)) == ([BILLS], ["INBOX"])


@pytest.mark.slow
def test_the_configuration_may_come_first_and_the_locale_be_ascii(owner, athena):
    owner.fill("Privé", BILLS, 1)
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run([*COMMAND, "-c", athena.path, "check"], env=ascii_only, capture_output=True, check=True)
    assert rb"Priv\xe9" in done.stdout


@pytest.mark.parametrize("command", ["--help", "status"])
def test_the_quick_commands_load_no_numpy(tmp_path, command):
    (tmp_path / "athenad.yaml").write_text("{account: {host: localhost, user: me}, state_dir: state}")
    Store(tmp_path / "state").close()
    traced = [COMMAND[0], "-X", "importtime", *COMMAND[1:], "-c", tmp_path / "athenad.yaml", command]
    imported = set(re.findall(r"\| +(\w+)", subprocess.run(traced, capture_output=True, text=True, check=True).stderr))
    assert "typer" in imported and imported.isdisjoint({"numpy", "scipy"})


@pytest.mark.parametrize(
    "command",
    [
        "status",
        "status --check",
        "history",
        "rules",
        "explain x",
        "misfiled",
        "tags",
        "evaluate",
        "verify",
        "undo",
        "resume",
        "rebuild",
        "backup x",
    ],
)
def test_without_a_store_none_is_made_and_it_says_where_it_looked(athena, command):
    with pytest.raises(AthenaError, match=re.escape(f"There is no store in {athena.config.state}.")):
        athena.cli(*command.split())
    assert str(athena.config.state) in athena.cli("check")
    assert not athena.config.state.exists()


def test_a_stray_empty_store_is_not_called_well(athena):
    Store(athena.config.state).close()
    said = athena.cli("status")
    assert f"the store in {athena.config.state} is empty" in said and "all is well" not in said


@pytest.mark.parametrize(("typed", "offered"), [("res", ["resume", "restore"]), ("status --ch", ["--check"])])
def test_a_shell_completes_commands_and_flags(typed, offered):
    asking = {
        "_ATHENAD_COMPLETE": "complete_bash",
        "COMP_WORDS": f"athenad {typed}",
        "COMP_CWORD": str(len(typed.split())),
    }
    assert subprocess.run(COMMAND, env=os.environ | asking, capture_output=True, text=True).stdout.split() == offered
