"""What a sender's other mail says of a message."""

import random
from functools import cache
from itertools import count

import pytest

from athenad.domain.kinds import MailKind, Nature
from athenad.domain.mail import ANSWERED, DAY, FLAGGED, SEEN, Heading
from athenad.model.routine import Earlier, History
from athenad.text.features import extract
from athenad.text.parse import parse
from tests.support.tables import cases

NOW = 1_700_000_000
IDENTITIES = count(1)
FOOTER = (
    "Larch Limited trades from Quarry Road, Northam. Read our privacy notice, visit the help centre, download the app, "
    "change preferences or unsubscribe. Registered company, regulated retailer, rights reserved."
)
RECEIPT = ("Order 4821 confirmed", "Thanks, payment arrived safely. Packing starts today, tracking follows tomorrow.")
ALERT = ("Please look", "Somebody unknown changed your password overnight; lock everything quickly.")
OFFER = ("Boots week", "Boots, jackets, gloves: half price until Sunday, while stocks last.")
GOODS = ("blue wool scarf", "steel water bottle", "oak chopping board", "linen tea towel", "brass desk lamp")


@cache
def read(subject, text):
    mail = parse(f"From: hello@larch.example\nSubject: {subject}\n\n{text}\n".encode())
    return Heading.of(mail, NOW), extract(mail, NOW)


def one(words=RECEIPT, kind="purchase", *, flags=SEEN, days_ago=5, in_inbox=False, urgency=0, footer=FOOTER):
    """Its kind is given, since none of this is to depend on a language."""
    heading, features = read(words[0], f"{words[1]} {footer}")
    nature = Nature(MailKind(kind), 1, urgency) if kind else None
    heading = heading._replace(identity=next(IDENTITIES), date=NOW - days_ago * DAY, nature=nature)
    return Earlier(heading, features, flags, in_inbox)


def some(number, *arguments, **options):
    return [one(*arguments, **options) for _ in range(number)]


def prose(seed, length):
    """Words that no other seed has."""
    return " ".join(f"q{chr(97 + seed)}{chr(97 + n // 26)}{chr(97 + n % 26)}" for n in range(length))


def varied(number, kind="offer", **options):
    return [one((prose(seed, 2), prose(seed, 12)), kind, **options) for seed in range(number)]


def with_goods(goods, kind="purchase", text=RECEIPT[1]):
    return one((RECEIPT[0], f"{text} {goods}"), kind)


def precedent(earlier, new):
    return History(earlier, NOW).precedent(new.heading, new.features)


ITSELF, FOR_GOODS = one(), [with_goods(goods) for goods in GOODS[1:]]
ROUTINE = {
    "the first": ([], one(), False),
    "the second": (some(1), one(), False),
    "the third": (some(2), one(), True),
    "the second, which is stored itself": ([ITSELF, one()], ITSELF, False),
    "with other numbers": (some(2), one(("Order 77 confirmed", f"{RECEIPT[1]} 12.50 x9k2")), True),
    "among offers": (varied(20) + some(2), one(), True),
    "the first among offers": (varied(20), one(), False),
    "filed unread": (some(2, flags=0), one(), True),
    "read in the inbox": (some(2, in_inbox=True), one(), True),
    "still unread in the inbox": (some(5, flags=0, in_inbox=True), one(), False),
    "one was starred": ([*some(4), one(flags=SEEN | FLAGGED)], one(), False),
    "one was answered": ([*some(4), one(flags=SEEN | ANSWERED)], one(), False),
    "one was urgent": ([*some(4), one(urgency=1)], one(), False),
    "one of twenty was starred": ([*some(19), one(flags=SEEN | FLAGGED)], one(), True),
    "another word in the subject": (some(9), one(("Order 4821 cancelled", RECEIPT[1])), False),
    "another text above the footer": (some(9), one((RECEIPT[0], ALERT[1])), False),
    "other goods in one template": (FOR_GOODS, with_goods(GOODS[0]), True),
    "other goods, and a warning": (FOR_GOODS, with_goods(f"{GOODS[0]} {ALERT[1]}"), False),
    "other goods, without the thanks": (FOR_GOODS, with_goods(GOODS[0], text="Sold out:"), False),
    "other words in an account's notice": (
        [with_goods(goods, "account") for goods in GOODS[1:]],
        with_goods("password changed overnight", "account"),
        False,
    ),
}


@pytest.mark.parametrize(("earlier", "new", "is_so"), **cases(ROUTINE))
def test_is_routine(earlier, new, is_so):
    assert precedent(earlier, new).is_routine == is_so


def essay(seed):
    everyday_words = " ".join(random.Random(seed).sample(prose(25, 100).split(), 55))
    return one((prose(seed, 2), f"{prose(seed, 80)} {everyday_words}"), "unknown", flags=0)


