"""Exports as people have them are read as the account that they came from."""

import json
import random
import zipfile
from collections import Counter
from email.header import Header
from itertools import count

import pytest
from typer.testing import CliRunner

from athenad.cli.app import app
from athenad.demo.mailbox import THEMES, write
from athenad.domain.errors import AthenaError
from athenad.domain.mail import ANSWERED, FLAGGED, SEEN
from athenad.evaluate import corpus
from athenad.evaluate.files import raw_messages
from tests.support.tables import cases

ALL_MAIL, SENT, TRASH, SPAM = "[Gmail]/All Mail", "[Gmail]/Sent Mail", "[Gmail]/Trash", "[Gmail]/Spam"
TAKEOUT = "Takeout/Mail/All mail Including Spam and Trash.mbox"
HOURS = count(1_700_000_000, 3600)


def letter(labels=None, theme="Garden"):
    date = next(HOURS)
    header = "" if labels is None else f"X-GM-THRID: {date}\nX-Gmail-Labels: {labels}\n"
    return header.encode() + write(THEMES[theme], random.Random(date), date)


def mbox(file, letters):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(b"".join(b"From 17@xxx Mon Jan 01 00:00:00 +0000 2024\r\n" + raw + b"\r\n" for raw in letters))
    return file


def tree(root, listing):
    """A name that ends in / is a Maildir, .eml one message, .msf an index, and any other an mbox. ! makes it empty."""
    for name in listing.split("|"):
        place = root / name.removeprefix("!")
        if name.endswith("/"):
            (place / "cur").mkdir(parents=True)
            if not name.startswith("!"):
                (place / "cur/1:2,S").write_bytes(letter())
        elif name.startswith("!") or name.endswith(".msf"):
            mbox(place, [])
        elif name.endswith(".eml"):
            mbox(place, []).write_bytes(letter())
        else:
            mbox(place, [letter()])
    return root


def folders(root):
    return Counter(path for path, _ in raw_messages(root))


def learned(root):
    return set(corpus.from_path(root).names.values())


LABELS = {
    "states": ("Archived,Important,Starred,Opened,Category Updates,IMAP_$NotJunk,Bills", ["Bills"]),
    "a comma and quotes": ('Archived,"Smith, ""Jo""",Unread', ['Smith, "Jo"']),
    "nested and folded": ("Archived,Opened,\r\n Home/Old\r\n garden", ["Home/Old garden"]),
    "raw UTF-8": ("Archived,Счета", ["Счета"]),
    "encoded over several lines": (Header("Archived,Opened," + "Счета" * 9, "utf-8").encode(), ["Счета" * 9]),
    "one label encoded": ("Archived,=?UTF-8?Q?B=C3=BCro?=,Opened", ["Büro"]),
    "an encoded line end": ("Archived,=?UTF-8?Q?a=0Ab?=", ["a b"]),
    "two of the owner's": ("Archived,Bills,Travel", ["Bills", "Travel"]),
    "still in the inbox": ("Inbox,Unread,Bills", ["INBOX", "Bills"]),
    "a reply": ("Sent,Opened,Bills", [SENT, "Bills"]),
    "deleted": ("Trash,Opened,Bills", [TRASH]),
    "spam": ("Bills,Spam,Unread", [SPAM]),
    "a draft": ("Drafts,Bills", ["[Gmail]/Drafts"]),
    "a chat": ("Chat", ["[Gmail]/Chats"]),
    "only archived": ("Archived,Opened", [ALL_MAIL]),
    "none": ("", [ALL_MAIL]),
    "the owner's, though Gmail's in German": ("Archived,Opened,Wichtig", ["Wichtig"]),
    "the owner's, though like a category": ("Archived,Category Theory", ["Category Theory"]),
    "German": ('Posteingang,Wichtig,Geöffnet,Kategorie: "Persönlich",Chor', ["INBOX", "Chor"]),
    "a comma before a category": ('"Reisen, privat",Kategorie Updates', ["Reisen, privat"]),
    "a comma, encoded and folded": (
        '=?UTF-8?Q?Ge=C3=B6ffnet,"Reisen,_?=\r\n =?UTF-8?Q?privat",Kategorie:_=22Foren=22?=',
        ["Reisen, privat"],
    ),
    "encoded within quotes": ('Archived,"=?UTF-8?Q?B=C3=BCro=2C_alt?="', ["Büro, alt"]),
    "a comma in an unknown language": ('"Qa, Qb",Qc', ["Qa, Qb", "Qc"]),
    "a joiner": ("Archived,👩\u200d💻", ["👩\u200d💻"]),
    "the owner's, with the word for category in it": ("Archiviert,Unterkategorie", ["Unterkategorie"]),
    "French": ("Corbeille,Non lus,Catégorie : Promotions,Factures", [TRASH]),
    "Japanese": ("アーカイブ済み,開封済み,カテゴリ: 新着,請求書", ["請求書"]),
}


