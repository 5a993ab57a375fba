"""Where a card is, and what that means."""

from dataclasses import replace

import pytest

from athenad.domain.cards import Card, CardState, Issued, Sighting, Verb
from athenad.domain.cards.reconcile import gestures, reconcile
from athenad.domain.cards.replacing import Lately
from athenad.domain.folders import Folders, Role
from athenad.domain.mail import DAY, DELETED, FLAGGED, HOUR
from tests.support.tables import cases, folder

PENDING, LIVE, REPLACED, RETIRED, DISMISSED, ANSWERED = CardState
WRITTEN_AT = 1000
HOME = folder(1, "Athena/Filed", Role.ATHENA)
INBOX, WORK, TRASH = folder(2, "INBOX", Role.WATCHED), folder(3, "Work"), folder(4, "Trash", Role.TRASH)
ARCHIVE, ALL_MAIL = folder(5, "Archive", Role.ARCHIVE), folder(6, "All", Role.ALL_MAIL)
CARD = Card(kind="filed", key="filed:1", home=HOME.path, subject="Filed in Work:")


def issued(state, seen):
    """`seen` is (folder, flags) for each copy; their UIDs count from 1."""
    sightings = [Sighting(where, uid, flags) for uid, (where, flags) in enumerate(seen, 1)]
    return Issued("token", CARD, state, WRITTEN_AT, WRITTEN_AT, HOME.uidvalidity, sightings)


GESTURES = {
    "untouched": (LIVE, [(HOME, 0)], None),
    "starred": (LIVE, [(HOME, FLAGGED)], (Verb.STAR, None)),
    "starred as it was retired": (RETIRED, [(HOME, FLAGGED)], (Verb.STAR, None)),
    "starred and already answered": (ANSWERED, [(HOME, FLAGGED)], None),
    "starred and deleted": (LIVE, [(HOME, FLAGGED | DELETED)], (Verb.DISMISS, None)),
    "purged": (LIVE, [], (Verb.DISMISS, None)),
    "starred after it was replaced": (REPLACED, [(HOME, FLAGGED)], (Verb.STAR, None)),
    "outdated": (REPLACED, [(HOME, DELETED)], None),
    "outdated, and starred": (REPLACED, [(HOME, DELETED | FLAGGED)], (Verb.STAR, None)),
    "outdated, and starred as it was retired": (RETIRED, [(HOME, DELETED | FLAGGED)], (Verb.STAR, None)),
    "outdated, and dragged": (REPLACED, [(WORK, DELETED)], (Verb.DRAG, WORK)),
    "outdated, and copied to the inbox": (REPLACED, [(HOME, DELETED), (INBOX, DELETED)], (Verb.DRAG, INBOX)),
    "outdated, and cleared away": (REPLACED, [(TRASH, DELETED)], None),
    "outdated, beside a twin in the inbox": (REPLACED, [(HOME, DELETED), (INBOX, 0)], None),
    "removed with its twin, but not purged": (RETIRED, [(HOME, DELETED), (INBOX, DELETED)], None),
    "removed but not purged, and dragged": (RETIRED, [(WORK, DELETED)], (Verb.DRAG, WORK)),
    "outdated, and purged": (REPLACED, [], None),
    "in the trash": (LIVE, [(TRASH, FLAGGED)], (Verb.DISMISS, None)),
    "archived": (LIVE, [(ARCHIVE, 0)], (Verb.DISMISS, None)),
    "also in All Mail": (LIVE, [(HOME, 0), (ALL_MAIL, 0)], None),
    "perhaps never written": (PENDING, [], None),
    "removed by us": (RETIRED, [], None),
    "dragged": (LIVE, [(WORK, 0)], (Verb.DRAG, WORK)),
    "dragged by copying": (LIVE, [(HOME, DELETED), (WORK, 0)], (Verb.DRAG, WORK)),
    "starred and dragged": (LIVE, [(HOME, FLAGGED), (WORK, FLAGGED)], (Verb.DRAG, WORK)),
    "dragged to the inbox": (LIVE, [(INBOX, 0)], (Verb.DRAG, INBOX)),
    "a twin arrived in the inbox": (LIVE, [(HOME, 0), (INBOX, 0)], None),
    "found after its dismissal": (DISMISSED, [(WORK, 0)], (Verb.DRAG, WORK)),
    "put back": (DISMISSED, [(HOME, 0)], (Verb.RESTORE, None)),
}


