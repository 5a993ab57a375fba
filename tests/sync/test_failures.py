"""Failures that users of other mail tools have reported, and the traps in imapclient."""

import os
import re
import shutil
from contextlib import closing

import pytest

from athenad.domain.errors import Disconnected
from athenad.imap.server import Server
from tests.support.athena import Athena
from tests.support.owner import BILLS, SEEN, TRAVEL, WORK, Owner
from tests.support.proxy import Fault

DOWNLOAD = rb"UID FETCH .*BODY\.PEEK\[\]"


def test_a_folder_is_recreated_and_reuses_its_uids(owner, proxy, moving):
    proxy.on_reply = lambda reply: re.sub(rb"(UIDVALIDITY|HIGHESTMODSEQ|COPYUID) \d+", rb"\1 7", reply)
    owner.receive("stranger")
    moving.run()
    card = owner.card("inbox")
    owner.delete_folder("Uncategorized")
    (other,) = owner.fill("Uncategorized", "Choir", 1, flags=())
    owner.star(card)
    moving.run()
    assert owner.where(other) == ["Uncategorized"]


def test_flags_of_another_message_arrive_during_a_fetch(owner, proxy, moving):
    unsolicited = b"* 1 FETCH (FLAGS (\\Seen \\Deleted))\r\n* 2 FETCH (FLAGS ())\r\n"
    proxy.on_reply = lambda reply: reply + unsolicited if re.match(rb"\* \d+ FETCH", reply) else reply
    unread, read = owner.receive(BILLS), owner.receive(TRAVEL, [SEEN])
    moving.run()
    assert (owner.where(unread), owner.where(read)) == ([BILLS], ["INBOX"])


def test_reading_one_message_leaves_the_flags_of_the_others_as_they_were(owner, moving):
    read = owner.receive(TRAVEL, [SEEN])
    moving.run()
    owner.receive(WORK, [SEEN])
    with moving.cycle() as cycle:
        cycle.observe()
        inbox = cycle.view().folders.by_path["INBOX"]
        assert [flags for flags, _ in cycle.store.places.marks_in(inbox.id).values()] == [1, 1]
    assert owner.where(read) == ["INBOX"]


@pytest.mark.parametrize("fault", [Fault("refuse"), Fault("cut")], ids=["refused", "hung up on"])
@pytest.mark.on("dovecot")  # pymap will not store such a message
@pytest.mark.slow
def test_one_message_cannot_be_fetched_and_one_cannot_be_parsed(owner, proxy, moving, fault):
    cursed = owner.receive(WORK)
    owner.put("INBOX", [b"Subject: =?utf-7?Q?+2AA-?=\r\n\r\nHalf a character."], ())
    bill = owner.receive(BILLS)
    proxy.fail(rb"UID FETCH 1(:\d+)? .*BODY\.PEEK\[\]", fault, times=99)
    proxy.on_command = lambda command, inner=proxy.on_command: inner(command) if "INBOX" in proxy.open_folder else None
    for _ in range(6):
        try:
            moving.run()
            break
        except Disconnected:
            continue
    assert (owner.where(cursed), owner.where(bill)) == (["INBOX"], [BILLS])
    assert "2 messages could not be read" in owner.card("status").body()
    proxy.on_command = lambda command: None
    moving.days_later = 2
    moving.run()
    moving.run()
    assert owner.where(cursed) == [WORK]


@pytest.mark.on("dovecot")  # for LIST-STATUS
@pytest.mark.slow
def test_an_interrupted_first_sync_resumes_and_a_restart_downloads_nothing(owner, proxy, athena):
    owner.fill_usual()
    athena.configure(cards_per_view=0)
    proxy.fail(DOWNLOAD, Fault("cut"), skip=2)
    with pytest.raises(Disconnected):
        athena.run()
    assert athena.json("status")["learned_messages"] == 0
    proxy.commands.clear()
    with athena.cycle() as cycle:
        cycle.read_everything()
    assert len(proxy.sent(DOWNLOAD)) == 14, "only the folder that was cut off, a message at a time"
    athena.run()
    proxy.commands.clear()
    owner.rename(TRAVEL, "Trips")
    with athena.cycle() as cycle:
        cycle.observe()
        assert proxy.sent(DOWNLOAD) == []
        cycle.until_quiet()
        cycle.run_pass()
        proxy.commands.clear()
        assert not cycle.run_pass().needs_another_pass
        assert [command.split()[0] for command in proxy.commands] == [b"LIST"], "a quiet pass is one round trip"
    assert athena.learned() == {BILLS: 14, WORK: 14, "Trips": 14}


