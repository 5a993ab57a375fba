"""Whether a message may leave unasked, when, and why. `why_kept` is the one gate for such moves."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from athenad.domain.clock import horizon
from athenad.domain.folders import ARCHIVES, UNSORTED, Role
from athenad.domain.kinds import BEYOND_DOUBT, BROADCASTS, LIKELY, SURE, TRANSACTIONS, MailKind, Nature
from athenad.domain.mail import FLAGGED, SEEN, Place
from athenad.domain.settings import Mode, Pace, Settings
from athenad.domain.wording import duration

OPEN_SECONDS = 600  # a message that was read this lately may still be on the screen


class Kept(Enum):
    """Why a message does not leave by itself, as things stand."""

    TAG_MODE = "mode is tag"
    NOT_WATCHED = "Athena takes no mail out of its folder"
    CONFIGURED = "it is in stay_in_inbox"
    DISMISSED = "you dismissed its card"
    OLDER = "it was here before Athena"
    PUT_HERE = "you put it here"
    WOKEN = "it came back from a snooze, or from another program's folder"
    LEFT_HERE = "you marked it unread again, or it has been left for you to file"
    FILED_TOO = "it is in one of your folders too"
    NOT_READ_AGAIN = "Athena has to read it again after an upgrade"
    STARRED = "it is starred"
    UNSURE = "Athena is not sure where it belongs"
    NEVER_FILED = "folders.timing says never for {it.to}"
    TOUCHED = "you have read or answered it"
    HELD = "{it.hold}"
    NOT_AT_ONCE = "you have set {it.destination} to after-reading"


# These go on keeping a message after their cause has ended: the owner has come to count on finding it there.
FOR_GOOD = (Kept.CONFIGURED, Kept.DISMISSED, Kept.FILED_TOO)


class Precedent(NamedTuple):
    """What its sender's or list's other mail says of a message. model/routine.py works it out."""

    is_routine: bool = False  # the owner has had its like before, and none of that was urgent or starred
    is_ignored: bool = False  # the owner leaves nearly all such mail unread
    breaks_the_pattern: bool = False  # its sender's mail keeps to a few forms, and this has none of them
    sends_no_broadcasts: bool = False
    sends_only_broadcasts: bool = False
    is_like_broadcasts: bool = False  # several of its sender's are much like it, and most of those are broadcasts
    is_busy_or_seldom_read: bool = False  # its list


_OF_FILING_ALONE = (Kept.TAG_MODE, Kept.UNSURE, Kept.NEVER_FILED, Kept.TOUCHED, Kept.HELD, Kept.NOT_AT_ONCE)
_NO_PRECEDENT = Precedent()


class Aside(NamedTuple):
    """New mail is to go to Blocked or Strangers instead of being filed, in any mode."""

    role: Role
    path: str
    why: str = ""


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
    pace: Pace | None = None  # as the owner has set it for its destination
    unsure_to: str | None = None  # where it goes if there is none; None if it then stays
    is_bulk: bool = False
    nature: Nature | None = None
    hold: str | None = None  # why its sender's mail is not moved unread
    aside: Aside | None = None
    # Only tidy mode goes by the rest.
    for_owner: str | None = None  # why it needs the owner, whatever its kind
    doubt: str | None = None  # why the owner's habits or wishes are not known well enough
    is_at_once: bool = False  # its folder, by the owner's habits
    precedent: Precedent = _NO_PRECEDENT

    @property
    def destination(self) -> str | None:
        return self.to or self.unsure_to


class Timing(NamedTuple):
    leaves_at: float | None  # None: not as things stand
    why: str  # a sentence without its capital and full stop
    kept: Kept | None = None
    aside: Aside | None = None  # where it then goes, if it is not filed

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
    cannot_wait: bool  # for a pass with time to spare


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
        Kept.UNSURE: it.destination is None,
        Kept.NEVER_FILED: it.pace is Pace.NEVER,
        Kept.TOUCHED: leaves_only_untouched and (it.flags or it.read_at is not None),
        Kept.HELD: leaves_only_untouched and it.hold,
        Kept.NOT_AT_ONCE: leaves_only_untouched and it.pace is Pace.AFTER_READING,
    }
    waived = _OF_FILING_ALONE if it.aside else ()
    return next((reason for reason, is_so in applies.items() if is_so and reason not in waived), None)


def decide(it: Situation, settings: Settings, now: float) -> Timing:
    if kept := why_kept(it, settings):
        return Timing(None, f"stays: {kept.value.format(it=it)}", kept)
    if it.aside:
        return Timing(now, f"leaves for {it.aside.path}: {it.aside.why}", aside=it.aside)
    if it.source in ARCHIVES:
        return Timing(now, "leaves the archive: you archived it, and file_archived is set")
    on_arrival = _later(it.arrived_at, settings.move_after, now)
    if settings.mode is Mode.MOVE:
        return Timing(on_arrival, "leaves on arrival: mode is move")
    leaves, why = _in_tidy_mode(it)
    read_at = (now if it.read_at is None else it.read_at) if it.flags & SEEN else None
    if leaves is _Leaves.ON_ARRIVAL:
        if read_at is not None and settings.stays_open_for:
            on_arrival = max(on_arrival, _later(read_at, settings.stays_open_for, now))
        return Timing(on_arrival, f"leaves on arrival: {why}")
    if read_at is not None:
        wait = max(settings.file_read_after, settings.stays_open_for)
        when = f"{duration(wait)} after it was read" if wait else "once read"
        return Timing(max(on_arrival, _later(read_at, wait, now)), f"leaves {when}: {why}")
    if leaves is _Leaves.IN_TIME and (wait_unread := settings.file_unread_after) is not None:
        when = f"after {duration(wait_unread)}" if wait_unread else "on arrival"
        return Timing(max(on_arrival, _later(it.arrived_at, wait_unread, now)), f"leaves unread {when}: {why}")
    return Timing(None, f"waits until read: {why}")


def in_the_past(why: str) -> str:
    """The reason of a move that has been made."""
    return why.replace("leaves", "left", 1)


class _Leaves(Enum):
    ON_ARRIVAL = auto()
    IN_TIME = auto()  # after it was read, or unread after file_unread_after
    AFTER_READING = auto()


def _in_tidy_mode(it: Situation) -> tuple[_Leaves, str]:
    """The table of docs/reference/when-mail-moves.md. Mail leaves unread only on evidence that it can wait."""
    if it.nature is None:
        return _Leaves.AFTER_READING, Kept.NOT_READ_AGAIN.value
    kind, it_is = it.nature.kind, f"it is {it.nature.kind.phrase}"
    if need := _why_it_needs_the_owner(it, it.nature):
        return _Leaves.AFTER_READING, need
    if it.pace is Pace.AT_ONCE and it.is_bulk:
        return _Leaves.ON_ARRIVAL, f"it is bulk mail, and folders.timing says at-once for {it.to}"
    if it.is_bulk and it.precedent.is_like_broadcasts and (kind in BROADCASTS or not it.nature.is_sure):
        return _Leaves.ON_ARRIVAL, it_is if kind in BROADCASTS else "it is like this sender's offers or newsletters"
    if kind in TRANSACTIONS:
        if not it.precedent.is_routine:
            return _Leaves.AFTER_READING, f"{it_is}, and not routine for its sender"
        if not it.nature.is_sure:
            return _Leaves.AFTER_READING, f"{it_is}, but may be no mere routine"
        if it.to is None:
            return _Leaves.AFTER_READING, Kept.UNSURE.value
        return _Leaves.IN_TIME, f"{it_is}, and routine for its sender"
    if not it.is_bulk:
        return _Leaves.AFTER_READING, "it is not bulk mail"
    if kind is MailKind.LIST:
        if why := _why_a_post_waits(it):
            return _Leaves.AFTER_READING, why
        return _Leaves.ON_ARRIVAL, f"its list is busy or seldom read, and {it.to} is filed at once"
    doubt = doubt_of_a_broadcast(it.nature, it.precedent) if kind in BROADCASTS else it_is
    if doubt is None:
        return _Leaves.ON_ARRIVAL, it_is
    if it.precedent.is_ignored:
        return _Leaves.ON_ARRIVAL, "you leave nearly all such mail from this sender unread"
    return _Leaves.AFTER_READING, doubt


def _why_it_needs_the_owner(it: Situation, nature: Nature) -> str | None:
    """Or may need them. Not even at-once in folders.timing outranks these."""
    if reason := it.hold or it.for_owner:
        return reason
    if nature.is_urgent:
        return "it seems to be urgent"
    if nature.kind is MailKind.PERSON:
        return "it is from a person"
    if it.pace is Pace.AFTER_READING:
        return Kept.NOT_AT_ONCE.value.format(it=it)
    if nature.may_be_urgent:
        return "it may be urgent"
    return it.doubt


def _why_a_post_waits(it: Situation) -> str | None:
    if it.to is None:
        return Kept.UNSURE.value
    if not it.is_at_once:
        return f"{it.to} is not filed at once"
    return None if it.precedent.is_busy_or_seldom_read else "its list is quiet, and you read it"


def doubt_of_a_broadcast(nature: Nature, precedent: Precedent) -> str | None:
    """None if it surely is one."""
    if precedent.sends_no_broadcasts or (precedent.breaks_the_pattern and not nature.is_plainly_a_broadcast):
        return "it is unlike its sender's usual mail"
    # An alert may be taken for an offer, but hardly for an essay.
    is_an_issue = nature.kind is MailKind.NEWSLETTER and precedent.sends_only_broadcasts
    # A person's message that a network passes on looks much like its news.
    needed = LIKELY if is_an_issue else BEYOND_DOUBT if nature.kind is MailKind.SOCIAL else SURE
    if nature.certainty >= needed:
        return None
    return f"it may be {nature.kind.phrase}, but Athena is not sure"


def _later(since: float, seconds: float, now: float) -> float:
    """A moment that was noted by a clock that ran ahead is not waited for."""
    return now if since > horizon(now) else min(since, now) + seconds
