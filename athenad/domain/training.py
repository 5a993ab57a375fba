"""What a message should be trained as, given where it sits and who put it there."""

from collections.abc import Collection
from enum import StrEnum
from typing import NamedTuple

from athenad.domain.folders import UNSORTED, Folder, Role
from athenad.domain.mail import DAY, HOUR, SEEN

CONSENT_SECONDS = 3 * DAY
MASS_DISAPPEARANCE = 50
MASS_DISAPPEARANCE_SHARE = 0.25
EMPTIED_FOLDER = 10


class Outcome(StrEnum):
    """What the user said of a suggestion. Silence is neither."""

    RIGHT = "right"
    WRONG = "wrong"


class Guess(NamedTuple):
    """We filed the message unasked, and the user has not agreed yet."""

    folder: int
    read_at: float | None


class Standing(NamedTuple):
    lessons: frozenset[int]
    guess: Guess | None
    outcome: Outcome | None


def standing(copies: Collection[tuple[Folder, int]], guess: Guess | None, suggested: int, now: float) -> Standing:
    """`copies` are (folder, flags). `suggested` is a folder that we were sure of and that still exists."""
    classes = frozenset(folder.id for folder, _ in copies if folder.role is Role.CLASS)
    elsewhere = [folder for folder, _ in copies if folder.role is not Role.ALL_MAIL]
    if guess is None:
        judged = suggested and classes
        return Standing(classes, None, (Outcome.RIGHT if suggested in classes else Outcome.WRONG) if judged else None)
    if guess.folder in classes:
        read = any(folder.id == guess.folder and flags & SEEN for folder, flags in copies)
        read_at = (guess.read_at or now) if read else None
        if read_at and now - read_at >= CONSENT_SECONDS:
            return Standing(classes, None, None)
        return Standing(classes - {guess.folder}, Guess(guess.folder, read_at), None)
    if not elsewhere:  # deleted, or between a client's two steps
        return Standing(classes, guess, None)
    if not suggested and len(classes) == len(elsewhere) == 1 and now - elsewhere[0].started_at < HOUR:
        # Its folder was renamed, and the server gave out new UIDs.
        return Standing(frozenset(), Guess(min(classes), guess.read_at), None)
    corrected = classes or any(folder.role in UNSORTED for folder in elsewhere)
    return Standing(classes, None, Outcome.WRONG if corrected and suggested else None)


def is_mass_disappearance(vanished: dict[int, int], learned: int, empty: Collection[int]) -> bool:
    """`vanished` counts, by folder, the learned mail that is now nowhere, not even in the trash."""
    total = sum(vanished.values())
    if total >= max(MASS_DISAPPEARANCE, MASS_DISAPPEARANCE_SHARE * learned):
        return True
    return any(vanished.get(folder, 0) >= EMPTIED_FOLDER for folder in empty)
