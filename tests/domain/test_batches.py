"""What a batch may take, as a table."""

import pytest

from athenad.domain.folders import Role
from athenad.domain.kinds import MailKind, Nature
from athenad.domain.mail import DAY, FLAGGED, SEEN
from athenad.domain.moves.batches import Candidate, Unread, may_take, waits_to_be_read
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
    "urgent": ({"waits_to_be_read": True}, (UNCATEGORIZED, ARCHIVE)),
    "urgent and read": ({"waits_to_be_read": True, "flags": SEEN}, SOURCES),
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


RECEIPT, UNTOLD = Nature(MailKind.PURCHASE, 1, urgency=0), Nature(MailKind.UNKNOWN, 0, urgency=0)
WAITS = {
    "a receipt": (Unread(RECEIPT, DAY), False),
    "perhaps urgent": (Unread(RECEIPT._replace(urgency=0.2), 300 * DAY), True),
    "an offer's sales talk": (Unread(Nature(MailKind.OFFER, 1, urgency=0.2), DAY), False),
    "a person's": (Unread(Nature(MailKind.PERSON, 1, urgency=0), 300 * DAY), True),
    "for the owner": (Unread(RECEIPT, DAY, is_for_owner=True), True),
    "marked unread again": (Unread(RECEIPT, DAY, was_marked_unread=True), True),
    "not read again since an upgrade": (Unread(None, 300 * DAY, is_ignored=True), True),
    "in another language": (Unread(UNTOLD, 8 * DAY), True),
    "that, from an ignored sender": (Unread(UNTOLD, 8 * DAY, is_ignored=True), False),
    "that, but new": (Unread(UNTOLD, DAY, is_ignored=True), True),
}


@pytest.mark.parametrize(("unread", "waits"), **cases(WAITS))
def test_which_unread_mail_waits_to_be_read(unread, waits):
    assert waits_to_be_read(unread) is waits
