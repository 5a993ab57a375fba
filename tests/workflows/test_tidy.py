"""Tidy mode: the inbox holds what still needs its owner."""

import time

import pytest

from athenad.demo.mailbox import NEWSLETTER, OWNER
from athenad.domain.mail import DAY
from athenad.domain.moves.timing import OPEN_SECONDS
from tests.support.athena import wait_for
from tests.support.owner import BILLS, FLAGGED, NEWS, SEEN, TRAVEL, WORK, letter

CHOIR = "Choir"


def to_a_list(raw):
    address = b"singers@choir.example"
    return b"List-Id: <singers.choir.example>\r\nList-Post: <mailto:%s>\r\n" % address + raw.replace(
        OWNER.encode(), address
    )


def folders_of(owner, *messages):
    where = owner.mail()
    return [folder for message in messages for folder in where[message]]


@pytest.mark.every_server
def test_bulk_leaves_on_arrival_and_the_rest_a_day_after_it_was_read(owner, tidying):
    news, bill, odd = mail = owner.receive(NEWS), owner.receive(BILLS), owner.receive("stranger")
    tidying.run()
    tidying.run_after(days=5)
    assert folders_of(owner, *mail) == [NEWS, "INBOX", "INBOX"]
    assert "Kind: finance." in owner.card("inbox", bill).body()
    assert "Left on arrival: it is a newsletter" in owner.card("filed", news).body()

    owner.read_all()
    tidying.run()
    tidying.run_after(days=0.9)  # each run is a new start, which must not put the reading later
    assert folders_of(owner, bill, odd) == ["INBOX", "INBOX"]
    tidying.run_after(days=0.2)
    assert folders_of(owner, bill, odd) == [BILLS, "Uncategorized"]
    assert SEEN in owner.find(bill).flags and SEEN not in owner.find(news).flags


@pytest.mark.slow
def test_what_is_starred_marked_unread_dragged_back_or_older_than_athenad_stays(owner, athena):
    owner.fill_usual()
    older = owner.receive(BILLS, [SEEN])
    athena.configure(mode="tidy")
    athena.run()
    starred, unread, dragged = owner.receive(BILLS, [SEEN, FLAGGED]), *(owner.receive(TRAVEL, [SEEN]) for _ in range(2))
    athena.run()
    owner.unflag(owner.find(unread), SEEN)
    athena.run_after(days=2)
    owner.drag(owner.find(dragged), "INBOX")
    owner.read_all()
    athena.run()
    athena.run_after(days=9)
    assert folders_of(owner, older, starred, unread, dragged) == ["INBOX"] * 4
    for message, why in ((older, "it was here before"), (unread, "you marked it unread"), (dragged, "you put it here")):
        assert athena.json("explain", message)["timing"].startswith(f"stays: {why}")
    owner.unflag(owner.find(starred))
    athena.run()
    assert owner.where(starred) == [BILLS]


@pytest.mark.slow
def test_bulk_that_is_for_the_owner_waits_and_says_why(owner, tidying):
    (sent,) = owner.put("Sent", [letter(WORK, owner.rng, days_ago=1, outgoing=True)])
    (starred,) = owner.fill(NEWS, count=1, flags=(SEEN, FLAGGED))
    heads = {
        "it answers your message of": f"In-Reply-To: {sent}",
        "it continues a thread in which you have a star": f"References: {starred}",
        "it names you in To or Cc": "List-Post: <mailto:all@nightsky.example>",
        "it is marked important": "Importance: high",
        "it failed its sender's DMARC check": "Authentication-Results: mx.example; dmarc=fail",
    }
    waiting = {why: owner.receive(NEWS, head=f"{head}\r\n".encode()) for why, head in heads.items()}
    waiting["it seems to be urgent"] = owner.receive(NEWSLETTER._replace(subjects="Sign in with 482913"))
    ordinary = owner.receive(NEWS)
    tidying.run()
    assert folders_of(owner, ordinary, *waiting.values()) == [NEWS] + ["INBOX"] * len(waiting)
    for why, message in waiting.items():
        assert tidying.json("explain", message)["timing"].startswith(f"waits until read: {why}")
        assert why in owner.card("inbox", message).body()


