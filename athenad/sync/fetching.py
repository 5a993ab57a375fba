"""Fetches the start of messages, and tells a message that the server cannot give from a server that gives none."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

from athenad.domain.errors import Deferred, Disconnected, Refused
from athenad.domain.folders import Folder, Role
from athenad.domain.notes import Notes
from athenad.imap import stream
from athenad.imap.replies import Fetched
from athenad.imap.server import Server
from athenad.imap.stream import Answer, FetchRequest, Stream
from athenad.store.places import Problem
from athenad.store.store import Store
from athenad.text.worker import Raw

# Downloads start small, so that the first mail is in the store soon, and double from there.
FIRST_CHUNK, LARGEST_CHUNK = 64, 512
MAX_PROBES = 3

NOT_GIVEN = "the server would not give it"
HUNG_UP = "the server hangs up when it is asked for"

MayGoOn = Callable[[Folder], bool]  # is asked before each chunk

STRIKES_TO_GIVE_UP = 3


@dataclass(frozen=True)
class Quarantine:
    """Some servers hang up on a damaged message. After a hang-up, its chunk is fetched one message at a time."""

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

    def hung_up_on(self, chunk: Sequence[int]) -> "Quarantine":
        """That was the first suspect if there is one, and otherwise any of the chunk."""
        if self.suspects:
            return Quarantine(self.suspects, self.strikes + 1)
        return Quarantine(tuple(chunk))


@dataclass
class Wanted:
    folder: Folder
    uids: list[int]  # they are taken from the end; what is left has not been asked for
    refusal: Refused | None = None  # of the whole folder, which ends its downloads


class Chunk(NamedTuple):
    folder: Folder
    given: dict[int, Fetched]
    withheld: dict[int, str]  # why, by UID

    @property
    def raw(self) -> list[Raw]:
        return [Raw(bytes(one.body or b""), one.arrived) for one in self.given.values()]


def withheld_places(store: Store) -> list[Problem]:
    """Those of the unreadable messages that nothing at all is known of."""
    return [problem for problem in store.places.problems() if problem.text.startswith((NOT_GIVEN, HUNG_UP))]


class Fetcher:
    """The `quarantines` carry suspects over to the next connection."""

    def __init__(self, server: Server, store: Store, quarantines: Notes[int, Quarantine]) -> None:
        self._server, self._store, self._quarantines = server, store, quarantines
        self._chunk_size = FIRST_CHUNK
        self._stream = Stream(server, iter(()))
        self._under_way: FetchRequest | None = None
        self._last_given: FetchRequest | None = None  # one message

    def chunks(self, wanted: Sequence[Wanted], may_go_on: MayGoOn) -> Iterator[Chunk]:
        """Whatever it takes from the `wanted` is in a chunk, unless its folder is refused."""
        for one in wanted:
            yield from self._suspects(one, may_go_on)
        while True:
            refused: list[Answer] = []
            yield from self._round(self._requests(wanted, may_go_on, until_any=refused), wanted, refused)
            if not refused:
                return
            yield from self._narrow_down(refused, wanted)

    def pause(self) -> None:
        """Between two chunks, no other command may be sent without this."""
        with self._blaming_the_chunk():
            self._stream.pause()

    def rests(self, folder: Folder, uids: Sequence[int], may_go_on: MayGoOn) -> Stream:
        """No message is blamed for a hang-up here, as its start will do."""
        return stream.rests(self._server, folder, uids, may_go_on)

    def _requests(
        self, wanted: Sequence[Wanted], may_go_on: MayGoOn, *, until_any: list[Answer]
    ) -> Iterator[FetchRequest]:
        for one in wanted:
            while one.uids and not one.refusal and not until_any and may_go_on(one.folder):
                chunk = one.uids[-self._chunk_size :]
                del one.uids[-self._chunk_size :]
                if len(chunk) == self._chunk_size:
                    self._chunk_size = min(2 * self._chunk_size, LARGEST_CHUNK)
                yield FetchRequest(one.folder, chunk[::-1])

    def _round(
        self, requests: Iterator[FetchRequest], wanted: Sequence[Wanted], refused: list[Answer]
    ) -> Iterator[Chunk]:
        """Adds to `refused` the answers that left messages out with a refusal."""
        self._stream = Stream(self._server, map(self._noted, requests))
        with self._blaming_the_chunk():
            for answer in self._stream:
                folder, missing = answer.request.folder, _missing(answer)
                if answer.folders_refusal:
                    _give_up_on(folder, answer.folders_refusal, wanted)
                    continue
                if answer.given:
                    self._last_given = FetchRequest(folder, [min(answer.given)])
                if missing and answer.refusal:
                    refused.append(answer)
                yield Chunk(folder, answer.given, {} if answer.refusal else dict.fromkeys(missing, NOT_GIVEN))

    def _narrow_down(self, refused: list[Answer], wanted: Sequence[Wanted]) -> Iterator[Chunk]:
        """A server may give up on a chunk at its first bad message, so what is missing is asked for in halves."""
        is_second_try = False
        while refused:
            if not (self._gives_other_mail(refused[0].refusal) or self._gives_any_of(refused[0])):
                for answer in refused:
                    _give_up_on(answer.request.folder, answer.refusal, wanted)
                return
            requests: list[FetchRequest] = []
            for answer in refused:
                folder, missing = answer.request.folder, _missing(answer)
                if len(answer.request.uids) > 1 or not is_second_try:
                    requests += [FetchRequest(folder, half) for half in _halves(missing)]
                elif folder.role is Role.ATHENA:  # to pass over a card would be to take it for dismissed
                    _give_up_on(folder, answer.refusal, wanted)
                else:
                    yield Chunk(folder, {}, dict.fromkeys(missing, f"{NOT_GIVEN}: {answer.refusal}".rstrip(".")))
            refused, is_second_try = [], True
            yield from self._round(iter(requests), wanted, refused)

    def _gives_other_mail(self, refusal: Refused | None = None) -> bool:
        """False if there is none to try. If it refuses that too, no message is to blame, and it is time to back off."""
        anchors = ((folder, self._store.places.anchor(folder.id)) for folder in self._store.folders.all())
        given_once = (FetchRequest(folder, [anchor.uid]) for folder, anchor in anchors if anchor)
        refusals: list[Refused] = []
        for probe in islice(chain(filter(None, [self._last_given]), given_once), MAX_PROBES):
            answer = stream.answer(self._server, probe)
            if answer.given:
                return True
            refusals += filter(None, (answer.refusal, answer.folders_refusal))
        if refusals:
            raise Disconnected(f"The server gives no mail just now: {refusal or refusals[0]}")
        return False

    def _gives_any_of(self, refused: Answer) -> bool:
        """For when no message is known to be good yet."""
        missing = _missing(refused)
        for uid in dict.fromkeys((missing[0], missing[len(missing) // 2], missing[-1])):
            if stream.answer(self._server, probe := FetchRequest(refused.request.folder, [uid])).given:
                self._last_given = probe
                return True
        return False

    def _suspects(self, wanted: Wanted, may_go_on: MayGoOn) -> Iterator[Chunk]:
        """One at a time, until it is clear which of them makes the server hang up."""
        folder, note = wanted.folder, self._quarantines.of(wanted.folder.id)
        if (stored := self._store.notes.get(note)) is None:
            return
        quarantine = stored.among(set(wanted.uids))
        suspects = set(quarantine.suspects)
        wanted.uids[:] = [uid for uid in wanted.uids if uid not in suspects] + list(reversed(quarantine.suspects))
        while quarantine.suspects and not wanted.refusal and may_go_on(folder):
            self._store.notes.set(note, quarantine)
            if quarantine.strikes:  # another would be unfair if it hangs up on any message
                self._gives_other_mail()
            uid = wanted.uids.pop()
            if quarantine.gives_up_on_first:
                yield Chunk(folder, {}, {uid: HUNG_UP})
            else:
                refused: list[Answer] = []
                yield from self._round(iter([FetchRequest(folder, [uid])]), [wanted], refused)
                yield from self._narrow_down(refused, [wanted])
            quarantine = quarantine.past_first()
        self._store.notes.set(note, quarantine if quarantine.suspects else None)

    def _noted(self, request: FetchRequest) -> FetchRequest:
        self._under_way = request
        return request

    @contextmanager
    def _blaming_the_chunk(self) -> Iterator[None]:
        try:
            yield
        except Disconnected as error:
            gave_another_reason = isinstance(error, Deferred) or error.retry_after is not None
            if self._under_way and not gave_another_reason:
                note = self._quarantines.of(self._under_way.folder.id)
                self._store.notes.set(
                    note, (self._store.notes.get(note) or Quarantine()).hung_up_on(self._under_way.uids)
                )
            raise


def _missing(answer: Answer) -> list[int]:
    return [uid for uid in answer.request.uids if uid not in answer.given]


def _halves(uids: list[int]) -> Iterator[list[int]]:
    return filter(None, (uids[: len(uids) // 2], uids[len(uids) // 2 :]))


def _give_up_on(folder: Folder, refusal: Refused | None, wanted: Sequence[Wanted]) -> None:
    for one in wanted:
        if one.folder == folder:
            one.refusal = refusal
