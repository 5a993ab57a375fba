"""The one interface that the engine knows a workflow by."""

from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from athenad.domain.cards import Card, Gesture, Section, Verb
from athenad.domain.plan import Plan
from athenad.domain.rules.owner_moves import OwnerMove
from athenad.workflows.view import View


class Urgency(Enum):
    """The moments in a pass at which workflows are asked for their work."""

    AT_ONCE = auto()  # before mail is moved, so that new mail waits for it
    ROUTINE = auto()  # before cards are written, unless the pass has moved mail
    IDLE = auto()  # when all else is done and the whole account has been read


class Contribution(NamedTuple):
    """A workflow's part of the daily summary."""

    section: Section
    headline: str  # empty if it is not worth a summary by itself
    plan: Plan  # is committed once a summary has shown its lines


class Workflow:
    """It keeps nothing itself: what it must remember is a note in its plans. Every method is optional."""

    # The cards whose gestures come to it, by X-Athena-Card or X-Athena-Action.
    kinds: tuple[str, ...] = ()
    actions: tuple[str, ...] = ()

    shows_cards_during_first_sync = False

    def cards(self, view: View) -> Iterable[Card]:
        """All that should exist now. It is asked at every pass, so it must be quick."""
        return ()

    def answer(self, view: View, gesture: Gesture) -> Plan:
        """To a star, a dismissal or a drag. The card is removed in any case, and comes back if it is still wanted."""
        return Plan()

    def due(self, view: View, urgency: Urgency) -> Plan:
        """A slice of its work. A plan with `more` asks for another pass."""
        return Plan()

    def is_answerable(self, view: View, card: Card) -> bool:
        """Whether a card that it no longer wants could still do what it says. If so, it is not taken away at once."""
        return False

    # Few workflows need the rest.

    def answer_all(self, view: View, gestures: list[Gesture]) -> Plan:
        """Is called at every pass, even with no gesture. For a workflow whose gestures depend on each other."""
        plan = Plan()
        for gesture in gestures:
            if gesture.carried:  # renaming a view says nothing about its messages
                continue
            plan += Plan.restoring(gesture.card.key) if gesture.verb is Verb.RESTORE else self.answer(view, gesture)
        return plan

    def hear(self, view: View, moves: list[OwnerMove]) -> Plan:
        """Of real mail that the owner has moved. Each move is told once, oldest first, before any mail is moved.

        It is called at every pass at which the sync has caught up, even with no move.
        """
        return Plan()

    def owns(self, card: Card) -> bool:
        """For workflows that share an action."""
        return card.kind in self.kinds or card.action in self.actions

    def follow_up(self, view: View) -> Plan:
        """Sees through the moves that are in the journal. It is asked before any is sent, until it has nothing to add.

        Unlike `due`, it is also asked by a command that only sends moves.
        """
        return Plan()

    def waits_for_sync(self, gesture: Gesture) -> bool:
        """Whether it can be answered only once the whole account has been read."""
        return False

    def next_due(self, view: View) -> float | None:
        """When it next has work that nothing on the server will announce."""
        return None

    def homes(self, view: View) -> Iterable[str]:
        """Folders that should exist even while they hold no card."""
        return ()

    def before_cleanup(self, view: View) -> Plan:
        """What must not be left undone when athenad is taken off the account."""
        return Plan()

    def for_summary(self, view: View, since: float) -> Contribution | None:
        """Is asked once a day. `since` is when the last summary was made."""
        return None

    def with_evidence(self, view: View, cards: list[Card]) -> list[Card]:
        """Adds what is too slow to work out for any card but those that are about to be written."""
        return cards
