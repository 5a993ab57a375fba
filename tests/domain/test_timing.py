"""When mail leaves the inbox, as a table."""

import time
from dataclasses import replace
from datetime import date
from datetime import time as time_of_day

import pytest

from athenad.config.schema import default_settings
from athenad.domain import clock
from athenad.domain.folders import Role
from athenad.domain.kinds import MailKind, Nature
from athenad.domain.mail import ANSWERED, DAY, FLAGGED, HOUR, SEEN
from athenad.domain.moves.habits import Sampled, habit
from athenad.domain.moves.timing import Kept, Precedent, Situation, Timing, decide
from athenad.domain.settings import Mode, Pace
from tests.support.tables import cases

NOW = 1_700_000_000
ARRIVED, READ_AT = NOW - 3 * HOUR, NOW - HOUR
ON_ARRIVAL, A_DAY_AFTER_READING = ARRIVED + 120, READ_AT + DAY
SETTINGS = replace(default_settings(), move_after=120)


def of(kind, certainty=1, urgency=0, **precedent):
    return {"nature": Nature(MailKind(kind), certainty, urgency), "precedent": Precedent(**precedent)}


NEWSLETTER = Situation(arrived_at=ARRIVED, to="News", is_bulk=True, unsure_to="Uncategorized", **of("newsletter"))
POST = Sampled(NOW, is_bulk=True)
READ = {"flags": SEEN, "read_at": READ_AT}
UNSURE, AT_ONCE = {"to": None}, {"pace": Pace.AT_ONCE}
RECEIPT, A_WEEK_LATER = of("purchase", is_routine=True), ARRIVED + 7 * DAY
BUSY_POST = of("list", is_busy_or_seldom_read=True) | {"is_at_once": True}