@pytest.mark.parametrize("state, seen, expected", **cases(GESTURES))
def test_gestures(state, seen, expected):
    found = gestures([issued(state, seen)], Folders([HOME, INBOX, WORK, TRASH, ARCHIVE, ALL_MAIL]))
    assert [(one.verb, one.to) for one in found] == ([expected] if expected else [])


@pytest.mark.parametrize(("seen", "verbs"), [([(TRASH, DELETED)], [Verb.DISMISS]), ([], []), ([(ALL_MAIL, 0)], [])])
def test_a_messages_outdated_card_is_dismissed_only_by_the_owners_hand(seen, verbs):
    old = issued(REPLACED, seen)._replace(card=replace(CARD, message=1))
    assert [one.verb for one in gestures([old], Folders([HOME, TRASH, ALL_MAIL]))] == verbs


SAME_UIDS = folder(9, "Done", uidvalidity=HOME.uidvalidity, messages=1)
NEW = folder(9, "Done", started_at=WRITTEN_AT + 1, messages=1)
RENAMES = {
    "its home is still there": ([HOME], NEW, False),
    "a server that repeats UIDVALIDITY": ([HOME], SAME_UIDS, False),
    "renamed, keeping its UIDs": ([], SAME_UIDS, True),
    "renamed, with new UIDs": ([], NEW, True),
    "renamed, and the name taken again": ([replace(HOME, uidvalidity=7)], SAME_UIDS, True),
    "renamed, leaving an empty parent": ([replace(HOME, role=Role.VIRTUAL)], NEW, True),
    "dragged to an old folder before its home was deleted": ([], WORK, False),
    "dragged to a new folder that holds mail": ([], folder(9, "Done", started_at=WRITTEN_AT + 1, messages=2), False),
}


@pytest.mark.parametrize("homes, to, carried", **cases(RENAMES))
def test_a_renamed_folder_carries_its_cards(homes, to, carried):
    (gesture,) = gestures([issued(LIVE, [(to, 0)])], Folders([*homes, to]))
    assert gesture.carried is carried


def plan_for(wanted, one, lately=None, **changed):
    usual = {"may_stay": lambda _: False, "is_true": lambda card: card.found_in != "Gone", "can_purge": True}
    return reconcile(wanted, [one], lately or Lately(WRITTEN_AT), **usual | changed)


CHANGED = replace(CARD, revision="2")
# wanted, state and copies; then whether it is retired, the UIDs removed (and if a star would save each), and the new
PLANS = {
    "as wanted": ([CARD], LIVE, [(HOME, 0)], (False, {}, [])),
    "only its wording differs": ([replace(CARD, tips=["new"])], LIVE, [(HOME, 0)], (False, {}, [])),
    "written twice": ([CARD], LIVE, [(HOME, 0), (HOME, 0)], (False, {2: True}, [])),
    "the answer to APPEND was lost": ([CARD], PENDING, [(HOME, 0)], (False, {}, [])),
    "APPEND was lost": ([CARD], PENDING, [], (True, {}, [CARD])),
    "out of date": ([CHANGED], LIVE, [(HOME, 0)], (True, {1: True}, [CHANGED])),
    "not wanted": ([], LIVE, [(HOME, 0)], (True, {1: True}, [])),
    "not wanted, but starred": ([], LIVE, [(HOME, FLAGGED)], (True, {}, [])),
    "answered": ([], ANSWERED, [(HOME, FLAGGED), (WORK, 0)], (False, {1: False, 2: False}, [])),
    "a standing card was dismissed": ([CARD], DISMISSED, [(TRASH, 0)], (False, {1: False}, [CARD])),
}


