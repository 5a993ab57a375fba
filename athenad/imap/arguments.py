"""Names and UIDs as a command carries them."""

import re
from collections.abc import Iterable, Iterator

from athenad.domain.errors import Refused

MAX_SET_BYTES = 6000  # servers may refuse a command over 8 KB (RFC 7162, section 4)

_RANGE = re.compile(rb"(\d{1,10})(?::(\d{1,10}))?")


def quoted(name: bytes) -> bytes:
    if re.search(rb"[\r\n\0]", name):
        raise Refused("A folder's name cannot hold a line break.")
    return b'"%s"' % name.replace(b"\\", b"\\\\").replace(b'"', b'\\"')


def uid_sets(uids: Iterable[int]) -> Iterator[bytes]:
    """The UIDs as sets of ranges, each short enough for one command. No UIDs, no set."""
    ranges = [b"%d" % low if low == high else b"%d:%d" % (low, high) for low, high in _runs(set(uids))]
    longest = max(map(len, ranges), default=1) + len(b",")
    per_set = MAX_SET_BYTES // longest
    return (b",".join(ranges[start : start + per_set]) for start in range(0, len(ranges), per_set))


def expand(uid_set: bytes) -> Iterator[int]:
    """Lazily, since one range can name billions. Either end of a range may come first (RFC 4315, section 3)."""
    for one_end, other_end in _RANGE.findall(uid_set):
        low, high = sorted((int(one_end), int(other_end or one_end)))
        yield from range(low, high + 1)


def _runs(uids: set[int]) -> Iterator[tuple[int, int]]:
    firsts = sorted(uid for uid in uids if uid - 1 not in uids)
    lasts = sorted(uid for uid in uids if uid + 1 not in uids)
    return zip(firsts, lasts, strict=True)
