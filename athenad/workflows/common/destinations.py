"""Where a gesture on a message's card sends the message."""

from collections.abc import Callable, Iterable

from athenad.domain.cards import Gesture, Verb
from athenad.domain.folders import SPECIAL, Folder, Role
from athenad.domain.folders.roles import WHY_NOT_LEARNED
from athenad.domain.folders.special_names import roles_by_name
from athenad.domain.mail import Place
from athenad.domain.plan import UNASKED, Move, Plan, Reason
from athenad.workflows import results
from athenad.workflows.common.cards import SENT_KIND
from athenad.workflows.view import View


def answer_suggestion(
    view: View, gesture: Gesture, *, proposed: Folder | None, file_in: Callable[[Folder], Plan]
) -> Plan:
    """A dismissal is for good. A star files in the proposed folder, and a drag where it went."""
    card = gesture.card
    if gesture.verb is Verb.DISMISS:
        waiting = [entry.id for entry in view.store.journal.under_way([gesture.message]) if entry.reason in UNASKED]
        return Plan.dismissing(card.key, message=gesture.message) + Plan(cancelled=waiting)
    plan = Plan.restoring(card.key)  # the card may have been missed, and taken for dismissed
    if to := destination(view, gesture, proposed):
        return plan + file_in(to)
    return plan + no_destination(view, gesture)


def no_destination(view: View, gesture: Gesture) -> Plan:
    """Says why nothing was filed. A card that was dragged among our own folders just comes back."""
    card, to = gesture.card, gesture.to
    if to and (special := _holds_instead(to)):
        line = f"Athena files nothing there ({WHY_NOT_LEARNED[special]}). You can move the message yourself."
        return results.report(view, card.key, f"Not filed in {to.path}", line)
    if to:
        return Plan()
    line = f"The folder {card.folder} no longer exists, or is not one to file in. Nothing was moved."
    return results.report(view, card.key, f"Not filed: {card.folder} is gone", line)


def destination(view: View, gesture: Gesture, proposed: Folder | None) -> Folder | None:
    """The real folder that a star or a drag means. None if it means none, and the card should come back."""
    if gesture.to is None:
        return proposed
    if gesture.to.path == view.layout.unsure:
        return view.uncategorized
    if gesture.to.role is Role.ATHENA:
        return stands_for(view, gesture.to)
    is_back_in_sent = gesture.to.role is Role.SENT and gesture.card.kind == SENT_KIND
    return gesture.to if is_back_in_sent or not _holds_instead(gesture.to) else None


def stands_for(view: View, folder: Folder) -> Folder | None:
    """Athena/Inbox/Work stands for Work."""
    real = view.folders.find(folder.path.removeprefix(f"{view.layout.inbox}/"))
    return view.proposable(real.id) if real else None


def moves(places: Iterable[Place], to: Folder, reason: Reason) -> Plan:
    return Plan(moves=[Move(place, to.path, reason) for place in places if place.folder != to.id])


def _holds_instead(folder: Folder) -> Role | None:
    """The special role for which nothing is filed there. A colleague's Trash is known only by its name."""
    roles = roles_by_name(folder.path.split("/")).values() if folder.role is Role.SHARED else [folder.role]
    return next((role for role in roles if role in SPECIAL or role is Role.OTHER_PROGRAM), None)
