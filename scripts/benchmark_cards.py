"""How many cards athenad writes, on Dovecot: in weeks of tidy mode, or while old mail is imported.

python -m scripts.benchmark_cards folders|pile [--mailbox modern-mail/mailbox]
python -m scripts.benchmark_cards import [--mode tag] [--messages 5000] [--part 100]

The weeks pass on a clock that is moved, with one connection throughout. Each message arrives at its own time, and the
owner reads it two hours later if they ever did. They answer no card.
"""

import argparse
import json
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np

from athenad.sync.account import News
from scripts import synthetic
from scripts.benchmark_modern import put, set_clock
from tests.support import modern, servers
from tests.support.athena import Athena, settle
from tests.support.modern import DAY, Known
from tests.support.owner import SEEN, Owner
from tests.support.sorting import do

HOUR = 3600
READ_AFTER = 2 * HOUR
FOLDERS = 10


class Event(NamedTuple):
    at: float
    what: str  # arrives, is read, is sent, or chores
    mail: Known | None = None


def written_since(store, moment):
    """By action, or else by kind."""
    cards = map(json.loads, store.db.read.column("SELECT card FROM cards WHERE written_at >= ?", moment))
    return Counter(card["action"] or card["kind"] for card in cards)


def events(mailbox):
    first, last = mailbox.arrivals[0].date, mailbox.arrivals[-1].date
    found = [Event(one.date, "arrives", one) for one in mailbox.arrivals]
    found += [Event(one.date + READ_AFTER, "is read", one) for one in mailbox.arrivals if one.is_read]
    found += [Event(one.date, "is sent", one) for one in mailbox.sent if one.date >= first]
    return sorted(found + [Event(at, "chores") for at in range(first, last, HOUR)], key=lambda event: event.at)


def happen(owner, cycle, event):
    """Returns the folders that it changed."""
    if event.what == "is read":
        view = cycle.view()
        (heading, *_) = view.store.messages.find(event.mail.id)
        (place, *_) = view.store.places.of([heading.id])[heading.id]
        owner.imap.select_folder(view.path(place.folder))
        owner.imap.add_flags([place.uid], [SEEN])
        return {view.path(place.folder)}
    if event.mail:
        path, flags = ("INBOX", []) if event.what == "arrives" else ("Sent", [SEEN])
        owner.imap.append(path, event.mail.raw, flags)
        return {path}
    return set()


def live(owner, athena, options):
    mailbox = modern.on_disk(options.mailbox) if options.mailbox else modern.written()
    first = mailbox.arrivals[0].date
    put(owner, mailbox.history, lambda one: "INBOX" if options.start == "pile" else one.folder)
    owner.put("Sent", [one.raw for one in mailbox.sent if one.date < first])
    set_clock(athena, first - HOUR)
    athena.run()
    if options.start == "pile":
        do(owner, athena, "propose", "INBOX")
        do(owner, athena, "file-rest", "INBOX")
    athena.configure(mode="tidy")
    athena.run()
    with athena.cycle(is_daemon=True) as cycle:
        for event in events(mailbox):
            set_clock(athena, first + (event.at - first) / options.faster)
            settle(cycle, News(frozenset(happen(owner, cycle, event))))
        written = written_since(cycle.store, first)
    arrivals, days = len(mailbox.arrivals), (mailbox.arrivals[-1].date - first) / DAY / options.faster
    standing = Counter(card.kind for card in owner.cards() if card.header("X-Athena-Original"))
    about_mail = sum(written[kind] for kind in ("inbox", "filed", "sent", "misfiled"))
    print(f"{arrivals} arrivals in {days:.0f} days: {arrivals / days:.0f} a day")
    print(f"cards about messages at the end: {100 * standing.total() / arrivals:.1f} for each 100 {dict(standing)}")
    print(f"such cards written in all: {100 * about_mail / arrivals:.1f} for each 100")
    print(f"cards written a day: {written.total() / days:.1f}; in all {dict(written.most_common())}")
    print(f"in Actions: {len(owner.read('Athena/Actions'))}; in Settings: {len(owner.read('Athena/Settings'))}")


def import_old_mail(owner, athena, options):
    """Oldest first, so that each part is newer than all before it. A new connection meets each part."""
    rng, start = np.random.default_rng(0), time.time() - 3000 * DAY
    for folder in range(FOLDERS):
        owner.put(f"Folder{folder}", [synthetic.message(rng, folder, start) for _ in range(50)])
    athena.configure(mode=options.mode)
    athena.run()
    began = athena.clock()
    for first in range(0, options.messages, options.part):
        numbers = range(first, first + options.part)
        owner.put("INBOX", [synthetic.message(rng, number % FOLDERS, start + number * HOUR) for number in numbers], [])
        athena.run()
    with athena.cycle() as cycle:
        written = written_since(cycle.store, began)
    print(f"cards written for {options.messages:,} old messages: {written.total()} {dict(written.most_common())}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("start", choices=("folders", "pile", "import"))
    parser.add_argument("--mailbox", type=Path)
    parser.add_argument("--faster", type=float, default=1, help="how many days' mail comes in one")
    parser.add_argument("--mode", default="tag")
    parser.add_argument("--messages", type=int, default=5000)
    parser.add_argument("--part", type=int, default=100)
    options = parser.parse_args()
    with servers.dovecot() as new_account, tempfile.TemporaryDirectory() as directory:
        account = new_account()
        with closing(Owner(account)) as owner:
            run = import_old_mail if options.start == "import" else live
            run(owner, Athena(account, Path(directory)), options)


if __name__ == "__main__":
    main()
