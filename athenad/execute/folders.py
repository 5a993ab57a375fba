"""Makes folders, and removes those of ours that have gone out of use."""

import secrets
from collections.abc import Collection
from contextlib import suppress

from athenad.domain.errors import Refused
from athenad.domain.facts import FINISHED_FOLDERS
from athenad.domain.folders import ASIDE, Folder, is_ours_to_remove, is_under
from athenad.domain.mail import DAY
from athenad.imap import changes
from athenad.imap.server import Server
from athenad.store.store import Store

EMPTY_SECONDS = 3 * DAY


def create_with_parents(server: Server, path: str, existing: Collection[str]) -> None:
    """Parents are made and subscribed too: some clients hide a folder under one that is not."""
    parent = path.rpartition("/")[0]
    if parent and parent not in existing:
        create_with_parents(server, parent, existing)
    changes.create(server, path)


def tidy(server: Server, store: Store, homes: Collection[str], now: float) -> bool:
    folders = store.folders.all()
    finished = store.notes.all(FINISHED_FOLDERS)
    parents = {folder.path.rpartition("/")[0] for folder in folders}
    idle = [
        folder
        for folder in folders
        if (is_ours_to_remove(folder.path) or folder.path in finished)
        and folder.path not in parents
        and not any(is_under(home, folder.path) for home in homes)
        and store.places.is_empty(folder)
    ]
    earlier = store.bag.get("empty_since", {})
    since = {folder.path: earlier.get(folder.path, now) for folder in idle}
    due = [path for path in since if path in finished or path.startswith(ASIDE) or now - since[path] > EMPTY_SECONDS]
    removed = [path for path in due if remove_if_empty(server, folders.by_path[path])]
    store.bag.set("empty_since", {path: at for path, at in since.items() if path not in due} or None)
    for path, asked_at in finished.items():
        if path in due or now - asked_at > DAY:
            store.notes.set(FINISHED_FOLDERS.of(path), None)
    return bool(removed)


def remove_if_empty(server: Server, folder: Folder, aside_prefix: str = ASIDE) -> bool:
    """DELETE destroys whatever was dropped in a moment before, so the folder is first moved out of reach."""
    path, aside = folder.path, aside_prefix + secrets.token_hex(4)
    with suppress(Refused):
        changes.rename(server, path, aside)
        status = server.glance([aside]).get(aside)
        # Without UIDPLUS it still holds our old cards, marked as deleted.
        if status is None or (status.messages and status[1:3] != folder.status[1:3]):
            changes.rename(server, aside, path)
            return False
        changes.delete(server, aside)
        changes.unsubscribe(server, path)
        changes.unsubscribe(server, aside)
        return True
    return False


def remove_parent(server: Server, path: str) -> None:
    changes.unsubscribe(server, path)
    changes.delete(server, path)
