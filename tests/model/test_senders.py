"""Which senders are lists or machines, which of them share a folder, and what the folders are called."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from athenad.domain.mail import Heading, Trait
from athenad.domain.sender import KnownBy, Sender
from athenad.model.topics import senders
from athenad.model.topics.naming import Namer, folder_name, name_from_words, topic_name
from athenad.model.topics.sender_folders import gather
from tests.support.tables import cases

BULK, POST, REPLY = Trait.BULK, Trait.BULK | Trait.DISCUSSION, Trait.REPLY


def mail(sender, name="", subject="Hello {}", count=12, list_id="", list_name="", traits=0):
    """A {} in the sender, name, subject or List-Id is another number in each message."""

    def of(n):
        stated = Sender.at(sender.format(n), name.format(n), list_id=list_id.format(n), list_name=list_name)
        return stated._replace(known_by=KnownBy.NOTHING) if traits & Trait.FORGED else stated

    return [Heading(0, 0, "", 0, of(n), subject.format(n), traits) for n in range(count)]


def posts(list_id, list_name="", subject="Re: thread {}", count=12):
    return mail("member{}@people.example", "Member {}", subject, count, list_id, list_name, POST | REPLY)


def folders(*piles, at_most=12, answered=(), own=()):
    pile = [heading._replace(id=number) for number, heading in enumerate(one for own in piles for one in own)]
    found = senders.find(pile, answered=answered, own_addresses=own)
    gathered = gather(found, Namer(pile, found.shared_domains), enough=10, at_most=at_most)
    return {one.name: len(one.stream) for one in gathered}


NAMES = {
    "a tag": (posts("gt.lists.example", "Talk about plots", "Re: [Garden-talk] {}"), "Garden-talk"),
    "its own words": (posts("x17.groups.example", "Discussion list for Oboe players"), "Oboe players"),
    "not a sentence": (posts("oboe-reeds.lists.example", "For all who scrape their own reeds at home"), "Oboe reeds"),
    "a label that needs its project": (posts("users.lists.sailor.example"), "Sailor users"),
    "tags that differ": (posts("kernel.lists.example", "", "[PATCH v{}] Fix it"), "Kernel"),
    "a list without List-Id": (mail("p{}@people.example", "", "Re: [Oddities] {}", traits=POST | REPLY), "Oddities"),
    "a repository": (
        mail(
            "notifications@forge.example",
            "Coder {}",
            "Re: [acme/rocket] {}",
            12,
            "rocket.acme.forge.example",
            "acme/rocket",
            POST | REPLY,
        ),
        "Rocket",
    ),
    "a newsletter with a made-up List-Id": (
        mail(
            "hi@tea.example",
            "Tea Letter",
            list_id="9f3a77c1d2.55121.bulk.example",
            list_name="9f3a77c1d2mc list",
            traits=BULK,
        ),
        "Tea Letter",
    ),
    "a List-Id for each mailing": (
        mail("hi@tea.example", "Tea Letter", list_id="c{}.tea.example", traits=BULK),
        "Tea Letter",
    ),
    "editions": (mail("news@paper.example", "Gazette Edition{}", traits=BULK), "Gazette"),
    "an address for each message": (mail("bounce-{}@mail.shoes.co.uk", "Shoes.co.uk"), "Shoes"),
    "no name": (mail("no-reply@rivercard.example", "", "Your RiverCard statement {}"), "RiverCard"),
    "a name that says nothing": (mail("noreply@tram.example", "Do Not Reply"), "Tram"),
    "a business": (mail("hello@mill.example", "Mill & Co. | Orders"), "Mill & Co"),
    "another script": (mail("info@shop.example", "山田商店", traits=BULK), "山田商店"),
    "a tracker whose notices are replies": (
        mail("jira-noreply@tracker.example", "Tracker", "Re: {}", traits=REPLY),
        "Tracker",
    ),
    "in French": (mail("ne-pas-repondre@caisse.example", "La Caisse"), "La Caisse"),
    "a short name": (mail("no-reply@b52.example", "B52"), "B52"),
    "a newsletter with References": (
        mail("w@pen.example", "Long Read", list_id="w.pen.example", traits=POST | REPLY),
        "Long Read",
    ),
    "small repositories": (
        mail("notifications@forge.example", "Coder {}", "Re: {}", 12, "r{}.forge.example", traits=POST | REPLY),
        "Forge",
    ),
    "small letters on one platform": (mail("w{}@pen.example", "Writer{}", traits=BULK), "Newsletters"),
    "a path": (mail("info@shop.example", "../Trash/Now*", traits=BULK), "Trash Now"),
}


@pytest.mark.parametrize("pile, name", **cases(NAMES))
def test_a_list_or_a_machine_is_named_as_it_names_itself(pile, name):
    assert folders(pile) == {name: 12}


PEOPLE = {
    "who never replies": (mail("jo@people.example", "Jo Doe"), {}),
    "at their own domain": (mail("jo@jodoe.example", "Jo Doe"), {}),
    "whose name has a machine's word in it": (mail("newsome@people.example", "R Newsome"), {}),
    "with one at its end": (mail("jo.auto@people.example", "Jo"), {}),
    "behind a role's address": (mail("service@garage.example", "Garage", traits=REPLY), {}),
    "whom the owner answers": (mail("billing@garage.example", "Garage"), {"answered": [3]}),
    "the owner": (mail("alerts@home.example"), {"own": ["alerts@home.example"]}),
    "forged": (mail("no-reply@bank.example", "Bank", traits=Trait.FORGED), {}),
    "many who wrote once": (mail("orders@shop{}.example"), {}),
}


@pytest.mark.parametrize("pile, known", **cases(PEOPLE))
def test_in_doubt_a_sender_is_a_person(pile, known):
    assert folders(pile, **known) == {}


def test_small_ones_of_a_kind_share_a_folder():
    lists = [posts(f"l{n}.example", count=4) for n in range(3)]
    newsletters, notices = mail("hi@shop{}.example", "Shop {}", traits=BULK), mail("no-reply@app{}.example", count=11)
    assert folders(*lists, newsletters, notices) == {"Mailing lists": 12, "Newsletters": 12, "Notifications": 11}


def test_without_room_a_newsletter_joins_its_kind_and_a_list_waits():
    piles = [
        posts("big.example", count=30),
        posts("next.example", count=20),
        mail("hi@tea.example", "Tea", traits=BULK),
    ]
    assert folders(*piles, at_most=1) == {"Big": 30, "Next": 20, "Newsletters": 12}


def test_one_business_gets_one_folder_but_a_domain_with_people_names_none():
    shop = [
        mail(f"{box}@shop.example", "Shop", count=size)
        for box, size in (("orders", 12), ("shipping", 11), ("no-reply", 2))
    ]
    assert folders(*shop) == {"Shop": 25}
    colleague = mail("jo@work.example", "Jo Doe", traits=REPLY)
    assert folders(colleague, mail("buildalerts@work.example", "Job{}")) == {"Build alerts": 12}


def test_a_business_with_two_domains_gets_no_twin():
    assert folders(mail("no-reply@pay.example", "Pay"), mail("no-reply@pay.test", "Pay")) == {"Pay": 24}


def test_one_forged_message_does_not_claim_a_gateways_tag():
    forged = mail("hi@tea.example", "Tea", "[EXT] Offer", count=1, traits=BULK | Trait.FORGED)
    pile = forged + mail("hi@tea.example", "Tea", "[EXT] Issue {}", traits=BULK)
    assert [one.keys for one in senders.find(pile, answered=(), own_addresses=()).streams] == [
        ("sender:hi@tea.example",)
    ]


def test_a_gateways_tag_names_no_list():
    people = mail("jo@people.example", "Jo Doe", "[EXTERNAL] Lunch {}")
    assert folders(people, posts("oboe.example", subject="[EXTERNAL] Reeds {}")) == {"Oboe": 12}


TOPICS = {
    "in the subjects' order, and not after a month": (
        ["march", "swap", "xls", "seed"],
        "Re: March seed swap {}",
        "Seed Swap",
    ),
    "two words that never meet are one": (["compost", "leeks"], "Compost for the leeks {}", "Compost"),
    "an abbreviation": (["vat"], "The VAT return {}", "VAT Return"),
    "a tag": (["sprint"], "[Lighthouse] Sprint {}", "Lighthouse"),
    "a script without spaces": (["見積"], "見積書 {}", "見積書"),
    "only a signature in common": (["handheld", "wireless"], "Note{}", ""),
}


@pytest.mark.parametrize("words, subject, name", **cases(TOPICS))
def test_a_topic_is_named_by_its_subjects(words, subject, name):
    pile = mail("p{}@people.example", subject=subject)
    assert topic_name(words, pile, Namer(pile, ())) == name


def test_or_by_its_one_writer_or_its_words():
    pile = mail("head.gardener@park.example", subject="Note{}")
    assert topic_name(["regards"], pile, Namer(pile, ())) == "Head Gardener"
    assert name_from_words(["march", "swap", "xls", "seed", "leeks"], ["Re: Seed swap"]) == "Seed Swap"
    assert name_from_words([], []) == "Topic"


@pytest.mark.slow
@given(st.text() | st.text('ab/.\\*%"#~ \r\n\u202e／', max_size=12))
def test_whatever_a_stranger_calls_themselves_is_one_plain_level(text):
    name = folder_name(text)
    assert name == name.strip() and name.isprintable() and len(name) <= 32
    assert not set(name) & set('/.\\*%"#~')
