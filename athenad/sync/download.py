"""Takes new messages from the server to the store. Fetching, parsing and storing overlap."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from typing import NamedTuple

from athenad.domain.errors import Disconnected, Refused
from athenad.domain.folders import Folder
from athenad.domain.notes import Notes, Owner
from athenad.imap.server import Server
from athenad.store.places import Found
from athenad.store.store import Store
from athenad.sync.arrivals import Arrivals
from athenad.sync.fetching import Chunk, Fetcher, MayGoOn, Quarantine, Wanted
from athenad.sync.placing import Placer, Saved
from athenad.sync.second_core import Parser, Reads

QUARANTINES = Notes[int, Quarantine]("quarantine", Quarantine, Owner.FOLDER)
MAX_UNSAVED = 4  # chunks
IDS_AT_ONCE = 4096


class _Unsaved(NamedTuple):
    chunk: Chunk
    reads: Future[Reads]


class Downloader:
    def __init__(self, server: Server, store: Store, arrivals: Arrivals) -> None:
        self._server, self._store, self._arrivals = server, store, arrivals
        self._fetcher = Fetcher(server, store, QUARANTINES)

    def run(self, wanted: Sequence[Wanted], may_go_on: MayGoOn, parser: Parser, now: float) -> Iterator[Saved]:
        """Saves a chunk at a time, so that an interrupted sync resumes."""
        if not self._server.quirks.id_item:
            yield from self._download(wanted, may_go_on, parser, now)
            return
        for one in wanted:  # in turn, since the next may hold the same messages
            while one.uids and not one.refusal and may_go_on(one.folder):
                yield from self._download_unknown(one, may_go_on, parser, now)

    def _download_unknown(self, wanted: Wanted, may_go_on: MayGoOn, parser: Parser, now: float) -> Iterator[Saved]:
        """Of the newest that are wanted. Most of All Mail has been fetched under another label."""
        folder, newest = wanted.folder, wanted.uids[-IDS_AT_ONCE:]
        try:
            known = self._known_by_server_id(folder, newest)
        except Refused as refusal:
            wanted.refusal = refusal
            return
        Placer(self._store, self._arrivals, folder, now).place(known, given={})
        yield Saved(folder, known, had_known_mail=bool(known))
        unknown = Wanted(folder, sorted(set(newest) - {found.uid for found in known}))
        asked = len(unknown.uids)

        def may_fetch(folder: Folder) -> bool:
            """Its first chunk goes however long the ids took."""
            return len(unknown.uids) == asked or may_go_on(folder)

        yield from self._download([unknown], may_fetch, parser, now)
        wanted.uids[-IDS_AT_ONCE:], wanted.refusal = unknown.uids, unknown.refusal

    def _known_by_server_id(self, folder: Folder, uids: Sequence[int]) -> list[Found]:
        fetched = self._server.server_ids(folder.path, folder.uidvalidity, uids)
        by_id = {one.server_id: one for one in fetched.values() if one.server_id}
        known = self._store.messages.by_server_id(by_id.keys())
        return [Found(by_id[name].uid, by_id[name].marks, message=message) for name, message in known.items()]

    def _download(self, wanted: Sequence[Wanted], may_go_on: MayGoOn, parser: Parser, now: float) -> Iterator[Saved]:
        parser.expect(sum(len(one.uids) for one in wanted))
        unsaved: deque[_Unsaved] = deque()

        def save_oldest() -> Saved:
            chunk, reads = unsaved.popleft()
            return Placer(self._store, self._arrivals, chunk.folder, now).save(chunk, reads.result())

        try:
            for chunk in self._fetcher.chunks(wanted, may_go_on):
                unsaved.append(_Unsaved(chunk, parser.submit(chunk.raw, now)))
                while unsaved and (unsaved[0].reads.done() or len(unsaved) > MAX_UNSAVED):
                    yield save_oldest()
        except Disconnected:
            while unsaved:
                save_oldest()
            raise
        while unsaved:
            yield save_oldest()
