"""A surprise stops filing until the owner resumes it."""

from tests.support.owner import BILLS, TRAVEL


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
