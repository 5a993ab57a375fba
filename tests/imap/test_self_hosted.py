"""The servers that people host themselves and that cannot be had here, played by the proxy in front of a real one."""

import re
from contextlib import closing

import pytest

from athenad.domain.errors import AthenaError, Disconnected, NeedsOwner
from athenad.imap import sending, wire
from athenad.imap.server import ScanRequest, Server
from tests.support.letters import after_a_pass, receive
from tests.support.owner import BILLS, DELETED, FOLDERS, TRAVEL, WORK, letter
from tests.support.proxy import Fault
from tests.support.stalwart import Stalwart


@pytest.fixture
def stalwart(account, athena):
    with Stalwart(account.port) as between:
        athena.configure(account={"port": between.port})
        yield between


@pytest.mark.parametrize("name", [b"Stalwart", b"Never Heard Of", b"Dovecot"])
@pytest.mark.rotate("name")
def test_on_stalwart_undo_and_pause_work_whatever_it_calls_itself(owner, moving, stalwart, name):
    stalwart.name = name
    first = owner.receive(BILLS)
    moving.run()
    assert owner.where(first) == [BILLS]
    owner.star(owner.card(action="undo")), owner.star(owner.card(action="pause"))
    moving.run()
    second = owner.receive(WORK)
    moving.run()
    assert (owner.folders_of(first, second), moving.warnings()) == (["INBOX", "INBOX"], [])
    assert set(stalwart.out_of_turn) == ({b"UID FETCH 1 (UID)\r\n"} if name == b"Dovecot" else set())
    before_it_has_said_its_name = {b"ID", b"NAMESPACE", b"LIST"}
    assert ({command.split()[0] for command in stalwart.pipelined} <= before_it_has_said_its_name) == (
        name == b"Stalwart"
    )


@pytest.mark.on("dovecot", "cyrus")
def test_servers_that_keep_the_order_get_many_folders_scanned_in_one_write(owner, athena, monkeypatch):
    owner.fill_usual()
    with closing(Server(athena.config.account)) as server:
        writes, write = [], server.wire.write
        monkeypatch.setattr(server.wire, "write", lambda data: (writes.append(data), write(data)))
        scans = server.scan_all([ScanRequest(path) for path in FOLDERS])
        assert ([len(scan.marks) for scan in scans], len(writes)) == ([14] * 3, 1)


@pytest.mark.on("dovecot")
def test_a_change_elsewhere_in_the_account_opens_no_filed_folder_until_flags_are_due(owner, moving, stalwart):
    with moving.cycle() as cycle:
        cycle.until_quiet()
        stalwart.changes_in_the_account += 1
        stalwart.commands.clear()
        cycle.until_quiet()
        opened = b"".join(stalwart.sent(b"^(EXAMINE|SELECT)")).decode()
        assert '"Athena/Actions"' in opened and not any(f'"{path}"' in opened for path in FOLDERS)
        owner.flag(owner.read(WORK)[0], DELETED)
        cycle.sync.distrust_flags()
        cycle.until_quiet()
    assert moving.learned()[WORK] == 13


@pytest.mark.on("dovecot")
def test_on_stalwart_a_tag_is_not_taken_off_a_copy_as_the_original_would_lose_it(owner, tagging, stalwart):
    bill = owner.receive(BILLS)
    tagging.run()
    owner.imap.select_folder("INBOX")
    owner.imap.copy(owner.imap.search(), BILLS)
    tagging.run()
    assert (owner.where(bill), stalwart.sent(rb"-FLAGS.SILENT \(athena")) == ([BILLS, "INBOX"], [])


class Clock:
    now = 0.0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


@pytest.mark.slow
def test_stalwart_gets_fewer_commands_in_a_minute_than_it_allows(athena, stalwart, monkeypatch):
    clock, sent_at = Clock(), []
    monkeypatch.setattr(wire, "time", clock)
    monkeypatch.setattr(sending, "time", clock)
    with closing(Server(athena.config.account)) as server:
        stalwart.on_command = lambda command: sent_at.append(clock.now)
        assert all(reply.ok for reply in server.wire.pipeline([b"STATUS INBOX (MESSAGES)"] * 2100))
    assert 1000 < sum(moment < 60 for moment in sent_at) <= 1500
    assert max(sent_at) == 60


def test_too_many_commands_mean_a_minutes_wait_and_no_message_is_blamed(owner, proxy, tagging):
    bill = owner.receive(BILLS)
    proxy.on_reply = lambda reply: b"* NO [LIMIT] Too many requests\r\n" if b" BODY[]" in reply else reply
    for _ in range(5):
        with pytest.raises(Disconnected, match="too many commands") as error:
            tagging.run()
        assert error.value.retry_after == 60
    proxy.on_reply = lambda reply: reply
    tagging.run()
    assert (len(owner.cards("inbox", bill)), tagging.warnings()) == (1, [])


