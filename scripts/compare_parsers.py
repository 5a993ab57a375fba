"""Compares mail parsers for rightness and speed, each used as its manual says and with nothing around it.

pip install fast-mail-parser mail-parser eml-parser flanker imap-tools
python -m scripts.compare_parsers ORDINARY_MAIL SPAMASSASSIN_HAM
"""

import argparse
import email
import email.policy
import logging
import time
from email.header import decode_header, make_header
from email.utils import parseaddr
from pathlib import Path
from typing import NamedTuple

from athenad.domain.mail import START_BYTES

ROUNDS = 3
# The samples of ordinary mail that are a parser's to get right, and the field that shows it.
SAMPLES = {
    "8bit-in-q-word": "subject",
    "charset-alias": "text",
    "glued-encoded-word": "subject",
    "raw-8bit-subject": "subject",
    "split-encoded-word": "subject",
    "from-unquoted": "sender",
    "base64-strict": "text",
    "utf8-no-charset": "text",
    "smime-opaque": "text",
}


class Read(NamedTuple):
    subject: str
    sender: str
    text: str


def text_parts(message):
    return [part for part in message.walk() if part.get_content_type() in ("text/plain", "text/html")]


def email_default(raw):
    message = email.message_from_bytes(raw, policy=email.policy.default)
    senders = message["from"].addresses if "from" in message else ()
    text = " ".join(part.get_content() for part in text_parts(message))
    return Read(str(message["subject"] or ""), senders[-1].addr_spec if senders else "", text)


def email_compat32(raw):
    """It leaves charsets to its caller, who names UTF-8 for a part without one."""
    message = email.message_from_bytes(raw)
    subject = str(make_header(decode_header(message["subject"] or "")))
    decoded = (
        p.get_payload(decode=True).decode(p.get_content_charset("utf-8"), "replace") for p in text_parts(message)
    )
    return Read(subject, parseaddr(str(message["from"]))[1], " ".join(decoded))


def fast_mail_parser(raw):
    from fast_mail_parser import parse_email

    mail = parse_email(raw, mode="lazy")
    return Read(mail.subject, mail.from_.address if mail.from_ else "", " ".join(mail.text_plain + mail.text_html))


def mail_parser(raw):
    from mailparser import parse_from_bytes

    mail = parse_from_bytes(raw)
    return Read(mail.subject, mail.from_[-1][1] if mail.from_ else "", " ".join(mail.text_plain + mail.text_html))


def eml_parser(raw):
    from eml_parser import EmlParser

    mail = EmlParser(include_raw_body=True, parse_attachments=False).decode_email_bytes(raw)
    text = " ".join(body["content"] for body in mail["body"])
    return Read(mail["header"]["subject"], mail["header"].get("from", ""), text)


def flanker(raw):
    from flanker import mime
    from flanker.addresslib import address

    mail = mime.from_string(raw)
    sender = address.parse(mail.headers.get("From", ""))
    text = " ".join(part.body or "" for part in mail.walk(with_self=True) if part.content_type.main == "text")
    return Read(mail.subject, sender.address if sender else "", text)


def imap_tools(raw):
    from imap_tools import MailMessage

    mail = MailMessage.from_bytes(raw)
    return Read(mail.subject, mail.from_, f"{mail.text} {mail.html}")


PARSERS = [email_default, email_compat32, fast_mail_parser, mail_parser, eml_parser, flanker, imap_tools]


def attempt(parser, raw):
    try:
        return parser(raw)
    except ImportError:
        raise
    except Exception:
        return None


def misread_samples(parser, directory):
    """A header is right if the README gives that value, and a text if most of its words occur in base/."""
    right_values = " ".join(row.split("|")[-2] for row in (directory / "README.md").open() if row.startswith("|"))
    vocabulary = {word for file in directory.glob("base/*/*") for word in email_default(file.read_bytes()).text.split()}

    def is_right(name, field):
        value = getattr(attempt(parser, (directory / f"{name}.eml").read_bytes()), field, "")
        if field == "text":
            return sum(word in vocabulary for word in value.split()) > len(value.split()) / 2
        return bool(value) and f" {value} " in right_values

    return [name for name, field in SAMPLES.items() if not is_right(name, field)]


def is_garbled(read):
    return "\ufffd" in read.subject + read.text or "=?" in read.subject


def row(parser, samples, ham):
    misread, seconds = misread_samples(parser, samples), []
    for _ in range(ROUNDS):
        started = time.process_time()
        results = [attempt(parser, raw) for raw in ham]
        seconds.append(time.process_time() - started)
    read = [result for result in results if result]
    counts = [len(ham) - len(read), sum("@" not in one.sender.address for one in read), sum(map(is_garbled, read))]
    right = f"{len(SAMPLES) - len(misread)} of {len(SAMPLES)}"
    return [parser.__name__, right, *counts, f"{len(ham) / min(seconds):,.0f}", ", ".join(misread)]


def main():
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("samples", type=Path)
    arguments.add_argument("ham", type=Path)
    given = arguments.parse_args()
    logging.disable()
    ham = [file.read_bytes()[:START_BYTES] for file in sorted(given.ham.glob("*/*.eml"))]
    print(f"parser | samples right | of {len(ham)}: refused | no sender | garbled | a second | samples misread")
    for parser in PARSERS:
        print(*row(parser, given.samples, ham), sep=" | ", flush=True)


if __name__ == "__main__":
    main()
