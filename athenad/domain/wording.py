"""Phrases that all messages to the owner share."""

from datetime import datetime

from athenad.domain.mail import DAY, HOUR, Heading

MAX_SENDER, MAX_SUBJECT = 40, 100  # characters, to be read on a phone


def count(number: int, noun: str = "message") -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    """In the largest unit that fits exactly."""
    units = {"day": DAY, "hour": HOUR, "minute": 60}
    unit = next((name for name, length in units.items() if seconds % length == 0), "second")
    return count(round(seconds / units.get(unit, 1)), unit)


def day(moment: float) -> str:
    """Such as 3 May, in local time."""
    date = datetime.fromtimestamp(moment)
    return f"{date.day} {date:%B}"


def listed(heading: Heading) -> str:
    """A message, as one line of a list."""
    return f"{heading.sender.shown[:MAX_SENDER]}: {heading.subject[:MAX_SUBJECT] or '(no subject)'}"


def kind_line(heading: Heading) -> str:
    return f"Kind: {heading.kind}{', urgent' if heading.is_urgent else ''}."


def sentence(clause: str) -> str:
    return f"{clause[:1].upper()}{clause[1:]}."
