"""Gathers what the gate for unasked moves goes by, as the daemon sees it now, and asks it."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property, reduce
from operator import or_

from athenad.domain.folders import ARCHIVES, INBOX, Folder, Role
from athenad.domain.mail import Heading, Place
from athenad.domain.moves import timing
from athenad.domain.moves.deliveries import SECOND_DELIVERIES
from athenad.domain.moves.habits import CONVERSATION_MESSAGES
from athenad.domain.moves.timing import Aside, Kept, Situation, Stay, Timing
from athenad.domain.plan import PUTTING_ASIDE, Entry, Reason
from athenad.domain.rules.origins import Origin
from athenad.domain.settings import Mode
from athenad.domain.shared_notes import ARCHIVED, OWN_ADDRESSES, SYNC_PROGRESS
from athenad.model.attention import Attention
from athenad.model.routine import REMEMBERED, Earlier
from athenad.model.situations import Flagged, Incoming, Situations, by_the_owners_rules
from athenad.workflows.aside.finding import AsideFinder
from athenad.workflows.common.cards import INBOX_KIND, message_key
from athenad.workflows.view import View

THREADS_REMEMBERED = 5000  # by the newest of the owner's messages, and of those that they starred or answered


class UnaskedGate:
    def __init__(self, view: View, messages: Collection[int]) -> None:
        """It can be asked about the copies of these."""
        self._view, self._messages = view, list(messages)
        self._stays = view.store.provenance.stays(self._messages)
        self._copies = view.store.places.of(messages)
        self._delivered_again = view.store.notes.all(SECOND_DELIVERIES)

    def timing(self, place: Place, message: Incoming, *, is_sure: bool) -> Timing:
        it = self._situation(place, message.heading, message.likeliest if is_sure else None)
        return self._decide(self._with_aside(it, message, is_taken_for_new=False), message)

    def timing_if_new(self, message: Incoming, *, is_sure: bool) -> Timing:
        """Were it to arrive now."""
        to, inbox = message.likeliest if is_sure else None, self._view.folders.by_path[INBOX]
        it = self._on_arrival(message.heading, to, inbox)
        return self._decide(self._with_aside(it, message, is_taken_for_new=True), message)

    def lets_go(self, place: Place, heading: Heading, entry: Entry) -> bool:
        """For a move that is planned. Mail that was read or starred since has to be decided on again."""
        is_filing = entry.reason is Reason.FILED
        it = self._situation(place, heading, to=self._view.proposable(entry.target) if is_filing else None)
        it = replace(it, unsure_to=None) if is_filing else it
        if entry.reason in PUTTING_ASIDE:  # whatever ends a block or screening cancels its moves
            it = replace(it, aside=Aside(PUTTING_ASIDE[entry.reason], entry.target_path))
        return place.flags == entry.flags and not timing.why_kept(it, self._view.settings)

    def stay(self, place: Place) -> Stay:
        """A second delivery has one of its own."""
        stay = self._stays[place.message]
        if self._is_second_delivery(place):
            second = self._delivered_again[place.message]
            return stay._replace(arrived_at=second.at, waiting_in=None if second.is_pinned else second.folder)
        return stay

    def _with_aside(self, it: Situation, message: Incoming, *, is_taken_for_new: bool) -> Situation:
        if not self._view.settings.aside or it.source is not Role.WATCHED or it.pinned:
            return it
        return replace(it, aside=self._finder.find(message, flags=it.flags, is_taken_for_new=is_taken_for_new))

    def _decide(self, it: Situation, message: Incoming) -> Timing:
        if it.source not in ARCHIVES and not it.aside:
            it = self._situations.with_habits(it, message, self._view.now)
            it = replace(it, doubt=it.doubt or self._why_in_doubt)
        return timing.decide(it, self._view.settings, self._view.now)

    def _on_arrival(self, heading: Heading, to: Folder | None, source: Folder) -> Situation:
        view = self._view
        may_go_unsure = source.role is Role.WATCHED and view.model.knows_enough
        return replace(
            by_the_owners_rules(heading, to, view.settings, view.rulebook, view.paces, view.now),
            source=source.role,
            is_dismissed=message_key(INBOX_KIND, heading.id) in view.dismissed,
            unsure_to=view.uncategorized_path if may_go_unsure else None,
        )

    def _situation(self, place: Place, heading: Heading, to: Folder | None) -> Situation:
        view, stay = self._view, self.stay(place)
        source = view.folders.by_id[place.folder]
        is_filed = any(view.learned_folder(copy.folder) for copy in self._copies[place.message])
        return replace(
            self._on_arrival(heading, to, source),
            arrived_at=stay.arrived_at,
            flags=place.flags,
            read_at=stay.read_at,
            pinned=self._why_pinned(place, stay, source),
            is_filed_too=is_filed and not self._is_second_delivery(place),
            is_outdated=stay.is_outdated,
        )

    def _why_pinned(self, place: Place, stay: Stay, source: Folder) -> Kept | None:
        if source.role in ARCHIVES:
            return None if place.message in self._archived_to_be_filed else Kept.PUT_HERE
        if stay.waiting_in == source.id:
            return None
        if place.uid < source.first_arrival:
            return Kept.OLDER
        store = self._view.store
        taken_from, moves = store.provenance.taken_from(place.message), store.journal.of_message(place.message)
        if (last_folder := self._view.folders.get(taken_from)) and last_folder.role is Role.OTHER_PROGRAM:
            return Kept.WOKEN
        if taken_from is None and moves and moves[-1].reason is Reason.WOKEN:
            return Kept.WOKEN
        return Kept.PUT_HERE if taken_from is not None or moves else Kept.LEFT_HERE

    def _is_second_delivery(self, place: Place) -> bool:
        second = self._delivered_again.get(place.message)
        return second is not None and second.folder == place.folder and place.uid in second.uids

    @cached_property
    def _archived_to_be_filed(self) -> set[int]:
        """Not what the owner has dragged back before."""
        store = self._view.store
        overruled = {message for message, was in store.verdicts.judged(self._messages).items() if was.is_answered}
        return store.notes.all(ARCHIVED).keys() - overruled

    @cached_property
    def _why_in_doubt(self) -> str | None:
        is_behind = self._view.store.notes.get(SYNC_PROGRESS) is not None
        return "Athena may not have read all your sent mail yet" if is_behind else None

    @cached_property
    def _finder(self) -> AsideFinder:
        view = self._view
        return AsideFinder(view, lambda: self._attention, lambda one: self._situations.history(one.heading, view.now))

    @cached_property
    def _attention(self) -> Attention:
        return attention(self._view)

    @cached_property
    def _situations(self) -> Situations:
        """Reading the owner's threads takes time, and only tidy mode's timing needs them."""
        is_tidy = self._view.settings.mode is Mode.TIDY
        return situations(self._view, self._attention if is_tidy else Attention(own_addresses=()))


def lets_go(view: View, planned: Mapping[Entry, Place]) -> set[Entry]:
    """Of unasked moves, each with its copy as it is now."""
    headings = view.store.messages.headings(entry.message for entry in planned)
    gate = UnaskedGate(view, headings)
    return {entry for entry, place in planned.items() if gate.lets_go(place, headings[entry.message], entry)}


def situations(view: View, threads: Attention | None = None) -> Situations:
    return Situations(view.settings, view.paces, threads or attention(view), _StoredPast(view))


def attention(view: View) -> Attention:
    """What the owner wrote is in Sent, unless they have filed it."""
    store, addresses = view.store, view.store.notes.get(OWN_ADDRESSES) or frozenset()
    sent = store.places.mail_in(view.folders.having(Role.SENT), limit=THREADS_REMEMBERED)
    written = {place.message for place in sent} | set(store.messages.written_by(addresses, THREADS_REMEMBERED))
    marked = store.places.starred_or_answered(THREADS_REMEMBERED)
    messages = written | {place.message for place in marked}
    headings, trails = store.messages.headings(messages), store.messages.trails(messages)

    known = Attention(addresses)
    for message in written & trails.keys():
        known.note_written(headings[message], trails[message])
    for place in marked:
        known.note_flags(headings[place.message], trails[place.message], place.flags)
    return known


class _StoredPast:
    def __init__(self, view: View) -> None:
        self._view, self._store = view, view.store

    def newest_in(self, folder: Folder) -> list[Flagged]:
        places = self._store.places.newest_in(folder.id, CONVERSATION_MESSAGES)
        junked = self._store.provenance.junked_out_of(folder.id, CONVERSATION_MESSAGES - len(places))
        headings = self._store.messages.headings([*junked, *(place.message for place in places)])
        present = [Flagged(headings[place.message], place.flags) for place in places]
        return present + [Flagged(headings[message], flags=0) for message in junked]

    def newest_from(self, origin: Origin) -> list[Earlier]:
        """What went to Junk counts as unread, though many clients mark it read on the way."""
        junked = self._store.provenance.junked_from(origin, REMEMBERED)
        messages = self._store.places.newest_from(origin, REMEMBERED) | junked
        headings, copies = self._store.messages.headings(messages), self._store.places.of(messages)
        watched = {folder.id for folder in self._view.folders.having(Role.WATCHED)}
        earlier = (
            Earlier(
                headings[message],
                features,
                flags=0 if message in junked else reduce(or_, (copy.flags for copy in copies[message])),
                is_in_the_inbox=any(copy.folder in watched for copy in copies[message]),
            )
            for message, features in self._store.messages.features(messages, spelled=True).items()
        )
        return sorted(earlier, key=lambda one: -one.heading.date)[:REMEMBERED]
