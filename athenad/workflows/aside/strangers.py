"""Admits a stranger whom the owner has answered, or whose mail they have taken out. The rest of it then follows."""

from athenad.domain.folders import INBOX, TIDYING, Role
from athenad.domain.mail import ANSWERED, Heading, Place
from athenad.domain.notes import Note
from athenad.domain.plan import Move, Plan, Reason
from athenad.domain.rules.owner_moves import OwnerMove
from athenad.domain.settings import Switch
from athenad.text.features import keys_of_all
from athenad.workflows.aside import threads
from athenad.workflows.aside.acquaintances import ADMITTED, was_screened
from athenad.workflows.base import Urgency, Workflow
from athenad.workflows.common import owner_moves
from athenad.workflows.view import View

SEEN_UP_TO = Note("replies to strangers seen", int)

_LETTING_IN = [role for role in Role if role not in {*TIDYING, Role.STRANGERS, Role.BLOCKED, Role.OTHER_PROGRAM}]


class Admitting(Workflow):
    def hear(self, view: View, moves: list[OwnerMove]) -> Plan:
        taken_out = owner_moves.between(view, moves, [Role.STRANGERS], _LETTING_IN)
        if not taken_out:
            return Plan()
        headings = view.store.messages.headings(move.message for move in taken_out).values()
        return _admit(view, {heading.sender.address for heading in headings}, "you took their mail out")

    def due(self, view: View, urgency: Urgency) -> Plan:
        is_on = Switch.STRANGERS in view.settings.aside
        if urgency is not Urgency.ROUTINE or not is_on or not owner_moves.has_caught_up(view):
            return Plan()
        new, plan = threads.news(view, SEEN_UP_TO)
        own = threads.by_the_owner(view, new) - threads.in_folders(view, new, Role.DRAFTS)
        answered = _flagged_as_answered(view) | _written_to(view, [heading for heading in new if heading.id in own])
        return plan + _admit(view, answered, "you answered them")


def _admit(view: View, addresses: set[str], why: str) -> Plan:
    """Mail that the owner has put among the strangers stays there."""
    new = [address for address in addresses if not view.store.notes.get(ADMITTED.of(address))]
    if not new:
        return Plan()
    waiting, journal = _waiting(view), view.store.journal
    theirs = [place for place, heading in waiting.items() if heading.sender.address in new]
    put_there = view.store.provenance.moved_by_owner(place.message for place in theirs)
    moves = [
        Move(place, INBOX, Reason.ADMITTED, why=why)
        for place in theirs
        if place.message not in put_there and any(map(was_screened, journal.of_message(place.message)))
    ]
    return Plan(moves=moves) + Plan.noting_all(ADMITTED, dict.fromkeys(new, view.now))


def _waiting(view: View) -> dict[Place, Heading]:
    places = view.store.places.mail_in(view.folders.having(Role.STRANGERS))
    headings = view.store.messages.headings(place.message for place in places)
    return {place: headings[place.message] for place in places}


def _flagged_as_answered(view: View) -> set[str]:
    folders = view.folders.having(Role.STRANGERS)
    messages = (place.message for place in view.store.places.flagged_in(folders, ANSWERED, is_set=True))
    return {heading.sender.address for heading in view.store.messages.headings(messages).values()}


def _written_to(view: View, own: list[Heading]) -> set[str]:
    """A reply may go to another address than the sender's."""
    if not own:
        return set()
    people, replies = view.store.messages.people([one.id for one in own]), threads.threaded(view, own)
    waiting = threads.threaded(view, _waiting(view).values())

    def is_answered(one: threads.Threaded) -> bool:
        keys = keys_of_all([one.heading.sender.address, one.heading.sender.from_address])
        return not people.isdisjoint(keys) or any(reply.answers(one) for reply in replies)

    return {one.heading.sender.address for one in filter(is_answered, waiting)}


WORKFLOW = Admitting()
