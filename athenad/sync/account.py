"""Finds which folders changed, and reads what changed in them."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from athenad.config.schema import Config
from athenad.domain.errors import Refused
from athenad.domain.folders import INBOX, SKIMMED, UNSORTED, Folder, Role, Status
from athenad.domain.mail import DAY, Marks
from athenad.domain.warnings import Cause, Topic
from athenad.imap.server import Scan, Server
from athenad.store.places import Found
from athenad.store.store import Store
from athenad.sync.download import Downloader
from athenad.sync.folders import follow
from athenad.text.parse import message_id

SLICE_SECONDS = 10  # then gestures, new mail and the status card get their turn
SMALL_FOLDER = 2000
SURVEYS = 4
PARTIAL_VIEW = 1000  # a server that shows only the newest mail shows at least this many


class Synced(NamedTuple):
    changed: bool
    complete: bool  # every change has been read, so what is missing really is


class Sync:
    def __init__(self, server: Server, store: Store, config: Config, progress: Callable[[int, int], None]) -> None:
        self._server, self._store, self._config, self._progress = server, store, config, progress
        self._unread_flags: set[int] = set()
        self._counted_bytes = 0
        self.unread: set[str] = set()  # folders that the server would not show in the last run

    def distrust_flags(self) -> None:
        """Without CONDSTORE, a folder's status hides most changes of flags."""
        self._unread_flags |= {folder.id for folder in self._store.folders.all()}

    def run(self, now: float) -> Synced:
        self._now, self._deadline = now, time.monotonic() + SLICE_SECONDS
        self._changed, self._done = False, 0
        for survey in range(SURVEYS):
            listing = self._server.survey()
            self._changed |= follow(listing, self._server, self._store, self._config, now)
            status = {path: listed.status for path, listed in listing.items() if listed.status}
            folders = [f for f in self._store.folders.all() if f.role is not Role.VIRTUAL and f.path in status]
            self.unread = {f.path for f in self._store.folders.all() if f.role is not Role.VIRTUAL} - status.keys()
            due = [f for f in folders if self._is_due(f, status[f.path], routine=survey == 0)]
            self._total = sum(status[folder.path].messages for folder in folders if folder.role is not Role.ATHENA)
            self._look_again = False
            for folder in sorted(due, key=_urgency):
                if not self._try(folder, status[folder.path]):
                    self._note_progress()
                    return Synced(self._changed, complete=False)
            if not self._look_again:
                self._store.bag.set("sync", None)
                if INBOX not in self.unread:
                    self._store.bag.set("first_sync_done", True)
                return Synced(self._changed, complete=True)
        return Synced(True, complete=False)

    def cards_or_inbox_changed(self) -> bool:
        """A quick look, without listing every folder."""
        folders = self._store.folders.all().having(Role.ATHENA, Role.WATCHED)
        status = self._server.glance([folder.path for folder in folders])
        for folder in folders:
            if status.get(folder.path) != folder.status:
                return True
            if (
                folder.role is Role.ATHENA and not folder.status.modseq and folder.status.messages
            ):  # a star changes no count
                try:
                    flags = self._server.scan(folder.path).marks
                except Refused:
                    return True
                if flags != self._store.places.marks_in(folder.id):
                    return True
        return False

    def _note_progress(self) -> None:
        """On Gmail our cards add to the total, so a status card that followed it would never settle."""
        done = self._store.places.count()
        if done != self._store.bag.get("sync", [None])[0]:
            self._store.bag.set("sync", [done, self._total])

    def _is_due(self, folder: Folder, status: Status, routine: bool) -> bool:
        if self._server.quirks.shares_modseq and folder.role not in UNSORTED | {Role.ATHENA}:
            status = status._replace(modseq=folder.status.modseq)
        if status != folder.status:
            return True
        if status.modseq or not status.messages:
            return False
        watched = folder.role is Role.ATHENA or (folder.role in UNSORTED and status.messages <= SMALL_FOLDER)
        return folder.id in self._unread_flags or (routine and watched)

    def _try(self, folder: Folder, status: Status) -> bool:
        """False if it ran out of time or of Gmail's allowance."""
        try:
            finished = self._read(folder, status)
        except Refused as refusal:
            self.unread.add(folder.path)
            self._store.warnings.show(
                Cause(Topic.FOLDER_UNREADABLE, folder.id),
                f"Cannot read {folder.path}: {refusal} It is skipped for now.",
            )
            return True
        warnings, cause = self._store.warnings, Cause(Topic.FOLDER_UNREADABLE, folder.id)
        warnings.clear(cause.topic, keeping=warnings.causes(cause.topic) - {cause})
        return finished

    def _read(self, folder: Folder, status: Status) -> bool:
        places = self._store.places
        self._unread_flags.discard(folder.id)
        since = folder.status.modseq if status.modseq else 0
        anchor, expected = (status != folder.status and places.anchor(folder.id)) or (0, "")
        scan = self._server.scan(folder.path, changed_since=since, anchor=anchor)
        if _was_made_anew(folder, status, scan, expected):
            first_arrival = 0 if self._store.bag.get("first_sync_done") and folder.uidvalidity else status.uidnext
            folder = replace(folder, uidvalidity=scan.status.uidvalidity, first_arrival=first_arrival)
            self._store.folders.start_over(folder.id, uidvalidity=folder.uidvalidity, first_arrival=first_arrival)
            since, scan = 0, self._server.scan(folder.path)
            self._changed = self._look_again = True

        known = places.marks_in(folder.id, scan.marks.keys() if since else None)
        flags = scan.marks
        new, gone = flags.keys() - known.keys(), known.keys() - flags.keys()
        if since and places.size(folder.id) + len(new) != scan.status.messages:
            listed, all_known = self._server.all_uids(), places.marks_in(folder.id).keys()
            new, gone = listed - all_known, all_known - listed
        if self._server.quirks.shows_only_newest and scan.status.messages >= PARTIAL_VIEW and gone:
            oldest_shown = min(self._server.all_uids(), default=0)
            gone = {uid for uid in gone if uid > oldest_shown}
        skimmed = {uid for uid in new if folder.role in SKIMMED and uid < folder.first_arrival}
        if folder.role is not Role.EXCLUDED:  # unread mail that is taken out of Junk must not pass for new
            skimmed = {uid for uid in skimmed if uid not in flags or flags[uid][0]}
        reflagged = {uid: value for uid, value in flags.items() if known.get(uid, value) != value}
        left = places.messages_at(folder.id, gone) if folder.role in UNSORTED else set()
        if reflagged or gone or skimmed:
            with self._store.db.transaction():
                places.set_marks(folder.id, reflagged)
                places.remove(folder.id, gone)
                places.add(folder.id, (Found(uid, flags.get(uid, Marks())) for uid in skimmed))
        self._changed |= bool(reflagged or gone)
        self._look_again |= bool(gone)  # it may have gone to a folder that looked unchanged a moment ago
        if not self._download(folder, sorted(new - skimmed, reverse=True), left):
            return False
        if status != folder.status:
            self._store.folders.set_status(folder.id, status)
        return True

    def _download(self, folder: Folder, uids: list[int], left: set[int]) -> bool:
        if not uids:
            return True
        if not self._may_download(folder):
            return False
        remaining = len(uids)
        for found in Downloader(self._server, self._store, folder, self._now).run(uids):
            self._changed = True
            remaining -= len(found)
            messages = [one.message for one in found if one.message]
            if came_back := left.intersection(messages):  # the user moved it out and back
                self._store.travels.hold(list(came_back))
            if not self._server.can("CONDSTORE"):  # a client may have copied it and only marked the original
                others = {p.folder for copies in self._store.places.of(messages).values() for p in copies} - {folder.id}
                self._unread_flags |= others
                self._look_again |= bool(others)
            if folder.role is not Role.ATHENA and (
                self._done or remaining or not self._store.bag.get("first_sync_done")
            ):
                self._done = self._done + len(found) if self._done else self._store.places.count()
                self._progress(self._done, self._total)
            if remaining and not self._may_download(folder):
                return False
        return True

    def _may_download(self, folder: Folder) -> bool:
        if folder.role is Role.ATHENA:
            return True
        if daily_bytes := self._server.quirks.daily_bytes:
            today, notes = int(self._now // DAY), self._store.bag
            day, used = notes.get("downloaded", [today, 0])
            used = (used if day == today else 0) + self._server.wire.bytes_read - self._counted_bytes
            self._counted_bytes = self._server.wire.bytes_read
            notes.set("downloaded", [today, used])
            spent = used > daily_bytes
            self._store.warnings.show_while(
                spent,
                Topic.ALLOWANCE_SPENT,
                f"{self._server.quirks.provider}'s daily download allowance is used up. The sync goes on tomorrow.",
            )
            if spent and not (folder.role is Role.WATCHED and notes.get("first_sync_done")):
                return False
        return time.monotonic() < self._deadline or not self._changed


def _was_made_anew(folder: Folder, status: Status, scan: Scan, anchor_id: str) -> bool:
    went_back = status.uidnext < folder.status.uidnext or 0 < status.modseq < folder.status.modseq
    other_mail = scan.anchor_header is not None and message_id(scan.anchor_header) not in (anchor_id, "")
    return scan.status.uidvalidity != folder.uidvalidity or went_back or other_mail


def _urgency(folder: Folder) -> tuple[int, bool, int]:
    order = (Role.ATHENA, Role.WATCHED, Role.UNCATEGORIZED, Role.CLASS)
    return (order.index(folder.role) if folder.role in order else len(order), folder.role is Role.ALL_MAIL, folder.id)
