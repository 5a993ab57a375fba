"""The owner's word: holds, learned rules and written ones."""

from email.utils import parsedate_to_datetime

import pytest

from athenad.demo.mailbox import THEMES
from tests.support.owner import BILLS, NEWS, SEEN, STYLES, TRAVEL, WORK, only_from

POWER = only_from("City Power <billing@power.example>", BILLS)
WATER = only_from("Water Board <accounts@water.example>", BILLS)
FORGED = b"Authentication-Results: mx.example; dmarc=fail\r\n"


def lands_in(owner, athena, theme, **options):
    message = owner.receive(theme, **options)
    athena.run()
    return owner.find(message).folder


def correct(owner, athena, theme, to):
    message = owner.receive(theme)
    athena.run()
    owner.drag(owner.find(message), to)
    athena.run()


def said(athena):
    return [(rule["kind"], rule["list"] or rule["sender"], rule["folder"]) for rule in athena.json("rules")]


@pytest.fixture
def taught(owner, moving):
    """A rule for the power company, and a hold on the water board."""
    owner.fill(BILLS, POWER, 20)
    for _ in range(2):
        correct(owner, moving, POWER, TRAVEL)
    correct(owner, moving, WATER, "INBOX")
    return moving


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.slow
def test_one_drag_back_keeps_a_sender_in_the_inbox(owner, moving, style):
    bill, odd = owner.receive(POWER), owner.receive("stranger")
    moving.run()
    for message in (bill, odd):
        owner.drag(owner.find(message), "INBOX", style)
    assert [lands_in(owner, moving, theme) for theme in (POWER, "stranger", WATER)] == ["INBOX", "INBOX", BILLS]
    newest = owner.read("INBOX")[2].mail["Message-ID"]
    assert "you dragged mail from billing@power.example back" in moving.cli("explain", newest)
    assert "you dragged mail from billing@power.example back" in owner.card("inbox", newest).body()


@pytest.mark.slow
def test_in_tidy_mode_a_held_newsletter_waits_until_read_and_a_star_withdraws_the_hold(owner, tidying):
    tidying.configure(file_read_after="0s")
    correct(owner, tidying, NEWS, "INBOX")
    assert [lands_in(owner, tidying, NEWS, flags=flags) for flags in ((), [SEEN])] == ["INBOX", NEWS]
    owner.star(owner.card(action="withdraw"))
    assert (lands_in(owner, tidying, NEWS), said(tidying)) == (NEWS, [])


def test_two_corrections_make_a_rule_until_one_is_filed_elsewhere(owner, moving):
    owner.fill(BILLS, POWER, 40)
    correct(owner, moving, POWER, TRAVEL)
    assert said(moving) == []
    correct(owner, moving, POWER, TRAVEL)
    assert said(moving) == [("rule", "billing@power.example", TRAVEL)]
    assert lands_in(owner, moving, POWER) == TRAVEL
    assert "twice running" in owner.card("filed", owner.read(TRAVEL)[-1].mail["Message-ID"]).body()
    correct(owner, moving, POWER, WORK)
    assert said(moving) == []


@pytest.mark.slow
def test_corrections_on_cards_count_too(owner, tagging):
    for _ in range(2):
        bill = owner.receive(POWER)
        tagging.run()
        owner.drag(owner.card("inbox", bill), TRAVEL)
        tagging.run()
    bill = owner.receive(POWER)
    tagging.run()
    assert owner.card("inbox", bill).header("X-Athena-Folder") == TRAVEL
    assert tagging.json("explain", bill)["belongs_in"] == TRAVEL


@pytest.mark.slow
def test_the_owner_may_change_their_mind(owner, taught):
    for _ in range(2):
        correct(owner, taught, POWER, "Utilities")
    assert lands_in(owner, taught, POWER) == "Utilities"
    assert said(taught)[0] == ("rule", "billing@power.example", "Utilities")


@pytest.mark.slow
@pytest.mark.parametrize(("days", "rules"), [(1, 1), (8, 0)])
def test_a_lists_mail_that_was_read_between_two_corrections_parts_them_only_after_a_week(owner, moving, days, rules):
    owner.fill(NEWS, count=60)
    correct(owner, moving, NEWS, "Astronomy")
    read, second = owner.receive(NEWS), owner.receive(NEWS)
    moving.run()
    assert owner.where(read) == owner.where(second) == [NEWS]
    owner.read_all(NEWS)
    moving.run_after(days=days)
    owner.drag(owner.find(second), "Astronomy")
    moving.run()
    assert len(said(moving)) == rules


