"""Small named values that have no declared type yet."""

import json
from collections.abc import Mapping
from typing import Any

from athenad.store.database import Database


class Bag:
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, key: str, default: Any = None) -> Any:
        value = self._db.read.value("SELECT value FROM notes WHERE key = ?", key)
        return default if value is None else json.loads(value)

    def under(self, prefix: str) -> dict[str, Any]:
        """The notes named `prefix:rest`, by the rest."""
        rows = self._db.read.rows("SELECT key, value FROM notes WHERE key > ? AND key < ?", f"{prefix}:", f"{prefix};")
        return {key[len(prefix) + 1 :]: json.loads(value) for key, value in rows}

    def update(self, notes: Mapping[str, Any]) -> None:
        with self._db.transaction():
            self._db.each("DELETE FROM notes WHERE key = ?", [(k,) for k, value in notes.items() if value is None])
            rows = [(key, json.dumps(value)) for key, value in notes.items() if value is not None]
            self._db.each("INSERT OR REPLACE INTO notes VALUES (?, ?)", rows)

    def set(self, key: str, value: Any) -> None:
        if self.get(key) != value:
            self.update({key: value})
