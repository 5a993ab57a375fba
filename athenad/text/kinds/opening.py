"""The first words that a sender wrote for one message. After a change, run `make kinds`.

Around them stands a *frame* that any kind of mail may have: "view in browser", a menu, a footer.
"""

import re
from collections.abc import Iterable, Mapping
from itertools import repeat
from typing import NamedTuple

from athenad.text.words import spaced

LOOKED_AT, OPENING = 800, 400  # characters, without links

# In log odds of a frame.
OTHER_WORD = -0.5  # one that no frame has
CLEARLY_A_FRAME = 3.0

_LINK = re.compile(r"(?:https?://|www\.)[!-~]+|(?<![!-~])[!-~]{1,64}@[!-~]+")
_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"000000000")
_SIGNS = {"%": " 0p ", "％": " 0p ", "€": " 0c ", "$": " 0c ", "£": " 0c ", "?": " 0q ", "!": " 0x "}  # as words


def start(text: str) -> str:
    """On one line, and without links and addresses."""
    pieces = text.split(maxsplit=LOOKED_AT // 4)[: LOOKED_AT // 4]
    if "://" in text or "@" in text or "www." in text:
        pieces = [_LINK.sub("", piece) if "." in piece else piece for piece in pieces]
    return " ".join(pieces)[:LOOKED_AT]


def words(text: str) -> list[bytes]:
    for sign, word in _SIGNS.items():
        text = text.replace(sign, word)
    return spaced(text).translate(_DIGITS_AS_ZERO).split()


class _Fall(NamedTuple):
    """Of a running sum: where it starts and ends, and how much the sum rises before and after it."""

    begin: int
    end: int
    rise_before: float
    rise_after: float


def opening(start: str, frame_odds: Mapping[bytes, float]) -> list[bytes]:
    """The stretch that is least like a frame is the one over which the running sum of the odds falls furthest."""
    found = words(start)
    fall = _furthest_fall(map(frame_odds.get, found, repeat(OTHER_WORD)))
    has_head, has_foot = fall.rise_before >= CLEARLY_A_FRAME, fall.rise_after >= CLEARLY_A_FRAME
    at_most = OPENING * len(found) // max(len(start), 1)
    return found[fall.begin if has_head else 0 : fall.end if has_foot else None][:at_most]


def _furthest_fall(steps: Iterable[float]) -> _Fall:
    total = peak = top = bottom = 0.0
    peak_at = top_at = bottom_at = 0
    for at, step in enumerate(steps, start=1):
        total += step
        if total > peak:
            peak, peak_at = total, at
        elif peak - total > top - bottom:
            top, top_at = peak, peak_at
            bottom, bottom_at = total, at
    return _Fall(top_at, bottom_at, rise_before=top, rise_after=total - bottom)
