"""`athenad tags` defines every keyword, in a way that the mail programs take."""

import json
import os
import re
import shutil

import pexpect
import pytest

from athenad.cli.tag_definitions import FOR_FOLDERS, GREY, NEOMUTT_INDEX, TEAL
from tests.support.owner import BILLS, TRAVEL
from tests.support.servers import PASSWORD

AWKWARD = 'Счёт "a"); \\n `echo ran` $HOME, it\'s #1 5%s\\'
PREFERENCE = re.compile(r'user_pref\("mailnews\.tags\.([a-z0-9-]+)\.(tag|color)", (".*")\);')


def by_name(athena):
    return {tag["name"]: tag for tag in athena.json("tags")}


@pytest.fixture
def awkward(owner, athena):
    """One keyword begins like another, and a name looks like code."""
    themes = {"Travel": TRAVEL, "Travel plans": BILLS, AWKWARD: "Choir"}
    for path, theme in themes.items():
        owner.fill(path, theme)
    athena.run()
    for theme in themes.values():
        owner.receive(theme)
    athena.run()
    return athena


@pytest.mark.on("dovecot")
def test_thunderbird_gets_every_keyword_that_was_set(owner, awkward):
    lines = [line for line in awkward.cli("tags", "thunderbird").splitlines() if not line.startswith("//")]
    defined = {(found[1], found[2]): json.loads(found[3]) for found in map(PREFERENCE.fullmatch, lines)}
    keywords = [keyword for item in owner.read("INBOX") for keyword in item.tags]
    assert [defined[keyword, "tag"] for keyword in keywords] == ["Travel", "Travel plans", AWKWARD]
    assert all(re.fullmatch("#[0-9a-f]{6}", defined[keyword, "color"]) for keyword in keywords)
    assert awkward.cli("tags") == awkward.cli("tags", "thunderbird") + "\n" + awkward.cli("tags", "neomutt")


@pytest.mark.on("dovecot")
def test_neomutt_shows_the_names_and_colours(lacking, account, awkward, tmp_path):
    if not shutil.which("neomutt"):
        lacking("neomutt", "neomutt is not installed")
    (tmp_path / "tags").write_text(awkward.cli("tags", "neomutt"), "utf-8")
    (tmp_path / "rc").write_text(f"""
        set imap_user={account.user} imap_pass={PASSWORD} ssl_starttls=no ssl_force_tls=no sort=mailbox-order
        set folder=imap://127.0.0.1:{account.port} spoolfile=+INBOX index_format="{NEOMUTT_INDEX}"
        source {tmp_path}/tags
    """)
    terminal = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "TERM": "xterm-256color", "LANG": "C.UTF-8"}
    tags = by_name(awkward)
    with pexpect.spawn(f"neomutt -n -R -F {tmp_path}/rc", env=terminal, encoding="utf-8", dimensions=(24, 200)) as mutt:
        for name in ("Travel", "Travel plans", AWKWARD):
            mutt.expect(re.escape(f"{name}  ") + r"[^\n]{0,40}?38;5;(\d+)m", timeout=20)
            assert int(mutt.match[1]) == tags[name]["terminal_color"]


def test_it_covers_learned_and_ruled_folders_and_keeps_their_colours(owner, tagging):
    before = by_name(tagging)
    assert set(before) == {"Finance/Bills", "Travel", "Work/Lighthouse", "Suggested", "Uncategorized"}
    for path in ("Archive", "A to-do", "A to do", "Suggested", "Trash"):
        owner.fill(path, "Garden", 3)
    tagging.configure(rules=[{"sender": "shop.example", "folder": "Archive"}])
    tagging.run()
    after = by_name(tagging)
    assert set(after) - set(before) == {"Archive", "A to do or A to-do"}
    assert after["A to do or A to-do"]["folders"] == ["A to do", "A to-do"]
    assert all(after[name]["color"] == tag["color"] for name, tag in before.items())


@pytest.mark.slow
def test_it_waits_for_the_first_sync_and_works_beside_the_daemon(owner, athena):
    owner.fill_usual()
    early = athena.process("tags", "thunderbird")
    assert early.returncode and not early.stdout and "has not been read yet" in early.stderr
    with athena.daemon():
        assert "athena-travel" in athena.process("tags").stdout


def luminance(rgb):
    """WCAG 2."""
    channels = (byte / 255 for byte in bytes.fromhex(rgb[1:]))
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def test_each_colour_is_readable_on_light_and_dark_and_the_same_in_a_terminal():
    levels = (0, 95, 135, 175, 215, 255)
    for rgb, terminal in (*FOR_FOLDERS, GREY, TEAL):
        dark, own, light = (luminance(colour) + 0.05 for colour in ("#1e1e1e", rgb, "#ffffff"))
        assert min(own / dark, light / own) >= 3.5, rgb
        red, green, blue = map(levels.index, bytes.fromhex(rgb[1:]))
        assert terminal == 16 + 36 * red + 6 * green + blue
