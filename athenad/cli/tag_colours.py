"""A colour for each tag, the same in a window and in a terminal."""

from typing import NamedTuple
from zlib import crc32


class Colour(NamedTuple):
    rgb: str
    terminal: int  # its number among xterm's 256


# Each has a contrast of 3.5 or more both on white and on a dark theme's #1e1e1e. None can have much over 4 on both.
GREY, TEAL = Colour("#878787", 102), Colour("#5f8787", 66)  # dull, for the tags that name no folder
# The order is fixed: a change would recolour everybody's folders.
FOR_FOLDERS = (
    Colour("#ff0000", 196),
    Colour("#d75f5f", 167),
    Colour("#d75f00", 166),
    Colour("#af5f00", 130),
    Colour("#878700", 100),
    Colour("#5f8700", 64),
    Colour("#008700", 28),
    Colour("#00875f", 29),
    Colour("#0087af", 31),
    Colour("#0087ff", 33),
    Colour("#5f5fff", 63),
    Colour("#af5fff", 135),
    Colour("#af5faf", 133),
    Colour("#d700d7", 164),
    Colour("#ff0087", 198),
    Colour("#af5f87", 132),
)


def colour_of(keyword: str) -> Colour:
    """By the keyword alone, so that it stays as other folders come and go."""
    return FOR_FOLDERS[crc32(keyword.encode()) % len(FOR_FOLDERS)]
