"""What became of a move whose answer was lost."""

from dataclasses import replace

import pytest

from athenad.domain.folders import Folders, Role, Status
from athenad.domain.moves.recovery import Fate, examine
from tests.support.tables import cases, entry, folder, place

INBOX, OTHER = folder(1, "INBOX", Role.WATCHED), folder(3, "Other")
QUIET = folder(2, "Work", uidnext=10)
GROWN = replace(QUIET, status=Status(uidnext=11))
ORIGINAL, COPY = place(INBOX, 5), place(QUIET, 10)

FATES = {
    "nothing happened": ([INBOX, QUIET], [ORIGINAL], Fate.NOT_MADE),
    "other mail arrived in the target": ([INBOX, GROWN], [ORIGINAL], Fate.NOT_MADE),
    "a twin was in the target before": ([INBOX, QUIET], [ORIGINAL, place(QUIET, 9)], Fate.NOT_MADE),
    "the source was renumbered": ([replace(INBOX, uidvalidity=7), QUIET], [place(INBOX, 1)], Fate.NOT_MADE),
    "moved": ([INBOX, GROWN], [COPY], Fate.MADE),
    "moved, and then moved on": ([INBOX, GROWN, OTHER], [place(OTHER, 1)], Fate.MADE),
    "moved, and then dragged back": ([INBOX, GROWN], [place(INBOX, 6)], Fate.MADE),
    "moved, and the target renumbered": ([INBOX, replace(QUIET, uidvalidity=7)], [place(QUIET, 1)], Fate.MADE),
    "labelled": ([replace(INBOX, role=Role.ALL_MAIL), GROWN], [ORIGINAL, COPY], Fate.MADE),
    "its label was taken off": ([INBOX, replace(QUIET, role=Role.ALL_MAIL)], [place(QUIET, 2)], Fate.MADE),
    "copied": ([INBOX, GROWN], [ORIGINAL, COPY], Fate.HALF_MADE),
    "the owner moved it first": ([INBOX, QUIET, OTHER], [place(OTHER, 1)], Fate.OVERTAKEN),
    "the owner deleted it first": ([INBOX, QUIET], [], Fate.OVERTAKEN),
    "the target is gone": ([INBOX], [ORIGINAL], Fate.OVERTAKEN),
}


@pytest.mark.parametrize("folders, places, fate", **cases(FATES))
def test_fates(folders, places, fate):
    assert examine(entry(INBOX, QUIET), places, Folders(folders), last_seen_in=INBOX.id, can_move=True).fate is fate


MOVED_ON = {
    "it was our copy": (GROWN, OTHER, False, Fate.HALF_MADE),
    "with MOVE there is no copy of ours": (GROWN, OTHER, True, Fate.NOT_MADE),
    "nothing ever reached the target": (QUIET, OTHER, False, Fate.NOT_MADE),
    "the other copy is the older": (GROWN, INBOX, False, Fate.NOT_MADE),
}


@pytest.mark.parametrize("target, last_seen_in, can_move, fate", **cases(MOVED_ON))
def test_a_copy_in_a_third_folder(target, last_seen_in, can_move, fate):
    places, folders = [ORIGINAL, place(OTHER, 1)], Folders([INBOX, target, OTHER])
    assert examine(entry(INBOX, QUIET), places, folders, last_seen_in=last_seen_in.id, can_move=can_move).fate is fate
