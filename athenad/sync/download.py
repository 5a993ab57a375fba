"""Fetches the start of new messages, and recognises each as a card, a known message or a new one."""

import logging
from collections.abc import Iterator, Sequence

from athenad.domain.errors import Disconnected
from athenad.domain.folders import Folder
from athenad.domain.mail import DAY, DELETED, Mail, Marks
from athenad.imap.replies import Fetched
from athenad.imap.server import LARGEST_BATCH, Server
from athenad.store.messages import Reading
from athenad.store.places import Found
from athenad.store.store import Store
from athenad.text.features import extract_all
from athenad.text.parse import one_line, parse

log = logging.getLogger(__name__)

DISCONNECTS_TO_GIVE_UP = 3


class Downloader:
    def __init__(self, server: Server, store: Store, folder: Folder, now: float) -> None:
        self._server, self._store, self._folder, self._now = server, store, folder, now

    def run(self, uids: Sequence[int]) -> Iterator[list[Found]]:
        """Saves a batch at a time, so that an interrupted sync resumes."""
        if self._server.quirks.id_item:  # most of All Mail was already fetched under some label
            labelled = self._known_to_gmail(uids)
            yield self._place(labelled)
            uids = sorted(set(uids) - {found.uid for found in labelled}, reverse=True)
        note = f"disconnected:{self._folder.id}"
        suspects, strikes = self._store.bag.get(note, [[], 0])
        suspects = [uid for uid in uids if uid in suspects]
        # Some servers hang up on a damaged message. After that, its batch is fetched one at a time.
        for part in [*([uid] for uid in suspects), [uid for uid in uids if uid not in suspects]]:
            if suspects and part == suspects[:1] and strikes >= DISCONNECTS_TO_GIVE_UP:
                yield self._save(part, {})
                continue
            done = 0
            try:
                for batch, fetched in self._server.starts_in_batches(part):
                    done += len(batch)
                    yield self._save(batch, fetched)
            except Disconnected:
                alone = len(part) == 1 and part[0] in suspects
                left = suspects[suspects.index(part[0]) :] if alone else part[done : done + LARGEST_BATCH]
                self._store.bag.set(note, [left, strikes + 1 if alone and part == suspects[:1] else 0])
                raise
        self._store.bag.set(note, None)

    def _known_to_gmail(self, uids: Sequence[int]) -> list[Found]:
        fetched = self._server.server_ids(uids)
        known = self._store.messages.by_server_id([one.server_id for one in fetched.values() if one.server_id])
        return [Found(f.uid, f.marks, known[f.server_id]) for f in fetched.values() if f.server_id in known]

    def _save(self, batch: Sequence[int], fetched: dict[int, Fetched]) -> list[Found]:
        found: list[Found] = []
        mails: list[tuple[Fetched, Mail, int]] = []
        with self._store.db.transaction():
            for uid in batch:
                one = fetched.get(uid) or Fetched(uid, Marks())
                try:
                    mail = parse(one.body) if one.body is not None else None
                    problem = "the server would not give it"
                except Exception as error:  # whatever a stranger's bytes do to a parser, the rest goes on
                    mail, problem = None, one_line(str(error))
                if mail is None:
                    log.warning("Skipped UID %d in %s: %s", uid, self._folder.path, problem)
                    found.append(Found(uid, one.marks, problem=problem))
                elif mail.token and self._store.cards.recognise(mail.token, mail.identity, self._folder):
                    found.append(Found(uid, one.marks, card=mail.token))
                else:
                    mails.append((one, mail, mail.identity))
            ids = self._remember(mails)
            return self._place(found + [Found(one.uid, one.marks, ids[key]) for one, _, key in mails])

    def _remember(self, mails: list[tuple[Fetched, Mail, int]]) -> dict[int, int]:
        messages = self._store.messages
        ids = messages.by_identity([identity for _, _, identity in mails])
        forgotten = messages.without_features(ids.values())
        unknown = [(one, mail, key) for one, mail, key in mails if key not in ids or ids[key] in forgotten]
        extracted = extract_all([(mail, self._date(one, mail)) for one, mail, _ in unknown])
        new, returned = {}, {}
        for (one, mail, identity), features in zip(unknown, extracted, strict=True):
            if identity in ids:
                returned[ids[identity]] = features
            else:
                new[identity] = Reading(mail, features, one.server_id)
        messages.set_features(returned)
        return ids | messages.add(new.values(), self._now)

    def _date(self, fetched: Fetched, mail: Mail) -> int:
        """The sender's clock may say anything."""
        arrived = fetched.arrived if fetched.arrived and 0 < fetched.arrived < self._now + DAY else int(self._now)
        return mail.date if mail.date and 0 < mail.date < arrived + DAY else arrived

    def _place(self, found: list[Found]) -> list[Found]:
        present = [(one.uid, one.message) for one in found if one.message and not one.marks.flags & DELETED]
        first = self._folder.first_arrival
        with self._store.db.transaction():
            self._store.places.add(self._folder.id, found)
            self._store.travels.turned_up(
                self._folder,
                arrivals=[m for uid, m in present if uid >= first],
                older=[m for uid, m in present if uid < first],
            )
        return found
