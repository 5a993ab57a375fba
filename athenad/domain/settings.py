"""The part of the configuration that decisions depend on."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import time
from enum import StrEnum
from typing import NamedTuple

from athenad.domain.cards.layout import Layout
from athenad.domain.rules.origins import Origin


class Mode(StrEnum):
    TAG = "tag"
    MOVE = "move"
    TIDY = "tidy"


class Pace(StrEnum):
    """When a folder's mail leaves the inbox."""

    AT_ONCE = "at-once"  # if it is bulk, and neither urgent, a person's nor for the owner
    AFTER_READING = "after-reading"
    NEVER = "never"


class WrittenRule(NamedTuple):
    origin: Origin
    folder: str  # as typed


@dataclass(frozen=True, kw_only=True)
class Settings:
    mode: Mode
    threshold: float
    move_after: float  # seconds
    file_read_after: float
    file_unread_after: float | None  # None for never
    file_archived: bool
    summary_at: time | None  # local
    max_moves_per_hour: int
    cards_per_view: int
    uncategorized: str
    layout: Layout
    staying: tuple[Origin, ...]  # whose mail stays in the inbox
    rules: tuple[WrittenRule, ...]
    paces: Mapping[str, Pace]  # by folder, as typed
    stays_open_for: float = 0  # mail is not moved for this long after it was first seen read

    @property
    def moves_unasked(self) -> bool:
        """Out of the inbox."""
        return self.mode is not Mode.TAG