@pytest.mark.slow
@pytest.mark.parametrize(("end", "goes_to"), [(slice(-2, None), "Astronomy"), (slice(2), NEWS)], ids=["new", "old"])
def test_refiling_a_lists_newest_mail_makes_a_rule_whoever_filed_it(owner, moving, end, goes_to):
    owner.fill(NEWS, count=60)
    moving.run()
    for item in sorted(owner.read(NEWS), key=lambda item: parsedate_to_datetime(item.mail["Date"]))[end]:
        owner.drag(item, "Astronomy")
    moving.run()
    assert (lands_in(owner, moving, NEWS), len(said(moving))) == (goes_to, goes_to != NEWS)


@pytest.mark.slow
def test_a_rule_that_is_replaced_between_two_passes_offers_the_older_mail(owner, taught):
    new = [owner.receive(POWER) for _ in range(2)]
    taught.run()
    for message in new:
        owner.drag(owner.find(message), WORK)
    taught.run()
    assert len(owner.cards(action="file-older", folder=WORK)) == 1


@pytest.mark.slow
def test_a_copy_is_no_correction_until_its_original_goes(owner, moving):
    owner.fill(BILLS, POWER, 40)
    bills = [owner.receive(POWER) for _ in range(2)]
    moving.run()
    originals = [owner.find(bill) for bill in bills]
    owner.imap.select_folder(owner.name(BILLS))
    owner.imap.copy([item.uid for item in originals], owner.name(TRAVEL))
    moving.run()
    assert said(moving) == []
    for item in originals:
        owner.purge(item)
    moving.run()
    assert said(moving) == [("rule", "billing@power.example", TRAVEL)]


@pytest.mark.slow
def test_undoing_a_correction_takes_back_its_rule(owner, tagging):
    bills = [owner.receive(POWER) for _ in range(2)]
    tagging.run()
    for bill in bills:
        owner.drag(owner.card("inbox", bill), TRAVEL)
        tagging.run()
    assert said(tagging) == [("rule", "billing@power.example", TRAVEL)]
    tagging.cli("undo")
    tagging.run()
    assert [kind for kind, _, _ in said(tagging)] == ["hold"]


@pytest.mark.slow
def test_confirming_a_move_from_before_a_rule_does_not_end_it(owner, moving):
    owner.fill(BILLS, POWER, 40)
    earlier = owner.receive(POWER)
    for _ in range(2):
        correct(owner, moving, POWER, TRAVEL)
    owner.star(owner.card("filed", earlier))
    moving.run()
    assert said(moving) == [("rule", "billing@power.example", TRAVEL)]


@pytest.mark.parametrize("folder", ["Archive", "Offers"])
def test_a_drag_back_counts_from_a_rules_folder_that_is_not_learned(owner, moving, folder):
    owner.create(folder)
    moving.configure(rules=[{"sender": "power.example", "folder": folder}], folders={"exclude": ["Offers"]})
    assert lands_in(owner, moving, POWER) == folder
    owner.drag(*owner.read(folder), "INBOX")
    assert lands_in(owner, moving, POWER) == "INBOX"


@pytest.mark.slow
def test_corrections_to_two_folders_are_not_running(owner, moving):
    for to in (TRAVEL, WORK, TRAVEL):
        correct(owner, moving, POWER, to)
    assert said(moving) == []


@pytest.mark.slow
@pytest.mark.parametrize("to", ["Trash", "Junk", "Archive"])
def test_throwing_mail_away_makes_no_rule(owner, moving, to):
    for _ in range(2):
        correct(owner, moving, POWER, to)
    assert (said(moving), lands_in(owner, moving, POWER)) == ([], BILLS)


@pytest.mark.slow
def test_for_a_person_whose_mail_goes_to_many_folders_it_only_stops_the_old_guess(owner, moving):
    about = {path: only_from("Project Lead <lead@studio.example>", path) for path in (WORK, BILLS, "Family")}
    for path, theme in about.items():
        owner.fill(path, theme, 20 if path == WORK else 3)
    for _ in range(2):
        correct(owner, moving, about[WORK], TRAVEL)
    assert said(moving) == [("stop", "lead@studio.example", WORK)]
    assert lands_in(owner, moving, about[WORK]) not in (WORK, TRAVEL)


