"""Several things happen between two passes, or a server fails to show something. The owner's word still wins."""

import re
from contextlib import suppress

import pytest

from athenad.domain.errors import Disconnected
from tests.support.owner import BILLS, TRAVEL, letter
from tests.support.proxy import Fault
from tests.support.sorting import discover, do, original


def copy_and_lose_the_connection(owner, athena, proxy):
    bill = owner.receive(BILLS)
    proxy.fail(b"UID COPY", Fault("cut", "after"))
    with suppress(Disconnected):
        athena.run()
    assert owner.where(bill) == [BILLS, "INBOX"]
    return bill


@pytest.mark.on("dovecot-no-move")
@pytest.mark.parametrize("folder", [TRAVEL, "Trash"])
def test_the_copy_of_a_half_made_move_is_moved_on(owner, moving, proxy, folder):
    bill = copy_and_lose_the_connection(owner, moving, proxy)
    owner.drag(owner.read(BILLS)[-1], folder)
    moving.run()
    assert owner.where(bill) == [folder]


@pytest.mark.on("dovecot-no-move")
def test_a_half_made_move_waits_until_its_target_can_be_read(owner, moving, proxy):
    bill = copy_and_lose_the_connection(owner, moving, proxy)
    proxy.fail(b'EXAMINE "Finance', Fault("refuse"), times=2)
    moving.run(), moving.run()
    assert owner.where(bill) == [BILLS]


@pytest.mark.slow
def test_cards_in_a_folder_that_cannot_be_read_are_not_dismissed(owner, tagging, proxy):
    trip = owner.receive(TRAVEL)
    refused = proxy.fail(b'EXAMINE "Athena/Inbox/Travel"', Fault("refuse"), times=4)
    for _ in range(4):
        tagging.run()
    assert (len(refused), len(owner.cards("inbox", trip))) == (4, 1)


def test_a_dismissed_card_that_is_put_back_counts_again(owner, tagging):
    trip = owner.receive(TRAVEL)
    tagging.run()
    owner.purge(card := owner.card("inbox", trip))
    tagging.run()
    owner.put(card.folder, [card.raw])
    tagging.run()
    assert len(owner.cards("inbox", trip)) == 1


@pytest.mark.slow
@pytest.mark.parametrize("why", ["one of its messages has left", "the sync is behind"])
def test_a_deleted_topic_is_not_filed(owner, athena, pile, monkeypatch, why):
    (theme, folder), _ = discover(owner, athena, pile, 2).items()
    if why == "the sync is behind":
        owner.fill(TRAVEL)
        monkeypatch.setattr("athenad.sync.pacing.LONGEST_SLICE_SECONDS", 0)
        monkeypatch.setattr("athenad.sync.fetching.FIRST_CHUNK", 1)
    else:
        owner.purge(owner.find(original(owner.read(folder)[0])))
        athena.run()
    owner.delete_folder(folder)
    do(owner, athena, "file-rest")
    filed = {pile[message] for message, where in owner.mail().items() if where[0].startswith("Archive/")}
    assert len(filed) == 1 and theme not in filed


@pytest.mark.slow
def test_a_drag_outranks_file_rest_and_two_batches_stay_two(owner, athena, pile):
    owner.fill_usual()
    owner.fill("INBOX", "Garden", 24), owner.fill("INBOX", "Choir", 24)
    athena.run()
    do(owner, athena, "discover", "INBOX")
    dragged = original(owner.cards("topic")[0])
    do(owner, athena, "discover")
    for card in owner.cards(action="file-rest"):
        owner.star(card)
    owner.drag(owner.card("inbox", dragged), TRAVEL)
    athena.run()
    assert owner.where(dragged) == [TRAVEL]
    assert sorted(card.header("X-Athena-Folder") for card in owner.cards(action="undo")) == ["", "Archive", "INBOX"]


@pytest.mark.slow
def test_file_rest_does_not_move_back_what_the_owner_took_out(owner, athena, pile):
    athena.run()
    for item in owner.read("Archive")[:4]:
        owner.drag(item, "Garden")
    athena.run()
    owner.drag(taken := owner.read("Garden")[0], "Archive")
    athena.run()
    do(owner, athena, "reorganize"), do(owner, athena, "file-rest")
    assert (owner.where(taken.mail["Message-ID"]), len(owner.read("Garden"))) == (["Archive"], 23)


def test_undoing_the_day_leaves_what_the_owner_has_refiled(owner, moving):
    trip = owner.receive(TRAVEL)
    for folder in (BILLS, TRAVEL):
        moving.run()
        owner.drag(owner.find(trip), folder)
    owner.star(owner.card(action="undo"))
    moving.run()
    assert owner.where(trip) == [TRAVEL]