@pytest.mark.parametrize("labels, paths", **cases(LABELS))
def test_labels_are_the_folders_that_imap_would_show(tmp_path, labels, paths):
    assert folders(mbox(tmp_path / TAKEOUT, [letter(labels)])) == Counter(paths)


@pytest.mark.parametrize("given", [TAKEOUT, "Takeout/Mail", "Takeout", "."])
def test_a_takeout_is_found_from_any_directory_above_it(tmp_path, given):
    mbox(tmp_path / TAKEOUT, map(letter, ["Archived,Bills", "Archived,Choir", "Inbox", "Sent", "Trash,Old", None]))
    (tmp_path / "Takeout/archive_browser.html").write_text("<html>")
    assert learned(tmp_path / given) == {"Bills", "Choir"}


def test_gmails_labels_in_an_unknown_language_are_told_by_their_position(tmp_path):
    filed = [f"{place},{state},{own}" for place in ("Qin", "Qarc") for state in ("Qold", "Qnew") for own in "AABBCC"]
    mbox(tmp_path / TAKEOUT, map(letter, [*filed, "Qarc,Qold,A,B", "Qarc,Qold,A,C", "Qsent,Qold", "Qarc,Qold"]))
    assert learned(tmp_path) == {"A", "B", "C"}


@pytest.mark.parametrize("gmails", ["Ungelesen", "Kategorie Updates", "Categoría Notificaciones", "カテゴリ: 新着"])
def test_the_owners_labels_may_come_first(tmp_path, gmails):
    mbox(tmp_path / TAKEOUT, map(letter, [f"A,{gmails}", f"B,{gmails}", "C"]))
    assert learned(tmp_path) == {"A", "B", "C"}


def test_the_owner_is_told_which_labels_were_guessed_to_be_gmails(tmp_path, caplog):
    mbox(tmp_path / TAKEOUT, [letter(f"Qarc,Abierto,{own}") for own in "AB"])
    assert learned(tmp_path) == {"A", "B"}
    assert "left out: Qarc." in caplog.text


def test_a_label_above_others_stays_where_the_language_is_known(tmp_path):
    mbox(tmp_path / TAKEOUT, [letter(f"Archiviert,Geöffnet,Arbeit,{client}") for client in "AB"])
    assert learned(tmp_path) == {"Arbeit", "A", "B"}


def test_a_message_counts_once_though_it_is_in_the_file_of_each_label(tmp_path):
    both = letter("Archived,Bills,Home/Garden")
    mbox(tmp_path / "Bills.mbox", [letter("Archived,Bills"), both])
    mbox(tmp_path / "Home-Garden.mbox", [both])
    mbox(tmp_path / "Opened.mbox", [letter("Inbox,Opened")])
    assert folders(tmp_path) == {"Bills": 2, "Home/Garden": 1, "INBOX": 1}


