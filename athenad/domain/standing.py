"""The compact layout's Actions: only so many standing cards, with the guide and the status on top."""

from dataclasses import replace

from athenad.domain.cards import Card, Rank

MAX_STANDING = 12


def compacted(cards: list[Card]) -> list[Card]:
    """Takes all the cards that are wanted, and returns them in the order of writing.

    A client lists the latest arrival or the latest date first, so those on top are written last and offers backdated.
    """
    ranked = sorted((card for card in cards if card.rank), key=lambda card: card.rank or 0)[:MAX_STANDING]
    below = [
        replace(card, is_backdated=card.rank is not Rank.RECENT) for card in reversed(ranked) if not card.belongs_on_top
    ]
    on_top = [card for card in ranked if card.belongs_on_top]
    return [*below, *on_top, *(card for card in cards if not card.rank)]
