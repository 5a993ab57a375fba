"""After file-rest, a second step is offered for what the first left."""

import math
import re
from email.utils import parseaddr

import pytest

from tests.support.owner import FLAGGED
from tests.support.sorting import discover, do

pytestmark = pytest.mark.both_layouts


@pytest.fixture
def timid(monkeypatch):
    """Generated mail is so clear that the first step would leave none."""
    monkeypatch.setattr("athenad.model.topics.partition.cut", lambda checked: math.inf)


@pytest.fixture
def offered(owner, athena, pile, timid):
    """The themes of two topics, whose digests have been filed."""
    found = discover(owner, athena, pile, digests=2)
    do(owner, athena, "file-rest")
    return {theme: home.replace("Athena/Topics", "Archive") for theme, home in found.items()}


def left_in_archive(owner):
    return len(owner.read("Archive"))


def test_it_shows_its_count_and_samples_and_one_undo_takes_back_both_steps(owner, athena, pile, offered):
    card = owner.card(action="file-rest", folder="Archive")
    assert card.header("Subject") == "Second step for Archive: 26 messages more. Star to file"
    for folder in offered.values():
        assert re.search(rf"{folder}: 13 messages:\s+- \w.*: \w", card.body())
    assert (owner.cards("topic"), left_in_archive(owner)) == ([], 96 - 22)

    (theme, renamed), _ = offered.items()
    owner.rename(renamed, "Renamed")
    (late,) = owner.fill("Archive", theme, 1)
    owner.star(card)
    athena.run()
    where, folders = owner.mail(), offered | {theme: "Renamed"}
    assert all(where[message] == [folders.get(pile[message], "Archive")] for message in pile)
    assert (where[late], owner.cards(action="file-rest")) == (["Archive"], [])
    assert owner.card(action="undo", folder="Archive").header("Subject").startswith("Filed 48 messages")
    do(owner, athena, "undo")
    assert left_in_archive(owner) == 97
    assert not [path for path in owner.folders() if path.startswith("Archive/")]


@pytest.mark.slow
@pytest.mark.rotate("end")
@pytest.mark.parametrize("end", ["deleted", "undone", "old", "overtaken", "filed by hand"])
def test_its_card_goes(owner, athena, pile, offered, end):
    if end == "deleted":
        owner.purge(owner.card(action="file-rest"))
    elif end == "undone":
        owner.star(owner.card(action="undo", folder="Archive"))
    elif end == "overtaken":
        owner.star(owner.card(action="discover", folder="Archive"))
    elif end == "filed by hand":
        for item in owner.read("Archive"):
            owner.drag(item, "Trash")
    athena.run_after(days=8 * (end == "old"))
    assert not [card for card in owner.cards(action="file-rest") if "Second step" in card.header("Subject")]
    assert left_in_archive(owner) == {"undone": 96, "filed by hand": 0}.get(end, 74)


@pytest.mark.slow
def test_a_rule_that_was_written_after_its_offer_wins(owner, athena, pile, offered):
    theme = next(iter(offered))
    waiting = [item for item in owner.read("Archive") if pile[item.mail["Message-ID"]] == theme]
    sender = parseaddr(waiting[0].mail["From"])[1]
    ruled = {item.mail["Message-ID"] for item in waiting if sender in item.mail["From"]}
    owner.create("Elsewhere"), owner.star(owner.card(action="file-rest", folder="Archive"))
    athena.configure(rules=[{"sender": sender, "folder": "Elsewhere"}])
    athena.run()
    where = owner.mail()
    assert ({where[message][0] for message in ruled}, left_in_archive(owner)) == ({"Archive"}, 48 + len(ruled))


@pytest.mark.slow
def test_an_old_card_of_the_first_step_does_not_take_the_second(owner, athena, pile, timid):
    discover(owner, athena, pile, digests=2)
    (older,) = (card for card in owner.outdated("Athena/Actions") if card.header("X-Athena-Action") == "file-rest")
    owner.star(owner.card(action="file-rest"))
    athena.run()
    owner.put("Athena/Actions", [older.raw], [FLAGGED])  # as a client that was offline would
    athena.run()
    assert left_in_archive(owner) == 74


@pytest.mark.slow
def test_the_terminal_asks_too(owner, athena, pile, timid):
    athena.run()
    said = athena.cli("topics", stdin="next\nfile\nfile\n")
    assert all(words in said for words in ("Moved 22 messages.", "found 26 messages more", "Moved 26 messages more"))
    athena.cli("undo")
    assert left_in_archive(owner) == 96
