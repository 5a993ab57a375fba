"""What belongs to a message or a folder goes with it."""

import pytest

from athenad.domain.cards import Verb
from athenad.domain.folders import Role
from athenad.domain.mail import DAY
from athenad.domain.notes import Note
from athenad.workflows.base import Urgency
from athenad.workflows.reports import drift, misfiles
from athenad.workflows.sorting.project import PROJECTS, projects
from tests.support.owner import BILLS, TRAVEL, WORK
from tests.support.tables import cases

ENDS_OF_A_MISFILE = {
    "the message is deleted": lambda desk, message: desk.move(message, None),
    "the owner moves it": lambda desk, message: desk.move(message, TRAVEL),
    "its folder is deleted": lambda desk, message: desk.delete_folder(WORK),
    "the suggested folder is deleted": lambda desk, message: desk.delete_folder(BILLS),
}


@pytest.mark.parametrize("end", **cases(ENDS_OF_A_MISFILE))
def test_a_misfile_report(desk, end):
    message = desk.put(WORK, BILLS)
    desk.work(Urgency.IDLE)
    assert desk.store.notes.all(misfiles.REPORTS).keys() == {message}
    end(desk, message)
    desk.work(Urgency.IDLE)
    assert desk.store.notes.all(misfiles.REPORTS) == {}


def made_again(desk, mail):
    desk.delete_folder("Hobby"), desk.make_folder("Hobby")


def emptied(desk, mail):
    for message in mail:
        desk.move(message, "Archive")


def trashed(desk, mail):
    desk.store.folders.change_role(desk.folder("Hobby").id, Role.TRASH, first_arrival=0)


@pytest.mark.slow
@pytest.mark.parametrize("end", [made_again, emptied, trashed])
def test_a_drift_report(desk, end):
    desk.make_folder("Hobby")
    mail = desk.fill("Hobby", "Garden", 16, days_ago=200) + desk.fill("Hobby", "Choir", 16)
    desk.work(Urgency.IDLE)
    assert desk.card(action="drift").folder == "Hobby"
    end(desk, mail)
    desk.work(Urgency.IDLE)
    assert [check for check in desk.store.notes.all(drift.CHECKS).values() if check.report] == []


@pytest.mark.parametrize(("days_gone", "is_kept"), [(29, True), (31, False)])
def test_the_owners_work_and_word_wait_a_month_for_their_return(desk, days_gone, is_kept):
    desk.fill("Archive", "Garden", 20)
    waiting = desk.put("INBOX", BILLS)
    desk.work()
    desk.answer([desk.card(action="discover")], Verb.STAR), desk.answer([desk.card(message=waiting)], Verb.DISMISS)
    desk.delete_folder("Archive"), desk.move(waiting, None)
    assert projects(desk.view()) == {}
    desk.store.forget(gone_before=desk.now + (days_gone - 30) * DAY)
    desk.make_folder("Archive")
    kept = (desk.store.notes.all(PROJECTS), projects(desk.view()), desk.store.dismissals.all())
    assert list(map(bool, kept)) == [is_kept] * 3


def test_a_value_of_the_wrong_type_is_not_stored(desk):
    with pytest.raises(ValueError, match="Expected `int`"):
        desk.store.notes.set(Note("number", int), "seven")
