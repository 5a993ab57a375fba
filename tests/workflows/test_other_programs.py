"""Folders that another program empties or acts on."""

import pytest

from tests.support.owner import BILLS, SEEN, STYLES, TRAVEL, WORK, only_from

COLLEAGUE = only_from("Ida Quill <ida@lighthouse.example>", WORK)


def park(owner, athena, path, count=2, style="move"):
    messages = [owner.receive(COLLEAGUE, [SEEN]) for _ in range(count)]
    athena.run()
    for message in messages:
        owner.drag(owner.find(message), path, style)
    athena.run()
    return messages


def wake(owner, athena, messages, style="move"):
    for message in messages:
        owner.drag(owner.find(message), "INBOX", style)
    athena.run()


@pytest.mark.rotate("path")
@pytest.mark.parametrize("path", ["Later", "Mailspring/Snoozed", "@SaneNextWeek", "Snoozed"])
@pytest.mark.parametrize("style", STYLES)
def test_parking_is_no_correction_and_what_wakes_stays_without_a_hold(owner, tidying, path, style):
    parked = park(owner, tidying, path, style=style)
    third = owner.receive(COLLEAGUE, [SEEN])
    tidying.run()
    tidying.run_after(days=1.1)
    assert (owner.where(third), path in tidying.learned()) == ([WORK], False)
    owner.unflag(owner.find(parked[0]), SEEN)
    wake(owner, tidying, parked, style)
    tidying.run_after(days=9)
    assert ([owner.where(message) for message in parked], tidying.json("rules")) == ([["INBOX"]] * 2, [])
    assert "came back from a snooze" in tidying.cli("explain", parked[1])


def test_mail_that_was_parked_before_athenad_stays_when_it_wakes(owner, athena):
    owner.fill_usual()
    (old,) = owner.fill("Snoozed", BILLS, 1)
    athena.configure(mode="tidy", file_read_after="0s")
    athena.run()
    wake(owner, athena, [old])
    assert owner.where(old) == ["INBOX"]


def test_so_does_mail_that_was_parked_where_imap_does_not_show(owner, tidying):
    item = owner.find(owner.receive(BILLS, [SEEN]))
    tidying.run()
    owner.purge(item)
    tidying.run()
    (woken,) = owner.put("INBOX", [item.raw])
    tidying.run_after(days=2)
    assert owner.where(woken) == ["INBOX"]


@pytest.mark.slow
def test_a_rule_from_before_the_folder_was_known_is_not_followed_and_the_owner_is_told(owner, moving):
    moving.configure(folders={"learn": "Later"})
    park(owner, moving, "Later")
    filed = owner.receive(COLLEAGUE)
    moving.run()
    assert owner.where(filed) == ["Later"]
    moving.configure(folders={})
    later = owner.receive(COLLEAGUE)
    moving.run()
    assert (owner.where(later), moving.json("rules")) == ([WORK], [])
    assert "filed 1 unread message in Later" in moving.warnings()[0]


def test_a_card_files_nothing_there(owner, tagging):
    bill = owner.receive(BILLS)
    tagging.run()
    owner.drag(owner.card("inbox", bill), "Rejects")
    tagging.run()
    assert (owner.where(bill), owner.card(action="result").header("Subject")) == (["INBOX"], "Not filed in Rejects")


@pytest.mark.slow
@pytest.mark.parametrize("is_overruled", [False, True])
def test_one_is_known_by_its_mail_going_back_whatever_its_name(owner, tidying, is_overruled):
    tidying.configure(folders={"learn": ["Shelf"] * is_overruled})
    owner.fill("Shelf", "Garden")
    owner.fill("Shelf/Songs", "Choir", 3)
    for _ in range(2):
        wake(owner, tidying, park(owner, tidying, "Shelf"))
    assert ("Shelf" in tidying.learned(), bool(tidying.json("rules"))) == (is_overruled, is_overruled)
    assert "Shelf/Songs" in tidying.learned()
    if not is_overruled:
        assert "folders.learn" in owner.card(action="result").body()
        park(owner, tidying, "Shelf")
        assert tidying.json("rules") == []
        tidying.run_after(days=200)
        assert tidying.learned()["Shelf"] == 16


@pytest.mark.slow
def test_a_folder_to_file_in_is_not_taken_for_one(owner, moving):
    filed_by_us = [owner.receive(BILLS) for _ in range(4)]
    moving.run()
    old = [item.mail["Message-ID"] for item in owner.read(TRAVEL)[:4]]
    for pair in zip(filed_by_us, old, strict=True):
        wake(owner, moving, pair)
    wake(owner, moving, [item.mail["Message-ID"] for item in owner.read(WORK)])  # all at once
    owner.fill(WORK)
    moving.run()
    assert moving.learned() == {BILLS: 14, TRAVEL: 10, WORK: 14}
