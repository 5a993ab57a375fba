"""The notes that pass between packages, by who writes them. Any other is declared beside its only user."""

from collections.abc import Callable
from dataclasses import dataclass

from athenad.domain.notes import Note, Notes, Owner


@dataclass(frozen=True)
class SyncProgress:
    done: int
    total: int


ShowProgress = Callable[[SyncProgress], None]


@dataclass(frozen=True)
class Rehearsal:
    """How the newest filed mail would have fared, as counts of messages."""

    messages: int
    right: int
    sure: int
    sure_and_right: int


@dataclass(frozen=True)
class Tally:
    """How the rehearsed suggestions of one certainty fared."""

    percent: int  # the certainty, rounded down
    right: int
    wrong: int


@dataclass(frozen=True)
class Tuning:
    weights: dict[str, float]  # by signal
    at_change: int  # LESSONS_CHANGED at the time
    rehearsal: Rehearsal | None
    track_record: tuple[Tally, ...] = ()


@dataclass(frozen=True)
class Braked:
    """Too many unasked moves were due, and filing is paused."""

    moves: int | None  # that it holds back; None while that is not known
    counted_at: float | None = None  # None until all waiting mail has been looked at


# Written by the sync.
FIRST_SYNC_DONE = Note("first sync done", bool)
SYNC_PROGRESS = Note("sync progress", SyncProgress)  # only while it is behind
OWN_ADDRESSES = Note("own addresses", frozenset[str])
READ_AGAIN = Note("read again", float)  # when rereading after an upgrade last came to rest

# Written by the engine.
LAST_RUN = Note("last run", float)
LAST_CONTACT = Note("last contact", float)  # of the running daemon with the server, to within some minutes
INBOX_IS_ROOT = Note("inbox is root", bool)  # every folder's name starts with INBOX
LESSONS_CHANGED = Note("lessons changed", int)  # how many were ever added or removed
TUNING = Note("tuning", Tuning)
DISAPPEARED = Note("disappeared", int)  # how many filed messages are missing, while that is a surprise
CARDS_UNREADABLE = Note("cards unreadable", str)  # how that shows

# Written by workflows, and cleared by whoever acts on them.
LOSS_ACCEPTED = Note("loss accepted", bool)  # the owner lets what disappeared be forgotten
FINISHED_FOLDERS = Notes[str, float]("finished folder", float)  # by path, since when it is to go once it is empty
ARCHIVED = Notes[int, float]("archived", float, Owner.MESSAGE)  # when the owner did; it is to go on to its folder

# Written by workflows, for the sync.
SENDS_MAIL_BACK = Notes[int, float]("sends mail back", float, Owner.FOLDER_HISTORY)  # when it last did

# Written by workflows, for each other.
PAUSED = Note("paused", str)  # why
BRAKED = Note("braked", Braked)
LAST_DRAG_BACK = Note("last drag back", float)
TIDY_DECLINED = Note("tidy mode declined", bool)  # its card was deleted, so the status no longer leads there

# Written by a command, and cleared by the daemon once it has heeded every SIGHUP so far.
RELOAD_AWAITED = Note("reload awaited", bool)

# Written when gestures are answered.
LAST_GESTURE = Note("last gesture", float)
