"""Gathers what tells the unread mail that a batch leaves in the inbox, because it may need the owner."""

from collections.abc import Iterable
from functools import cache, partial

from athenad.domain.folders import Role
from athenad.domain.kinds import MailKind
from athenad.domain.mail import DAY, SEEN, Heading, Place
from athenad.domain.moves.batches import MATTERS_SECONDS, Unread, waits_to_be_read
from athenad.domain.rules.origins import Origin
from athenad.workflows.common.unasked_gate import attention
from athenad.workflows.view import View

FOR_OWNER_SECONDS = 30 * DAY  # a pile may hold years of unread posts, and each takes its features to tell
HABIT_MESSAGES, MIN_HABIT_MESSAGES = 20, 5  # of a sender's, the newest
MOSTLY = 0.75


def waiting_to_be_read(view: View, places: Iterable[Place]) -> set[int]:
    """Messages."""
    watched = {folder.id for folder in view.folders.having(Role.WATCHED)}
    messages = [place.message for place in places if place.folder in watched and not place.flags & SEEN]
    headings = view.store.messages.dated_after(view.now - MATTERS_SECONDS, messages)
    stays, is_ignored = view.store.provenance.stays(list(headings)), cache(partial(_is_mostly_left_unread, view))

    def unread(heading: Heading) -> Unread:
        origin = heading.origin if heading.kind is MailKind.UNKNOWN else None
        return Unread(
            heading.nature,
            age=view.now - heading.date,
            was_marked_unread=stays[heading.id].read_at is not None,
            is_ignored=origin is not None and is_ignored(origin),
        )

    facts = {message: unread(heading) for message, heading in headings.items()}
    undecided = [headings[m] for m, it in facts.items() if it.age < FOR_OWNER_SECONDS and not waits_to_be_read(it)]
    for message in _for_owner(view, undecided):  # which is dear to tell
        facts[message] = facts[message]._replace(is_for_owner=True)
    return {message for message, it in facts.items() if waits_to_be_read(it)}


def _for_owner(view: View, mail: list[Heading]) -> set[int]:
    if not mail:
        return set()
    known, features = attention(view), view.store.messages.features(heading.id for heading in mail)
    return {one.id for one in mail if one.id in features and known.why_for_owner(one, features[one.id])}


def _is_mostly_left_unread(view: View, origin: Origin) -> bool:
    were_read = list(view.store.places.were_read(origin, HABIT_MESSAGES).values())
    return len(were_read) >= MIN_HABIT_MESSAGES and were_read.count(False) >= MOSTLY * len(were_read)
