"""Kills the real daemon with SIGKILL at random instants while it works, and counts lost and doubled mail.

python -m scripts.soak [--kills 200] [--server dovecot-no-move]
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from athenad.engine import state
from tests.support import servers
from tests.support.athena import COMMAND, Athena
from tests.support.owner import FOLDERS, SEEN, Owner

CHECK_EVERY = 25


def soak(owner, athena, kills):
    rng, mail = random.Random(0), set(owner.mail())
    lost, doubled, in_flight = set(), set(), 0
    for kill in range(1, kills + 1):
        mail.update(owner.receive(rng.choice([*FOLDERS, "stranger"]), [SEEN] * (rng.random() < 0.2)) for _ in range(8))
        for card in owner.cards("inbox", under="Athena/Inbox")[:2] + owner.read("Athena/Filed")[:1]:
            owner.star(card) if rng.random() < 0.5 else owner.drag(card, rng.choice(FOLDERS))
        with subprocess.Popen([*COMMAND, "run", "-c", athena.path], stderr=subprocess.DEVNULL) as daemon:
            while not state.wake(athena.config.state):  # most of its start is Python loading, which is harmless to kill
                assert daemon.poll() is None, "the daemon died by itself"
                time.sleep(0.002)
            time.sleep(rng.expovariate(1 / 0.15))
            daemon.kill()
        with state.shared(athena.config) as store:
            in_flight += bool(store.journal.sent() or store.journal.has_planned())
        if kill % CHECK_EVERY == 0 or kill == kills:
            time.sleep(0.5)  # the server may still be carrying out the last command
            lost |= mail - owner.mail().keys()
            assert athena.process("run", "--once").returncode == 0
            where = owner.mail()
            lost |= mail - where.keys()
            doubled |= {message for message, places in where.items() if len(places) > 1}
    athena.cli("verify")
    assert athena.json("status")["paused"] is None, "a kill must not make its own cards look like another store's"
    print(
        f"{kills} kills, {in_flight} of them with moves unfinished; "
        f"{len(mail)} messages, {len(lost)} lost, {len(doubled)} duplicated"
    )
    return len(lost) + len(doubled)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--server", choices=servers.DOVECOTS, default="dovecot")
    options = parser.parse_args()
    with servers.start(options.server) as new_account, tempfile.TemporaryDirectory() as directory:
        account = new_account()
        athena = Athena(account, Path(directory))
        athena.configure(layout="tree", mode="move", cards_per_view=20, max_moves_per_hour=100_000)
        with closing(Owner(account)) as owner:
            owner.fill_usual()
            athena.run()
            sys.exit(soak(owner, athena, options.kills) > 0)


if __name__ == "__main__":
    main()
