"""What stays where it is even when the owner has a whole batch filed: their word on a message outranks the batch."""

from collections.abc import Iterable, Mapping, Sequence

from athenad.domain.folders import UNSORTED, Folder, Role
from athenad.domain.mail import FLAGGED, SEEN, Place
from athenad.domain.named import LAST_MEANT, ConfiguredPaces
from athenad.domain.settings import Pace
from athenad.model.situations import stays
from athenad.workflows.view import View


def free_to_leave(view: View, source: Folder, places: Sequence[Place]) -> list[Place]:
    """From the inbox: all but the starred, what is in stay_in_inbox, and a held sender's unread mail."""
    if source.role is not Role.WATCHED:
        return list(places)
    kept = {place.message for place in places if place.flags & FLAGGED}
    unread = {place.message for place in places if not place.flags & SEEN} if view.word.holds else set()
    headings = view.store.messages.headings((place.message for place in places) if view.settings.staying else unread)
    kept |= {message for message, heading in headings.items() if stays(heading, view.settings)}
    kept |= {message for message in unread if view.word.hold_on(headings[message])}
    return [place for place in places if place.message not in kept]


def free_copies(view: View, source: Folder, messages: Iterable[int]) -> list[Place]:
    """Of those of these messages that are still in the source, and free to leave it."""
    copies = (place for own in view.store.places.of(messages).values() for place in own)
    return free_to_leave(view, source, [place for place in copies if place.folder == source.id])


def barred(view: View, source: Folder, paths: Mapping[int, str]) -> set[int]:
    """Takes, by message, where each would go. Returns those that may not go there."""
    taken_from = view.store.travels.moved_by_owner()
    taken_out = {
        message for message in taken_from.keys() & paths.keys() if view.path(taken_from[message]) == paths[message]
    }
    return taken_out | _never_filed(view, source, paths) | _there_already(view, paths) | _against_a_rule(view, paths)


def _never_filed(view: View, source: Folder, paths: Mapping[int, str]) -> set[int]:
    paces = ConfiguredPaces(view.settings, view.folders, view.store.notes.all(LAST_MEANT))
    closed = {path for path in set(paths.values()) if source.role in UNSORTED and paces.of(path) is Pace.NEVER}
    return {message for message, path in paths.items() if path in closed}


def _there_already(view: View, paths: Mapping[int, str]) -> set[int]:
    """Where folders are labels, undoing such a move would take away a label that the owner gave."""
    copies = view.store.places.of(message for message, path in paths.items() if path in view.folders.by_path)
    return {message for message, own in copies.items() if any(view.path(one.folder) == paths[message] for one in own)}


def _against_a_rule(view: View, paths: Mapping[int, str]) -> set[int]:
    headings = view.store.messages.headings(paths if view.ruled else ())
    rules = ((message, view.word.rule_for(heading)) for message, heading in headings.items())
    return {message for message, rule in rules if rule and rule.path != paths[message]}
