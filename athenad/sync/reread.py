"""Fetches again the messages whose features are of an older version, a slice at a time.

Each message's version is stored, so nothing else needs to be for the work to resume.
"""

from collections.abc import Iterator
from contextlib import suppress

from athenad.domain.errors import Refused, Unreadable
from athenad.domain.folders import Folder
from athenad.domain.mail import DAY, Heading
from athenad.domain.notes import Notes, Owner
from athenad.imap.server import FetchedBatch, Server
from athenad.store.messages import Reading
from athenad.store.store import Store
from athenad.sync.allowance import Allowance
from athenad.sync.download import Download, read, readings
from athenad.sync.folders import by_urgency
from athenad.sync.quarantine import Quarantine, fetch_carefully
from athenad.text import first_release

MESSAGES_PER_SLICE = 400
ALLOWANCE_SHARE = 0.5  # the rest of the day's is kept for new mail and for following the owner's moves

QUARANTINES = Notes[int, Quarantine]("rereading quarantine", Quarantine, Owner.FOLDER)


class Rereader:
    """Goes through the folders once a day, so a message that the server will not give is tried again tomorrow."""

    def __init__(self, server: Server, store: Store, allowance: Allowance) -> None:
        self._server, self._store, self._allowance = server, store, allowance
        self._has_read_cards = False
        self._round_started_at: float | None = None
        self._slices: Iterator[tuple[Folder, dict[int, int]]] = iter(())

    def next_slice(self, now: float) -> dict[int, Reading] | None:
        """By message, for the learner to put in place of the old.

        None if there is nothing to do for now. An empty slice only says that the server gave none of it.
        """
        if not self._has_read_cards:
            self._has_read_cards = True
            self._reread_cards(now)
        if not self._store.messages.has_outdated() or self._allowance.share_used(now) >= ALLOWANCE_SHARE:
            return None
        if self._round_started_at is None or now - self._round_started_at > DAY:
            self._round_started_at, self._slices = now, self._round()
        following = next(self._slices, None)
        if following is None:
            return None
        folder, message_at = following
        found: dict[int, Reading] = {}
        with suppress(Refused):
            found = self._fetch(folder, message_at, now)
        return found

    def _reread_cards(self, now: float) -> None:
        """They are few and small. Afterwards they too are known by their raw bytes."""
        old_cards = self._store.cards.with_parsed_identity()
        for number in {card.folder for card in old_cards}:
            folder = self._store.folders.all().by_id[number]
            token_at = {card.uid: card.token for card in old_cards if card.folder == number}
            with suppress(Refused):
                if self._server.open(folder.path).status.uidvalidity != folder.uidvalidity:
                    continue
                for batch in fetch_carefully(self._server, self._store, QUARANTINES.of(number), list(token_at)):
                    for fetched, mail, _ in _readable(batch, now):
                        if mail.token == token_at[fetched.uid]:
                            self._store.cards.set_identity(mail.token, mail.identity)

    def _round(self) -> Iterator[tuple[Folder, dict[int, int]]]:
        """Messages by UID, a folder at a time and newest first. Each slice is looked up only when its turn comes."""
        for number in [folder.id for folder in by_urgency(self._store.folders.all())]:
            below = None
            while folder := self._store.folders.all().get(number):
                message_at = self._store.messages.outdated_in(number, below=below, limit=MESSAGES_PER_SLICE)
                if not message_at:
                    break
                yield folder, message_at
                below = min(message_at)

    def _fetch(self, folder: Folder, message_at: dict[int, int], now: float) -> dict[int, Reading]:
        if self._server.open(folder.path).status.uidvalidity != folder.uidvalidity:
            return {}
        headings = self._store.messages.headings(message_at.values())
        found: dict[int, Reading] = {}
        for batch in fetch_carefully(self._server, self._store, QUARANTINES.of(folder.id), list(message_at)):
            downloads = {message_at[one.fetched.uid]: one for one in _readable(batch, now)}
            downloads = {message: one for message, one in downloads.items() if _is_meant(one, headings[message])}
            found |= dict(zip(downloads, readings(list(downloads.values())), strict=True))
            if self._allowance.share_used(now) >= ALLOWANCE_SHARE:
                self._round_started_at = None  # so that the rest of this slice is not passed over
                break
        return found


def _readable(batch: FetchedBatch, now: float) -> Iterator[Download]:
    for fetched in batch.given.values():
        with suppress(Unreadable):
            yield read(fetched, now)


def _is_meant(download: Download, heading: Heading) -> bool:
    """The UID says so. This only guards against a folder made anew since the sync, and must excuse a changed parser."""
    mail = download.mail
    if mail.identity == heading.identity or first_release.is_its_message(mail, heading):
        return True
    has_its_message_id = bool(mail.message_id) and mail.message_id == heading.message_id
    return heading.is_known_only_as_parsed and (has_its_message_id or download.date == heading.date)
