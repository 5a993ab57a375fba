"""The keywords that athenad sets in INBOX."""

import re
import unicodedata
from collections.abc import Collection
from zlib import crc32

PREFIX = "athena-"
UNCATEGORIZED, OVERFLOW = "athena-uncategorized", "athena-suggested"
# Maildir keeps 26 keywords a folder for good. Leave room for the two above and for the user's own.
MAX_IN_FOLDER = 20
MAX_SLUG = 40
CHECKSUM_DIGITS = 8


def is_ours(keyword: str) -> bool:
    return re.fullmatch(r"athena-[a-z0-9-]+", keyword.lower()) is not None


def tag_for(path: str) -> str:
    letters = "".join(c for c in unicodedata.normalize("NFKD", path.casefold()) if not unicodedata.combining(c))
    slug = "-".join(re.findall("[a-z0-9]+", letters))
    if not slug or len(slug) > MAX_SLUG or not letters.isascii():  # what was dropped may be all that differs
        slug = f"{slug[: MAX_SLUG - CHECKSUM_DIGITS]}-{crc32(path.encode()):0{CHECKSUM_DIGITS}x}".strip("-")
    return PREFIX + slug


def within_cap(tag: str, in_use: Collection[str]) -> str:
    return tag if tag in in_use or tag == UNCATEGORIZED or len(in_use) < MAX_IN_FOLDER else OVERFLOW
