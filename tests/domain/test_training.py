"""What a message is learned as, by where it sits and who put it there."""

import pytest

from athenad.domain.folders import Role
from athenad.domain.mail import DAY, SEEN
from athenad.domain.training import Copy, Guess, History, Outcome, is_mass_disappearance, standing
from tests.support.tables import cases, folder

NOW = 100 * DAY
WORK, HOME, RENAMED = folder(1, "Work"), folder(2, "Home"), folder(3, "Job", started_at=NOW - 1)
INBOX, TRASH = folder(4, "INBOX", Role.WATCHED), folder(5, "Trash", Role.TRASH)
SUGGESTED = History(suggested=WORK.id)
UNREAD = Guess(WORK.id, None)
GUESSED = History(UNREAD, WORK.id)


def read(days_ago):
    return Guess(WORK.id, NOW - days_ago * DAY)


STANDINGS = {
    "filed by the owner": ([(WORK, 0)], History(), ({1}, None, None)),
    "in two folders": ([(WORK, 0), (HOME, 0)], History(), ({1, 2}, None, None)),
    "still in the inbox": ([(INBOX, 0)], SUGGESTED, (set(), None, None)),
    "filed as suggested": ([(WORK, 0)], SUGGESTED, ({1}, None, Outcome.RIGHT)),
    "filed against the suggestion": ([(HOME, 0)], SUGGESTED, ({2}, None, Outcome.WRONG)),
    "an unread guess": ([(WORK, 0)], GUESSED, (set(), UNREAD, None)),
    "a guess just read": ([(WORK, SEEN)], GUESSED, (set(), read(0), None)),
    "a guess read lately": ([(WORK, SEEN)], History(read(2), WORK.id), (set(), read(2), None)),
    "a guess left alone": ([(WORK, SEEN)], History(read(3), WORK.id), ({1}, None, None)),
    "a guess marked unread again": ([(WORK, 0)], History(read(3), WORK.id), (set(), UNREAD, None)),
    "a guess corrected": ([(HOME, 0)], GUESSED, ({2}, None, Outcome.WRONG)),
    "a guess dragged back": ([(INBOX, 0)], GUESSED, (set(), None, Outcome.WRONG)),
    "a guess tidied away": ([(TRASH, 0)], GUESSED, (set(), None, None)),
    "a guess between a client's two steps": ([], GUESSED, (set(), UNREAD, None)),
    "a guess whose folder was renamed": ([(RENAMED, 0)], History(UNREAD), (set(), Guess(3, None), None)),
}


@pytest.mark.parametrize("copies, history, expected", **cases(STANDINGS))
def test_standing(copies, history, expected):
    assert standing([Copy(*copy) for copy in copies], history, NOW) == expected


@pytest.mark.parametrize(
    ("vanished", "learned", "empty", "surprising"),
    [(49, 100, [], False), (50, 100, [], True), (50, 1000, [], False), (9, 1000, [1], False), (10, 1000, [1], True)],
)
def test_mass_disappearance(vanished, learned, empty, surprising):
    assert is_mass_disappearance({1: vanished}, learned, empty) is surprising
