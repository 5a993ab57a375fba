"""Folders whose role no attribute tells: special ones by other names, the owner's among ours, and shared ones."""

import pytest

from athenad.domain.folders import Role
from athenad.engine import state
from tests.support.owner import BILLS, SEEN, STYLES, TRAVEL, WORK, letter
from tests.support.proxy import Fault

USUAL = {BILLS: 14, WORK: 14, TRAVEL: 14}


def fill_with_own_mail(owner, path, theme, count=14):
    return owner.put(path, [letter(theme, owner.rng, days, outgoing=True) for days in range(count)])


@pytest.mark.slow
def test_special_folders_can_be_named_in_the_configuration(owner, athena):
    owner.fill_usual()
    owner.fill("Rubbish", "Garden")
    owner.fill("Outgoing", "Choir")
    said = athena.cli("check")
    assert "folders.trash" in said and "folders.sent" in said
    athena.configure(mode="move", folders={"trash": "rubbish", "sent": ["Outgoing"]})
    assert "Warning" not in athena.cli("check")
    athena.run()
    new = [owner.receive("Garden"), owner.receive("Choir")]
    athena.run()
    assert ([owner.where(message) for message in new], athena.learned()) == ([["Uncategorized"]] * 2, USUAL)


def test_it_owns_up_to_mail_that_it_filed_in_what_turns_out_to_be_trash(owner, moving):
    bill = owner.receive(BILLS)
    moving.run()
    moving.configure(folders={"trash": BILLS})
    moving.run()
    (warning,) = moving.warnings()
    assert f"filed 1 unread message in {BILLS}" in warning
    moving.cli("undo")
    assert (owner.where(bill), moving.warnings()) == (["INBOX"], [])


@pytest.mark.slow
def test_a_folder_of_the_owners_own_mail_is_no_target_until_it_is_named_as_one(owner, athena):
    owner.fill_usual()
    fill_with_own_mail(owner, "What I wrote", "Garden")
    athena.configure(mode="move")
    athena.run()
    fill_with_own_mail(owner, "More of it", "Choir")
    new = [owner.receive("Garden"), owner.receive("Choir")]
    athena.run()
    assert ([owner.where(message) for message in new], athena.learned()) == ([["Uncategorized"]] * 2, USUAL)
    assert "nearly all written by you" in athena.cli("check")
    owner.fill("More of it", "Choir", 5)
    athena.configure(folders={"learn": "What I wrote"})
    athena.run()
    assert athena.learned() == USUAL | {"What I wrote": 14, "More of it": 19}


@pytest.mark.slow
def test_what_athenad_filed_there_does_not_make_it_one(owner, athena):
    owner.fill_usual()
    fill_with_own_mail(owner, "What I wrote", "Garden")
    athena.configure(mode="move", threshold=0.5, folders={"learn": "What I wrote"})
    athena.run()
    owner.fill("INBOX", "Garden", 3, flags=())
    athena.run()
    athena.configure(folders={})
    athena.run()
    assert athena.learned() == USUAL
    assert "filed 3 unread messages in What I wrote" in athena.warnings()[0]


@pytest.mark.slow
@pytest.mark.parametrize(("old", "new"), [("Uncategorized", "Unsure"), ("Unsure", "INBOX")])
def test_an_earlier_uncategorized_is_no_class_and_is_still_emptied(owner, athena, old, new):
    owner.fill_usual()
    athena.configure(mode="move", folders={"uncategorized": old})
    athena.run()
    waiting = owner.receive("Garden")
    athena.run()
    athena.configure(folders={"uncategorized": new})
    odd = owner.receive("stranger")
    athena.run()
    assert (owner.where(waiting), owner.where(odd), athena.learned()) == ([old], [new], USUAL)
    owner.fill("Garden")
    athena.run()
    assert owner.where(waiting) == ["Garden"]


@pytest.mark.slow
@pytest.mark.parametrize("under", ["Athena/Inbox", "Athena/Topics", "Athena"])
def test_a_folder_dragged_among_ours_is_left_alone(owner, moving, under):
    owner.fill("Taxes", "Garden")
    moving.run()
    owner.rename("Taxes", f"{under}/Taxes")
    owner.create(f"{under}/Taxes/Empty")
    before = owner.mail()
    assert f"{under}/Taxes. Their mail is left alone" in moving.cli("check")
    for moving.days_later in (0, 4):
        moving.run()
    assert (owner.mail(), f"{under}/Taxes/Empty" in owner.folders()) == (before, True)
    assert f"{under}/Taxes" in owner.card("status").body()
    owner.rename(f"{under}/Taxes", "Taxes")
    moving.run()
    assert (moving.warnings(), moving.learned()["Taxes"]) == ([], 14)


