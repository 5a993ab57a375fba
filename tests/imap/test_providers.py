"""Providers that cannot be run here, modelled: Gmail in memory, Microsoft 365 and Proton Bridge as proxies."""

import base64
import re
from contextlib import closing
from dataclasses import replace

import pytest

from athenad.domain.errors import NeedsOwner
from athenad.imap import quirks
from tests.support import gmail as modelled
from tests.support.athena import Athena
from tests.support.letters import receive, send
from tests.support.owner import BILLS, SEEN, TRAVEL, WORK, Owner, letter
from tests.support.proxy import Fault, Proxy, Session
from tests.support.servers import PASSWORD

ALL = "[Gmail]/All Mail"


@pytest.fixture(params=[False, True], ids=["expunge archives", "expunge deletes"])
def gmail(request, tmp_path):
    with modelled.gmail(request.param) as (account, model), closing(Owner(account)) as owner:
        owner.fill_usual()
        athena = Athena(account, tmp_path)
        athena.configure(mode="move", layout="tree")
        yield owner, athena, model


@pytest.mark.slow
def test_on_gmail_an_outdated_card_keeps_its_label_for_ten_minutes(gmail):
    owner, athena, _ = gmail
    athena.configure(mode=None)
    starred, _ = owner.receive(BILLS), owner.receive(BILLS)
    athena.run()
    listed = owner.card("inbox", starred)
    owner.star(owner.card(action="file-sure"))
    athena.run()
    owner.star(listed)
    athena.run()
    assert (len(owner.cards("inbox")), athena.learned()[BILLS]) == (1, 15)
    athena.run_after(days=0.01)
    assert owner.cards("inbox") == []


@pytest.mark.slow
def test_on_gmail_mail_is_snoozed_blocked_and_screened(gmail):
    owner, athena, _ = gmail
    athena.configure(mode="tidy", file_archived=True, folders=dict.fromkeys(("snooze", "blocked", "strangers"), "on"))
    athena.run()
    bill, pest, stranger = owner.receive(BILLS, [SEEN]), "rex.hale@hale.example", "ida.quill@quill.example"
    first, hello = receive(owner, pest), receive(owner, stranger)
    athena.run()

    def labels(*messages):
        where = owner.mail()
        return [" ".join(path for path in where[message] if path != ALL) for message in messages]

    def drag(message, source, target):
        owner.drag(next(item for item in owner.read(source) if item.mail["Message-ID"] == message), target)

    drag(bill, "INBOX", "Later/Tomorrow")
    drag(first, "Strangers", "Blocked")
    second = receive(owner, pest)
    athena.run()
    assert labels(bill, first, second, hello) == ["Later/Tomorrow", "Blocked", "Blocked", "Strangers"]
    send(owner, stranger, "Re: Hello", answering=hello)
    drag(second, "Blocked", "INBOX")
    third = receive(owner, pest)
    athena.run_after(days=2)
    athena.run_after(days=9)
    assert (labels(bill, second, third, hello), athena.json("rules")) == (["INBOX"] * 4, [])
    assert not any(SEEN in item.flags for item in owner.read("INBOX"))
    drag(bill, "INBOX", "Later/Weekend")
    athena.cli("cleanup")
    assert labels(bill, first) == ["INBOX", "Blocked"]


def test_gmail_labels_are_learned_and_each_message_is_downloaded_once(gmail):
    owner, athena, model = gmail
    both = owner.read(BILLS)[0]
    owner.imap.copy([both.uid], WORK)
    owner.imap.copy([both.uid], "[Gmail]/Important")
    with athena.cycle() as cycle:
        cycle.read_everything()
    assert athena.learned() == {BILLS: 14, WORK: 15, TRAVEL: 14}
    assert len(model.downloads) == len(set(model.downloads)) == 42
    assert athena.json("misfiled") == []


