"""What is learned, shown and left alone, on one real server."""

import pytest

from tests.support.owner import BILLS, SEEN, TRAVEL, WORK, letter


@pytest.mark.slow
def test_some_mail_always_stays_and_another_folder_can_be_watched(owner, athena):
    owner.fill_usual()
    owner.create("Incoming")
    stay = {"senders": ["Blueair.example", "*@harbour.example", "trips@rail.example"], "lists": ["news.example"]}
    athena.configure(mode="move", stay_in_inbox=stay, folders={"watch": ["Incoming"], "uncategorized": "INBOX"})
    athena.run()
    staying = [*owner.fill("INBOX", TRAVEL, 6, ()), owner.receive("stranger")]
    staying += owner.put("INBOX", [b"List-Id: News <news.example>\r\n" + letter(BILLS)], ())
    (watched,) = owner.fill("Incoming", WORK, 1, ())
    athena.run()
    where = owner.mail()
    assert ([where[message] for message in staying], where[watched]) == ([["INBOX"]] * 8, [WORK])


@pytest.mark.slow
def test_a_guess_is_learned_only_days_after_it_was_read_and_is_never_counted_right(owner, moving):
    read, _ = owner.receive(BILLS), owner.receive(BILLS)
    moving.run()
    owner.flag(owner.find(read), SEEN)
    for moving.days_later, learned in ((0, 14), (2, 14), (4, 15), (30, 15)):
        moving.run()
        assert moving.learned()[BILLS] == learned
    assert moving.json("status")["confirmed"] == 0


def test_tidying_a_guess_away_is_no_correction(owner, moving):
    mail = {folder: owner.receive(BILLS) for folder in ("Trash", "Junk", "Archive")}
    moving.run()
    for folder, message in mail.items():
        owner.drag(owner.find(message), folder)
    moving.run()
    assert (moving.json("status")["corrected"], moving.learned()) == (0, {BILLS: 14, WORK: 14, TRAVEL: 14})


@pytest.mark.on("dovecot")
def test_keywords_are_capped(owner, tagging):
    owner.receive("stranger", [b"mine%d" % number for number in range(20)])
    bill = owner.receive(BILLS)
    tagging.run()
    assert owner.find(bill).tags == ["athena-suggested"]


@pytest.mark.slow
def test_views_are_capped_and_an_empty_subfolder_goes_after_some_days(owner, tagging):
    tagging.configure(cards_per_view=2)
    mail = owner.put("INBOX", [letter(TRAVEL, owner.rng, days) for days in (1, 3, 2)])
    tagging.run()
    assert {card.header("X-Athena-Original") for card in owner.cards("inbox")} == {mail[0], mail[2]}
    for item in owner.read("INBOX"):
        owner.drag(item, TRAVEL)
    for tagging.days_later, exists in ((0, True), (4, False)):
        tagging.run()
        assert ("Athena/Inbox/Travel" in owner.folders() + owner.folders(subscribed=True)) is exists
    assert "Athena/Inbox" in owner.folders()


def test_forged_cards_do_nothing(owner, moving):
    bill = owner.receive(BILLS, [SEEN])
    moving.run()
    genuine = owner.card("inbox", bill).raw
    forged = [
        b"Received: by mx.example\r\n" + genuine,
        genuine.replace(b"Subject: ", b"Subject: Altered "),
        genuine.replace(b"X-Athena-Token: ", b"X-Athena-Token: 0").replace(b"Subject: ", b"Subject: Other "),
    ]
    owner.put("INBOX", forged, [b"\\Flagged"])
    owner.put(WORK, forged[1:2])
    moving.run()
    assert (owner.where(bill), moving.learned()[WORK]) == (["INBOX"], 14)
    moving.cli("cleanup")
    assert ([item.raw for item in owner.read("INBOX")[1:]], len(owner.read(WORK))) == (forged, 15)


@pytest.mark.slow
def test_cards_of_a_lost_store_are_inert_until_cleanup(owner, tagging):
    bill = owner.receive(BILLS)
    tagging.run()
    old = owner.card("inbox", bill)
    tagging.configure(state_dir="other")
    owner.star(old)
    tagging.run()
    assert (owner.where(bill), len(owner.cards("inbox", bill))) == (["INBOX"], 2)
    tagging.cli("cleanup")
    assert owner.cards(under="") == []


@pytest.mark.slow
def test_renaming_a_view_files_nothing_and_an_older_athena_folder_keeps_its_mail(owner, athena):
    owner.fill_usual()
    (theirs,) = owner.fill("Athena", "Family", 1)
    bill = owner.receive(BILLS)
    athena.run()
    owner.rename(f"Athena/Inbox/{BILLS}", "Oops")
    athena.run()
    assert (owner.where(bill), owner.where(theirs), owner.read("Oops")) == (["INBOX"], ["Athena"], [])


@pytest.mark.parametrize("flag", [SEEN, b"\\Flagged"])
@pytest.mark.slow
def test_mail_that_is_marked_and_unmarked_during_move_after_stays(owner, moving, flag):
    moving.configure(move_after="1h")
    touched, untouched = owner.receive(BILLS), owner.receive(BILLS)
    moving.run()
    item = owner.find(touched)
    owner.flag(item, flag)
    moving.run()
    owner.imap.remove_flags([item.uid], [flag])
    moving.days_later = 1
    moving.run()
    assert (owner.where(touched), owner.where(untouched)) == (["INBOX"], [BILLS])
