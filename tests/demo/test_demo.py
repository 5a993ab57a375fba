"""The demo, as a newcomer runs it."""

import subprocess

import pytest

from tests.evaluate.test_exports import letter, mbox
from tests.support.athena import COMMAND


def test_the_demo_files_reports_and_discovers(tmp_path):
    said = subprocess.run([*COMMAND, "demo"], cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    for expected in (
        "→ Newsletters",
        "→ Promotions",
        "Waits until read: it seems to be urgent.",
        "Waits until read: it is from a person.",
        "Leaves unread after 7 days: it is about a purchase",
        "→ Receipts",
        "→ Uncategorized",
        "Mail that looks misfiled",
        "Athena/Topics/",
        "Athena/Settings",
    ):
        assert expected in said


@pytest.mark.slow
def test_the_demo_on_a_takeout_delivers_received_mail_and_files_it_by_label(tmp_path):
    received = [letter(f"Archiviert,Geöffnet,{theme}", theme) for _ in range(40) for theme in ("Garden", "Choir")]
    newest = [letter("Gesendet", "Garden").replace(b"Subject: ", b"Subject: My reply ") for _ in range(10)]
    command = [*COMMAND, "demo", "--mail", mbox(tmp_path / "Alle.mbox", received + newest)]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert (said.count("→ Garden"), said.count("→ Choir")) == (4, 4)
    assert "My reply" not in said


@pytest.mark.slow
def test_the_demo_takes_one_big_inbox_to_folders(tmp_path):
    command = [*COMMAND, "demo", "--one-inbox"]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    for expected in (
        "Beekeepers: 48 messages",
        "Star to undo",
        "Purchases: 24 messages",
        "→ Promotions",
        "Athena/Settings",
    ):
        assert expected in said
