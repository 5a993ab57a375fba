"""Time on the owner's wall clock, which may have been wrong when a moment was noted."""

from datetime import date, datetime, time, timedelta

SLACK_SECONDS = 300  # a clock is often put right by less than this


def has_passed(seconds: float, *, since: float, now: float) -> bool:
    """A moment that is still to come was noted by a clock that ran ahead, and is not waited for."""
    return not -SLACK_SECONDS <= now - since < seconds


def horizon(now: float) -> float:
    """Anything later was noted by a clock that ran ahead. It is not corrected, as this clock may be behind."""
    return now + SLACK_SECONDS


def moment_on(day: date, at: time) -> float:
    """A time that daylight saving skips comes after the change, and one that it repeats comes the first time."""
    return datetime.combine(day, at).timestamp()


def latest_day(at: time, now: float) -> date:
    """The last on which it has come."""
    today = date.fromtimestamp(now)
    return today if moment_on(today, at) <= now else today - timedelta(days=1)


def next_daily(at: time, now: float) -> float:
    return moment_on(latest_day(at, now) + timedelta(days=1), at)