UNREAD = {"words": OFFER, "kind": "unknown", "flags": 0}
IGNORED = {
    "five unread": (some(5, **UNREAD), one(**UNREAD), True),
    "four unread": (some(4, **UNREAD), one(**UNREAD), False),
    "one of five was read": ([*some(4, **UNREAD), one(OFFER)], one(**UNREAD), False),
    "one of ten was read": ([*some(9, **UNREAD), one(OFFER)], one(**UNREAD), True),
    "left in the inbox for days": (some(5, **UNREAD, in_inbox=True), one(**UNREAD), True),
    "come since yesterday": (some(9, **UNREAD, in_inbox=True, days_ago=1), one(**UNREAD), False),
    "starred to read later": (some(5, OFFER, flags=FLAGGED), one(**UNREAD), False),
    "its like is unread, the rest is read": (some(5, **UNREAD) + some(20), one(**UNREAD), True),
    "its like is read, the rest is unread": (some(20, **UNREAD) + some(5), one(), False),
    "an alert above the same footer": (some(20, **UNREAD), one(ALERT), False),
    "an alert above a footer that half have": (varied(10, flags=0) + varied(10, footer=""), one(ALERT), False),
    "an essay among essays": ([essay(seed) for seed in range(12)], essay(12), True),
    "an alert among essays": ([essay(seed) for seed in range(12)], one(ALERT), False),
}


@pytest.mark.parametrize(("earlier", "new", "is_so"), **cases(IGNORED))
def test_is_ignored(earlier, new, is_so):
    assert precedent(earlier, new).is_ignored == is_so


BREAKS = {
    "after one form": (some(10), one(ALERT), True),
    "after two forms": (some(5) + some(5, OFFER), one(ALERT), True),
    "in one of two forms": (some(5) + some(5, OFFER), one(OFFER), False),
    "after too few to tell": (some(8), one(ALERT), False),
    "after mail that always differs": (varied(20), one(ALERT), False),
}


@pytest.mark.parametrize(("earlier", "new", "is_so"), **cases(BREAKS))
def test_breaks_the_pattern(earlier, new, is_so):
    assert precedent(earlier, new).breaks_the_pattern == is_so


@pytest.mark.parametrize(
    ("receipts", "offers", "sends_none", "sends_only"),
    [
        (0, 0, False, False),
        (4, 0, False, False),
        (5, 0, True, False),
        (20, 1, False, False),
        (0, 4, False, False),
        (0, 5, False, True),
        (1, 9, False, True),
        (2, 8, False, False),
    ],
)
def test_sends_no_broadcasts_or_only_those(receipts, offers, sends_none, sends_only):
    new = one(OFFER, "offer")
    found = precedent([new, *some(receipts), *varied(offers)], new)
    assert (found.sends_no_broadcasts, found.sends_only_broadcasts) == (sends_none, sends_only)


LIKE_BROADCASTS = {
    "five offers": (some(5, OFFER, "offer"), one(OFFER), True),
    "four offers": (some(4, OFFER, "offer"), one(OFFER), False),
    "most were taken for offers": (some(6, OFFER, "offer") + some(2, OFFER), one(OFFER), True),
    "half were": (some(4, OFFER, "offer") + some(4, OFFER), one(OFFER), False),
    "starred ones": (some(5, OFFER, "offer", flags=FLAGGED), one(OFFER), False),
    "an alert": (some(20, OFFER, "offer"), one(ALERT), False),
    "an alert above a footer that half have": (varied(10) + varied(10, footer=""), one(ALERT), False),
}


@pytest.mark.parametrize(("earlier", "new", "is_so"), **cases(LIKE_BROADCASTS))
def test_is_like_broadcasts(earlier, new, is_so):
    assert precedent(earlier, new).is_like_broadcasts == is_so


@pytest.mark.parametrize(
    ("posts", "days_apart", "were_read", "is_so"),
    [(20, 2, 20, True), (20, 3, 20, False), (19, 1, 19, False), (9, 7, 3, True), (9, 7, 4, False), (1, 7, 0, False)],
)
def test_is_busy_or_seldom_read(posts, days_apart, were_read, is_so):
    earlier = [one(kind="list", flags=SEEN * (n < were_read), days_ago=n * days_apart) for n in range(posts)]
    assert History(earlier, NOW).of_a_post().is_busy_or_seldom_read == is_so


def test_posts_that_have_just_come_do_not_make_a_list_seldom_read():
    earlier = some(6, kind="list", flags=0, in_inbox=True, days_ago=1) + some(2, kind="list", days_ago=30)
    assert not History(earlier, NOW).of_a_post().is_busy_or_seldom_read


def test_a_history_knows_whether_it_has_been_read_again():
    assert History(some(2), NOW).has_kinds and not History([one(), one(kind=None)], NOW).has_kinds
