"""Where the cards are: athenad's own folders, all under one root."""

from dataclasses import dataclass, replace
from enum import StrEnum

from athenad.domain.cards import Card, Rank
from athenad.domain.folders import is_inside, is_under

DEFAULT_ROOT = "Athena"

MAX_BESIDE_THE_STATUS = 12  # in the compact Actions


class Style(StrEnum):
    TREE = "tree"  # a folder for each view, and under Inbox one for each of the owner's
    COMPACT = "compact"  # Actions, Review, Filed and Settings


@dataclass(frozen=True)
class Layout:
    """The folders of both styles have their names in either, since answers may wait there after a change."""

    root: str = DEFAULT_ROOT
    style: Style = Style.COMPACT

    @property
    def is_compact(self) -> bool:
        return self.style is Style.COMPACT

    @property
    def actions(self) -> str:
        return f"{self.root}/Actions"

    @property
    def review(self) -> str:
        return f"{self.root}/Review"

    @property
    def inbox(self) -> str:
        return f"{self.root}/Inbox"

    @property
    def unsure(self) -> str:
        return f"{self.inbox}/Uncategorized"

    @property
    def filed(self) -> str:
        return f"{self.root}/Filed"

    @property
    def settings(self) -> str:
        return f"{self.root}/Settings"

    @property
    def sent(self) -> str:
        return f"{self.root}/Sent"

    @property
    def misfiled(self) -> str:
        return f"{self.root}/Misfiled"

    @property
    def topics(self) -> str:
        return f"{self.root}/Topics"

    @property
    def reorganize(self) -> str:
        return f"{self.root}/Reorganize"

    @property
    def removal_prefix(self) -> str:
        """Starts the name that a folder has just before it is deleted."""
        return f"{self.root}/Removing "

    @property
    def fixed(self) -> tuple[str, ...]:
        """These exist even while they are empty."""
        in_both = self.root, self.actions, self.filed, self.settings
        if self.is_compact:
            return *in_both, self.review
        return *in_both, self.inbox, self.sent, self.misfiled, self.topics, self.reorganize

    def home(self, in_the_tree: str) -> str:
        """Of a card that proposes a folder for a message."""
        return self.review if self.is_compact else in_the_tree

    def keeps(self, path: str) -> bool:
        """Whether a folder of ours may stay, at least for some days, once nothing needs it."""
        return path in self.fixed if self.is_compact else is_under(path, self.root) and path != self.review

    def uses(self, path: str) -> bool:
        """For good, or while a pile is sorted."""
        return self.keeps(path) or is_under(path, self.topics) or is_under(path, self.reorganize)

    def could_have_made(self, path: str) -> bool:
        """In either style."""
        parents = (self.actions, self.inbox, self.topics, self.reorganize)
        is_fixed = any(path in Layout(self.root, style).fixed for style in Style)
        return is_fixed or path.startswith(self.removal_prefix) or any(is_inside(path, view) for view in parents)


def compacted(cards: list[Card], layout: Layout) -> list[Card]:
    """Takes all the cards that are wanted, and returns them in the order of writing.

    A client lists the latest arrival or the latest date first, so those on top are written last and offers backdated.
    """
    in_actions = [card for card in cards if card.home == layout.actions and card.kind != "status"]
    optional = sorted((card for card in in_actions if _rank(card) > Rank.RECENT), key=_rank)
    room = max(0, MAX_BESIDE_THE_STATUS - (len(in_actions) - len(optional)))
    ranked = sorted((card for card in cards if card.rank and card not in optional[room:]), key=_rank)
    below = [
        replace(card, is_backdated=card.rank is not Rank.RECENT) for card in reversed(ranked) if not card.belongs_on_top
    ]
    on_top = [card for card in ranked if card.belongs_on_top]
    return [*below, *on_top, *(card for card in cards if not card.rank)]


def _rank(card: Card) -> int:
    return card.rank or 0