@pytest.mark.slow
def test_gmail_cards_leave_through_trash_and_take_no_mail_with_them(gmail):
    owner, athena, _ = gmail
    athena.run()
    moved, read, dismissed = owner.receive(BILLS), owner.receive(TRAVEL, [b"\\Seen"]), owner.receive(WORK, [b"\\Seen"])
    athena.run()
    assert owner.read("INBOX")[0].tags == ["athena-travel"]
    owner.star(owner.card("inbox", read))
    owner.drag(owner.card("inbox", dismissed), "[Gmail]/Trash")
    athena.run()
    where = owner.mail()
    assert [set(where[m]) for m in (moved, read, dismissed)] == [{BILLS, ALL}, {TRAVEL, ALL}, {"INBOX", ALL}]
    assert len(owner.cards(under=ALL)) == len(owner.cards())
    athena.cli("cleanup")
    assert (owner.cards(under=""), owner.mail()) == ([], where)


@pytest.mark.slow
def test_gmails_archive_is_what_has_no_label(gmail):
    owner, athena, _ = gmail
    archived = owner.fill(ALL, "Garden", 24)
    owner.fill(ALL, "Choir", 24)
    athena.run()
    before = owner.mail()
    for action in ("discover", "next-topic", "file-rest"):
        owner.star(owner.card(action=action, folder=ALL))
        athena.run()
    where = owner.mail()
    assert len({tuple(where[message]) for message in archived}) == 1
    assert sum(where[message] != before[message] for message in where) == 48
    owner.star(owner.card(action="undo", folder=ALL))
    athena.run()
    assert owner.mail() == before


@pytest.mark.slow
def test_on_gmail_archiving_is_the_loss_of_the_inbox_label(gmail):
    owner, athena, _ = gmail
    athena.configure(mode="tidy", file_archived=True)
    (earlier,) = owner.fill(ALL, BILLS, 1)
    athena.run()
    bill, odd, deleted = owner.receive(BILLS), owner.receive("stranger"), owner.receive(BILLS)
    athena.run()
    for item, to in zip(owner.read("INBOX"), (ALL, ALL, "[Gmail]/Trash"), strict=True):
        owner.drag(item, to)
    athena.run()
    where = owner.mail()
    assert [set(where[m]) for m in (earlier, bill, odd, deleted)] == [{ALL}, {BILLS, ALL}, {ALL}, {"[Gmail]/Trash"}]


@pytest.mark.slow
def test_on_gmail_a_drag_back_is_a_hold_and_a_summary_leaves_nothing_behind(gmail):
    owner, athena, _ = gmail
    athena.configure(summary_at="00:00")
    athena.run()
    owner.receive(BILLS), owner.receive(TRAVEL)
    athena.run()
    owner.drag(owner.read(BILLS)[-1], "INBOX")
    for athena.days_later in (1, 2):
        athena.run()
    assert [rule["kind"] for rule in athena.json("rules")] == ["hold"]
    assert sorted(card.folder for card in owner.cards("summary", under="")) == ["INBOX", ALL]


def test_gmails_daily_budget_postpones_the_rest_of_a_first_sync(gmail, monkeypatch):
    owner, athena, _ = gmail
    monkeypatch.setattr(quirks, "GMAIL", replace(quirks.GMAIL, daily_bytes=8000))
    athena.run()
    assert "daily download allowance" in owner.card("status").body()
    assert sum(athena.learned().values()) < 42
    for athena.days_later in (1, 2, 3, 4):
        athena.run()
    assert sum(athena.learned().values()) == 42


