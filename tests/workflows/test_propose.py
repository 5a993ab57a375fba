"""From one big inbox to folders in two stars, and back in one."""

import time
from collections import Counter
from contextlib import closing

import pytest

from athenad.demo import big_inbox
from athenad.demo.big_inbox import BEEKEEPERS, NEIGHBOURS, PARCELS, SMALL_NEWSLETTERS
from athenad.demo.mailbox import ALERT, NEWSLETTER, OFFERS, RECEIPTS
from athenad.domain.folders import INBOX
from tests.evaluate.test_exports import mbox
from tests.support import gmail as modelled
from tests.support.athena import Athena
from tests.support.owner import BILLS, FLAGGED, SEEN, TRAVEL, Owner, id_of, letter
from tests.support.sorting import do, original

pytestmark = pytest.mark.both_layouts

PROPOSED = {
    "Beekeepers": 48,
    "Newsletters": 41,
    "Orchard Street": 30,
    "Purchases": 24,
    "Promotions": 20,
    "Travel": 8,
}
BY_HAND = 48


@pytest.fixture
def inbox(owner):
    return owner.put(INBOX, [one.content for one in big_inbox.history(int(time.time()))])


def sizes(owner):
    return Counter(folder for folders in owner.mail().values() for folder in folders)


def propose(owner, athena):
    athena.run()
    do(owner, athena, "propose", INBOX)


@pytest.mark.every_server
def test_two_stars_file_the_inbox_and_one_takes_it_back(owner, athena, inbox):
    (starred,) = owner.put(INBOX, [letter(BEEKEEPERS, owner.rng, 3)], [SEEN, FLAGGED])
    athena.configure(mode="tidy")
    athena.run()
    before = [path for path in owner.folders() if not path.startswith("Athena")]
    assert "Propose folders" in owner.card("status").body()
    do(owner, athena, "propose", INBOX)
    card = owner.card(action="file-rest", folder=INBOX)
    assert card.header("Subject").startswith("Proposal for INBOX: ")
    assert all(f"{name}: {size} messages" in card.body() for name, size in PROPOSED.items())
    assert "[Beekeepers]" in card.body() and "starred, held or in stay_in_inbox: 1 message" in card.body()
    assert {one.folder for one in owner.cards("topic")} > {f"Athena/Topics/{name}" for name in PROPOSED}
    assert set(sizes(owner)) == {INBOX}

    do(owner, athena, "file-rest", INBOX)
    filed = sizes(owner)
    assert {name: filed.pop(name) for name in PROPOSED} == PROPOSED
    assert (filed.pop(INBOX), filed.total(), owner.where(starred)) == (1, BY_HAND, [INBOX])
    assert set(PROPOSED) <= set(owner.folders(subscribed=True))
    offer, alert = owner.receive(OFFERS), owner.receive(ALERT)
    athena.run()
    assert (owner.where(offer), owner.where(alert)) == (["Promotions"], [INBOX])

    do(owner, athena, "undo", INBOX)
    assert sizes(owner) == {INBOX: len(inbox) + 3}
    if owner.imap.has_capability("UIDPLUS"):  # else their mail is only marked as deleted
        assert {path for path in owner.folders() if not path.startswith("Athena")} == set(before)
    assert len(owner.cards(action="propose")) == 1


@pytest.mark.slow
def test_a_burst_of_short_notices_follows_its_sender_through_a_rename_until_the_undo(owner, athena, inbox):
    notice = PARCELS._replace(subjects="Parcel # was shipped", sentences="Track your order; It is packed; It has left")
    athena.configure(mode="move")
    propose(owner, athena)
    do(owner, athena, "file-rest", INBOX)
    owner.rename("Purchases", "Deliveries")
    burst = [owner.receive(notice) for _ in range(8)]
    athena.run()
    assert [owner.where(message) for message in burst] == [["Deliveries"]] * 8
    do(owner, athena, "undo", INBOX)
    later = owner.receive(notice)
    athena.run()
    assert (sizes(owner), "Deliveries" in owner.folders()) == ({INBOX: len(inbox) + len([*burst, later])}, False)


