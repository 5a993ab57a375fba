"""Makes sure that UIDs are the messages meant: just before a move or a purge, and just after a move."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from athenad.domain.errors import Refused, Unreadable
from athenad.domain.folders import ANY_UID, Folder, Status
from athenad.domain.mail import DELETED, Heading, Mail
from athenad.domain.plan import Entry
from athenad.imap.replies import Fetched
from athenad.imap.server import Server
from athenad.store.places import Found
from athenad.store.store import Store
from athenad.text.parse import message_id, parse


class Misnumbered(Refused):
    """The folder's UIDs are not those in the store, which will read it afresh."""

    def __init__(self, text: str, strange_uids: Collection[int] = ()) -> None:
        """At the `strange_uids` is other mail, although the UIDVALIDITY is the same."""
        super().__init__(text)
        self.strange_uids = strange_uids


def open_and_verify(server: Server, store: Store, source: Folder, entries: Sequence[Entry]) -> dict[int, Fetched]:
    """By UID, those messages that are still there, with their fresh flags. The folder is left open for writing."""
    headings = store.messages.headings(entry.message for entry in entries)
    meant = {entry.uid: headings[entry.message] for entry in entries}
    server.footprint.paths.add(source.path)  # whatever comes of it, the next sync should look
    fresh = server.message_ids(source.path, source.uidvalidity, meant.keys(), write=True)
    if fresh is None:
        store.folders.set_status(source.id, Status())
        raise Misnumbered(f"The messages in {source.path} have just been renumbered.")

    doubtful = [uid for uid, header in fresh.items() if not _has_its_message_id(header, meant[uid])]
    starts = server.starts(doubtful)
    if strange := {uid for uid, start in starts.items() if read_as(meant[uid], start) is None}:
        store.folders.start_over(source.id, uidvalidity=source.uidvalidity, first_arrival=ANY_UID)
        raise Misnumbered(f"The messages in {source.path} are not where they were.", strange)
    if len(starts) < len(doubtful):
        raise Refused("It would not show the message, which has to be checked first.")
    marks = {uid: one.marks for uid, one in fresh.items()}

    unseen = meant.keys() - marks.keys()
    stored = store.places.marks_in(source.id, marks.keys())
    if unseen or any(marks[uid].flags != one.flags for uid, one in stored.items()):
        with store.db.transaction():  # the next sync tells what the owner did
            store.places.remove(source.id, unseen)
            store.folders.distrust_contents(source)
    return {uid: one for uid, one in fresh.items() if not one.marks.flags & DELETED}


def copies_among(fresh: Mapping[int, Fetched], named: Mapping[int, Entry], store: Store) -> dict[Entry, Found]:
    """Of the copies that COPYUID has `named`, those that are there. Yahoo pairs their UIDs with the wrong originals.

    What a Message-ID cannot tell apart is left to the sync, which reads more of it.
    """
    headings = store.messages.headings(entry.message for entry in named.values())
    uses = Counter(headings[entry.message].message_id for entry in named.values())
    uid_of = {message_id(header.body): uid for uid, header in fresh.items()}
    return {
        entry: Found(uid_of[name], fresh[uid_of[name]].marks, entry.message)
        for entry in named.values()
        if (name := headings[entry.message].message_id) and uses[name] == 1 and name in uid_of
    }


def read_as(heading: Heading, start: Fetched) -> Mail | None:
    """None unless it is that message."""
    try:
        mail = parse(start.body or b"")
    except Unreadable:
        return None
    return mail if mail.identity == heading.identity else None


def _has_its_message_id(header: Fetched, heading: Heading) -> bool:
    return bool(heading.message_id) and message_id(header.body) == heading.message_id