class Microsoft(Proxy):
    """XOAUTH2 only, with tokens that expire; no keywords, CONDSTORE or SPECIAL-USE; throttling."""

    def __init__(self, port, user):
        super().__init__(port)
        self.user, self.used_tokens, self.downloads = user, [], 0
        self.on_command = self._command
        offered = rb"CAPABILITY IMAP4rev1 AUTH=XOAUTH2 UIDPLUS MOVE UNSELECT CHILDREN IDLE NAMESPACE LITERAL+"
        self.on_reply = lambda reply: re.sub(rb"CAPABILITY IMAP4rev1[^\]\r]*", offered, reply)

    def session(self, client, reader):
        proxy = self

        class Authenticating(Session):
            def command(self, line):
                if b"AUTHENTICATE XOAUTH2" in line:
                    self.client.sendall(b"+ \r\n")
                    token = re.search(rb"Bearer (\S+)\x01\x01", base64.b64decode(self.reader.readline()))[1]
                    password = PASSWORD if token not in proxy.used_tokens else "expired"
                    proxy.used_tokens.append(token)
                    self.server.sendall(line.split()[0] + f" LOGIN {proxy.user} {password}\r\n".encode())
                else:
                    super().command(line)

        self.sessions.append(Authenticating(self, client, reader))
        return self.sessions[-1]

    def _command(self, command):
        if command.startswith(b"LOGIN"):
            return Fault("refuse", answer=b"NO LOGIN failed.")
        if re.match(rb"UID STORE .*athena-", command):
            return Fault("refuse", answer=b"BAD Command Argument Error. 11")
        if b"BODY.PEEK[]" in command:
            self.downloads += 1
            if self.downloads == 2:
                self.sessions[-1].client.sendall(b"* BYE Session invalidated - AccessTokenExpired\r\n")
                return Fault("cut")
            if self.downloads == 6:
                return Fault("refuse", answer=b"BAD Request is throttled. Suggested Backoff Time: 1500 milliseconds")
        return None


@pytest.mark.slow
def test_microsoft_365(owner, account, athena):
    owner.fill_usual()
    for placeholders in ("Calendar", "Contacts", "Sent Items", "Deleted Items"):
        owner.fill(placeholders, "Choir", 2)
    bill = owner.receive(BILLS)
    with Microsoft(account.port, account.user) as microsoft:
        athena.configure(account={"port": microsoft.port})
        with pytest.raises(NeedsOwner, match="LOGIN failed"):
            athena.run()
        athena.configure(account={"password_file": None, "oauth2_command": "echo token-$$"})
        done = athena.process("run", "--once")
        assert done.returncode == 0, done.stderr
        assert len(set(microsoft.used_tokens)) == 3, "a fresh token after the expiry, and after the throttling"
        assert "Backoff Time: 1500 milliseconds. Going on in 2 s" in done.stderr
        assert "token-" not in done.stderr
        assert athena.learned() == {BILLS: 14, WORK: 14, TRAVEL: 14}
        owner.star(owner.card("inbox", bill))
        athena.run()
    assert owner.where(bill) == [BILLS]


@pytest.mark.slow
def test_proton_bridge(new_account, tmp_path):
    def command(line):
        if line.startswith(b"CREATE") and not re.match(rb'CREATE "(Folders|Labels)/', line):
            return Fault("refuse", answer=b"NO invalid mailbox name: operation not allowed")
        if re.match(rb"UID STORE .*athena-", line):
            return b"NOOP\r\n"  # accepted, and forgotten
        return line.replace(b"UID COPY", b"UID MOVE")

    def reply(line):
        line = re.sub(rb"\[APPENDUID [^\]]*\] ", b"", line)
        return re.sub(
            rb"(?<=UIDVALIDITY )\d+|(?<=COPYUID )\d+", lambda n: b"%d" % (int(n[0]) + len(bridge.sessions)), line
        )

    account = new_account("dovecot-starttls-no-idle")
    athena = Athena(account, tmp_path)
    with closing(Owner(account)) as owner, Proxy(account.port) as bridge:
        bridge.on_command, bridge.on_reply = command, reply  # each session has new UIDVALIDITYs
        athena.configure(mode="move", layout="tree", account={"port": bridge.port, "security": "none"})
        for path in (BILLS, WORK, TRAVEL):
            owner.fill(f"Folders/{path}", path)
        owner.put("Labels/Red", [letter("Choir")])
        athena.run()
        bill, odd = owner.receive(BILLS), owner.receive("stranger")
        athena.run()
        assert (owner.where(bill), owner.where(odd)) == ([f"Folders/{BILLS}"], ["Folders/Uncategorized"])
        owner.drag(*owner.cards("filed", bill, under="Folders/Athena"), f"Folders/{WORK}")
        athena.run()
        assert owner.where(bill) == [f"Folders/{WORK}"]
        assert athena.learned() == {BILLS: 14, WORK: 15, TRAVEL: 14}
