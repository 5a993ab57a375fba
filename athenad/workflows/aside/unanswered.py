"""Tells in the summary, once, of what the owner asked a person some days ago and has had no answer to."""

import re

from athenad.domain.aside.questions import ASKED, PATIENCE_SECONDS, STALE_SECONDS
from athenad.domain.cards import Section
from athenad.domain.folders import Role
from athenad.domain.kinds import MailKind
from athenad.domain.mail import Heading
from athenad.domain.plan import Plan
from athenad.domain.shared_notes import OWN_ADDRESSES
from athenad.domain.wording import MAX_SUBJECT, count, day
from athenad.text.kinds.signs import is_a_machines_address, is_a_roles_address
from athenad.text.lists import is_a_discussions_address
from athenad.text.words import is_forward
from athenad.workflows.aside import threads
from athenad.workflows.aside.threads import Threaded
from athenad.workflows.base import Contribution, Urgency, Workflow
from athenad.workflows.view import View

MAX_LINES = 30  # the rest are told the next day
KIND_MESSAGES = 10  # of a recipient's newest, which tell whether they are a person

_OF_A_LISTS_PROGRAM = re.compile(r"unsubscribe|-request@")


class Unanswered(Workflow):
    def for_summary(self, view: View, since: float) -> Contribution | None:
        asked = view.store.notes.all(ASKED)
        headings = view.store.messages.headings(asked).values()
        ripe = sorted((one for one in headings if view.now - one.date >= PATIENCE_SECONDS), key=lambda one: one.date)
        if not ripe:
            return None
        lines = _lines(view, [one for one in ripe if view.now - one.date < STALE_SECONDS], asked)
        told, later = list(lines.values())[:MAX_LINES], list(lines)[MAX_LINES:]
        headline = f"{count(len(told), 'question')} without an answer" if told else ""
        done = Plan.clearing(*(ASKED.of(one.id) for one in ripe if one.id not in later))
        return Contribution(Section("No answer yet", told), headline, done)

    def due(self, view: View, urgency: Urgency) -> Plan:
        """Without a summary, nothing else would forget them."""
        if urgency is not Urgency.IDLE or view.settings.summary_at is not None:
            return Plan()
        dates = view.store.messages.dates(view.store.notes.all(ASKED))
        return Plan.clearing(*(ASKED.of(message) for message in dates if view.now - dates[message] >= STALE_SECONDS))


def _lines(view: View, questions: list[Heading], asked: dict[int, list[str]]) -> dict[int, str]:
    """By message, of those that still wait. One that the owner has followed up gives way to that."""
    given_up = threads.in_folders(view, questions, Role.TRASH, Role.JUNK)
    replies = view.store.messages.replies_since(min((one.date for one in questions), default=view.now))
    drafts, own = threads.in_folders(view, replies, Role.DRAFTS), threads.by_the_owner(view, replies)
    forwards = {reply.id for reply in replies if reply.id in own and is_forward(reply.subject)}
    later = threads.threaded(view, (reply for reply in replies if reply.id not in drafts and reply.id not in forwards))

    def is_settled(question: Threaded) -> bool:
        correspondents = {*asked[question.heading.id], question.heading.sender.address}
        return any(one.follows(question, correspondents) for one in later)

    lines = {}
    for question in threads.threaded(view, (one for one in questions if one.id not in given_up)):
        heading = question.heading
        if (whom := _person_among(view, asked[heading.id])) and not is_settled(question):
            lines[heading.id] = f"To {whom}, on {day(heading.date)}: {heading.subject[:MAX_SUBJECT] or '(no subject)'}"
    return lines


def _person_among(view: View, recipients: list[str]) -> str | None:
    """The first that is not the owner, if that is a person. Whoever else has a copy was hardly asked."""
    own_addresses, messages = view.store.notes.get(OWN_ADDRESSES) or (), view.store.messages
    address = next((one for one in recipients if one not in own_addresses), None)
    if address is None or is_a_machines_address(address) or _OF_A_LISTS_PROGRAM.search(address):
        return None
    if is_a_discussions_address(address) or messages.is_a_list(address.replace("@", ".")):
        return None
    theirs = messages.headings(messages.written_by([address], KIND_MESSAGES)).values()
    if any(heading.kind in (MailKind.PERSON, MailKind.LIST) for heading in theirs):
        return address
    return None if theirs or is_a_roles_address(address) else address


WORKFLOW = Unanswered()
