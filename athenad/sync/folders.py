"""Follows folders as they are made, renamed and deleted."""

from contextlib import suppress

from athenad.config.schema import Config
from athenad.domain.errors import Refused
from athenad.domain.folders import Folder, Role, Status
from athenad.domain.roles import RoleRules, assign_roles
from athenad.imap.server import Listing, Server
from athenad.store.store import Store
from athenad.text.parse import message_id


def spellings(typed: list[str], server: Server) -> list[str]:
    """People write a folder either way: Work/Clients, or INBOX.Work.Clients as the server does."""
    return [*(name.strip("/") for name in typed), *(server.naming.path(name.encode()) for name in typed)]


def roles_of(listing: dict[str, Listing], server: Server, config: Config) -> dict[str, Role]:
    folders = config.folders
    watch, exclude, archives = (
        spellings(typed, server) for typed in (folders.watch, folders.exclude, folders.archives)
    )
    rules = RoleRules(
        watch=watch,
        exclude=exclude,
        archives=archives,
        uncategorized=folders.uncategorized,
        folders_are_labels=server.quirks.folders_are_labels,
    )
    return assign_roles({path: listed.attributes for path, listed in listing.items()}, rules)


def follow(listing: dict[str, Listing], server: Server, store: Store, config: Config, now: float) -> bool:
    """Returns whether anything changed."""
    roles = roles_of(listing, server, config)
    status = {path: listed.status or Status() for path, listed in listing.items()}
    known = store.folders.all()
    if {folder.path: folder.role for folder in known} == roles:
        return False
    gone = [folder for folder in known if folder.path not in listing]
    # A folder may have been renamed, and a new one given its name.
    candidates = gone + [f for f in known if f.path in listing and status[f.path].uidvalidity != f.uidvalidity]
    renamed: dict[str, Folder] = {}
    for path in listing.keys() - known.by_path.keys():
        if earlier := next(
            (folder for folder in candidates if _is_same(folder, path, status[path], server, store)), None
        ):
            renamed[path] = earlier
            candidates.remove(earlier)
    continued = {f.path: f for f in known if f not in renamed.values()} | renamed

    first_run = not known.by_id
    with store.db.transaction():
        for folder in set(gone) - set(renamed.values()):
            store.folders.remove(folder.id, now)
        for path, role in roles.items():
            uidvalidity, uidnext, messages, *_ = status[path]
            if (was := continued.get(path)) is None:
                started_at = 0 if first_run and messages else now
                store.folders.add(
                    path,
                    role,
                    uidvalidity=uidvalidity,
                    first_arrival=uidnext if first_run else 0,
                    started_at=started_at,
                )
                continue
            if was.path != path:
                store.folders.rename(was.id, path)
            if was.role is not role:
                store.folders.change_role(was.id, role, first_arrival=0 if was.role is Role.VIRTUAL else uidnext)
    return True


def _is_same(folder: Folder, path: str, status: Status, server: Server, store: Store) -> bool:
    """UIDVALIDITY alone will not do, since some servers repeat it."""
    if status.uidvalidity == folder.uidvalidity and status.uidnext >= folder.status.uidnext:
        uid, expected = store.places.anchor(folder.id) or (0, "")
        with suppress(Refused):
            server.open(path)
            found = server.message_ids([uid] if uid else [])
            return uid in found and message_id(found[uid].body) == expected
    return False
