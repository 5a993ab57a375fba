"""Takes new messages from the server to the store. Fetching, parsing and storing overlap."""

from collections.abc import Callable, Iterator, Sequence

from athenad.domain.errors import Refused
from athenad.domain.folders import Folder, Role
from athenad.domain.mail import Mail
from athenad.domain.notes import Notes, Owner
from athenad.imap.server import Server
from athenad.store.places import Found
from athenad.store.store import Store
from athenad.sync.arrivals import Arrivals
from athenad.sync.fetching import Fetcher, MayGoOn, Quarantine, Wanted
from athenad.sync.placing import Placer, Saved
from athenad.sync.reader import Reader
from athenad.sync.second_core import Parser

QUARANTINES = Notes[int, Quarantine]("quarantine", Quarantine, Owner.FOLDER)
IDS_AT_ONCE = 4096


class Downloader:
    def __init__(
        self, server: Server, store: Store, arrivals: Arrivals, is_allowed: Callable[[Folder, float], bool]
    ) -> None:
        """`is_allowed` says whether the allowance lets it download from a folder at that time."""
        self._is_allowed = is_allowed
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
        reader = Reader(
            self._fetcher,
            parser,
            now,
            needs_text=self._needs_text,
            is_allowed=lambda folder: self._is_allowed(folder, now),
        )
        for chunk in reader.chunks(wanted, may_go_on):
            yield Placer(self._store, self._arrivals, chunk.folder, now).save(chunk)

    def _needs_text(self, folder: Folder, mail: Mail) -> bool:
        """Not that of other people's mail, nor of a known message that has only moved."""
        if folder.role is Role.SHARED:
            return False
        known = self._store.messages.by_identity([mail.identity]).values()
        return not known or bool(self._store.messages.without_features(known))
