"""Between passes: what the daemon hears, what it asks, and what a pass makes of news from only one folder."""

import os
import re
from contextlib import closing, contextmanager

import pytest

from athenad.sync.account import News
from athenad.watch import Watch
from athenad.watch.notify import NotifyConnection
from athenad.watch.polling import Poller
from tests.support.athena import settle, wait_for
from tests.support.owner import BILLS, SEEN, TRAVEL, WORK
from tests.support.proxy import Fault

LOOKS_EVERYWHERE = rb'^LIST "" "\*"'


@contextmanager
def watching(athena, commands_a_minute=600):
    """Caught up, and listening if the server allows."""
    wake, _ = os.pipe()
    with (
        athena.cycle() as cycle,
        closing(NotifyConnection(cycle.server, athena.config.account, lambda: None)) as listener,
    ):
        listener.start_if_due()
        settle(cycle)
        poller = Poller(cycle.server, cycle.store, cycle.sync, athena.config.settings.layout)
        yield cycle, Watch(cycle.server, cycle.sync, poller, listener, wake=wake, commands_a_minute=commands_a_minute)


def follow(cycle, news):
    """Without the survey that would make up for anything missed."""
    while cycle.run_pass(news).needs_another_pass:
        news = News()


@pytest.mark.on("dovecot")
def test_with_notify_a_star_is_heard_and_answered_without_looking_everywhere(owner, proxy, tagging):
    bill = owner.receive(BILLS)
    tagging.run()
    with watching(tagging) as (cycle, watch):
        proxy.commands.clear()
        owner.star(card := owner.card("inbox", bill))
        news = watch.wait()
        assert news == News(frozenset({card.folder}))
        assert {command.split()[0] for command in proxy.commands} <= {b"EXAMINE", b"IDLE", b"DONE"}
        cycle.run_pass(news)
        assert not proxy.sent(LOOKS_EVERYWHERE)
    assert owner.where(bill) == [BILLS]


@pytest.mark.on("dovecot")
def test_mail_that_is_written_straight_into_a_maildir_is_heard(owner, account, tagging):
    with watching(tagging) as (_, watch):
        (account.home / "Maildir/new/1.test").write_text("Subject: By procmail\n\nHello\n")
        assert watch.wait().paths == {"INBOX"}


@pytest.mark.on("dovecot")
@pytest.mark.slow
def test_a_listener_that_misses_the_last_of_our_own_changes_is_replaced(owner, proxy, moving, monkeypatch):
    monkeypatch.setattr("athenad.watch.notify.NOTICE_SECONDS", 1)
    with (
        moving.cycle() as cycle,
        closing(NotifyConnection(cycle.server, moving.config.account, lambda: None)) as listener,
    ):
        settle(cycle)
        assert listener.start_if_due()
        listener.expect_notices([WORK])
        owner.fill(WORK, count=1)
        wait_for(lambda: listener.news(cycle.sync.listing))
        proxy.sessions[-1].silent = True
        owner.fill(WORK, count=1)
        settle(cycle)
        wait_for(lambda: listener.check(cycle.sync.listing) or not listener.sockets, 10)
        assert listener.start_if_due()
        owner.fill(WORK, count=1)
        assert WORK in wait_for(lambda: listener.news(cycle.sync.listing)).paths


@pytest.mark.slow
@pytest.mark.on("dovecot")
@pytest.mark.parametrize("trouble", ["refused", "cut"])
def test_the_daemon_does_without_notices_that_fail(owner, proxy, tagging, trouble):
    bill = owner.receive(BILLS)
    proxy.fail(b"NOTIFY", Fault("cut") if trouble == "cut" else Fault("refuse", answer=b"NO [BADEVENT ()] No"), 99)
    with tagging.daemon():
        owner.star(owner.card("inbox", bill))
        wait_for(lambda: tagging.json("history"))
    assert (owner.where(bill), len(proxy.sent(b"^NOTIFY"))) == ([BILLS], 2)


@pytest.mark.on("pymap", "dovecot-no-notify", "dovecot-no-condstore", "dovecot-bare")
@pytest.mark.slow
def test_polling_finds_a_star_a_correction_and_a_new_folder(owner, tagging):
    bill = owner.receive(BILLS)
    with watching(tagging, commands_a_minute=6000) as (cycle, watch):
        owner.star(owner.card("inbox", bill))
        follow(cycle, watch.wait())
        assert owner.where(bill) == [BILLS]
        owner.drag(owner.find(bill), WORK)
        follow(cycle, watch.wait())
        assert tagging.learned()[WORK] == 15
        owner.create("Athena/Reorganize/Trips")
        follow(cycle, watch.wait())
        assert "Athena/Reorganize/Trips" in cycle.view().folders.by_path


@pytest.mark.on("dovecot-no-condstore")
def test_a_round_of_polling_does_not_grow_with_the_folders(owner, proxy, tagging):
    for number in range(60):
        owner.create(f"Empty {number}")
    with tagging.cycle() as cycle:
        settle(cycle)
        poller = Poller(cycle.server, cycle.store, cycle.sync, tagging.config.settings.layout)
        for _ in range(40):
            proxy.commands.clear()
            assert not poller.round()
            assert 0 < len(proxy.commands) <= 8


@pytest.mark.on("pymap", "dovecot")
@pytest.mark.parametrize("style", ["move", "copy and mark"])
@pytest.mark.parametrize("heard_of", ["source", "target"])
def test_a_dragged_card_is_no_dismissal_when_only_one_end_is_heard_of(owner, tagging, style, heard_of):
    bill = owner.receive(BILLS)
    with tagging.cycle() as cycle:
        settle(cycle)
        owner.drag(card := owner.card("inbox", bill), WORK, style)
        follow(cycle, News(frozenset({card.folder if heard_of == "source" else WORK})))
        assert cycle.view().dismissed == set()
    assert owner.where(bill) == [WORK]


@pytest.mark.on("pymap", "dovecot")
def test_mail_that_is_dragged_back_stays_when_only_the_inbox_is_heard_of(owner, moving):
    bill = owner.receive(BILLS)
    with moving.cycle() as cycle:
        settle(cycle)
        owner.drag(owner.find(bill), "INBOX")
        follow(cycle, News(frozenset({"INBOX"})))
    assert (owner.where(bill), moving.learned()[BILLS]) == (["INBOX"], 14)


@pytest.mark.on("dovecot")
def test_an_arrival_is_filed_without_a_look_at_other_folders(owner, proxy, moving):
    owner.receive(TRAVEL, [SEEN])
    with moving.cycle() as cycle:
        settle(cycle)
        bill = owner.receive(BILLS)
        proxy.commands.clear()
        follow(cycle, News(frozenset({"INBOX"})))
    assert (owner.where(bill), len(owner.cards("filed", bill)), len(owner.cards("status"))) == ([BILLS], 1, 1)
    assert not proxy.sent(LOOKS_EVERYWHERE + b"|" + re.escape(WORK.encode()))
