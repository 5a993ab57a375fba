"""When unsorted mail leaves, as the daemon sees it now."""

from dataclasses import replace
from functools import cached_property, partial

from athenad.domain import timing
from athenad.domain.facts import OWN_ADDRESSES, SYNC_PROGRESS
from athenad.domain.folders import INBOX, Folder, Role
from athenad.domain.mail import Heading, Place
from athenad.domain.named import LAST_MEANT, ConfiguredPaces
from athenad.domain.settings import Mode
from athenad.domain.timing import CONVERSATION_MESSAGES, Kept, Stay, Timing
from athenad.model.attention import Attention
from athenad.model.situations import Flagged, Situations
from athenad.text.features import Features
from athenad.workflows.common.cards import INBOX_KIND, message_key
from athenad.workflows.view import View

THREADS_REMEMBERED = 5000  # by the newest of the owner's messages, and of those that they starred or answered


class Timer:
    def __init__(self, view: View) -> None:
        self._view = view

    def of(self, place: Place, stay: Stay, heading: Heading, features: Features, to: Folder | None) -> Timing:
        """`to` is where it surely belongs."""
        view = self._view
        new = self._situations.on_arrival(heading, features, to, view.now)
        may_be_set_aside = view.folders.by_id[place.folder].role is Role.WATCHED and view.model.knows_enough
        situation = replace(
            new,
            arrived_at=stay.arrived_at,
            flags=place.flags,
            read_at=stay.read_at,
            kept=new.kept or self._why_kept(place, stay),
            unsure_to=uncategorized_path(view) if may_be_set_aside else None,
            for_owner=new.for_owner or self._why_in_doubt,
        )
        return timing.decide(situation, view.settings, view.now)

    def if_new(self, heading: Heading, features: Features, to: Folder | None) -> Timing:
        """Were it to arrive now."""
        inbox = self._view.folders.by_path[INBOX]
        stay = Stay(self._view.now, read_at=None, waiting_in=inbox.id, is_outdated=False)
        return self.of(Place(inbox.id, uid=0, message=heading.id, flags=0, tag=""), stay, heading, features, to)

    def _why_kept(self, place: Place, stay: Stay) -> Kept | None:
        if message_key(INBOX_KIND, place.message) in self._view.dismissed:
            return Kept.DISMISSED
        if stay.waiting_in == place.folder:
            return None
        if place.uid < self._view.folders.by_id[place.folder].first_arrival:
            return Kept.OLDER
        store = self._view.store
        has_been_away = store.travels.taken_from(place.message) is not None or store.journal.of_message(place.message)
        return Kept.PUT_HERE if has_been_away else Kept.LEFT_HERE

    @cached_property
    def _why_in_doubt(self) -> str | None:
        is_behind = self._view.store.notes.get(SYNC_PROGRESS) is not None
        return "Athena may not have read all your sent mail yet" if is_behind else None

    @cached_property
    def _situations(self) -> Situations:
        return situations(self._view, with_threads=self._view.settings.mode is Mode.TIDY)


def situations(view: View, *, with_threads: bool = True) -> Situations:
    """Reading the owner's threads takes time, and only tidy mode needs them."""
    paces = ConfiguredPaces(view.settings, view.folders, view.store.notes.all(LAST_MEANT))
    attention = _attention(view) if with_threads else Attention(own_addresses=())
    return Situations(view.settings, view.word, paces, attention, partial(_newest_in, view))


def uncategorized_path(view: View) -> str | None:
    """None if uncertain mail stays where it arrived."""
    if view.uncategorized:
        return view.uncategorized.path
    configured = view.settings.uncategorized
    has_another_role = view.folders.find(configured) is not None  # such as a folder under Trash
    return None if configured.upper() == INBOX or has_another_role else configured


def _attention(view: View) -> Attention:
    """What the owner wrote is in Sent, unless they have filed it."""
    store, addresses = view.store, view.store.notes.get(OWN_ADDRESSES) or frozenset()
    sent = store.places.mail_in(view.folders.having(Role.SENT), limit=THREADS_REMEMBERED)
    written = {place.message for place in sent} | set(store.messages.written_by(addresses, THREADS_REMEMBERED))
    marked = store.places.starred_or_answered(THREADS_REMEMBERED)
    messages = written | {place.message for place in marked}
    headings, trails = store.messages.headings(messages), store.messages.trails(messages)

    attention = Attention(addresses)
    for message in written & trails.keys():
        attention.note_written(headings[message], trails[message])
    for place in marked:
        attention.note_flags(headings[place.message], trails[place.message], place.flags)
    return attention


def _newest_in(view: View, folder: Folder) -> list[Flagged]:
    places = view.store.places.newest_in(folder.id, CONVERSATION_MESSAGES)
    headings = view.store.messages.headings(place.message for place in places)
    return [Flagged(headings[place.message], place.flags) for place in places]
