"""Keeps a connection on which the server tells of every change, and notices when it no longer does."""

import logging
import time
from collections.abc import Collection, Mapping

from athenad.config.schema import Account
from athenad.domain.errors import AthenaError
from athenad.domain.folders import Status
from athenad.imap.news import NEEDED_TO_NOTIFY, Notifier
from athenad.imap.server import Listing, Server
from athenad.imap.wire import StillAlive
from athenad.sync.account import ANYWHERE, News

log = logging.getLogger(__name__)

NOTICE_SECONDS = 5  # a notice that takes longer is not coming
RETRY_SECONDS = (0, 60, 600, 3600)  # after each connection in a row that was of no use


class NotifyConnection:
    """Its failures are never the daemon's, which polls meanwhile. Times are on the monotonic clock."""

    def __init__(self, server: Server, account: Account, still_alive: StillAlive) -> None:
        self._account, self._still_alive = account, still_alive
        self._is_possible = all(map(server.can, NEEDED_TO_NOTIFY))
        self._notifier: Notifier | None = None
        self._failures = 0
        self._retry_at = 0.0
        self._expected: set[str] = set()  # the folders whose last change has not been told of yet
        self._told: dict[str, int] = {}  # the highest modseq, by path
        self.notice_due_at: float | None = None

    @property
    def sockets(self) -> list[int]:
        """Empty unless it is listening."""
        return [self._notifier.fileno()] if self._notifier else []

    def start_if_due(self) -> bool:
        """If it did, whatever happened before has still to be looked for."""
        if self._notifier or not self._is_possible or time.monotonic() < self._retry_at:
            return False
        try:
            self._notifier = Notifier(self._account, self._still_alive)
        except AthenaError as error:
            self._give_up(str(error))
        return self._notifier is not None

    def close(self) -> None:
        if self._notifier:
            self._notifier.close()
        self._notifier = self.notice_due_at = None
        self._expected, self._told = set(), {}

    def expect_notices(self, paths: Collection[str]) -> None:
        """These are known to have changed."""
        if self._notifier and paths:
            self._expected.update(paths)
            self.notice_due_at = time.monotonic() + NOTICE_SECONDS

    def check(self, listing: Mapping[str, Listing]) -> None:
        """Once the listing is up to date. Dovecot goes deaf in the middle of a burst if it rotates a log."""
        modseqs = {path: status.modseq for path, listed in listing.items() if (status := listed.status)}
        self._expected = {path for path in self._expected if self._told.get(path, 0) < modseqs.get(path, 0)}
        if not self._expected:
            self.notice_due_at = None
        elif self.notice_due_at is not None and time.monotonic() >= self.notice_due_at:
            self._give_up("It has missed a change.")

    def keep_alive(self) -> None:
        try:
            if self._notifier:
                self._notifier.keep_alive()
        except AthenaError as error:
            self._give_up(str(error))

    def news(self, listing: Mapping[str, Listing]) -> News:
        """What it has heard that the `listing` does not show yet. It does not wait."""
        try:
            notices = self._notifier.take() if self._notifier else None
        except AthenaError as error:
            self._give_up(str(error))
            return ANYWHERE
        if notices is None:
            return News()
        self._failures = 0
        self._told |= {path: told.modseq for path, told in notices.status.items() if told.modseq}
        unknown = (path for path, told in notices.status.items() if not _is_known(told, listing.get(path)))
        return News(frozenset(unknown), is_anywhere=notices.folders_changed)

    def _give_up(self, why: str) -> None:
        self.close()
        seconds = RETRY_SECONDS[min(self._failures, len(RETRY_SECONDS) - 1)]
        self._failures, self._retry_at = self._failures + 1, time.monotonic() + seconds
        if seconds:
            log.info("The server's notices do not work, so it is polled for the next %d s. %s", seconds, why)


def _is_known(told: Status, listed: Listing | None) -> bool:
    """As the echo of our own changes is. A notice gives only some of a status."""
    known = listed.status if listed else None
    if known is None or told.uidvalidity not in (0, known.uidvalidity):
        return False
    return 0 < told.modseq <= known.modseq and told.uidnext <= known.uidnext
