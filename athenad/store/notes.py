"""Small named values, and the cards that were dismissed for good."""

import json
import logging
from collections.abc import Mapping
from typing import Any

from athenad.store.database import Database

log = logging.getLogger(__name__)


class Notes:
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, key: str, default: Any = None) -> Any:
        value = self._db.value("SELECT value FROM notes WHERE key = ?", key)
        return default if value is None else json.loads(value)

    def under(self, prefix: str) -> dict[str, Any]:
        """The notes named `prefix:rest`, by the rest."""
        rows = self._db.rows("SELECT key, value FROM notes WHERE key > ? AND key < ?", f"{prefix}:", f"{prefix};")
        return {key[len(prefix) + 1 :]: json.loads(value) for key, value in rows}

    def update(self, notes: Mapping[str, Any]) -> None:
        with self._db.transaction():
            self._db.each("DELETE FROM notes WHERE key = ?", [(k,) for k, value in notes.items() if value is None])
            rows = [(key, json.dumps(value)) for key, value in notes.items() if value is not None]
            self._db.each("INSERT OR REPLACE INTO notes VALUES (?, ?)", rows)

    def set(self, key: str, value: Any) -> None:
        if self.get(key) != value:
            self.update({key: value})

    def warn(self, topic: str, text: str | None) -> None:
        """Shows a warning on the status card until it is set to None, and logs it once."""
        if text and text != self.get(f"warning:{topic}"):
            log.warning("%s", text)
        self.set(f"warning:{topic}", text)

    def dismissed(self) -> frozenset[str]:
        return frozenset(self._db.column("SELECT key FROM dismissals"))

    def dismiss(self, keys: Mapping[str, bool]) -> None:
        self._db.each("INSERT OR IGNORE INTO dismissals VALUES (?)", [(key,) for key in keys if keys[key]])
        self._db.each("DELETE FROM dismissals WHERE key = ?", [(key,) for key in keys if not keys[key]])