# How it differs from a newsletter; when it leaves; and why.
TIDY = {
    "a newsletter": ({}, ON_ARRIVAL, "leaves on arrival: it is a newsletter"),
    "starred": ({"flags": FLAGGED}, None, "stays: it is starred"),
    "starred and read": (READ | {"flags": SEEN | FLAGGED}, None, "stays: it is starred"),
    "marked unread again": (READ | {"pinned": Kept.LEFT_HERE}, None, "stays: you marked it unread again"),
    "dragged back": (READ | {"pinned": Kept.PUT_HERE}, None, "stays: you put it here"),
    "in stay_in_inbox": (READ | {"is_in_stay_in_inbox": True}, None, "stays: it is in stay_in_inbox"),
    "its card dismissed": (READ | {"is_dismissed": True}, None, "stays: you dismissed its card"),
    "labelled by a filter": (READ | {"is_filed_too": True}, None, "stays: it is in one of your folders too"),
    "read by an older parser": ({"is_outdated": True}, None, "stays: Athena has to read it again"),
    "in a folder of the owner's": ({"source": Role.CLASS}, None, "stays: Athena takes no mail out of its folder"),
    "archived": ({"source": Role.ARCHIVE}, None, "stays: Athena takes no mail out of its folder"),
    "for a folder that is never filed": (READ | {"pace": Pace.NEVER}, None, "says never for News"),
    "from a person": (of("person"), None, "waits until read: it is from a person"),
    "from a person, read": (READ | of("person"), A_DAY_AFTER_READING, "leaves 1 day after it was read"),
    "answered, but unread": (of("person") | {"flags": ANSWERED}, None, "waits until read"),
    "urgent": (of("offer", urgency=0.5), None, "waits until read: it seems to be urgent"),
    "urgent, read": (READ | of("account", urgency=1), A_DAY_AFTER_READING, "it seems to be urgent"),
    "perhaps urgent": (of("offer", 0.9, urgency=0.2), None, "it may be urgent"),
    "plainly an offer that shouts": (of("offer", urgency=0.2), ON_ARRIVAL, "it is an offer"),
    "not bulk": ({"is_bulk": False}, None, "waits until read: it is not bulk mail"),
    "a broadcast whose folder is unsure": (UNSURE, ON_ARRIVAL, "leaves on arrival"),
    "perhaps an offer": (of("offer", 0.7, sends_only_broadcasts=True), None, "it may be an offer"),
    "perhaps an offer, like many before": (of("offer", 0.5, is_like_broadcasts=True), ON_ARRIVAL, "an offer"),
    "a publisher's odd issue": (of("newsletter", 0.7, sends_only_broadcasts=True), ON_ARRIVAL, "a newsletter"),
    "a receipt among offers": (of("purchase", is_like_broadcasts=True), None, "not routine"),
    "a bank's first offer": (of("offer", sends_no_broadcasts=True), None, "unlike its sender's usual mail"),
    "in a new form": (of("offer", 0.9, breaks_the_pattern=True), None, "unlike its sender's usual mail"),
    "a busy list's": (BUSY_POST, ON_ARRIVAL, "its list is busy or seldom read, and News is filed at once"),
    "a quiet list's": (BUSY_POST | of("list"), None, "its list is quiet, and you read it"),
    "of a list that the owner writes in": (BUSY_POST | {"is_at_once": False}, None, "News is not filed at once"),
    "a post whose folder is unsure": (BUSY_POST | UNSURE, None, "Athena is not sure"),
    "unknown": (of("unknown", 0, is_routine=True), None, "a kind that Athena cannot tell"),
    "unknown and ignored": (of("unknown", 0, is_ignored=True), ON_ARRIVAL, "you leave nearly all such mail"),
    "unknown, ignored, not bulk": (of("unknown", 0, is_ignored=True) | {"is_bulk": False}, None, "not bulk"),
    "a routine receipt": (RECEIPT, A_WEEK_LATER, "leaves unread after 7 days: it is about a purchase, and routine"),
    "a routine receipt, read": (RECEIPT | READ, A_DAY_AFTER_READING, "leaves 1 day after it was read"),
    "a routine receipt whose folder is unsure": (RECEIPT | UNSURE, None, "Athena is not sure"),
    "a routine receipt, held": (RECEIPT | {"hold": "you dragged it back"}, None, "you dragged it back"),
    "a first receipt": (of("purchase", is_ignored=True), None, "not routine for its sender"),
    "a receipt for an at-once folder": (of("purchase") | AT_ONCE, ON_ARRIVAL, "folders.timing says at-once"),
    "an alert for an at-once folder": (of("account", urgency=1) | AT_ONCE, None, "urgent"),
    "a letter for an at-once folder": (of("person") | AT_ONCE, None, "from a person"),
    "for a folder that is to wait": ({"pace": Pace.AFTER_READING}, None, "set News to after-reading"),
    "while habits are not known": ({"doubt": "it is too early"}, None, "waits until read: it is too early"),
    "for the owner": ({"for_owner": "it is an invitation"}, None, "waits until read: it is an invitation"),
    "for the owner, read": (READ | {"for_owner": "it is an invitation"}, A_DAY_AFTER_READING, "an invitation"),
    "held": ({"hold": "you dragged it back"}, None, "waits until read: you dragged it back"),
    "held, read": (READ | {"hold": "you dragged it back"}, A_DAY_AFTER_READING, "you dragged it back"),
    "unsure, read": (UNSURE | READ | of("person"), A_DAY_AFTER_READING, "after it was read"),
    "unsure, with nowhere to go": (UNSURE | READ | {"unsure_to": None}, None, "stays: Athena is not sure"),
    "read by a clock that ran ahead": (of("person") | READ | {"read_at": NOW + 365 * DAY}, NOW, "after it was read"),
}
MOVE = {
    "from a person": (of("person"), ON_ARRIVAL, "leaves on arrival: mode is move"),
    "unsure": (UNSURE, ON_ARRIVAL, "leaves on arrival"),
    "read": (READ, None, "stays: you have read or answered it"),
    "read, and unread again": ({"read_at": READ_AT}, None, "stays: you have read or answered it"),
    "starred": ({"flags": FLAGGED}, None, "stays: it is starred"),
    "held": ({"hold": "you dragged it back"}, None, "stays: you dragged it back"),
    "held and unsure": (UNSURE | {"hold": "you dragged it back"}, None, "stays: you dragged it back"),
    "for a folder that is to wait": ({"pace": Pace.AFTER_READING}, None, "set News to after-reading"),
}


@pytest.mark.parametrize(("differs", "leaves_at", "why"), **cases(TIDY))
def test_in_tidy_mode(differs, leaves_at, why):
    timing = decide(replace(NEWSLETTER, **differs), replace(SETTINGS, mode=Mode.TIDY), NOW)
    assert timing.leaves_at == leaves_at and why in timing.why


@pytest.mark.parametrize(("differs", "leaves_at", "why"), **cases(MOVE))
def test_in_move_mode(differs, leaves_at, why):
    timing = decide(replace(NEWSLETTER, **differs), replace(SETTINGS, mode=Mode.MOVE), NOW)
    assert timing.leaves_at == leaves_at and why in timing.why


ARCHIVED = {
    "read and starred": (READ | {"flags": SEEN | FLAGGED}, NOW),
    "held": ({"hold": "you dragged it back"}, NOW),
    "unsure": (UNSURE | {"unsure_to": None}, None),
    "its card dismissed": ({"is_dismissed": True}, None),
    "in stay_in_inbox": ({"is_in_stay_in_inbox": True}, None),
    "for a folder that is never filed": ({"pace": Pace.NEVER}, None),
}


