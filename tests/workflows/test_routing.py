"""Learning the owner's folders, and tagging or moving what arrives."""

import pytest

from tests.support.owner import BILLS, DELETED, FLAGGED, SEEN, STYLES, TRAVEL, WORK, letter

pytestmark = pytest.mark.every_server


def test_move_mode_files_the_sure_and_sets_aside_the_unsure(owner, moving):
    bill, odd = owner.receive(BILLS), owner.receive("stranger")
    touched = [owner.receive(TRAVEL, [flag]) for flag in (SEEN, FLAGGED, b"\\Answered")]
    moving.run()
    where = owner.mail()
    assert (where[bill], where[odd]) == ([BILLS], ["Uncategorized"])
    assert [where[message] for message in touched] == [["INBOX"]] * 3
    assert SEEN not in owner.find(bill).flags + owner.find(odd).flags
    assert "Uncategorized" in owner.folders(subscribed=True)
    assert moving.learned() == {BILLS: 14, WORK: 14, TRAVEL: 14}, "it does not learn its own guess"


@pytest.mark.slow
def test_mail_from_before_the_first_run_is_tagged_and_stays(owner, athena, server):
    owner.fill_usual()
    bill, odd = owner.receive(BILLS), owner.receive("stranger")
    athena.configure(mode="move")
    athena.run()
    athena.run()
    assert [item.mail["Message-ID"] for item in owner.read("INBOX")] == [bill, odd]
    if server == "pymap":
        assert sum("keywords" in warning for warning in athena.json("status")["warnings"]) == 1
    else:
        assert [item.tags for item in owner.read("INBOX")] == [["athena-finance-bills"], ["athena-uncategorized"]]
    owner.drag(owner.find(bill), WORK)
    athena.run()
    assert owner.find(bill).tags == []


@pytest.mark.parametrize("style", STYLES)
def test_a_correction_is_learned_and_stays(owner, moving, style):
    wrong, unwanted = owner.receive(BILLS), owner.receive(TRAVEL)
    moving.run()
    owner.drag(owner.find(wrong), WORK, style)
    owner.drag(owner.find(unwanted), "INBOX", style)
    moving.run()
    where = owner.mail()
    assert (where[wrong], where[unwanted]) == ([WORK], ["INBOX"])
    assert moving.learned() == {BILLS: 14, WORK: 15, TRAVEL: 14}
    assert moving.json("status")["corrected"] == 2


def test_uncategorized_mail_is_filed_once_its_like_is_learned(owner, moving):
    waiting = owner.receive("Garden")
    moving.run()
    assert owner.where(waiting) == ["Uncategorized"]
    owner.fill("Garden")
    moving.run()
    assert owner.where(waiting) == ["Garden"]


def test_it_follows_deletions_and_renamed_and_deleted_folders(owner, moving):
    owner.fill("Family", count=5)
    moving.run()
    owner.drag(owner.read(BILLS)[0], "Trash")
    owner.flag(owner.read(BILLS)[0], DELETED)
    owner.rename(TRAVEL, "Résor & 旅行")
    owner.delete_folder("Family")
    trip = owner.receive(TRAVEL)
    moving.run()
    assert moving.learned() == {BILLS: 12, WORK: 14, "Résor & 旅行": 14}
    assert owner.where(trip) == ["Résor & 旅行"]


def test_undo_puts_mail_back_for_good(owner, moving):
    bill = owner.receive(BILLS)
    moving.run()
    (move,) = moving.json("history")
    assert (move["from"], move["to"], move["message_id"]) == ("INBOX", BILLS, bill)
    assert "Moved 1 message back" in moving.cli("undo", move["id"])
    moving.run()
    assert owner.where(bill) == ["INBOX"]


def test_other_mail_marked_deleted_survives_a_move(owner, moving):
    marked, bill = owner.receive(WORK, [DELETED]), owner.receive(BILLS)
    moving.run()
    assert owner.where(bill) == [BILLS]
    assert marked in [item.mail["Message-ID"] for item in owner.read("INBOX", marked_too=True)]
    assert len(owner.read(WORK, marked_too=True)) == 14


def test_messages_without_an_id_or_with_the_same_one_stay_two(owner, moving):
    def with_id(theme, header):
        lines = letter(theme, owner.rng).split(b"\r\n")
        return b"\r\n".join(header if line.startswith(b"Message-ID") else line for line in lines)

    twin = letter(WORK, owner.rng)
    owner.put("INBOX", [twin, twin], ())
    owner.put(
        "INBOX", [with_id(theme, h) for h in (b"X-No: id", b"Message-ID: <a@b>") for theme in (BILLS, TRAVEL)], ()
    )
    moving.run()
    assert [len(owner.read(path)) for path in ("INBOX", BILLS, TRAVEL, WORK)] == [0, 16, 16, 16]


def test_with_too_little_to_learn_from_it_says_so_and_moves_nothing(owner, athena):
    owner.fill(BILLS, count=3)
    athena.configure(mode="move")
    athena.run()
    bill = owner.receive(BILLS)
    athena.run()
    assert (owner.where(bill), owner.find(bill).tags) == (["INBOX"], [])
    assert "Too little to learn from" in owner.card("status").body()
