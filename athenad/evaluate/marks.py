"""Whether an exported message was starred or answered, as each kind of export tells it."""

import re

from athenad.domain.mail import ANSWERED, FLAGGED, START_BYTES

_MAILDIR_LETTERS = {"F": FLAGGED, "R": ANSWERED}
_MBOX_LETTERS = {"F": FLAGGED, "A": ANSWERED}
_THUNDERBIRD_BITS = {0x0004: FLAGGED, 0x0002: ANSWERED}
_MBOX_STATUS = re.compile(rb"^X-Status: *([A-Z]+)", re.M)
_THUNDERBIRD_STATUS = re.compile(rb"^X-Mozilla-Status: *([0-9a-f]{4})", re.I | re.M)
_END_OF_HEADER = re.compile(rb"\r?\n\r?\n")


def header_of(raw: bytes) -> bytes:
    return _END_OF_HEADER.split(raw[:START_BYTES], maxsplit=1)[0]


def of_maildir(letters: str) -> int:
    return sum(flag for letter, flag in _MAILDIR_LETTERS.items() if letter in letters)


def of_header(raw: bytes) -> int:
    header = header_of(raw)
    if status := _THUNDERBIRD_STATUS.search(header):
        return sum(flag for bit, flag in _THUNDERBIRD_BITS.items() if int(status[1], 16) & bit)
    status = _MBOX_STATUS.search(header)
    return sum(flag for letter, flag in _MBOX_LETTERS.items() if status and letter in status[1].decode())