@pytest.mark.parametrize("move_after", ["0s", "2m"])
@pytest.mark.slow
def test_moving_the_message_outranks_a_star_on_its_card(owner, moving, move_after):
    moving.configure(move_after=move_after)
    odd = owner.receive("stranger")
    for moving.days_later in (0, 0.002):
        moving.run()
    assert "Uncategorized" in owner.card("inbox", odd).body()
    owner.star(owner.card("inbox", odd))
    owner.drag(owner.find(odd), "INBOX")
    moving.run()
    assert owner.where(odd) == ["INBOX"]
    card = owner.card("inbox", odd)
    owner.star(card)
    moving.run()
    assert owner.where(odd) == [card.header("X-Athena-Folder")], "a later star counts"


@pytest.mark.slow
@pytest.mark.parametrize("source", ["Junk", "Sent"])
def test_old_unread_mail_that_the_owner_brings_to_the_inbox_stays(owner, athena, source):
    owner.fill_usual()
    (bill,) = owner.fill(source, BILLS, 1, ())
    athena.configure(mode="move")
    athena.run()
    owner.drag(owner.find(bill), "INBOX")
    athena.run()
    assert owner.where(bill) == ["INBOX"]


@pytest.mark.on("dovecot-no-condstore")
@pytest.mark.slow
def test_old_inbox_mail_stays_even_if_the_first_look_at_it_fails(owner, athena, proxy):
    owner.fill_usual()
    bill = owner.receive(BILLS)
    athena.configure(mode="move")
    refused = proxy.fail(b'STATUS "INBOX"', Fault("refuse"))
    athena.run(), athena.run()
    assert refused and owner.where(bill) == ["INBOX"]


@pytest.mark.parametrize("second_thought", ["dismissal", "tag mode"])
def test_a_move_that_had_to_wait_heeds_a_second_thought(owner, moving, proxy, second_thought):
    trip = owner.receive(TRAVEL)
    proxy.fail(b"UID MOVE", Fault("refuse"))
    moving.run()
    owner.purge(owner.card("inbox", trip)) if second_thought == "dismissal" else moving.configure(mode="tag")
    moving.run()
    assert (owner.where(trip), moving.warnings()) == (["INBOX"], [])


def test_a_renamed_view_moves_nothing_even_if_its_name_is_taken_again(owner, moving):
    trip = owner.receive(TRAVEL)
    moving.run()
    owner.rename("Athena/Filed", "Done")
    owner.create("Athena/Filed")
    moving.run()
    assert owner.where(trip) == [TRAVEL]


@pytest.mark.slow
def test_gestures_outlast_changes_to_folders(owner, tagging):
    dragged, starred = owner.receive(BILLS), owner.receive(TRAVEL)
    tagging.run()
    owner.drag(card := owner.card("inbox", dragged), "Work/Lighthouse")
    owner.delete_folder(card.folder)
    owner.star(owner.card("inbox", starred))
    owner.rename(TRAVEL, "Trips")
    tagging.run()
    assert (owner.where(dragged), owner.where(starred)) == (["Work/Lighthouse"], ["Trips"])


@pytest.mark.slow
def test_a_folder_that_is_rolled_over_is_no_correction_and_a_deleted_one_is_not_proposed(owner, moving):
    owner.receive(TRAVEL), owner.receive(BILLS)
    moving.run()
    owner.rename(TRAVEL, "Trips")
    owner.create(TRAVEL)
    owner.rename(BILLS, "Trash/Bills")
    moving.run()
    assert (moving.json("status")["corrected"], moving.learned()["Trips"]) == (0, 14)
    assert [card.header("X-Athena-Folder") for card in owner.cards("filed")] == ["Trips"]


def test_a_draft_dropped_under_athena_goes_back(owner, tagging):
    (draft,) = owner.put("Drafts", [letter(TRAVEL, outgoing=True)])
    tagging.run()
    owner.drag(owner.find(draft), "Athena/Sent")
    tagging.run()
    assert owner.where(draft) == ["Drafts"]


@pytest.mark.slow
def test_a_server_that_ignores_case_gets_each_card_once(owner, tagging, proxy):
    owner.receive(TRAVEL)
    tagging.run()
    owner.rename(TRAVEL, "TRAVEL")
    proxy.on_command = lambda command: re.sub(b"(Athena/Inbox/)TRAVEL", rb"\1Travel", command)
    tagging.run()
    assert owner.card("inbox").header("X-Athena-Folder") == "TRAVEL"


@pytest.mark.on("dovecot-no-condstore")
def test_a_target_that_refuses_everything_does_not_keep_it_busy(owner, moving, proxy):
    trip = owner.receive(TRAVEL)
    proxy.fail(rb'(STATUS|EXAMINE|UID MOVE \S+) "Travel"', Fault("refuse"), times=10**6)
    moving.run()
    assert (owner.where(trip), len(proxy.sent(b"UID MOVE"))) == (["INBOX"], 1)


def test_uncertain_mail_is_never_put_in_the_trash(owner, moving):
    moving.configure(folders={"uncategorized": "Trash/Unsure"})
    odd = owner.receive("stranger")
    moving.run()
    assert owner.where(odd) == ["INBOX"]
