"""Each way in which a message has arrived."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from athenad.domain.moves.deliveries import Delivery
from athenad.store.database import IN, Writable


class DeliveryTable(Writable):
    def add(self, by_message: Iterable[tuple[int, Delivery]]) -> None:
        rows = ((message, *delivery) for message, delivery in by_message)
        self._db.each("INSERT OR IGNORE INTO deliveries (message, route, at) VALUES (?,?,?)", rows)

    def of(self, messages: Collection[int]) -> dict[int, list[Delivery]]:
        found = defaultdict(list)
        for message, *rest in self._read.rows(
            f"SELECT message, route, at FROM deliveries WHERE message {IN}", messages
        ):
            found[message].append(Delivery(*rest))
        return found

    def drop_orphans(self) -> None:
        self._db.run("DELETE FROM deliveries WHERE message NOT IN (SELECT message FROM features)")
