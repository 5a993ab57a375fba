"""The server refuses, or the owner acts, just as athenad is about to change something."""

import re
from contextlib import closing

import pytest

from tests.support.athena import Athena
from tests.support.owner import BILLS, DELETED, FLAGGED, SEEN, WORK, Owner, letter
from tests.support.proxy import Fault


@pytest.mark.slow
def test_the_destination_is_gone_when_the_move_runs(owner, proxy, tagging):
    bill = owner.receive(BILLS)
    tagging.run()
    owner.star(owner.card("inbox", bill))
    proxy.just_before(b"UID MOVE", lambda: owner.rename(BILLS, "Trash/Bills"))
    tagging.run()
    assert owner.where(bill) == ["INBOX"]
    assert BILLS not in owner.folders()


@pytest.mark.rotate("flag")
@pytest.mark.parametrize("flag", [SEEN, FLAGGED, DELETED])
def test_flags_are_read_again_just_before_a_move(owner, proxy, moving, flag):
    bill = owner.receive(BILLS)
    proxy.just_before(b'SELECT "INBOX"', lambda: owner.flag(owner.find(bill), flag))
    moving.run()
    assert len(owner.read(BILLS, marked_too=True)) == 14


@pytest.mark.on("pymap", "dovecot", "dovecot-no-move")
def test_the_owner_moves_it_first(owner, proxy, moving):
    bill = owner.receive(BILLS)
    proxy.just_before(b"UID (MOVE|COPY)", lambda: owner.drag(owner.find(bill), WORK))
    moving.run()
    assert owner.where(bill) == [WORK]
    assert moving.json("history") == []


def test_a_star_that_races_the_cards_removal_counts(owner, proxy, tagging):
    bill = owner.receive(BILLS)
    tagging.run()
    card = owner.card("inbox", bill)
    tagging.configure(cards_per_view=0)
    proxy.just_before(b'SELECT "Athena/Inbox/Finance', lambda: owner.star(card))
    tagging.run()
    assert owner.where(bill) == [BILLS]


def test_append_returns_no_uid(owner, proxy, moving):
    proxy.on_reply = lambda reply: re.sub(rb"\[(APPEND|COPY)UID [^\]]*\] ", b"", reply)
    bill = owner.receive(BILLS)
    moving.run()
    moving.run()
    assert (owner.where(bill), len(owner.cards("filed", bill))) == ([BILLS], 1)
    assert len(proxy.sent(b'APPEND "Athena/Filed"')) == 1


@pytest.mark.slow
def test_the_server_rejects_keywords(owner, proxy, tagging, caplog):
    proxy.fail(rb"UID STORE .*athena-", Fault("refuse", answer=b"BAD Command Argument Error"), times=99)
    for _ in range(2):
        bill = owner.receive(BILLS)
        tagging.run()
    assert caplog.text.count("does not keep keywords") == 1
    owner.star(owner.card("inbox", bill))
    tagging.run()
    assert owner.where(bill) == [BILLS]


def test_a_full_quota_loses_nothing_and_says_so(new_account, tmp_path):
    quota = "mail_plugins = quota\nplugin {\nquota = count:q\nquota_vsizes = yes\nquota_rule = *:messages=60\n}\n"
    account = new_account("dovecot-untold-quota", extra=quota + "imap_capability = IMAP4rev1 UIDPLUS")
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
