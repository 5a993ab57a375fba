"""Lets a released athenad work on a Dovecot account, and keeps its store and the server's files as a test sample.

python -m scripts.make_store_sample path/to/that/athenad tests/stores/format-1.tar.xz

The sample's name chooses the story.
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

from athenad.demo import big_inbox
from athenad.demo.mailbox import write
from tests.support import servers
from tests.support.athena import Athena
from tests.support.owner import BILLS, FOLDERS, SEEN, TRAVEL, WORK, Owner, id_of, letter, only_from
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


def live_with_folders(owner, athena):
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


def file_two_proposals(owner, athena):
    """Each has a list for a folder that was there before. That of the archive is undone."""
    owner.fill("Street", big_inbox.NEIGHBOURS, 5), owner.fill("Archive", big_inbox.NEIGHBOURS, 24)
    owner.fill("Bees", big_inbox.BEEKEEPERS, 5)
    history = (one.content for one in big_inbox.history(int(time.time())))
    owner.put("INBOX", [raw for raw in history if big_inbox.NEIGHBOURS.list_id.encode() not in raw])
    athena.run()
    for action in ("propose", "file-rest", "undo"):
        do(owner, athena, action, "Archive")
    for action in ("propose", "file-rest"):
        do(owner, athena, action, "INBOX")


def teach_a_rule_and_a_hold(owner, athena):
    for sender, to in (("billing@power.example", TRAVEL),) * 2 + (("accounts@water.example", "INBOX"),):
        message = owner.receive(only_from(sender, BILLS))
        athena.run()
        owner.drag(owner.find(message), to)
        athena.run()


def live_with_a_proposal(owner, athena):
    owner.fill(BILLS, count=20), owner.fill(TRAVEL, count=20)
    athena.configure(mode="move", rules=[{"sender": "shop.example", "folder": BILLS}])
    file_two_proposals(owner, athena)
    teach_a_rule_and_a_hold(owner, athena)
    mail = {"followed": owner.receive(big_inbox.PARCELS)}
    mail |= {name: owner.receive(TRAVEL, [SEEN]) for name in ("sure", "sure too")}
    athena.run()
    said = {command: athena.json(command) for command in ("status", "history", "rules")}
    return {"at": time.time(), "mail": mail, "configured rules": athena.keys["rules"], **said}


STORIES = {"format-1.tar.xz": live_with_folders, "format-5.tar.xz": live_with_a_proposal}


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
            story = STORIES[options.sample.name](owner, Released(account, directory))
            owner.imap.logout()
        (directory / "story.json").write_text(json.dumps(story, indent=1))
        with tarfile.open(options.sample, "w:xz") as sample:
            for path in (directory / "story.json", directory / "state", account.home / "Maildir"):
                sample.add(path, path.name, filter=anonymous)


if __name__ == "__main__":
    main()
