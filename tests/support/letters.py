"""Mail between people, written to order."""

import time
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate

from athenad.demo.mailbox import OWNER
from tests.support.owner import SEEN

FAILED_DMARC = {"Authentication_Results": "mx.home.example; dmarc=fail"}


def compose(owner, sender, subject="Hello", text="I hope that you are well.", *, days_ago=0, answering=None, **head):
    mail = EmailMessage(SMTP)
    head = {"From": sender, "To": OWNER, "Subject": subject, "Date": formatdate(time.time() - days_ago * 86400)} | head
    head |= {"Message-ID": f"<{owner.rng.getrandbits(64):x}@mail.example>"}
    head |= {"In-Reply-To": answering, "References": answering} if answering else {}
    for name, value in head.items():
        mail[name.replace("_", "-")] = value
    mail.set_content(text)
    return mail.as_bytes()


def receive(owner, *arguments, flags=(), **options):
    return owner.put("INBOX", [compose(owner, *arguments, **options)], flags)[0]


def send(owner, to, *arguments, **options):
    path = "[Gmail]/Sent Mail" if "[Gmail]/Sent Mail" in owner.folders() else "Sent"
    return owner.put(path, [compose(owner, OWNER, *arguments, To=to, **options)], [SEEN])[0]


def after_a_pass(owner, athena, *messages):
    athena.run()
    return owner.folders_of(*messages)
