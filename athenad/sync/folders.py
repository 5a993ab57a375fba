"""Follows folders as they are made, renamed and deleted."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

from athenad.domain import aside
from athenad.domain.errors import Refused
from athenad.domain.folders import ANY_UID, Folder, Folders, Role, Status
from athenad.imap.server import Listing, Server
from athenad.store.store import Store
from athenad.text.parse import message_id

# Answers come first, then new mail, then what is learned. All Mail is last, as by then most of it is known.
_URGENCY = {Role.ATHENA: 0, Role.WATCHED: 1, Role.UNCATEGORIZED: 2, Role.SNOOZE: 2, Role.CLASS: 3, Role.ALL_MAIL: 5}
_USUAL_URGENCY = 4
GROUP_FOLDERS, GROUP_MESSAGES = 20, 20_000
NEWEST_SHARED = 20  # messages of a folder that is newly shared are looked at, in case a card is among them


def by_urgency(folders: Iterable[Folder]) -> list[Folder]:
    return sorted(folders, key=lambda folder: (_urgency(folder), folder.id))


def _urgency(folder: Folder) -> int:
    return _URGENCY.get(folder.role, _USUAL_URGENCY)


def in_groups(due: Mapping[Folder, Status]) -> Iterator[list[Folder]]:
    """By urgency. The folders of a group are listed in one round trip, and downloaded in one stream."""
    for _, equally_urgent in groupby(by_urgency(due), key=_urgency):
        group, messages = list[Folder](), 0
        for folder in equally_urgent:
            if group and (len(group) == GROUP_FOLDERS or messages + due[folder].messages > GROUP_MESSAGES):
                yield group
                group, messages = [], 0
            group.append(folder)
            messages += due[folder].messages
        yield group


def follow(listing: dict[str, Listing], roles: dict[str, Role], server: Server, store: Store, now: float) -> bool:
    """Makes the store's folders those of the listing. Returns whether anything changed."""
    known = store.folders.all()
    listed_as = {path: (role, listing[path].takes_subfolders) for path, role in roles.items()}
    if {folder.path: (folder.role, folder.takes_subfolders) for folder in known} == listed_as:
        return False
    status = {path: listed.status or Status() for path, listed in listing.items()}
    renamed = _renamed(known, status, server, store)
    unrenamed = {folder.path: folder for folder in known if folder not in renamed.values()}
    gone = [unrenamed[path] for path in unrenamed.keys() - listing.keys()]

    def role_of(path: str) -> Role:
        """A folder for mail that is put aside stays one under another name."""
        if path in unrenamed or roles[path] not in (Role.CLASS, Role.OTHER_PROGRAM):
            return roles[path]
        if earlier := renamed.get(path):
            return earlier.role if aside.keeps_its_role(earlier, known) else roles[path]
        return Role.SNOOZE if aside.may_be_a_renamed_snooze_folder(path, gone, known) else roles[path]

    with store.db.transaction():
        for folder in gone:
            store.folders.remove(folder.id, now)
        for path in roles:
            if earlier := renamed.get(path) or unrenamed.get(path):
                _continue(store, earlier, path, role_of(path), status[path])
            else:
                _add(store, path, role_of(path), status[path], now, at_first_run=not known.by_id)
        for folder in store.folders.all():
            if (takes := listing[folder.path].takes_subfolders) != folder.takes_subfolders:
                store.folders.set_takes_subfolders(folder.id, takes=takes)
        store.journal.follow(store.folders.all())
    return True


def _add(store: Store, path: str, role: Role, status: Status, now: float, *, at_first_run: bool) -> None:
    first_arrival = status.next_arrival if at_first_run else ANY_UID
    if role is Role.SHARED and status.uidnext:
        first_arrival = max(ANY_UID, status.uidnext - NEWEST_SHARED)
    store.folders.add(
        path,
        role,
        uidvalidity=status.uidvalidity,
        first_arrival=first_arrival,
        started_at=None if at_first_run and status.messages else now,
    )


def _continue(store: Store, earlier: Folder, path: str, role: Role, status: Status) -> None:
    if earlier.path != path:
        store.folders.rename(earlier.id, path)
    if earlier.role is not role:
        # What it holds was there before it had this role, unless it could hold nothing.
        first_arrival = ANY_UID if earlier.role is Role.VIRTUAL else status.next_arrival
        store.folders.change_role(earlier.id, role, first_arrival=first_arrival)


def _renamed(known: Folders, status: dict[str, Status], server: Server, store: Store) -> dict[str, Folder]:
    """By its new path, each known folder that now has another."""
    gone = [folder for folder in known if folder.path not in status]
    # A folder may have been renamed, and a new one given its name.
    replaced = [old for old in known if old.path in status and status[old.path].uidvalidity != old.uidvalidity]
    candidates, renamed = gone + replaced, {}
    for path in status.keys() - known.by_path.keys():
        if earlier := next((old for old in candidates if _is_same(old, path, status, server, store)), None):
            renamed[path] = earlier
            candidates.remove(earlier)
    return renamed


def _is_same(folder: Folder, path: str, status: Mapping[str, Status], server: Server, store: Store) -> bool:
    """UIDVALIDITY alone will not do, since some servers repeat it."""
    if status[path].uidvalidity != folder.uidvalidity or status[path].uidnext < folder.status.uidnext:
        return False
    anchor = store.places.anchor(folder.id)
    if anchor is None:  # but a folder that has just been made for some moves has no message to be known by
        is_unique = sum(one.uidvalidity == folder.uidvalidity for one in status.values()) == 1
        return is_unique and store.journal.has_moves_to(folder.id)
    try:
        found = (server.message_ids(path, folder.uidvalidity, [anchor.uid]) or {}).get(anchor.uid)
    except Refused:
        return False
    return found is not None and message_id(found.body) == anchor.message_id
