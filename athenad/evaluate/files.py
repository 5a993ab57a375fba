"""An account's mail on disk, in the folders that its server would show."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Protocol

from athenad.domain.errors import AthenaError
from athenad.domain.folders import Role
from athenad.domain.folders.roles import NOTHING_OBSERVED, Observed, RoleRules, assign_roles
from athenad.evaluate.accounts import account_directory
from athenad.evaluate.folder_paths import paths_in
from athenad.evaluate.mailbox_files import Box, Exported, find_boxes
from athenad.evaluate.takeout import Takeout, takeout_files

WHAT_TO_GIVE = "Give a Maildir, a Google Takeout mbox, or a folder of mbox or .eml files."
_ARCHIVE_SUFFIXES = (".zip", ".tgz")  # as Takeout is downloaded


class Export(Protocol):
    folders: set[str]  # the empty ones too

    def messages(self) -> Iterator[tuple[str, Exported]]:
        """Each with its folder's path."""


def open_export(root: Path) -> Export:
    if not root.exists():
        raise AthenaError(f"{root} does not exist. {WHAT_TO_GIVE}")
    if root.is_file() and root.suffix.lower() in _ARCHIVE_SUFFIXES:
        raise AthenaError(f"{root} is compressed. Unpack it, and give the directory.")
    boxes = find_boxes(root)
    if takeout := takeout_files(boxes):
        _refuse_other_mail(root, boxes, takeout)
        return Takeout(takeout)
    account = account_directory(root, boxes) if root.is_dir() else root.parent
    return _Tree(account, [box for box in boxes if box.files or box.place.is_relative_to(account)])


def raw_messages(root: Path) -> Iterator[tuple[str, bytes]]:
    return ((path, raw.content) for path, raw in open_export(root).messages())


def roles_on_disk(paths: Iterable[str], observed: Observed = NOTHING_OBSERVED) -> dict[str, Role]:
    """There, folders have no attributes."""
    return assign_roles(dict.fromkeys(paths, ()), RoleRules(), observed)


class _Tree:
    def __init__(self, account: Path, boxes: Collection[Box]) -> None:
        self._boxes = boxes
        self._paths = paths_in(account, boxes)
        self.folders = set(self._paths.values())

    def messages(self) -> Iterator[tuple[str, Exported]]:
        return ((self._paths[box.place], raw) for box in self._boxes for raw in box.messages())


def _refuse_other_mail(root: Path, boxes: Collection[Box], takeout: list[Box]) -> None:
    if other := next((box.files[0] for box in boxes if box.files and box not in takeout), None):
        file = takeout[0].place
        alone = file if other.is_relative_to(file.parent) else file.parent
        raise AthenaError(
            f"{root} holds a Google Takeout and other mail, such as {other}. Give {alone} for the Takeout, "
            "or move it away to read the rest."
        )
