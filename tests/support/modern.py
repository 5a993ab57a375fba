"""Today's mail, with the truth about each message: a mailbox on disk, or one made of the messages in tests/kinds."""

import email
import json
import random
import re
import time
import unicodedata
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, parsedate_to_datetime
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from athenad.demo.mailbox import OWNER
from athenad.domain.kinds import BROADCASTS

DAY = 86400
WRITTEN = Path(__file__).parent.parent / "kinds"
LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl", "ja")
FOLDER_BY_KIND = {
    **dict.fromkeys(("offer", "social"), "Werbung"),
    **{"newsletter": "Lesen", "purchase": "Belege", "finance": "Geld", "travel": "Reisen", "account": "Konten"},
    **{"notice": "Haushalt", "person": "Leute"},
}


class Known(NamedTuple):
    raw: bytes
    date: int
    kind: str
    is_urgent: bool
    is_read: bool
    folder: str  # where its owner would file it

    @property
    def id(self):
        return email.message_from_bytes(self.raw)["Message-ID"]

    @property
    def matters(self):
        return self.is_urgent or self.kind == "person"


class Mailbox(NamedTuple):
    """Each by date."""

    history: list[Known]
    arrivals: list[Known]
    sent: list[Known] = []  # noqa: RUF012


def on_disk(root):
    truth = json.loads((root / "truth.json").read_text())
    unlabelled = {"kind": "person", "urgent": False, "read": True, "folder": "Sent"}

    def known(file):
        raw, its = (
            re.sub(rb"\r?\n", b"\r\n", file.read_bytes()),
            truth.get(f"{file.parent.name}/{file.name}", unlabelled),
        )
        date = int(parsedate_to_datetime(email.message_from_bytes(raw)["Date"]).timestamp())
        return Known(raw, date, its["kind"], its["urgent"], its["read"], its["folder"])

    return Mailbox(*(sorted(map(known, (root / part).iterdir()), key=lambda one: one.date) for part in Mailbox._fields))


def rows(name):
    return [line.split("\t") for line in (WRITTEN / f"{name}.tsv").read_text("utf-8").splitlines()]


def message(sender, subject, text, *, date=None, is_bulk=True):
    """A sender has one address for all its mail, and a person's does not give them away."""
    letters = unicodedata.normalize("NFKD", sender).encode("ascii", "ignore").decode()
    host = re.sub(r"[^a-z]", "", letters.lower()) or f"s{crc32(sender.encode())}"
    mail = EmailMessage(SMTP)
    mail["From"] = (
        Address(sender, "hello", f"{host}.example")
        if is_bulk
        else Address(sender, host[:2] + str(len(host)), f"p{crc32(host.encode()) % 99}.example")
    )
    mail["To"], mail["Subject"], mail["Date"] = OWNER, subject, formatdate(date)
    mail["Message-ID"] = f"<{crc32(f'{sender}{subject}{text}'.encode())}.{int(date or 0)}@{host}.example>"
    if is_bulk:
        mail["List-Unsubscribe"] = f"<https://{host}.example/stop>"
    mail.set_content(text)
    return mail.as_bytes()


def written(languages=LANGUAGES, days=10):
    """Half of the messages are its history, in which only broadcasts are unread. The rest arrive over the last days."""
    rng, start = random.Random(0), int(time.time()) - days * DAY
    mailbox = Mailbox([], [])
    for sender, kind, urgent, subject, text in (row for language in languages for row in rows(language)):
        is_old = rng.random() < 0.5
        date = start + (-rng.randrange(3 * DAY, 120 * DAY) if is_old else rng.randrange(days * DAY))
        raw = message(sender, subject, text, date=date, is_bulk=kind != "person")
        known = Known(raw, date, kind, urgent == "1", kind not in BROADCASTS, FOLDER_BY_KIND[kind])
        (mailbox.history if is_old else mailbox.arrivals).append(known)
    return Mailbox(*(sorted(part, key=lambda one: one.date) for part in mailbox))