@pytest.mark.slow
def test_mail_is_proposed_for_the_folder_that_it_has_and_for_no_twin(owner, athena, inbox):
    owner.fill("Hobbies/Bees", BEEKEEPERS, 5), owner.fill("Music/Singing", "Choir", 20)
    owner.fill(BILLS, count=20), owner.fill(BILLS, NEIGHBOURS, 1)  # one post that was kept there
    owner.create("Reading/newsletters"), owner.create("Post")
    athena.configure(rules=[{"sender": "parcelpost.example", "folder": "Post"}])
    propose(owner, athena)
    assert "Hobbies/Bees: 48 messages (your folder)" in owner.card(action="file-rest").body()
    do(owner, athena, "file-rest", INBOX)
    filed = sizes(owner)
    assert [filed[path] for path in ("Hobbies/Bees", "Music/Singing", "Reading/newsletters")] == [53, 44, 41]
    assert (filed["Post"], filed["Purchases"], filed[BILLS], filed["Orchard Street"]) == (16, 8, 21, 30)
    do(owner, athena, "undo", INBOX)
    assert {"Reading/newsletters", "Post"} <= set(owner.folders())


@pytest.mark.slow
def test_a_kind_goes_to_the_owners_folder_for_it_whatever_its_name(owner, athena, inbox):
    for name in ("Lamps", "Books"):
        owner.fill("Zettel", RECEIPTS._replace(senders=f"{name} <orders@{name.lower()}.example>"), 4)
    owner.fill("Läden", OFFERS, 5), owner.create("旅行")
    propose(owner, athena)
    do(owner, athena, "file-rest", INBOX)
    filed = sizes(owner)
    assert [filed[path] for path in ("Zettel", "Läden", "旅行")] == [8 + 24, 5 + 20, 8]
    assert not filed.keys() & {"Purchases", "Promotions", "Travel"}


@pytest.mark.slow
@pytest.mark.rotate("mode")
@pytest.mark.parametrize("mode", ["tag", "tidy"])
def test_unread_mail_that_matters_is_left_to_be_read(owner, athena, inbox, mode):
    athena.configure(mode=mode)
    (mine,) = owner.put("Sent", [letter(BEEKEEPERS, owner.rng, 1, outgoing=True)])
    answer = owner.receive(BEEKEEPERS, head=f"In-Reply-To: {mine}\r\n".encode())
    waiting = [
        answer,
        owner.receive(ALERT),
        owner.receive("Choir"),
        owner.receive(RECEIPTS, head=b"Importance: high\r\n"),
    ]
    offer, (long_ago,) = owner.receive(OFFERS), owner.put(INBOX, [letter(ALERT, owner.rng, 400)], [])
    propose(owner, athena)
    assert "unread and may need you: 4 messages" in owner.card(action="file-rest").body()
    do(owner, athena, "file-rest", INBOX)
    assert [owner.where(one) for one in waiting] == [[INBOX]] * 4
    assert (owner.where(offer), owner.where(long_ago)) == (["Promotions"], ["Purchases"])


@pytest.mark.slow
def test_a_dragged_sample_takes_its_like_along(owner, athena, inbox):
    owner.create("Camping")
    propose(owner, athena)
    receipt = next(card for card in owner.read("Athena/Topics/Purchases") if "Trail" in card.header("From"))
    post = next(card for card in owner.read("Athena/Topics/Orchard Street") if "Lost cat" in card.header("Subject"))
    shown = {original(card) for card in owner.read("Athena/Topics/Orchard Street")} - {original(post)}
    thread = {id_of(item.raw) for item in owner.read(INBOX) if "Lost cat" in item.header("Subject")} - shown
    owner.drag(receipt, "Camping"), owner.drag(post, "Athena/Topics/Beekeepers")
    athena.run()
    do(owner, athena, "file-rest", INBOX)
    filed = sizes(owner)
    assert [filed[path] for path in ("Camping", "Purchases", "Promotions")] == [8, 16, 20]
    assert (len(thread) > 1, filed["Beekeepers"]) == (True, 48 + len(thread))

    rows = {row["folder"]: row["effect"] for row in athena.json("rules") if row["sender"] == "hello@trail.example"}
    assert rows.keys() == {"Camping", "Promotions"} and "of the kind purchase" in rows["Camping"]
    athena.cli("rules", "withdraw", "hello@trail.example")
    assert "hello@trail.example" not in athena.cli("rules")


