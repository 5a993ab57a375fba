"""Leaves alone for a while what the server has refused."""

RETRY_SECONDS = 300


class Backoff:
    def __init__(self) -> None:
        self._retry_at: dict[str, float] = {}  # by the folder's path

    def start(self, path: str, now: float) -> None:
        self._retry_at[path] = now + RETRY_SECONDS

    def holds(self, path: str, now: float) -> bool:
        return path in self._retry_at and now < self._retry_at[path]
