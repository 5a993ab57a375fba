"""Which senders are lists or machines, which folders their mail gets, and what the folders are called."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from athenad.domain.kinds import FiledFrom, MailKind, Nature
from athenad.domain.mail import Heading, Trait
from athenad.domain.rules.origins import Origin, OriginKind
from athenad.domain.sender import KnownBy, Sender
from athenad.model.topics import senders
from athenad.model.topics.claims import Claim, keys_of
from athenad.model.topics.kind_folders import owners_folder
from athenad.model.topics.naming import Namer, folder_name, name_from_words, topic_name, writers_name
from athenad.model.topics.sender_folders import gather
from tests.support.tables import cases

BULK, POST, REPLY = Trait.BULK, Trait.BULK | Trait.DISCUSSION, Trait.REPLY


def mail(sender, name="", subject="Hello {}", count=12, list_id="", list_name="", traits=0, kind="unknown"):
    """A {} in the sender, name, subject or List-Id is another number in each message. A kind with ? is a guess."""
    nature = Nature(MailKind(kind.rstrip("?")), 0 if kind == "unknown" else 0.5 if "?" in kind else 0.99, 0)

    def of(n):
        stated = Sender.at(sender.format(n), name.format(n), list_id=list_id.format(n), list_name=list_name)
        return stated._replace(known_by=KnownBy.NOTHING) if traits & Trait.FORGED else stated

    return [Heading(0, 0, "", 0, of(n), subject.format(n), traits, nature) for n in range(count)]


def posts(list_id, list_name="", subject="Re: thread {}", count=12):
    return mail("member{}@people.example", "Member {}", subject, count, list_id, list_name, POST | REPLY, "list")


def folders(*piles, answered=(), own=()):
    pile = [heading._replace(id=number) for number, heading in enumerate(one for own in piles for one in own)]
    found = senders.find(pile, answered=answered, own_addresses=own)
    namer = Namer(pile, found.shared_domains)
    gathered = gather([*found.streams, *found.correspondents], found.shared_domains, namer, enough=10)
    return {one.name: one.size for one in gathered}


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
    "a path": (mail("info@shop.example", "../Trash/Now*", traits=BULK), "Trash Now"),
}


@pytest.mark.parametrize("pile, name", **cases(NAMES))
def test_a_list_or_a_machine_is_named_as_it_names_itself(pile, name):
    assert folders(pile) == {name: 12}


PEOPLE = {
    "who never replies": (mail("jo@people.example", "Jo Doe", kind="person"), {}),
    "at their own domain": (mail("jo@jodoe.example", "Jo Doe"), {}),
    "whose name has a machine's word in it": (mail("newsome@people.example", "R Newsome"), {}),
    "with one at its end": (mail("jo.auto@people.example", "Jo"), {}),
    "behind a role's address": (mail("service@garage.example", "Garage", traits=REPLY), {}),
    "whom the owner answers": (mail("billing@garage.example", "Garage", kind="finance"), {"answered": [3]}),
    "behind an alias that makes all mail bulk": (mail("jo@people.example", "Jo", traits=BULK, kind="person?"), {}),
    "who writes of money in a thread": (mail("jd@work.example", traits=REPLY, kind="finance"), {}),
}


@pytest.mark.parametrize("pile, known", **cases(PEOPLE))
def test_in_doubt_a_sender_is_a_person(pile, known):
    assert folders(pile, **known) == {"People": 12}


NO_FOLDER = {
    "the owner": (mail("alerts@home.example"), {"own": ["alerts@home.example"]}),
    "forged": (mail("no-reply@bank.example", "Bank", traits=Trait.FORGED, kind="finance"), {}),
    "strangers who wrote once": (mail("jo@firm{}.example", "Jo", kind="person"), {}),
    "a seller who follows up": (
        mail("jo@firm.example", "Jo", "Our product", 1, kind="person")
        + mail("jo@firm.example", "Jo", "Re: Our product", 3, traits=REPLY, kind="person"),
        {},
    ),
    "small machines of no known kind": (mail("no-reply@app{}.example", "App {}", traits=BULK), {}),
    "that only share a platform": (mail("w{}@pen.example", "Writer{}", traits=BULK), {}),
    "a person who wrote through a machine": (mail("no-reply@market.example", "Market", kind="person"), {}),
}


@pytest.mark.parametrize("pile, known", **cases(NO_FOLDER))
def test_some_mail_gets_no_folder_by_its_sender(pile, known):
    assert folders(pile, **known) == {}


def shop(traits=BULK, **sizes):
    """As in offer=3, or offer_=3 for guesses."""
    kinds = {kind.replace("_", "?"): size for kind, size in sizes.items()}
    return [one for kind, n in kinds.items() for one in mail("hi@s.example", "Shop", count=n, traits=traits, kind=kind)]


STRANDS = {
    "offers and receipts part ways": (shop(offer=40, purchase=2), {"Promotions": 40, "Purchases": 2}),
    "a stray newsletter is one more offer": (shop(offer=20, newsletter=3), {"Promotions": 23}),
    "a doubtful notice goes with the statements": (shop(finance=6, account_=9), {"Finance": 15}),
    "clear kinds of one sender": (shop(travel=6, account=2), {"Travel": 6, "Accounts": 2}),
    "articles about money": (shop(newsletter=20, finance_=4, travel=1, unknown=2), {"Newsletters": 27}),
    "a feed of all sorts": (shop(0, newsletter_=9, offer_=4, notice_=4), {"Shop": 17}),
    "mostly in another language": (shop(unknown=20, offer=3), {"Shop": 23}),
    "what cannot be told is not called an offer": (shop(offer=20, unknown=2), {"Promotions": 20}),
    "many shops that wrote once": (mail("orders@shop{}.example", kind="purchase"), {"Purchases": 12}),
    "a carrier with a List-Id": (
        mail("desk{}@post.example", list_id="1.esp.example", traits=BULK, kind="purchase"),
        {"Purchases": 12},
    ),
}


@pytest.mark.parametrize("pile, expected", **cases(STRANDS))
def test_a_machines_mail_is_parted_by_kind(pile, expected):
    assert folders(pile) == expected


def test_a_shop_that_the_owner_once_answered_is_still_a_shop():
    assert folders(shop(offer=10, purchase=2), answered=[11]) == {"Promotions": 10, "Purchases": 2}


def test_small_lists_share_a_folder():
    lists = [posts(f"l{n}.example", count=4) for n in range(3)]
    assert folders(*lists, posts("big.example", count=30)) == {"Big": 30, "Mailing lists": 12}


def test_posts_that_failed_dmarc_stay_with_their_list():
    broken = mail(
        "m{}@people.example", "", "Re: [Bees] {}", 20, "m.bees.example", "", POST | REPLY | Trait.FORGED, "list"
    )
    assert folders(broken, posts("m.bees.example", subject="Re: [Bees] {}")) == {"Bees": 32}


def test_one_trackers_projects_get_one_parent():
    def project(name, count):
        return mail("bot@forge.example", "Coder {}", "Re: {}", count, f"{name}.forge.example", "", POST | REPLY, "list")

    sizes = {"rocket": 30, "docs": 20, "site": 15, "tools": 11, "toy": 2}
    welcome = mail("no-reply@forge.example", "ForGe", count=1)
    assert folders(*(project(*one) for one in sizes.items()), welcome) == {
        "ForGe/Rocket": 30,
        "ForGe/Docs": 20,
        "ForGe/Site": 15,
        "ForGe/Other": 13,
    }


def test_a_key_names_its_sender_and_kind_and_a_released_one_all_its_mail():
    (offer,), origin = shop(offer=1), Origin(OriginKind.SENDER, "hi@s.example")
    assert list(map(Claim.from_key, keys_of(offer))) == [Claim(origin, MailKind.OFFER), Claim(origin)]
    assert Claim.from_key("sender:hi@s.example") == Claim(origin)
    assert Claim.from_key("sender:hi@s.example via mask.example") == Claim(origin._replace(relay="mask.example"))


# What the owner's folders hold, as senders of five messages each; and the folder for purchases.
OWNERS = {
    "by what it holds": ({"Zettel": {"purchase": 2}, "Lesen": {"newsletter": 5}}, "Zettel"),
    "with their like": ({"Papierkram": {"purchase": 2, "finance": 4}}, "Papierkram"),
    "not among offers": ({"Läden": {"purchase": 2, "offer": 6}}, None),
    "not one shop's own": ({"Everbuy": {"purchase": 1}}, None),
    "not one of several": ({name: {"purchase": 2} for name in ("Haus", "Auto", "Garten")}, None),
    "empty, by its name": ({"Privat/領収書": {}}, "Privat/領収書"),
    "by its name, in a language without kinds": ({"Orders": {"unknown": 4}}, "Orders"),
    "not a namesake for other mail": ({"Orders": {"person": 4}}, None),
}


@pytest.mark.parametrize("held, expected", **cases(OWNERS))
def test_the_owners_folder_for_a_kind(held, expected):
    paths = dict(enumerate(held, start=1))
    filed = [
        FiledFrom(Origin(OriginKind.SENDER, f"{kind}{n}@{folder}.example"), MailKind(kind), folder, 5)
        for folder, path in paths.items()
        for kind, its_senders in held[path].items()
        for n in range(its_senders)
    ]
    assert paths.get(owners_folder(MailKind.PURCHASE, paths, filed)) == expected


def test_one_business_gets_one_folder_but_a_domain_with_people_names_none():
    shop = [
        mail(f"{box}@shop.example", "Shop", count=size)
        for box, size in (("orders", 12), ("shipping", 11), ("no-reply", 2))
    ]
    assert folders(*shop) == {"Shop": 25}
    colleague = mail("jo@work.example", "Jo Doe", traits=REPLY)
    assert folders(colleague, mail("buildalerts@work.example", "Job{}")) == {"Build alerts": 12, "People": 12}


def test_a_business_with_two_domains_gets_no_twin():
    assert folders(mail("no-reply@pay.example", "Pay"), mail("no-reply@pay.test", "Pay")) == {"Pay": 24}


def test_one_forged_message_does_not_claim_a_gateways_tag():
    forged = mail("hi@tea.example", "Tea", "[EXT] Offer", count=1, traits=BULK | Trait.FORGED)
    pile = forged + mail("hi@tea.example", "Tea", "[EXT] Issue {}", traits=BULK)
    assert [one.keys for one in senders.find(pile, answered=(), own_addresses=()).streams] == [
        ("unknown sender:hi@tea.example",)
    ]


def test_a_gateways_tag_names_no_list():
    people = mail("jo@people.example", "Jo Doe", "[EXTERNAL] Lunch {}")
    assert folders(people, posts("oboe.example", subject="[EXTERNAL] Reeds {}")) == {"Oboe": 12, "People": 12}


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
    "not a time zone or a state": (["gmt", "moved", "window"], "Window moved {} 01:00 GMT", "Window"),
    "nor only a state": (["delivered"], "Delivered: {}", ""),
    "nor a greeting in another language": (["hallo", "ihre"], "Hallo, Ihre {}", ""),
    "only a signature in common": (["handheld", "wireless"], "Note{}", ""),
}


@pytest.mark.parametrize("words, subject, name", **cases(TOPICS))
def test_a_topic_is_named_by_its_subjects(words, subject, name):
    pile = mail("p{}@people.example", subject=subject)
    assert topic_name(words, pile, Namer(pile, ())) == name


def test_one_thread_does_not_name_many():
    pile = mail("p{}@people.example", subject="Note{}", count=4) + mail("p{}@people.example", subject="Dentist")
    assert topic_name(["dentist"], pile, Namer(pile, ())) == ""


def test_or_by_its_one_writer_or_its_words():
    pile = mail("head.gardener@park.example", subject="Note{}")
    assert (topic_name(["regards"], pile, Namer(pile, ())), writers_name(pile)) == ("", "Head Gardener")
    assert name_from_words(["march", "swap", "xls", "seed", "leeks"], ["Re: Seed swap"]) == "Seed Swap"
    assert name_from_words([], []) == "Topic"


@pytest.mark.slow
@given(st.text() | st.text('ab/.\\*%"#~ \r\n\u202e／', max_size=12))
def test_whatever_a_stranger_calls_themselves_is_one_plain_level(text):
    name = folder_name(text)
    assert name == name.strip() and name.isprintable() and len(name) <= 32
    assert not set(name) & set('/.\\*%"#~')
