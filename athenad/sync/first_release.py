"""The part of the upgrade from format 1 that needs the server: it gives messages and cards today's identities.

The first release knew them by a hash of parsed text, which can only be matched loosely. So nothing is moved or
purged until each copy has been read again, and found to have the very bytes of its message.
"""

import logging
from collections.abc import Collection, Mapping, Sequence

from athenad.domain.backoff import Backoff
from athenad.domain.errors import Unreadable
from athenad.domain.folders import Folder
from athenad.domain.mail import Heading, Place
from athenad.imap.server import Server
from athenad.store.messages import Reading
from athenad.store.store import Store
from athenad.sync.allowance import Allowance
from athenad.sync.fetching import Fetcher, Wanted
from athenad.sync.reader import ReadChunk, read_here
from athenad.sync.reread import MESSAGES_PER_SLICE, QUARANTINES, Renew
from athenad.text.first_release import old_card_identity, old_identities, resembles
from athenad.text.worker import Read

log = logging.getLogger(__name__)


def identify_downloaded(store: Store, chunk: ReadChunk) -> None:
    """Lets the sync recognise old mail and cards that have moved, or that have new UIDs."""
    old = store.first_release
    has_old_messages = old.has_old_messages()
    for uid, read in chunk.reads.items():
        if isinstance(read, Unreadable):
            continue
        mail = read.mail
        if mail.token and (stored := old.identity_of_old_card(mail.token)):
            if stored == old_card_identity(mail, chunk.given[uid].body or b""):
                old.identify_card(mail.token, mail.identity)
        elif has_old_messages and (message := _old_message(store, read)):
            old.identify(message, mail.identity)


def _old_message(store: Store, read: Read) -> int | None:
    for message in store.first_release.old_among(old_identities(read.mail)):
        return message
    of_that_date = store.messages.headings(store.first_release.old_of_date(read.features.date))
    return next((message for message, heading in of_that_date.items() if resembles(read.mail, heading)), None)


class Upgrade:
    """Reads the old mail and cards where the store has them, a slice after each complete sync."""

    def __init__(self, server: Server, store: Store, allowance: Allowance, renew: Renew) -> None:
        self._server, self._store, self._allowance, self._renew = server, store, allowance, renew
        self._old = store.first_release
        self._fetcher = Fetcher(server, store, QUARANTINES)
        self._refusals = Backoff()  # by folder
        self._has_read_cards = False
        self.holds_up_filing = False
        self._old.give_up_on_forgotten()

    def refused(self, now: float) -> list[str]:
        """The folders that it could not read, and does not wait for."""
        return self._refusals.delayed(now)

    def go_on(self, unread: Collection[str], now: float, *, complete: bool) -> bool:
        """Takes what a sync has just said. Returns whether it read any mail, which calls for another."""
        folders = self._store.folders.all()
        unreadable = {folders.by_path[path].id for path in {*unread, *self.refused(now)} & folders.by_path.keys()}
        places = self._old.places_to_read(unreadable=unreadable, messages=MESSAGES_PER_SLICE)
        if places and not self.holds_up_filing:
            log.info("Reading mail again after an upgrade. Filing waits until that is done.")
        self.holds_up_filing = bool(places)
        if complete and not self._has_read_cards:
            self._has_read_cards = True
            self._read_cards(now)
        if not places or not complete or self._allowance.is_spent(now):
            return False
        self._read_slice(places, unreadable, now)
        return True

    def _read_slice(self, places: Sequence[Place], unreadable: Collection[int], now: float) -> None:
        for number in sorted({place.folder for place in places}):
            folder = self._store.folders.all().by_id[number]
            message_at = {place.uid: place.message for place in places if place.folder == number}
            if number in unreadable:
                self._hand_to_the_sync(folder, message_at)
                continue
            wanted = Wanted(folder, sorted(message_at))
            for chunk in read_here(self._fetcher, wanted, now):
                asked = {uid: message_at[uid] for uid in [*chunk.given, *chunk.withheld]}
                self._check(folder, asked, chunk.readings, now)
            if wanted.refusal:
                self._refusals.start(folder.path, now)
                return
        self._old.finish({place.message for place in places})

    def _check(
        self, folder: Folder, message_at: Mapping[int, int], readings: Mapping[int, Reading], now: float
    ) -> None:
        """Both go by UID. A message takes the identity of its first copy, and keeps those that have the same."""
        messages = self._store.messages
        with self._store.db.transaction():
            headings = messages.headings(message_at.values())
            for uid, reading in readings.items():
                if _may_be(reading, headings[message_at[uid]]):
                    self._old.identify(message_at[uid], reading.mail.identity)
            known = messages.by_identity([reading.mail.identity for reading in readings.values()])
            exact = {uid for uid, reading in readings.items() if known.get(reading.mail.identity) == message_at[uid]}
            # Whether the owner put one of the others there is no longer known, so they stay.
            others = messages.add([one for one in readings.values() if one.mail.identity not in known], now)
            self._store.pin(list(others.values()))
            self._hand_to_the_sync(folder, {uid: message for uid, message in message_at.items() if uid not in exact})
        self._renew({message_at[uid]: readings[uid] for uid in exact})

    def _hand_to_the_sync(self, folder: Folder, message_at: Mapping[int, int]) -> None:
        """It then takes these UIDs for new, and finds out what they hold."""
        if message_at:
            with self._store.db.transaction():
                self._store.places.remove(folder.id, message_at.keys())
                self._old.forget_server_ids(set(message_at.values()))  # or it would not download them
                self._store.folders.distrust_contents(folder)
            self._server.footprint.paths.add(folder.path)

    def _read_cards(self, now: float) -> None:
        """Nothing waits for them, since a card's token tells which it is."""
        cards = self._old.old_cards()
        for number in {card.folder for card in cards}:
            token_at = {card.uid: card.token for card in cards if card.folder == number}
            wanted = Wanted(self._store.folders.all().by_id[number], sorted(token_at))
            for chunk in read_here(self._fetcher, wanted, now):
                for uid, reading in chunk.readings.items():
                    if reading.mail.token == token_at[uid]:
                        self._old.identify_card(token_at[uid], reading.mail.identity)


def _may_be(reading: Reading, heading: Heading) -> bool:
    """The UID says that it is. This only guards against a folder made anew, and must excuse a changed parser."""
    mail = reading.mail
    has_its_message_id = bool(mail.message_id) and mail.message_id == heading.message_id
    return has_its_message_id or reading.features.date == heading.date or heading.identity in old_identities(mail)
