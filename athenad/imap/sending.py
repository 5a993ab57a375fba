"""Which commands may go to a server together, and how soon."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from enum import Enum, auto

MINUTE = 60

# These leave the session and the open folder as they were, so that no other command depends on them.
_INDEPENDENT = (b"CAPABILITY", b"ID ", b"NAMESPACE", b"LIST ", b"STATUS ", b"UID FETCH ", b"APPEND ")


class Pipelining(Enum):
    """A server should run commands in order where that matters (RFC 9051, section 5.5), but not all do."""

    ANY = auto()
    INDEPENDENT = auto()  # a change of state goes alone
    NONE = auto()

    def joins(self, earlier: bytes, later: bytes) -> bool:
        if self is Pipelining.INDEPENDENT:
            return earlier.startswith(_INDEPENDENT) and later.startswith(_INDEPENDENT)
        return self is Pipelining.ANY


def in_groups(commands: Sequence[bytes], pipelining: Pipelining) -> Iterator[list[bytes]]:
    """Each is to be answered before the next is sent."""
    group: list[bytes] = []
    for command in commands:
        if group and not pipelining.joins(group[-1], command):
            yield group
            group = []
        group.append(command)
    if group:
        yield group


class LastMinute:
    """The commands that were sent in it."""

    def __init__(self) -> None:
        self._sent_at = deque[float]()

    def note(self, commands: int) -> None:
        self._sent_at.extend([time.monotonic()] * commands)

    def seconds_until_room(self, commands: int, *, limit: int) -> float:
        now = time.monotonic()
        while self._sent_at and self._sent_at[0] <= now - MINUTE:
            self._sent_at.popleft()
        surplus = min(len(self._sent_at) + commands - limit, len(self._sent_at))
        return self._sent_at[surplus - 1] + MINUTE - now if surplus > 0 else 0
