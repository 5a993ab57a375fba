"""Puts libraries in the place of athenad's own rules for quotes and for HTML, and runs its tests and real mail.

pip install quotequail mail-parser-reply email-reply-parser unquotemail inscriptis html-text html2text resiliparse
python -m scripts.compare_strippers MAIL...
"""

import argparse
import io
import re
import time
from contextlib import redirect_stdout, suppress
from pathlib import Path
from unittest.mock import patch

import html2text
import html_text
import inscriptis
import pytest
import quotequail
from email_reply_parser import EmailReplyParser
from mailparser_reply import EmailReplyParser as ReplyParser
from mailparser_reply.constants import MAIL_LANGUAGES
from resiliparse.extract.html2text import extract_plain_text
from unquotemail import Unquote

from athenad.domain.mail import START_BYTES
from athenad.text import mime, quoting, visible
from athenad.text.excerpt import excerpt
from tests.text.test_parse import COSTLY, HTML

QUOTE_TESTS = "attribution or last_word or plain_part or debris or above_a_quote"
HTML_TESTS = "hidden_element or client_shows or html_part"
OLDER_MAIL = re.compile(r"Original Message|Forwarded by|\bwrote:|\bSubject:")


def with_quotequail(text):
    if parts := quotequail.unwrap(text):
        return "\n".join([parts.get("text_top", ""), parts.get("text_bottom", "")])
    return text


def with_mail_parser_reply(text):
    replies = ReplyParser(languages=list(MAIL_LANGUAGES)).read(text).replies
    return replies[0].body if replies else ""


QUOTE_LIBRARIES = {
    "quotequail": with_quotequail,
    "mail-parser-reply": with_mail_parser_reply,
    "email-reply-parser": EmailReplyParser.parse_reply,
    "unquotemail": lambda text: Unquote(html=None, text=text).get_text() or "",
}
HTML_LIBRARIES = {
    "inscriptis": inscriptis.get_text,
    "html-text": html_text.extract_text,
    "html2text": lambda html: markdown_writer().handle(html),
    "resiliparse": lambda html: extract_plain_text(html, alt_texts=False, list_bullets=False),
}


def markdown_writer():
    writer = html2text.HTML2Text(bodywidth=0)
    writer.ignore_links = writer.ignore_images = writer.ignore_emphasis = writer.ignore_tables = True
    return writer


def as_own_lines(strip):
    """What it leaves behind with a `>` is dropped for it."""
    return lambda lines: [line for line in strip("\n".join(lines)).splitlines() if not line.startswith(">")]


def tests_passed(selection):
    with redirect_stdout(io.StringIO()) as report:
        pytest.main(["-q", "--tb=no", "tests/text/test_excerpt.py", "tests/text/test_body.py", "-k", selection])
    return report.getvalue().splitlines()[-1]


def timed(read, inputs):
    """What it gives for those that it does not fail on, and its seconds."""
    results, started = [], time.process_time()
    for one in inputs:
        with suppress(Exception):
            results.append(read(one))
    return results, time.process_time() - started


def compare_quotes(mail):
    libraries = {name: as_own_lines(strip) for name, strip in QUOTE_LIBRARIES.items()}
    for name, own_lines in ({"athenad": quoting.own_lines} | libraries).items():
        with patch.object(quoting, "own_lines", own_lines):
            excerpts, seconds = timed(excerpt, mail)
            with_older_mail = sum(bool(OLDER_MAIL.search(text)) for text in excerpts)
            print(
                f"{name} | {tests_passed(QUOTE_TESTS)} | {len(mail) - len(excerpts)} of {len(mail)} raise"
                f" | {with_older_mail} show older mail | {len(mail) / seconds:,.0f} a second",
                flush=True,
            )


def compare_html(mail):
    pages = [part.text for raw in mail for part in mime.read(raw).walk() if part.content_type == "text/html"]
    costly = [raw[len(HTML) : START_BYTES].decode() for raw in COSTLY.values() if raw.startswith(HTML)]

    def report(name):
        texts, seconds = timed(visible.of_html, pages)
        slowest = max(timed(visible.of_html, [page])[1] for page in costly)
        print(
            f"{name} | {tests_passed(HTML_TESTS)} | {len(pages) - len(texts)} of {len(pages)} raise"
            f" | {len(pages) / seconds:,.0f} a second | costliest page {slowest:.2f} s",
            flush=True,
        )

    report("athenad")
    for name, to_text in HTML_LIBRARIES.items():
        with patch.object(
            visible, "read_with", lambda _, html, to_text=to_text: visible.without_padding(to_text(html))
        ):
            report(name)


def main():
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("mail", nargs="+", type=Path, help="directories with .eml files")
    arguments.add_argument("--every", type=int, default=5, help="for quotes, take one message in so many")
    given = arguments.parse_args()
    mail = [file.read_bytes()[:START_BYTES] for root in given.mail for file in sorted(root.rglob("*.eml"))]
    compare_quotes(mail[:: given.every])
    compare_html(mail)


if __name__ == "__main__":
    main()