@pytest.mark.parametrize(("suffix", "header"), [("", b""), (".mbox", b"X-Mozilla-Status: 0001\n")])
def test_folders_that_a_client_filled_from_a_takeout_outrank_the_old_labels(tmp_path, suffix, header):
    for name in ("Bills", "Choir"):
        mbox(tmp_path / f"{name}{suffix}", [header + letter("Inbox,Old")])
    assert folders(tmp_path) == {"Bills": 1, "Choir": 1}


def test_a_takeout_that_was_only_put_in_thunderbird_is_read_by_its_labels(tmp_path):
    mbox(tree(tmp_path, "!Trash|Trash.msf|Gmail.msf") / "Gmail", [letter("Archived,Bills")])
    assert folders(tmp_path) == {"Bills": 1}


ONE_ACCOUNT = {
    "mbsync, Verbatim": "me/Inbox/|me/Sent/|me/Bills/|me/Home/Garden/",
    "mbsync, Legacy": "me/INBOX/|me/Sent/|me/Bills/|!me/Home/|me/Home/.Garden/",
    "mbsync, Maildir++": "me/Inbox/|me/Inbox/.Sent/|me/Inbox/.Bills/|me/Inbox/.Home.Garden/",
    "Maildir++": "me/|me/.Sent/|me/.Bills/|me/.INBOX.Home.Garden/",
    "OfflineIMAP": "me/INBOX/|me/INBOX.Sent/|me/INBOX.Bills/|me/INBOX.Home.Garden/",
    "Thunderbird": "ImapMail/host/INBOX|ImapMail/host/Sent.msf|ImapMail/host/Sent-1|ImapMail/host/Bills"
    "|ImapMail/host/Home.msf|ImapMail/host/Home.sbd/Garden|ImapMail/host.msf",
    "a whole profile": "p/ImapMail/host/INBOX|p/ImapMail/host/Sent|p/ImapMail/host/Bills"
    "|p/ImapMail/host/Home.sbd/Garden|!p/Mail/Local Folders/Trash|p/Mail/Local Folders/Trash.msf",
    "Apple Mail": "me/INBOX.mbox/mbox|me/Sent.mbox/mbox|me/Bills.mbox/mbox|me/Home/Garden.mbox/mbox",
    "a translated inbox": "me/Posteingang/1.eml|me/Sent/1.eml|me/Bills/1.eml|me/Home/Garden/1.eml",
    "the account itself": "Inbox/|Sent/|Bills/|Home/Garden/",
}


@pytest.mark.parametrize("listing", **cases(ONE_ACCOUNT))
def test_the_directory_above_an_account(tmp_path, listing):
    assert folders(tree(tmp_path, listing)) == {"INBOX": 1, "Sent": 1, "Bills": 1, "Home/Garden": 1}


LEARNED = {
    "only one top-level folder": ("Work/A/|Work/Sent/|Work/Archive/", {"Work/A", "Work/Sent", "Work/Archive"}),
    "the same with mail of its own": ("Work/|Work/Sent/", {"Work", "Work/Sent"}),
    "the same in Legacy style": ("Work/|Work/.A/", {"Work", "Work/A"}),
    "the same in Thunderbird": ("Work.sbd/Inbox|Work.sbd/A", {"Work/Inbox", "Work/A"}),
    "an old account among the folders": ("A/|B/|Old/Inbox/", {"A", "B", "Old/Inbox"}),
    "an account exported without its inbox": ("me/Sent/|me/Trash/|me/A/", {"A"}),
    "Maildir++ with only the owner's folders": ("Maildir/|Maildir/.A/|Maildir/.B.C/", {"A", "B/C"}),
    "Gmail in French": ("me/INBOX/|me/[Gmail]/Tous les messages/|me/[Gmail]/Suivis/|me/A/", {"A"}),
    "Exchange with an empty calendar": ("INBOX/|!Kalender/|!Kontakte/|Notizen/|A/", {"A"}),
    "the owner's numbers": ("INBOX|Flat|Flat-1", {"Flat", "Flat-1"}),
}


@pytest.mark.parametrize("listing, expected", **cases(LEARNED))
def test_what_is_learned(tmp_path, listing, expected):
    assert learned(tree(tmp_path, listing)) == expected


