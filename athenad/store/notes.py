"""The notes that domain/notes.py describes, as JSON that is checked against their types."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from athenad.domain.notes import K, Note, Notes, Owner, T
from athenad.store.database import IN, Table, Writable


class NoteReader(Table):
    def get(self, note: Note[T]) -> T | None:
        stored = self._read.value("SELECT value FROM notes WHERE kind = ? AND key = ?", note.kind, note.key)
        return None if stored is None else _adapter(note).validate_json(stored)

    def all(self, notes: Notes[K, T]) -> dict[K, T]:
        rows = self._read.rows("SELECT key, value FROM notes WHERE kind = ? ORDER BY key", notes.kind)
        return {key: _adapter(notes).validate_json(stored) for key, stored in rows}


class NoteTable(NoteReader, Writable):
    def set(self, note: Note[T], value: T | None) -> None:
        """None clears it. An idle daemon does not touch the disk, so the same value is not written again."""
        if self.get(note) != value:
            self.update({note: value})

    def update(self, values: Mapping[Note[Any], Any]) -> None:
        cleared = [(note.kind, note.key) for note, value in values.items() if value is None]
        written = [
            (note.kind, note.key, note.owner, _adapter(note).dump_json(value, warnings="error").decode())
            for note, value in values.items()
            if value is not None
        ]
        with self._db.transaction():
            self._db.each("DELETE FROM notes WHERE kind = ? AND key = ?", cleared)
            self._db.each("INSERT OR REPLACE INTO notes (kind, key, owner, value) VALUES (?,?,?,?)", written)

    def drop(self, owner: Owner, ids: list[int]) -> None:
        self._db.run(f"DELETE FROM notes WHERE owner = ? AND key {IN}", owner, ids)

    def drop_orphans(self) -> None:
        for owner, table in ((Owner.FOLDER, "folders"), (Owner.FOLDER_HISTORY, "folders"), (Owner.MESSAGE, "messages")):
            self._db.run(f"DELETE FROM notes WHERE owner = ? AND key NOT IN (SELECT id FROM {table})", owner)


def _adapter(declared: Note[T] | Notes[Any, T]) -> TypeAdapter[T]:
    return _adapter_of_type(declared.type)  # type: ignore[arg-type]  # mypy does not take a class for hashable


_adapter_of_type = cache(TypeAdapter)
