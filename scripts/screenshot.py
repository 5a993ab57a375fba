"""Photographs generated mail in Roundcube: the README's picture, or every kind of card, also as wide as a phone.

python -m scripts.screenshot docs/proposal.png
python -m scripts.screenshot --every-card DIRECTORY
"""

import argparse
import tempfile
import time
from contextlib import closing
from pathlib import Path

from athenad.demo import big_inbox
from tests.support import servers
from tests.support.athena import Athena
from tests.support.owner import BILLS, SEEN, TRAVEL, WORK, Owner, letter, only_from
from tests.support.sorting import do
from tests.support.webmail import webmail

DESK, PHONE = (1250, 900), (360, 1100)


def propose(owner, athena):
    owner.put("INBOX", [one.content for one in big_inbox.history(int(time.time()))])
    athena.run()
    do(owner, athena, "propose", "INBOX")


def bring_about_every_card(owner, athena):
    for path in (BILLS, WORK, TRAVEL):
        owner.fill(path, count=20)
    owner.fill(WORK, BILLS, 1), owner.put("Sent", [letter(WORK, owner.rng, outgoing=True)])
    owner.put("Hobby", [letter("Garden" if days > 200 else "Cycling", owner.rng, days) for days in range(400, 0, -8)])
    owner.fill("Archive", "Family", 24), owner.fill("Uncategorized", TRAVEL, 2)
    athena.configure(mode="move", summary_at="00:00")
    propose(owner, athena)
    do(owner, athena, "discover")
    do(owner, athena, "next-round")
    back = owner.receive(TRAVEL)
    owner.receive(only_from("billing@power.example", BILLS)), owner.receive(WORK, [SEEN]), owner.receive("stranger")
    athena.run()
    owner.drag(owner.find(back), "INBOX")
    do(owner, athena, "file-sure", "Uncategorized")


def photograph_every_card(owner, client, directory):
    by_kind = {
        (card.header("X-Athena-Action") or card.kind, card.header("Subject")[:8]): card
        for card in owner.cards(under="")
    }
    for number, ((kind, _), card) in enumerate(sorted(by_kind.items(), key=lambda item: item[0])):
        for name, (width, height) in {"desk": DESK, "phone": PHONE}.items():
            metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": name == "phone"}
            client.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
            client.browser.get(f"{client.url}?_task=mail&_action=show&_mbox={card.folder}&_uid={card.uid}")
            client.settle()
            client.browser.save_screenshot(directory / f"{name}-{kind}-{number}.png")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    parser.add_argument("--every-card", action="store_true")
    options = parser.parse_args()
    with servers.dovecot() as new_account, tempfile.TemporaryDirectory() as directory:
        account = new_account()
        athena = Athena(account, Path(directory))
        athena.configure(layout="compact")
        with closing(Owner(account)) as owner, webmail(account.port, DESK) as client:
            (bring_about_every_card if options.every_card else propose)(owner, athena)
            client.log_in(account.user, servers.PASSWORD)
            if options.every_card:
                options.path.mkdir(exist_ok=True)
                photograph_every_card(owner, client, options.path)
            else:
                client.open_folder("Athena/Actions")
                client.show("Proposal for INBOX")
                client.browser.save_screenshot(options.path)


if __name__ == "__main__":
    main()
