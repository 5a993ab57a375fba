"""Gathers what the gate for batches goes by, and asks it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from athenad.domain.mail import SEEN, Place
from athenad.domain.moves.batches import BATCHES, Candidate, may_take
from athenad.domain.plan import Entry
from athenad.domain.settings import Mode, Pace
from athenad.model.situations import is_in_stay_in_inbox
from athenad.workflows.batches.unread import waiting_to_be_read
from athenad.workflows.common.cards import INBOX_KIND, message_key
from athenad.workflows.view import View


def admitted(
    view: View, paths: Mapping[Place, str | None], *, confirmed: Collection[int] = (), counted_at: float | None = None
) -> list[Place]:
    """Those copies that a batch may take to their paths, in the same order. None is a folder that is not chosen yet."""
    store, rulebook, folders = view.store, view.rulebook, view.folders
    messages = [place.message for place in paths]
    bound_for = {place.message for place, path in paths.items() if path in folders.by_path}
    unread = [place.message for place in paths if not place.flags & SEEN]
    # A pile may be large, so only what can matter is read.
    headings = store.messages.headings(
        messages if view.ruled or view.settings.staying else unread if rulebook.holds else ()
    )
    copies, taken_from = store.places.of(bound_for), store.provenance.moved_by_owner(bound_for)
    stays = store.provenance.stays(unread if counted_at is not None else [])
    uncounted = {message for message, stay in stays.items() if counted_at is not None and stay.arrived_at > counted_at}
    waiting = waiting_to_be_read(view, paths) if view.settings.mode is Mode.TIDY else set()
    never_filed = {path for path in set(paths.values()) if path and view.paces.of(path) is Pace.NEVER}

    def candidate(place: Place, path: str | None) -> Candidate:
        message, heading = place.message, headings.get(place.message)
        target = folders.by_path.get(path) if path else None
        rule = rulebook.rule_for(heading) if heading and path else None
        return Candidate(
            source=folders.by_id[place.folder].role,
            flags=place.flags,
            is_in_stay_in_inbox=heading is not None and is_in_stay_in_inbox(heading, view.settings),
            is_held=heading is not None and rulebook.hold_on(heading) is not None,
            waits_to_be_read=message in waiting,
            is_dismissed=message_key(INBOX_KIND, message) in view.dismissed,
            is_uncounted=message in uncounted,
            is_there_already=target is not None and any(copy.folder == target.id for copy in copies[message]),
            is_confirmed=message in confirmed,
            was_taken_out=target is not None and taken_from.get(message) == target.id,
            is_ruled_elsewhere=rule is not None and rule.path != path,
            is_never_filed=path in never_filed,
        )

    return [place for place, path in paths.items() if may_take(candidate(place, path))]


def free_to_leave(view: View, places: Iterable[Place]) -> list[Place]:
    """Those that a batch may take to some folder."""
    return admitted(view, dict.fromkeys(places))


def lets_go(view: View, planned: Mapping[Entry, Place]) -> set[Entry]:
    """Of the moves of batches, each with its copy as it is now. A batch may run for long, and through a restart."""
    by_batch: defaultdict[int, dict[Place, Entry]] = defaultdict(dict)
    for entry, place in planned.items():
        by_batch[entry.batch or 0][place] = entry
    allowed: set[Entry] = set()
    for number, entries in by_batch.items():
        batch = view.store.notes.get(BATCHES.of(number))
        paths = {place: entry.target_path for place, entry in entries.items()}
        allowed.update(
            entries[place] for place in admitted(view, paths, confirmed=set(batch.confirmed if batch else ()))
        )
    return allowed
