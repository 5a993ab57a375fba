"""Reads the folders that have changed, for a slice of time. The next slice goes on without listing them again."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from athenad.domain.backoff import Backoff
from athenad.domain.clock import has_passed
from athenad.domain.errors import Refused
from athenad.domain.folders import UNSORTED, Folder, Role, Status
from athenad.domain.mail import DAY
from athenad.domain.notes import Notes, Owner
from athenad.domain.settings import CHOSEN, Settings
from athenad.domain.shared_notes import FIRST_SYNC_DONE, ShowProgress, SyncProgress
from athenad.domain.warnings import Cause, WarningKind
from athenad.imap.server import Server
from athenad.store.store import Store
from athenad.sync.allowance import Allowance
from athenad.sync.arrivals import Arrivals
from athenad.sync.contents import Compared, compare_all
from athenad.sync.download import Downloader
from athenad.sync.fetching import NOT_GIVEN, Wanted
from athenad.sync.folders import in_groups
from athenad.sync.pacing import Slice
from athenad.sync.placing import Saved
from athenad.sync.second_core import Parser

AWAITED_SECONDS = 300
LISTING_SHARE = 0.1  # of the time, at most, goes on listing a folder again while it is being downloaded
_WITHHELD = ""  # among the paths that are backed off from: the messages that the server would not give

UNAVAILABLE_SINCE = Notes[int, float]("unavailable since", float, Owner.FOLDER)


@dataclass
class Run:
    """One sync."""

    now: float
    slice: Slice
    parser: Parser
    removed_by_us: set[tuple[str, int]]  # paths and UIDs
    sees_every_folder: bool = True
    changed: bool = False
    look_again: bool = False  # the last look is already out of date, or was too narrow
    unread: set[str] = field(default_factory=set)
    read: set[int] = field(default_factory=set)  # the folders whose contents have changed
    total: int = 0  # messages on the server
    done: int | None = None  # of those; counted only once progress is shown


@dataclass
class _Backlog:
    """A folder that has been listed."""

    wanted: Wanted
    status: Status  # at the time
    departed: set[int]
    may_list_at: float  # on the monotonic clock


class ChangedFolders:
    def __init__(self, server: Server, store: Store, configured: Settings, show_progress: ShowProgress) -> None:
        self._server, self._store, self._configured, self._show_progress = server, store, configured, show_progress
        self.allowance = Allowance(server, store)
        self.arrivals = Arrivals(store, folders_are_labels=server.quirks.folders_are_labels)
        self.doubtful_flags: set[int] = set()  # folders
        self.refusals = Backoff(longest=DAY)
        self._downloader = Downloader(server, store, self.arrivals, self._is_allowed)
        self._backlogs: dict[int, _Backlog] = {}  # by folder

    @property
    def behind(self) -> set[str]:
        return {backlog.wanted.folder.path for backlog in self._backlogs.values()}

    def awaits_one(self, now: float) -> bool:
        """Whether one has just been refused in words that promise it back."""
        moments = self._store.notes.all(UNAVAILABLE_SINCE).values()
        return any(not has_passed(AWAITED_SECONDS, since=moment, now=now) for moment in moments)

    def read(self, run: Run, due: Mapping[Folder, Status]) -> bool:
        """False if it ran out of time or of the day's allowance."""
        self._backlogs = {folder.id: self._backlogs[folder.id] for folder in due if folder.id in self._backlogs}
        for group in in_groups(due):
            self._list(run, {folder: due[folder] for folder in group if self._needs_listing(folder, due[folder])})
            listed = {folder: self._backlogs[folder.id] for folder in group if folder.id in self._backlogs}
            self._download(run, [backlog.wanted for backlog in listed.values()])
            for folder, backlog in listed.items():
                self._close_if_done(run, backlog, due[folder])
            if any(folder.id in self._backlogs for folder in group):
                return False
        return True

    def ask_again_for_withheld(self, run: Run) -> None:
        """Soon at first, since a refusal often passes, and then ever less often."""
        if not self.refusals.delays(_WITHHELD, run.now) and (withheld := self._withheld()):
            self._download(run, withheld)
        if self._withheld():
            self.refusals.start(_WITHHELD, run.now)
        else:
            self.refusals.end(_WITHHELD)

    def _withheld(self) -> list[Wanted]:
        folders, wanted = self._store.folders.all(), dict[int, Wanted]()
        for problem in sorted(self._store.places.problems()):
            if problem.text.startswith(NOT_GIVEN):
                wanted.setdefault(problem.folder, Wanted(folders.by_id[problem.folder], [])).uids.append(problem.uid)
        return list(wanted.values())

    def _needs_listing(self, folder: Folder, status: Status) -> bool:
        backlog = self._backlogs.get(folder.id)
        if backlog is None or backlog.wanted.folder != folder or backlog.status.uidvalidity != status.uidvalidity:
            return True
        return status != backlog.status and time.monotonic() >= backlog.may_list_at

    def _list(self, run: Run, due: Mapping[Folder, Status]) -> None:
        started, mode = time.monotonic(), self._configured.with_chosen(self._store.notes.all(CHOSEN)).mode
        results = list(compare_all(self._server, self._store, due, mode, run.now))
        may_list_at = started + (time.monotonic() - started) / LISTING_SHARE
        for folder, compared in results:
            self.doubtful_flags.discard(folder.id)
            earlier = self._backlogs.pop(folder.id, None)
            if isinstance(compared, Refused):
                self.skip(run, folder, compared)
                continue
            self.arrivals.note_departures(folder, compared.departed)
            run.changed |= compared.changed
            run.look_again |= _may_be_elsewhere(run, compared)
            departed = compared.departed | (earlier.departed if earlier else set())
            wanted = Wanted(compared.folder, compared.to_download)
            self._backlogs[folder.id] = _Backlog(wanted, due[folder], departed, may_list_at)

    def _close_if_done(self, run: Run, backlog: _Backlog, status: Status) -> None:
        folder = backlog.wanted.folder
        if backlog.status != folder.status:
            run.read.add(folder.id)
        if backlog.wanted.refusal:
            del self._backlogs[folder.id]
            self.skip(run, folder, backlog.wanted.refusal)
        elif not backlog.wanted.uids:
            del self._backlogs[folder.id]
            self._store.warnings.withdraw(Cause(WarningKind.FOLDER_UNREADABLE, folder.id))
            self._store.notes.set(UNAVAILABLE_SINCE.of(folder.id), None)
            self.refusals.end(folder.path)
            run.unread.discard(folder.path)
            run.look_again |= status != backlog.status
            if backlog.status != folder.status:
                self._store.folders.set_status(folder.id, backlog.status)

    def skip(self, run: Run, folder: Folder, refusal: Refused) -> None:
        run.unread.add(folder.path)
        self.refusals.start(folder.path, run.now)
        note = UNAVAILABLE_SINCE.of(folder.id)
        self._store.notes.set(note, (self._store.notes.get(note) or run.now) if refusal.is_temporary else None)
        if folder.role is not Role.SHARED:  # it is often shared only to be listed or posted to
            text = f"Cannot read {folder.path}: {refusal} It is skipped for now."
            self._store.warnings.show(Cause(WarningKind.FOLDER_UNREADABLE, folder.id), text)

    def _download(self, run: Run, wanted: Sequence[Wanted]) -> None:
        for saved in self._downloader.run(wanted, lambda folder: self._may_download(run, folder), run.parser, run.now):
            self._follow_up(run, saved)
            if saved.folder.role is not Role.ATHENA:
                self._count_progress(run, len(saved.found), more_to_come=any(one.uids for one in wanted))

    def _may_download(self, run: Run, folder: Folder) -> bool:
        """Cards are always read."""
        return folder.role is Role.ATHENA or (self._is_allowed(folder, run.now) and run.slice.has_time_left())

    def _is_allowed(self, folder: Folder, now: float) -> bool:
        """New mail and cards are read whatever is left of the allowance."""
        is_new_mail = folder.role is Role.WATCHED and bool(self._store.notes.get(FIRST_SYNC_DONE))
        return folder.role is Role.ATHENA or not self.allowance.is_spent(now) or is_new_mail

    def _follow_up(self, run: Run, saved: Saved) -> None:
        folder, messages = saved.folder, [one.message for one in saved.found if one.message]
        run.changed |= bool(saved.found)
        run.look_again |= saved.had_known_mail and not run.sees_every_folder
        backlog = self._backlogs.get(folder.id)  # none if they were only asked for again
        if backlog and any(one.problem and one.problem.startswith(NOT_GIVEN) for one in saved.found):
            self.refusals.end(_WITHHELD)  # it must not inherit the long wait of an older one
            self.refusals.start(_WITHHELD, run.now)
        if backlog and folder.role in UNSORTED:  # what the owner has moved out and back stays
            self._store.pin(list(backlog.departed.intersection(messages)))
        if saved.had_known_mail and not self._server.can("CONDSTORE"):
            self._distrust_other_copies(run, messages, folder)

    def _distrust_other_copies(self, run: Run, messages: list[int], folder: Folder) -> None:
        """A client may have copied them here and only marked the originals as deleted."""
        copies = (place for places in self._store.places.of(messages).values() for place in places)
        if other_folders := {place.folder for place in copies} - {folder.id}:
            self.doubtful_flags |= other_folders
            run.look_again = True

    def _count_progress(self, run: Run, saved: int, *, more_to_come: bool) -> None:
        """A few arrivals are not worth showing."""
        if run.done is not None:
            run.done += saved
        elif more_to_come or not self._store.notes.get(FIRST_SYNC_DONE):
            run.done = self._store.places.count()
        else:
            return
        self._show_progress(SyncProgress(run.done, run.total))


def _may_be_elsewhere(run: Run, compared: Compared) -> bool:
    """What has left a folder may be in one that looked unchanged a moment ago, or that was not looked at."""
    left = compared.gone if run.sees_every_folder else compared.gone | compared.marked_deleted
    return compared.was_made_anew or any((compared.folder.path, uid) not in run.removed_by_us for uid in left)
