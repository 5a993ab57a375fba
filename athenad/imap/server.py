"""One logged-in session, in terms of paths and UIDs. It only looks: see `changes` for the commands that write."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import athenad
from athenad.config.schema import Account
from athenad.domain.cards.quota import Usage
from athenad.domain.errors import Disconnected, Refused
from athenad.domain.folders import INBOX, UNSELECTABLE, Status, parent
from athenad.domain.mail import MAX_BYTES, START_BYTES, Marks
from athenad.imap import quirks, replies
from athenad.imap.arguments import quoted, uid_sets
from athenad.imap.login import log_in
from athenad.imap.names import Listed, Naming
from athenad.imap.quirks import Quirks
from athenad.imap.replies import Fetched, Opened, Reply
from athenad.imap.sending import Pipelining
from athenad.imap.wire import StillAlive, Wire

_START = b"BODY.PEEK[]<0.%d>" % START_BYTES
_REST = b"BODY.PEEK[]<%d.%d>" % (START_BYTES, MAX_BYTES - START_BYTES)
_MESSAGE_ID = b"BODY.PEEK[HEADER.FIELDS (MESSAGE-ID)]"
# Netease opens no folder for a client that has not said what it is (RFC 2971).
_ID = b'ID ("name" "athenad" "version" "%s")' % athenad.__version__.encode()


class Listing(NamedTuple):
    attributes: frozenset[str]
    status: Status | None  # None where it cannot be opened
    is_shared: bool = False
    takes_subfolders: bool = True
    refusal: Refused | None = None  # to give its status


class ScanRequest(NamedTuple):
    path: str
    changed_since: int | None = None  # a modseq
    anchor: int | None = None  # a UID


class Scan(NamedTuple):
    status: Status
    marks: dict[int, Marks]  # by UID: of every message, or only of the changed ones if a modseq was given
    anchor_header: bytes | None  # the Message-ID header of the UID that was asked about


class SelectedFolder(NamedTuple):
    path: str
    is_writable: bool
    uidvalidity: int | None = None  # None until the server has answered


@dataclass
class Footprint:
    """What our own commands have changed since the last sync, which then knows where to look."""

    paths: set[str] = field(default_factory=set)
    removed: set[tuple[str, int]] = field(default_factory=set)  # paths and UIDs
    has_changed_folders: bool = False


class Server:
    def __init__(self, account: Account, still_alive: StillAlive = lambda: None) -> None:
        self._client = log_in(account)
        self.wire = Wire(self._client.socket(), account.timeout, still_alive)
        self.selection: SelectedFolder | None = None
        self.footprint = Footprint()
        self.real_trash: str | None = None  # the path that is listed as \Trash, whatever other folders are called
        self._listed_names: dict[str, bytes] = {}
        try:
            self._introduce()
        except Refused as refusal:
            self.close()
            raise Disconnected(f"The server is not ready: {refusal}") from None
        except Disconnected:
            self.close()
            raise

    @property
    def quirks(self) -> Quirks:
        return self.wire.quirks

    def can(self, capability: str) -> bool:
        return capability in self.capabilities

    def name(self, path: str) -> bytes:
        """The folder as a command names it."""
        return quoted(self._raw_name(path))

    def can_name(self, path: str) -> bool:
        """Whether a folder made for this path would be listed as it."""
        return path in self._listed_names or self.naming.path(self._raw_name(path)) == path

    def close(self) -> None:
        with suppress(Disconnected):
            self.wire.write(b"bye LOGOUT\r\n")
        with suppress(OSError):
            self._client.shutdown()

    def survey(self) -> dict[str, Listing]:
        """Every folder with its status: one round trip where the server has LIST-STATUS (RFC 5819)."""
        (reply,) = self.run_unselected([self._list_command(b'"*"')])
        listed = self._by_path(replies.folders(reply.checked()))
        self._listed_names = {path: folder.name for path, folder in listed.items()}
        self.real_trash = next((path for path, folder in listed.items() if "\\trash" in folder.attributes), None)
        status = self._statuses(listed, [reply])
        selectable = [path for path, folder in listed.items() if not UNSELECTABLE & folder.attributes]
        answers = self._ask_for_status([path for path in selectable if path not in status])
        status |= self._statuses(answers, list(answers.values()))
        refusals = {path: answer.refusal() for path, answer in answers.items() if not answer.ok}
        is_foreign = self._namespaces.is_foreign
        return {
            path: Listing(
                folder.attributes,
                status.get(path),
                is_foreign(folder),
                self._takes_subfolders(folder),
                refusals.get(path),
            )
            for path, folder in listed.items()
        }

    def folders_from(self, top: str) -> dict[str, Status | None]:
        """Those whose names start as that of `top` does. One command, so their status needs LIST-STATUS."""
        reply = self.wire.run(self._list_command(quoted(self._raw_name(top) + b"*")))
        status = replies.statuses([reply])
        return {path: status.get(folder.name) for path, folder in self._by_path(replies.folders(reply)).items()}

    def glance(self, paths: Collection[str]) -> dict[str, Status]:
        return self._statuses(paths, list(self._ask_for_status(paths).values()))

    def scan(self, path: str) -> Scan:
        """Opens a folder read-only and lists its flags."""
        (scan,) = self.scan_all([ScanRequest(path)])
        if isinstance(scan, Refused):
            raise scan
        return scan

    def scan_all(self, requests: Sequence[ScanRequest]) -> list[Scan | Refused]:
        """In one round trip, on a server that keeps the order of commands."""
        commands = [self._scan_commands(request) for request in requests]
        answers = iter(self.wire.pipeline([command for own in commands for command in own]))
        scans: list[Scan | Refused] = []
        for request, own in zip(requests, commands, strict=True):
            try:
                scans.append(self._scanned(request, *(next(answers) for _ in own)))
            except Refused as refusal:
                scans.append(refusal)
        return scans

    def open(self, path: str, *, write: bool = False) -> Opened:
        (reply,) = self.wire.pipeline([self.open_command(path, write=write)])
        return self.opened(reply, path, write=write)

    def make_sure_is_open(self, path: str, uidvalidity: int) -> None:
        if self.selection is None or self.selection.path != path or self.selection.uidvalidity is None:
            self.open(path)
        if self.selection is None or self.selection.uidvalidity != uidvalidity:
            raise Refused("Its messages have just been renumbered.", is_temporary=True)

    def open_command(self, path: str, *, write: bool = False) -> bytes:
        """For a pipeline. Its reply goes to `opened`."""
        return (b"SELECT " if write else b"EXAMINE ") + self.name(path)

    def opened(self, reply: Reply, path: str, *, write: bool = False) -> Opened:
        self.selection = None  # as after a refusal (RFC 9051, section 6.3.2)
        opened = replies.opened(reply.checked())
        self.selection = SelectedFolder(path, write, opened.status.uidvalidity)
        return opened

    def may_delete_from(self, path: str) -> bool:
        """Leaves it open for writing."""
        opening, asking = self.wire.pipeline([self.open_command(path, write=True), b"MYRIGHTS " + self.name(path)])
        opened, rights = self.opened(opening, path, write=True), replies.rights(asking)
        needed = set("te" if self.can("UIDPLUS") else "t")  # to mark, and to expunge
        return opened.takes_deletions and (rights is None or rights >= needed)

    def quota(self, path: str) -> list[Usage]:
        if not self.can("QUOTA"):
            return []
        (reply,) = self.wire.pipeline([b"GETQUOTAROOT " + self.name(path)])
        return list(replies.quota(reply))

    def uids_in(self, path: str, uidvalidity: int, *, lowest: int = 1) -> set[int]:
        self.make_sure_is_open(path, uidvalidity)
        found = replies.searched(self.wire.run(b"UID SEARCH UID %d:*" % lowest if lowest > 1 else b"UID SEARCH ALL"))
        return {uid for uid in found if uid >= lowest}  # n:* also names the last one (RFC 9051, section 6.4.9)

    def starts(self, uids: Sequence[int]) -> dict[int, Fetched]:
        """The start of each message that the server will give. It may give up at the first bad one."""
        found = self.bodies_from(self.wire.pipeline(self.start_commands(uids)))
        if len(uids) > 1:
            one_by_one = [command for uid in uids if uid not in found for command in self.start_commands([uid])]
            found |= self.bodies_from(self.wire.pipeline(one_by_one))
        return {uid: found[uid] for uid in uids if uid in found}

    def start_commands(self, uids: Collection[int]) -> list[bytes]:
        """For a pipeline. Their replies go to `bodies_from`."""
        items = b" ".join(filter(None, (b"INTERNALDATE", self.quirks.id_item, _START)))
        return [_fetch_command(uid_set, items) for uid_set in uid_sets(uids)]

    def rest_commands(self, uids: Collection[int]) -> list[bytes]:
        """The same for what follows the start, up to MAX_BYTES."""
        return [_fetch_command(uid_set, _REST) for uid_set in uid_sets(uids)]

    def bodies_from(self, answers: Iterable[Reply]) -> dict[int, Fetched]:
        return {uid: one for uid, one in replies.fetched(answers, self.quirks.id_item).items() if one.body is not None}

    def message_ids(
        self, path: str, uidvalidity: int, uids: Collection[int], *, write: bool = False
    ) -> dict[int, Fetched] | None:
        """Opens the folder for fresh flags, with the Message-ID header as the body. None if it has been renumbered."""
        commands = [_fetch_command(uid_set, _MESSAGE_ID) for uid_set in uid_sets(uids)]
        opening, *answers = self.wire.pipeline([self.open_command(path, write=write), *commands[:1]])
        status = self.opened(opening, path, write=write).status
        if status.uidvalidity != uidvalidity:
            return None
        if not status.messages:  # some servers refuse to fetch from an empty folder
            return {}
        found = replies.fetched(reply.checked() for reply in [*answers, *self._one_at_a_time(commands[1:])])
        return {uid: found[uid] for uid in found.keys() & set(uids)}

    def server_ids(self, path: str, uidvalidity: int, uids: Collection[int]) -> dict[int, Fetched]:
        """Nothing, unless the server has its own names for messages."""
        self.make_sure_is_open(path, uidvalidity)
        id_item = self.quirks.id_item
        commands = [_fetch_command(uid_set, id_item) for uid_set in uid_sets(uids)] if id_item else []
        return replies.fetched(self._one_at_a_time(commands), id_item)

    def run_unselected(self, commands: list[bytes]) -> list[Reply]:
        """The STATUS of an open folder can be stale. Never CLOSE, which purges (RFC 9051, section 6.4.1)."""
        if not commands or self.selection is None:
            return self.wire.pipeline(commands)
        if self.can("UNSELECT"):
            self.selection = None
        _, *answers = self.wire.pipeline([b"UNSELECT" if self.can("UNSELECT") else b"NOOP", *commands])
        return answers

    def _introduce(self) -> None:
        capability, identity, namespace, top_level = self.wire.pipeline(
            [b"CAPABILITY", _ID, b"NAMESPACE", b'LIST "" "%"']
        )
        self.capabilities = replies.capabilities(capability.checked())
        top_folders = list(replies.folders(top_level.checked()))
        self.wire.quirks = quirks.choose(self.capabilities, top_folders, replies.server_name(identity))
        self._namespaces = replies.namespaces(namespace)
        delimiter = next((folder.delimiter for folder in top_folders if folder.delimiter), b"/")
        prefix = self._namespaces.personal.decode(errors="replace")
        self.naming = self.quirks.naming or Naming(prefix, delimiter.decode())
        enabling = [b"ENABLE CONDSTORE"] if self.can("CONDSTORE") and self.can("ENABLE") else []
        if self.quirks.pipelining is Pipelining.ANY:
            self._try_its_order(after=enabling)
        else:
            self.wire.pipeline(enabling)

    def _try_its_order(self, *, after: list[bytes]) -> None:
        """A gateway may pass on the name of the server behind it, and yet handle commands in its own way."""
        *_, opening, fetching = self.wire.pipeline([*after, self.open_command(INBOX), b"UID FETCH 1 (UID)"])
        if opening.ok:
            self.opened(opening, INBOX)
        if not (opening.ok and fetching.ok):
            self.wire.quirks = replace(self.quirks, pipelining=Pipelining.INDEPENDENT)

    def _ask_for_status(self, paths: Collection[str]) -> dict[str, Reply]:
        commands = [b"STATUS %s %s" % (self.name(path), self._status_items) for path in paths]
        is_open = self.selection is not None and self.selection.path in paths
        return dict(zip(paths, self.run_unselected(commands) if is_open else self.wire.pipeline(commands), strict=True))

    def _list_command(self, pattern: bytes) -> bytes:
        command = b'LIST "" ' + pattern
        if not self.can("LIST-STATUS"):
            return command
        special_use = b"SPECIAL-USE " if self.can("SPECIAL-USE") else b""
        return command + b" RETURN (%sSTATUS %s)" % (special_use, self._status_items)

    def _takes_subfolders(self, folder: Listed) -> bool:
        is_outside = self.quirks.creates_only_under_prefix and not folder.name.startswith(self.naming.prefix.encode())
        return "\\noinferiors" not in folder.attributes and not is_outside

    def _scan_commands(self, request: ScanRequest) -> list[bytes]:
        condition = b" (CHANGEDSINCE %d)" % request.changed_since if request.changed_since else b""
        anchoring = [_fetch_command(b"%d" % request.anchor, _MESSAGE_ID)] if request.anchor else []
        return [self.open_command(request.path), b"UID FETCH 1:* (UID FLAGS)" + condition, *anchoring]

    def _scanned(self, request: ScanRequest, opening: Reply, flags: Reply, *anchoring: Reply) -> Scan:
        status = self.opened(opening, request.path).status
        if not status.messages:  # some servers refuse to fetch from an empty folder
            return Scan(status, {}, None)
        found = replies.fetched([flags.checked(), *anchoring])
        header = found[request.anchor].body if request.anchor in found else None
        return Scan(status, {uid: one.marks for uid, one in found.items()}, header)

    def _by_path(self, folders: Iterable[Listed]) -> dict[str, Listed]:
        """Of names that we would spell alike, all but the plainest get apostrophes, whatever their order."""
        alike: defaultdict[str, dict[bytes, Listed]] = defaultdict(dict)
        for folder in folders:
            if not folder.name.startswith(self.quirks.ignored_folders):
                alike[self.naming.path(folder.name)][folder.name] = folder
        listed: dict[str, Listed] = {}
        for path, by_name in alike.items():
            plainest = self.naming.name(path) if len(by_name) > 1 else None
            for name in sorted(by_name, key=lambda name: (name != plainest, name)):
                spelled = path
                while spelled in listed or (spelled != path and spelled in alike):
                    spelled += "'"
                listed[spelled] = by_name[name]
        return listed

    def _statuses(self, paths: Iterable[str], answers: list[Reply]) -> dict[str, Status]:
        by_name = replies.statuses(answers)
        return {path: by_name[name] for path in paths if (name := self._raw_name(path)) in by_name}

    def _one_at_a_time(self, commands: list[bytes]) -> list[Reply]:
        """Many long ones together could fill both sides' buffers."""
        return [reply for command in commands for reply in self.wire.pipeline([command])]

    @property
    def _status_items(self) -> bytes:
        return b"(MESSAGES UIDNEXT UIDVALIDITY UNSEEN%s)" % (b" HIGHESTMODSEQ" if self.can("CONDSTORE") else b"")

    def _raw_name(self, path: str) -> bytes:
        """A new folder goes under its parent as the server spells that."""
        if listed := self._listed_names.get(path):
            return listed
        if parent(path) in ("", INBOX):
            return self.naming.name(path)
        return self.naming.under(self._raw_name(parent(path)), path)


def _fetch_command(uid_set: bytes, items: bytes) -> bytes:
    return b"UID FETCH %s (UID FLAGS %s)" % (uid_set, items)