@pytest.mark.slow
def test_a_sample_that_is_dragged_back_brings_its_like_back(owner, athena, inbox):
    propose(owner, athena)
    for source, to in (("Purchases", "Beekeepers"), ("Beekeepers", "Purchases")):
        card = next(card for card in owner.read(f"Athena/Topics/{source}") if "Trail" in card.header("From"))
        owner.drag(card, f"Athena/Topics/{to}")
        athena.run()
    do(owner, athena, "file-rest", INBOX)
    assert (sizes(owner)["Purchases"], sizes(owner)["Beekeepers"]) == (24, 48)


@pytest.mark.slow
def test_a_strangers_name_does_not_lead_into_the_owners_folder(owner, athena):
    words = "Twoja karta została zablokowana; Zaloguj się teraz; Potwierdź swoje dane osobowe"
    fake = OFFERS._replace(senders="Millbank <no-reply@evil.example>", subjects="Ważna wiadomość #", sentences=words)
    (
        owner.fill("Millbank", fake._replace(senders="Millbank <no-reply@millbank.example>"), 5),
        owner.fill(INBOX, fake, 22),
    )
    propose(owner, athena)
    do(owner, athena, "file-rest", INBOX)
    assert sizes(owner) == {"Millbank": 5, "Millbank 2": 22}


@pytest.mark.slow
@pytest.mark.on("dovecot", "dovecot-mbox", "dovecot-prefix")
def test_a_trackers_projects_get_one_parent_which_the_undo_removes(owner, athena):
    for name, size in (("rocket", 14), ("docs", 12), ("toy", 3)):
        project = NEIGHBOURS._replace(
            senders="Coder <bot@forge.example>", list_id=f"{name}.forge.example", list_name=""
        )
        owner.fill(INBOX, project, size)
    propose(owner, athena)
    do(owner, athena, "file-rest", INBOX)
    assert sizes(owner) == {"Forge/Rocket": 14, "Forge/Docs": 12, "Forge/Other": 3}
    do(owner, athena, "undo", INBOX)
    athena.run()
    assert (sizes(owner), [path for path in owner.folders() if "Forge" in path]) == ({INBOX: 29}, [])


@pytest.mark.slow
def test_a_correspondents_mail_that_fits_no_topic_goes_to_people_and_a_strangers_stays(owner, athena):
    def odd(sender):
        a, b, c = ("".join(owner.rng.choices("abcdefghijklmnop", k=7)) for _ in range(3))
        return f"From: {sender}\r\nSubject: {a}\r\nMessage-ID: <{a}@x>\r\n\r\n{b} {c}\r\n".encode()

    owner.put(INBOX, [odd(f"{name}.doe@post.example") for name in ("jo", "al", "di") * 5])
    owner.put(INBOX, [odd(f"{name}.roe@{name}.example") for name in ("bo", "cy", "ed", "flo", "gus", "hal")])
    propose(owner, athena)
    assert len(owner.read("Athena/Topics/People")) == 3
    do(owner, athena, "file-rest", INBOX)
    assert sizes(owner) == {"People": 15, INBOX: 6}


@pytest.mark.slow
def test_a_proposal_moves_to_another_root_whole(owner, athena, inbox):
    owner.fill("Bees", BEEKEEPERS, 5)
    propose(owner, athena)
    athena.configure(folders={"root": "Helper"})
    athena.run()
    assert not [path for path in owner.folders() if path.startswith("Athena")]
    assert len(owner.read("Helper/Topics/Bees")) == 11


@pytest.mark.slow
def test_a_proposal_is_shaped_like_any_topics(owner, athena, inbox):
    propose(owner, athena)
    owner.rename("Athena/Topics/Beekeepers", "Athena/Topics/Bees")
    owner.delete_folder("Athena/Topics/Purchases")
    for card in owner.read("Athena/Topics/Promotions"):
        owner.drag(card, "Athena/Topics/Bees")
    dropped = owner.read("Athena/Topics/Orchard Street")[0]
    owner.purge(dropped)
    library, cinema, _ = (
        next(card for card in owner.read("Athena/Topics/Newsletters") if name in card.header("From"))
        for name in ("Library", "Cinema", "Bakery")
    )
    assert "all such mail of its list or sender" in library.body()
    owner.drag(library, "Books"), owner.purge(cinema)
    (late,) = owner.fill(INBOX, NEIGHBOURS, 1)
    athena.run()
    do(owner, athena, "file-rest", INBOX)
    filed = sizes(owner)
    assert [filed[path] for path in ("Bees", "Orchard Street", "Books", "Newsletters", INBOX)] == [68, 30, 5, 31, 30]
    assert (owner.where(original(dropped)), owner.where(late)) == ([INBOX], ["Orchard Street"])


