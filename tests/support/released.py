"""An account and a store as a released athenad left them. scripts/make_store_sample.py tells the story."""

import json
import os
import shutil
import sqlite3
import tarfile
import time
from contextlib import closing
from pathlib import Path

from athenad.demo.mailbox import Theme
from athenad.store.store import FILE_NAME
from tests.support.owner import FLAGGED, SEEN

SAMPLE = Path(__file__).parents[1] / "stores/format-1.tar.xz"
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


def unpack(directory):
    """Leaves `state` and `Maildir` in the directory, and returns what the release knew and said at the end."""
    with tarfile.open(SAMPLE) as sample:
        sample.extractall(directory, filter="data")
    return json.loads((directory / "story.json").read_text())


def restore(athena):
    """Sets the clock back to the sample's time. Only Dovecot can be given the same UIDs: any other is a new server."""
    story, account = unpack(athena.directory), athena.account
    with closing(sqlite3.connect(athena.config.state / FILE_NAME)) as store, store:
        store.execute("UPDATE notes SET value = ? WHERE key = 'account'", [json.dumps([account.user, "127.0.0.1"])])
    athena.configure(mode="move")
    athena.days_later = (story["at"] - time.time()) / 86400
    if account.home:
        shutil.move(athena.directory / "Maildir", account.home / "Maildir")
        owner = account.home.parent.stat()
        for path in [account.home, *account.home.rglob("*")]:
            os.chown(path, owner.st_uid, owner.st_gid)
    return story


def upload(owner, maildir):
    """As a migration tool would, in another order."""
    for current in sorted(maildir.rglob("cur")):
        path = current.parent.relative_to(maildir).as_posix().replace(".", "INBOX")
        owner.create(path)
        for file in sorted([*current.iterdir(), *current.with_name("new").iterdir()], reverse=True):
            marks = file.name.partition(":2,")[2]
            flags = [flag for mark, flag in (("S", SEEN), ("F", FLAGGED)) if mark in marks]
            owner.put(path, [file.read_bytes()], flags)
