"""One message, delivered twice: through an alias and a Cc, say."""

from datetime import UTC, datetime, timedelta

import pytest

from athenad.domain.shared_notes import LAST_RUN
from tests.support.athena import settle
from tests.support.owner import BILLS, SEEN, STYLES, TRAVEL, WORK, id_of, letter


def deliver(owner, raw, to="me@example.org", minutes_later=0):
    at = datetime.now(UTC) + timedelta(minutes=minutes_later)
    owner.imap.select_folder("INBOX")
    owner.imap.append("INBOX", f"Delivered-To: {to}\r\n".encode() + raw, (), at)
    return id_of(raw)


@pytest.mark.rotate("again")
@pytest.mark.parametrize("again", [{"to": "alias@example.org"}, {"minutes_later": 1}], ids=["alias", "identical"])
@pytest.mark.parametrize(
    ("theme", "dragged_to", "expected"),
    [
        (BILLS, None, [BILLS, BILLS]),
        (BILLS, WORK, [WORK, WORK]),
        (BILLS, "Trash", [BILLS, "Trash"]),
        (BILLS, "INBOX", ["INBOX", "INBOX"]),
        ("stranger", None, ["Uncategorized", "Uncategorized"]),
    ],
)
def test_it_goes_where_the_first_belongs(owner, moving, again, theme, dragged_to, expected):
    raw = letter(theme, owner.rng)
    message = deliver(owner, raw)
    moving.run()
    if dragged_to:
        owner.drag(owner.find(message), dragged_to)
        moving.run()
    learned, status = moving.learned(), moving.json("status")
    deliver(owner, raw, **again)
    moving.run()
    assert (owner.where(message), moving.learned()) == (expected, learned)
    assert [moving.json("status")[key] for key in ("confirmed", "corrected")] == [0, status["corrected"]]


@pytest.mark.slow
@pytest.mark.on("dovecot")
@pytest.mark.parametrize("filed_in", [None, TRAVEL])
def test_in_tag_mode_it_is_tagged_and_its_card_works(owner, tagging, filed_in):
    raw = letter(BILLS, owner.rng)
    message = deliver(owner, raw)
    tagging.run()
    if filed_in:
        owner.drag(owner.find(message), filed_in)
        tagging.run()
    deliver(owner, raw, to="alias@example.org")
    tagging.run()
    assert owner.read("INBOX")[-1].tags == ["athena-travel" if filed_in else "athena-finance-bills"]
    owner.star(owner.card("inbox", message))
    tagging.run()
    assert owner.where(message) == [filed_in or BILLS] * 2


def test_a_message_that_was_filed_before_athenad_is_delivered_again(owner, moving):
    old = owner.read(TRAVEL)[0]
    message = deliver(owner, old.raw, minutes_later=1)
    moving.run()
    assert (owner.where(message), moving.learned()[TRAVEL]) == ([TRAVEL, TRAVEL], 14)


@pytest.mark.parametrize("style", [*STYLES, "copy"])
def test_a_copy_that_the_owner_brings_back_is_no_delivery(owner, moving, style):
    raw = letter(BILLS, owner.rng)
    message = deliver(owner, raw, minutes_later=-2)
    deliver(owner, raw, to="alias@example.org", minutes_later=-2)
    moving.run()
    item = owner.read(BILLS)[-1]
    owner.imap.copy([item.uid], "INBOX") if style == "copy" else owner.drag(item, "INBOX", style)
    moving.run()
    assert "INBOX" in owner.where(message)


@pytest.mark.slow
def test_nor_is_an_upload_that_a_watching_daemon_sees_before_the_deletion(owner, moving):
    raw = letter(BILLS, owner.rng)
    moved, delivered = deliver(owner, raw, minutes_later=-2), deliver(owner, other := letter(WORK, owner.rng))
    with moving.cycle() as cycle:
        cycle.until_quiet()
        original = owner.find(moved)
        deliver(owner, raw)
        deliver(owner, other, minutes_later=1)
        cycle.until_quiet()
        owner.purge(original)
        cycle.until_quiet()
        moving.days_later = 0.001
        cycle.until_quiet()
    assert (owner.where(moved), owner.where(delivered)) == (["INBOX"], [WORK, WORK])


@pytest.mark.slow
def test_one_that_was_read_and_marked_unread_stays(owner, moving):
    raw = letter(BILLS, owner.rng)
    message = deliver(owner, raw)
    moving.run()
    moving.cli("pause")
    deliver(owner, raw, to="alias@example.org")
    for mark in (None, owner.imap.add_flags, owner.imap.remove_flags):
        if mark:
            mark(owner.imap.search(), [SEEN])
        moving.run()
    moving.cli("resume")
    moving.run()
    assert owner.where(message) == [BILLS, "INBOX"]


@pytest.mark.slow
def test_the_card_still_works_after_the_owner_has_deleted_one_of_the_two(owner, tagging):
    raw = letter(BILLS, owner.rng)
    message = deliver(owner, raw)
    deliver(owner, raw, to="alias@example.org")
    tagging.run()
    owner.drag(owner.read("INBOX")[0], "Trash")
    tagging.run()
    owner.star(owner.card("inbox", message))
    tagging.run()
    assert owner.where(message) == [BILLS, "Trash"]


@pytest.mark.rotate("mode")
@pytest.mark.parametrize("mode", ["tag", "move", "tidy"])
@pytest.mark.parametrize("first_is_filed", [False, True])
def test_more_twins_than_a_pass_judges_do_not_keep_it_busy(owner, moving, monkeypatch, mode, first_is_filed):
    monkeypatch.setattr("athenad.workflows.new_mail.VERDICTS_PER_PASS", 4)
    raws = [letter(BILLS, owner.rng) for _ in range(6)]
    owner.put(BILLS if first_is_filed else "INBOX", raws, [SEEN])
    moving.configure(mode=mode, move_after="1h")
    if first_is_filed:
        moving.run()
    for raw in raws:
        deliver(owner, raw, to="alias@example.org")
    with moving.cycle() as cycle:
        started = moving.clock()
        settle(cycle)
        assert cycle.store.notes.get(LAST_RUN) > started, "it got as far as its background work"