def test_so_is_one_that_a_client_first_makes_and_then_fills(owner, tagging):
    owner.create("Athena/Inbox/Taxes")
    tagging.run()
    taxes = owner.fill("Athena/Inbox/Taxes", "Garden", 2)
    tagging.run()
    tagging.cli("cleanup")
    assert [owner.where(message) for message in taxes] == [["Athena/Inbox/Taxes"]] * 2


@pytest.mark.slow
def test_the_owner_had_a_folder_named_athena(owner, athena):
    owner.fill_usual()
    owner.create("Athena")
    owner.fill("Athena/Sent", "Choir")
    owner.fill("Athena/Invoices", "Garden")
    fill_with_own_mail(owner, "Sent", WORK, 1)
    said = athena.cli("check")
    assert "Athena, Athena/Invoices, Athena/Sent" in said and "folders.root" in said
    athena.run()
    for path in ("Athena", "Athena/Sent", "Athena/Invoices"):
        owner.fill(path, "Family", 1)
    before = owner.mail()
    athena.run()
    assert (owner.mail(), owner.cards("sent"), len(athena.warnings())) == (before, [], 1)

    athena.configure(folders={"root": "Tools/Helper"})
    athena.run()
    assert [path for path in owner.folders() if path.startswith("Athena")] == [
        "Athena",
        "Athena/Invoices",
        "Athena/Sent",
    ]
    assert (owner.mail(), athena.warnings(), athena.learned()["Athena/Invoices"]) == (before, [], 15)
    assert [card.folder for card in owner.cards("sent", under="")] == ["Tools/Helper/Sent"]
    assert "Tools/Helper/Inbox: your inbox" in owner.cards(action="guide", under="")[0].body()


@pytest.mark.slow
def test_the_warning_goes_once_the_owners_mail_has_left(owner, athena):
    owner.fill_usual()
    owner.fill("Athena", "Garden", 1)
    athena.run()
    owner.drag(owner.read("Athena")[0], TRAVEL)
    athena.run()
    assert athena.warnings() == []


@pytest.mark.slow
def test_changing_the_root_loses_no_answer_and_leaves_nothing_behind(owner, tagging):
    starred, waiting = owner.receive(BILLS), owner.receive(TRAVEL)
    tagging.run()
    owner.star(owner.card("inbox", starred))
    tagging.configure(folders={"root": "Helper"})
    tagging.run()
    assert (owner.where(starred), [path for path in owner.folders() if "Athena" in path]) == ([BILLS], [])
    assert [card.folder for card in owner.cards("inbox", waiting, under="")] == ["Helper/Inbox/Travel"]


@pytest.mark.on("dovecot-shared")
@pytest.mark.parametrize("style", STYLES)
def test_a_card_dragged_to_a_shared_folder_files_there_and_goes(owner, athena, style):
    owner.fill_usual()
    owner.fill("Shared/Team", "Garden")
    athena.configure(mode="move")
    athena.run()
    bill, like_theirs = owner.receive(BILLS, [SEEN]), owner.receive("Garden")
    to_both = letter(TRAVEL, owner.rng)
    (trip,) = owner.put("Shared/Team", [to_both], ())
    owner.put("INBOX", [to_both], ())
    (theirs,) = owner.fill("Shared/Team", "Choir", 1)
    athena.run()
    owner.drag(owner.card("inbox", bill), "Shared/Team", style)
    athena.run()
    where = owner.mail()
    assert [where[m] for m in (bill, like_theirs, trip)] == [
        ["Shared/Team"],
        ["Uncategorized"],
        ["Shared/Team", TRAVEL],
    ]
    assert (owner.cards(under="Shared"), athena.learned()) == ([], USUAL)
    with state.shared(athena.config) as store:
        assert store.folders.all().by_path["Shared/Team"].role is Role.SHARED
        assert store.messages.find(theirs) == []


@pytest.mark.on("dovecot-shared")
def test_the_owner_hears_what_a_shared_folder_refuses(owner, proxy, tagging):
    owner.create("Shared/Team")
    bill = owner.receive(BILLS)
    tagging.run()
    owner.drag(owner.card("inbox", bill), "Shared/Team")
    proxy.fail(rb'(SELECT|UID MOVE \S+) "Shared', Fault("refuse", answer=b"NO [NOPERM] denied"), times=99)
    tagging.run()
    assert owner.where(bill) == ["INBOX"]
    said = owner.card("status").body()
    assert "refused a move to Shared/Team" in said and "Others can read" in said


@pytest.mark.on("dovecot-shared")
def test_nothing_is_filed_in_a_colleagues_trash(owner, tagging):
    bill = owner.receive(BILLS)
    tagging.run()
    owner.drag(owner.card("inbox", bill), "Shared/Bob/Trash")
    tagging.run()
    assert (owner.where(bill), owner.cards(under="Shared")) == (["INBOX"], [])
    assert owner.card(action="result").header("Subject") == "Not filed in Shared/Bob/Trash"
