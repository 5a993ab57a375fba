"""A batch is many moves that the owner approves at once, and that one card undoes. `may_take` is its one gate."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from athenad.domain.folders import UNSORTED, Folder, Folders, Role
from athenad.domain.kinds import MailKind, Nature
from athenad.domain.mail import DAY, FLAGGED, SEEN
from athenad.domain.notes import Notes

# How long unread mail may still matter; and if its kind is unknown, but its sender is ignored.
MATTERS_SECONDS, MAY_MATTER_SECONDS = 365 * DAY, 7 * DAY


@dataclass(frozen=True, kw_only=True)
class BatchFolder:
    path: str  # as it was planned
    id: int | None  # None until the folder exists
    is_new: bool  # the batch makes it, and an undo removes it
    senders: list[str] = field(default_factory=list)  # the keys of the claims whose new mail is to follow

    def among(self, folders: Folders) -> Folder | None:
        """Whatever it is called by now."""
        return folders.holding_mail_at(self.path) if self.id is None else folders.get(self.id)


@dataclass(frozen=True, kw_only=True)
class Batch:
    at: float
    sources: list[int]  # the one that gives most comes first
    folders: list[BatchFolder]
    size: int  # moves
    confirmed: list[int] = field(default_factory=list)  # messages whose folder the owner chose one by one
    promised: dict[str, int] = field(default_factory=dict)  # by path, what its card said; empty without a card
    filed: int | None = None  # how many of its moves were made; None until all are over


BATCHES = Notes[int, Batch]("batch", Batch)  # by number; kept until it is undone, as the journal allows at any age


class Adoption(NamedTuple):
    """A proposal filed all such mail of a list or a sender, so new mail follows. It lasts as long as that batch."""

    key: str
    folder: Folder
    at: float


def adoptions(batches: Mapping[int, Batch], folders: Folders) -> dict[str, Adoption]:
    """By key. The latest batch counts."""
    return {
        key: Adoption(key, folder, batch.at)
        for batch in batches.values()
        for target in batch.folders
        if target.senders and (folder := target.among(folders)) and folder.role is Role.CLASS
        for key in target.senders
    }


class Candidate(NamedTuple):
    """One copy of a message that a batch has selected."""

    source: Role
    flags: int = 0
    is_in_stay_in_inbox: bool = False
    is_held: bool = False  # its sender is
    waits_to_be_read: bool = False
    is_dismissed: bool = False  # its card was
    is_uncounted: bool = False  # it came after the card that the owner starred
    # Of the folder that it would go to.
    is_there_already: bool = False
    is_confirmed: bool = False
    was_taken_out: bool = False
    is_ruled_elsewhere: bool = False
    is_never_filed: bool = False  # by folders.timing


def may_take(it: Candidate) -> bool:
    """What the owner has said of a message, its sender or a folder outranks their star on a whole batch."""
    is_unread, is_unsorted = not it.flags & SEEN, it.source in UNSORTED
    if it.source is Role.WATCHED and (it.flags & FLAGGED or it.is_in_stay_in_inbox or (it.is_held and is_unread)):
        return False
    if it.source is Role.WATCHED and it.waits_to_be_read and is_unread and not it.is_confirmed:
        return False
    if is_unsorted and (it.is_dismissed or (it.is_uncounted and is_unread)):  # new mail may be urgent
        return False
    if it.is_there_already:  # where folders are labels, an undo would take away a label that the owner gave
        return False
    return it.is_confirmed or not (it.was_taken_out or it.is_ruled_elsewhere or (is_unsorted and it.is_never_filed))


class Unread(NamedTuple):
    """A message in the inbox, no older than MATTERS_SECONDS."""

    nature: Nature | None  # None until it has been read again after an upgrade
    age: float
    was_marked_unread: bool = False
    is_for_owner: bool = False
    is_ignored: bool = False  # the owner leaves most of its sender's mail unread


def waits_to_be_read(it: Unread) -> bool:
    """Then no proposal takes it, and in tidy mode no other batch either."""
    if it.nature is None or it.was_marked_unread or it.is_for_owner:
        return True
    if it.nature.kind is MailKind.PERSON or it.nature.may_be_urgent:
        return True
    return it.nature.kind is MailKind.UNKNOWN and (it.age < MAY_MATTER_SECONDS or not it.is_ignored)
