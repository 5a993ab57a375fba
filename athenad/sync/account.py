"""Finds which folders changed, and has them read."""

import time
from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

from athenad.config.schema import Config
from athenad.domain.folders import INBOX, SMALL_FOLDER, UNSORTED, Folder, Role, Status, ownership
from athenad.domain.shared_notes import FIRST_SYNC_DONE, SYNC_PROGRESS, ShowProgress, SyncProgress
from athenad.domain.warnings import WarningKind
from athenad.imap.server import Footprint, Listing, Server
from athenad.store.store import Store
from athenad.sync.arrivals import CLIENTS_MOVE_SECONDS
from athenad.sync.changed_folders import UNAVAILABLE_SINCE, ChangedFolders, Run
from athenad.sync.folders import follow
from athenad.sync.pacing import SILENCES, Slice, growing_patience
from athenad.sync.roles import Roles
from athenad.sync.second_core import Parser

MAX_LOOKS = 4  # in one run, of a mailbox that keeps changing
MAX_GLANCED = 20  # folders; for more, all are surveyed


@dataclass(frozen=True)
class News:
    """Where others may have changed something."""

    paths: frozenset[str] = frozenset()
    is_anywhere: bool = False

    def __bool__(self) -> bool:
        return self.is_anywhere or bool(self.paths)


ANYWHERE = News(is_anywhere=True)


class Synced(NamedTuple):
    changed: bool
    complete: bool  # whatever has left a folder has been looked for in all, so what is missing really is
    unread: frozenset[str]  # but for these folders, which the server would not show
    awaits_a_folder: bool = False  # one of those will probably be back soon


