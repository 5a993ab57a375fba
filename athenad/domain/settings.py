"""The settings that decisions depend on: those of the configuration, and what the owner has chosen by a star."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import time
from enum import StrEnum
from typing import Final, NamedTuple, Self

from athenad.domain.cards.layout import Layout
from athenad.domain.notes import Notes
from athenad.domain.rules.origins import Origin

NEVER: Final = "never"
USUAL_SUMMARY = time(8)


class Switch(StrEnum):
    """The keys of the configuration that a card can set too."""

    MODE = "mode"
    FILE_ARCHIVED = "file_archived"
    SUMMARY_AT = "summary_at"
    SNOOZE = "folders.snooze"
    BLOCKED = "folders.blocked"
    STRANGERS = "folders.strangers"


USUAL_ASIDE = {Switch.SNOOZE: "Later", Switch.BLOCKED: "Blocked", Switch.STRANGERS: "Strangers"}


CHOSEN = Notes[str, str]("chosen setting", str)  # by Switch, the value as the configuration would have it


class Mode(StrEnum):
    TAG = "tag"
    MOVE = "move"
    TIDY = "tidy"


def usual_summary(mode: Mode, aside: Mapping[Switch, str]) -> time | None:
    """Unless the owner says otherwise."""
    return USUAL_SUMMARY if mode is Mode.TIDY or Switch.STRANGERS in aside else None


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
    aside: Mapping[Switch, str] = field(default_factory=dict)  # the folder of each way to put mail aside that is on
    fixed: tuple[Switch, ...] = ()  # the configuration names these, so no card changes them
    stays_open_for: float = 0  # mail is not moved for this long after it was first seen read

    @property
    def moves_unasked(self) -> bool:
        """Out of the inbox."""
        return self.mode is not Mode.TAG

    @property
    def waking_hour(self) -> time:
        """Of snoozed mail."""
        return USUAL_SUMMARY if self.summary_at is None else self.summary_at

    def with_chosen(self, chosen: Mapping[str, str]) -> Self:
        """Takes the notes of that name."""
        free, settings = {key: value for key, value in chosen.items() if key not in self.fixed}, self
        if Switch.MODE in free:
            settings = replace(settings, mode=Mode(free[Switch.MODE]))
        if named := {switch: free[switch] for switch in USUAL_ASIDE if switch in free}:
            settings = replace(settings, aside={**self.aside, **named})
        if settings is not self and Switch.SUMMARY_AT not in self.fixed:
            settings = replace(settings, summary_at=usual_summary(settings.mode, settings.aside))
        if at := free.get(Switch.SUMMARY_AT):
            settings = replace(settings, summary_at=None if at == NEVER else time.fromisoformat(at))
        if Switch.FILE_ARCHIVED in free:
            settings = replace(settings, file_archived=free[Switch.FILE_ARCHIVED] == "true")
        return settings
