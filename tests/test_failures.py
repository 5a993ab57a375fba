"""Failures that users of other mail tools have reported, and the traps in imapclient."""

import os
import re
import shutil
from contextlib import closing

import pytest

from athenad.domain.errors import Disconnected, NeedsOwner
from athenad.imap.server import Server
from tests.support.athena import Athena
from tests.support.owner import BILLS, DELETED, FLAGGED, SEEN, TRAVEL, WORK, Owner, letter
from tests.support.proxy import Fault

DOWNLOAD = rb"UID FETCH .*BODY\.PEEK\[\]"


def just_before(proxy, pattern, act):
    """The owner does something at the worst moment."""
    pending = [act]

    def on_command(command):
        if pending and re.match(pattern, command):
            pending.pop()()

    proxy.on_command = on_command


def test_the_destination_is_gone_when_the_move_runs(owner, proxy, tagging):
    bill = owner.receive(BILLS)
    tagging.run()
    owner.star(owner.card("inbox", bill))
    just_before(proxy, b"UID MOVE", lambda: owner.rename(BILLS, "Trash/Bills"))
    tagging.run()
    assert owner.where(bill) == ["INBOX"]
    assert BILLS not in owner.folders()


@pytest.mark.parametrize("flag", [SEEN, FLAGGED, DELETED])
def test_flags_are_read_again_just_before_a_move(owner, proxy, moving, flag):
    bill = owner.receive(BILLS)
    just_before(proxy, b'SELECT "INBOX"', lambda: owner.flag(owner.find(bill), flag))
    moving.run()
    assert len(owner.read(BILLS, marked_too=True)) == 14


@pytest.mark.on("pymap", "dovecot", "dovecot-no-move")
def test_the_owner_moves_it_first(owner, proxy, moving):
    bill = owner.receive(BILLS)
    just_before(proxy, b"UID (MOVE|COPY)", lambda: owner.drag(owner.find(bill), WORK))
    moving.run()
    assert owner.where(bill) == [WORK]
    assert moving.json("history") == []


def test_a_star_that_races_the_cards_removal_counts(owner, proxy, tagging):
    bill = owner.receive(BILLS)
    tagging.run()
    card = owner.card("inbox", bill)
    tagging.configure(cards_per_view=0)
    just_before(proxy, b'SELECT "Athena/Inbox/Finance', lambda: owner.star(card))
    tagging.run()
    assert owner.where(bill) == [BILLS]


def test_append_returns_no_uid(owner, proxy, moving):
    proxy.on_reply = lambda reply: re.sub(rb"\[(APPEND|COPY)UID [^\]]*\] ", b"", reply)
    bill = owner.receive(BILLS)
    moving.run()
    moving.run()
    assert (owner.where(bill), len(owner.cards("filed", bill))) == ([BILLS], 1)
    assert len(proxy.sent(b'APPEND "Athena/Filed"')) == 1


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


def test_the_configuration_points_at_another_account(tagging):
    tagging.configure(account={"user": "someone-else"})
    with pytest.raises(NeedsOwner, match=r"not of someone-else .* another state_dir"):
        tagging.run()


def test_the_server_rejects_keywords(owner, proxy, tagging, caplog):
    proxy.fail(rb"UID STORE .*athena-", Fault("refuse", answer=b"BAD Command Argument Error"), times=99)
    for _ in range(2):
        bill = owner.receive(BILLS)
        tagging.run()
    assert caplog.text.count("does not keep keywords") == 1
    owner.star(owner.card("inbox", bill))
    tagging.run()
    assert owner.where(bill) == [BILLS]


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
        assert [flags for flags, _ in cycle.store.places.flags_in(inbox.id).values()] == [1, 1]
    assert owner.where(read) == ["INBOX"]


@pytest.mark.parametrize("fault", [Fault("refuse"), Fault("cut")], ids=["refused", "hung up on"])
@pytest.mark.on("dovecot")  # pymap will not store such a message
def test_one_message_cannot_be_fetched_and_one_cannot_be_parsed(owner, proxy, moving, fault):
    cursed = owner.receive(WORK)
    owner.put("INBOX", [b" starts with a space\r\n\r\nbody"], ())
    bill = owner.receive(BILLS)
    proxy.fail(rb"UID FETCH 1(:\d+)? .*BODY\.PEEK\[\]", fault, times=99)
    proxy.on_command = lambda command, inner=proxy.on_command: inner(command) if in_inbox(proxy) else None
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


