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
    for_owner = _for_owner(view, [one for one in headings.values() if one.date > view.now - FOR_OWNER_SECONDS])

    def unread(heading: Heading) -> Unread:
        origin = heading.origin if heading.kind is MailKind.UNKNOWN else None
        return Unread(
            heading.nature,
            age=view.now - heading.date,
            was_marked_unread=stays[heading.id].read_at is not None,
            is_for_owner=heading.id in for_owner,
            is_ignored=origin is not None and is_ignored(origin),
        )

    return {message for message, heading in headings.items() if waits_to_be_read(unread(heading))}


def _for_owner(view: View, mail: list[Heading]) -> set[int]:
    if not mail:
        return set()
    known, features = attention(view), view.store.messages.features(heading.id for heading in mail)
    return {one.id for one in mail if one.id in features and known.why_for_owner(one, features[one.id])}


def _is_mostly_left_unread(view: View, origin: Origin) -> bool:
    copies = view.store.places.of(view.store.places.newest_from(origin, HABIT_MESSAGES))
    unread = sum(not any(copy.flags & SEEN for copy in own) for own in copies.values())
    return len(copies) >= MIN_HABIT_MESSAGES and unread >= MOSTLY * len(copies)
