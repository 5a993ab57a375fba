"""A card that a client may still be listing stays answerable."""

import pytest

from tests.support.owner import BILLS, SEEN, TRAVEL, WORK
from tests.support.sorting import discover, do

MINUTE = 1 / (24 * 60)  # in days


def uids(cards):
    return [(card.folder, card.uid) for card in cards]


@pytest.mark.both_layouts
@pytest.mark.slow
def test_a_star_does_what_its_card_said_whatever_the_model_thinks_by_now(owner, tagging):
    starred, waiting = owner.receive("Garden"), owner.receive("Garden")
    tagging.run()
    listed = owner.cards("inbox")
    owner.fill("Garden")
    tagging.run()
    assert uids(owner.cards("inbox")) == uids(listed)

    tagging.days_later = 1
    card = owner.card("inbox", starred)
    owner.star(card)
    tagging.run()
    assert owner.where(starred) == [card.header("X-Athena-Folder")] != ["Garden"]
    assert owner.card("inbox", waiting).header("X-Athena-Folder") != "Garden", "not within an hour of a gesture"
    tagging.days_later += 61 * MINUTE
    tagging.run()
    assert owner.card("inbox", waiting).header("X-Athena-Folder") == "Garden"


@pytest.mark.rotate("answer")
@pytest.mark.parametrize("answer", ["star", WORK, "Garden"])
@pytest.mark.slow
def test_a_card_outlasts_the_unasked_move_that_another_answer_brought_about(owner, moving, answer):
    first, second = owner.receive("Garden"), owner.receive("Garden")
    moving.run()
    card = owner.card("inbox", second)
    owner.drag(owner.card("inbox", first), "Garden")
    owner.fill("Garden")
    moving.run()
    assert owner.where(second) == ["Garden"]
    owner.star(card) if answer == "star" else owner.drag(card, answer)
    moving.run()
    meant = card.header("X-Athena-Folder") if answer == "star" else answer
    assert (owner.where(second), owner.cards("inbox")) == ([meant], [])
    assert sum(moving.learned().values()) == len(owner.mail()), "the owner's word is learned at once"


@pytest.mark.slow
@pytest.mark.parametrize("theme", [BILLS, "stranger"])
def test_and_the_move_that_comes_after_move_after(owner, moving, theme):
    moving.configure(move_after="2m")
    answered, left = owner.receive(theme), owner.receive(BILLS)
    moving.run()
    card = owner.card("inbox", answered)
    moving.days_later = 3 * MINUTE
    moving.run()
    assert (owner.read("INBOX"), owner.cards("inbox", left)) == ([], [])
    owner.drag(card, WORK)
    moving.run()
    assert owner.where(answered) == [WORK]
    moving.days_later = 70 * MINUTE
    moving.run()
    assert owner.cards("inbox") == []


@pytest.mark.both_layouts
@pytest.mark.slow
def test_a_card_that_is_pushed_out_of_its_view_during_gestures_still_works(owner, tagging):
    tagging.configure(cards_per_view=2)
    first, second = owner.fill("INBOX", BILLS, 2)
    tagging.run()
    card = owner.card("inbox", second)
    owner.star(owner.card("inbox", first))
    for _ in range(2):
        owner.receive(TRAVEL, [SEEN])
    tagging.run()
    owner.star(card)
    tagging.run()
    assert (owner.where(second), len(owner.cards("inbox"))) == ([BILLS], 2)


@pytest.mark.slow
@pytest.mark.both_layouts
def test_a_replaced_action_card_works_for_ten_minutes_more(owner, athena, pile):
    discover(owner, athena, pile, digests=1)
    old_file_rest = owner.card(action="file-rest")
    owner.fill("Archive", "Garden", 2)
    owner.fill("Archive", "Choir", 2)
    athena.run()
    listed = owner.card(action="file-rest")
    athena.days_later = 9 * MINUTE
    athena.run()
    assert uids([old_file_rest])[0] in uids(owner.outdated("Athena/Actions"))
    athena.days_later = 11 * MINUTE
    athena.run()
    assert owner.outdated("Athena/Actions") == []

    do(owner, athena, "next-topic")
    assert owner.card(action="file-rest").uid != listed.uid
    owner.star(listed)
    athena.run()
    assert len(owner.cards(action="undo", folder="Archive")) == 1
    assert len([path for path in owner.folders() if path.startswith("Archive/")]) == 1, "only the topic that it listed"
    do(owner, athena, "file-rest")
    assert len([path for path in owner.folders() if path.startswith("Archive/")]) == 2
    assert owner.cards(action="file-rest") == []
