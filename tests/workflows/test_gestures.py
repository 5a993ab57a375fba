"""Every row of the gesture table, on every server and in both layouts."""

import pytest

from tests.support.owner import BILLS, DELETED, SEEN, STYLES, TRAVEL, WORK, letter

pytestmark = [pytest.mark.every_server, pytest.mark.both_layouts]


def test_starring_a_selection_of_inbox_cards_files_the_real_mail(owner, tagging, home):
    bills, odd = [owner.receive(BILLS) for _ in range(2)], owner.receive("stranger")
    tagging.run()
    card = owner.card("inbox", bills[0])
    assert (card.folder, card.header("X-Athena-Folder")) == (home(f"Athena/Inbox/{BILLS}"), BILLS)
    assert card.header("Subject") == f"{BILLS}? {owner.find(bills[0]).header('Subject')}"
    assert SEEN in card.flags
    assert "from this sender went to Finance/Bills" in card.body()
    assert owner.card("inbox", odd).folder == home("Athena/Inbox/Uncategorized")
    assert card.folder in owner.folders(subscribed=True)
    for bill in bills:
        owner.star(owner.card("inbox", bill))
    tagging.run()
    filed = [owner.find(bill) for bill in bills]
    assert [(item.folder, item.tags, SEEN in item.flags) for item in filed] == [(BILLS, [], False)] * 2
    assert [card.header("X-Athena-Original") for card in owner.cards("inbox")] == [odd]
    assert tagging.learned()[BILLS] == 16


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.slow
def test_a_dragged_card_files_there_and_a_deleted_one_is_dismissed(owner, tagging, style, layout):
    to_real, to_sibling, trashed, archived, deleted, _ = [owner.receive(t) for t in [BILLS] * 5 + [TRAVEL]]
    tagging.run()
    cards = {card.header("X-Athena-Original"): card for card in owner.cards("inbox")}
    owner.star(cards[to_real])  # the drag outranks it
    owner.drag(cards[to_real], WORK, style)
    owner.drag(cards[to_sibling], f"Athena/Inbox/{TRAVEL}" if layout == "tree" else TRAVEL, style)
    owner.drag(cards[trashed], "Trash", style)
    owner.drag(cards[archived], "Archive", style)
    owner.flag(cards[deleted], DELETED) if style == "copy and mark" else owner.purge(cards[deleted])
    tagging.run()
    tagging.run()
    where = owner.mail()
    assert [where[m] for m in (to_real, to_sibling, trashed, archived, deleted)] == [[WORK], [TRAVEL], *[["INBOX"]] * 3]
    assert [card.header("X-Athena-Folder") for card in owner.cards("inbox", under="")] == [TRAVEL]
    assert tagging.learned() == {BILLS: 14, WORK: 15, TRAVEL: 15}


@pytest.mark.slow
def test_a_card_found_later_overrides_its_dismissal(owner, tagging):
    bill, gone = owner.receive(BILLS), owner.receive(TRAVEL)
    tagging.run()
    card = owner.card("inbox", bill)
    owner.purge(card)
    owner.drag(owner.find(gone), "Trash")
    tagging.run()
    assert owner.cards("inbox") == []
    owner.put(WORK, [card.raw])
    tagging.run()
    assert owner.where(bill) == [WORK]


def test_filed_cards_confirm_correct_and_undo(owner, moving):
    moving.configure(layout="tree")
    right, wrong, unwanted, dismissed = [owner.receive(BILLS) for _ in range(4)]
    moving.run()
    cards = {card.header("X-Athena-Original"): card for card in owner.read("Athena/Filed")}
    assert f"{BILLS}: 4 messages" in owner.card("status").body()
    owner.star(cards[right])
    owner.drag(cards[wrong], WORK)
    owner.drag(cards[unwanted], "INBOX")
    owner.purge(cards[dismissed])
    moving.run()
    where = owner.mail()
    assert [where[m] for m in (right, wrong, unwanted, dismissed)] == [[BILLS], [WORK], ["INBOX"], [BILLS]]
    assert moving.learned() == {BILLS: 15, WORK: 15, TRAVEL: 14}
    assert owner.cards("filed", under="") == []
    status = moving.json("status")
    assert (status["confirmed"], status["corrected"]) == (1, 2)


