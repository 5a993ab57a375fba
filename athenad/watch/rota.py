"""Which folders to look at next, where the server tells nothing unasked and each look costs commands."""

from collections.abc import Collection, Mapping
from enum import Enum, auto
from typing import NamedTuple

from athenad.domain.cards.layout import Layout
from athenad.domain.folders import INBOX, SMALL_FOLDER, UNSORTED, Folder, Folders, Role

# How often a look comes round, beside the others.
LIKELY, POSSIBLE, UNLIKELY = 6.0, 2.0, 0.5
ALL_THE_REST = 3.0  # shared among the owner's folders, however many they are


class LookKind(Enum):
    NAMES = auto()  # of the folders under our root, where the owner may make one
    STATUS = auto()
    FLAGS = auto()  # without a modseq, a star changes no status


class Look(NamedTuple):
    kind: LookKind
    path: str

    @property
    def commands(self) -> int:
        """INBOX has to be closed for its status."""
        return 2 if self.kind is LookKind.FLAGS or self.path == INBOX else 1


def weights(folders: Folders, layout: Layout, *, stirred: Collection[str], can_idle: bool) -> dict[Look, float]:
    """The owner is likeliest to answer the actions, and the cards in a folder that has just been `stirred`."""
    found = {Look(LookKind.NAMES, layout.root): UNLIKELY}
    for folder in folders.having(Role.ATHENA):
        is_likely = folder.path in (layout.actions, layout.review) or folder.path in stirred
        found[_look_at(folder)] = (LIKELY if is_likely else POSSIBLE) if folder.status.messages else UNLIKELY
    for folder in folders.having(*UNSORTED):
        is_heard = folder.path == INBOX and can_idle
        found[_look_at(folder)] = LIKELY if folder.role is Role.WATCHED and not is_heard else UNLIKELY
    rest = [folder for folder in folders if folder.role not in (Role.ATHENA, Role.VIRTUAL, *UNSORTED)]
    return found | {Look(LookKind.STATUS, folder.path): min(UNLIKELY, ALL_THE_REST / len(rest)) for folder in rest}


def choose(weight: Mapping[Look, float], waited: Mapping[Look, float], *, commands: int) -> list[Look]:
    """The most overdue that fit. Each gets its turn in the end, since waiting adds up."""
    chosen = []
    for look in sorted(weight, key=lambda look: -weight[look] * waited[look]):
        if look.commands <= commands:
            chosen.append(look)
            commands -= look.commands
    return chosen


def _look_at(folder: Folder) -> Look:
    status = folder.status
    needs_flags = not status.modseq and status.messages > 0
    is_cheap = folder.role is Role.ATHENA or status.messages <= SMALL_FOLDER
    return Look(LookKind.FLAGS if needs_flags and is_cheap else LookKind.STATUS, folder.path)
