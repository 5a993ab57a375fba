"""Reads Google Takeout: mbox files whose messages list their own labels."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator
from email import policy
from email.parser import BytesHeaderParser

from athenad.domain.mail import START_BYTES
from athenad.evaluate.gmail_labels import Labels, read_labels
from athenad.evaluate.mailbox_files import THUNDERBIRD_INDEX, Box, Exported, Format, header_of
from athenad.text.identity import identity

# Case matters: getmail writes X-GMAIL-LABELS, in another syntax.
_GMAIL_HEADER = re.compile(rb"^(X-Gmail-Labels|X-GM-THRID):", re.M)
_THUNDERBIRD_HEADER = re.compile(rb"^X-Mozilla-Status:", re.M)
_JOINERS = "\u200c\u200d"  # spelling in Persian, and part of many emoji


def takeout_files(boxes: Collection[Box]) -> list[Box]:
    """Mail keeps its old labels when a client files it elsewhere. Then the client's folders count."""
    filled = [box for box in boxes if box.files]
    labelled = [box for box in filled if box.format is Format.MBOX and _GMAIL_HEADER.search(_first_header(box))]
    return labelled if len(filled) == 1 else list(filter(_is_as_downloaded, labelled))


class Takeout:
    def __init__(self, boxes: Collection[Box]) -> None:
        self._boxes = boxes
        self._labels = [_labels(raw) for raw in _each_once(boxes)]  # all are needed to tell Gmail's from the owner's
        self._meanings = read_labels(Counter(self._labels))
        self.folders = {path for meaning in self._meanings.values() for path in meaning.paths}

    def messages(self) -> Iterator[tuple[str, Exported]]:
        """As over IMAP, a message with two labels is in both."""
        for labels, raw in zip(self._labels, _each_once(self._boxes), strict=True):
            paths, flags = self._meanings[labels]
            for path in paths:
                yield path, Exported(raw, flags)


def _is_as_downloaded(box: Box) -> bool:
    (file,) = box.files
    is_indexed = file.with_name(file.name + THUNDERBIRD_INDEX).exists()
    return file.suffix.lower() == ".mbox" and not is_indexed and not _THUNDERBIRD_HEADER.search(_first_header(box))


def _first_header(box: Box) -> bytes:
    return header_of(box.start(START_BYTES))


def _each_once(boxes: Collection[Box]) -> Iterator[bytes]:
    """An export of chosen labels has a file for each, and repeats a message in all of its own."""
    seen: set[int] = set()
    for box in boxes:
        for raw, _ in box.messages():
            if (known_as := identity(raw[:START_BYTES])) not in seen:
                seen.add(known_as)
                yield raw


def _labels(raw: bytes) -> Labels:
    listed = BytesHeaderParser(policy=policy.default).parsebytes(header_of(raw)).get("X-Gmail-Labels", "")
    printable = "".join(letter if letter.isprintable() or letter in _JOINERS else " " for letter in listed)
    labels = (label.strip(" /") for label in next(csv.reader([printable], skipinitialspace=True)))
    return tuple(dict.fromkeys(filter(None, labels)))
