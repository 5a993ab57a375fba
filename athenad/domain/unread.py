"""Which cards arrive unread: those with news, once. A card that is rewritten before it was read stays unread."""

from collections.abc import Iterable

from athenad.domain.cards import Card, Issued


def arrives_unread(card: Card, last: Card | None, issued: Iterable[Issued]) -> bool:
    """`last` is the latest card with the same key that the server has shown, whatever became of it."""
    unread = (
        one.card
        for one in issued
        if one.card.key == card.key
        and any(seen.is_unread and seen.folder.path == one.card.home for seen in one.sightings)
    )
    heard = set(last.news if last else ()).difference(*(earlier.news for earlier in unread))
    return not heard.issuperset(card.news)
