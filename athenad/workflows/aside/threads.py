"""Whether a message answers another, and which messages are new enough to ask that of."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from athenad.domain.folders import Role
from athenad.domain.mail import Heading, Trait
from athenad.domain.notes import Note
from athenad.domain.plan import Plan
from athenad.domain.rules.conversations import Conversation
from athenad.domain.shared_notes import OWN_ADDRESSES
from athenad.text.features import conversation, reference_to
from athenad.text.words import is_forward
from athenad.workflows.view import View


class Threaded(NamedTuple):
    heading: Heading
    conversation: Conversation

    def answers(self, earlier: "Threaded") -> bool:
        """As a reply does, and no forward."""
        its_id = earlier.heading.message_id
        is_a_reply = self.heading.has(Trait.REPLY) and not is_forward(self.heading.subject)
        return is_a_reply and bool(its_id) and reference_to(its_id) in self.conversation.messages

    def follows(self, earlier: "Threaded", correspondents: Collection[str]) -> bool:
        """Without references, only the mail of the `correspondents` can be told by its subject."""
        heading, its_id = self.heading, earlier.heading.message_id
        if heading.id == earlier.heading.id or heading.has(Trait.AUTO_REPLY):
            return False
        if its_id and reference_to(its_id) in self.conversation.messages:
            return True
        is_tied = heading.sender.address in correspondents or self.conversation.messages & earlier.conversation.messages
        is_later = heading.date >= earlier.heading.date
        return bool(is_tied) and is_later and self.conversation.is_also_that_of(earlier.conversation)


class News(NamedTuple):
    mail: list[Heading]
    plan: Plan  # to be told of each only once


def threaded(view: View, mail: Iterable[Heading]) -> list[Threaded]:
    headings = {heading.id: heading for heading in mail}
    trails = view.store.messages.trails(headings)
    return [Threaded(headings[message], conversation(headings[message], own)) for message, own in trails.items()]


def news(view: View, seen_up_to: Note[int], *, is_wanted: bool = True) -> News:
    """The messages that were first seen since that note was last written."""
    seen, last = view.store.notes.get(seen_up_to), view.store.messages.last_id()
    if seen == last:
        return News([], Plan())
    mail = view.store.messages.after(seen) if is_wanted and seen is not None else []
    return News(mail, Plan.noting(seen_up_to, last))


def by_the_owner(view: View, mail: list[Heading]) -> set[int]:
    """Messages."""
    addresses = view.store.notes.get(OWN_ADDRESSES) or frozenset()
    own = {heading.id for heading in mail if heading.sender.address in addresses}
    return own | in_folders(view, mail, Role.SENT, Role.DRAFTS)


def in_folders(view: View, mail: list[Heading], *roles: Role) -> set[int]:
    """Messages."""
    folders = {folder.id for folder in view.folders.having(*roles)}
    copies = view.store.places.of(heading.id for heading in mail)
    return {message for message, own in copies.items() if any(place.folder in folders for place in own)}
