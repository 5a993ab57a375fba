"""What b06e148 left goes on working: a filed proposal, rules, a hold and unanswered cards."""

import sqlite3
from contextlib import closing

import pytest

from athenad.store import repair
from athenad.store.store import FILE_NAME, Store
from tests.support import released
from tests.support.owner import BILLS, TRAVEL

FILED_BY_THE_PROPOSAL = 153


@pytest.fixture
def story(owner, athena):
    """On Dovecot it is the very same server. On any other, the mail has moved as well."""
    return released.restore(athena, owner, store_format=5)


def tokens(cards):
    return {card.header("X-Athena-Token") for card in cards if card.kind != "status"}


def test_the_commands_say_what_they_said_before(athena):
    story = released.restore(athena, store_format=5)
    timeless = story["status"].keys() - {"filed_last_day", "unread_filed"}
    status, history, rules = athena.json("status"), athena.json("history"), athena.json("rules")
    assert {key: status[key] for key in timeless} == {key: story["status"][key] for key in timeless}
    assert [move | {"at": ""} for move in history] == [move | {"at": ""} for move in story["history"]]
    assert [rule for rule in rules if rule["kind"] != "proposal"] == story["rules"]


def test_only_a_proposal_that_was_not_undone_keeps_its_senders(athena):
    released.restore(athena, store_format=5)
    adopted = [rule["folder"] for rule in athena.json("rules") if rule["kind"] == "proposal"]
    assert sorted(adopted) == ["Bees", *["Newsletters"] * 3, "Night Sky Weekly", *["Parcel Post"] * 2]


def test_every_note_is_read_by_its_declaration(tmp_path):
    released.unpack(tmp_path, store_format=5)
    declared = released.declared_notes()
    with closing(Store(tmp_path / "state")) as store:
        assert repair.problems(store.db) == []
        for kind, key in store.db.read.rows("SELECT kind, key FROM notes"):
            assert store.notes.get(declared[kind].of(key) if key != "" else declared[kind]) is not None


def test_no_mail_moves_and_no_card_is_lost(owner, athena, story):
    mail, cards = owner.mail(), tokens(owner.cards())
    athena.run()
    outdated = owner.outdated("Athena/Actions")
    assert (owner.mail(), cards - tokens(owner.cards()), athena.warnings()) == (mail, tokens(outdated), [])
    for card in outdated:
        assert owner.cards(action=card.header("X-Athena-Action")), "it has a successor"


@pytest.mark.slow
def test_a_card_whose_link_could_add_a_recipient_is_replaced(owner, athena, story):
    message, untouched = story["mail"]["sure"], owner.card("inbox", story["mail"]["sure too"])
    with closing(sqlite3.connect(athena.config.state / FILE_NAME)) as store, store:
        store.execute("UPDATE messages SET subject = 'Trip&bcc=x@y.example' WHERE message_id = ?", [message])
    unsafe = owner.card("inbox", message)
    athena.run()
    assert tokens([owner.card("inbox", message)]) != tokens([unsafe]) == tokens(owner.outdated(unsafe.folder))
    assert tokens([untouched]) <= tokens(owner.cards())


@pytest.mark.slow
def test_stars_on_its_cards_are_answered(owner, athena, story):
    for action in ("file-sure", "file-older", "withdraw"):
        owner.star(owner.card(action=action))
    bills = len(owner.read(BILLS))
    athena.run()
    assert [owner.where(story["mail"][name]) for name in ("sure", "sure too")] == [[TRAVEL]] * 2
    assert len(owner.read(BILLS)) == bills - 7
    assert "hold" not in {rule["kind"] for rule in athena.json("rules")}


@pytest.mark.slow
def test_its_proposal_is_undone_whole(owner, athena, story):
    waiting = len(owner.read("INBOX"))
    owner.star(owner.card(action="undo", folder="INBOX"))
    athena.run()
    assert len(owner.read("INBOX")) == waiting + FILED_BY_THE_PROPOSAL + 1
    assert (owner.where(story["mail"]["followed"]), athena.json("rules")) == (["INBOX"], story["rules"])
    assert {"Bees", "Parcel Post", "Music"} & set(owner.folders()) == {"Bees"}
