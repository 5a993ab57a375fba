"""Whether a message may leave unasked, when, and why. `why_kept` is the one gate for such moves."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from athenad.domain.clock import horizon
from athenad.domain.folders import ARCHIVES, UNSORTED, Role
from athenad.domain.mail import FLAGGED, SEEN, Place
from athenad.domain.settings import Mode, Pace, Settings
from athenad.domain.wording import duration


class Kept(Enum):
    """Why a message does not leave by itself, as things stand."""

    TAG_MODE = "mode is tag"
    NOT_WATCHED = "Athena takes no mail out of its folder"
    CONFIGURED = "it is in stay_in_inbox"
    DISMISSED = "you dismissed its card"
    OLDER = "it was here before Athena"
    PUT_HERE = "you put it here"
    LEFT_HERE = "you marked it unread again, or it has been left for you to file"
    FILED_TOO = "it is in one of your folders too"
    NOT_READ_AGAIN = "Athena has to read it again after an upgrade"
    STARRED = "it is starred"
    UNSURE = "Athena is not sure where it belongs"
    NEVER_FILED = "folders.timing says never for {it.to}"
    TOUCHED = "you have read or answered it"
    HELD = "{it.hold}"
    NOT_AT_ONCE = "folders.timing says after-reading for {it.to}"


# These go on keeping a message after their cause has ended: the owner has come to count on finding it there.
FOR_GOOD = (Kept.CONFIGURED, Kept.DISMISSED, Kept.FILED_TOO)


@dataclass(frozen=True, kw_only=True)
class Situation:
    """Of one copy of a message that is not filed yet."""

    arrived_at: float
    source: Role = Role.WATCHED
    flags: int = 0
    read_at: float | None = None  # when it was first seen read
    pinned: Kept | None = None  # by how it came to be where it is
    is_in_stay_in_inbox: bool = False
    is_dismissed: bool = False
    is_filed_too: bool = False  # as when a filter has labelled it
    is_outdated: bool = False  # an older parser read it, and may have mistaken even its sender
    to: str | None  # the folder that athenad is sure of
    pace: Pace | None = None  # that folder's; in move mode, only one that is configured
    unsure_to: str | None = None  # where it goes if there is none; None if it then stays
    is_bulk: bool = False
    hold: str | None = None  # why its sender's mail is not moved unread
    for_owner: str | None = None  # why it needs the owner, although it may be bulk


class Timing(NamedTuple):
    leaves_at: float | None  # None: not as things stand
    why: str  # a sentence without its capital and full stop
    kept: Kept | None = None

    def has_come(self, now: float) -> bool:
        return self.leaves_at is not None and self.leaves_at <= now


class Departure(NamedTuple):
    """What is stored of a Timing, to know when to look at that copy again."""

    place: Place
    leaves_at: float | None
    basis: str  # the state of the settings and of the holds that it was reached in


class Waiting(NamedTuple):
    """Unsorted mail that needs a verdict or a timing."""

    place: Place
    is_urgent: bool


class Stay(NamedTuple):
    """A message's time in the inbox so far."""

    arrived_at: float
    read_at: float | None
    waiting_in: int | None  # the folder that it may be moved from unasked
    is_outdated: bool  # an older parser read it, and may have mistaken even its sender


def why_kept(it: Situation, settings: Settings) -> Kept | None:
    """None if it may leave, now or later. Of several reasons, the first is given."""
    is_unsorted, is_archived = it.source in UNSORTED, it.source in ARCHIVES
    leaves_only_untouched = is_unsorted and settings.mode is Mode.MOVE
    applies = {
        Kept.TAG_MODE: is_unsorted and settings.mode is Mode.TAG,
        Kept.NOT_WATCHED: not (is_unsorted or (is_archived and settings.file_archived)),
        Kept.CONFIGURED: it.is_in_stay_in_inbox,
        Kept.DISMISSED: it.is_dismissed,
        it.pinned: it.pinned is not None,
        Kept.FILED_TOO: it.is_filed_too,
        Kept.NOT_READ_AGAIN: it.is_outdated,
        Kept.STARRED: is_unsorted and it.flags & FLAGGED,
        Kept.UNSURE: it.to is None and it.unsure_to is None,
        Kept.NEVER_FILED: it.pace is Pace.NEVER,
        Kept.TOUCHED: leaves_only_untouched and (it.flags or it.read_at is not None),
        Kept.HELD: leaves_only_untouched and it.hold,
        Kept.NOT_AT_ONCE: leaves_only_untouched and it.pace is Pace.AFTER_READING,
    }
    return next((reason for reason, is_so in applies.items() if is_so), None)


def decide(it: Situation, settings: Settings, now: float) -> Timing:
    if kept := why_kept(it, settings):
        return Timing(None, f"stays: {kept.value.format(it=it)}", kept)
    if it.source in ARCHIVES:
        return Timing(now, "leaves the archive: you archived it, and file_archived is set")
    on_arrival = _later(it.arrived_at, settings.move_after, now)
    if settings.mode is Mode.MOVE:
        return Timing(on_arrival, "leaves on arrival: mode is move")
    waits = _why_it_waits(it)
    if waits is None:
        return Timing(on_arrival, f"leaves on arrival: it is bulk mail, and {it.to} is filed at once")
    if not it.flags & SEEN:
        return Timing(None, f"waits until read: {waits}")
    after_reading = _later(now if it.read_at is None else it.read_at, settings.file_read_after, now)
    when = f"{duration(settings.file_read_after)} after it was read" if settings.file_read_after else "once read"
    return Timing(max(on_arrival, after_reading), f"leaves {when}: {waits}")


def in_the_past(why: str) -> str:
    """The reason of a move that has been made."""
    return why.replace("leaves", "left", 1)


def _why_it_waits(it: Situation) -> str | None:
    """Waiting is the default, so that no list of urgent words is needed."""
    if reason := it.hold or it.for_owner:
        return reason
    if it.to is None:
        return Kept.UNSURE.value
    if not it.is_bulk:
        return "it is not bulk mail"
    if it.pace is not Pace.AT_ONCE:
        return f"{it.to} is not filed at once"
    return None


def _later(since: float, seconds: float, now: float) -> float:
    """A moment that was noted by a clock that ran ahead is not waited for."""
    return now if since > horizon(now) else min(since, now) + seconds
