"""What a card says of why the model judged as it did."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from athenad.domain.cards import Card, Section
from athenad.model.classifier.explain import Explanation, explain
from athenad.text.features import Features
from athenad.workflows.view import View


def explanations(
    view: View, cards: list[Card], judged_as: Callable[[Features], Features] = lambda features: features
) -> dict[str, Explanation]:
    """By key: why each card's message would belong in the card's folder."""
    features = view.store.messages.features((card.message for card in cards if card.message), spelled=True)
    keys, messages, folders = [], [], []
    for card in cards:
        if card.message in features and card.folder in view.folders.by_path:
            keys.append(card.key)
            messages.append(judged_as(features[card.message]))
            folders.append(view.folders.by_path[card.folder].id)
    with view.model.tables.without(view.store.lessons.learned_from(features.keys())):
        return dict(zip(keys, explain(view.model, messages, folders), strict=True))


def with_explanations(cards: list[Card], by_key: dict[str, Explanation]) -> list[Card]:
    return [
        replace(card, sections=[*sections(by_key[card.key]), *card.sections]) if card.key in by_key else card
        for card in cards
    ]


def leading_with(card: Card, lines: Sequence[str]) -> Card:
    return replace(card, sections=[Section.untitled(*lines), *card.sections])


def sections(why: Explanation) -> list[Section]:
    if not why.choices:
        return []
    chances = [f"{path}: {_chance(certainty)}" for path, certainty in why.choices]
    return [Section("Likeliest folders", chances), Section("Why", why.evidence)]


def _chance(certainty: float) -> str:
    if certainty > 0.99:
        return "over 99%"
    return "under 1%" if certainty < 0.01 else f"{certainty:.0%}"
