"""Topic discovery and reorganising, using only what a mail client can do."""

import random
import re
from collections import Counter

import pytest

from tests.support.owner import BILLS, THEMES, TRAVEL, id_of, letter
from tests.support.sorting import discover, do, original, topics

pytestmark = pytest.mark.both_layouts


@pytest.fixture
def enron_pile(owner, public_mail):
    rng, truth = random.Random(0), {}
    folders = [f for f in sorted((public_mail("enron") / "beck-s").iterdir()) if len(list(f.iterdir())) >= 40]
    for folder in rng.sample(folders, 5):
        raws = [file.read_bytes() for file in sorted(folder.iterdir())[:100]]
        truth |= dict.fromkeys(owner.put("Archive", raws), folder.name)
    return truth


def give_three_examples_each(owner, athena, truth):
    athena.run()
    items = owner.read("Archive")
    for theme in set(truth.values()):
        for item in random.Random(0).sample([item for item in items if truth[id_of(item.raw)] == theme], 3):
            owner.drag(item, f"Sorted/{theme}")


def correct_examples(owner, truth):
    for card in owner.cards("example"):
        if card.folder != f"Athena/Reorganize/{truth[original(card)]}":
            owner.drag(card, f"Athena/Reorganize/{truth[original(card)]}")


def filed(owner, truth):
    """How many left Archive, and how many of those went to the folder named after their theme."""
    where = owner.mail()
    assert all(len(where[message]) == 1 for message in truth)
    moved = [message for message in truth if where[message] != ["Archive"]]
    return len(moved), sum(where[message][0].endswith(truth[message]) for message in moved)


@pytest.mark.every_server
def test_topics_are_named_placed_discarded_filed_and_undone(owner, athena, pile, home):
    found = discover(owner, athena, pile, 4)
    assert found.keys() == set(THEMES)
    assert "About 24 messages in Archive are like these" in owner.read(found["Choir"])[0].body()
    assert owner.card(action="next-round").header("Subject") == "Check some examples from Archive"
    owner.rename(found["Garden"], "Athena/Topics/Jardín")
    owner.rename(found["Choir"], "Choir")
    owner.delete_folder(found["Cycling"])
    dropped = owner.read(found["Family"])[0]
    owner.purge(dropped)
    athena.run()
    do(owner, athena, "next-topic")
    assert "No coherent topic is left" in owner.card(action="result").header("Subject")
    preview = owner.card(action="file-rest").body()
    assert "Archive/Jardín: 24 messages" in preview
    assert all(where == ["Archive"] for where in owner.mail().values()), "nothing moves before file-rest"

    do(owner, athena, "file-rest")
    family = found["Family"].replace("Athena/Topics", "Archive")
    places = Counter((pile[message], *where) for message, where in owner.mail().items())
    assert places == {
        ("Garden", "Archive/Jardín"): 24,
        ("Choir", "Choir"): 24,
        ("Cycling", "Archive"): 24,
        ("Family", family): 23,
        ("Family", "Archive"): 1,
    }
    assert {"Archive/Jardín", family} <= set(owner.folders(subscribed=True))
    assert owner.cards("topic", under="") == []
    new = owner.receive("Garden")
    athena.run()
    assert owner.card("inbox", new).folder == home("Athena/Inbox/Archive/Jardín")

    do(owner, athena, "undo")
    assert owner.mail() == {message: ["Archive"] for message in pile} | {new: ["INBOX"]}


@pytest.mark.slow
def test_digests_merge_and_survive_mail_coming_and_going(owner, athena, pile):
    found = discover(owner, athena, pile, 3)
    (merged, source), (kept, target), (_, trashed) = found.items()
    leaving = original(owner.read(target)[0])
    for card in owner.read(source):
        owner.drag(card, target)
    owner.rename(trashed, "Trash/Unwanted")
    owner.drag(owner.find(leaving), "Trash")
    (late,) = owner.fill("Archive", kept, 1)
    athena.run()
    assert {card.folder for card in owner.cards("topic", under="")} == {target}
    do(owner, athena, "file-rest")
    where, folder = owner.mail(), target.replace("Athena/Topics", "Archive")
    assert (where[leaving], where[late]) == (["Trash"], [folder])
    assert {pile[message] for message in pile if where[message] == [folder]} == {merged, kept}


@pytest.mark.slow
def test_real_mail_dropped_on_a_topic_joins_it_and_goes_back(owner, athena, pile):
    ((theme, folder),) = discover(owner, athena, pile, 1).items()
    stray = next(message for message in pile if pile[message] != theme)
    owner.drag(owner.find(stray), folder)
    athena.run()
    assert (owner.where(stray), owner.card("topic", stray).folder) == (["Archive"], folder)
    do(owner, athena, "cancel")
    assert owner.cards("topic") == []
    assert folder not in owner.folders()


