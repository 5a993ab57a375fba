"""Finds the folders on disk, and reads each: a Maildir, an mbox file, or a directory of .eml files."""

import codecs
import mailbox
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from athenad.domain.errors import AthenaError
from athenad.domain.mail import ANSWERED, FLAGGED, SEEN, START_BYTES

THUNDERBIRD_INDEX = ".msf"
_MBOX_START = b"From "
# Thunderbird keeps deleted mail in the mbox until it is compacted, with bit 0x0008 set in a header near the top.
_THUNDERBIRD_DELETED = re.compile(rb"^X-Mozilla-Status: *[0-9a-f]{3}[89a-f]\s*$", re.I | re.M)
_THUNDERBIRD_STATUS_BYTES = 500
_MAILDIR_FLAGS_FOLLOW = ":2,"
_MAILDIR_TRASHED = "T"

_MAILDIR_LETTERS = {"S": SEEN, "F": FLAGGED, "R": ANSWERED}
_MBOX_LETTERS = {"R": SEEN, "F": FLAGGED, "A": ANSWERED}
_THUNDERBIRD_BITS = {0x0001: SEEN, 0x0004: FLAGGED, 0x0002: ANSWERED}
_MBOX_STATUS = re.compile(rb"^(?:X-)?Status: *([A-Z]+)[ \r]*$", re.M)
_THUNDERBIRD_STATUS = re.compile(rb"^X-Mozilla-Status: *([0-9a-f]{4})", re.I | re.M)
_END_OF_HEADER = re.compile(rb"\r?\n\r?\n")


class Format(Enum):
    MAILDIR = auto()
    MBOX = auto()
    EML = auto()


class Exported(NamedTuple):
    content: bytes
    flags: int  # SEEN, FLAGGED and ANSWERED


@dataclass
class Box:
    """One folder, as it is on disk."""

    place: Path
    format: Format
    files: list[Path]  # none if it is empty

    def messages(self) -> Iterator[Exported]:
        for file in self.files:
            with _reading(file):
                if self.format is Format.MBOX:
                    yield from (Exported(content, flags_in_header(content)) for content in _mbox_messages(file))
                else:
                    content = file.read_bytes().removeprefix(codecs.BOM_UTF8)
                    _, is_maildirs, letters = file.name.partition(_MAILDIR_FLAGS_FOLLOW)
                    yield Exported(content, flags_in_name(letters) if is_maildirs else flags_in_header(content))

    def start(self, size: int) -> bytes:
        with _reading(self.files[0]), self.files[0].open("rb") as content:
            return content.read(size)


def find_boxes(root: Path) -> list[Box]:
    """Empty folders too: an Exchange account is known by its Calendar and Contacts, which often export no mail."""
    boxes: dict[Path, Box] = {}
    for entry in sorted(root.rglob("*")) if root.is_dir() else [root]:
        with _reading(entry):
            found = _box_of(entry, root)
        if found:
            known = boxes.setdefault(found.place, Box(found.place, found.format, []))
            if found.files:
                known.format = found.format
                known.files += found.files
    return list(boxes.values())


def _box_of(entry: Path, root: Path) -> Box | None:
    """The folder that one directory entry is part of, if any."""
    if not entry.is_file():
        return Box(entry.parent, Format.MAILDIR, []) if entry.name == "cur" else None
    if entry.parent.name in ("cur", "new") and (entry.parent.parent / "cur").is_dir():
        _, _, flags = entry.name.partition(_MAILDIR_FLAGS_FOLLOW)
        return None if _MAILDIR_TRASHED in flags else Box(entry.parent.parent, Format.MAILDIR, [entry])
    if entry.suffix.lower() == ".eml":
        return Box(entry.parent, Format.EML, [entry])
    if entry.suffix == THUNDERBIRD_INDEX:
        return Box(entry.with_suffix(""), Format.MBOX, [])
    if _is_mbox(entry):
        is_apples = entry.name == "mbox" and entry != root  # Apple Mail exports Travel.mbox/mbox
        return Box(entry.parent if is_apples else entry, Format.MBOX, [entry])
    return None


def _is_mbox(file: Path) -> bool:
    with file.open("rb") as content:
        return content.read(len(_MBOX_START)) == _MBOX_START


def _mbox_messages(file: Path) -> Iterator[bytes]:
    with closing(mailbox.mbox(file, create=False)) as box:
        for key in box.iterkeys():
            raw = box.get_bytes(key)
            if not _THUNDERBIRD_DELETED.search(raw, endpos=_THUNDERBIRD_STATUS_BYTES):
                yield raw


@contextmanager
def _reading(file: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise AthenaError(f"Cannot read {file}: {error.strerror}.") from None


def header_of(raw: bytes) -> bytes:
    return _END_OF_HEADER.split(raw[:START_BYTES], maxsplit=1)[0]


def flags_in_name(letters: str) -> int:
    return sum(flag for letter, flag in _MAILDIR_LETTERS.items() if letter in letters)


def flags_in_header(raw: bytes) -> int:
    header = header_of(raw)
    if status := _THUNDERBIRD_STATUS.search(header):
        return sum(flag for bit, flag in _THUNDERBIRD_BITS.items() if int(status[1], 16) & bit)
    letters = b"".join(_MBOX_STATUS.findall(header)).decode()
    return sum(flag for letter, flag in _MBOX_LETTERS.items() if letter in letters)
