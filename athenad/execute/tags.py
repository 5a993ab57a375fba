"""Sets our keywords, and takes them off."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress

from athenad.domain import tags
from athenad.domain.backoff import Backoff
from athenad.domain.errors import Refused
from athenad.domain.folders import INBOX, Folder
from athenad.domain.mail import HOUR, Marks
from athenad.domain.plan import Retag
from athenad.domain.warnings import WarningKind
from athenad.imap import changes
from athenad.imap.server import Server
from athenad.store.store import Store

NO_KEYWORDS = "The server does not keep keywords, so mail is not tagged. The inbox cards say the same."


class _NoKeywords(Refused):
    """The folder says so when it is opened."""


class Tagger:
    def __init__(self, server: Server, store: Store) -> None:
        self._server, self._store = server, store
        self._refusing: set[int] = set()  # folders that take no keywords
        self._backoff = Backoff(longest=HOUR)  # by folder, after any other refusal
        # Each connection tries again, to see whether the warning is still true.
        self._doubts_warning = bool(store.warnings.causes(WarningKind.NO_KEYWORDS))
        if self._doubts_warning:
            store.verdicts.mark_untagged()

    def run(self, retags: Sequence[Retag], now: float) -> int:
        folders, tried = self._store.folders.all(), 0
        for number, own in by_folder(retags).items():
            if number not in self._refusing and not self._backoff.delays(folders.by_id[number].path, now):
                self._tag(folders.by_id[number], own, now)
                tried += len(own)
        if not self._backoff.delays(INBOX, now):
            self._store.verdicts.mark_tagged()
            if self._backoff.refusals(INBOX) or self._doubts_warning:
                self._ask_whether_keywords_last(folders.by_path[INBOX])
        return tried

    def retries(self, now: float) -> list[float]:
        return self._backoff.ends(now)

    def _tag(self, folder: Folder, retags: Sequence[Retag], now: float) -> None:
        warning = ""
        try:
            retag(self._server, self._store, folder, retags)
            self._backoff.end(folder.path)
        except Refused as refusal:
            if isinstance(refusal, _NoKeywords) or refusal.is_lasting:
                self._refusing.add(folder.id)
                warning = NO_KEYWORDS
            else:
                self._backoff.start(folder.path, now)
                warning = f"The server refused to tag mail: {refusal} It will be tried again."
        if folder.path == INBOX:
            self._store.warnings.update(WarningKind.NO_KEYWORDS, warning, applies=bool(warning))

    def _ask_whether_keywords_last(self, inbox: Folder) -> None:
        """There may have been nothing to tag, and so nothing to tell by."""
        self._doubts_warning = False
        self._backoff.end(INBOX)
        with suppress(Refused):
            if inbox.id not in self._refusing and self._server.open(INBOX, write=True).takes_keywords:
                self._store.warnings.clear(WarningKind.NO_KEYWORDS)


def by_folder(retags: Iterable[Retag]) -> dict[int, list[Retag]]:
    grouped = defaultdict(list)
    for one in retags:
        grouped[one.place.folder].append(one)
    return grouped


def retag(server: Server, store: Store, folder: Folder, retags: Sequence[Retag]) -> None:
    opened = server.open(folder.path, write=True)
    if opened.status.uidvalidity != folder.uidvalidity:
        return
    in_use, marks = set(opened.keywords), {}
    to_add, to_remove = defaultdict(list), defaultdict(list)  # UIDs by keyword
    for place, wanted in retags:
        tag = tags.within_cap(wanted, in_use) if wanted else ""
        if tag:
            in_use.add(tag)
            to_add[tag].append(place.uid)
        for old in set(place.tag.split()) - {tag}:
            to_remove[old].append(place.uid)
        marks[place.uid] = Marks(place.flags, tag)
    for keyword, uids in sorted(to_remove.items()):
        changes.remove_keyword(server, uids, keyword)
    if to_add and not opened.takes_keywords:
        raise _NoKeywords(NO_KEYWORDS)
    for keyword, uids in sorted(to_add.items()):
        changes.add_keyword(server, uids, keyword)
    with store.db.transaction():
        store.places.set_marks(folder.id, marks)
