"""A damaged, newer or full store says so, and loses nothing."""

import resource
import sqlite3
from contextlib import closing

import pytest

from athenad.domain.errors import AthenaError, NeedsOwner
from athenad.store import repair
from athenad.store.store import FILE_NAME, SNAPSHOT_NAME, Store
from tests.support.athena import Athena
from tests.support.owner import BILLS, TRAVEL, WORK


def test_a_newer_store_is_left_untouched(tmp_path):
    with closing(Store(tmp_path)) as store:
        store.db.run("PRAGMA user_version = 99")
    before = (tmp_path / FILE_NAME).read_bytes()
    for attempt in (Store, repair.repair):
        with pytest.raises(NeedsOwner, match=r"newer athenad.*upgrade"):
            attempt(tmp_path)
    assert (tmp_path / FILE_NAME).read_bytes() == before


@pytest.mark.rotate("table")
@pytest.mark.parametrize("table", [None, "features", "places", "messages", "folders"])
@pytest.mark.slow
def test_rebuild_keeps_corrections_dismissals_and_the_journal(owner, moving, table):
    corrected, dismissed = owner.receive(BILLS), owner.receive("stranger")
    moving.run()
    owner.drag(owner.find(corrected), WORK)
    owner.purge(owner.card("inbox", dismissed))
    moving.run()
    where, moves = owner.mail(), [move["id"] for move in moving.json("history")]
    if table:
        with closing(sqlite3.connect(moving.config.state / FILE_NAME)) as store:
            (page,) = store.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [table]).fetchone()
        with (moving.config.state / FILE_NAME).open("r+b") as file:
            file.seek((page - 1) * 4096)
            file.write(b"\xff" * 4096)
        with pytest.raises(AthenaError, match="athenad rebuild"):
            moving.cli("verify")
    moving.cli("rebuild")
    moving.run()
    assert "sound" in moving.cli("verify")
    assert (moving.learned(), owner.mail()) == ({BILLS: 14, WORK: 15, TRAVEL: 14}, where)
    assert [move["id"] for move in moving.json("history")] == moves
    assert {move["message_id"] for move in moving.json("history")} <= {corrected, dismissed, ""}
    assert table == "messages" or owner.cards("inbox", dismissed) == []


@pytest.mark.slow
def test_a_store_that_is_not_a_database_is_set_aside(owner, moving):
    (moving.config.state / FILE_NAME).write_bytes(b"not a database" * 1000)
    (moving.config.state / SNAPSHOT_NAME).write_bytes(b"nor a model")
    done = moving.process("run", "--once")
    assert (done.returncode, "Run `athenad rebuild`" in done.stderr) == (78, True)
    assert "the old file is kept" in moving.cli("rebuild")
    moving.run()
    assert sum(moving.learned().values()) == 42


def test_an_old_snapshot_catches_up(owner, tagging):
    tagging.cli("rebuild")
    owner.drag(owner.read(BILLS)[0], WORK)
    owner.fill("Family", count=2)
    tagging.run()
    assert tagging.learned() == {BILLS: 13, WORK: 15, TRAVEL: 14, "Family": 2}


@pytest.mark.slow
def test_a_full_disk_is_one_clear_line(owner, moving):
    mail = owner.fill("INBOX", BILLS, 30, flags=())
    done = moving.process(
        "run", "--once", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))
    )
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert "the disk is full" in done.stderr
    moving.run()
    where = owner.mail()
    assert [where[message] for message in mail] == [[BILLS]] * 30


def test_the_configuration_points_at_another_account(tagging):
    tagging.configure(account={"user": "someone-else"})
    with pytest.raises(NeedsOwner, match=r"not of someone-else .* another state_dir"):
        tagging.run()


def test_an_old_sqlite_is_refused_by_name_before_anything_is_made(tmp_path, monkeypatch):
    monkeypatch.setattr("sqlite3.sqlite_version_info", (3, 33, 0))
    monkeypatch.setattr("sqlite3.sqlite_version", "3.33.0")
    with pytest.raises(NeedsOwner, match=r"has SQLite 3\.33\.0, and athenad needs 3\.34 or later"):
        Store(tmp_path / "state")
    assert list(tmp_path.iterdir()) == []


def test_a_store_without_cards_or_without_mail_is_sound(owner, account, athena, tmp_path):
    owner.fill(BILLS, count=2)
    with athena.cycle() as cycle:
        cycle.read_everything()
    without_mail = Athena(account.sibling(), tmp_path / "other")
    without_mail.run()
    assert all("sound" in one.cli("verify") for one in (athena, without_mail))