@pytest.mark.slow
def test_a_folders_timing_follows_the_owners_habits_unless_it_is_configured(owner, tidying):
    def timing(path):
        return " ".join(next(line for line in tidying.cli("check").splitlines() if line.startswith(path)).split()[2:])

    def posts(count, days_ago=0):
        return [to_a_list(letter(CHOIR, owner.rng, days_ago)) for _ in range(count)]

    owner.put(CHOIR, posts(14, days_ago=3), flags=())  # a list that they seldom read
    tidying.run()
    (first,) = owner.put("INBOX", posts(1), flags=())
    tidying.run()
    assert owner.where(first) == [CHOIR]
    assert timing(CHOIR).startswith("at-once") and timing(BILLS).startswith("after-reading")
    for item in owner.read(CHOIR)[:3]:
        owner.star(item)
    (second,) = owner.put("INBOX", posts(1), flags=())
    tidying.run()
    assert owner.where(second) == ["INBOX"] and "you answer or star" in timing(CHOIR)

    tidying.configure(file_read_after="0s", folders={"timing": {"choir": "at-once", "Finance": "never"}})
    bill, trip = owner.receive(BILLS, [SEEN]), owner.receive(TRAVEL, [SEEN])
    tidying.run()
    assert folders_of(owner, second, bill, trip) == [CHOIR, "INBOX", TRAVEL]
    assert timing(BILLS).startswith("never: set in folders.timing")


@pytest.mark.parametrize("file_read_after", ["0s", "1d"])
@pytest.mark.slow
def test_reading_300_messages_in_a_sitting_does_not_trip_the_brake(owner, tidying, file_read_after):
    tidying.configure(max_moves_per_hour=20, cards_per_view=0, file_read_after=file_read_after)
    owner.fill("INBOX", BILLS, 300, flags=())
    tidying.run()
    owner.read_all()
    tidying.run()
    tidying.run_after(days=1.1)
    assert (len(owner.read("INBOX")), tidying.json("status")["paused"]) == (0, None)


def test_an_import_of_read_mail_trips_the_brake(owner, tidying):
    tidying.configure(max_moves_per_hour=20, cards_per_view=0)
    owner.fill("INBOX", BILLS, 25)
    tidying.run()
    tidying.run_after(days=1.1)
    assert len(owner.read("INBOX")) == 25 and "max_moves_per_hour" in tidying.json("status")["paused"]


def test_a_star_just_before_the_move_keeps_the_message(owner, tidying):
    bill = owner.receive(BILLS, [SEEN])
    tidying.run()
    item, tidying.days_later = owner.find(bill), 2
    with tidying.cycle() as cycle:
        commit = cycle.store.commit

        def star_once_it_is_planned(plan, now):
            commit(plan, now)
            if plan.moves:
                owner.star(item)

        cycle.store.commit = star_once_it_is_planned
        cycle.until_quiet()
    assert owner.where(bill) == ["INBOX"] and FLAGGED in owner.find(bill).flags


@pytest.mark.slow
def test_the_daemon_wakes_when_read_mail_is_due_and_can_no_longer_be_open(owner, tidying):
    tidying.configure(file_read_after="1m")
    bill, due = owner.receive(BILLS, [SEEN]), time.time() + 6
    tidying.days_later = (6 - OPEN_SECONDS) / DAY  # so it was first seen read nearly ten minutes ago
    tidying.run()
    with tidying.daemon():
        wait_for(lambda: any(item.mail["Message-ID"] == bill for item in owner.read(BILLS)))
        assert time.time() >= due


@pytest.mark.every_server
@pytest.mark.rotate("mode")
@pytest.mark.parametrize("mode", ["tag", "tidy"])
def test_archived_mail_goes_on_to_its_folder_if_it_is_sure(owner, athena, mode):
    owner.fill_usual()
    earlier, while_stopped, bill, odd = mail = [owner.receive(one) for one in (BILLS, BILLS, BILLS, "stranger")]
    athena.run()
    owner.drag(owner.find(earlier), "Archive")
    athena.run()
    owner.drag(owner.find(while_stopped), "Archive")
    athena.configure(mode=mode, file_archived=True)
    athena.run()
    out_of_a_folder = owner.read(TRAVEL)[0]
    for item in (owner.find(bill), owner.find(odd), out_of_a_folder):
        owner.drag(item, "Archive")
    athena.run()
    assert folders_of(owner, *mail) == ["Archive", "Archive", BILLS, "Archive"]
    assert owner.where(out_of_a_folder.mail["Message-ID"]) == ["Archive"]
    assert "you archived it" in owner.card("filed", bill).body()

    owner.drag(owner.find(bill), "Archive")
    athena.run()
    assert owner.where(bill) == ["Archive"], "what the owner moves back stays"


@pytest.mark.slow
def test_archived_mail_stays_archived_if_its_folders_timing_is_never(owner, tidying):
    tidying.configure(file_archived=True, folders={"timing": {BILLS: "never"}})
    mail = [owner.receive(BILLS), owner.receive(TRAVEL)]
    tidying.run()
    for message in mail:
        owner.drag(owner.find(message), "Archive")
    tidying.run()
    assert folders_of(owner, *mail) == ["Archive", TRAVEL]