@pytest.mark.slow
def test_what_the_owner_keeps_stays_even_if_it_is_starred_at_the_last_moment(owner, athena, inbox, proxy):
    athena.configure(stay_in_inbox={"senders": ["parcelpost.example"]})
    propose(owner, athena)
    item = next(item for item in owner.read(INBOX) if "[Beekeepers]" in item.header("Subject"))
    proxy.just_before(b'CREATE "Beekeepers"', lambda: owner.star(item))
    do(owner, athena, "file-rest", INBOX)
    assert (sizes(owner)[INBOX], owner.where(id_of(item.raw))) == (17, [INBOX])
    assert f"Filed {len(inbox) - 17} messages" in owner.card(action="undo", folder=INBOX).header("Subject")


@pytest.mark.slow
def test_the_owners_word_outranks_a_proposal(owner, athena, inbox):
    owner.fill_usual(), owner.fill("Bees", BEEKEEPERS, 30), owner.create("Family")
    relative = BEEKEEPERS._replace(senders="Uncle <uncle@home.example>")
    (ruled,) = owner.put(INBOX, [letter(relative, owner.rng)])
    rules = [{"sender": "uncle@home.example", "folder": "Family"}]
    athena.configure(mode="tidy", rules=rules, folders={"timing": {"Purchases": "never"}})
    athena.run()
    taken_back = owner.read("Bees")[:12]
    for item in taken_back:
        owner.drag(item, INBOX)
    (held,) = owner.fill(INBOX, BEEKEEPERS, 1, flags=())
    propose(owner, athena)
    urgent = owner.receive(NEWSLETTER)
    do(owner, athena, "file-rest", INBOX)
    where = owner.mail()
    assert all(where[m] == [INBOX] for m in (ruled, held, *(id_of(item.raw) for item in taken_back)))
    assert (sizes(owner)["Bees"], "Purchases" in owner.folders(), "Family" in sizes(owner)) == (18 + 48, False, False)
    assert athena.json("explain", urgent)["belongs_in"] == "Newsletters"
    assert [move["reason"] for move in athena.json("history", "-n", 500) if move["message_id"] == urgent] != ["batch"]


@pytest.mark.slow
def test_a_group_shows_its_other_senders_before_any_follows_a_card(owner, athena):
    for number in range(20):
        shop = SMALL_NEWSLETTERS[0]._replace(
            senders=f"Shop{number} <hi@s{number}.example>", list_id=f"s{number}.example"
        )
        owner.fill(INBOX, shop, 3)
    propose(owner, athena)
    kept, *unwanted = owner.read("Athena/Topics/Newsletters")
    owner.drag(kept, "Books")
    for card in unwanted:
        owner.purge(card)
    athena.run()
    assert len(owner.read("Athena/Topics/Newsletters")) == 9
    do(owner, athena, "file-rest", INBOX)
    assert sizes(owner) == {"Books": 3, "Newsletters": 27, INBOX: 30}


@pytest.mark.slow
@pytest.mark.rotate("name")
@pytest.mark.parametrize("name", ["Junk", "Inbox", "Uncategorized"])
def test_a_topic_with_a_special_name_gets_a_folder_beside_that(owner, athena, inbox, name):
    propose(owner, athena)
    owner.rename("Athena/Topics/Beekeepers", f"Athena/Topics/{name}")
    athena.run()
    do(owner, athena, "file-rest", INBOX)
    assert sizes(owner)[f"{name} 2"] == 48


@pytest.mark.slow
def test_arrivals_do_not_fill_actions_with_proposals(owner, athena, inbox):
    propose(owner, athena)
    with athena.cycle() as cycle:
        for _ in range(4):
            owner.receive(NEIGHBOURS)
            cycle.until_quiet()
    written = owner.read("Athena/Actions", marked_too=True)
    assert sum(card.header("X-Athena-Action") == "file-rest" for card in written) == 2


