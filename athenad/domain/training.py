"""What a message should be trained as, given where it sits and who put it there."""

from collections.abc import Collection
from enum import StrEnum
from typing import NamedTuple

from athenad.domain.folders import UNSORTED, Folder, Role
from athenad.domain.mail import DAY, HOUR, SEEN

MIN_MESSAGES, MIN_FOLDERS = 20, 2  # to learn from, before anything is tagged or moved
CONSENT_SECONDS = 3 * DAY
MASS_DISAPPEARANCE = 50
MASS_DISAPPEARANCE_SHARE = 0.25
EMPTIED_FOLDER = 10


class Outcome(StrEnum):
    """What the owner said of a suggestion. Until they have, it has no outcome."""

    RIGHT = "right"
    WRONG = "wrong"
    SILENT = "silent"  # left alone or tidied away, which closes the question without answering it


class Guess(NamedTuple):
    """We filed the message unasked, and the user has not agreed yet."""

    folder: int
    read_at: float | None


class Suggested(NamedTuple):
    """An earlier suggestion that was sure."""

    at: float
    folder: int
    certainty: float
    corrected: bool


class History(NamedTuple):
    """What we did about a message, and the owner has not answered."""

    guess: Guess | None = None  # where we moved it unasked
    suggested: int | None = None  # the folder that we were sure of, whether we moved it there or only said so


class Copy(NamedTuple):
    folder: Folder
    flags: int


class Filing(NamedTuple):
    """A message, and a folder that it is learned as."""

    message: int
    folder: int


class Standing(NamedTuple):
    lessons: frozenset[int]  # the folders that it is to be learned as
    guess: Guess | None = None
    outcome: Outcome | None = None


def standing(copies: Collection[Copy], history: History, now: float) -> Standing:
    """`history` names a suggested folder only if that still exists."""
    classes = frozenset(copy.folder.id for copy in copies if copy.folder.role is Role.CLASS)
    guess, suggested = history
    if guess is None:
        return Standing(classes, outcome=_judge_suggestion(suggested, classes))
    if guess.folder in classes:
        return _while_it_stays(copies, classes, guess, now)

    elsewhere = [copy.folder for copy in copies if copy.folder.role is not Role.ALL_MAIL]
    if not elsewhere:  # deleted, or between a client's two steps
        return Standing(classes, guess)
    guessed_folder_is_gone = suggested is None  # every guess was also a suggestion
    if guessed_folder_is_gone and _is_one_new_folder(elsewhere, now):
        # That folder was only renamed, on a server that then gives out new UIDs.
        return Standing(frozenset(), guess._replace(folder=elsewhere[0].id))
    was_corrected = bool(classes) or any(folder.role in UNSORTED for folder in elsewhere)  # else only tidied away
    return Standing(classes, outcome=Outcome.WRONG if was_corrected and suggested is not None else None)


def _judge_suggestion(suggested: int | None, classes: frozenset[int]) -> Outcome | None:
    if suggested is None or not classes:
        return None
    return Outcome.RIGHT if suggested in classes else Outcome.WRONG


def _while_it_stays(copies: Collection[Copy], classes: frozenset[int], guess: Guess, now: float) -> Standing:
    """A guess is learned once it has been read and then left alone for some days."""
    others = classes - {guess.folder}
    if not any(copy.folder.id == guess.folder and copy.flags & SEEN for copy in copies):
        return Standing(others, guess._replace(read_at=None))
    read_at = now if guess.read_at is None else min(guess.read_at, now)
    if now - read_at >= CONSENT_SECONDS:
        return Standing(classes)
    return Standing(others, guess._replace(read_at=read_at))


def _is_one_new_folder(folders: list[Folder], now: float) -> bool:
    return len(folders) == 1 and folders[0].role is Role.CLASS and folders[0].started_after(now - HOUR)


def is_mass_disappearance(vanished: dict[int, int], learned: int, empty: Collection[int]) -> bool:
    """`vanished` counts, by folder, the learned mail that is now nowhere, not even in the trash."""
    total = sum(vanished.values())
    if total >= max(MASS_DISAPPEARANCE, MASS_DISAPPEARANCE_SHARE * learned):
        return True
    return any(vanished.get(folder, 0) >= EMPTIED_FOLDER for folder in empty)