def in_inbox(proxy):
    return b"INBOX" in proxy.sent(b"^(EXAMINE|SELECT)")[-1] if proxy.sent(b"^(EXAMINE|SELECT)") else False


@pytest.mark.on("dovecot")  # for LIST-STATUS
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
        proxy.commands.clear()
        assert not cycle.step()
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
        server.open("Trash")
        uids = sorted(server.all_uids())
        assert len(uids) == 150_000
        assert len(server.message_ids(uids[:20_000:2])) == 10_000
    athena.run()
    assert max(map(len, proxy.commands)) < 8000
    shutil.rmtree(account.home)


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


def test_a_folder_suddenly_lists_as_empty(owner, moving):
    hidden = owner.read(TRAVEL)
    for item in hidden:
        owner.purge(item)
    bill = owner.receive(BILLS)
    moving.run()
    assert (owner.where(bill), moving.learned()[TRAVEL]) == (["INBOX"], 14)
    assert "14 messages disappeared" in owner.card(action="resume").body()
    owner.put(TRAVEL, [item.raw for item in hidden])
    moving.run()
    assert owner.where(bill) == [BILLS]


def test_resuming_accepts_a_disappearance(owner, moving):
    owner.fill("Family")
    moving.run()
    for item in owner.read("Family"):
        owner.purge(item)
    moving.run()
    owner.star(owner.card(action="resume"))
    moving.run()
    assert ("Family" in moving.learned(), moving.json("status")["paused"]) == (False, None)


def test_an_unusual_number_of_moves_pauses_filing(owner, moving):
    moving.configure(max_moves_per_hour=5)
    owner.fill("INBOX", BILLS, 6, flags=())
    moving.run()
    assert len(owner.read("INBOX")) == 6
    owner.star(owner.card(action="resume"))
    moving.run()
    assert owner.read("INBOX") == []


def test_a_server_that_shows_only_the_newest_mail(owner, proxy, athena, monkeypatch):
    monkeypatch.setattr("athenad.sync.account.PARTIAL_VIEW", 5)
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


def test_a_dropped_connection_at_login_is_not_a_wrong_password(proxy, athena):
    proxy.fail(b"LOGIN", Fault("cut"))
    with pytest.raises(Disconnected):
        athena.run()


def test_idle_sees_news_around_the_continuation_and_a_closed_peer(owner, proxy, tagging):
    wake, _ = os.pipe()
    with closing(Server(tagging.config.account)) as server:
        status = server.glance(["INBOX"])["INBOX"]
        for before, after in ((b"* 1 EXISTS\r\n", b""), (b"", b"* 1 EXISTS\r\n")):
            proxy.on_reply = lambda reply, b=before, a=after: b + reply + a if reply.startswith(b"+") else reply
            assert server.idle(status, 30, wake)
        proxy.on_reply = lambda reply: reply
        assert not server.idle(status, 0.01, wake)
        proxy.on_reply = lambda reply: proxy.cut() or reply if reply.startswith(b"+") else reply
        with pytest.raises(Disconnected):
            server.idle(status, 30, wake)


def test_a_full_quota_loses_nothing_and_says_so(new_account, tmp_path):
    quota = "mail_plugins = quota\nplugin {\nquota = count:q\nquota_vsizes = yes\nquota_rule = *:messages=60\n}\n"
    account = new_account("dovecot-quota", extra=quota + "imap_capability = IMAP4rev1 UIDPLUS")
    athena = Athena(account, tmp_path)
    with closing(Owner(account)) as owner:
        owner.fill_usual()
        athena.configure(mode="move")
        athena.run()
        bill = owner.receive(BILLS)
        owner.put("Trash", [letter("Choir") for _ in range(60 - len(owner.everything()))])
        before = owner.mail()
        athena.run()
        assert owner.mail() == before
        assert all("quota" in warning for warning in athena.json("status")["warnings"] or ["none"])
        for item in owner.read("Trash"):
            owner.purge(item)
        athena.run()
        assert (owner.where(bill), athena.json("status")["warnings"]) == ([BILLS], [])
