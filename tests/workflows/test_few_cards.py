"""The compact layout shows only what needs an answer, and no layout writes a card without cause."""

import pytest

from athenad.domain.cards import Verb
from athenad.domain.cards.layout import Layout
from athenad.domain.mail import HOUR, SEEN
from athenad.domain.plan import Plan
from athenad.domain.settings import Mode
from athenad.domain.shared_notes import SYNC_PROGRESS, SyncProgress
from athenad.workflows import results
from athenad.workflows.base import Urgency
from tests.support.owner import BILLS, NEWS, TRAVEL, WORK, letter, only_from


@pytest.fixture
def layout():
    return "compact"


@pytest.mark.slow
def test_ten_arrivals_that_are_read_take_two_status_cards(owner, tidying):
    seen = {owner.card("status").uid}
    for _ in range(10):
        owner.receive(NEWS)
        tidying.run()
        seen.add(owner.card("status").uid)
        owner.read_all(NEWS)
        tidying.run()
        seen.add(owner.card("status").uid)
    assert (len(seen), owner.card("status").header("Subject")) == (1 + 2, "Athena status: all is well")
    owner.fill("Athena/Mine", "Garden", 1)
    tidying.run()
    assert owner.card("status").header("Subject") == "Athena status: 1 warning"


def test_the_status_is_new_every_six_hours(desk):
    editions = set()
    for _ in range(24):
        desk.put("INBOX", BILLS)
        desk.work()
        editions.add(desk.card(kind="status"))
        desk.now += HOUR
    assert len(editions) == 4


def test_filed_has_only_a_senders_first_move_to_a_folder(owner, moving):
    def from_a_new_address():
        return owner.put("INBOX", [letter(only_from("new@power.example", BILLS), owner.rng)], ())[0]

    moving.configure(threshold=0.5)
    known, first, second = owner.receive(BILLS), from_a_new_address(), from_a_new_address()
    moving.run()
    (card,) = owner.cards("filed")
    assert card.header("X-Athena-Original") in (first, second)
    for message in (first, second):
        owner.drag(owner.find(message), "Trash")
    third = from_a_new_address()
    moving.run()
    assert (owner.where(known), owner.where(third), owner.cards("filed"), owner.cards("inbox")) == (
        [BILLS],
        [BILLS],
        [],
        [],
    )


def test_in_tidy_mode_review_asks_only_about_read_mail_with_a_plausible_guess(desk):
    desk.configure(mode=Mode.TIDY, threshold=1, file_read_after=0)
    bill = desk.put("INBOX", BILLS, flags=SEEN)
    desk.put("INBOX", BILLS), desk.put("INBOX", "stranger", flags=SEEN)
    desk.work()
    assert desk.cards(kind="inbox") == []
    desk.carry_out_moves()
    desk.work()
    assert desk.store.places.size(desk.folder("Uncategorized").id) == 2
    assert [(card.message, card.found_in) for card in desk.cards(kind="inbox")] == [(bill, "Uncategorized")]


def test_sent_mail_has_five_sure_cards_until_one_is_used(desk):
    desk.configure(threshold=0.8)
    sent = desk.fill("Sent", WORK, 8)
    desk.put("Sent", "stranger"), desk.put("Drafts", WORK)
    desk.work()
    assert {card.message for card in desk.cards(kind="sent")} == set(sent[:5])
    desk.answer(desk.cards(kind="sent")[:1], Verb.STAR)
    desk.carry_out_moves()
    assert len(desk.cards(kind="sent")) == 7


@pytest.mark.parametrize("already", [0, 30])
def test_an_import_replaces_no_cards_but_new_mail_gets_one(desk, already):
    desk.configure(cards_per_view=30)
    desk.fill("INBOX", BILLS, already, days_ago=1000)
    desk.work()
    written = set(desk.cards(kind="inbox"))
    for part in range(5):
        desk.fill("INBOX", BILLS, 30, days_ago=900 - 30 * part)
        desk.work()
        written |= set(desk.cards(kind="inbox"))
    assert len(written) <= 30 + 20
    new = desk.put("INBOX", TRAVEL)
    desk.work()
    assert (desk.cards(kind="inbox")[0].message, len(desk.cards(kind="inbox"))) == (new, 30)


def test_results_count_toward_the_twelve_cards_of_actions(desk):
    desk.configure(layout=Layout())
    desk.fill("INBOX", BILLS, 20), desk.fill("Archive", "Garden", 20), desk.fill("Uncategorized", "Choir", 20)
    desk.work(), desk.work(Urgency.IDLE)
    desk.commit(sum((results.report(desk.view(), str(number), "Done") for number in range(4)), Plan()))
    actions = [card.action for card in desk.cards(home="Athena/Actions", kind="action")]
    assert (len(actions), actions.count("result")) == (12, 4) and {"guide", "pause", "undo"} <= set(actions)


def test_the_waiting_mail_is_counted_again_after_a_large_change_or_six_hours(desk):
    def offered():
        desk.work(), desk.work(Urgency.IDLE)
        return sum(one.messages for one in desk.card(action="file-sure").promise)

    desk.configure(threshold=0.5)
    desk.fill("INBOX", BILLS, 8)
    assert offered() == 8
    desk.put("INBOX", BILLS)
    assert offered() == 8
    desk.now += 6 * HOUR
    assert offered() == 9
    desk.fill("INBOX", BILLS, 3)
    assert offered() == 12


def test_old_mail_in_a_large_inbox_is_still_seen_to_be_read_and_to_be_due(desk, monkeypatch):
    monkeypatch.setattr("athenad.store.verdicts.FRESH_LOOKS", 2)
    desk.configure(mode=Mode.TIDY, file_read_after=HOUR, file_unread_after=None)
    oldest, *_ = desk.fill("INBOX", WORK, 6)
    desk.work(), desk.work()
    desk.mark(oldest, SEEN)
    desk.work()
    assert desk.store.verdicts.next_departure(desk.now) == desk.now + HOUR
    desk.now += HOUR
    assert [move.place.message for move in desk.work(Urgency.AT_ONCE).moves] == [oldest]


def test_old_mail_is_timed_again_once_the_sync_has_caught_up(desk, monkeypatch):
    monkeypatch.setattr("athenad.store.verdicts.FRESH_LOOKS", 2)
    desk.fill(desk.make_folder(NEWS).path, NEWS, 14)
    desk.configure(mode=Mode.TIDY, move_after=HOUR)
    desk.fill("INBOX", NEWS, 6)
    for progress in (None, SyncProgress(1, 2), None):
        desk.store.notes.set(SYNC_PROGRESS, progress)
        desk.work(), desk.work()
    desk.now += HOUR
    assert len(desk.work(Urgency.AT_ONCE).moves) == 6
