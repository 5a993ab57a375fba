"""The card that explains the others. It stays until the owner has deleted it."""

from dataclasses import replace

from athenad.domain.cards import Card, Gesture, Rank, Section, Verb
from athenad.domain.cards.layout import Layout
from athenad.domain.plan import Plan
from athenad.workflows.base import Workflow
from athenad.workflows.common.cards import DELETE_WHEN_READ, action_card
from athenad.workflows.view import View

GUIDE = "guide"

_ABOUT = Section.untitled(
    "Athena learns your folders and helps you file mail. It talks to you through cards like this one. "
    "A card is never your real mail, so deleting one is always safe, and a reply to one reaches nobody."
)
_GESTURES = Section(
    "Three ways to answer a card",
    [
        "Star or flag it: yes, do that.",
        "Delete it, or move it to Archive, Junk or Trash: no, leave the message where it is.",
        "Move it to one of your other folders: put the message there instead.",
    ],
)
_BY_HAND = Section(
    "You can also just move mail yourself",
    [
        "Athena learns from every message that you file.",
        "Move one back to the inbox, and that sender's mail stays there while it is unread.",
        "Correct a sender or a list twice running, and its mail goes to the new folder.",
    ],
)


class Guide(Workflow):
    actions = (GUIDE,)
    shows_cards_during_first_sync = True

    def cards(self, view: View) -> list[Card]:
        layout = view.layout
        card = action_card(
            view,
            GUIDE,
            "Start here: how to use Athena",
            sections=[_ABOUT, _ways_in(layout), _GESTURES, _places(layout), _BY_HAND],
            hints=[DELETE_WHEN_READ],
            revision=layout.style,
            rank=Rank.ALWAYS,
        )
        return [replace(card, news=(GUIDE,))]

    def answer(self, view: View, gesture: Gesture) -> Plan:
        return Plan() if gesture.verb is Verb.DRAG else Plan.dismissing(gesture.card.key)


def _ways_in(layout: Layout) -> Section:
    lines = [
        "If you have one big inbox, star “Propose folders for INBOX”. You see them all before anything moves.",
        f"If you have folders, open {layout.home(layout.inbox)} and star the suggestions that are right.",
        f"Then star “Tidy mode” in {layout.settings}, and new mail files itself.",
    ]
    return Section("Where to start", lines)


def _places(layout: Layout) -> Section:
    if layout.is_compact:
        to_review = [f"{layout.review}: suggestions that need your answer. Sort by subject to group them."]
        filed = "mail that went to a folder where its sender was new"
    else:
        filed = "what was moved lately"
        to_review = [
            f"{layout.inbox}: your inbox, sorted by where each message belongs.",
            f"{layout.sent}: where your sent mail would belong.",
            f"{layout.misfiled}: mail that seems to be in the wrong folder.",
        ]
    lines = [
        f"{layout.actions}: the status, and things that you can start with a star.",
        *to_review,
        f"{layout.filed}: {filed}. Move a card to the inbox to undo.",
        f"{layout.settings}: tidy mode, snoozing, blocking and your rules. A star switches or withdraws one.",
    ]
    return Section("Where the cards are", lines)


WORKFLOW = Guide()
