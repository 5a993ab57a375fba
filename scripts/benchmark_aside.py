"""What blocking and screening put aside, and what the summary reminds of, on Dovecot and day by day.

python -m scripts.benchmark_aside modern-mail/mailbox
python -m scripts.benchmark_aside enron/kitchen-l --real

In the modern mailbox, the owner first blocks the newest broadcast of every sender. Real mail has no labels: its
last quarter arrives, and only strangers are screened.
"""

import argparse
import json
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

from athenad.domain.folders import Role
from athenad.domain.kinds import BROADCASTS
from athenad.evaluate.files import roles_on_disk
from athenad.text.parse import parse
from scripts.benchmark_modern import put, set_clock
from tests.support import modern, public, servers
from tests.support.athena import Athena
from tests.support.modern import DAY, Known
from tests.support.owner import SEEN, Owner, id_of

ARRIVING = 0.25


def real_mailbox(root):
    posts = public.posts(root)
    roles = roles_on_disk({post.folder for post in posts})
    mail = [Known(post.raw, post.date, "person", is_urgent=False, is_read=True, folder=post.folder) for post in posts]
    received = [one for one in mail if roles[one.folder] is not Role.SENT]
    cut = int(len(received) * (1 - ARRIVING))
    return modern.Mailbox(received[:cut], received[cut:], [one for one in mail if roles[one.folder] is Role.SENT])


def block_every_broadcaster(owner, athena, mailbox):
    """Returns their addresses."""
    newest = {parse(one.raw).sender.address: one for one in mailbox.history if one.kind in BROADCASTS}
    items = {item.mail["Message-ID"]: item for item in owner.everything()}
    for one in newest.values():
        owner.drag(items[one.id], "Blocked")
    athena.run()
    return newest.keys()


def live_through(owner, athena, mailbox):
    """Returns the lines of all summaries that tell of a question."""
    first, reminders = mailbox.arrivals[0].date, set()
    for day in sorted({one.date // DAY for one in mailbox.arrivals}):
        owner.put("Sent", [one.raw for one in mailbox.sent if one.date >= first and one.date // DAY == day], [SEEN])
        owner.put("INBOX", [one.raw for one in mailbox.arrivals if one.date // DAY == day], [])
        set_clock(athena, (day + 1) * DAY)
        athena.run()
        owner.imap.select_folder("INBOX")
        for uid in owner.imap.search(["HEADER", "X-Athena-Card", "summary"]):
            reminders.update(line for line in owner.read("INBOX", uids=[uid])[0].body().splitlines() if "- To " in line)
    return reminders


def measure(owner, athena, options):
    mailbox = real_mailbox(options.mailbox) if options.real else modern.on_disk(options.mailbox)
    first = mailbox.arrivals[0].date
    put(owner, mailbox.history, lambda one: one.folder)
    owner.put("Sent", [one.raw for one in mailbox.sent if one.date < first])
    athena.configure(folders={"blocked": "on", "strangers": "on"})
    set_clock(athena, first - 1)
    athena.run()
    print("never read:", *(card.body().splitlines()[0] for card in owner.cards("never-read")), sep="\n  ")
    blocked = () if options.real else block_every_broadcaster(owner, athena, mailbox)
    reminders = live_through(owner, athena, mailbox)
    print(f"{len(reminders)} questions without an answer", *sorted(reminders)[: options.show], sep="\n")

    moved = {move["message_id"]: move["reason"] for move in athena.json("history", "-n", 10**6)}
    cold = set() if options.real else cold_letters(options.mailbox)
    sizes, fates = Counter(), Counter()
    for one in mailbox.arrivals:
        sort = "urgent" if one.is_urgent else "cold" if one.id in cold else one.kind
        sort = "broadcast" if sort in BROADCASTS else sort
        sort += " of a blocked sender" * (parse(one.raw).sender.address in blocked)
        sizes[sort] += 1
        fates[sort] += one.id in moved
    print(*(f"{sort}: {fates[sort]} of {sizes[sort]} put aside" for sort in sorted(sizes)), sep="\n")
    print(dict(Counter(moved.values())))


def cold_letters(root):
    truth = json.loads((root / "truth.json").read_text())
    return {id_of((root / name).read_bytes()) for name, its in truth.items() if its.get("cold")}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mailbox", type=Path)
    parser.add_argument("--real", action="store_true")
    parser.add_argument("--show", type=int, default=0, help="how many of the questions")
    options = parser.parse_args()
    with servers.dovecot() as new_account, tempfile.TemporaryDirectory() as directory:
        account = new_account()
        with closing(Owner(account)) as owner:
            measure(owner, Athena(account, Path(directory)), options)


if __name__ == "__main__":
    main()
