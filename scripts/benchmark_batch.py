"""What a proposal's batch and its undo cost as the mail grows, with the real program on Dovecot.

python -m scripts.benchmark_batch [--messages 1000 10000]

Each is one `run --once`, with all that follows its moves: learning, tuning, reports and cards.
"""

import argparse
from functools import partial
from typing import NamedTuple

from scripts import synthetic, usage
from scripts.bench import bench

LISTS = 10


class Cost(NamedTuple):
    processor_seconds: float  # beyond those of a run with nothing to do
    cards: int


def star(account, action):
    owner = account.owner
    owner.star(owner.cards(action=action, folder="INBOX", under="Athena/Actions")[-1])


def waiting(account):
    return account.owner.imap.select_folder("INBOX", readonly=True)[b"EXISTS"]


def cost(account, idle_seconds):
    account.tap.clear()
    seconds = usage.of_command(account.run_once).processor_seconds
    return Cost(seconds - idle_seconds, account.tap.commands.count("APPEND"))


def measure(messages):
    with bench(partial(synthetic.write_inbox, count=messages, share_from_lists=1, folders=LISTS)) as account:
        account.athena.configure(mode="tag", layout="compact")
        usage.of_command(account.run_once)
        star(account, "propose")
        usage.of_command(account.run_once)
        idle_seconds = usage.of_command(account.run_once).processor_seconds
        star(account, "file-rest")
        filing = cost(account, idle_seconds)
        assert waiting(account) == 0
        star(account, "undo")
        undoing = cost(account, idle_seconds)
        assert waiting(account) == messages
    return {"batch": filing, "undo": undoing}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, nargs="+", default=[1000, 3000, 10_000, 30_000])
    costs = {}
    for messages in parser.parse_args().messages:
        costs[messages] = measure(messages)
        for name, (seconds, cards) in costs[messages].items():
            tenth = costs.get(messages // 10)
            ratio = f", {seconds / tenth[name].processor_seconds:.1f}× that of {messages // 10:,}" if tenth else ""
            print(f"{name} of {messages:,}: {seconds:.1f} s of processor time{ratio}; {cards} cards", flush=True)


if __name__ == "__main__":
    main()
