"""What the first release left, in its store and on the server, goes on working."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from athenad.engine import state
from athenad.store import formats, repair
from athenad.store.store import FILE_NAME, Store
from tests.support import released
from tests.support.owner import BILLS, TRAVEL, WORK
from tests.support.sorting import do


@pytest.fixture
def story(owner, athena):
    """On Dovecot it is the very same server. On any other, the mail has moved as well."""
    story = released.restore(athena, owner)
    story["mail before"] = owner.mail()
    return story


def format_of(directory):
    with closing(sqlite3.connect(directory / FILE_NAME)) as store:
        return store.execute("PRAGMA user_version").fetchone()[0]


def after_the_star(story):
    return story["mail before"] | {story["mail"]["starred"]: [TRAVEL]}


def shown(owner):
    """Every card with its secret, but for the status and the actions that are new or say more now."""
    changed = ("propose", "file-sure", "set", "leave-out", "file-rest")
    cards = (card for card in owner.cards() if card.header("X-Athena-Action") not in changed)
    return {(card.folder, card.header("X-Athena-Token")) for card in cards if card.kind != "status"}


def test_the_commands_say_what_they_said_before(athena):
    story = released.restore(athena)
    timeless = story["status"].keys() - {"filed_last_day"}
    status, history = athena.json("status"), athena.json("history")
    assert {key: status[key] for key in timeless} == {key: story["status"][key] for key in timeless}
    assert [move | {"at": ""} for move in history] == [move | {"at": ""} for move in story["history"]]
    assert "sound: 152 messages" in athena.cli("verify")


def test_nothing_is_refiled_or_forgotten_and_the_star_is_answered(owner, athena, story):
    mail, cards_before = story["mail"], shown(owner)
    starred = owner.card("inbox", mail["starred"])
    athena.run()
    assert owner.mail() == after_the_star(story)
    assert cards_before - shown(owner) == {(starred.folder, starred.header("X-Athena-Token"))}
    assert len(shown(owner) - cards_before) == 1, "only the card of that move is new"
    status = athena.json("status")
    assert (status["paused"], status["corrected"], athena.warnings()) == ("You paused it.", 2, [])

    owner.star(owner.card(action="resume"))
    athena.days_later += 0.5
    athena.run()
    assert owner.mail() == after_the_star(story) | {mail["paused"]: [WORK]}
    dismissed = [mail["dismissed"], mail["misfiled but dismissed"], mail["dropped from a topic"]]
    assert [owner.cards(about=message) for message in dismissed] + [owner.cards(action="guide")] == [[]] * 4
    assert athena.learned()[WORK] == 22


@pytest.mark.slow
def test_tidy_mode_and_a_hold_work_on_what_the_first_release_left(owner, athena, story):
    dragged = owner.read(BILLS)[0]
    owner.drag(dragged, "INBOX")
    athena.configure(mode="tidy")
    athena.run()
    assert [rule["sender"] in dragged.mail["From"] for rule in athena.json("rules")] == [True]
    athena.cli("resume")
    waiting = story["mail"]["paused"]
    athena.run_after(days=2)
    assert owner.where(waiting) == ["INBOX"]
    owner.read_all()
    athena.run()
    athena.run_after(days=1.1)
    assert (owner.where(waiting), owner.where(dragged.mail["Message-ID"])) == ([WORK], ["INBOX"])


@pytest.mark.slow
def test_gestures_made_while_it_was_being_upgraded_count(owner, athena, story):
    mail = story["mail"]
    owner.drag(owner.card("inbox", mail["waiting"]), WORK)
    owner.drag(owner.card("filed", mail["guessed"]), "INBOX")
    owner.star(owner.card("misfiled", mail["misfiled"]))
    owner.star(owner.card("sent", mail["sent"]))
    owner.star(owner.card(action="resume"))
    owner.drag(owner.find(mail["corrected"]), "INBOX")
    owner.drag(next(item for item in owner.read(TRAVEL) if item.mail["X-Nameless"]), "INBOX")
    athena.run()
    moved = {"waiting": WORK, "guessed": "INBOX", "misfiled": BILLS, "sent": WORK, "paused": WORK, "corrected": "INBOX"}
    assert owner.mail() == after_the_star(story) | {mail[name]: [to] for name, to in moved.items()} | {None: ["INBOX"]}


@pytest.mark.slow
def test_old_moves_can_be_undone(owner, athena, story):
    athena.run()
    owner.star(owner.card(action="undo", folder="Archive/2019"))
    athena.run()
    assert (len(owner.read("Archive/2019")), "Archive/2019/New Candidate" in owner.folders()) == (36, False)
    unasked = [move["id"] for move in story["history"] if move["message_id"] in (story["mail"]["guessed"], "")]
    assert "Moved 2 messages back" in athena.cli("undo", *unasked)
    athena.cli("resume")
    athena.run()
    assert (owner.where(story["mail"]["guessed"]), owner.where(None)) == (["INBOX"], ["INBOX"])


@pytest.mark.slow
def test_the_discovery_is_finished(owner, athena, story):
    assert "Archive/Ride Cycling: 23 messages" in owner.card(action="file-rest").body()
    do(owner, athena, "next-topic"), do(owner, athena, "file-rest")
    assert (len(owner.read("Archive/Ride Cycling")), len(owner.read("Archive"))) == (23, 1)
    assert owner.where(story["mail"]["dropped from a topic"]) == ["Archive"]


@pytest.mark.slow
def test_a_dry_run_leaves_the_store_to_the_old_release(athena, story):
    assert f"move INBOX → {TRAVEL} (approved)" in athena.cli("run", "--dry-run")
    assert format_of(athena.config.state) == 1


def test_a_command_does_not_upgrade_the_store_beneath_an_old_daemon(athena, monkeypatch):
    monkeypatch.setattr(state, "UPGRADE_PATIENCE_SECONDS", 0)
    released.restore(athena)
    with state.locked(athena.config.state), pytest.raises(state.Busy, match=r"older athenad .* Restart it"):
        athena.cli("status")
    assert format_of(athena.config.state) == 1


KILLED_AT_A_STATEMENT = """
import itertools, os, signal, sys
from pathlib import Path
from athenad.store.database import Database

