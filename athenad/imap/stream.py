"""Downloads chunk after chunk, so that the server works on the next while the caller reads one."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from athenad.domain.errors import Refused
from athenad.domain.folders import Folder
from athenad.imap.replies import Fetched, Reply
from athenad.imap.server import SelectedFolder, Server

RESTS_AT_ONCE = 32  # at most 7 MB


class FetchRequest(NamedTuple):
    folder: Folder
    uids: Sequence[int]
    is_for_rests: bool = False  # not for their starts


class Answer(NamedTuple):
    request: FetchRequest
    given: dict[int, Fetched]  # each message that the server gave
    refusal: Refused | None  # of some of the messages
    folders_refusal: Refused | None = None  # it could not be opened, or its UIDs are no longer those meant


class _Sent(NamedTuple):
    request: FetchRequest
    tags: list[bytes]
    opens_folder: bool


class _Received(NamedTuple):
    request: FetchRequest
    replies: list[Reply]
    folders_refusal: Refused | None


class Stream:
    """To stop early, end the `requests`: then nothing that was asked for is thrown away."""

    def __init__(self, server: Server, requests: Iterator[FetchRequest]) -> None:
        self._server, self._requests = server, requests
        self._sent: _Sent | None = None
        self._received: _Received | None = None

    def __iter__(self) -> Iterator[Answer]:
        """Send no other command, unless after `pause`."""
        self._sent = _send(self._server, next(self._requests, None))
        while True:
            self.pause()
            received, self._received = self._received, None
            if received is None:
                return
            self._sent = _send(self._server, next(self._requests, None))
            yield _answer(self._server, received)

    def pause(self) -> None:
        """Takes in what is under way, which frees the connection until the next answer is taken."""
        sent, self._sent = self._sent, None
        if sent:
            replies = self._server.wire.receive(sent.tags)
            refusal = _check_folder(self._server, sent.request.folder, replies.pop(0) if sent.opens_folder else None)
            self._received = _Received(sent.request, replies, refusal)


def answer(server: Server, request: FetchRequest) -> Answer:
    return next(iter(Stream(server, iter([request]))))


def rests(
    server: Server, folder: Folder, uids: Sequence[int], may_go_on: Callable[[Folder], bool] = lambda _: True
) -> Stream:
    """What follows their starts, a few at a time. Each is asked for once, and the first few in any case."""

    def requests() -> Iterator[FetchRequest]:
        for first in range(0, len(uids), RESTS_AT_ONCE):
            if first and not may_go_on(folder):
                return
            yield FetchRequest(folder, uids[first : first + RESTS_AT_ONCE], is_for_rests=True)

    return Stream(server, requests())


def _answer(server: Server, received: _Received) -> Answer:
    request, replies, folders_refusal = received
    if folders_refusal:
        return Answer(request, {}, None, folders_refusal)
    found, refusals = server.bodies_from(replies), (reply.refusal() for reply in replies if not reply.ok)
    return Answer(request, {uid: found[uid] for uid in request.uids if uid in found}, next(refusals, None))


def _send(server: Server, request: FetchRequest | None) -> _Sent | None:
    if request is None:
        return None
    path, selection = request.folder.path, server.selection
    commands = server.rest_commands(request.uids) if request.is_for_rests else server.start_commands(request.uids)
    opens_folder = selection is None or selection.path != path or selection.uidvalidity is None
    if opens_folder:
        commands.insert(0, server.open_command(path))
        server.selection = SelectedFolder(path, is_writable=False)
    return _Sent(request, server.wire.send(commands), opens_folder)


def _check_folder(server: Server, folder: Folder, opening: Reply | None) -> Refused | None:
    try:
        if opening:
            server.opened(opening, folder.path)
        server.make_sure_is_open(folder.path, folder.uidvalidity)
    except Refused as refusal:
        return refusal
    return None
