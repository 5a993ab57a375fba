"""A card that is out of date does not look current, and a star on it is answered all the same."""

import pytest

from tests.support.owner import BILLS, TRAVEL, WORK, letter
from tests.support.sorting import discover, do, topics

ACTIONS, REVIEW = "Athena/Actions", "Athena/Review"


@pytest.fixture
def layout():
    return "compact"


@pytest.mark.every_server
def test_the_cards_of_a_filed_backlog_are_marked_and_still_answer(owner, tagging):
    starred, dragged, *others = [owner.receive(TRAVEL) for _ in range(4)]
    tagging.run()
    listed = {message: owner.card("inbox", message) for message in (starred, dragged)}
    do(owner, tagging, "file-sure", "INBOX")
    assert (owner.cards("inbox"), len(owner.outdated(REVIEW))) == ([], 4)
    owner.star(listed[starred])
    owner.drag(listed[dragged], WORK)
    tagging.run()
    assert [owner.where(message) for message in (starred, dragged, *others)] == [[TRAVEL], [WORK], [TRAVEL], [TRAVEL]]
    assert tagging.learned()[TRAVEL] == 14 + 1
    tagging.run_after(days=0.1)
    if owner.imap.has_capability("UIDPLUS"):
        assert owner.outdated(REVIEW) == owner.outdated(WORK) == []


@pytest.mark.slow
def test_one_offer_looks_current_and_clearing_the_others_declines_nothing(owner, tagging):
    for _ in range(3):
        owner.receive(BILLS)
        tagging.run()
    (current,) = owner.cards(action="file-sure")
    oldest, older = owner.outdated(ACTIONS)
    owner.drag(older, "Trash")
    tagging.run()
    assert owner.card(action="file-sure").uid == current.uid
    owner.star(oldest)
    tagging.run()
    assert owner.card(action="undo", folder="INBOX").header("Subject") == "Filed 1 message from INBOX. Star to undo"


@pytest.mark.on("pymap", "dovecot", "courier")
@pytest.mark.slow
def test_after_a_rename_cards_have_the_new_name_and_the_old_ones_work(owner, tagging, server):
    owner.fill(TRAVEL, count=8), owner.fill(WORK, count=8)
    (slip,) = owner.fill(WORK, TRAVEL, 1)
    (sent,) = owner.put("Sent", [letter(TRAVEL, owner.rng, outgoing=True)])
    trip, other = owner.receive(TRAVEL), owner.receive(TRAVEL)
    tagging.configure(threshold=0.8)
    tagging.run_after(days=0.1)
    listed = [owner.card("inbox", trip), owner.card("misfiled", slip), owner.card("sent", sent)]
    owner.rename(TRAVEL, "Journeys")
    tagging.run()
    assert [card.header("Subject") for card in owner.cards() if TRAVEL in card.body()] == []
    assert owner.card("inbox", other).header("X-Athena-Folder") == "Journeys"
    for card in listed:
        owner.star(card)
    tagging.run()
    if server == "courier":  # which gives the folder new UIDs, so that it seems to be another
        assert [card.header("Subject") for card in owner.cards(action="result")] == ["Not filed: Travel is gone"] * 3
    else:
        assert [owner.where(message) for message in (trip, slip, sent)] == [["Journeys"]] * 3


def test_a_star_for_a_folder_that_was_deleted_meanwhile_gets_a_word(owner, tagging):
    owner.fill("Garden", count=6)
    trip = owner.receive("Garden")
    tagging.run()
    listed = owner.card("inbox", trip, folder="Garden")
    owner.delete_folder("Garden")
    tagging.run()
    owner.star(listed)
    tagging.run()
    assert owner.card(action="result").header("Subject") == "Not filed: Garden is gone"


@pytest.mark.slow
@pytest.mark.on("dovecot", "dovecot-mbox")
def test_a_card_leaves_a_folder_out_and_an_old_proposal_says_how_it_differed(owner, athena, pile):
    athena.run()
    do(owner, athena, "propose")
    listed = owner.card(action="file-rest")
    left_out, *kept = (card.header("X-Athena-Folder") for card in owner.cards(action="leave-out"))
    do(owner, athena, "leave-out", left_out)
    assert len(topics(owner, pile)) == len(kept) > 0 and left_out not in owner.card(action="file-rest").body()
    owner.star(listed)
    athena.run()
    assert left_out not in owner.folders() and set(kept) <= set(owner.folders())
    filed, undo = sum(len(owner.read(path)) for path in kept), owner.card(action="undo", folder="Archive")
    said = listed.header("Subject").split(", ")[1].split()[0]
    assert undo.header("Subject") == f"Filed {filed} messages from Archive, not {said}. Star to undo"
    assert f"{left_out}: 0 messages, where the card said" in undo.body()
    assert owner.cards(action="leave-out") == []


@pytest.mark.slow
def test_undoing_the_last_day_points_to_a_batchs_own_card(owner, tagging):
    owner.fill("INBOX", BILLS, 3)
    tagging.run()
    do(owner, tagging, "file-sure", "INBOX")
    batch = owner.card(action="undo", folder="INBOX")
    assert "card said" not in batch.body()
    do(owner, tagging, "undo", "")
    answer = owner.card(action="result")
    assert "Nothing to undo" not in answer.header("Subject") and batch.header("Subject") in answer.body()


@pytest.mark.slow
def test_a_sample_is_answered_after_its_source_was_renamed(owner, athena, pile):
    discover(owner, athena, pile, digests=1)
    listed = owner.cards("topic")[0]
    owner.rename("Archive", "Archives")
    athena.run()
    assert not any("in Archive." in card.body() for card in owner.cards("topic"))
    owner.star(listed)
    athena.run()
    assert "✓" in owner.card("topic", listed.header("X-Athena-Original")).header("Subject")
