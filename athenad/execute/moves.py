"""Sends the journal's moves, and settles those whose outcome was lost."""

import logging
from collections import defaultdict
from collections.abc import Collection, Sequence

from athenad.domain.errors import Refused, Unreadable
from athenad.domain.folders import NEVER_A_TARGET, Folder, Folders, Role
from athenad.domain.mail import DELETED, Marks
from athenad.domain.plan import MAY_CREATE_FOLDER, UNASKED, Entry, Progress
from athenad.domain.recovery import Fate, examine, original_of
from athenad.domain.warnings import Cause, Topic
from athenad.execute.folders import create_with_parents
from athenad.imap import changes
from athenad.imap.replies import Fetched
from athenad.imap.server import Server
from athenad.store.places import Found
from athenad.store.store import Store
from athenad.text.parse import message_id, parse

log = logging.getLogger(__name__)

MOVES_PER_PASS = 500
RETRY_SECONDS = 300


class Mover:
    def __init__(self, server: Server, store: Store) -> None:
        self._server, self._store = server, store
        self._retry_at: dict[str, float] = {}
        self._created: set[str] = set()

    def run(self, now: float, may_move_unasked: bool) -> bool:
        """Returns whether it did anything."""
        journal, folders = self._store.journal, self._store.folders.all()
        planned = [
            e._replace(target_path=folders.by_id[e.target].path) if e.target in folders.by_id else e
            for e in journal.open(Progress.PLANNED)
        ]
        unwanted = {e.id for e in planned if e.reason in UNASKED and not may_move_unasked}
        unwanted |= {e.id for e in planned if e.target and e.target not in folders.by_id}
        if unwanted:
            journal.cancel(list(unwanted))
        due = [e for e in planned if e.id not in unwanted and self._retry_at.get(e.target_path, 0) <= now]
        groups: defaultdict[tuple[int, int | None, str], list[Entry]] = defaultdict(list)
        for entry in due[:MOVES_PER_PASS]:
            groups[entry.source, entry.target, entry.target_path].append(entry)
        self._store.warnings.clear(
            Topic.MOVE_REFUSED, keeping={Cause(Topic.MOVE_REFUSED, path=e.target_path) for e in planned}
        )
        for (source, target, path), entries in groups.items():
            try:
                self._move(entries, folders.by_id.get(source), folders.get(target) or folders.by_path.get(path))
            except Refused as refusal:
                self._retry_at[path] = now + RETRY_SECONDS
                self._store.warnings.show(
                    Cause(Topic.MOVE_REFUSED, path=path),
                    f"The server refused a move to {path}: {refusal} The mail stays where it is, and the move "
                    "will be tried again. If the mailbox is over its quota, free some space.",
                )
        return bool(due)

    def recover(self, unread: Collection[str]) -> bool:
        """Looks before retrying. Only valid after a complete sync."""
        store = self._store
        entries = [e for e in store.journal.open(Progress.SENT) if not {e.source_path, e.target_path} & set(unread)]
        folders, places = store.folders.all(), store.places.of(entry.message for entry in entries)
        half_made: defaultdict[int, list[Entry]] = defaultdict(list)
        for entry in entries:
            last_seen_in = store.travels.last_folder(entry.message)
            fate, original, copy = examine(
                entry, places[entry.message], folders, last_seen_in=last_seen_in, can_move=self._server.can("MOVE")
            )
            if copy:  # one copy vouches for one original, even among identical twins
                places[entry.message].remove(copy)
            if fate is Fate.HALF_MADE and original:
                half_made[entry.source].append(entry._replace(uid=original.uid))
            elif fate is Fate.MADE:
                self._finish([entry], folders.by_id[entry.target or 0])
            else:
                store.journal.mark([entry.id], Progress.PLANNED if fate is Fate.NOT_MADE else Progress.DROPPED)
        for source, its_entries in half_made.items():
            self._complete(its_entries, folders.by_id[source], folders)
        return bool(entries)

    def _complete(self, entries: list[Entry], source: Folder, folders: Folders) -> None:
        try:
            self._purge_originals(source.id, list(self._verified(entries, source)))
        except Refused as refusal:
            warning = f"Copied mail is still in {source.path} too: {refusal} Removing it will be tried again."
            self._store.warnings.show(Cause(Topic.ORIGINALS_LEFT, source.id), warning)
            return
        self._store.warnings.clear(Topic.ORIGINALS_LEFT)
        for entry in entries:
            self._finish([entry], folders.by_id[entry.target or 0])

    def _move(self, entries: list[Entry], source: Folder | None, target: Folder | None) -> None:
        store, folders, path = self._store, self._store.folders.all(), entries[0].target_path
        if source and (target is None or target.role is Role.VIRTUAL) and entries[0].reason in MAY_CREATE_FOLDER:
            self._create(path, folders)
            return  # the next sync finds it
        self._created.discard(path)
        places = store.places.of(entry.message for entry in entries)
        located = {
            place.uid: entry._replace(uid=place.uid)
            for entry in entries
            if (place := original_of(entry, places[entry.message], folders))
        }
        ready: list[Entry] = []
        if source and target and target.role not in NEVER_A_TARGET and source != target and located:
            fresh = self._verified(list(located.values()), source)
            ready = [
                located[uid] for uid, now in fresh.items() if not (located[uid].reason in UNASKED and now.marks.flags)
            ]
        if dropped := {entry.id for entry in entries} - {entry.id for entry in ready}:
            store.journal.mark(list(dropped), Progress.DROPPED)
        if source and target and ready:
            self._send(ready, fresh, source, target)

    def _send(self, entries: list[Entry], fresh: dict[int, Fetched], source: Folder, target: Folder) -> None:
        server, store = self._server, self._store
        uids = [entry.uid for entry in entries]
        for tag in {tag for uid in uids for tag in fresh[uid].marks.tag.split()}:
            changes.remove_keyword(server, [uid for uid in uids if tag in fresh[uid].marks.tag.split()], tag)
        with store.db.durable_transaction():
            store.journal.mark_sent(entries, source, target)
        labelling = source.role is Role.ALL_MAIL  # on Gmail nothing leaves All Mail
        moving = server.can("MOVE") and not labelling
        uidvalidity, copies = (changes.move if moving else changes.copy)(server, uids, target.path)
        # An OK proves nothing: what COPYUID does not name stays sent, for `recover` to look for.
        done = [entry for entry in entries if entry.uid in copies]
        if not moving and not labelling:
            self._purge_originals(source.id, [entry.uid for entry in done])
        with store.db.transaction():
            if moving:
                store.places.remove(source.id, [entry.uid for entry in done])
            if uidvalidity == target.uidvalidity:
                store.places.add(
                    target.id, [Found(copies[e.uid], Marks(fresh[e.uid].marks.flags), e.message) for e in done]
                )
            self._finish(done, target)

    def _verified(self, entries: Sequence[Entry], source: Folder) -> dict[int, Fetched]:
        """Opens the source, and reads again the flags of those UIDs that still are the messages meant."""
        server, store = self._server, self._store
        uidvalidity = server.open(source.path, write=True).status.uidvalidity
        headings = store.messages.headings(entry.message for entry in entries)
        meant = {entry.uid: headings[entry.message] for entry in entries}
        fresh = server.message_ids(list(meant)) if uidvalidity == source.uidvalidity else {}
        fresh = {uid: one for uid, one in fresh.items() if uid in meant}
        doubtful = [
            uid for uid in fresh if not meant[uid].message_id or message_id(fresh[uid].body) != meant[uid].message_id
        ]
        starts = server.starts(doubtful)
        if any(uid in starts and _identity(starts[uid]) != meant[uid].identity for uid in doubtful):
            store.folders.start_over(source.id, uidvalidity=uidvalidity, first_arrival=0)
            return {}
        for uid in set(doubtful) - starts.keys():
            del fresh[uid]
        with store.db.transaction():
            store.places.set_marks(source.id, {uid: one.marks for uid, one in fresh.items() if one.marks.flags})
            if unseen := meant.keys() - fresh.keys():  # gone, or not given: the next sync tells which
                store.places.remove(source.id, unseen)
                store.folders.distrust_contents(source)
        return {uid: one for uid, one in fresh.items() if not one.marks.flags & DELETED}

    def _purge_originals(self, folder: int, uids: list[int]) -> None:
        changes.purge(self._server, uids)
        self._store.places.set_marks(folder, dict.fromkeys(uids, Marks(DELETED)))

    def _finish(self, entries: list[Entry], target: Folder) -> None:
        store = self._store
        with store.db.transaction():
            store.journal.mark([entry.id for entry in entries], Progress.DONE)
            store.journal.mark([entry.undoes for entry in entries if entry.undoes], Progress.UNDONE)
            for entry in entries:
                store.travels.moved_by_us(entry.message, target, entry.reason)
        for entry in entries:
            if not entry.batch:
                log.info("Move %d (%s): %s → %s", entry.id, entry.reason, entry.source_path, target.path)

    def _create(self, path: str, folders: Folders) -> None:
        if path in self._created:
            self._created.remove(path)
            raise Refused("It made the folder under another name; choose a plainer one.")
        self._created.add(path)
        create_with_parents(self._server, path, folders.by_path)


def _identity(fetched: Fetched) -> int | None:
    try:
        return parse(fetched.body or b"").identity
    except Unreadable:
        return None
