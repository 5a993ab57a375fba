"""One logged-in session, in terms of paths and UIDs. Nothing here sets \\Seen or sends a plain EXPUNGE."""

import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import zip_longest
from typing import NamedTuple

from imapclient.datetime_util import datetime_to_INTERNALDATE

from athenad.config.schema import Account
from athenad.domain import tags
from athenad.domain.errors import Disconnected, Refused
from athenad.domain.folders import INBOX, Status
from athenad.domain.mail import START_BYTES
from athenad.imap import replies
from athenad.imap.arguments import quoted, uid_sets
from athenad.imap.grammar import Line
from athenad.imap.login import log_in
from athenad.imap.names import Naming
from athenad.imap.replies import Copied, Fetched, Listed, Opened, Reply
from athenad.imap.wire import Wire

_START = b"BODY.PEEK[]<0.%d>" % START_BYTES
_MESSAGE_ID = b"BODY.PEEK[HEADER.FIELDS (MESSAGE-ID)]"


class Listing(NamedTuple):
    attributes: frozenset[str]
    status: Status | None  # None where it cannot be opened


class Scan(NamedTuple):
    status: Status
    flags: dict[int, Fetched]  # every message, or only the changed ones if a modseq was given
    anchor: bytes | None  # the Message-ID header of the UID that was asked about


