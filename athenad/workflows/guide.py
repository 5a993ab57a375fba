"""The card that explains the others. It stays until the owner has read it."""

from athenad.domain.cards import Card, Gesture, Section, Verb
from athenad.domain.layout import Layout
from athenad.domain.plan import Plan
from athenad.workflows.base import Workflow
from athenad.workflows.common.cards import DELETE_WHEN_READ, action_card
from athenad.workflows.view import View

GUIDE = "guide"


def _sections(layout: Layout) -> tuple[Section, ...]:
    return (
        Section(
            "",
            [
                "Athena learns your folders and helps you file mail. It talks to you through cards like this one. "
                "A card is never your real mail, so deleting one is always safe."
            ],
        ),
        Section(
            "Three ways to answer a card",
            [
                "Star or flag it: yes, do that.",
                "Delete it: no, leave things as they are.",
                "Drag or move it to a folder: put the message there instead.",
            ],
        ),
        Section(
            "Where the cards are",
            [
                f"{layout.inbox}: your inbox, sorted by where each message belongs.",
                f"{layout.filed}: what was moved lately. Drag a card to the inbox to undo.",
                f"{layout.sent}: where your sent mail would belong.",
                f"{layout.misfiled}: mail that seems to be in the wrong folder.",
                f"{layout.actions}: the status, and things that you can start with a star.",
            ],
        ),
        Section(
            "You can also just move mail yourself",
            [
                "Athena learns from every message that you file.",
                "Move one back to the inbox, and that sender's mail stays there while it is unread.",
                "Correct a sender or a list twice running, and its mail goes to the new folder.",
            ],
        ),
    )


class Guide(Workflow):
    actions = (GUIDE,)
    shows_cards_during_first_sync = True

    def cards(self, view: View) -> list[Card]:
        return [
            action_card(
                view, GUIDE, "Start here: how to use Athena", sections=_sections(view.layout), hints=[DELETE_WHEN_READ]
            )
        ]

    def answer(self, view: View, gesture: Gesture) -> Plan:
        return Plan() if gesture.verb is Verb.DRAG else Plan.dismissing(gesture.card.key)


WORKFLOW = Guide()
