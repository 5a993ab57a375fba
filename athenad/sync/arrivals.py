"""Notes who brought each downloaded message where it is: a server, the owner, or a second delivery."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from athenad.domain.clock import has_passed
from athenad.domain.folders import UNSORTED, Folder, Role
from athenad.domain.mail import DELETED, SEEN
from athenad.domain.moves.deliveries import SECOND_DELIVERIES, Again, Delivery, SecondDeliveries, is_again
from athenad.store.store import Store

CLIENTS_MOVE_SECONDS = 15


class Arrival(NamedTuple):
    message: int
    uid: int
    flags: int
    delivery: Delivery | None


class _Doubt(NamedTuple):
    folder: int
    arrival: Arrival
    again: Again
    since: float


class Arrivals:
    """What may be a second delivery is judged once every folder has been read. Until then it is not moved."""

    def __init__(self, store: Store, *, folders_are_labels: bool) -> None:
        self._store, self._folders_are_labels = store, folders_are_labels
        self._doubts: list[_Doubt] = []
        self._lost_a_copy: set[int] = set()  # messages
        self._is_watching = False  # it has caught up once

    def note(self, folder: Folder, found: Sequence[Arrival], now: float) -> None:
        present = [one for one in found if not one.flags & DELETED]
        new = [one for one in present if one.uid >= folder.first_arrival]
        older = [one.message for one in present if one.uid < folder.first_arrival]
        doubts = self._doubts_among(new, folder, now)
        self._doubts += doubts
        doubted = {doubt.arrival for doubt in doubts}
        self._store.provenance.turned_up(
            folder, arrivals=[one.message for one in new if one not in doubted], older=older
        )
        if folder.role in UNSORTED:
            self._store.provenance.seen_read([one.message for one in present if one.flags & SEEN], now)
        self._store.deliveries.add((one.message, one.delivery) for one in present if one.delivery)

    def note_departures(self, folder: Folder, messages: Collection[int]) -> None:
        """Where folders are labels, mail that is archived turns up nowhere: it only loses the inbox's label."""
        self._lost_a_copy.update(messages)
        if messages and folder.role is Role.WATCHED:
            for all_mail in self._store.folders.all().having(Role.ALL_MAIL):
                with self._store.db.transaction():
                    self._store.owner_moves.add(messages, folder.id, all_mail.id)
                    self._store.pin(list(messages))

    @property
    def has_doubts(self) -> bool:
        return bool(self._doubts)

    def settle(self, now: float) -> bool:
        """After a complete sync. Returns whether it judged any."""
        ripe = [doubt for doubt in self._doubts if self._is_ripe(doubt, now)]
        self._doubts = [doubt for doubt in self._doubts if not self._is_ripe(doubt, now)]
        for number, arrival, again, _ in ripe:
            folder = self._store.folders.all().get(number)
            if folder is None:
                continue
            with self._store.db.transaction():
                if again is Again.SURELY or self._is_one_copy_more(arrival.message):
                    self._delivered_again(folder, arrival, now)
                else:
                    self._store.provenance.turned_up(folder, arrivals=[arrival.message], older=[])
        self._lost_a_copy &= {doubt.arrival.message for doubt in self._doubts}
        self._is_watching = True
        return bool(ripe)

    def _is_ripe(self, doubt: _Doubt, now: float) -> bool:
        """A client's upload wakes a daemon that is watching, before the client has deleted the original."""
        may_be_half_a_move = self._is_watching and doubt.again is Again.UNLESS_MOVED
        return not may_be_half_a_move or has_passed(CLIENTS_MOVE_SECONDS, since=doubt.since, now=now)

    def _doubts_among(self, new: list[Arrival], folder: Folder, now: float) -> list[_Doubt]:
        """A folder that is being read afresh has no news. Where folders are labels, deliveries are merged."""
        if folder.role is not Role.WATCHED or not folder.has_been_read or self._folders_are_labels:
            return []
        first_seen = self._store.provenance.first_seen([one.message for one in new if not one.flags])
        earlier = self._store.deliveries.of(list(first_seen))
        judged = (
            _Doubt(folder.id, one, is_again(one.delivery, earlier[one.message], first_seen[one.message]), now)
            for one in new
            if one.delivery and one.message in first_seen
        )
        return [doubt for doubt in judged if doubt.again is not Again.NO]

    def _is_one_copy_more(self, message: int) -> bool:
        return message not in self._lost_a_copy and len(self._store.places.of([message])[message]) > 1

    def _delivered_again(self, folder: Folder, arrival: Arrival, now: float) -> None:
        store, message = self._store, arrival.message
        copies = store.places.of([message])[message]
        others = [place for place in copies if (place.folder, place.uid) != (folder.id, arrival.uid)]
        roles = {store.folders.all().by_id[place.folder].role for place in others}
        if Role.CLASS in roles or store.journal.under_way([message]):
            earlier = store.notes.get(SECOND_DELIVERIES.of(message))
            uids = earlier.uids if earlier and earlier.folder == folder.id and not earlier.is_pinned else ()
            store.notes.set(SECOND_DELIVERIES.of(message), SecondDeliveries(folder.id, (*uids, arrival.uid), now))
            store.provenance.forget_reading(message)
        elif Role.WATCHED not in roles:  # else it shares the lot of the one beside it
            store.provenance.start_afresh(message, folder, now)
            store.verdicts.forget_unless_corrected(message)
        store.verdicts.tag_again(message)
