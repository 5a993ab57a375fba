"""Lets a released athenad work on a Dovecot account, and keeps its store and the server's files as a test sample.

python -m scripts.make_store_sample path/to/that/athenad tests/stores/format-1.tar.xz
"""

import argparse
import json
import os
import subprocess
import tarfile
import tempfile
import time
from contextlib import closing
from pathlib import Path

from athenad.demo.mailbox import write
from tests.support import servers
from tests.support.athena import Athena
from tests.support.owner import BILLS, FOLDERS, SEEN, TRAVEL, WORK, Owner, id_of, letter
from tests.support.released import LONG_WORDS
from tests.support.sorting import do, original


class Released(Athena):
    """Is driven only through its commands."""

    program = "athenad"

    def cli(self, *arguments, stdin=None):
        command = [self.program, *arguments, "-c", self.path]
        return subprocess.run(
            command, input=stdin, cwd=self.directory, check=True, capture_output=True, text=True
        ).stdout

    def run(self):
        self.cli("run", "--once")


def fill(owner):
    for path in FOLDERS:
        owner.fill(path, count=20)
    for path, theme in LONG_WORDS.items():
        owner.put(path, [write(theme, owner.rng, int(time.time()) - days * 86400) for days in range(1, 15)])
    owner.put("Hobby", [letter("Garden", owner.rng, days) for days in range(300, 280, -1)])
    owner.put("Hobby", [letter("Choir", owner.rng, days) for days in range(30, 10, -1)])
    owner.fill("Archive", "Family", 24), owner.fill("Archive", "Cycling", 24)
    owner.fill("Archive/2019", "Work/Hiring", 24), owner.fill("Archive/2019", "Family", 12)
    owner.create("Trash")
    return {
        "sent": owner.put("Sent", [letter(WORK, owner.rng, outgoing=True)])[0],
        "misfiled": owner.fill(WORK, BILLS, 1)[0],
        "misfiled but dismissed": owner.fill(BILLS, TRAVEL, 1)[0],
    }


def file_and_correct(owner, athena):
    mail = {name: owner.receive(BILLS) for name in ("guessed", "confirmed", "corrected", "dragged back")}
    mail |= {name: owner.receive(TRAVEL, [SEEN]) for name in ("dismissed", "starred", "waiting")}
    mail["unsure"] = owner.receive("stranger")
    nameless = letter(TRAVEL, owner.rng)
    owner.put("INBOX", [nameless.replace(f"Message-ID: {id_of(nameless)}".encode(), b"X-Nameless: yes")], ())
    athena.run()
    owner.star(owner.card("filed", mail["confirmed"]))
    owner.drag(owner.find(mail["corrected"]), WORK)
    owner.drag(owner.find(mail["dragged back"]), "INBOX")
    owner.purge(owner.card("inbox", mail["dismissed"]))
    owner.purge(owner.card(action="guide"))
    athena.run()
    return mail


def sort_piles(owner, athena):
    do(owner, athena, "discover", "Archive/2019"), do(owner, athena, "file-rest", "Archive/2019")
    do(owner, athena, "discover")
    owner.purge(dropped := owner.cards("topic")[0])
    do(owner, athena, "next-round")
    return {"dropped from a topic": original(dropped)}


def live(owner, athena):
    mail = fill(owner)
    athena.configure(mode="move")
    athena.run()
    owner.purge(owner.card("misfiled", mail["misfiled but dismissed"]))
    athena.cli("rebuild")  # which saves the model
    mail |= file_and_correct(owner, athena) | sort_piles(owner, athena)
    owner.star(owner.card(action="pause"))
    mail["paused"] = owner.receive(WORK)
    athena.run()
    owner.star(owner.card("inbox", mail["starred"]))
    return {"at": time.time(), "mail": mail, "status": athena.json("status"), "history": athena.json("history")}


def anonymous(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("sample", type=Path)
    options = parser.parse_args()
    Released.program = options.program.absolute()
    os.environ["DOVECOT_HOSTNAME"] = "sample"  # it is part of each message's file name
    with servers.dovecot() as new_account, tempfile.TemporaryDirectory() as name:
        account, directory = new_account(), Path(name)
        with closing(Owner(account)) as owner:
            story = live(owner, Released(account, directory))
            owner.imap.logout()
        (directory / "story.json").write_text(json.dumps(story, indent=1))
        with tarfile.open(options.sample, "w:xz") as sample:
            for path in (directory / "story.json", directory / "state", account.home / "Maildir"):
                sample.add(path, path.name, filter=anonymous)


if __name__ == "__main__":
    main()
