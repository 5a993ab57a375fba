"""A mailbox's owner at a mail client. It shares no code with athenad's IMAP layer."""

import email
import email.policy
import random
import socket
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from email.header import decode_header, make_header
from email.message import Message
from functools import lru_cache

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientError

from athenad.demo import mailbox
from tests.support.servers import PASSWORD

BILLS, WORK, TRAVEL = FOLDERS = ("Finance/Bills", "Work/Lighthouse", "Travel")
NEWS = "Newsletters"  # the only theme that is bulk
THEMES = ("Garden", "Choir", "Cycling", "Family")  # of an unsorted pile
STYLES = ("move", "copy and mark", "append and purge")
SEEN, FLAGGED, DELETED = b"\\Seen", b"\\Flagged", b"\\Deleted"


def letter(theme, rng=random, days_ago=0.0, outgoing=False):
    """`theme` is a Theme, or the name of one."""
    if isinstance(theme, str):
        theme = mailbox.NEWSLETTER if theme == NEWS else mailbox.THEMES.get(theme, mailbox.STRANGER)
    return mailbox.write(theme, rng, int(time.time() - days_ago * 86400), outgoing=outgoing)


def only_from(sender, theme):
    return mailbox.THEMES[theme]._replace(senders=sender)


parsed = lru_cache(1000)(email.message_from_bytes)  # each look at the account reads the same mail again


def id_of(raw):
    return parsed(raw)["Message-ID"]


@dataclass
class Item:
    folder: str
    uid: int
    flags: tuple
    raw: bytes
    mail: Message

    def header(self, name):
        return str(make_header(decode_header(self.mail[name] or "")))

    @property
    def kind(self):
        return self.mail["X-Athena-Card"]

    @property
    def tags(self):
        return sorted(flag.decode() for flag in self.flags if flag.startswith(b"athena-"))

    def body(self, subtype="plain"):
        return email.message_from_bytes(self.raw, policy=email.policy.default).get_body((subtype,)).get_content()


