"""The owner's moves that have not been heard yet."""

from collections.abc import Collection, Sequence

from athenad.domain.rules.owner_moves import Deed
from athenad.store.database import IN, Table, Writable


class DeedReader(Table):
    def all(self) -> list[Deed]:
        """Oldest first."""
        return [Deed(*row) for row in self._read.rows("SELECT id, message, source, target, at FROM deeds ORDER BY id")]


class DeedTable(DeedReader, Writable):
    def add(self, messages: Collection[int], source: int, target: int) -> None:
        rows = ((message, source, target) for message in messages)
        self._db.each("INSERT INTO deeds (message, source, target) VALUES (?,?,?)", rows)

    def add_moved(self, messages: Sequence[int], target: int) -> None:
        """Those of them that were last seen elsewhere."""
        self._db.run(
            f"""INSERT INTO deeds (message, source, target)
            SELECT id, last_folder, ? FROM messages WHERE last_folder != ? AND id {IN} ORDER BY date""",
            target,
            target,
            messages,
        )

    def add_confirmed(self, messages: Sequence[int]) -> None:
        sql = (
            f"INSERT INTO deeds (message, source, target) SELECT id, guess, guess FROM messages WHERE guess AND id {IN}"
        )
        self._db.run(sql, messages)

    def remove(self, deeds: Sequence[int]) -> None:
        self._db.run(f"DELETE FROM deeds WHERE id {IN}", deeds)
