"""What a small change costs the real daemon as INBOX grows, in processor time, on Dovecot.

python -m scripts.benchmark_passes [--messages 3000 30000] [--modes tag tidy] [--layout compact]
"""

import argparse
import time
from functools import partial

import numpy as np

from athenad.engine import state
from scripts import maildirs, synthetic, usage
from scripts.bench import bench
from tests.support.owner import SEEN

FILED, FOLDERS = 2000, 20
ROUNDS = 15
QUIET_SECONDS = 1.0  # without any processor time, after which the daemon has done with a change


def write(home, *, waiting):
    """Mail like that in the folders, so that the model is sure of much of it."""
    rng, now = np.random.default_rng(0), time.time()
    synthetic.write_maildir(home, FILED, FOLDERS)
    for number in range(waiting):
        date = now - 3600 * (waiting - number)
        maildirs.put(home, ".", FILED + number, date, synthetic.message(rng, number % FOLDERS, date))
    maildirs.hand_over(home)


def processor_seconds_at_rest(daemon):
    before, now = None, usage.processor_seconds(daemon.pid)
    while now != before:
        time.sleep(QUIET_SECONDS)
        before, now = now, usage.processor_seconds(daemon.pid)
    return now


def measure(waiting, mode, layout):
    """In milliseconds, by change."""
    rng = np.random.default_rng(1)
    with bench(partial(write, waiting=waiting)) as (owner, athena, _, _):
        athena.configure(mode=mode, layout=layout, summary_at="never")

        def deliver(turn):
            owner.imap.append("INBOX", synthetic.message(rng, turn % FOLDERS, time.time()))

        owner.imap.select_folder("INBOX")
        unread = owner.imap.search()[-ROUNDS:]
        owner.imap.remove_flags(unread, [SEEN])
        changes = {
            "an arrival": deliver,
            "a message marked read": lambda turn: owner.imap.add_flags([unread[turn]], [SEEN]),
            "an idle wake": lambda turn: state.wake(athena.config.state),
        }
        costs = {}
        with athena.daemon(polls_eagerly=False) as daemon:
            for name, change in changes.items():
                started = ended = processor_seconds_at_rest(daemon)
                for turn in range(ROUNDS):
                    change(turn)
                    ended = processor_seconds_at_rest(daemon)
                costs[name] = 1000 * (ended - started) / ROUNDS
        assert owner.cards(action="file-sure", under="Athena/Actions"), "the model was sure of nothing"
    return costs


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--messages", type=int, nargs=2, default=[3000, 30_000])
    parser.add_argument("--modes", nargs="+", default=["tag", "tidy"])
    parser.add_argument("--layout", default="compact")
    options = parser.parse_args()
    for mode in options.modes:
        small, large = (measure(waiting, mode, options.layout) for waiting in options.messages)
        for name in small:
            print(f"{mode}, {name}: {small[name]:.0f} ms, then {large[name]:.0f} ms: {large[name] / small[name]:.2f}×")


if __name__ == "__main__":
    main()
