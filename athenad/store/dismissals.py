"""The keys of cards that are never to come back."""

from collections.abc import Mapping

from athenad.domain.plan import Dismissal
from athenad.store.database import Table, Writable


class DismissalReader(Table):
    def all(self) -> frozenset[str]:
        return frozenset(self._read.column("SELECT key FROM dismissals"))


class DismissalTable(DismissalReader, Writable):
    def update(self, by_key: Mapping[str, Dismissal | None]) -> None:
        """None takes one back."""
        added = [(key, one.message, one.folder) for key, one in by_key.items() if one is not None]
        self._db.each("INSERT OR IGNORE INTO dismissals (key, message, folder) VALUES (?,?,?)", added)
        self._db.each("DELETE FROM dismissals WHERE key = ?", [(key,) for key, one in by_key.items() if one is None])

    def drop_orphans(self) -> None:
        self._db.run("DELETE FROM dismissals WHERE message NOT NULL AND message NOT IN (SELECT id FROM messages)")
        self._db.run("DELETE FROM dismissals WHERE folder NOT NULL AND folder NOT IN (SELECT id FROM folders)")
