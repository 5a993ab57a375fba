"""Weeks of today's mail in tidy mode, on Dovecot: from folders, or from one pile after two stars.

python -m scripts.benchmark_modern folders|pile [--mailbox modern-mail/mailbox] [--languages en de]

Without --mailbox it takes the messages in tests/kinds. The owner is away: nothing that arrives is read or corrected.
"""

import argparse
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import closing
from itertools import groupby
from pathlib import Path

from athenad.domain.kinds import BROADCASTS, TRANSACTIONS
from tests.support import modern, servers
from tests.support.athena import Athena
from tests.support.modern import DAY
from tests.support.owner import SEEN, Owner, parsed
from tests.support.sorting import do

DAYS_AFTERWARDS = 8  # more than file_unread_after


def put(owner, mail, folder_of):
    by_place = defaultdict(list)
    for one in mail:
        by_place[folder_of(one), one.is_read].append(one.raw)
    for (folder, is_read), raws in by_place.items():
        owner.put(folder, raws, [SEEN] if is_read else [])


def report_proposal(owner, history):
    where, by_folder = owner.mail(), defaultdict(Counter)
    machines = [one for one in history if one.kind != "person"]
    for one in machines:
        by_folder[where[one.id][0]][one.kind] += 1
    filed = [kinds for folder, kinds in by_folder.items() if folder != "INBOX"]
    size = sum(kinds.total() for kinds in filed)
    print({folder: kinds.total() for folder, kinds in by_folder.items()})
    pure = sum(max(kinds.values()) for kinds in filed)
    print(f"two stars file {size / len(machines):.1%} of machines' mail, {pure / size:.1%} pure by kind")


def live(owner, athena, mailbox):
    """Returns whether each arrival had left by the end of its day."""
    on_arrival = {}
    written = [one for one in mailbox.sent if one.date >= mailbox.arrivals[0].date]
    for day, mail in groupby(sorted(mailbox.arrivals + written, key=lambda one: one.date), lambda one: one.date // DAY):
        mail = list(mail)
        owner.put("Sent", [one.raw for one in mail if one in written])
        new = owner.put("INBOX", [one.raw for one in mail if one not in written], [])
        set_clock(athena, (day + 1) * DAY)
        athena.run()
        waiting = {item.mail["Message-ID"] for item in owner.read("INBOX")}
        on_arrival |= {name: name not in waiting for name in new}
    athena.run_after(DAYS_AFTERWARDS)
    return on_arrival


def set_clock(athena, moment):
    athena.days_later = (moment - time.time()) / DAY


def report(arrivals, left_on_arrival, where):
    def line(what, mail, holds):
        print(f"{what}: {sum(map(holds, mail))} of {len(mail)} ({sum(map(holds, mail)) / max(len(mail), 1):.1%})")

    def has_left(one):
        return where[one.id] != ["INBOX"]

    broadcasts = [one for one in arrivals if one.kind in BROADCASTS]
    line("urgent or personal mail that left unread", [one for one in arrivals if one.matters], has_left)
    for one in (one for one in arrivals if one.matters and has_left(one)):
        print(f"  {one.kind}, to {where[one.id][0]}: {parsed(one.raw)['Subject']}")
    line("broadcasts that left on arrival", broadcasts, lambda one: left_on_arrival[one.id])
    line("broadcasts in Uncategorized", broadcasts, lambda one: where[one.id] == ["Uncategorized"])
    calm = [one for one in arrivals if one.kind in TRANSACTIONS and not one.is_urgent]
    line("other transactions that left on arrival", calm, lambda one: left_on_arrival[one.id])
    line("other transactions that left in the end", calm, has_left)
    line("posts that left on arrival", [one for one in arrivals if one.kind == "list" and not one.is_urgent], has_left)
    print("where all that left went:", dict(Counter((one.kind, where[one.id][0]) for one in arrivals if has_left(one))))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("start", choices=("folders", "pile"))
    parser.add_argument("--mailbox", type=Path)
    parser.add_argument("--languages", nargs="+", default=modern.LANGUAGES)
    options = parser.parse_args()
    mailbox = modern.on_disk(options.mailbox) if options.mailbox else modern.written(options.languages)
    with servers.dovecot() as new_account, tempfile.TemporaryDirectory() as directory:
        account = new_account()
        with closing(Owner(account)) as owner:
            athena, first = Athena(account, Path(directory)), mailbox.arrivals[0].date
            put(owner, mailbox.history, lambda one: "INBOX" if options.start == "pile" else one.folder)
            owner.put("Sent", [one.raw for one in mailbox.sent if one.date < first])
            set_clock(athena, first)
            athena.configure(layout="compact", cards_per_view=20)
            athena.run()
            if options.start == "pile":
                do(owner, athena, "propose", "INBOX")
                do(owner, athena, "file-rest", "INBOX")
                report_proposal(owner, mailbox.history)
            athena.configure(mode="tidy")
            left_on_arrival = live(owner, athena, mailbox)
            report(mailbox.arrivals, left_on_arrival, owner.mail())


if __name__ == "__main__":
    main()
