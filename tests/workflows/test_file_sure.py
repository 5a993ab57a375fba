"""One star, or one command, files all the waiting mail that the model is sure of."""

import pytest

from tests.support.owner import BILLS, FLAGGED, SEEN, TRAVEL, WORK, only_from
from tests.support.sorting import do

pytestmark = pytest.mark.both_layouts

MINUTE = 1 / (24 * 60)  # in days


@pytest.mark.every_server
def test_one_star_files_more_than_has_cards_and_one_undoes_it(owner, athena):
    owner.fill_usual()
    bills, tickets = owner.fill("INBOX", BILLS, 6), owner.fill("INBOX", TRAVEL, 4, flags=())
    staying = [owner.receive("stranger"), *owner.fill("INBOX", BILLS, 1, [SEEN, FLAGGED])]
    athena.configure(cards_per_view=2)
    athena.run()
    before, card = owner.mail(), owner.card(action="file-sure", folder="INBOX")
    assert card.header("Subject") == "File the 10 messages in INBOX that Athena is sure of"
    assert all(
        words in card.body() for words in (f"{BILLS}: 6 messages", f"{TRAVEL}: 4 messages", "4 of them are unread")
    )
    do(owner, athena, "file-sure", "INBOX")
    where = owner.mail()
    assert [where[m] for m in bills + tickets + staying] == [[BILLS]] * 6 + [[TRAVEL]] * 4 + [["INBOX"]] * 2
    assert owner.cards(action="file-sure") == []
    status = athena.json("status")
    assert (status["unread_filed"], status["confirmed"], athena.learned()[BILLS]) == ({TRAVEL: 4}, 0, 14)

    do(owner, athena, "undo", "INBOX")
    assert (owner.mail(), athena.json("rules"), athena.json("status")["corrected"]) == (before, [], 0)
    assert "10 messages" in owner.card(action="file-sure").header("Subject")
    assert owner.find(bills[0]).tags == ["athena-finance-bills"] * owner.account.keeps_keywords


@pytest.mark.slow
def test_the_owners_word_outranks_it(owner, moving):
    dragged_back = owner.receive(only_from("billing@power.example", BILLS))
    moving.run()
    owner.drag(owner.find(dragged_back), "INBOX")
    moving.configure(mode="tag", folders={"timing": {WORK: "never"}})
    held = owner.receive(only_from("billing@power.example", BILLS))
    dismissed, never, free = owner.receive(TRAVEL), owner.receive(WORK), *owner.fill("INBOX", TRAVEL, 1)
    moving.run()
    owner.purge(owner.card("inbox", dismissed))
    moving.run()
    assert moving.json("file-sure", "--dry-run") == {"folders": {TRAVEL: 1}, "moved": 0}
    do(owner, moving, "file-sure", "INBOX")
    where = owner.mail()
    assert [where[m] for m in (dragged_back, held, dismissed, never, free)] == [["INBOX"]] * 4 + [[TRAVEL]]


@pytest.mark.slow
def test_a_star_files_what_its_card_listed_and_no_more(owner, tagging):
    listed, gone = owner.fill("INBOX", BILLS, 2)
    tagging.run()
    old = owner.card(action="file-sure")
    later = owner.fill("INBOX", TRAVEL, 3)
    owner.drag(owner.find(gone), WORK)
    tagging.run_after(days=MINUTE)
    assert owner.card(action="file-sure").uid != old.uid
    owner.star(old)
    tagging.run_after(days=MINUTE)
    assert [owner.where(m) for m in (listed, gone, *later)] == [[BILLS], [WORK], *[["INBOX"]] * 3]
    assert "3 messages" in owner.card(action="file-sure").header("Subject")


@pytest.mark.slow
def test_stars_on_single_cards_do_not_fill_actions_with_its_card(owner, tagging):
    waiting = owner.fill("INBOX", BILLS, 20)
    with tagging.cycle() as cycle:
        cycle.until_quiet()
        for message in waiting[:4]:
            owner.star(owner.card("inbox", message))
            cycle.until_quiet()
    assert len(owner.cards(action="file-sure")) == 1


@pytest.mark.slow
def test_the_command_files_both_folders_as_one_batch(owner, tagging):
    mail = [*owner.fill("INBOX", BILLS, 3), *owner.fill("Uncategorized", TRAVEL, 2)]
    with tagging.cycle() as cycle:
        cycle.read_everything()  # as init does: nothing has been judged
    before = owner.mail()
    assert f"{BILLS}: 3 messages" in tagging.cli("file-sure", "--dry-run") and owner.mail() == before
    assert "Moved 5 messages" in tagging.cli("file-sure")
    assert [owner.where(message) for message in mail] == [[BILLS]] * 3 + [[TRAVEL]] * 2
    tagging.run()
    assert "from INBOX and Uncategorized" in owner.card(action="undo", folder="INBOX").header("Subject")
    tagging.cli("undo")
    assert owner.mail() == before
    assert "No mail waits in Travel" in tagging.process("file-sure", TRAVEL).stderr


def test_old_mail_is_judged_again_as_soon_as_there_is_a_new_folder(desk, monkeypatch):
    monkeypatch.setattr("athenad.store.verdicts.FRESH_LOOKS", 2)
    waiting = desk.fill("INBOX", "Garden", 6)
    desk.work()
    garden = desk.make_folder("Garden")
    desk.fill("Garden", "Garden", 14)
    desk.work()
    assert {verdict.folder for verdict in desk.store.verdicts.of(waiting).values()} == {garden.id}
