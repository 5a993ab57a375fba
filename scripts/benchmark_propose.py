"""Two stars on one big INBOX, with the real daemon on Dovecot.

python -m scripts.benchmark_propose lists spamassassin-ham [enron/farmer-d]
python -m scripts.benchmark_propose speed [--messages 50000]
"""

import argparse
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np

from athenad.domain.plan import Progress, Reason
from athenad.engine import state
from scripts import synthetic
from tests.support import public, servers
from tests.support.athena import Athena, wait_for
from tests.support.owner import Owner

PATIENCE_SECONDS = 1800


def lists(owner, athena, options):
    mail, people = public.posts(options.lists), public.posts(options.people) if options.people else []
    public.put(owner, mail + people, "INBOX")
    filed = public.propose_and_file(owner, athena, mail, people)
    print(filed.by_folder)
    print(
        f"{filed.folders} folders; {filed.share:.1%} filed, {filed.purity:.1%} pure; of people's mail, "
        f"{filed.people_in_lists} in a list's folder, {filed.people_in_topics:.1%} in a topic or kind and "
        f"{filed.people_in_people:.1%} in People"
    )


def when_shown(account):
    """The proposal's card, to another client."""
    with closing(Owner(account)) as client:
        client.imap.select_folder("Athena/Actions", readonly=True)
        wait_for(lambda: client.imap.noop() and client.imap.search(["SUBJECT", "Proposal for"]), PATIENCE_SECONDS)
    return time.monotonic()


def speed(owner, athena, options):
    def action(name):
        return wait_for(lambda: owner.cards(action=name, folder="INBOX", under="Athena/Actions"), PATIENCE_SECONDS)[-1]

    def filed_unasked():
        return sum(entry.progress is Progress.DONE for entry in store.journal.latest(reasons=[Reason.FILED]))

    def seconds_to_file_new_mail():
        before, started = filed_unasked(), time.monotonic()
        owner.imap.append("INBOX", b"List-Id: <own0.example>\n" + synthetic.message(rng, 0, time.time()))
        wait_for(lambda: filed_unasked() > before)
        return time.monotonic() - started

    rng = np.random.default_rng(0)
    synthetic.write_inbox(owner.account.home, options.messages, share_from_lists=options.share_from_lists)
    for number in range(2):  # so that there is somewhere to file new mail
        head = b"List-Id: <own%d.example>\n" % number
        owner.put(f"Own{number}", [head + synthetic.message(rng, number, time.time()) for _ in range(60)])
    athena.configure(mode="move", layout="compact")
    with athena.daemon(), state.shared(athena.config) as store:
        print(f"new mail, beforehand: {seconds_to_file_new_mail():.1f} s")
        time.sleep(5)
        owner.star(action("propose"))
        started = time.monotonic()
        state.wake(athena.config.state)  # which only spares the wait for its next look
        with ThreadPoolExecutor() as pool:
            shown_at, waits = pool.submit(when_shown, owner.account), []
            while not shown_at.done():
                waits.append(seconds_to_file_new_mail())
                time.sleep(2)
        card = action("file-rest")
        print(f"star to card: {shown_at.result() - started:.1f} s ({card.header('Subject')})")
        print(f"new mail meanwhile: {', '.join(f'{wait:.1f}' for wait in waits)} s")
        owner.star(card)
        started = time.monotonic()
        action("undo")
        wait_for(lambda: time.sleep(1) or not store.journal.has_planned(), PATIENCE_SECONDS)
        print(f"second star to all moved: {time.monotonic() - started:.0f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    of_lists, of_speed = commands.add_parser("lists"), commands.add_parser("speed")
    of_lists.add_argument("lists", type=Path)
    of_lists.add_argument("people", type=Path, nargs="?")
    of_lists.set_defaults(measure=lists)
    of_speed.add_argument("--messages", type=int, default=50_000)
    of_speed.add_argument("--share-from-lists", type=float, default=0.5)
    of_speed.set_defaults(measure=speed)
    options = parser.parse_args()
    with servers.dovecot() as new_account, tempfile.TemporaryDirectory() as directory:
        account = new_account()
        with closing(Owner(account)) as owner:
            options.measure(owner, Athena(account, Path(directory)), options)


if __name__ == "__main__":
    main()