def test_a_folder_of_memos_is_not_learned(owner, proxy, athena):
    owner.fill_usual()
    owner.fill("Jottings", TRAVEL)
    proxy.on_reply = lambda reply: re.sub(rb'^\* LIST \([^)]*\)( "/" "?Jottings)', rb"* LIST (\\Memos)\1", reply)
    athena.run()
    assert athena.learned().keys() == set(FOLDERS)


def refuse_to_list_cards(proxy, owner):
    def command(line):
        is_of_cards = line.startswith(b"UID FETCH") and "Athena/" in proxy.open_folder
        return Fault("refuse", answer=b"BAD No mailbox is selected.") if is_of_cards else None

    proxy.on_command = command


def give_no_cards(proxy, owner):
    proxy.on_reply = lambda reply: b"" if b"X-Athena-Card" in reply else reply


def lose_cards(proxy, owner):
    proxy.fail(b"APPEND", Fault("refuse", answer=b"OK Done"), times=999)
    for card in owner.cards():
        owner.purge(card)


@pytest.mark.parametrize("trouble", [refuse_to_list_cards, give_no_cards, lose_cards])
def test_while_it_cannot_read_its_cards_nothing_moves_unasked_and_it_says_why(owner, proxy, moving, trouble):
    owner.star(owner.card("status"))
    trouble(proxy, owner)
    moving.run()
    bill = owner.receive(BILLS)
    moving.run()
    assert owner.where(bill) == ["INBOX"]
    assert "cannot read its own cards" in moving.json("status")["paused"]
    with pytest.raises(AthenaError, match="cannot read its own cards"):
        moving.cli("resume")
    proxy.on_command, proxy.on_reply = lambda command: None, lambda reply: reply
    moving.run_after(days=0.1)
    assert moving.json("status")["paused"] is None
    assert after_a_pass(owner, moving, owner.receive(WORK)) == [WORK]


@pytest.mark.slow
def test_a_star_on_pause_that_could_not_be_read_counts_before_anything_moves(owner, proxy, moving):
    refuse_to_list_cards(proxy, owner)
    owner.star(owner.card(action="pause"))
    bill = owner.receive(BILLS)
    moving.run()
    proxy.on_command = lambda command: None
    moving.run()
    assert (owner.where(bill), moving.json("status")["paused"]) == (["INBOX"], "You paused it.")


@pytest.mark.slow
def test_one_message_among_the_cards_that_is_withheld_stops_nothing(owner, proxy, moving):
    (dropped,) = owner.put("Athena/Actions", [letter("Garden")])
    proxy.on_reply = lambda reply: b"" if dropped.encode() in reply else reply
    assert after_a_pass(owner, moving, owner.receive(BILLS)) == [BILLS]


def test_a_server_with_only_imap4rev2_is_refused_by_name_before_the_login(proxy, athena):
    proxy.on_reply = lambda reply: reply.replace(b"IMAP4rev1", b"IMAP4rev2")
    with pytest.raises(NeedsOwner, match="IMAP4rev2 alone"):
        athena.run()
    assert proxy.sent(b"^(LOGIN|AUTHENTICATE)") == []


@pytest.mark.on("dovecot")
def test_mox_is_not_left_vouching_for_doubtful_mail(owner, proxy, moving):
    def as_mox_does(command):
        """The keyword is set just before the copies are looked at."""
        if (opened := re.match(rb'EXAMINE "(.*)"', command)) and proxy.commands[-2].startswith(b"UID MOVE"):
            for item in owner.read(opened[1].decode())[-3:]:
                owner.flag(item, b"$NotJunk")

    proxy.on_command = as_mox_does
    moving.configure(folders={"strangers": "Strangers"})
    moving.run()
    bill, doubtful = owner.receive(BILLS), owner.receive("Newsletters")
    owner.put("INBOX", [re.sub(rb"(?mi)^Message-ID:.*\n", b"", letter("Newsletters"))], flags=())
    vouched_for_by_the_owner = owner.receive("Newsletters", [b"$NotJunk"])
    pitch = receive(owner, "cold@agency.example", "A partnership", "May I have ten minutes of your time?")
    moving.run()
    found = [owner.find(message) for message in (bill, doubtful, None, vouched_for_by_the_owner, pitch)]
    assert [(item.folder, b"$NotJunk" in item.flags) for item in found] == [
        (BILLS, True),
        ("Uncategorized", False),
        ("Uncategorized", False),
        ("Uncategorized", True),
        ("Strangers", False),
    ]
