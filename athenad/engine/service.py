"""What the daemon tells systemd (sd_notify). Without one, it goes nowhere."""

import math
import time

from sdnotify import SystemdNotifier

FEEDING_SECONDS = 1  # the watchdog is not fed more often


class Service:
    def __init__(self) -> None:
        self._systemd = SystemdNotifier()
        self._is_ready = False
        self._fed_at = -math.inf

    def ready(self) -> None:
        """Until then, an exit makes the start fail."""
        if not self._is_ready:
            self._is_ready = True
            self._systemd.notify("READY=1")
            self.feed_watchdog()

    def feed_watchdog(self) -> None:
        if self._is_ready and time.monotonic() - self._fed_at >= FEEDING_SECONDS:
            self._fed_at = time.monotonic()
            self._systemd.notify("WATCHDOG=1")

    def show(self, status: str) -> None:
        self._systemd.notify(f"STATUS={' '.join(status.split())}")

    def stopping(self) -> None:
        self._systemd.notify("STOPPING=1")
