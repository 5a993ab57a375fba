"""backup and restore, and what root leaves in the state directory."""

import os
import shutil
import sqlite3
import stat
from contextlib import closing

import pytest

from athenad import private_files
from athenad.domain.errors import AthenaError
from athenad.store.database import Database
from athenad.store.store import FILE_NAME, Store
from tests.support.athena import Athena, wait_for
from tests.support.letters import after_a_pass
from tests.support.owner import BILLS, TRAVEL, WORK
from tests.support.proxy import Fault

UNITS_USER = (61234, 61235)
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")


@pytest.fixture
def saved(tmp_path):
    (tmp_path / "backups").mkdir(mode=0o755)
    return tmp_path / "backups/what?#100%.sqlite3"


def test_a_backup_brings_back_a_lost_store(owner, moving, saved):
    assert after_a_pass(owner, moving, owner.receive(BILLS)) == [BILLS]
    history, mode = moving.json("history"), saved.parent.stat().st_mode
    (link := moving.directory / "link").symlink_to(saved)
    for path in (link, saved, link):
        moving.cli("backup", path)
    assert link.is_symlink()
    assert (list(saved.parent.iterdir()), stat.S_IMODE(saved.stat().st_mode)) == ([saved], 0o600)
    shutil.rmtree(moving.config.state)
    moving.cli("restore", saved)
    assert (moving.json("history"), list(saved.parent.iterdir()), saved.parent.stat().st_mode) == (
        history,
        [saved],
        mode,
    )
    assert after_a_pass(owner, moving, owner.receive(WORK)) == [WORK]
    assert "sound" in moving.cli("verify")


@pytest.mark.slow
def test_beside_a_daemon_a_backup_works_and_a_restore_is_refused(owner, moving, saved):
    with moving.daemon():
        bill = owner.receive(BILLS)
        wait_for(lambda: owner.cards("filed", bill))
        moving.cli("backup", saved)
        with pytest.raises(AthenaError, match="Stop it first"):
            moving.cli("restore", saved)
    assert "kept as athenad.sqlite3.replaced-" in moving.cli("restore", saved)
    assert "Moved 1 message back" in moving.cli("undo")
    assert owner.where(bill) == ["INBOX"]


@pytest.mark.slow
def test_mail_that_was_taken_back_while_it_was_down_stays_though_no_card_tells(owner, moving, saved):
    moving.configure(layout="compact", cards_per_view=0)
    after_a_pass(owner, moving, owner.receive(BILLS))
    moving.cli("backup", saved)
    cards, bill = {card.raw for card in owner.cards()}, owner.receive(BILLS)
    assert (after_a_pass(owner, moving, bill), {card.raw for card in owner.cards()}) == ([BILLS], cards)
    owner.drag(owner.find(bill), "INBOX")
    arrived = int(moving.clock())
    wait_for(lambda: moving.clock() >= arrived + 1)  # a server notes whole seconds
    moving.cli("restore", saved)
    assert after_a_pass(owner, moving, bill, owner.receive(TRAVEL)) == ["INBOX", TRAVEL]


@pytest.mark.slow
def test_moves_that_were_only_planned_at_the_backup_are_not_made_after_a_restore(owner, proxy, tagging, saved):
    bill = owner.receive(BILLS)
    tagging.run()
    proxy.fail(b"UID MOVE", Fault("refuse"), times=99)
    with pytest.raises(AthenaError, match="tried again"):
        tagging.cli("file-sure", "--yes")
    tagging.cli("backup", saved)
    proxy.on_command = lambda command: None
    tagging.cli("restore", saved)
    assert after_a_pass(owner, tagging, bill) == ["INBOX"]