class Sync:
    def __init__(self, server: Server, store: Store, config: Config, show_progress: ShowProgress) -> None:
        self._server, self._store = server, store
        self._roles, self._layout = Roles(server, store, config), config.settings.layout
        self._folders = ChangedFolders(server, store, config.settings, show_progress)
        self.allowance = self._folders.allowance
        self.listing: dict[str, Listing] = {}  # as it was last seen
        self.surveyed_at = 0.0  # on the monotonic clock
        self._last_run: Run | None = None
        self._needs_survey = True

    def distrust_flags(self) -> None:
        """Without a modseq of its own, a folder's status hides most changes of flags."""
        self._folders.doubtful_flags |= {folder.id for folder in self._store.folders.all()}
        self._needs_survey = True

    @property
    def unsettled(self) -> set[str]:
        """The folders of which the store is known to lack something."""
        unread = self._last_run.unread if self._last_run else set()
        return unread | self._folders.behind

    @property
    def has_outdated_roles(self) -> bool:
        return self._roles.are_outdated

    def retries(self, now: float) -> list[float]:
        """When a sync is due although nothing has changed."""
        doubts = [now + CLIENTS_MOVE_SECONDS] if self._folders.arrivals.has_doubts else []
        return doubts + self._folders.refusals.ends(now)

    def run(self, now: float, news: News = ANYWHERE) -> Synced:
        """Looks where the `news` or our own changes are. Once it finds that mail has moved, it looks everywhere."""
        footprint, self._server.footprint = self._server.footprint, Footprint()
        suspected = self._suspected(news, footprint, now)
        self._needs_survey = True  # unless this run is complete
        self.allowance.withdraw_warning_if_renewed(now)
        with closing(Parser()) as parser, growing_patience(self._server.wire, self._store):
            run = Run(now, Slice(after=self._last_run.slice if self._last_run else None), parser, footprint.removed)
            complete = self._catch_up(run, suspected)
        self._last_run, self._needs_survey = run, not complete
        return Synced(run.changed, complete, frozenset(run.unread), self._folders.awaits_one(now))

    def _suspected(self, news: News, footprint: Footprint, now: float) -> frozenset[str] | None:
        """The few folders that are worth a look. None if that is all of them."""
        paths, refusals = news.paths | footprint.paths, self._folders.refusals
        unread = self._last_run.unread if self._last_run else set()
        needs_all = (
            self._needs_survey
            or news.is_anywhere
            or self.has_outdated_roles
            or footprint.has_changed_folders
            or self._folders.arrivals.has_doubts
            or self._server.quirks.folders_are_labels  # then every change is also one in All Mail
            or any(refusals.refusals(path) and not refusals.delays(path, now) for path in unread)
        )
        return None if needs_all or len(paths) > MAX_GLANCED else paths

    def _catch_up(self, run: Run, suspected: Collection[str] | None) -> bool:
        for look in range(MAX_LOOKS):
            due = self._glance(run, suspected) if suspected is not None and not look else None
            run.sees_every_folder, run.look_again = due is None, False
            has_read_all = self._folders.read(run, self._survey(run, is_first=not look) if due is None else due)
            if has_read_all and not run.look_again:
                self._folders.ask_again_for_withheld(run)
            self._review_roles(run)
            if not has_read_all:
                self._note_behind(run)
                return False
            if not run.look_again:
                run.changed |= self._folders.arrivals.settle(run.now)
                self._note_caught_up(run)
                return True
        run.changed = True
        return False

    def _glance(self, run: Run, paths: Collection[str]) -> dict[Folder, Status] | None:
        """As a survey of just these. None if one is not as a survey left it."""
        known = self._store.folders.all().by_path
        if self._last_run is None or any(path not in known or path not in self.listing for path in paths):
            return None
        folders = [known[path] for path in paths if known[path].role is not Role.VIRTUAL]
        status = self._server.glance([folder.path for folder in folders])
        if not all(folder.path in status and _is_trusted(folder) for folder in folders):
            return None
        self.listing |= {path: self.listing[path]._replace(status=one) for path, one in status.items()}
        run.unread, run.total = set(self._last_run.unread), self._last_run.total
        return {f: status[f.path] for f in folders if self._may_have_changed(f, status[f.path], routinely=True)}

    def _survey(self, run: Run, *, is_first: bool) -> dict[Folder, Status]:
        """Lists the folders, and returns those that need a look inside, with their new status."""
        self.listing = listing = self._server.survey()
        self.surveyed_at = time.monotonic()
        run.changed |= self._follow(run, self._roles.of(listing))
        folders = [folder for folder in self._store.folders.all() if folder.role is not Role.VIRTUAL]
        shown = {folder: status for folder in folders if (status := listing[folder.path].status)}
        run.unread = {folder.path for folder in folders if folder not in shown}
        for folder in folders:
            if (refusal := listing[folder.path].refusal) and refusal.is_temporary:
                self._folders.skip(run, folder, refusal)
        run.total = sum(status.messages for folder, status in shown.items() if folder.role is not Role.ATHENA)
        self._folders.doubtful_flags -= {f.id for f, status in shown.items() if status.modseq and status == f.status}
        refused = {cause.folder for cause in self._store.warnings.causes(WarningKind.FOLDER_UNREADABLE)}
        refused |= self._store.notes.all(UNAVAILABLE_SINCE).keys()
        return {
            folder: status
            for folder, status in shown.items()
            if self._may_have_changed(folder, status, routinely=is_first) or folder.id in refused
        }

    def _review_roles(self, run: Run) -> None:
        """Before anything is learned from a folder, or taken out of it."""
        roles = self._roles.reviewed(self.listing, run.read)
        run.read = set()
        if roles and self._follow(run, roles):
            run.changed = run.look_again = True

    def _follow(self, run: Run, roles: dict[str, Role]) -> bool:
        changed = follow(self.listing, roles, self._server, self._store, run.now)
        enclosed = [path for path, role in roles.items() if role is Role.ENCLOSED]
        self._store.warnings.update(
            WarningKind.ENCLOSED, ownership.warning(enclosed, self._layout), applies=bool(enclosed)
        )
        return changed

    def _may_have_changed(self, folder: Folder, status: Status, *, routinely: bool) -> bool:
        flags_matter_at_once = folder.role is Role.ATHENA or folder.role in UNSORTED
        quirks = self._server.quirks
        # Where folders are labels, mail that is marked as deleted leaves at once, and All Mail is slow to list.
        is_doubted = folder.id in self._folders.doubtful_flags and not quirks.folders_are_labels
        if quirks.shares_modseq and not (flags_matter_at_once or is_doubted):
            status = status._replace(modseq=folder.status.modseq)
        if status != folder.status:
            return True
        if status.modseq or not status.messages:  # then the status tells all
            return False
        is_cheap = folder.role is Role.ATHENA or status.messages <= SMALL_FOLDER
        return folder.id in self._folders.doubtful_flags or (routinely and flags_matter_at_once and is_cheap)

    def _note_behind(self, run: Run) -> None:
        """Cards add to the total in All Mail, so a status card that followed the total would never settle."""
        done, noted = self._store.places.count(), self._store.notes.get(SYNC_PROGRESS)
        if noted is None or noted.done != done:
            self._store.notes.set(SYNC_PROGRESS, SyncProgress(done, run.total))

    def _note_caught_up(self, run: Run) -> None:
        """Mail that was judged without one of the folders could be filed wrongly, and with certainty."""
        self._store.notes.set(SYNC_PROGRESS, None)
        self._store.notes.set(SILENCES, None)
        if INBOX not in run.unread and not self._folders.awaits_one(run.now):
            self._store.notes.set(FIRST_SYNC_DONE, value=True)


def _is_trusted(folder: Folder) -> bool:
    """The store gives an impossible status to a folder in which something unexplained has happened."""
    return folder.has_been_read and folder.status.messages >= 0