class Server:
    BATCH = 512

    def __init__(self, account: Account) -> None:
        self._client = log_in(account)
        self.wire = Wire(self._client.socket())
        self._names: dict[str, bytes] = {}
        self._selected = False
        self._examined = ""
        try:
            self._introduce()
        except Refused as refusal:
            self.close()
            raise Disconnected(f"The server is not ready: {refusal}") from None

    def _introduce(self) -> None:
        capability, namespace, root = self.wire.pipeline([b"CAPABILITY", b"NAMESPACE", b'LIST "" "%"'])
        self.capabilities = replies.capabilities(capability.checked())
        top = list(replies.folders(root.checked()))
        personal, self._foreign = replies.namespaces(namespace)
        delimiter = next((folder.delimiter.decode() for folder in top if folder.delimiter), "/")
        self.naming = Naming(personal.decode(errors="replace"), delimiter)
        if {b"Folders", b"Labels"} <= {folder.name for folder in top if "\\noselect" in folder.attributes}:
            self.naming, self._foreign = (
                Naming("Folders/", "/"),
                (b"Labels/", b"Starred", b"All Mail"),
            )  # Proton Bridge
        if self.can("CONDSTORE") and self.can("ENABLE"):
            self.wire.pipeline([b"ENABLE CONDSTORE"])

    def can(self, capability: str) -> bool:
        return capability in self.capabilities

    @property
    def is_gmail(self) -> bool:
        return self.can("X-GM-EXT-1")

    @property
    def shows_only_newest(self) -> bool:
        return any(capability.startswith("MESSAGELIMIT") for capability in self.capabilities)

    def close(self) -> None:
        with suppress(Disconnected):
            self.wire.write(b"bye LOGOUT\r\n")
        with suppress(OSError):
            self._client.shutdown()

    # Looking

    def survey(self) -> dict[str, Listing]:
        """Every folder with its status: one round trip where the server has LIST-STATUS."""
        command = b'LIST "" "*"'
        if self.can("LIST-STATUS"):
            special = b"SPECIAL-USE " if self.can("SPECIAL-USE") else b""
            command += b" RETURN (%sSTATUS %s)" % (special, self._status_items)
        reply = self._unselected([command])[0].checked()
        listed: dict[str, Listed] = {}
        for folder in replies.folders(reply):
            if not folder.name.startswith(self._foreign):
                path = self.naming.path(folder.name)
                while path in listed and listed[path].name != folder.name:
                    path += "'"
                listed[path] = folder
        self._names = {path: folder.name for path, folder in listed.items()}
        by_name = replies.statuses([reply])
        status = {path: by_name[name] for path, name in self._names.items() if name in by_name}
        closed = {"\\noselect", "\\nonexistent"}
        status |= self.glance([p for p, folder in listed.items() if p not in status and not closed & folder.attributes])
        return {path: Listing(folder.attributes, status.get(path)) for path, folder in listed.items()}

    def glance(self, paths: Collection[str]) -> dict[str, Status]:
        answers = self._unselected([b"STATUS %s %s" % (self._name(path), self._status_items) for path in paths])
        by_name = replies.statuses(answers)
        return {path: by_name[name] for path in paths if (name := self._raw_name(path)) in by_name}

    def scan(self, path: str, changed_since: int = 0, anchor: int = 0) -> Scan:
        """Opens a folder read-only and lists its flags, in one round trip."""
        since = b" (CHANGEDSINCE %d)" % changed_since if changed_since else b""
        commands = [b"EXAMINE " + self._name(path), b"UID FETCH 1:* (UID FLAGS)" + since]
        commands += [b"UID FETCH %d (UID FLAGS %s)" % (anchor, _MESSAGE_ID)] if anchor else []
        self._examined = path
        opening, *fetches = self.wire.pipeline(commands)
        status = self._opened(opening).status
        found = replies.fetched([fetches[0].checked(), *fetches[1:]] if status.messages else [])
        return Scan(status, found, found[anchor].body if anchor in found else None)

    def open(self, path: str, write: bool = False) -> Opened:
        self._examined = "" if write else path
        return self._opened(self.wire.pipeline([(b"SELECT " if write else b"EXAMINE ") + self._name(path)])[0])

    def all_uids(self) -> set[int]:
        return replies.searched(self.wire.run(b"UID SEARCH ALL"))

    def starts(self, uids: Sequence[int]) -> Iterator[tuple[Sequence[int], dict[int, Fetched]]]:
        """The start of each message, in batches. A UID is left out if the server will not give it.

        Any other command, sent between two batches, ends the iteration for good.
        """
        items = b"INTERNALDATE %s%s" % (b"X-GM-MSGID " if self.is_gmail else b"", _START)
        batches = list(_growing(uids, self.BATCH))

        def ask(batch: Sequence[int]) -> list[bytes]:
            return self.wire.send([b"UID FETCH %s (UID FLAGS %s)" % (part, items) for part in uid_sets(batch)])

        asked = ask(batches[0]) if batches else []
        for batch, following in zip_longest(batches, batches[1:]):
            found = replies.fetched(self.wire.receive(asked), b"X-GM-MSGID")
            missing = [uid for uid in batch if uid not in found or found[uid].body is None]
            if len(batch) > 1:  # a server may give up on a batch at its first bad message
                found |= replies.fetched(
                    self.wire.pipeline([b"UID FETCH %d (UID FLAGS %s)" % (u, items) for u in missing]), b"X-GM-MSGID"
                )
            asked = ask(following) if following else []  # the server works while this batch is read
            yield batch, {uid: found[uid] for uid in batch if uid in found and found[uid].body is not None}

    def message_ids(self, uids: Sequence[int]) -> dict[int, Fetched]:
        """Fresh flags, with the Message-ID header as the body."""
        return replies.fetched(reply.checked() for reply in self._fetch(uids, _MESSAGE_ID))

    def gmail_ids(self, uids: Sequence[int]) -> dict[int, Fetched]:
        return replies.fetched(self._fetch(uids, b"X-GM-MSGID"), b"X-GM-MSGID")

    def idle(self, known: Status, seconds: float, wake: int) -> bool:
        """Waits on INBOX until it has news (True), `wake` is readable, or the time is up."""
        now = self.open(INBOX).status
        if (now.messages, now.uidnext or known.uidnext) != (known.messages, known.uidnext):
            return True
        tag, lines = self.wire.begin(b"IDLE")
        deadline = time.monotonic() + seconds
        while not replies.has_news(lines) and self.wire.has_input(max(0, deadline - time.monotonic()), wake):
            lines.append(self.wire.read())
        self.wire.write(b"DONE\r\n")
        return replies.has_news(lines + self.wire.receive([tag])[0].lines)

    # Changing the open folder

    def transfer(self, uids: Sequence[int], path: str, move: bool) -> Copied:
        """MOVE or COPY. Returns COPYUID: the UIDVALIDITY and the new UIDs, if given."""
        validity, arrived = None, dict[int, int]()
        for uid_set in uid_sets(uids):
            reply = self.wire.run(b"UID %s %s %s" % (b"MOVE" if move else b"COPY", uid_set, self._name(path)))
            copied = replies.copied(reply, at_most=len(uids))
            validity, arrived = copied.uidvalidity or validity, arrived | copied.new_uids
        return Copied(validity, arrived)

    def purge(self, uids: Sequence[int]) -> None:
        """Without UIDPLUS they are only marked: a plain EXPUNGE would purge the user's marked mail too."""
        for uid_set in uid_sets(uids):
            commands = [b"UID STORE %s +FLAGS.SILENT (\\Deleted)" % uid_set, b"UID EXPUNGE " + uid_set]
            for reply in self.wire.pipeline(commands if self.can("UIDPLUS") else commands[:1]):
                reply.checked()

    def set_keyword(self, uids: Sequence[int], keyword: str, present: bool) -> None:
        if not tags.is_ours(keyword):
            raise ValueError(f"{keyword!r} is not one of our keywords")
        for uid_set in uid_sets(uids):
            self.wire.run(b"UID STORE %s %cFLAGS.SILENT (%s)" % (uid_set, b"+" if present else b"-", keyword.encode()))

    def star(self, uid: int) -> None:
        """Only for the demo, which plays the user."""
        self.wire.run(b"UID STORE %d +FLAGS.SILENT (\\Flagged)" % uid)

    # Changing folders

    def append(self, messages: Sequence[tuple[str, int, bytes]], seen: bool = True) -> list[Reply]:
        """Stores each (path, date, content). One round trip for many, where literals need no `+`."""
        if self._selected and any(path == self._examined for path, _, _ in messages):
            with suppress(Refused):
                self.open(self._examined, write=True)  # Courier will not append to a folder that is open read-only
        commands = []
        for path, date, content in messages:
            when = datetime_to_INTERNALDATE(datetime.fromtimestamp(date, UTC)).encode()
            commands.append(
                (b'APPEND %s (%s) "%s" {%d' % (self._name(path), b"\\Seen" * seen, when, len(content)), content)
            )
        if self.can("LITERAL+"):
            return self.wire.pipeline([b"%s+}\r\n%s" % command for command in commands])
        return [self._append_slowly(*command) for command in commands]

    def create(self, path: str) -> None:
        created, _ = self.wire.pipeline([b"CREATE " + self._name(path), b"SUBSCRIBE " + self._name(path)])
        if not created.ok and path not in self.glance([path]):
            self.wire.pipeline([b"UNSUBSCRIBE " + self._name(path)])
            created.checked()

    def rename(self, path: str, new_path: str) -> None:
        self._unselected([b"RENAME %s %s" % (self._name(path), self._name(new_path))])[0].checked()

    def delete(self, path: str) -> None:
        self._unselected([b"DELETE " + self._name(path)])[0].checked()

    def subscribe(self, path: str, wanted: bool = True) -> None:
        self.wire.pipeline([(b"SUBSCRIBE " if wanted else b"UNSUBSCRIBE ") + self._name(path)])

    def _append_slowly(self, command: bytes, content: bytes) -> Reply:
        try:
            tag, _ = self.wire.begin(command + b"}")
        except Refused as refusal:
            return Reply(Line(b"* " + str(refusal).encode(), []))
        self.wire.write(content + b"\r\n")
        return self.wire.receive([tag])[0]

    def _fetch(self, uids: Sequence[int], items: bytes) -> list[Reply]:
        commands = [b"UID FETCH %s (UID FLAGS %s)" % (uid_set, items) for uid_set in uid_sets(uids)]
        return [reply for command in commands for reply in self.wire.pipeline([command])]

    def _unselected(self, commands: list[bytes]) -> list[Reply]:
        """The STATUS of an open folder can be stale. Never CLOSE, which purges."""
        if not commands or not self._selected:
            return self.wire.pipeline(commands)
        self._selected = not self.can("UNSELECT")
        return self.wire.pipeline([b"NOOP" if self._selected else b"UNSELECT", *commands])[1:]

    def _opened(self, reply: Reply) -> Opened:
        self._selected = reply.ok
        return replies.opened(reply.checked())

    @property
    def _status_items(self) -> bytes:
        return b"(MESSAGES UIDNEXT UIDVALIDITY UNSEEN%s)" % (b" HIGHESTMODSEQ" if self.can("CONDSTORE") else b"")

    def _raw_name(self, path: str) -> bytes:
        return self._names.get(path) or self.naming.name(path)

    def _name(self, path: str) -> bytes:
        return quoted(self._raw_name(path))


def _growing(uids: Sequence[int], largest: int) -> Iterator[Sequence[int]]:
    start, size = 0, largest // 8
    while start < len(uids):
        yield uids[start : start + size]
        start, size = start + size, min(2 * size, largest)