@pytest.mark.parametrize(("differs", "leaves_at"), **cases(ARCHIVED))
def test_with_file_archived_in_any_mode(differs, leaves_at):
    archived = replace(NEWSLETTER, source=Role.ARCHIVE, **differs)
    settings = (replace(SETTINGS, mode=mode, file_archived=True) for mode in Mode)
    assert {decide(archived, one, NOW).leaves_at for one in settings} == {leaves_at}


def test_in_tag_mode_nothing_leaves():
    assert {decide(replace(NEWSLETTER, **differs), SETTINGS, NOW).leaves_at for differs, _, _ in TIDY.values()} == {
        None
    }


def test_with_file_unread_after_never_a_routine_receipt_waits():
    settings = replace(SETTINGS, mode=Mode.TIDY, file_unread_after=None)
    assert decide(replace(NEWSLETTER, **RECEIPT), settings, NOW).leaves_at is None


@pytest.mark.parametrize("kind", ["person", "offer"])
def test_the_daemon_leaves_a_message_that_may_be_open(kind):
    just_read = replace(NEWSLETTER, flags=SEEN, read_at=NOW, **of(kind))
    once = replace(SETTINGS, mode=Mode.TIDY, file_read_after=0)
    assert decide(just_read, once, NOW).has_come(NOW)
    assert decide(just_read, replace(once, stays_open_for=600), NOW).leaves_at == NOW + 600


def test_mail_that_is_filed_once_read_still_stays_for_move_after():
    just_read = replace(NEWSLETTER, is_bulk=False, arrived_at=NOW, flags=SEEN, read_at=NOW)
    timing = decide(just_read, replace(SETTINGS, mode=Mode.TIDY, file_read_after=0), NOW)
    assert timing == Timing(NOW + 120, "leaves once read: it is not bulk mail")


@pytest.mark.parametrize(
    ("bulk", "starred", "other", "pace"),
    [
        (100, 0, 0, Pace.AT_ONCE),
        (87, 3, 10, Pace.AT_ONCE),
        (89, 0, 11, Pace.AFTER_READING),
        (96, 4, 0, Pace.AFTER_READING),
        (9, 1, 0, Pace.AT_ONCE),
        (4, 1, 0, Pace.AFTER_READING),
        (1, 0, 0, Pace.AFTER_READING),
        (0, 0, 0, Pace.AFTER_READING),
    ],
)
def test_a_folder_is_at_once_if_its_mail_is_bulk_and_seldom_starred(bulk, starred, other, pace):
    newest = [POST] * bulk + [POST._replace(is_starred=True)] * starred + [POST._replace(is_bulk=False)] * other
    assert habit(newest).pace is pace


@pytest.mark.parametrize(
    ("conversations", "days_ago", "pace"),
    [([b"one"] * 6, 0, Pace.AT_ONCE), ([b"one", b"two"], 30, Pace.AFTER_READING), ([b"one", b"two"], 99, Pace.AT_ONCE)],
    ids=["one long thread", "two threads", "two threads long ago"],
)
def test_a_list_waits_while_the_owner_takes_part_in_it(conversations, days_ago, pace):
    answered = [POST._replace(date=NOW - days_ago * DAY, answered_in=subject) for subject in conversations]
    assert habit([POST] * (200 if days_ago else 20) + answered).pace is pace


@pytest.fixture
def in_berlin(monkeypatch):
    monkeypatch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


@pytest.mark.usefixtures("in_berlin")
@pytest.mark.parametrize(
    ("eve", "at", "hours"),
    [
        (date(2026, 3, 28), time_of_day(8), [23, 24]),
        (date(2026, 10, 24), time_of_day(8), [25, 24]),
        (date(2026, 3, 28), time_of_day(2, 30), [24, 23]),
        (date(2026, 10, 24), time_of_day(2, 30), [24, 25]),
    ],
    ids=["spring", "autumn", "a time that is skipped", "a time that comes twice"],
)
def test_a_time_of_day_comes_once_a_day_through_daylight_saving(eve, at, hours):
    first = clock.moment_on(eve, at)
    second = clock.next_daily(at, first)
    assert [(second - first) / HOUR, (clock.next_daily(at, second) - second) / HOUR] == hours
    assert clock.latest_day(at, second - 1) == eve
    assert {clock.latest_day(at, second + minutes * 60).day for minutes in range(180)} == {eve.day + 1}