def test_sent_mail_is_filed_on_a_star_but_a_draft_never_moves(owner, tagging):
    tagging.configure(layout="tree")
    (sent,) = owner.put("Sent", [letter(WORK, owner.rng, outgoing=True)])
    (draft,) = owner.put("Drafts", [letter(TRAVEL, owner.rng, outgoing=True)])
    tagging.run()
    assert "from its recipients" in owner.card("sent", sent, folder=WORK).body()
    owner.star(owner.card("sent", sent))
    owner.star(owner.card("sent", draft, folder=TRAVEL))
    tagging.run()
    assert (owner.where(sent), owner.where(draft)) == ([WORK], ["Drafts"])
    assert "draft" in owner.card(action="result").header("Subject")


def test_misfiled_cards_move_only_when_asked_and_never_return(owner, athena, home):
    for path in (BILLS, WORK, TRAVEL):
        owner.fill(path, count=20)
    starred, kept, dismissed = (
        owner.fill(path, theme, 1)[0] for path, theme in [(WORK, BILLS), (BILLS, TRAVEL), (TRAVEL, WORK)]
    )
    athena.run()
    cards = {card.header("X-Athena-Original"): card for card in owner.read(home("Athena/Misfiled"))}
    assert cards.keys() == {starred, kept, dismissed} == {row["message_id"] for row in athena.json("misfiled")}
    owner.star(cards[starred])
    owner.drag(cards[kept], BILLS)
    owner.purge(cards[dismissed])
    athena.run()
    athena.days_later = 8
    athena.run()
    where = owner.mail()
    assert [where[m] for m in (starred, kept, dismissed)] == [[BILLS], [BILLS], [TRAVEL]]
    assert owner.cards("misfiled", under="") == athena.json("misfiled") == []


@pytest.mark.slow
def test_action_cards_pause_resume_undo_and_come_back(owner, moving):
    owner.star(owner.card(action="pause"))
    bill = owner.receive(BILLS)
    moving.run()
    assert owner.where(bill) == ["INBOX"]
    owner.star(owner.card(action="resume"))
    moving.run()
    assert owner.where(bill) == [BILLS]
    owner.star(owner.card(action="undo"))
    owner.drag(owner.card(action="pause"), WORK)
    owner.purge(owner.card("status"))
    owner.purge(owner.card(action="guide"))
    moving.run()
    assert owner.where(bill) == ["INBOX"]
    assert [card.folder for card in owner.cards(action="pause", under="") + owner.cards("status")] == [
        "Athena/Actions"
    ] * 2
    assert owner.cards(action="guide") == []


@pytest.mark.slow
def test_real_mail_under_athena_is_moved_out(owner, tagging, home, layout):
    meant, dropped = owner.receive(BILLS), owner.receive(TRAVEL)
    tagging.run()
    owner.drag(owner.find(meant), home(f"Athena/Inbox/{TRAVEL}"))
    owner.drag(owner.find(dropped), "Athena/Actions")
    (unknown,) = owner.fill("Athena/Filed", "Garden", 1)
    tagging.run()
    where = owner.mail()
    assert [where[m] for m in (meant, dropped, unknown)] == [
        [TRAVEL if layout == "tree" else "INBOX"],
        ["INBOX"],
        ["INBOX"],
    ]


def test_a_second_run_writes_nothing_but_the_status(owner, moving):
    def snapshot():
        return [(i.folder, i.uid, set(i.flags) - {b"\\Recent"}) for i in owner.everything() if i.kind != "status"]

    owner.receive(BILLS), owner.receive("stranger"), owner.receive(WORK, [SEEN])
    moving.run()
    before = snapshot()
    moving.run()
    assert snapshot() == before
    assert len(owner.cards("status")) == 1


@pytest.mark.slow
def test_cleanup_removes_our_traces_and_nothing_else(owner, athena, server, home):
    owner.fill_usual()
    owner.receive(BILLS, [b"$label1"])
    before, folders = owner.mail(), owner.folders()
    athena.run()
    (stray,) = owner.fill(home("Athena/Misfiled"), "Garden", 1)
    owner.imap.select_folder("INBOX")
    athena.cli("cleanup")
    assert owner.mail() == before | {stray: ["INBOX"]}
    assert [(item.folder, item.kind, item.tags) for item in owner.everything() if item.kind or item.tags] == []
    assert server == "pymap" or b"$label1" in owner.read("INBOX")[0].flags
    if server == "dovecot-bare":  # the stray's original could only be marked as deleted
        assert owner.folders() == ["Athena", home("Athena/Misfiled"), *folders]
        return
    assert owner.folders() == folders
    assert not [path for path in owner.folders(subscribed=True) if path.startswith("Athena")]
