"""Tells of each new hold, so that it can be withdrawn from a mail client."""

from collections.abc import Iterator
from dataclasses import replace

from athenad.domain.cards import Card, Gesture, Hint, Rank, Section, Verb
from athenad.domain.clock import has_passed
from athenad.domain.mail import DAY
from athenad.domain.plan import Plan
from athenad.domain.rules.rulebook import HOLDS
from athenad.workflows import results
from athenad.workflows.base import Workflow
from athenad.workflows.common.cards import ACTION_KIND, star_to
from athenad.workflows.view import View

WITHDRAW = "withdraw"
SHOWN_SECONDS = 3 * DAY
MAX_SHOWN = 3


class Holds(Workflow):
    """The `revision` of a card is the sender."""

    actions = (WITHDRAW,)

    def cards(self, view: View) -> Iterator[Card]:
        holds = view.rulebook.holds if view.settings.moves_unasked else {}
        for sender in sorted(holds, key=lambda sender: -holds[sender].at)[:MAX_SHOWN]:
            if holds[sender].is_news and not has_passed(SHOWN_SECONDS, since=holds[sender].at, now=view.now):
                yield _card(view, sender)

    def answer(self, view: View, gesture: Gesture) -> Plan:
        sender = gesture.card.revision
        hold = view.rulebook.holds.get(sender)
        if hold is None or gesture.verb is Verb.DRAG:
            return Plan()
        if gesture.verb is Verb.DISMISS:
            return Plan.noting(HOLDS.of(sender), replace(hold, is_news=False))
        subject, line = f"Mail from {sender} is filed as usual again", "What you dragged back stays in the inbox."
        return Plan.clearing(HOLDS.of(sender)) + results.report(view, WITHDRAW, subject, line)

    def is_answerable(self, view: View, card: Card) -> bool:
        return card.revision in view.rulebook.holds


def _card(view: View, sender: str) -> Card:
    about = f"You dragged a message from {sender} back to the inbox, so their mail is no longer moved while unread."
    if (list_id := view.rulebook.holds[sender].list_id) and list_id != sender:
        about += f" Nor is other mail of the list {list_id}."
    return Card(
        kind=ACTION_KIND,
        key=f"{WITHDRAW}:{sender}",
        home=view.layout.actions,
        subject=f"Unread mail from {sender} now stays in the inbox. Star to withdraw",
        action=WITHDRAW,
        revision=sender,
        sections=[Section.untitled(about)],
        hints=[star_to("file their mail as before"), Hint("Delete it", "if that is as you want it.")],
        tips=["`athenad rules` lists all that Athena has learned in this way."],
        rank=Rank.RECENT,
    )


WORKFLOW = Holds()
