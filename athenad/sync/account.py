"""Finds which folders changed, and reads them for a slice of time."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from athenad.config.schema import Config
from athenad.domain import ownership
from athenad.domain.errors import Refused
from athenad.domain.facts import FIRST_SYNC_DONE, SYNC_PROGRESS, SyncProgress
from athenad.domain.folders import INBOX, UNSORTED, Folder, Role, Status
from athenad.domain.warnings import Cause, Topic
from athenad.imap.server import Listing, Server
from athenad.store.store import Store
from athenad.sync.allowance import Allowance
from athenad.sync.arrivals import Arrivals
from athenad.sync.contents import Compared, compare
from athenad.sync.download import Downloader
from athenad.sync.folders import by_urgency, follow
from athenad.sync.roles import Roles

SLICE_SECONDS = 10  # then gestures, new mail and the status card get their turn
SMALL_FOLDER = 2000  # few enough flags to read at every pass
MAX_SURVEYS = 4  # in one run, of a mailbox that keeps changing

ShowProgress = Callable[[SyncProgress], None]


class Synced(NamedTuple):
    changed: bool
    complete: bool  # every change has been read, so what is missing really is
    unread: frozenset[str]  # but for these folders, which the server would not show


@dataclass
class _Run:
    now: float
    deadline: float  # on the monotonic clock
    changed: bool = False
    look_again: bool = False  # the last survey is already out of date
    unread: set[str] = field(default_factory=set)
    listing: dict[str, Listing] = field(default_factory=dict)
    read: set[int] = field(default_factory=set)  # the folders whose contents have changed
    total: int = 0  # messages on the server
    done: int | None = None  # of those; counted only once progress is shown

    def result(self, *, complete: bool) -> Synced:
        return Synced(self.changed, complete, frozenset(self.unread))


class Sync:
    def __init__(self, server: Server, store: Store, config: Config, show_progress: ShowProgress) -> None:
        self._server, self._store, self._show_progress = server, store, show_progress
        self._roles, self._layout = Roles(server, store, config), config.settings.layout
        self._mode = config.settings.mode
        self.allowance = Allowance(server, store)
        self._arrivals = Arrivals(store, folders_are_labels=server.quirks.folders_are_labels)
        self._doubtful_flags: set[int] = set()  # folders

    def distrust_flags(self) -> None:
        """Without CONDSTORE, a folder's status hides most changes of flags."""
        self._doubtful_flags |= {folder.id for folder in self._store.folders.all()}

    def run(self, now: float) -> Synced:
        run = _Run(now, deadline=time.monotonic() + SLICE_SECONDS)
        self.allowance.withdraw_warning_if_renewed(now)
        for survey in range(MAX_SURVEYS):
            due = self._survey(run, is_first=survey == 0)
            has_read_all = all(self._read_unless_refused(run, folder, due[folder]) for folder in by_urgency(due))
            self._review_roles(run)
            if not has_read_all:
                self._note_behind(run)
                return run.result(complete=False)
            if not run.look_again:
                run.changed |= self._arrivals.settle(now)
                self._note_caught_up(run)
                return run.result(complete=True)
        run.changed = True
        return run.result(complete=False)

    def cards_or_inbox_changed(self) -> bool:
        """A quick look, without listing every folder."""
        folders = self._store.folders.all().having(Role.ATHENA, Role.WATCHED)
        status = self._server.glance([folder.path for folder in folders])
        return any(status.get(folder.path) != folder.status or self._hides_a_star(folder) for folder in folders)

    def _hides_a_star(self, folder: Folder) -> bool:
        """A star changes no count, so without a modseq the cards' flags have to be read."""
        if folder.role is not Role.ATHENA or folder.status.modseq or not folder.status.messages:
            return False
        try:
            return self._server.scan(folder.path).marks != self._store.places.marks_in(folder.id)
        except Refused:
            return True

    def _survey(self, run: _Run, *, is_first: bool) -> dict[Folder, Status]:
        """Lists the folders, and returns those that need a look inside, with their new status."""
        run.listing = listing = self._server.survey()
        run.changed |= self._follow(run, self._roles.of(listing))
        folders = [folder for folder in self._store.folders.all() if folder.role is not Role.VIRTUAL]
        shown = {folder: status for folder in folders if (status := listing[folder.path].status)}
        run.unread = {folder.path for folder in folders if folder not in shown}
        run.total = sum(status.messages for folder, status in shown.items() if folder.role is not Role.ATHENA)
        run.look_again = False
        refused = {cause.folder for cause in self._store.warnings.causes(Topic.FOLDER_UNREADABLE)}
        return {
            folder: status
            for folder, status in shown.items()
            if self._may_have_changed(folder, status, routinely=is_first) or (is_first and folder.id in refused)
        }

    def _review_roles(self, run: _Run) -> None:
        """Before anything is learned from a folder, or taken out of it."""
        roles = self._roles.reviewed(run.listing, run.read)
        run.read = set()
        if roles and self._follow(run, roles):
            run.changed = run.look_again = True

    def _follow(self, run: _Run, roles: dict[str, Role]) -> bool:
        changed = follow(run.listing, roles, self._server, self._store, run.now)
        enclosed = [path for path, role in roles.items() if role is Role.ENCLOSED]
        self._store.warnings.update(Topic.ENCLOSED, ownership.warning(enclosed, self._layout), applies=bool(enclosed))
        return changed

    def _may_have_changed(self, folder: Folder, status: Status, *, routinely: bool) -> bool:
        flags_matter_at_once = folder.role is Role.ATHENA or folder.role in UNSORTED
        if self._server.quirks.shares_modseq and not flags_matter_at_once:
            status = status._replace(modseq=folder.status.modseq)
        if status != folder.status:
            return True
        if status.modseq or not status.messages:  # then the status tells all
            return False
        is_cheap = folder.role is Role.ATHENA or status.messages <= SMALL_FOLDER
        return folder.id in self._doubtful_flags or (routinely and flags_matter_at_once and is_cheap)

    def _read_unless_refused(self, run: _Run, folder: Folder, status: Status) -> bool:
        """False if it ran out of time or of the day's allowance."""
        cause = Cause(Topic.FOLDER_UNREADABLE, folder.id)
        try:
            finished = self._read(run, folder, status)
        except Refused as refusal:
            run.unread.add(folder.path)
            if folder.role is not Role.SHARED:  # it is often shared only to be listed or posted to
                self._store.warnings.show(cause, f"Cannot read {folder.path}: {refusal} It is skipped for now.")
            return True
        self._store.warnings.withdraw(cause)
        return finished

    def _read(self, run: _Run, folder: Folder, status: Status) -> bool:
        self._doubtful_flags.discard(folder.id)
        compared = compare(self._server, self._store, folder, status, self._mode, run.now)
        if status != folder.status:
            run.read.add(folder.id)
        self._arrivals.note_departures(folder, compared.departed)
        run.changed |= compared.changed
        run.look_again |= compared.lost_some
        if compared.to_download and not self._download(run, compared):
            return False
        if status != folder.status:
            self._store.folders.set_status(folder.id, status)
        return True

    def _download(self, run: _Run, compared: Compared) -> bool:
        folder, remaining = compared.folder, len(compared.to_download)
        if not self._may_download(run, folder):
            return False
        for found in Downloader(self._server, self._store, self._arrivals, folder, run.now).run(compared.to_download):
            run.changed = True
            remaining -= len(found)
            messages = [one.message for one in found if one.message]
            if folder.role in UNSORTED:  # what the owner has moved out and back stays
                self._store.hold(list(compared.departed.intersection(messages)))
            if not self._server.can("CONDSTORE"):
                self._distrust_other_copies(run, messages, folder)
            if folder.role is not Role.ATHENA:
                self._count_progress(run, len(found), more_to_come=remaining > 0)
            if remaining and not self._may_download(run, folder):
                return False
        return True

    def _may_download(self, run: _Run, folder: Folder) -> bool:
        """Cards are always read. So is new mail, whatever is left of the allowance."""
        if folder.role is Role.ATHENA:
            return True
        is_new_mail = folder.role is Role.WATCHED and self._store.notes.get(FIRST_SYNC_DONE)
        if self.allowance.is_spent(run.now) and not is_new_mail:
            return False
        return time.monotonic() < run.deadline or not run.changed  # every run gets somewhere

    def _distrust_other_copies(self, run: _Run, messages: list[int], folder: Folder) -> None:
        """A client may have copied them here and only marked the originals as deleted."""
        copies = (place for places in self._store.places.of(messages).values() for place in places)
        if other_folders := {place.folder for place in copies} - {folder.id}:
            self._doubtful_flags |= other_folders
            run.look_again = True

    def _count_progress(self, run: _Run, saved: int, *, more_to_come: bool) -> None:
        """A few arrivals are not worth showing."""
        if run.done is not None:
            run.done += saved
        elif more_to_come or not self._store.notes.get(FIRST_SYNC_DONE):
            run.done = self._store.places.count()
        else:
            return
        self._show_progress(SyncProgress(run.done, run.total))

    def _note_behind(self, run: _Run) -> None:
        """Cards add to the total in All Mail, so a status card that followed the total would never settle."""
        done, noted = self._store.places.count(), self._store.notes.get(SYNC_PROGRESS)
        if noted is None or noted.done != done:
            self._store.notes.set(SYNC_PROGRESS, SyncProgress(done, run.total))

    def _note_caught_up(self, run: _Run) -> None:
        self._store.notes.set(SYNC_PROGRESS, None)
        if INBOX not in run.unread:
            self._store.notes.set(FIRST_SYNC_DONE, value=True)