class Owner:
    def __init__(self, account, prefix=None):
        self.account, self.rng = account, random.Random(0)
        self.connect()
        self.delimiter = self.imap.list_folders()[0][1].decode()
        if prefix is None:
            prefix = self.imap.namespace().personal[0][0] if self.imap.has_capability("NAMESPACE") else ""
        self.prefix = prefix

    def connect(self):
        self.imap = IMAPClient("127.0.0.1", self.account.plain_port or self.account.port, ssl=False, timeout=60)
        self.imap.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.imap.login(self.account.user, PASSWORD)
        self.imap._imap.debug = 0

    def close(self):
        with suppress(OSError):
            self.imap.shutdown()

    def name(self, path):
        return path if path == "INBOX" else self.prefix + path.replace("/", self.delimiter)

    def folders(self, subscribed=False):
        self.imap.select_folder("INBOX", readonly=True)  # pymap hangs up if the open folder has been deleted
        listed = (self.imap.list_sub_folders if subscribed else self.imap.list_folders)()
        real = (name for flags, _, name in listed if not {b"\\noselect", b"\\nonexistent"} & {f.lower() for f in flags})
        return sorted(name.removeprefix(self.prefix).replace(self.delimiter, "/") for name in real)

    def create(self, path):
        if path != "INBOX":
            with suppress(IMAPClientError):
                self.imap.create_folder(self.name(path))

    def rename(self, path, new_path):
        self.imap.select_folder("INBOX", readonly=True)
        new_parent, _, new_leaf = new_path.rpartition("/")
        if not self.account.renames_in_place:
            self.imap.rename_folder(self.name(path), self.name(new_path))
        elif new_parent == path.rpartition("/")[0]:
            self.imap.rename_folder(self.name(path), new_leaf)
        else:
            self.create(new_path)
            for item in self.read(path):
                self.drag(item, new_path)
            self.delete_folder(path)

    def delete_folder(self, path):
        self.imap.select_folder("INBOX", readonly=True)
        self.imap.delete_folder(self.name(path))

    def put(self, path, raws, flags=(SEEN,)):
        self.create(path)
        self.imap.select_folder(self.name(path))
        for raw in raws:
            self.imap.append(self.name(path), raw, flags)
        return [id_of(raw) for raw in raws]

    def fill(self, path, theme=None, count=14, flags=(SEEN,)):
        return self.put(path, [letter(theme or path, self.rng, self.rng.uniform(1, 60)) for _ in range(count)], flags)

    def fill_usual(self):
        for path in FOLDERS:
            self.fill(path)

    def receive(self, theme, flags=(), head=b""):
        return self.put("INBOX", [head + letter(theme, self.rng)], flags)[0]

    def read(self, path, marked_too=False, uids=None):
        if not self.imap.select_folder(self.name(path), readonly=True)[b"EXISTS"]:
            return []
        fetched = self.imap.fetch(uids or self.imap.search(), ["FLAGS", "BODY.PEEK[]"])
        return [
            Item(path, uid, one[b"FLAGS"], one[b"BODY[]"], parsed(one[b"BODY[]"]))
            for uid, one in sorted(fetched.items())
            if one.get(b"BODY[]") and (marked_too or DELETED not in one[b"FLAGS"])
        ]

    def everything(self, under=""):
        return [item for path in self.folders() if path.startswith(under) for item in self.read(path)]

    def mail(self):
        """Where the real mail is, by Message-ID."""
        places = defaultdict(list)
        for item in self.everything():
            if not item.kind:
                places[item.mail["Message-ID"]].append(item.folder)
        return dict(places)

    def where(self, message_id):
        return self.mail().get(message_id, [])

    def folders_of(self, *message_ids):
        where = self.mail()
        return [" and ".join(where[message]) for message in message_ids]

    def find(self, message_id):
        (item,) = (item for item in self.everything() if item.mail["Message-ID"] == message_id)
        return item

    def cards(self, kind=None, about=None, action=None, folder=None, under="Athena"):
        wanted = {
            "X-Athena-Card": kind,
            "X-Athena-Original": about,
            "X-Athena-Action": action,
            "X-Athena-Folder": folder,
        }
        cards = (item for item in self.everything(under) if item.kind)
        return [card for card in cards if all(value in (None, card.header(name)) for name, value in wanted.items())]

    def outdated(self, path):
        """The cards there that are marked as deleted."""
        return [item for item in self.read(path, marked_too=True) if item.kind and DELETED in item.flags]

    def card(self, kind=None, about=None, action=None, folder=None):
        """The only one. But on Gmail an action's card is not marked when it is replaced, so of those, the newest."""
        *replaced, card = self.cards(kind, about, action, folder)
        assert all(
            old.kind == "action" and old.header("X-Athena-Folder") == card.header("X-Athena-Folder") for old in replaced
        )
        return card

    def flag(self, item, flag=FLAGGED):
        self.imap.select_folder(self.name(item.folder))
        self.imap.add_flags([item.uid], [flag])

    def unflag(self, item, flag=FLAGGED):
        self.imap.select_folder(self.name(item.folder))
        self.imap.remove_flags([item.uid], [flag])

    def read_all(self, path="INBOX"):
        self.imap.select_folder(self.name(path))
        self.imap.add_flags(self.imap.search(), [SEEN])

    def star(self, item):
        self.flag(item)

    def purge(self, item):
        self.flag(item, DELETED)
        self.imap._imap.uid("EXPUNGE", str(item.uid))

    def drag(self, item, path, style="move"):
        self.create(path)
        self.imap.select_folder(self.name(item.folder))
        if style == "append and purge":
            self.imap.append(self.name(path), item.raw, [flag for flag in item.flags if flag != b"\\Recent"])
        elif style == "move" and self.imap.has_capability("MOVE"):
            self.imap.move([item.uid], self.name(path))
            return
        else:
            self.imap.copy([item.uid], self.name(path))
        self.flag(item, DELETED) if style == "copy and mark" else self.purge(item)
