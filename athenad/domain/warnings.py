"""What a warning on the status card can be about. It is shown for as long as its cause lasts."""

from enum import StrEnum
from typing import NamedTuple


class WarningKind(StrEnum):
    """The values are stored, and order the warnings."""

    ALLOWANCE_SPENT = "budget"
    CARDS_REFUSED = "cards"
    CARD_LEFT_SHARED = "card shared"
    CARDS_RESTLESS = "cards restless"
    NOT_CONNECTED = "connection"
    NOT_RELOADED = "configuration"
    ENCLOSED = "enclosed"
    FOLDER_UNREADABLE = "folder"
    NO_KEYWORDS = "keywords"
    MOVE_REFUSED = "move"
    CANNOT_DELETE = "move out"
    ORIGINALS_LEFT = "originals"
    NEARLY_FULL = "quota"
    TOO_LITTLE = "too_little"
    NO_TRASH = "trash"
    NO_UIDPLUS = "uidplus"


class Cause(NamedTuple):
    kind: WarningKind
    folder: int | None = None  # the warning goes with this folder
    path: str = ""  # of a folder that may not exist yet
