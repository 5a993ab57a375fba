"""Which planned moves are still wanted, and which of our folders may go."""

from dataclasses import replace

import pytest

from athenad.domain.folders import Folders, Role
from athenad.domain.layout import Layout
from athenad.domain.mail import DAY
from athenad.domain.moving import review
from athenad.domain.plan import Reason
from athenad.domain.tidying import UNUSED_SINCE, tidy
from tests.support.tables import cases, entry, folder

INBOX, WORK = folder(1, "INBOX", Role.WATCHED), folder(2, "Work")
REVIEWS = {
    "as planned": ({}, [WORK], True, ["Work"]),
    "its target was renamed": ({}, [folder(2, "Job")], True, ["Job"]),
    "its target was deleted": ({"reason": Reason.APPROVED}, [folder(3, "Work")], True, []),
    "its target is yet to be made": ({"target": None}, [], True, ["Work"]),
    "unasked, during a pause": ({}, [WORK], False, []),
    "asked for, during a pause": ({"reason": Reason.APPROVED}, [WORK], False, ["Work"]),
}


@pytest.mark.parametrize("changed, folders, may_move_unasked, targets", **cases(REVIEWS))
def test_a_planned_move(changed, folders, may_move_unasked, targets):
    planned = entry(INBOX, WORK)._replace(**changed)
    wanted, unwanted = review([planned], Folders([INBOX, *folders]), unasked_from=[Role.WATCHED] * may_move_unasked)
    assert ([one.target_path for one in wanted], len(wanted + unwanted)) == (targets, 1)


def ours(one):
    return (
        replace(one, role=Role.ATHENA, claimed=one.uidvalidity)
        if one.path != "Work" and "Yours" not in one.path
        else one
    )


NOW, VIEW = 10 * DAY, "Athena/Inbox/Work"
TIDYINGS = {
    "just emptied": (VIEW, {"unused_since": {}}, False),
    "empty for days": (VIEW, {}, True),
    "wanted again": (VIEW, {"homes": [f"{VIEW}/Sub"]}, False),
    "holds mail": (VIEW, {"is_empty": lambda _: False}, False),
    "a fixed view": ("Athena/Filed", {}, False),
    "made by the owner among ours": ("Athena/Inbox/Yours", {}, False),
    "under an earlier root": ("Assistant/Filed", {"unused_since": {}}, True),
    "the owner's": ("Work", {}, False),
    "made by a batch that was undone": ("Work", {"finished": {"Work": NOW}, "unused_since": {}}, True),
    "left aside by a crash": ("Athena/Removing 12ab", {"unused_since": {}}, True),
}


@pytest.mark.parametrize("path, changed, goes", **cases(TIDYINGS))
def test_an_empty_folder(path, changed, goes):
    facts = {"homes": [], "is_empty": lambda _: True, "finished": {}, "unused_since": {1: 0}, "now": NOW} | changed
    remove, plan = tidy(Folders([ours(folder(1, path))]), Layout(), **facts)
    assert bool(remove) is goes
    assert (plan.notes.get(UNUSED_SINCE.of(1)) == NOW) is (changed == {"unused_since": {}} and not goes)
