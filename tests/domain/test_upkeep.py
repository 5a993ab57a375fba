"""Which of our folders may go."""

from dataclasses import replace

import pytest

from athenad.domain.cards.layout import Layout, Style
from athenad.domain.folders import Folders, Role
from athenad.domain.folders.unused_folders import UNUSED_SINCE, find_unused
from athenad.domain.mail import DAY
from tests.support.tables import cases, folder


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
    remove, plan = find_unused(Folders([ours(folder(1, path))]), Layout(style=Style.TREE), **facts)
    assert bool(remove) is goes
    assert (plan.notes.get(UNUSED_SINCE.of(1)) == NOW) is (changed == {"unused_since": {}} and not goes)
