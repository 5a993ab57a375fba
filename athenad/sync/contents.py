"""Compares one folder's UIDs and flags with the store's, and saves all that needs no download."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from athenad.domain.errors import Refused
from athenad.domain.folders import ANY_UID, NO_UID, SKIMMED, UNSORTED, Folder, Role, Status
from athenad.domain.mail import DELETED, SEEN, Marks
from athenad.domain.settings import Mode
from athenad.domain.shared_notes import FIRST_SYNC_DONE
from athenad.imap.server import Scan, ScanRequest, Server
from athenad.store.places import Anchor, Found
from athenad.store.store import Store
from athenad.text.parse import message_id

PARTIAL_VIEW = 1000  # a server that shows only the newest mail shows at least this many
RECENT_UIDS = 2000


class Compared(NamedTuple):
    folder: Folder  # with its new UIDVALIDITY, if it has one
    to_download: list[int]  # newest last
    departed: set[int]  # the messages that left it, or were marked as deleted
    changed: bool
    was_made_anew: bool
    gone: set[int]  # UIDs
    marked_deleted: set[int]


class _Difference(NamedTuple):
    new: set[int]
    gone: set[int]
    reflagged: dict[int, Marks]


def compare_all(
    server: Server, store: Store, due: Mapping[Folder, Status], mode: Mode, now: float
) -> Iterator[tuple[Folder, Compared | Refused]]:
    """Each comes with what the survey just said of it."""
    anchors = {folder: store.places.anchor(folder.id) if due[folder] != folder.status else None for folder in due}
    requests = [
        ScanRequest(folder.path, _changed_since(folder, due[folder]), anchor.uid if anchor else None)
        for folder, anchor in anchors.items()
    ]
    for folder, scan in zip(due, server.scan_all(requests), strict=True):
        try:
            if isinstance(scan, Refused):
                raise scan
            yield folder, _compare(server, store, folder, due[folder], scan, anchors[folder], mode, now)
        except Refused as refusal:
            yield folder, refusal


def _changed_since(folder: Folder, status: Status) -> int | None:
    return folder.status.modseq if status.modseq and folder.status.modseq else None


def _compare(
    server: Server,
    store: Store,
    folder: Folder,
    status: Status,
    scan: Scan,
    anchor: Anchor | None,
    mode: Mode,
    now: float,
) -> Compared:
    changed_since = _changed_since(folder, status)
    made_anew = _was_made_anew(folder, status, scan, anchor)
    if made_anew:
        folder = _start_over(store, folder, status, scan.status.uidvalidity)
        changed_since, scan = None, server.scan(folder.path)
    if folder.first_arrival == NO_UID:
        folder = replace(folder, first_arrival=max(scan.marks, default=0) + 1)
        store.folders.set_first_arrival(folder.id, folder.first_arrival)

    new, gone, reflagged = _difference(server, store, folder, scan, only_changes=changed_since is not None)
    skimmed = {uid for uid in new if _is_skimmed(folder, uid, scan.marks.get(uid))}
    marked_deleted = {uid for uid, marks in reflagged.items() if marks.flags & DELETED}
    departed = store.places.messages_at(folder.id, gone | marked_deleted)
    if reflagged or gone or skimmed:
        with store.db.transaction():
            if folder.role in UNSORTED:
                _note_reading(store, folder, reflagged, mode, now)
            store.places.set_marks(folder.id, reflagged)
            store.places.remove(folder.id, gone)
            store.places.add(folder.id, (Found(uid, scan.marks.get(uid, Marks())) for uid in skimmed))
    changed = made_anew or bool(gone or reflagged)
    return Compared(folder, sorted(new - skimmed), departed, changed, made_anew, gone, marked_deleted)


def _note_reading(store: Store, folder: Folder, reflagged: dict[int, Marks], mode: Mode, now: float) -> None:
    """What is marked unread again stays. So does what is unstarred, but in tidy mode, where that sets it free."""
    before = store.places.marks_in(folder.id, reflagged.keys())

    def is_unmarked_again(uid: int) -> bool:
        was, is_now = before[uid].flags, reflagged[uid].flags
        looks_untouched = bool(was) and not is_now
        return bool(was & SEEN and not is_now & SEEN) or (looks_untouched and mode is not Mode.TIDY)

    read = [uid for uid, marks in reflagged.items() if marks.flags & SEEN]
    store.provenance.seen_read(store.places.messages_at(folder.id, read), now)
    store.pin(list(store.places.messages_at(folder.id, list(filter(is_unmarked_again, before)))))


def _was_made_anew(folder: Folder, status: Status, scan: Scan, anchor: Anchor | None) -> bool:
    """Some servers give a folder that was deleted and made again its old UIDVALIDITY."""
    went_back = status.uidnext < folder.status.uidnext or 0 < status.modseq < folder.status.modseq
    at_anchor = message_id(scan.anchor_header) if scan.anchor_header else ""
    holds_other_mail = anchor is not None and at_anchor not in (anchor.message_id, "")
    return scan.status.uidvalidity != folder.uidvalidity or went_back or holds_other_mail


def _start_over(store: Store, folder: Folder, status: Status, uidvalidity: int) -> Folder:
    """Once a folder has been read, any stranger in it is an arrival. Until then, its mail may be old."""
    has_been_read = store.notes.get(FIRST_SYNC_DONE) and folder.uidvalidity
    first_arrival = ANY_UID if has_been_read else status.next_arrival
    store.folders.start_over(folder.id, uidvalidity=uidvalidity, first_arrival=first_arrival)
    return replace(folder, status=Status(), uidvalidity=uidvalidity, first_arrival=first_arrival)


def _difference(server: Server, store: Store, folder: Folder, scan: Scan, *, only_changes: bool) -> _Difference:
    known = store.places.marks_in(folder.id, scan.marks.keys() if only_changes else None)
    new, gone = scan.marks.keys() - known.keys(), known.keys() - scan.marks.keys()
    reflagged = {uid: marks for uid, marks in scan.marks.items() if uid in known and known[uid] != marks}
    # CHANGEDSINCE does not name what was expunged (RFC 7162, section 3.1.4.1), but the count gives it away.
    if only_changes and (size := store.places.size(folder.id)) + len(new) != scan.status.messages:
        new, gone = _find_expunged(server, store, folder, scan, size, new)
    if gone and server.quirks.shows_only_newest and scan.status.messages >= PARTIAL_VIEW:
        oldest_shown = min(server.uids_in(folder.path, folder.uidvalidity), default=0)
        gone = {uid for uid in gone if uid > oldest_shown}
    return _Difference(new, gone, reflagged)


def _find_expunged(
    server: Server, store: Store, folder: Folder, scan: Scan, size: int, new: set[int]
) -> tuple[set[int], set[int]]:
    """Returns the new UIDs and those that are gone. Most that go are recent, and listing all can take minutes."""
    lowest = folder.status.uidnext - RECENT_UIDS
    if size > RECENT_UIDS and lowest > 1:
        known = store.places.marks_in(folder.id, list(range(lowest, folder.status.uidnext))).keys()
        gone = known - server.uids_in(folder.path, folder.uidvalidity, lowest=lowest)
        if size + len(new) - len(gone) == scan.status.messages:
            return new, gone
    listed, known = server.uids_in(folder.path, folder.uidvalidity), store.places.marks_in(folder.id).keys()
    return listed - known, known - listed


def _is_skimmed(folder: Folder, uid: int, marks: Marks | None) -> bool:
    """Whether its UID is only noted, and the message never downloaded."""
    if folder.role not in SKIMMED or uid >= folder.first_arrival:
        return False
    if folder.role in (Role.EXCLUDED, Role.SHARED):
        return True
    is_untouched = marks is not None and not marks.flags
    return not is_untouched  # unread mail taken out of Junk must not pass for new