@pytest.mark.slow
@pytest.mark.every_server
def test_three_examples_each_sort_the_rest_and_leave_the_unrelated(owner, athena, pile):
    athena.run()
    items = owner.read("Archive")
    for theme in THEMES[:3]:
        for item in [item for item in items if pile[id_of(item.raw)] == theme][:3]:
            owner.drag(item, f"Hobbies/{theme}")
    athena.run()
    do(owner, athena, "reorganize")
    assert owner.card(action="next-round").header("Subject") == "Check more examples from Archive"
    for _ in range(2):
        for card in owner.cards("example"):
            if pile[original(card)] == "Family":
                owner.purge(card)
        do(owner, athena, "next-round")
    assert "accurate enough" in owner.card(action="next-round").header("Subject")
    do(owner, athena, "file-rest")
    assert filed(owner, pile) == (72, 72)
    assert owner.cards(action="reorganize") == owner.cards("example") == []


def test_enron_folders_are_discovered_corrected_named_filed_and_put_back(owner, athena, enron_pile):
    athena.run()
    named = set()
    for action in ["discover"] + ["next-topic"] * 14:
        do(owner, athena, action)
        for folder, theme in topics(owner, enron_pile).items():
            if folder.rpartition("/")[2] not in named:
                for card in owner.read(folder):
                    if enron_pile[original(card)] != theme:
                        owner.purge(card)
                    elif theme in named:
                        owner.drag(card, f"Athena/Topics/{theme}")
                if theme not in named:
                    owner.rename(folder, f"Athena/Topics/{theme}")
                named.add(theme)
        athena.run()
        if len(named) == 5:
            break
    assert len(named) == 5
    previewed = int(re.search(r"\d+", owner.card(action="file-rest").header("Subject"))[0])
    do(owner, athena, "file-rest")
    moved, right = filed(owner, enron_pile)
    assert moved == previewed > len(enron_pile) / 2
    assert right / moved >= 0.9
    do(owner, athena, "undo")
    assert owner.mail() == {message: ["Archive"] for message in enron_pile}
    assert not [path for path in owner.folders() if path.startswith("Archive/")]


def test_enron_folders_are_sorted_from_three_examples_each_and_put_back(owner, athena, enron_pile):
    give_three_examples_each(owner, athena, enron_pile)
    before = owner.mail()
    athena.run()
    for action in ("reorganize", "next-round", "next-round"):
        do(owner, athena, action)
        correct_examples(owner, enron_pile)
    do(owner, athena, "file-rest")
    moved, right = filed(owner, enron_pile)
    assert moved > len(enron_pile) / 2
    assert right / moved >= 0.9
    do(owner, athena, "undo")
    assert owner.mail() == before


def test_without_rounds_two_steps_file_most_of_an_enron_pile(owner, athena, enron_pile):
    give_three_examples_each(owner, athena, enron_pile)
    athena.run()
    do(owner, athena, "reorganize")
    do(owner, athena, "file-rest")
    first, _ = filed(owner, enron_pile)
    more = int(re.search(r"\d+", owner.card(action="file-rest").header("Subject"))[0])
    do(owner, athena, "file-rest")
    moved, right = filed(owner, enron_pile)
    assert moved == first + more >= 0.65 * len(enron_pile)
    assert right / moved >= 0.88


@pytest.mark.slow
def test_a_drift_card_shows_the_change_and_starts_discovery(owner, athena):
    owner.fill_usual()
    owner.put("Hobby", [letter("Garden", owner.rng, days) for days in range(300, 270, -1)])
    owner.put("Hobby", [letter("Choir", owner.rng, days) for days in range(40, 10, -1)])
    owner.fill(BILLS, count=30)
    athena.run()
    (report,) = athena.json("drift")
    assert (report["folder"], "allotment" in report["then"] or "seed" in report["then"], "choir" in report["now"]) == (
        "Hobby",
        True,
        True,
    )
    assert "choir" in owner.card(action="drift").body()
    do(owner, athena, "drift", "Hobby")
    assert len(owner.cards("topic")) == 11


@pytest.mark.slow
def test_filed_mail_is_checked_for_misfiles_on_request(owner, tagging, layout):
    (slip,) = owner.fill(BILLS, TRAVEL, 1)
    tagging.run()
    assert owner.cards("misfiled") == []
    do(owner, tagging, "check-folder", BILLS if layout == "tree" else "")
    assert owner.card("misfiled", slip).header("X-Athena-Folder") == TRAVEL
    assert "1 message may be misfiled" in owner.card(action="result").header("Subject")


@pytest.mark.slow
def test_the_terminal_discovers_names_files_and_undoes(owner, athena, pile):
    athena.run()
    assert [topic["similar"] for topic in athena.json("topics", "Archive")] == [24] * 4
    said = athena.cli("topics", "archive", stdin="next\nname 1 'First One'\nplace 2 Kept/Second\nnonsense\nfile\n")
    assert "Moved 48 messages" in said
    assert [len(owner.read(path)) for path in ("Archive/First One", "Kept/Second")] == [24, 24]
    athena.cli("undo")
    assert owner.mail() == {message: ["Archive"] for message in pile}
    assert not {"Archive/First One", "Kept/Second"} & set(owner.folders())


def test_the_terminal_reorganises_into_named_folders(owner, athena, pile):
    for theme in THEMES[:2]:
        owner.fill(theme, count=3)
    athena.run()
    assert "Examples to check" in athena.cli(
        "reorganize", "Archive", "--into", "Garden", "--into", "Choir", stdin="quit\n"
    )
    athena.cli("reorganize", "Archive", stdin="file\n")
    assert filed(owner, pile) == (48, 48)
