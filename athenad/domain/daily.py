"""A time of day, on the owner's clock."""

from datetime import date, datetime, time, timedelta


def moment(day: date, at: time) -> float:
    """A time that daylight saving skips comes after the change, and one that it repeats comes the first time."""
    return datetime.combine(day, at).timestamp()


def latest_day(at: time, now: float) -> date:
    """The last on which it has come."""
    today = date.fromtimestamp(now)
    return today if moment(today, at) <= now else today - timedelta(days=1)


def next_moment(at: time, now: float) -> float:
    return moment(latest_day(at, now) + timedelta(days=1), at)
