"""The real daemon on Dovecot with real mail. Prints the counts, and fails if a promise is broken.

python -m scripts.end_to_end enron/farmer-d spamassassin-ham
"""

import argparse
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

from athenad.evaluate.files import raw_messages
from athenad.text.parse import parse
from tests.support import servers
from tests.support.athena import Athena, wait_for
from tests.support.owner import SEEN, Owner, id_of
from tests.support.proxy import Proxy


def route(account, directory, mailbox):
    letters = sorted(raw_messages(mailbox), key=lambda letter: parse(letter[1]).date)
    old, new = letters[: len(letters) * 4 // 5], letters[len(letters) * 4 // 5 :]
    truth, athena = {id_of(raw): folder for folder, raw in new}, Athena(account, directory)
    athena.configure(mode="move")
    with closing(Owner(account)) as owner:
        for folder in {folder for folder, _ in old}:
            owner.put(folder, [raw for home, raw in old if home == folder])
        with athena.daemon():
            owner.put("INBOX", [raw for _, raw in new], ())
            wait_for(lambda: not owner.read("INBOX"), 600)
        where = owner.mail()
        assert len(where) == len(letters) and all(len(places) == 1 for places in where.values())
        assert all((SEEN in item.flags) != (id_of(item.raw) in truth) for item in owner.everything() if not item.kind)
        outcome = {m: {truth[m]: "right", "Uncategorized": "unsure"}.get(where[m][0], "wrong") for m in truth}
        print(f"{len(old)} learned, {len(new)} delivered: {dict(Counter(outcome.values()))}")
        print("Each is in exactly one place, and no \\Seen changed.")

        wrong = next(message for message in truth if outcome[message] == "wrong")
        before = athena.learned().get(truth[wrong], 0)
        with athena.daemon():
            owner.drag(owner.find(wrong), truth[wrong])
            wait_for(lambda: athena.json("status")["corrected"] == 1)
        athena.run()
        assert (owner.where(wrong), athena.learned()[truth[wrong]]) == ([truth[wrong]], before + 1)
        print("A wrong one, dragged to its folder, was learned and stayed.")

    with Proxy(account.port) as proxy:
        athena.configure(account={"port": proxy.port})
        with athena.daemon():
            opened, downloads = b"", 0
            for command in proxy.commands:
                opened = command if command.startswith((b"EXAMINE", b"SELECT")) else opened
                downloads += b"BODY.PEEK[]" in command and b"Athena" not in opened
        assert downloads == 0
        print("A restart downloaded no mail.")


def learn(account, directory, mailbox):
    athena = Athena(account, directory)
    with closing(Owner(account)) as owner:
        total = sum(len(owner.put(folder, [raw])) for folder, raw in raw_messages(mailbox))
    assert athena.process("run", "--once").stderr.count("Skipped") == 0
    status = athena.json("status")
    print(f"{status['learned_messages']} of {total} learned; warnings: {status['warnings']}")
    assert (status["learned_messages"], status["warnings"]) == (total, [])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("routed", type=Path, help="its older 80%% is learned, and the rest delivered")
    parser.add_argument("learned", type=Path, help="all of it must be learned")
    options = parser.parse_args()
    with servers.dovecot() as new_account, tempfile.TemporaryDirectory() as directory:
        route(new_account(), Path(directory, "routed"), options.routed)
        learn(new_account(), Path(directory, "learned"), options.learned)


if __name__ == "__main__":
    main()
