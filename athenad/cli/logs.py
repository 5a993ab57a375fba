"""The log is standard error. Where that is systemd's journal, each line says its level."""

import logging
import os
import sys
from logging.handlers import SysLogHandler


class _StandardError:
    """Whatever sys.stderr is at the moment, so that log lines go above a progress bar."""

    def write(self, text: str) -> None:
        sys.stderr.write(text)

    def flush(self) -> None:
        sys.stderr.flush()


class _WithLevels(logging.Formatter):
    """As sd-daemon(3) has them."""

    def format(self, record: logging.LogRecord) -> str:
        level = SysLogHandler.priority_names[SysLogHandler.priority_map.get(record.levelname, "warning")]
        return "\n".join(f"<{level}>{line}" for line in super().format(record).splitlines())


def start() -> None:
    handler = logging.StreamHandler(_StandardError())
    handler.setFormatter(_WithLevels() if _goes_to_the_journal() else logging.Formatter())
    logging.basicConfig(handlers=[handler])
    log = logging.getLogger("athenad")
    log.setLevel(logging.INFO)
    sys.excepthook = lambda *error: log.critical("athenad has met a fault of its own.", exc_info=error)


def _goes_to_the_journal() -> bool:
    """A program inherits the variable even if its output goes elsewhere."""
    if (journal := os.environ.get("JOURNAL_STREAM")) is None:
        return False
    stream = os.fstat(sys.stderr.fileno())
    return journal == f"{stream.st_dev}:{stream.st_ino}"
