"""The commands that change the server. Only `execute/` may import this.

Nothing here sets \\Seen on the owner's mail, or sends a plain EXPUNGE. UIDs are those of the open folder.
"""

from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from imapclient.datetime_util import datetime_to_INTERNALDATE

from athenad.domain import tags
from athenad.domain.errors import Refused
from athenad.domain.folders import INBOX
from athenad.imap import replies
from athenad.imap.arguments import uid_sets
from athenad.imap.replies import Copied, Reply
from athenad.imap.server import Server

MAX_LITERAL_MINUS_BYTES = 4096
_MARK_DELETED = b"UID STORE %s +FLAGS.SILENT (\\Deleted)"


class NewMessage(NamedTuple):
    path: str
    date: int
    content: bytes
    is_read: bool = True


def move(server: Server, uids: Collection[int], path: str) -> Copied:
    copied = _transfer(server, b"MOVE", uids, path)
    _note_change(server, removed=copied.new_uids.keys())
    return copied


def copy(server: Server, uids: Collection[int], path: str) -> Copied:
    return _transfer(server, b"COPY", uids, path)


def purge(server: Server, uids: Collection[int]) -> None:
    """Without UIDPLUS they are only marked: a plain EXPUNGE would purge the owner's marked mail too."""
    _note_change(server, removed=uids)
    for uid_set in uid_sets(uids):
        commands = [_MARK_DELETED % uid_set]
        if server.can("UIDPLUS"):
            commands.append(b"UID EXPUNGE " + uid_set)
        for reply in server.wire.pipeline(commands):
            reply.checked()


def mark_deleted(server: Server, uids: Collection[int]) -> None:
    _note_change(server, removed=uids)
    for reply in server.wire.pipeline([_MARK_DELETED % uid_set for uid_set in uid_sets(uids)]):
        reply.checked()


def mark_unread(server: Server, uids: Collection[int]) -> None:
    """Only for mail that wakes from a snooze."""
    _note_change(server)
    for uid_set in uid_sets(uids):
        server.wire.run(b"UID STORE %s -FLAGS.SILENT (\\Seen)" % uid_set)


def stop_vouching(server: Server, uids: Collection[int]) -> None:
    """Only where the server has set the keyword because of a move of ours."""
    _note_change(server)
    for uid_set in uid_sets(uids):
        server.wire.run(b"UID STORE %s -FLAGS.SILENT ($NotJunk)" % uid_set)


def add_keyword(server: Server, uids: Collection[int], keyword: str) -> None:
    _store_keyword(server, uids, b"+FLAGS.SILENT", keyword)


def remove_keyword(server: Server, uids: Collection[int], keyword: str) -> None:
    _store_keyword(server, uids, b"-FLAGS.SILENT", keyword)


def append(server: Server, messages: Sequence[NewMessage]) -> list[Refused | None]:
    """Returns the refusal of each, if any. One round trip where the server takes their literals unasked (RFC 7888)."""
    server.footprint.paths.update(message.path for message in messages)
    selection = server.selection
    if selection and not selection.is_writable and any(message.path == selection.path for message in messages):
        with suppress(Refused):  # some servers will not append to a folder that is open read-only
            server.open(selection.path, write=True)
    are_small = all(len(message.content) <= MAX_LITERAL_MINUS_BYTES for message in messages)
    if not (server.can("LITERAL+") or (server.can("LITERAL-") and are_small)):
        return [_append_when_invited(server, message) for message in messages]
    commands = [b"%s {%d+}\r\n%s" % (_append_command(server, one), len(one.content), one.content) for one in messages]
    return [_refusal(reply) for reply in server.wire.pipeline(commands)]


def create(server: Server, path: str) -> None:
    """Makes it and subscribes to it. It is no error if it exists."""
    server.footprint.has_changed_folders = True
    created, _ = server.wire.pipeline([b"CREATE " + server.name(path), b"SUBSCRIBE " + server.name(path)])
    if not created.ok and path not in server.glance([path]):
        unsubscribe(server, path)
        raise created.refusal()


def create_as_parent(server: Server, path: str) -> None:
    """A delimiter at its end says that it is for folders (RFC 9051, section 6.3.4)."""
    server.footprint.has_changed_folders = True
    server.wire.run(b"CREATE " + server.name(f"{path}/"))
    server.wire.pipeline([b"SUBSCRIBE " + server.name(path)])


def rename(server: Server, path: str, new_path: str) -> None:
    _run_on_closed(server, path, b"RENAME %s %s" % (server.name(path), server.name(new_path)))


def delete(server: Server, path: str) -> None:
    _run_on_closed(server, path, b"DELETE " + server.name(path))


def unsubscribe(server: Server, path: str) -> None:
    server.wire.pipeline([b"UNSUBSCRIBE " + server.name(path)])


def _note_change(server: Server, *, removed: Collection[int] = ()) -> None:
    if server.selection:
        server.footprint.paths.add(server.selection.path)
        server.footprint.removed.update((server.selection.path, uid) for uid in removed)


def _transfer(server: Server, verb: bytes, uids: Collection[int], path: str) -> Copied:
    _note_change(server)
    server.footprint.paths.add(path)
    uidvalidity, new_uids = None, dict[int, int]()
    for uid_set in uid_sets(uids):
        reply = server.wire.run(b"UID %s %s %s" % (verb, uid_set, server.name(path)))
        copied = replies.copied(reply, at_most=len(uids))
        uidvalidity = copied.uidvalidity or uidvalidity
        new_uids |= copied.new_uids
    return Copied(uidvalidity, new_uids)


def _store_keyword(server: Server, uids: Collection[int], operation: bytes, keyword: str) -> None:
    if not tags.is_ours(keyword):
        raise ValueError(f"{keyword!r} is not one of our keywords")
    _note_change(server)
    for uid_set in uid_sets(uids):
        server.wire.run(b"UID STORE %s %s (%s)" % (uid_set, operation, keyword.encode()))


def _append_command(server: Server, message: NewMessage) -> bytes:
    date = datetime_to_INTERNALDATE(datetime.fromtimestamp(message.date, UTC)).encode()
    return b'APPEND %s%s "%s"' % (server.name(message.path), b" (\\Seen)" if message.is_read else b"", date)


def _append_when_invited(server: Server, message: NewMessage) -> Refused | None:
    try:
        tag, _ = server.wire.begin(b"%s {%d}" % (_append_command(server, message), len(message.content)))
    except Refused as refusal:
        return refusal
    server.wire.write(message.content + b"\r\n")
    (reply,) = server.wire.receive([tag])
    return _refusal(reply)


def _refusal(reply: Reply) -> Refused | None:
    return None if reply.ok else reply.refusal()


def _run_on_closed(server: Server, path: str, command: bytes) -> None:
    """A server may hang up on a session whose open folder goes (RFC 2180, section 3.3)."""
    server.footprint.has_changed_folders = True
    if server.selection and server.selection.path == path and not server.can("UNSELECT"):
        server.open(INBOX)
    (reply,) = server.run_unselected([command])
    reply.checked()
