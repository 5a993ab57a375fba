"""The card that explains the others. It stays until the owner has read it."""

from athenad.domain.cards import Card, Gesture, Section, Verb
from athenad.domain.plan import Plan
from athenad.workflows.base import Workflow
from athenad.workflows.common.cards import DELETE_WHEN_READ, action_card
from athenad.workflows.view import View

GUIDE = "guide"

_SECTIONS = (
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
            "Athena/Inbox: your inbox, sorted by where each message belongs.",
            "Athena/Filed: what was moved lately. Drag a card to the inbox to undo.",
            "Athena/Sent: where your sent mail would belong.",
            "Athena/Misfiled: mail that seems to be in the wrong folder.",
            "Athena/Actions: the status, and things that you can start with a star.",
        ],
    ),
    Section("", ["You can also just move mail yourself, as always. Athena learns from that too."]),
)


class Guide(Workflow):
    actions = (GUIDE,)
    shows_cards_during_first_sync = True

    def cards(self, view: View) -> list[Card]:
        return [action_card(GUIDE, "Start here: how to use Athena", sections=_SECTIONS, hints=[DELETE_WHEN_READ])]

    def answer(self, view: View, gesture: Gesture) -> Plan:
        return Plan() if gesture.verb is Verb.DRAG else Plan.dismissing(gesture.card.key)


WORKFLOW = Guide()
