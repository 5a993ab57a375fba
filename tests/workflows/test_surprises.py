"""A surprise stops filing until the owner resumes it."""

import re
import shutil

import pytest

from athenad.domain.rules.owner_moves import MAX_ORIGINS_AT_ONCE
from tests.support.athena import Athena
from tests.support.owner import BILLS, SEEN, TRAVEL, WORK, letter


@pytest.mark.slow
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


@pytest.mark.slow
@pytest.mark.parametrize("judged_at_once", [4, 2000])
def test_an_unusual_number_of_moves_pauses_filing_and_all_are_counted(owner, moving, monkeypatch, judged_at_once):
    monkeypatch.setattr("athenad.workflows.new_mail.VERDICTS_PER_PASS", judged_at_once)
    moving.configure(max_moves_per_hour=3)
    owner.fill("INBOX", BILLS, 10, flags=())
    assert "Dry run: 10 moves" in moving.cli("run", "--dry-run")
    moving.run()
    (card,) = owner.cards(action="resume")
    assert (len(owner.read("INBOX")), "10 messages would then move" in " ".join(card.body().split())) == (10, True)
    assert "Dry run: 10 moves" in moving.cli("run", "--dry-run")
    owner.star(card)
    moving.run()
    assert owner.read("INBOX") == []


@pytest.mark.slow
@pytest.mark.parametrize("root", ["Athena", "Helper"])
def test_a_second_daemon_stops_both(owner, account, moving, tmp_path, root):
    second = Athena(account, tmp_path / "second")
    second.configure(mode="move", folders={"root": root})
    second.run()
    assert second.json("status")["paused"] is None, "cards from before its first run may be of a lost store"
    bill = owner.receive(BILLS)
    second.run()
    owner.drag(owner.find(bill), "INBOX")
    for athena in (moving, second):
        athena.run()
        assert "second athenad" in athena.json("status")["paused"]
    assert (owner.where(bill), len(owner.cards(action="resume", under=""))) == (["INBOX"], 2)
    moving.cli("resume")  # the second has been stopped, though it wrote last
    trip = owner.receive(TRAVEL)
    moving.run()
    assert (owner.where(bill), owner.where(trip)) == (["INBOX"], [TRAVEL])


@pytest.mark.slow
def test_a_restored_store_pauses_and_never_moves_what_the_owner_took_back(owner, moving, tmp_path):
    read = owner.receive(WORK, [SEEN])
    moving.run()
    shutil.copytree(moving.config.state, tmp_path / "backup")
    bill = owner.receive(BILLS)
    moving.configure(cards_per_view=0)  # so the later store takes away a card of the earlier one
    moving.run()
    owner.drag(owner.find(bill), "INBOX")
    moving.run()

    moving.configure(state_dir="backup", cards_per_view=200)
    moving.run()
    assert "restored from a backup" in owner.card(action="resume").body()
    trip = owner.receive(TRAVEL)
    owner.star(owner.card(action="resume"))
    moving.run()
    assert (owner.where(bill), owner.where(trip), moving.json("status")["paused"]) == (["INBOX"], [TRAVEL], None)
    assert len(owner.cards("inbox", read)) == 1


@pytest.mark.slow
@pytest.mark.both_layouts
def test_a_backup_of_minutes_ago_is_noticed_after_a_drag_back_that_made_no_hold(owner, moving, tmp_path):
    for theme in (TRAVEL, "stranger"):  # so that more such moves are worth no card
        owner.receive(theme)
    trips = [letter(TRAVEL, owner.rng) for _ in range(MAX_ORIGINS_AT_ONCE + 1)]
    trips = [re.sub(rb"(?m)^From: .*\r", b"From: desk%d@blueair.example\r" % n, raw) for n, raw in enumerate(trips)]
    moving.configure(cards_per_view=0)
    moving.run()
    shutil.copytree(moving.config.state, tmp_path / "backup")
    messages = owner.put("INBOX", trips, flags=())
    moving.run()
    assert all(owner.where(message) != ["INBOX"] for message in messages)
    for message in messages:
        owner.drag(owner.find(message), "INBOX")
    moving.run()
    assert moving.json("rules") == []

    moving.configure(state_dir="backup")
    moving.run()
    assert all(owner.where(message) == ["INBOX"] for message in messages)
    assert "restored from a backup" in moving.json("status")["paused"]


@pytest.mark.slow
def test_a_clock_that_ran_ahead_holds_nothing_up_afterwards(owner, moving):
    moving.configure(max_moves_per_hour=3)
    for moving.days_later in (365, 366):
        owner.fill("INBOX", BILLS, 3, flags=())
        moving.run()
    moving.configure(move_after="1h")
    waiting = owner.receive(WORK)
    moving.run()
    moving.configure(move_after="0s")

    for moving.days_later in (0, 1):
        trip = owner.receive(TRAVEL)
        moving.run()
        assert (owner.where(trip), owner.where(waiting)) == ([TRAVEL], [WORK])
    owner.star(owner.card(action="undo"))
    moving.run()
    assert len(owner.read(BILLS)) == 20, "those moves were not of the last day"