@pytest.mark.slow
def test_on_gmail_two_piles_share_their_folders_and_an_undo_keeps_the_owners_labels(tmp_path, layout):
    with modelled.gmail(False) as (account, _), closing(Owner(account)) as owner:
        athena = Athena(account, tmp_path)
        athena.configure(layout=layout)
        owner.fill(INBOX, BEEKEEPERS, 20), owner.fill(INBOX, NEIGHBOURS, 20), owner.create("Bees")
        labelled = [item.uid for item in owner.read(INBOX)[:15]]
        owner.imap.copy(labelled, "Bees")
        owner.fill(modelled.ALL.decode(), NEIGHBOURS, 20)
        before = owner.mail()
        athena.run()
        for action in ("propose", "file-rest", "undo"):
            for source in (INBOX, modelled.ALL.decode()):
                owner.star(owner.card(action=action, folder=source))
            athena.run()
            if action == "file-rest":
                assert (sizes(owner)["Orchard Street"], sizes(owner)["Bees"]) == (40, 20)
        assert owner.mail() == before


@pytest.mark.slow
def test_an_archive_gets_its_folders_under_it_and_never_more_than_fifteen(owner, athena):
    for number in range(18):
        owner.fill(
            "Archive", NEIGHBOURS._replace(list_id=f"l{number}.example", list_name=f"Street {number}"), 10 + number
        )
    owner.fill("Archive", BEEKEEPERS._replace(subjects="[Trash] Swarm #"), 40)
    athena.run()
    do(owner, athena, "propose")
    assert "No room for 4 smaller folders" in owner.card(action="file-rest").body()
    do(owner, athena, "file-rest")
    filed = sizes(owner)
    assert (len(filed), filed["Archive/Street 17"], filed["Archive/Trash 2"], filed["Archive"]) == (16, 27, 40, 46)
    do(owner, athena, "propose")
    assert "4 folders, 46 messages" in owner.card(action="file-rest").header("Subject")


def test_a_pile_without_a_pattern_gets_no_folders_and_is_told_so(owner, athena):
    words = ["".join(owner.rng.choices("abcdefghijklmnop", k=7)) for _ in range(200)]
    odd = (
        f"From: {a}@{b}.example\r\nSubject: {c}\r\nMessage-ID: <{a}@{b}>\r\n\r\n{d} {e}\r\n"
        for a, b, c, d, e in zip(*[iter(words)] * 5, strict=True)
    )
    owner.put(INBOX, [text.encode() for text in odd])
    propose(owner, athena)
    assert owner.card(action="result").header("Subject") == "No folders to propose for INBOX"
    assert (owner.cards(action="file-rest"), len(owner.cards(action="propose"))) == ([], 1)


@pytest.mark.slow
def test_new_mail_is_filed_while_a_proposal_is_worked_out(owner, athena, inbox):
    owner.fill_usual()
    athena.configure(mode="move")
    athena.run()
    owner.star(owner.card(action="propose"))
    with athena.cycle() as cycle:
        cycle.run_pass()
        ticket = owner.receive(TRAVEL)
        cycle.run_pass()
        assert (owner.where(ticket), owner.cards(action="file-rest")) == ([TRAVEL], [])
    athena.run()
    assert "Beekeepers: 48" in owner.card(action="file-rest").body(), "it goes on after a restart"


@pytest.mark.slow
def test_the_terminal_proposes_shapes_files_and_undoes(owner, athena, inbox):
    athena.run()
    assert "athenad propose" in athena.cli("status")
    listed = {row["folder"]: row["messages"] for row in athena.json("propose")}
    assert listed.items() > PROPOSED.items()
    assert "Nothing has moved" in athena.cli("propose", stdin="name 1 Bees\nmerge Promotions Newsletters\n")
    said = athena.cli("propose", "inbox", stdin="discard Purchases\nfile\n")
    assert "Bees: 48 messages" in said and f"Moved {len(inbox) - 24} messages" in said
    assert (sizes(owner)["Bees"], sizes(owner)["Newsletters"]) == (48, 61)
    athena.cli("undo")
    assert sizes(owner) == {INBOX: len(inbox)}


def test_an_export_needs_no_account(athena, tmp_path, owner):
    export = mbox(
        tmp_path / "All.mbox",
        [letter(theme, owner.rng) for theme in [BEEKEEPERS, *SMALL_NEWSLETTERS] * 6 + [BEEKEEPERS] * 6],
    )
    athena.path.unlink()
    assert [(row["name"], row["messages"]) for row in athena.json("propose", export)] == [
        ("Newsletters", 18),
        ("Beekeepers", 12),
    ]
