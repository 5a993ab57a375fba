"""Finds the messages in a Maildir, or in a tree of mbox or .eml files."""

import codecs
import mailbox
import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from athenad.domain.errors import AthenaError
from athenad.domain.folders import INBOX
from athenad.imap.names import Naming

_MBOX_START = b"From "
_CLIENT_SUFFIX = re.compile(r"\.(sbd|mbox|mbx)$")  # what mail clients add to a folder's name on disk
# Thunderbird keeps deleted mail in the mbox until it is compacted, with bit 0x0008 set in a header near the top.
_THUNDERBIRD_DELETED = re.compile(rb"^X-Mozilla-Status: *[0-9a-f]{3}[89a-f]\s*$", re.I | re.M)
_THUNDERBIRD_STATUS_BYTES = 500
_MAILDIR_FLAGS_FOLLOW = ":2,"
_MAILDIR_TRASHED = "T"


def raw_messages(root: Path) -> Iterator[tuple[str, bytes]]:
    """Every message under `root`, with its folder's path."""
    if not root.exists():
        raise AthenaError(f"{root} does not exist. Give a Maildir, or a folder of mbox or .eml files.")
    files = sorted(root.rglob("*")) if root.is_dir() else [root]
    for file in filter(Path.is_file, files):
        levels = file.relative_to(root).parts or (file.name,)
        try:
            yield from _messages_in(file, levels)
        except OSError as error:
            raise AthenaError(f"Cannot read {file}: {error.strerror}.") from None


def _messages_in(file: Path, levels: tuple[str, ...]) -> Iterator[tuple[str, bytes]]:
    """`levels` lead from the root to the file, and end with its name."""
    directories = levels[:-1]
    if _is_in_maildir(file):
        _, _, flags = file.name.partition(_MAILDIR_FLAGS_FOLLOW)
        if _MAILDIR_TRASHED not in flags:
            above_cur_or_new = directories[:-1]
            yield _maildir_path(above_cur_or_new), file.read_bytes()
    elif file.suffix.lower() == ".eml":
        yield _path(directories), file.read_bytes().removeprefix(codecs.BOM_UTF8)
    elif _is_mbox(file):
        path = _path(directories if file.name == "mbox" else levels)  # Apple Mail exports Travel.mbox/mbox
        for raw in _mbox_messages(file):
            yield path, raw


def _is_in_maildir(file: Path) -> bool:
    return file.parent.name in ("cur", "new") and (file.parent.parent / "cur").is_dir()


def _is_mbox(file: Path) -> bool:
    with file.open("rb") as content:
        return content.read(len(_MBOX_START)) == _MBOX_START


def _mbox_messages(file: Path) -> Iterator[bytes]:
    with closing(mailbox.mbox(file, create=False)) as box:
        for key in box.iterkeys():
            raw = box.get_bytes(key)
            if not _THUNDERBIRD_DELETED.search(raw, endpos=_THUNDERBIRD_STATUS_BYTES):
                yield raw


def _path(levels: Iterable[str]) -> str:
    path = "/".join(_CLIENT_SUFFIX.sub("", level) for level in levels)
    return Naming().path(path.encode(errors="replace")) or INBOX


def _maildir_path(levels: tuple[str, ...]) -> str:
    if levels and levels[-1].startswith("."):  # Maildir++ spells the whole path in one name: .INBOX.Home.Garden
        return _path(levels[-1].removeprefix(".").removeprefix("INBOX.").split("."))
    return _path(levels)
