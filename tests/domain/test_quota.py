"""How many cards fit."""

import pytest

from athenad.domain.cards import Card
from athenad.domain.cards.quota import KILOBYTES, MESSAGES, Usage, affordable, room
from tests.support.tables import cases

GIGABYTE = 1024**2
ROOMS = {
    "no quota": ([], 0, None),
    "a quarter of what is free": ([Usage(KILOBYTES, 200, 1000)], 0, 25),
    "which the cards already have": ([Usage(KILOBYTES, 400, 1000)], 25, 0),
    "just above the reserve": ([Usage(KILOBYTES, 890, 1000)], 0, 0),
    "into the reserve": ([Usage(KILOBYTES, 940, 1000)], 10, -5),
    "the last hundredth of a large one is plenty": ([Usage(KILOBYTES, 99 * GIGABYTE, 100 * GIGABYTE)], 0, 32768),
    "the tighter of two": ([Usage(KILOBYTES, 0, GIGABYTE), Usage(MESSAGES, 60, 100)], 0, 10),
}


@pytest.mark.parametrize("quota, held, expected", **cases(ROOMS))
def test_room(quota, held, expected):
    assert room(quota, held) == expected


@pytest.mark.parametrize(
    ("held", "spare", "kept"), [("", 2, "s f1 i1"), ("f1 f2", 1, "s f1 f2 i1"), ("f1 f2 i1", -1, "s f1 i1")]
)
def test_every_kind_gets_its_first_cards_and_the_status_always_fits(held, spare, kept):
    kinds = {"s": "status", "f": "filed", "i": "inbox"}
    wanted = [Card(kind=kinds[key[0]], key=key, home="", subject="") for key in ("s", "f1", "f2", "f3", "i1", "i2")]
    assert [card.key for card in affordable(wanted, held.split(), spare)] == kept.split()