SEVERAL = {
    "mbsync": ("home/INBOX/|home/A/|job/INBOX/|job/B/", ["home", "job"]),
    "one without an inbox": ("home/INBOX/|home/A/|job/B/|job/C/", ["home", "job"]),
    "a profile": ("ImapMail/host/INBOX|Mail/Local/A|Mail/Local/A.msf", ["ImapMail/host", "Mail/Local"]),
}


@pytest.mark.parametrize("listing, choices", **cases(SEVERAL))
def test_of_several_accounts_the_owner_is_asked_to_choose(tmp_path, listing, choices):
    with pytest.raises(AthenaError, match="more than one account") as refusal:
        folders(tree(tmp_path, listing))
    assert str(refusal.value).split("\n  ")[1:] == [str(tmp_path / choice) for choice in choices]


def test_a_takeout_beside_other_mail_or_still_packed_is_refused(tmp_path):
    mbox(tree(tmp_path, "me/INBOX/") / TAKEOUT, [letter("Inbox")])
    with pytest.raises(AthenaError, match=f"Give {tmp_path}/Takeout/Mail for the Takeout"):
        folders(tmp_path)
    zipfile.ZipFile(tmp_path / "takeout.zip", "w").close()
    with pytest.raises(AthenaError, match="Unpack it"):
        folders(tmp_path / "takeout.zip")


def test_topics_are_not_sought_in_spam_unless_it_is_all_that_is_given(tmp_path):
    def words(path):
        topics = json.loads(CliRunner().invoke(app, ["topics", str(path), "--json", "-n", "3"]).stdout)
        return " ".join(word for topic in topics for word in topic["words"])

    mbox(tmp_path / "me/INBOX", [letter(theme="Garden") for _ in range(40)])
    spam = mbox(tmp_path / "me/Spam", [letter(theme="Choir") for _ in range(40)])
    assert "concert" in words(spam)
    assert "concert" not in words(tmp_path)


def test_a_folder_of_the_owners_own_mail_is_left_out_as_on_a_server(tmp_path):
    for theme in ("Garden", "Choir"):
        mbox(tmp_path / theme, [letter(theme=theme) for _ in range(5)])
    mbox(tmp_path / "What I wrote", [write(THEMES["Garden"], random.Random(n), 10**9, outgoing=True) for n in range(5)])
    assert sorted(corpus.from_path(tmp_path).names.values()) == ["Choir", "Garden"]


@pytest.mark.parametrize(
    ("header", "flags"),
    [
        (b"X-Status: AF\n", ANSWERED | FLAGGED),
        (b"X-Mozilla-Status: 0005\n", SEEN | FLAGGED),
        (b"X-Mozilla-Status: 0002\n", ANSWERED),
        (b"X-Gmail-Labels: Garden,Starred\n", SEEN | FLAGGED),
        (b"X-Gmail-Labels: Garden,Unread\n", 0),
        (b"X-Gmail-Labels: Archiviert,Ungelesen,Garden\n", 0),
        (b"Status: RO\nX-Status: F\n", SEEN | FLAGGED),
        (b"Status: O\n", 0),
    ],
)
def test_flags_are_read_from_an_mbox(tmp_path, header, flags):
    mbox(tmp_path / "Garden", [header + write(THEMES["Garden"], random.Random(n), 10**9) for n in range(3)])
    assert [one.flags for one in corpus.from_path(tmp_path).filed] == [flags] * 3


@pytest.mark.parametrize(("name", "flags"), [("cur/1:2,FS", SEEN | FLAGGED), ("cur/1:2,R", ANSWERED), ("new/1", 0)])
def test_flags_are_read_from_a_maildir(tmp_path, name, flags):
    (tmp_path / "Garden/cur").mkdir(parents=True)
    mbox(tmp_path / "Garden" / name, []).write_bytes(letter())
    assert [one.flags for one in corpus.from_path(tmp_path).filed] == [flags]
