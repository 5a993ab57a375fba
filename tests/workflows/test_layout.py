"""The compact layout, and changing between the two."""

from email.utils import parsedate_to_datetime

import pytest

from athenad.domain.cards.layout import Layout, Style
from athenad.workflows.base import Urgency
from tests.support.owner import BILLS, TRAVEL, WORK, letter
from tests.support.sorting import discover, do, topics

COMPACT = {"Athena/Actions", "Athena/Filed", "Athena/Review", "Athena/Settings"}
TREE = {f"Athena/{view}" for view in ("Actions", "Filed", "Inbox", "Misfiled", "Reorganize", "Sent", "Topics")}


def ours(owner):
    """Also those that are only subscribed, or only a parent."""
    owner.imap.select_folder("INBOX", readonly=True)
    names = (name for *_, name in owner.imap.list_folders() + owner.imap.list_sub_folders())
    paths = (name.removeprefix(owner.prefix).replace(owner.delimiter, "/") for name in names)
    return {path for path in paths if path.startswith("Athena/")}


@pytest.mark.every_server
def test_four_folders_hold_every_kind_of_card(owner, athena):
    athena.configure(layout=None)
    for path in (BILLS, WORK, TRAVEL):
        owner.fill(path, count=20)
    (slip,) = owner.fill(WORK, BILLS, 1)
    (sent,) = owner.put("Sent", [letter(WORK, owner.rng, outgoing=True)])
    bill, odd = owner.receive(BILLS), owner.receive("stranger")
    athena.run()
    assert ours(owner) == COMPACT
    subjects = {card.header("X-Athena-Original"): card.header("Subject") for card in owner.read("Athena/Review")}
    assert subjects[bill] == f"{BILLS}? {owner.find(bill).header('Subject')}"
    assert "? (unsure) " in subjects[odd]
    assert subjects[sent].startswith(f"{WORK}? (sent) Re: ")
    assert subjects[slip].startswith(f"{BILLS}, not {WORK}? ")
    by_date = sorted(owner.read("Athena/Actions"), key=lambda card: parsedate_to_datetime(card.header("Date")))
    assert {card.header("X-Athena-Action") or card.kind for card in by_date[-2:]} == {"guide", "status"}


@pytest.mark.slow
def test_actions_has_twelve_cards_beside_the_status_whatever_the_mailbox(desk):
    for number in range(14):
        drifting, archive = desk.make_folder(f"Hobby {number}", started_at=None), f"Archives {number}"
        desk.fill(drifting.path, "Garden", 25, days_ago=200), desk.fill(drifting.path, "Choir", 25)
        desk.store.folders.add(archive, desk.folder("Archive").role, uidvalidity=1, first_arrival=0, started_at=None)
        desk.fill(archive, "Cycling", 20)
    desk.fill("INBOX", BILLS, 20)
    desk.work(), desk.work(Urgency.IDLE)
    assert len(desk.cards(home="Athena/Actions")) > 30
    desk.configure(layout=Layout(style=Style.COMPACT))
    cards = desk.cards(home="Athena/Actions")
    assert len(cards) == 13
    assert {card.home for card in desk.cards()} <= COMPACT
    assert {"guide", "pause", "undo", "check-folder", "discover", "drift"} <= {card.action for card in cards}


@pytest.mark.slow
def test_topics_and_examples_have_folders_only_while_a_pile_is_sorted(owner, athena, pile):
    athena.configure(layout="compact")
    discover(owner, athena, pile, digests=2)
    do(owner, athena, "next-round")
    assert {"Athena/Topics", "Athena/Reorganize"} < ours(owner)
    do(owner, athena, "file-rest")
    assert ours(owner) == COMPACT


@pytest.mark.slow
@pytest.mark.on("pymap", "dovecot", "dovecot-prefix", "dovecot-no-uidplus", "dovecot-mbox", "courier")
@pytest.mark.parametrize(("old", "new"), [("tree", "compact"), ("compact", "tree")])
def test_a_change_of_layout_loses_no_answer_and_leaves_nothing_behind(owner, athena, pile, old, new):
    for path in ("Bills", "Work", "Trips"):
        owner.fill(path, {"Bills": BILLS, "Work": WORK, "Trips": TRAVEL}[path], 20)
    starred, dragged, deleted, dropped, left = (owner.receive(theme) for theme in [BILLS] * 4 + [TRAVEL])
    athena.configure(layout=old)
    found = discover(owner, athena, pile, digests=1)
    owner.star(owner.card("inbox", starred))
    owner.drag(owner.card("inbox", dragged), "Athena/Inbox/Trips" if old == "tree" else "Trips")
    owner.drag(owner.find(dropped), owner.card("inbox", dropped).folder)
    owner.purge(owner.card("inbox", deleted))
    athena.configure(layout=new)
    athena.run()

    where = owner.mail()
    assert [where[message] for message in (starred, dragged, deleted)] == [["Bills"], ["Trips"], ["INBOX"]]
    assert where[dropped] == ["Bills" if old == "tree" else "INBOX"]
    assert (len(owner.cards("inbox", left)), owner.cards("inbox", deleted)) == (1, [])
    assert list(topics(owner, pile)) == list(found.values())
    do(owner, athena, "cancel")
    if new == "tree":
        assert ours(owner) > TREE and "Athena/Review" not in ours(owner)
    elif "UIDPLUS" in map(bytes.decode, owner.imap.capabilities()):  # else the dropped message is only marked
        assert ours(owner) == COMPACT
    checks = {card.header("X-Athena-Folder") for card in owner.cards(action="check-folder")}
    assert checks == ({""} if new == "compact" else {"Bills", "Work", "Trips"})
    assert ("Athena/Review" in owner.card(action="guide").body()) is (new == "compact")
