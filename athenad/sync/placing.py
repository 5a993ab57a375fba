"""Recognises each fetched message as a card, a known message or a new one, and notes where it is."""

import logging
from collections.abc import Collection, Mapping
from typing import NamedTuple

from athenad.domain.errors import Unreadable
from athenad.domain.folders import Folder, Role
from athenad.domain.mail import Marks
from athenad.domain.moves.deliveries import Delivery
from athenad.imap.replies import Fetched
from athenad.store.messages import Reading
from athenad.store.places import Found
from athenad.store.store import Store
from athenad.sync import first_release
from athenad.sync.arrivals import Arrival, Arrivals
from athenad.sync.own_letters import OwnLetters
from athenad.sync.reader import ReadChunk
from athenad.text import letters
from athenad.text.identity import trace_hash

log = logging.getLogger(__name__)


class Saved(NamedTuple):
    folder: Folder
    found: list[Found]
    had_known_mail: bool  # which has come from somewhere


class Placer:
    """For one folder."""

    def __init__(self, store: Store, arrivals: Arrivals, folder: Folder, now: float) -> None:
        self._store, self._arrivals, self._folder, self._now = store, arrivals, folder, now

    def save(self, chunk: ReadChunk) -> Saved:
        found = [self._skipped(Fetched(uid, Marks()), why) for uid, why in chunk.withheld.items()]
        mail: dict[int, Reading] = {}  # by UID
        with self._store.db.transaction():
            first_release.identify_downloaded(self._store, chunk)
            for uid, read in chunk.reads.items():
                fetched = chunk.given[uid]
                if isinstance(read, Unreadable):
                    found.append(self._skipped(fetched, str(read)))
                elif self._store.cards.recognise(read.mail, self._folder):
                    found.append(Found(fetched.uid, fetched.marks, card=read.mail.token))
                else:
                    mail[fetched.uid] = Reading(read.mail, read.features, fetched.server_id)
            known = self._store.messages.by_identity([one.mail.identity for one in mail.values()])
            unknown = [uid for uid, one in mail.items() if one.mail.identity not in known]
            mail |= {uid: self._looked_at_closely(mail[uid]) for uid in unknown if self._is_new_mail(uid)}
            ids = self._only_kept(known) if self._folder.role is Role.SHARED else self._remember(mail.values(), known)
            found += [Found(uid, chunk.given[uid].marks, ids.get(one.mail.identity)) for uid, one in mail.items()]
            self.place(found, chunk.given)
            own_letters = OwnLetters(self._store, self._folder)
            for uid in (uid for uid in unknown if mail[uid].mail.identity in ids):
                reading, raw = mail[uid], bytes(chunk.given[uid].body or b"")
                own_letters.note_recipients(reading.mail, raw)
                own_letters.note_question(ids[reading.mail.identity], reading, raw, self._now)
        return Saved(self._folder, found, had_known_mail=bool(known))

    def _is_new_mail(self, uid: int) -> bool:
        """Where folders are labels, it may be seen first in All Mail."""
        return self._folder.role in (Role.WATCHED, Role.ALL_MAIL) and uid >= self._folder.first_arrival

    def _looked_at_closely(self, reading: Reading) -> Reading:
        return reading._replace(mail=letters.with_traits_of_a_letter(reading.mail))

    def _skipped(self, fetched: Fetched, problem: str) -> Found:
        if self._folder.role is Role.SHARED:
            return Found(fetched.uid, fetched.marks)
        log.warning("Skipped UID %d in %s: %s", fetched.uid, self._folder.path, problem)
        return Found(fetched.uid, fetched.marks, problem=problem)

    def _only_kept(self, known: dict[int, int]) -> dict[int, int]:
        """Of other people's mail nothing is kept."""
        forgotten = self._store.messages.without_features(known.values())
        return {identity: message for identity, message in known.items() if message not in forgotten}

    def _remember(self, readings: Collection[Reading], known: dict[int, int]) -> dict[int, int]:
        """Returns each message's id, by its identity, as `known` has them."""
        messages = self._store.messages
        forgotten = messages.without_features(known.values())  # deleted long ago, and now back
        messages.renew({known[one.mail.identity]: one for one in readings if known.get(one.mail.identity) in forgotten})
        return known | messages.add([one for one in readings if one.mail.identity not in known], self._now)

    def place(self, found: list[Found], given: Mapping[int, Fetched]) -> None:
        arrivals = [
            Arrival(one.message, one.uid, one.marks.flags, self._delivery(given.get(one.uid)))
            for one in found
            if one.message
        ]
        with self._store.db.transaction():
            self._store.places.add(self._folder.id, found)
            self._arrivals.note(self._folder, arrivals, self._now)

    def _delivery(self, fetched: Fetched | None) -> Delivery | None:
        """Not of the mail that was filed before athenad, which spares a first sync the work."""
        if fetched is None or fetched.body is None or fetched.arrived is None:
            return None
        is_wanted = self._folder.role is Role.WATCHED or fetched.uid >= self._folder.first_arrival
        return Delivery(trace_hash(fetched.body), fetched.arrived) if is_wanted else None
