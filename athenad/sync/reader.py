"""Fetches and parses chunk after chunk, the two overlapping, and fetches more of what has too little text."""

from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

from athenad.domain.errors import Disconnected, Unreadable
from athenad.domain.folders import Folder
from athenad.domain.mail import Mail
from athenad.imap.replies import Fetched
from athenad.store.messages import Reading
from athenad.sync.fetching import Chunk, Fetcher, MayGoOn, Wanted
from athenad.sync.second_core import Parser, Parsing
from athenad.text.worker import Raw, Read

MAX_WAITING = 1024  # messages


class ReadChunk(NamedTuple):
    folder: Folder
    given: dict[int, Fetched]  # the starts
    withheld: dict[int, str]
    reads: dict[int, Read | Unreadable]  # of all that were given

    @property
    def readings(self) -> dict[int, Reading]:
        """By UID, of those that could be parsed."""
        parsed = {uid: read for uid, read in self.reads.items() if isinstance(read, Read)}
        return {uid: Reading(*read, self.given[uid].server_id) for uid, read in parsed.items()}

    def without(self, uids: Collection[int]) -> "ReadChunk":
        given = {uid: one for uid, one in self.given.items() if uid not in uids}
        return self._replace(given=given, reads={uid: self.reads[uid] for uid in given})


class _Waiting(NamedTuple):
    chunk: Chunk
    reads: Parsing

    def result(self) -> ReadChunk:
        return ReadChunk(*self.chunk, dict(zip(self.chunk.given, self.reads.result(), strict=True)))


class Reader:
    def __init__(
        self,
        fetcher: Fetcher,
        parser: Parser,
        now: float,
        *,
        needs_text: Callable[[Folder, Mail], bool] = lambda *_: True,
        is_allowed: MayGoOn = lambda _: True,
    ) -> None:
        """`is_allowed` says whether there is allowance left for more than the starts."""
        self._fetcher, self._parser, self._now = fetcher, parser, now
        self._needs_text, self._is_allowed = needs_text, is_allowed

    def chunks(self, wanted: Sequence[Wanted], may_go_on: MayGoOn) -> Iterator[ReadChunk]:
        """Send no other command. After a hang-up it gives what it has, and then raises."""
        waiting: deque[_Waiting] = deque()
        try:
            for chunk in self._fetcher.chunks(wanted, may_go_on):
                waiting.append(_Waiting(chunk, self._parser.submit(chunk.raw, self._now)))
                while waiting and (waiting[0].reads.done() or _messages_in(waiting) > MAX_WAITING):
                    yield from self._oldest(waiting, wanted)
            while waiting:
                yield from self._oldest(waiting, wanted)
        except Disconnected:
            for unfinished in map(_Waiting.result, waiting):
                yield unfinished.without(self._wanting_more(unfinished))  # those are for the next connection
            raise

    def _oldest(self, waiting: deque[_Waiting], wanted: Sequence[Wanted]) -> Iterator[ReadChunk]:
        chunk = waiting[0].result()
        if wanting := self._wanting_more(chunk):
            self._fetcher.pause()
        waiting.popleft()
        try:
            put_off = self._read_on(chunk, wanting) if wanting else set()
        except Disconnected:
            yield chunk  # as it is, since the server may hang up each time
            raise
        for one in wanted:
            if put_off and one.folder == chunk.folder:
                one.uids[:] = sorted({*one.uids, *put_off})
        yield chunk.without(put_off) if put_off else chunk

    def _wanting_more(self, chunk: ReadChunk) -> list[int]:
        return [
            uid
            for uid, read in chunk.reads.items()
            if isinstance(read, Read) and read.mail.wants_more and self._needs_text(chunk.folder, read.mail)
        ]

    def _read_on(self, chunk: ReadChunk, uids: list[int]) -> set[int]:
        """Replaces their reads. Returns those that it had no allowance to ask for, which are never all."""
        unasked = set(uids)
        parsing: list[tuple[list[int], Parsing]] = []
        try:
            for answer in self._fetcher.rests(chunk.folder, uids, self._is_allowed):
                unasked.difference_update(answer.request.uids)
                longer = [_joined(chunk.given[uid], rest) for uid, rest in answer.given.items()]
                parsing.append((list(answer.given), self._parser.submit(longer, self._now)))
        finally:
            for given, reads in parsing:
                chunk.reads.update(
                    {uid: read for uid, read in zip(given, reads.result(), strict=True) if isinstance(read, Read)}
                )
        return unasked


def read_here(fetcher: Fetcher, wanted: Wanted, now: float, may_go_on: MayGoOn = lambda _: True) -> Iterator[ReadChunk]:
    """For a slice that is too small for a second process, or to exceed an allowance by much."""
    with closing(Parser()) as parser:
        yield from Reader(fetcher, parser, now).chunks([wanted], may_go_on)


def _messages_in(waiting: deque[_Waiting]) -> int:
    return sum(len(one.chunk.given) for one in waiting)


def _joined(start: Fetched, rest: Fetched) -> Raw:
    return Raw((start.body or b"") + (rest.body or b""), start.arrived)