def cut_short(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def scribble_on(path):
    content = path.read_bytes()
    path.write_bytes(content[:-20_000] + b"\xff" * 20_000)


def change(path, sql):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(sql)


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (cut_short, "is damaged"),
        (scribble_on, "is damaged"),
        (lambda path: path.write_bytes(b""), "no backup"),
        (lambda path: path.write_text("account:\n" * 100), "no backup"),
        (lambda path: change(path, "PRAGMA user_version = 99"), "newer athenad"),
        (
            lambda path: change(path, "UPDATE notes SET value = replace(value, '127.0.0.1', 'b.example')"),
            "at b.example",
        ),
    ],
    ids=["cut short", "scribbled on", "empty", "text", "newer", "another account's"],
)
def test_a_bad_backup_changes_nothing(tagging, saved, spoil, said):
    tagging.cli("backup", saved)
    spoil(saved)
    before = {path: path.read_bytes() for path in tagging.config.state.iterdir()}
    with pytest.raises(AthenaError, match=said):
        tagging.cli("restore", saved)
    assert {path: path.read_bytes() for path in tagging.config.state.iterdir()} == before


def test_a_backup_replaces_no_other_file_and_a_damaged_store_no_backup(tagging, saved):
    store = tagging.config.state / FILE_NAME
    for path in (tagging.path, store, saved.parent, saved / "nowhere"):
        with pytest.raises(AthenaError, match=r"Choose another|Name a new file|Make it first"):
            tagging.cli("backup", path)
    tagging.cli("backup", saved)
    sound = saved.read_bytes()
    for spoil in (lambda path: change(path, "DELETE FROM features"), scribble_on, lambda path: path.write_bytes(b"")):
        spoil(store)
        with pytest.raises(AthenaError, match=r"is damaged|is empty"):
            tagging.cli("backup", saved)
    Store(tagging.config.state).close()
    with pytest.raises(AthenaError, match="is a backup of"):
        tagging.cli("backup", saved)
    assert (saved.read_bytes(), list(saved.parent.iterdir())) == (sound, [saved])
    tagging.cli("restore", saved)
    assert "sound" in tagging.cli("verify")


def test_another_accounts_store_or_backup_is_not_replaced(tagging, account, saved, tmp_path):
    other = Athena(account.sibling(), tmp_path / "other")
    other.run()
    other.cli("backup", saved)
    for path in (saved, other.config.state / FILE_NAME):
        with pytest.raises(AthenaError, match="Name a new file"):
            tagging.cli("backup", path)
    other.configure(state_dir=str(tagging.config.state))
    with pytest.raises(AthenaError, match="holds the state of"):
        other.cli("restore", saved)


def test_a_backup_does_not_upgrade_and_an_old_one_is_upgraded_by_its_restore(athena, saved):
    with closing(Database(athena.config.state / FILE_NAME)) as old:
        old.upgrade(to=5)
        athena.cli("backup", saved)
        with pytest.raises(FileNotFoundError):
            athena.cli("restore", "a typo")
        assert old.format == 5
    athena.cli("restore", saved)
    assert "sound" in athena.cli("verify")


def owners(directory):
    return {(path.lstat().st_uid, path.lstat().st_gid) for path in directory.iterdir()}


@as_root
@pytest.mark.slow
def test_what_root_makes_or_has_copied_there_belongs_to_the_directorys_owner(tagging, saved):
    directory = tagging.config.state
    os.chown(directory, *UNITS_USER)
    tagging.cli("status")
    assert owners(directory) == {UNITS_USER}
    tagging.cli("backup", saved)
    for command in (["rebuild"], ["restore", saved]):
        scribble_on(directory / FILE_NAME)
        (directory / "lock").unlink()
        tagging.cli(*command)
        assert owners(directory) == {UNITS_USER}
    with tagging.daemon():
        assert owners(directory) == {UNITS_USER}
    assert saved.stat().st_uid == 0


@as_root
def test_root_gives_away_nothing_that_is_only_linked_there(tmp_path):
    directory, roots = tmp_path / "state", tmp_path / "secret"
    directory.mkdir(), roots.write_text("secret"), os.chown(directory, *UNITS_USER)
    (directory / "soft").symlink_to(roots), (directory / "hard").hardlink_to(roots)
    for name in ("soft", "hard"):
        private_files.hand_over(directory / name)
    for name in ("soft", "hard"):
        private_files.write_anew(directory / name).close()
    assert (roots.stat().st_uid, roots.read_text()) == (0, "secret")
