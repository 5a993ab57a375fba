"""How many cards a quota has room for. Real mail comes first."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from athenad.domain.cards import Card

RESERVE = 0.1  # of the limit, which is kept free
CARDS_SHARE = 0.25  # at most, of what would be free without them
LAST_FEW, AMPLE = 3, 30  # cards' worth


class Unit(NamedTuple):
    a_card: int  # more than most take
    largest_reserve: int


KILOBYTES = Unit(a_card=8, largest_reserve=50 * 1024)
MESSAGES = Unit(a_card=1, largest_reserve=500)


class Usage(NamedTuple):
    unit: Unit
    used: int
    limit: int


def room(quota: Iterable[Usage], cards_held: int) -> int | None:
    """How many more cards may be written; below zero, how many must go. None without a quota."""
    return min((_room(usage, cards_held) for usage in quota), default=None)


def is_all_but_full(quota: Iterable[Usage]) -> bool:
    """Then not even a vital card is added."""
    return any(usage.limit - usage.used < LAST_FEW * usage.unit.a_card for usage in quota)


def worth_their_room(wanted: Sequence[Card], held: Collection[str], room: int) -> list[Card]:
    """Where only a few cards fit, none is spent on an offer that the owner would not miss."""
    return [card for card in wanted if not card.is_dispensable or len(held) + room >= AMPLE]


def affordable(wanted: Sequence[Card], held: Collection[str], room: int) -> list[Card]:
    """`held` are the keys of those on the server. A vital card may use the reserve: it is what says so."""
    ranked = _fairly([card for card in wanted if not card.is_vital])
    old, new = [card for card in ranked if card.key in held], [card for card in ranked if card.key not in held]
    places = max(0, len(old) + room)
    chosen = {card.key for card in (old + new)[:places]}
    return [card for card in wanted if card.is_vital or card.key in chosen]


def _room(usage: Usage, cards_held: int) -> int:
    free, size = usage.limit - usage.used, usage.unit.a_card
    spare = free - min(int(RESERVE * usage.limit), usage.unit.largest_reserve)
    if spare < 0:
        return spare // size
    fitting_in_all = free // size + cards_held
    left_of_share = int(CARDS_SHARE * fitting_in_all) - cards_held
    above_reserve = spare // (2 * size)  # half of it, so that large cards need not go again at once
    return max(0, min(left_of_share, above_reserve))


def _fairly(cards: Sequence[Card]) -> list[Card]:
    """The first of every kind, then the second of every kind, and so on."""
    seen, rank = Counter[str](), {}
    for card in cards:
        rank[card.key] = seen[card.kind]
        seen[card.kind] += 1
    return sorted(cards, key=lambda card: rank[card.key])
