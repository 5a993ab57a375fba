"""Sets our keywords in INBOX, and takes them off mail that carried them elsewhere."""

from collections import defaultdict
from collections.abc import Sequence

from athenad.domain import tags
from athenad.domain.errors import Refused
from athenad.domain.folders import INBOX, Folder, Role
from athenad.domain.mail import Marks, Place
from athenad.domain.plan import Retag
from athenad.domain.warnings import Topic
from athenad.imap.changes import add_keyword, remove_keyword
from athenad.imap.server import Server
from athenad.store.store import Store

NO_KEYWORDS = "The server does not keep keywords, so mail is not tagged. The cards in Athena/Inbox say the same."


class Tagger:
    def __init__(self, server: Server, store: Store) -> None:
        self._server, self._store = server, store
        self._refused: set[int] = set()

    def run(self) -> bool:
        store, folders = self._store, self._store.folders.all()
        inbox = folders.by_path[INBOX]
        wanted = defaultdict(list, {inbox.id: [w for w in store.verdicts.tags_to_set(inbox.id) if w[0].tag != w[1]]})
        for place in store.places.tagged(outside=inbox.id):
            # On Gmail a keyword belongs to the message, under all its labels.
            shared = self._server.quirks.folders_are_labels and any(
                p.folder == inbox.id for p in store.places.of([place.message])[place.message]
            )
            if place.message and not shared and folders.by_id[place.folder].role is not Role.ATHENA:
                wanted[place.folder].append(Retag(place, ""))
        due = {folder: changes for folder, changes in wanted.items() if changes and folder not in self._refused}
        for folder, changes in due.items():
            try:
                retag(self._server, store, folders.by_id[folder], changes)
                kept = True
            except Refused:
                kept = False
                self._refused.add(folder)
            if folder == inbox.id:
                store.warnings.show_while(not kept, Topic.NO_KEYWORDS, NO_KEYWORDS)
        store.verdicts.mark_tagged()
        return bool(due)


def retag(server: Server, store: Store, folder: Folder, changes: Sequence[tuple[Place, str]]) -> None:
    opened = server.open(folder.path, write=True)
    if opened.status.uidvalidity != folder.uidvalidity:
        return
    in_use, flags = set(opened.keywords), {}
    steps: defaultdict[tuple[bool, str], list[int]] = defaultdict(list)
    for place, wanted in changes:
        if tag := wanted and tags.within_cap(wanted, in_use):
            in_use.add(tag)
            steps[True, tag].append(place.uid)
        for old in set(place.tag.split()) - {tag}:
            steps[False, old].append(place.uid)
        flags[place.uid] = Marks(place.flags, tag)
    for (present, tag), uids in sorted(steps.items()):
        if present and not opened.takes_keywords:
            raise Refused(NO_KEYWORDS)
        (add_keyword if present else remove_keyword)(server, uids, tag)
    with store.db.transaction():
        store.places.set_marks(folder.id, flags)