@pytest.mark.slow
@pytest.mark.on("dovecot")
def test_150_000_uids_in_one_folder(owner, account, proxy, athena):
    owner.fill("Trash", count=1)
    folder = account.home / "Maildir/Trash/cur"
    (first,) = (path for path in folder.parent.rglob("*") if path.parent.name in ("cur", "new"))
    for number in range(149_999):
        if number % 50_000 == 0:  # a file can have only so many names
            first = shutil.copy(first, account.home / str(number))
            first.chmod(0o644)
        os.link(first, folder / f"{number}.test:2,S")
    with closing(Server(athena.config.account)) as server:
        uidvalidity = server.open("Trash").status.uidvalidity
        uids = sorted(server.uids_in("Trash", uidvalidity))
        assert len(uids) == 150_000
        assert len(server.message_ids("Trash", uidvalidity, uids[:20_000:2])) == 10_000
    athena.run()
    assert max(map(len, proxy.commands)) < 8000
    shutil.rmtree(account.home)


@pytest.mark.slow
def test_the_whole_account_moves_to_a_new_server(owner, moving, new_account, tmp_path):
    corrected, returned, guessed = owner.receive(BILLS), owner.receive(TRAVEL), owner.receive(WORK)
    moving.run()
    owner.drag(owner.find(corrected), WORK)
    owner.drag(owner.find(returned), "INBOX")
    moving.run()
    learned, where = moving.learned(), owner.mail()
    account = new_account("dovecot-prefix")
    with closing(Owner(account)) as moved:
        for item in reversed(owner.everything()):
            added = b"" if item.kind else b"X-Migrated: yes\r\n"
            moved.put(item.folder, [added + item.raw], [flag for flag in item.flags if flag != b"\\Recent"])
        moving.configure(account=Athena(account, tmp_path / "new").keys["account"])
        moving.cli("rebuild", "--moved")
        moving.run()
        assert (moving.learned(), moved.mail()) == (learned, where)
        assert moving.json("status")["corrected"] == 2
        moved.drag(moved.card("filed", guessed), "INBOX")
        moving.run()
        assert moved.where(guessed) == ["INBOX"]


@pytest.mark.slow
def test_a_server_that_shows_only_the_newest_mail(owner, proxy, athena, monkeypatch):
    monkeypatch.setattr("athenad.sync.contents.PARTIAL_VIEW", 5)
    proxy.on_reply = lambda reply: reply.replace(b"* CAPABILITY ", b"* CAPABILITY MESSAGELIMIT=10 ")
    owner.fill_usual()
    athena.run()
    items = owner.read(BILLS)
    for item in (items[0], items[1], items[8]):
        owner.purge(item)
    athena.run()
    assert athena.learned()[BILLS] == 13


def test_odd_folder_names_are_listed_and_learned(owner, proxy, athena):
    names = {"a[b": "a[b", 'say "hi"': 'say "hi"', "RandD": "R&D", "Cafe": "Café", "50% {1}": "50% {1}"}
    for name in names:
        owner.fill(name, BILLS, 2)
    raw = {b"RandD": b"R&D", b"Cafe": "Café".encode()}
    proxy.on_reply = lambda reply: re.sub(b"|".join(raw), lambda name: raw[name[0]], reply)
    proxy.on_command = lambda command: command.replace(b"R&D", b"RandD").replace("Café".encode(), b"Cafe")
    athena.run()
    assert athena.learned() == dict.fromkeys(names.values(), 2)
