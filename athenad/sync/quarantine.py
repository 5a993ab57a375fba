"""Some servers hang up on a damaged message. After a hang-up, its batch is fetched one message at a time."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from athenad.domain.errors import Disconnected
from athenad.domain.notes import Note
from athenad.imap.server import LARGEST_BATCH, FetchedBatch, Server
from athenad.store.store import Store

STRIKES_TO_GIVE_UP = 3


@dataclass(frozen=True)
class Quarantine:
    suspects: tuple[int, ...] = ()  # UIDs, in the order that they are tried
    strikes: int = 0  # how often the server hung up on the first of them alone

    def among(self, wanted: Collection[int]) -> "Quarantine":
        """Without the suspects that have been fetched or deleted since."""
        left = tuple(uid for uid in self.suspects if uid in wanted)
        return Quarantine(left, self.strikes if left[:1] == self.suspects[:1] else 0)

    @property
    def gives_up_on_first(self) -> bool:
        return self.strikes >= STRIKES_TO_GIVE_UP

    def past_first(self) -> "Quarantine":
        return Quarantine(self.suspects[1:])

    def hung_up_on(self, unfetched: Sequence[int]) -> "Quarantine":
        """That was the first suspect if there is one, and otherwise any of the next batch."""
        if self.suspects:
            return Quarantine(self.suspects, self.strikes + 1)
        return Quarantine(tuple(unfetched[:LARGEST_BATCH]))


def fetch_carefully(
    server: Server, store: Store, note: Note[Quarantine], uids: Sequence[int]
) -> Iterator[FetchedBatch]:
    """The start of each message in the open folder. The note carries the suspects over to the next connection."""
    quarantine = (store.notes.get(note) or Quarantine()).among(set(uids))
    suspects = set(quarantine.suspects)
    others, done = [uid for uid in uids if uid not in suspects], 0
    try:
        while quarantine.suspects:
            alone = quarantine.suspects[:1]
            yield FetchedBatch(alone, {} if quarantine.gives_up_on_first else server.starts(alone))
            quarantine = quarantine.past_first()
        for batch in server.starts_in_batches(others):
            done += len(batch.asked)
            yield batch
    except Disconnected:
        store.notes.set(note, quarantine.hung_up_on(others[done:]))
        raise
    store.notes.set(note, None)
