"""What a card says of the message that it stands for: where it is, and its kind."""

from collections.abc import Iterable
from dataclasses import replace

from athenad.domain.cards import Card
from athenad.domain.folders import Role
from athenad.domain.wording import kind_line
from athenad.workflows.common.evidence import leading_with
from athenad.workflows.view import View


def located(view: View, cards: list[Card]) -> list[Card]:
    paths = _paths(view, (card.message for card in cards if card.message is not None))
    return [replace(card, found_in=paths[card.message]) if card.message in paths else card for card in cards]


def told(view: View, cards: list[Card]) -> list[Card]:
    """Puts it into words, for those that are about to be written."""
    headings = view.store.messages.headings(card.message for card in cards if card.message and card.found_in)

    def with_lines(card: Card) -> Card:
        if card.message not in headings:
            return card
        kind = [kind_line(heading)] if (heading := headings[card.message]).nature else []
        return leading_with(card, [f"This is a card. The real message is in {card.found_in}.", *kind])

    return list(map(with_lines, cards))


def is_true(view: View, card: Card) -> bool:
    """Its message is where it says, and the folder that it names still has that name."""
    assert card.message is not None
    named = view.folders.by_path.get(card.folder)
    is_there = _paths(view, [card.message]).get(card.message) == card.found_in
    return is_there and named is not None and view.proposable(named.id) is not None


def _paths(view: View, messages: Iterable[int]) -> dict[int, str]:
    """By message. All Mail says least."""
    paths = {}
    for message, copies in view.store.places.of(messages).items():
        if folders := [view.folders.by_id[copy.folder] for copy in copies]:
            paths[message] = min(folders, key=lambda one: one.role is Role.ALL_MAIL).path
    return paths
