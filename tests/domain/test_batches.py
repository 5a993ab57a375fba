"""What a batch may take, as a table."""

import pytest

from athenad.domain.folders import Role
from athenad.domain.mail import FLAGGED, SEEN
from athenad.domain.moves.batches import Candidate, may_take
from tests.support.tables import cases

INBOX, UNCATEGORIZED, ARCHIVE = SOURCES = (Role.WATCHED, Role.UNCATEGORIZED, Role.ARCHIVE)
NOWHERE = ()

# What is so of a message, and where a batch may then take it from.
TAKEN_FROM = {
    "unread": ({}, SOURCES),
    "starred": ({"flags": FLAGGED}, (UNCATEGORIZED, ARCHIVE)),
    "starred and confirmed": ({"flags": FLAGGED, "is_confirmed": True}, (UNCATEGORIZED, ARCHIVE)),
    "in stay_in_inbox": ({"is_in_stay_in_inbox": True}, (UNCATEGORIZED, ARCHIVE)),
    "held": ({"is_held": True}, (UNCATEGORIZED, ARCHIVE)),
    "held and read": ({"is_held": True, "flags": SEEN}, SOURCES),
    "urgent": ({"is_urgent": True}, (UNCATEGORIZED, ARCHIVE)),
    "urgent and read": ({"is_urgent": True, "flags": SEEN}, SOURCES),
    "its card dismissed": ({"is_dismissed": True}, (ARCHIVE,)),
    "newer than the card": ({"is_uncounted": True}, (ARCHIVE,)),
    "newer than the card, and read": ({"is_uncounted": True, "flags": SEEN}, SOURCES),
    "in that folder too": ({"is_there_already": True, "is_confirmed": True}, NOWHERE),
    "taken out of that folder": ({"was_taken_out": True}, NOWHERE),
    "under a rule for another": ({"is_ruled_elsewhere": True}, NOWHERE),
    "for a folder that is never filed": ({"is_never_filed": True}, (ARCHIVE,)),
    "confirmed for it": ({"is_confirmed": True, "was_taken_out": True, "is_ruled_elsewhere": True}, SOURCES),
}


@pytest.mark.parametrize(("facts", "sources"), **cases(TAKEN_FROM))
def test_the_gate(facts, sources):
    assert tuple(source for source in SOURCES if may_take(Candidate(source, **facts))) == sources
