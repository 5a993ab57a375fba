"""Servers that hold back: by a quota, by rights, by their storage, or by what they do to names and cards."""

import re

import pytest

from tests.support.owner import BILLS, SEEN, TRAVEL, letter
from tests.support.proxy import Fault
from tests.support.sorting import discover, do


def free_kilobytes(owner):
    _, (quota,) = owner.imap.get_quota_root("INBOX")
    return quota.limit - quota.usage


def bulky(kilobytes):
    return letter("Family") + b"padding\r\n" * (kilobytes * 1024 // 9)


@pytest.mark.on("dovecot-quota")
def test_cards_leave_room_for_real_mail_and_give_it_back(owner, tagging):
    owner.fill("INBOX", BILLS, 100)
    tagging.run()
    shown = len(owner.cards())
    assert 0 < len(owner.cards("inbox")) < 100 and free_kilobytes(owner) > 200
    assert "quota leaves little room" in owner.card("status").body()

    owner.put("Trash", [bulky(free_kilobytes(owner) - 25)])
    tagging.run()
    assert len(owner.cards()) < shown and free_kilobytes(owner) >= 40

    for item in owner.read("Trash") + owner.read("INBOX")[2:]:
        owner.purge(item)
    tagging.run()
    assert (len(owner.cards("inbox")), tagging.warnings()) == (2, [])


@pytest.mark.on("dovecot-quota")
def test_not_even_the_status_card_takes_the_last_of_a_quota(owner, athena):
    owner.fill_usual()
    owner.put("Trash", [bulky(free_kilobytes(owner) - 8)])
    athena.run()
    assert (owner.cards(), "quota" in athena.warnings()[0]) == ([], True)


@pytest.mark.on("dovecot-quota")
def test_where_nothing_can_be_purged_old_status_cards_do_not_eat_the_reserve(owner, proxy, tagging):
    proxy.on_reply = lambda reply: reply.replace(b" UIDPLUS", b"")
    owner.put("Trash", [bulky(free_kilobytes(owner) - 45)])
    for _ in range(6):
        tagging.run_after(days=1)
    assert free_kilobytes(owner) > 33


def test_the_old_status_card_stays_if_the_new_one_is_refused(owner, proxy, tagging):
    old = owner.card("status")
    proxy.fail(b"APPEND", Fault("refuse", answer=b"NO [OVERQUOTA] Quota exceeded"), times=999)
    tagging.run_after(days=1)
    assert owner.card("status").uid == old.uid
    assert "quota" in tagging.warnings()[0]


@pytest.mark.on("dovecot-acl-no-move")
@pytest.mark.parametrize("rights", ["lrwsipka", "lrwstipka"])
def test_without_move_or_the_right_to_delete_nothing_is_copied(owner, moving, rights):
    new = [owner.receive(BILLS), owner.receive(TRAVEL), owner.receive("stranger")]
    owner.imap._imap.setacl("INBOX", "owner", rights)
    moving.run()
    moving.run()
    assert [owner.where(message) for message in new] == [["INBOX"]] * 3
    assert [move for move in moving.json("history") if move["state"] == "done"] == []
    (warning,) = moving.warnings()
    assert "delete from INBOX" in warning
    owner.imap._imap.setacl("INBOX", "owner", "lrwsteipka")
    moving.run()
    assert ([owner.where(message) for message in new], moving.warnings()) == (
        [[BILLS], [TRAVEL], ["Uncategorized"]],
        [],
    )


@pytest.mark.slow
@pytest.mark.on("dovecot-no-move")
def test_a_server_that_only_pretends_to_delete_gets_one_copy_and_no_more(owner, proxy, moving):
    proxy.on_command = lambda command: b"NOOP\r\n" if "INBOX" in proxy.open_folder and b"Deleted" in command else None
    bill = owner.receive(BILLS)
    moving.run()
    trip = owner.receive(TRAVEL)
    moving.run()
    assert (owner.where(trip), len(moving.warnings())) == (["INBOX"], 1)
    assert [move for move in moving.json("history") if move["state"] == "done"] == []
    proxy.on_command = lambda command: None
    moving.run()
    assert (owner.where(bill), owner.where(trip), moving.warnings()) == ([BILLS], [TRAVEL], [])


@pytest.mark.on("dovecot-mbox")
@pytest.mark.parametrize("left_by_the_first_release", [[], ["Athena"]])
def test_mbox_storage(owner, athena, pile, left_by_the_first_release, caplog):
    owner.fill_usual()
    for path in left_by_the_first_release:
        owner.create(path)
    bill = owner.receive(BILLS)
    homes = discover(owner, athena, pile, digests=1)
    owner.star(owner.card("inbox", bill))
    do(owner, athena, "file-rest")
    (home,) = homes.values()
    assert (owner.where(bill), len(owner.read(home.removeprefix("Athena/Topics/"))) > 10) == ([BILLS], True)
    assert (len(owner.cards(action="check-folder")) >= 3, "refused" in caplog.text) == (True, False)
    athena.cli("cleanup")
    assert [name for *_, name in owner.imap.list_folders() if "Athena" in name] == []


@pytest.mark.slow
@pytest.mark.on("pymap", "dovecot", "dovecot-prefix", "courier")
@pytest.mark.parametrize("names", [("AC∕DC", "AC_DC"), ("A\u00a0B", "A B")])
def test_folders_whose_names_look_alike(owner, athena, names):
    owner.fill_usual()
    new = {}
    for name, theme in zip(names, ("Garden", "Choir"), strict=True):
        owner.fill(name, theme)
        new[name] = owner.receive(theme)
    athena.run()
    cards = [(card.folder, card.uid) for card in owner.cards("inbox")]
    athena.run()
    assert [(card.folder, card.uid) for card in owner.cards("inbox")] == cards
    assert (len(owner.read("INBOX")), athena.warnings()) == (2, [])
    for message in new.values():
        owner.star(owner.card("inbox", message))
    athena.run()
    assert {name: owner.where(message) for name, message in new.items()} == {name: [name] for name in names}


def test_a_server_that_changes_the_name_of_a_view_gets_no_card_there(owner, proxy, tagging):
    proxy.on_command = lambda command: command.replace(b"Inbox/Travel", b"Inbox/Finance/Bills")
    trip = owner.receive(TRAVEL)
    tagging.run()
    assert (owner.where(trip), owner.cards("inbox")) == (["INBOX"], [])
    assert "under another name" in tagging.warnings()[0]


@pytest.mark.on("dovecot-prefix")
def test_a_root_that_the_server_cannot_spell_makes_no_folder(owner, athena):
    athena.configure(folders={"root": "athena.d"})
    athena.run()
    assert owner.folders() == ["INBOX"]
    assert "cannot have “.”" in athena.warnings()[0]


@pytest.mark.slow
def test_a_card_that_keeps_being_rewritten_stops(owner, proxy, tagging):
    proxy.commands.clear()
    owner.receive(BILLS, [SEEN])
    proxy.on_command = lambda command: re.sub(b'^APPEND "Athena/Actions"', b'APPEND "Athena/Misfiled"', command)
    tagging.run()
    assert any("again and again" in warning for warning in tagging.warnings())
    assert len(proxy.sent(b'APPEND "Athena/Actions"')) < 11
    proxy.on_command = lambda command: None
    tagging.days_later = 0.05
    tagging.run()
    assert (tagging.warnings(), len(owner.cards("status"))) == ([], 1)
