"""Files that only their owner can read. What root makes in another user's directory is that user's.

Root runs the commands for the system unit, whose own user owns the state directory.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

ROOT = 0


def make_directory(path: Path) -> None:
    """And those above it. Root's own stay open, since a unit's user has to get through them."""
    for missing in reversed([level for level in (path, *path.parents) if not level.exists()]):
        missing.mkdir(mode=0o700, exist_ok=True)
        hand_over(missing)
        if missing != path and missing.stat().st_uid == ROOT:
            missing.chmod(0o755)


def ensure_file(path: Path) -> None:
    """It is empty if it is new."""
    if not path.exists():
        os.close(os.open(path, os.O_CREAT | os.O_RDONLY | os.O_NOFOLLOW, 0o600))
        hand_over(path)


def write_anew(path: Path) -> BinaryIO:
    """Never through a link that stands in its place."""
    path.unlink(missing_ok=True)
    file = os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb")
    hand_over(path)
    return file


def hand_over(path: Path) -> None:
    """To the owner of its directory. A link is not followed, and a file with a second name may be any of root's."""
    if os.geteuid() != ROOT:
        return
    directory, found = path.parent.stat(), path.lstat()
    if found.st_uid == ROOT != directory.st_uid and (found.st_nlink == 1 or path.is_dir()):
        with suppress(PermissionError):  # as in a container, or on NFS
            os.chown(path, directory.st_uid, directory.st_gid, follow_symlinks=False)


def flush_to_disk(path: Path) -> None:
    """A file's content, or a directory's names."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
