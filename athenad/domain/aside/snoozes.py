"""When snoozed mail returns."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from enum import StrEnum
from typing import Self

from athenad.domain.clock import moment_on
from athenad.domain.folders import folded, leaf
from athenad.domain.notes import Notes, Owner
from athenad.domain.wording import day

MONDAY, SATURDAY = 0, 5


class Until(StrEnum):
    """The names of the snooze folders."""

    TOMORROW = "Tomorrow"
    WEEKEND = "Weekend"
    NEXT_WEEK = "Next week"

    @classmethod
    def of(cls, path: str) -> Self | None:
        return next((until for until in cls if folded(until) == folded(leaf(path))), None)

    def day_after(self, today: date) -> date:
        """Never today itself."""
        tomorrow = today + timedelta(days=1)
        weekday = {Until.WEEKEND: SATURDAY, Until.NEXT_WEEK: MONDAY}.get(self, tomorrow.weekday())
        return tomorrow + timedelta(days=(weekday - tomorrow.weekday()) % 7)


@dataclass(frozen=True, kw_only=True)
class Snooze:
    folder: int
    since: float
    day: date  # not a moment, so that it follows the summary's hour and the time zone
    is_answered: bool = False  # its thread

    def ends_at(self, hour: time) -> float:
        return self.since if self.is_answered else moment_on(self.day, hour)

    def end_in_words(self, hour: time) -> str:
        return f"{datetime.fromtimestamp(self.ends_at(hour)):%A}, {day(self.ends_at(hour))}, at {hour:%H:%M}"


SNOOZES = Notes[int, Snooze]("snooze", Snooze, Owner.MESSAGE)
