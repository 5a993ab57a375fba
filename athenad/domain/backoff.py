"""Leaves alone for a while what the server has refused, and for longer each time."""

from typing import NamedTuple

from athenad.domain.clock import has_passed

FIRST_SECONDS, LONGEST_SECONDS = 30, 300


class _Wait(NamedTuple):
    since: float
    seconds: float
    refusals: int


class Backoff:
    """By a folder's path, or whatever else names the thing."""

    def __init__(self, longest: float = LONGEST_SECONDS) -> None:
        self._longest = longest
        self._waits: dict[str, _Wait] = {}

    def start(self, name: str, now: float) -> None:
        if self.delays(name, now):
            return
        earlier = self._waits.get(name)
        seconds = min(2 * earlier.seconds, self._longest) if earlier else FIRST_SECONDS
        self._waits[name] = _Wait(now, seconds, self.refusals(name) + 1)

    def end(self, name: str) -> None:
        self._waits.pop(name, None)

    def delays(self, name: str, now: float) -> bool:
        wait = self._waits.get(name)
        return wait is not None and not has_passed(wait.seconds, since=wait.since, now=now)

    def delayed(self, now: float) -> list[str]:
        return [name for name in self._waits if self.delays(name, now)]

    def refusals(self, name: str) -> int:
        """In a row."""
        return self._waits[name].refusals if name in self._waits else 0

    def ends(self, now: float) -> list[float]:
        """When those that are delayed now may be tried again."""
        return [wait.since + wait.seconds for name, wait in self._waits.items() if self.delays(name, now)]