for fatal in itertools.count(1, 7):
    if os.fork() == 0:
        db, statements = Database(Path(sys.argv[1])), itertools.count()
        db.connection.set_trace_callback(lambda _: next(statements) == fatal and os.kill(os.getpid(), signal.SIGKILL))
        db.upgrade()
        os._exit(0)
    if os.wait()[1] != signal.SIGKILL:
        sys.exit(print(fatal))
"""


def contents(directory):
    with closing(Store(directory)) as store:
        assert repair.problems(store.db) == []
        store.db.run("UPDATE folders SET gone_since = 1 WHERE gone_since")  # the second of the upgrade
        store.db.run("UPDATE messages SET read_at = 1 WHERE read_at")  # likewise
        return list(store.db.connection.iterdump())


def test_an_upgrade_that_is_killed_again_and_again_ends_like_any_other(tmp_path):
    for name in ("killed", "spared"):
        released.unpack(tmp_path / name)
    command = [sys.executable, "-c", KILLED_AT_A_STATEMENT, tmp_path / "killed/state" / FILE_NAME]
    assert int(subprocess.run(command, capture_output=True, check=True).stdout) > 40, "statements"
    assert format_of(tmp_path / "killed/state") == formats.CURRENT
    assert contents(tmp_path / "killed/state") == contents(tmp_path / "spared/state")


def test_an_old_store_that_is_damaged_is_repaired_and_upgraded(athena):
    story = released.restore(athena)
    with closing(sqlite3.connect(athena.config.state / FILE_NAME)) as store:
        (page,) = store.execute("SELECT rootpage FROM sqlite_master WHERE name = 'cards'").fetchone()
    with (athena.config.state / FILE_NAME).open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    assert "the old file is kept" in athena.cli("rebuild")
    assert (len(athena.json("history")), athena.json("status")["paused"]) == (len(story["history"]), "You paused it.")


RARER_NOTES = {
    "sync": [5, 9],
    "downloaded": [20_000, 123],
    "disappeared": 60,
    "loss_accepted": True,
    "inbox_is_root": True,
    "resumed": {"at": 1.5, "waiting": 3},
    "disconnected:3": [[9, 8], 2],
    "check:5": {"done": 1000, "found": 2},
    "empty_since": {"Athena/Inbox/Work": 7.5, "Gone": 1},
    "warning:folder:3": "Cannot read Archive",
    "warning:folder:999": "Cannot read a folder that is long gone",
    "warning:move:A:B": "Refused",
    "warning:uidplus": "No UIDPLUS",
}


def test_every_old_note_is_read_by_its_declaration(tmp_path):
    released.unpack(tmp_path)
    with closing(sqlite3.connect(tmp_path / "state" / FILE_NAME)) as old, old:
        old.executemany("INSERT INTO notes VALUES (?, ?)", [(k, json.dumps(v)) for k, v in RARER_NOTES.items()])
    with closing(Store(tmp_path / "state")) as store:
        rows = store.db.read.rows("SELECT kind, key, owner FROM notes")
        declared = released.declared_notes()
        assert len({kind for kind, _, _ in rows}) == 25
        for kind, key, owner in rows:
            note = declared[kind].of(key) if key != "" else declared[kind]
            assert (store.notes.get(note) is not None, note.owner) == (True, owner)
        assert [(cause.folder, cause.path) for cause in store.warnings.all()] == [(3, ""), (None, "A:B"), (None, "")]
        ownerless = store.db.read.column("SELECT key FROM dismissals WHERE message IS NULL AND folder IS NULL")
        assert ownerless == ["guide:0"]
