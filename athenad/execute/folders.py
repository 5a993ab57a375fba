"""Makes folders, and removes empty ones without ever taking mail along."""

import secrets

from athenad.domain.errors import Refused
from athenad.domain.folders import Folder, Folders, Role, Status, leaf, parent
from athenad.imap import changes
from athenad.imap.server import Server


class FolderMaker:
    def __init__(self, server: Server, folders: Folders) -> None:
        self._server, self._folders = server, folders
        self._existing = set(folders.by_path)

    def make(self, path: str) -> None:
        """Parents are made and subscribed too: some clients hide a folder under one that is not."""
        if not self._server.can_name(path):
            delimiter = self._server.naming.delimiter
            raise Refused(f"It cannot have “{delimiter}” or an invisible character in a name, as in {path}.")
        if parent(path) and parent(path) not in self._existing and parent(path) not in self._server.survey():
            self.make(parent(path))
        try:
            changes.create(self._server, path)
        except Refused:
            if not self._open_up(parent(path)):
                raise
            changes.create(self._server, path)
        self._existing.add(path)

    def _open_up(self, path: str) -> bool:
        """With mbox storage a folder holds mail or folders, so an empty one of ours is made anew for folders."""
        known = self._folders.by_path.get(path)
        listed = self._server.survey().get(path) if known is None or known.role is Role.ATHENA else None
        if listed is None or listed.takes_subfolders or listed.status is None or listed.status.messages:
            return False
        if not _remove_unless_filled(self._server, path, listed.status, removal_prefix=f"{path} removing "):
            return False
        changes.create_as_parent(self._server, path)
        return True


def remove_if_empty(server: Server, folder: Folder, *, removal_prefix: str) -> bool:
    if folder.role is Role.VIRTUAL:
        return _remove_parent(server, folder.path)
    return _remove_unless_filled(server, folder.path, folder.status, removal_prefix=removal_prefix)


def _remove_parent(server: Server, path: str) -> bool:
    """It can hold no mail, and is not deleted while it has a child (RFC 3501, section 6.3.4)."""
    try:
        changes.unsubscribe(server, path)
        changes.delete(server, path)
    except Refused:  # most servers drop such a parent with its last child
        return False
    return path not in server.survey()


def _remove_unless_filled(server: Server, path: str, since: Status, *, removal_prefix: str) -> bool:
    """DELETE destroys whatever was dropped in a moment before, so the folder is first moved out of reach."""
    doomed = removal_prefix + secrets.token_hex(4)
    try:
        changes.rename(server, path, doomed)
        status = server.glance([doomed]).get(doomed)
        beside = f"{parent(path)}/{leaf(doomed)}"  # GreenMail renames a folder, but leaves it under its old parent
        if status is None and parent(path) and (status := server.glance([beside]).get(beside)):
            doomed = beside
        if status is None or _has_gained_mail(status, since=since):
            changes.rename(server, doomed, path)
            return False
        changes.delete(server, doomed)
        changes.unsubscribe(server, path)
        changes.unsubscribe(server, doomed)
    except Refused:
        return False
    return True


def _has_gained_mail(status: Status, *, since: Status) -> bool:
    """Without UIDPLUS an empty folder still holds our old cards, marked as deleted."""
    return status.messages > 0 and (status.uidnext != since.uidnext or status.messages != since.messages)