@pytest.mark.parametrize("wanted, state, seen, expected", **cases(PLANS))
def test_plans(wanted, state, seen, expected):
    plan = plan_for(wanted, issued(state, seen))
    removed = {removal.sighting.uid: removal.unless_starred for removal in plan.remove}
    assert (plan.states == {"token": RETIRED}, removed, plan.write) == expected


@pytest.mark.parametrize("can_purge", [True, False])
def test_a_card_marked_deleted_is_left_where_nothing_can_be_purged(can_purge):
    assert bool(plan_for([], issued(ANSWERED, [(HOME, DELETED)]), can_purge=can_purge).remove) is can_purge


ABOUT_MAIL, ACTION = replace(CARD, message=1), replace(CARD, action="file-rest")
REPROPOSED, UNTRUE = replace(ABOUT_MAIL, folder="Bills"), replace(ABOUT_MAIL, found_in="Gone")
NEW_ACTION = replace(ACTION, revision="2")
# the card, its state, its age, how long ago the last gesture was, and what is wanted; then its state, and the new
OUTDATED = {
    "a new proposal on the same day": (ABOUT_MAIL, LIVE, DAY - 1, None, [REPROPOSED], (None, [])),
    "a day later": (ABOUT_MAIL, LIVE, DAY, HOUR, [REPROPOSED], (RETIRED, [REPROPOSED])),
    "a day later, during gestures": (ABOUT_MAIL, LIVE, DAY, HOUR - 1, [REPROPOSED], (None, [])),
    "its message was moved on": (UNTRUE, LIVE, 1, None, [ABOUT_MAIL], (REPLACED, [ABOUT_MAIL])),
    "ten minutes after that": (UNTRUE, REPLACED, 600, None, [], (RETIRED, [])),
    "ten minutes after that, during gestures": (UNTRUE, REPLACED, 600, 1, [], (None, [])),
    "it is wanted again": (ACTION, REPLACED, 1, None, [ACTION], (None, [ACTION])),
    "pushed out of its view": (ABOUT_MAIL, LIVE, 1, None, [], (RETIRED, [])),
    "pushed out during gestures": (ABOUT_MAIL, LIVE, 1, 1, [], (None, [])),
    "noted by a clock that ran ahead": (ABOUT_MAIL, LIVE, -DAY, -DAY, [REPROPOSED], (RETIRED, [REPROPOSED])),
    "an action is replaced": (ACTION, LIVE, DAY, None, [NEW_ACTION], (REPLACED, [NEW_ACTION])),
    "an action is withdrawn": (ACTION, LIVE, DAY, None, [], (REPLACED, [])),
    "nine minutes on": (ACTION, REPLACED, 540, None, [], (None, [])),
    "ten minutes on": (ACTION, REPLACED, 600, 1, [], (RETIRED, [])),
    "the status": (CARD, LIVE, 1, 1, [CHANGED], (RETIRED, [CHANGED])),
}


@pytest.mark.parametrize("card, state, age, quiet, wanted, expected", **cases(OUTDATED))
def test_a_card_that_a_client_may_still_list(card, state, age, quiet, wanted, expected):
    now = WRITTEN_AT + age
    old = issued(state, [(HOME, 0)])._replace(card=card)
    plan = plan_for(wanted, old, Lately(now, quiet and now - quiet), may_stay=lambda _: True)
    assert (plan.states.get("token"), plan.write) == expected
    assert bool(plan.remove) is (expected[0] is RETIRED)
    assert bool(plan.strike) is ((expected[0] or state) is REPLACED)


def test_where_no_mark_shows_an_untrue_card_does_not_wait_for_the_gestures_to_end():
    old, now = issued(REPLACED, [(HOME, 0)])._replace(card=UNTRUE), WRITTEN_AT + 600
    assert plan_for([], old, Lately(now, now, marks_show=False), may_stay=lambda _: True).remove


def test_a_card_stays_until_its_successor_is_written():
    plan = plan_for([CHANGED], issued(LIVE, [(HOME, 0)]), may_stay=lambda _: True)
    assert (plan.after_writing([]).states, plan.after_writing([]).remove) == ({}, [])
    assert plan.after_writing([CARD.key]) == plan
