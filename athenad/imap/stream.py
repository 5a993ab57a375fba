"""Downloads chunk after chunk, so that the server works on the next while the caller reads one."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from athenad.domain.errors import Refused
from athenad.domain.folders import Folder
from athenad.imap.replies import Fetched, Reply
from athenad.imap.server import SelectedFolder, Server


class FetchRequest(NamedTuple):
    folder: Folder
    uids: Sequence[int]


class Answer(NamedTuple):
    request: FetchRequest
    given: dict[int, Fetched]  # the start of each message that the server gave
    refusal: Refused | None  # of some of the messages
    folders_refusal: Refused | None = None  # it could not be opened, or its UIDs are no longer those meant


class _Sent(NamedTuple):
    request: FetchRequest
    tags: list[bytes]
    opens_folder: bool


def answers(server: Server, requests: Iterator[FetchRequest]) -> Iterator[Answer]:
    """To stop early, end the `requests`: then nothing that was asked for is thrown away. Send no other command."""
    sent = _send(server, next(requests, None))
    while sent:
        request, replies = sent.request, server.wire.receive(sent.tags)
        folders_refusal = _check_folder(server, request.folder, replies.pop(0) if sent.opens_folder else None)
        sent = _send(server, next(requests, None))
        if folders_refusal:
            yield Answer(request, {}, None, folders_refusal)
        else:
            found, refusals = server.starts_from(replies), (reply.refusal() for reply in replies if not reply.ok)
            yield Answer(request, {uid: found[uid] for uid in request.uids if uid in found}, next(refusals, None))


def answer(server: Server, request: FetchRequest) -> Answer:
    return next(answers(server, iter([request])))


def _send(server: Server, request: FetchRequest | None) -> _Sent | None:
    if request is None:
        return None
    path, selection = request.folder.path, server.selection
    commands = server.start_commands(request.uids)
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
