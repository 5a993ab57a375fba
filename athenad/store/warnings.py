"""The warnings on the status card."""

import logging
from collections.abc import Collection

from athenad.domain.warnings import Cause, WarningKind
from athenad.store.database import Table, Writable

log = logging.getLogger(__name__)


class WarningReader(Table):
    def all(self) -> dict[Cause, str]:
        rows = self._read.rows("SELECT kind, folder, path, text FROM warnings ORDER BY kind, folder, path")
        return {Cause(WarningKind(kind), folder or None, path): text for kind, folder, path, text in rows}

    def causes(self, kind: WarningKind) -> set[Cause]:
        return {cause for cause in self.all() if cause.kind is kind}


class WarningTable(WarningReader, Writable):
    def show(self, cause: Cause, text: str, *, logged: bool = True) -> None:
        """It is logged only when it is new."""
        if self.all().get(cause) != text:
            sql = "INSERT OR REPLACE INTO warnings (kind, folder, path, text) VALUES (?, ifnull(?, 0), ?, ?)"
            self._db.run(sql, *cause, text)
            if logged:
                log.warning("%s", text)

    def update(self, kind: WarningKind, text: str, *, applies: bool) -> None:
        if applies:
            self.show(Cause(kind), text)
        else:
            self.clear(kind)

    def withdraw(self, cause: Cause) -> None:
        if cause in self.all():
            self._db.run("DELETE FROM warnings WHERE kind = ? AND folder = ifnull(?, 0) AND path = ?", *cause)

    def clear(self, kind: WarningKind, *, keeping: Collection[Cause] = ()) -> None:
        """Whoever warns names the causes that are left, so that no warning waits for one success to remove it."""
        for cause in self.causes(kind).difference(keeping):
            self.withdraw(cause)

    def drop_of_folder(self, folder: int) -> None:
        self._db.run("DELETE FROM warnings WHERE folder = ?", folder)
