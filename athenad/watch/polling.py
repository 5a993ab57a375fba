"""Asks the server whether anything has changed since the last sync, a few commands at a time."""

import time
from collections.abc import Mapping

from athenad.domain.cards.layout import Layout
from athenad.domain.errors import Refused
from athenad.domain.folders import INBOX, Role, Status, is_under
from athenad.imap.server import ScanRequest, Server
from athenad.store.store import Store
from athenad.sync.account import ANYWHERE, News, Sync
from athenad.watch import rota
from athenad.watch.rota import Look, LookKind

COMMANDS_A_ROUND = 8
SURVEY_SECONDS = 20  # where that is one command
STIRRED_SECONDS = 120


class Poller:
    def __init__(self, server: Server, store: Store, sync: Sync, layout: Layout) -> None:
        self._server, self._store, self._sync, self._layout = server, store, sync, layout
        # All on the monotonic clock.
        self._surveyed_at = 0.0
        self._looked_at: dict[Look, float] = {}
        self._stirred_at: dict[str, float] = {}
        self._earlier_status: dict[str, Status] = {}

    @property
    def seconds_since_survey(self) -> float:
        return time.monotonic() - max(self._surveyed_at, self._sync.surveyed_at)

    def survey(self) -> News:
        listing, self._surveyed_at = self._server.survey(), time.monotonic()
        if listing.keys() != self._sync.listing.keys():
            return ANYWHERE
        return self._among({path: listed.status for path, listed in listing.items()})

    def round(self) -> News:
        if not (self._server.can("LIST-STATUS") and self._server.can("CONDSTORE")):
            return self._take_turns()
        if self.seconds_since_survey >= SURVEY_SECONDS:
            return self.survey()
        inbox = {} if self._server.can("IDLE") else self._server.glance([INBOX])
        return self._under_root() or self._among(inbox)

    def _take_turns(self) -> News:
        now = time.monotonic()
        weights = rota.weights(
            self._store.folders.all(), self._layout, stirred=self._stirred(now), can_idle=self._server.can("IDLE")
        )
        waited = {look: now - max(self._looked_at.get(look, 0), self._sync.surveyed_at) for look in weights}
        chosen = rota.choose(weights, waited, commands=COMMANDS_A_ROUND)
        self._looked_at = {look: now if look in chosen else now - waited[look] for look in weights}
        paths = {kind: [look.path for look in chosen if look.kind is kind] for kind in LookKind}
        if paths[LookKind.NAMES] and (news := self._under_root()):
            return news
        status = self._server.glance(paths[LookKind.STATUS])
        news = self._among({path: status.get(path) for path in paths[LookKind.STATUS]})
        return news or News(self._reflagged(paths[LookKind.FLAGS]))

    def _under_root(self) -> News:
        root = self._layout.root
        listed = {path: one for path, one in self._server.folders_from(root).items() if is_under(path, root)}
        if listed.keys() != {path for path in self._sync.listing if is_under(path, root)}:
            return ANYWHERE
        return self._among({path: status for path, status in listed.items() if status})

    def _reflagged(self, paths: list[str]) -> frozenset[str]:
        """A folder that the sync could not read either is no news."""
        folders, changed = self._store.folders.all(), set()
        for path, scan in zip(paths, self._server.scan_all([ScanRequest(path) for path in paths]), strict=True):
            if isinstance(scan, Refused) or scan.marks != self._store.places.marks_in(folders.by_path[path].id):
                changed.add(path)
        return frozenset(changed - self._sync.unsettled)

    def _among(self, status: Mapping[str, Status | None]) -> News:
        listing, folders = self._sync.listing, self._store.folders.all().by_path
        changed = (path for path, now in status.items() if path not in listing or now != listing[path].status)
        return News(
            frozenset(path for path in changed if path not in folders or folders[path].role is not Role.VIRTUAL)
        )

    def _stirred(self, now: float) -> set[str]:
        status = {folder.path: folder.status for folder in self._store.folders.all().having(Role.ATHENA)}
        if self._earlier_status:
            self._stirred_at |= {path: now for path in status if status[path] != self._earlier_status.get(path)}
        self._earlier_status = status
        self._stirred_at = {path: at for path, at in self._stirred_at.items() if now - at < STIRRED_SECONDS}
        return set(self._stirred_at)
