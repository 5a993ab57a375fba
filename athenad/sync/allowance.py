"""Keeps downloads within what a provider allows in a day."""

from dataclasses import dataclass

from athenad.domain.mail import DAY
from athenad.domain.notes import Note
from athenad.domain.warnings import Cause, WarningKind
from athenad.imap.server import Server
from athenad.store.store import Store


@dataclass(frozen=True)
class Downloaded:
    day: int  # since 1970, in UTC
    size: int


DOWNLOADED = Note("downloaded", Downloaded)


class Allowance:
    def __init__(self, server: Server, store: Store) -> None:
        self._server, self._store = server, store
        self._counted_bytes = 0  # of this connection

    def share_used(self, now: float) -> float:
        """Counts what has been read since the last call. Always 0 where there is no limit."""
        daily_bytes = self._server.quirks.daily_bytes
        if daily_bytes is None:
            return 0
        size = self._stored_size(now) + self._server.wire.bytes_read - self._counted_bytes
        self._counted_bytes = self._server.wire.bytes_read
        self._store.notes.set(DOWNLOADED, Downloaded(_day(now), size))
        return size / daily_bytes

    def is_spent(self, now: float) -> bool:
        """If so, the owner is told."""
        if self.share_used(now) <= 1:
            return False
        text = f"{self._server.quirks.provider}'s daily download allowance is used up. The sync goes on tomorrow."
        self._store.warnings.show(Cause(WarningKind.ALLOWANCE_SPENT), text)
        return True

    def withdraw_warning_if_renewed(self, now: float) -> None:
        daily_bytes = self._server.quirks.daily_bytes
        if daily_bytes is None or self._stored_size(now) <= daily_bytes:
            self._store.warnings.clear(WarningKind.ALLOWANCE_SPENT)

    def _stored_size(self, now: float) -> int:
        downloaded = self._store.notes.get(DOWNLOADED)
        return downloaded.size if downloaded and downloaded.day == _day(now) else 0


def _day(now: float) -> int:
    return int(now // DAY)
