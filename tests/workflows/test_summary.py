"""The daily summary."""

from datetime import date, datetime, time, timedelta

import pytest

from athenad.demo.mailbox import NEWSLETTER
from athenad.domain.mail import DAY
from tests.support.owner import BILLS, NEWS, SEEN, TRAVEL


@pytest.fixture
def summarising(owner, tidying):
    """In move mode, so that bills are moved unread too. It is six in the morning, and the summary is due at noon."""
    tidying.configure(mode="move", summary_at="12:00")
    tomorrow_morning = datetime.combine(date.today() + timedelta(days=1), time(6))
    tidying.days_later = (tomorrow_morning.timestamp() - tidying.clock()) / DAY
    tidying.run()
    return tidying


def summaries(owner):
    return owner.cards("summary", under="")


@pytest.mark.every_server
def test_one_a_day_lists_what_was_moved_and_is_unread_with_what_the_owner_reads_first(owner, summarising):
    for issue in owner.read(NEWS):
        owner.unflag(issue, SEEN)
    news, bill, read = owner.receive(NEWS), owner.receive(BILLS), owner.receive(TRAVEL)
    summarising.run()
    owner.flag(owner.find(read), SEEN)
    summarising.run_after(days=1)
    (summary,) = summaries(owner)
    assert (summary.folder, SEEN in summary.flags, summary.tags) == ("INBOX", False, [])
    text = summary.body()
    assert text.index(owner.find(bill).header("Subject")) < text.index(owner.find(news).header("Subject"))
    assert f"{BILLS} (1 " in text and "Night Sky Weekly: " in text and TRAVEL not in text

    owner.receive(NEWS)
    summarising.run_after(days=0.01)
    assert [one.raw for one in summaries(owner)] == [summary.raw]
    summarising.run_after(days=5)
    (later,) = summaries(owner)
    assert later.header("Subject") == "Athena filed 3 unread messages, 1 of them new"
    assert "Newsletters (1 new, 1 earlier)" in later.body()
    for path in (NEWS, BILLS):
        owner.read_all(path)
    summarising.run_after(days=1)
    assert summaries(owner) == []


@pytest.mark.slow
@pytest.mark.parametrize("to", ["Trash", "Archive", BILLS, None])
def test_it_is_never_learned_or_filed_and_does_not_return_that_day(owner, summarising, to):
    summarising.configure(mode="tidy", file_read_after="0s", file_archived=True)
    owner.receive(NEWS)
    summarising.run()
    summarising.run_after(days=1)
    owner.read_all()
    summarising.run()
    before = summarising.learned(), summarising.json("history")
    (summary,) = summaries(owner)
    assert summary.folder == "INBOX"
    owner.drag(summary, to) if to else owner.purge(summary)
    summarising.run()
    assert (owner.read("INBOX"), summarising.learned(), summarising.json("history")) == ([], *before)


def test_a_strangers_subject_stays_text(owner, summarising):
    owner.receive(NEWSLETTER._replace(subjects="<img src=x> Saturn"))
    summarising.run()
    summarising.run_after(days=1)
    (summary,) = summaries(owner)
    assert "&lt;img src=x&gt; Saturn" in summary.body("html")


@pytest.mark.slow
def test_it_goes_with_its_key_and_at_a_cleanup(owner, summarising):
    owner.receive(BILLS)  # which is listed again the next day, as a newsletter is not
    summarising.run()
    summarising.run_after(days=1)
    assert len(summaries(owner)) == 1
    summarising.cli("cleanup")
    assert summaries(owner) == []
    summarising.run_after(days=1)
    assert len(summaries(owner)) == 1
    summarising.configure(summary_at=None)
    summarising.run()
    assert summaries(owner) == []
