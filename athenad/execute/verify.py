"""Makes sure, just before a move or a purge, that UIDs still are the messages meant."""

from collections.abc import Sequence

from athenad.domain.errors import Unreadable
from athenad.domain.folders import ANY_UID, Folder
from athenad.domain.mail import DELETED, Heading, Mail, Marks
from athenad.domain.plan import Entry
from athenad.imap.replies import Fetched
from athenad.imap.server import Server
from athenad.store.store import Store
from athenad.text import first_release
from athenad.text.parse import message_id, parse


def open_and_verify(server: Server, store: Store, source: Folder, entries: Sequence[Entry]) -> dict[int, Marks]:
    """By UID, the fresh marks of those messages that are still there. The folder is left open for writing."""
    uidvalidity = server.open(source.path, write=True).status.uidvalidity
    headings = store.messages.headings(entry.message for entry in entries)
    meant = {entry.uid: headings[entry.message] for entry in entries}
    fresh = server.message_ids(meant.keys()) if uidvalidity == source.uidvalidity else {}

    doubtful = [uid for uid, header in fresh.items() if not _has_its_message_id(header, meant[uid])]
    starts = server.starts(doubtful)
    if any(read_as(meant[uid], start) is None for uid, start in starts.items()):
        store.folders.start_over(source.id, uidvalidity=uidvalidity, first_arrival=ANY_UID)  # it was made anew
        return {}
    marks = {uid: one.marks for uid, one in fresh.items() if uid not in doubtful or uid in starts}

    unseen = meant.keys() - marks.keys()  # gone, or not given
    stored = store.places.marks_in(source.id, marks.keys())
    if unseen or any(marks[uid].flags != one.flags for uid, one in stored.items()):
        with store.db.transaction():  # the next sync tells what the owner did
            store.places.remove(source.id, unseen)
            store.folders.distrust_contents(source)
    return {uid: one for uid, one in marks.items() if not one.flags & DELETED}


def read_as(heading: Heading, start: Fetched) -> Mail | None:
    """None unless it is that message."""
    try:
        mail = parse(start.body or b"")
    except Unreadable:
        return None
    return mail if mail.identity == heading.identity or first_release.is_its_message(mail, heading) else None


def _has_its_message_id(header: Fetched, heading: Heading) -> bool:
    return bool(heading.message_id) and message_id(header.body) == heading.message_id
