"""An account and a store as a released athenad left them. scripts/make_store_sample.py tells the story."""

import importlib
import json
import os
import pkgutil
import shutil
import sqlite3
import tarfile
import time
from contextlib import closing
from pathlib import Path

import athenad
from athenad.demo.mailbox import Theme
from athenad.domain.notes import Note, Notes
from athenad.store.store import FILE_NAME
from tests.support.owner import FLAGGED, SEEN

SAMPLES = Path(__file__).parents[1] / "stores"
# One sender writes both, so only words of over sixteen bytes tell them apart.
LONG_WORDS = {
    "Insurance": Theme(
        "Канцелярия <desk@office.example>",
        "Страхование; Страхователю",
        "Застрахованный; Возмещение повреждений; Страховщика; Происшествие; Компенсация имущества",
    ),
    "School": Theme(
        "Канцелярия <desk@office.example>",
        "Расписание; Успеваемость",
        "Преподаватель; Родительское собрание; Контрольная; Первоклассники; Математика литература",
    ),
}


def extract(archive, directory):
    with tarfile.open(archive) as opened:
        opened.extraction_filter = getattr(tarfile, "data_filter", None)  # Debian 12's Python has no filters
        opened.extractall(directory)


def unpack(directory, store_format=1):
    """Leaves `state` and `Maildir` in the directory, and returns what the release knew and said at the end."""
    extract(SAMPLES / f"format-{store_format}.tar.xz", directory)
    return json.loads((directory / "story.json").read_text())


def restore(athena, owner=None, store_format=1):
    """Gives athena the store and sets its clock back to the sample's time. With an owner, the mail is put back too."""
    story, account = unpack(athena.directory, store_format), athena.account
    with closing(sqlite3.connect(athena.config.state / FILE_NAME)) as store, store:
        if store_format == 1:
            store.execute("UPDATE notes SET value = json_set(value, '$[0]', ?) WHERE key = 'account'", [account.user])
        else:
            store.execute(
                "UPDATE notes SET value = json_set(value, '$.user', ?) WHERE kind = 'account'", [account.user]
            )
    athena.configure(mode="move", rules=story.get("configured rules", []))
    athena.days_later = (story["at"] - time.time()) / 86400
    if owner and account.home:  # only Dovecot can be given the same UIDs
        owner.imap.logout()
        shutil.rmtree(account.home)
        account.home.mkdir()
        shutil.move(athena.directory / "Maildir", account.home)
        user = account.home.parent.stat()
        for path in [account.home, *account.home.rglob("*")]:
            os.chown(path, user.st_uid, user.st_gid)
        owner.connect()
    elif owner:
        upload(owner, athena.directory / "Maildir")
    return story


def declared_notes():
    """By kind, from every module of athenad."""
    names = [module.name for module in pkgutil.walk_packages(athenad.__path__, "athenad.") if "__" not in module.name]
    values = [value for name in names for value in vars(importlib.import_module(name)).values()]
    notes = {value for value in values if isinstance(value, Note | Notes)}
    assert len({note.kind for note in notes}) == len(notes), "two notes share a kind"
    return {note.kind: note for note in notes}


def upload(owner, maildir):
    """As a migration tool would, in another order."""
    for current in sorted(maildir.rglob("cur")):
        path = current.parent.relative_to(maildir).as_posix().replace(".", "INBOX")
        owner.create(path)
        for file in sorted([*current.iterdir(), *current.with_name("new").iterdir()], reverse=True):
            marks = file.name.partition(":2,")[2]
            flags = [flag for mark, flag in (("S", SEEN), ("F", FLAGGED)) if mark in marks]
            owner.put(path, [file.read_bytes()], flags)
