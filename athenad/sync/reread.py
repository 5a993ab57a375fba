"""Fetches again the messages whose features are of an older version, a slice at a time.

Each message's version is stored, so nothing else needs to be for the work to resume.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from athenad.domain.clock import has_passed
from athenad.domain.folders import Folder
from athenad.domain.mail import DAY
from athenad.domain.notes import Notes, Owner
from athenad.domain.shared_notes import READ_AGAIN
from athenad.imap.server import Server
from athenad.store.messages import Reading
from athenad.store.store import Store
from athenad.sync.allowance import Allowance
from athenad.sync.fetching import Fetcher, MayGoOn, Quarantine, Wanted
from athenad.sync.folders import by_urgency
from athenad.sync.own_letters import OwnLetters
from athenad.sync.reader import ReadChunk, read_here

MESSAGES_PER_SLICE = 400
ALLOWANCE_SHARE = 0.5  # the rest of the day's is kept for new mail and for following the owner's moves

Renew = Callable[[dict[int, Reading]], None]  # puts them in place of what is stored, by message


@dataclass(frozen=True)
class Withheld:
    """What the server would not give. It is not asked for again that day, as that may cost the connection."""

    uids: frozenset[int]
    since: float


QUARANTINES = Notes[int, Quarantine]("rereading quarantine", Quarantine, Owner.FOLDER)
WITHHELD = Notes[int, Withheld]("withheld", Withheld, Owner.FOLDER)


class Rereader:
    """Goes through the folders once a day, so whatever it had to pass over is tried again tomorrow."""

    def __init__(self, server: Server, store: Store, allowance: Allowance, renew: Renew) -> None:
        self._store, self._allowance, self._renew = store, allowance, renew
        self._fetcher = Fetcher(server, store, QUARANTINES)
        self._is_reading = False
        self._round_started_at: float | None = None
        self._slices: Iterator[tuple[Folder, dict[int, int]]] = iter(())

    def run_slice(self, now: float) -> bool:
        """False if there is nothing to do for now. When it comes to rest, mail that waited for it is timed again."""
        was_reading, self._is_reading = self._is_reading, self._read_some(now)
        if was_reading and not self._is_reading:
            self._store.notes.set(READ_AGAIN, now)
        return was_reading or self._is_reading

    def _read_some(self, now: float) -> bool:
        if not self._store.messages.has_outdated() or self._has_used_its_share(now):
            return False
        if self._round_started_at is None or has_passed(DAY, since=self._round_started_at, now=now):
            self._round_started_at, self._slices = now, self._round()
        following = next(self._slices, None)
        if following:
            self._reread_messages(*following, now)
        return following is not None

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

    def _reread_messages(self, folder: Folder, message_at: dict[int, int], now: float) -> None:
        headings = self._store.messages.headings(message_at.values())
        own_letters = OwnLetters(self._store, folder)
        for chunk in self._fetch(folder, message_at, lambda _: not self._has_used_its_share(now), now):
            readings = chunk.readings
            for uid, one in readings.items():
                own_letters.note_recipients(one.mail, bytes(chunk.given[uid].body or b""))
            by_message = {message_at[uid]: one for uid, one in readings.items()}
            # Another message may be at that UID, if the folder was made anew since the sync.
            self._renew({m: one for m, one in by_message.items() if one.mail.identity == headings[m].identity})
        if self._has_used_its_share(now):
            self._round_started_at = None  # so that the rest of this slice is not passed over

    def _fetch(self, folder: Folder, uids: Collection[int], may_go_on: MayGoOn, now: float) -> Iterator[ReadChunk]:
        """In chunks, so that a hang-up loses only one."""
        note = WITHHELD.of(folder.id)
        withheld = self._store.notes.get(note)
        if withheld is None or has_passed(DAY, since=withheld.since, now=now):
            withheld = Withheld(frozenset(), now)
        for chunk in read_here(self._fetcher, Wanted(folder, sorted(set(uids) - withheld.uids)), now, may_go_on):
            withheld = Withheld(withheld.uids.union(chunk.withheld), withheld.since)
            self._store.notes.set(note, withheld if withheld.uids else None)
            yield chunk

    def _has_used_its_share(self, now: float) -> bool:
        return self._allowance.share_used(now) >= ALLOWANCE_SHARE