@pytest.mark.slow
def test_one_card_moves_the_older_mail_too_and_one_undoes_that(owner, taught):
    before = owner.mail()
    owner.star(owner.card(action="file-older"))
    taught.run()
    assert not any("power.example" in item.mail["From"] for item in owner.read(BILLS))
    assert len(owner.read(BILLS)) > 5 and owner.cards(action="file-older") == []
    owner.star(owner.card(action="undo", folder=BILLS))
    taught.run()
    assert owner.mail() == before
    assert ("rule", "billing@power.example", TRAVEL) in said(taught)


@pytest.mark.slow
@pytest.mark.every_server
def test_it_survives_a_rebuild_and_a_rename(owner, taught):
    taught.cli("rebuild")
    taught.run()
    owner.rename(TRAVEL, "Trips")
    assert [lands_in(owner, taught, theme) for theme in (POWER, WATER)] == ["Trips", "INBOX"]
    assert said(taught) == [("rule", "billing@power.example", "Trips"), ("hold", "accounts@water.example", None)]


@pytest.mark.slow
def test_it_can_be_withdrawn(owner, taught):
    assert "goes to Travel" in taught.cli("rules")
    for name in ("Billing@power.example", "accounts@water.example"):
        taught.cli("rules", "withdraw", name)
    assert (said(taught), lands_in(owner, taught, WATER)) == ([], BILLS)
    assert "Nothing has been learned" in taught.process("rules", "withdraw", "accounts@water.example").stderr


@pytest.mark.slow
@pytest.mark.parametrize("in_trash", [False, True])
def test_a_rule_whose_folder_is_gone_says_so_and_is_not_followed(owner, taught, in_trash):
    owner.create("Trash")
    owner.rename(TRAVEL, "Trash/Travel") if in_trash else owner.delete_folder(TRAVEL)
    taught.run()
    if taught.json("status")["paused"]:
        taught.cli("resume")
    assert lands_in(owner, taught, POWER) in (BILLS, "Uncategorized")
    problem = taught.json("rules")[0]["problem"]
    assert "is not followed" in problem and problem in taught.warnings()


@pytest.mark.every_server
def test_a_written_rule_is_followed_through_a_rename_but_not_for_a_forger(owner, moving):
    moving.configure(rules=[{"sender": "power.example", "folder": "travel"}])
    assert lands_in(owner, moving, POWER) == TRAVEL
    assert lands_in(owner, moving, POWER, head=FORGED) != TRAVEL
    owner.rename(TRAVEL, "Trips")
    assert lands_in(owner, moving, POWER) == "Trips"


@pytest.mark.parametrize("folder", ["Trash", "Junk", "Nowhere"])
@pytest.mark.slow
def test_a_written_rule_never_files_into_trash_junk_or_nowhere(owner, moving, folder):
    owner.create("Trash"), owner.create("Junk")
    moving.configure(rules=[{"sender": "power.example", "folder": folder}])
    assert lands_in(owner, moving, POWER) == BILLS
    assert "is not followed" in moving.cli("check") and len(moving.warnings()) == 1


@pytest.mark.slow
def test_undoing_many_moves_says_nothing_but_undoing_one_is_a_drag_back(owner, moving):
    mail = [owner.receive(theme) for theme in (POWER, POWER, WATER, TRAVEL)]
    moving.run()
    owner.star(owner.card(action="undo"))
    moving.run()
    assert [owner.where(message) for message in mail] == [["INBOX"]] * 4
    assert (said(moving), moving.json("status")["corrected"], lands_in(owner, moving, POWER)) == ([], 0, BILLS)
    moving.cli("undo")
    moving.run()
    assert said(moving) == [("hold", "billing@power.example", None)]


@pytest.mark.slow
def test_dragging_a_whole_folder_back_says_nothing(owner, moving):
    for number in range(30):
        owner.fill(BILLS, THEMES[BILLS]._replace(senders=f"desk@shop{number}.example"), 1)
    moving.run()
    for item in owner.read(BILLS)[14:]:
        owner.drag(item, "INBOX")
    moving.run()
    assert said(moving) == []


def test_mail_that_a_filter_files_is_learned_and_makes_no_rule(owner, moving):
    owner.fill(TRAVEL, POWER, 3, flags=())
    moving.run()
    assert (said(moving), moving.learned()[TRAVEL], moving.json("history")) == ([], 17, [])
