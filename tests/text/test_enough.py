"""More than the start of a message is read where that helps, and only there."""

import quopri

import pytest

from athenad.domain.mail import MAX_BYTES, START_BYTES
from athenad.text.excerpt import excerpt
from athenad.text.parse import parse
from tests.support.long_mail import STYLE, WORDS, encoded, message, multipart, part, picture, styled
from tests.support.tables import cases

PLAIN, HTML = "text/plain", "text/html"
LINK = "https://click.example.org/" + "x7Qz" * 100
PROSE = "The tide tables for the coming month are now in print.\r\n"
LATE = {
    "style": styled(),
    "a menu and then style": part(HTML, f"<p>Shop | Account</p>{STYLE}{WORDS}"),
    "a huge header": "X-Report: passed\r\n" * 2000 + part(PLAIN, WORDS),
    "a stub": multipart("alternative", part(PLAIN, "View this online."), styled()),
    "a stub with a long footer": multipart("alternative", part(PLAIN, "All rights reserved. " * 90), styled()),
    "a stub of links": multipart("alternative", part(PLAIN, f"Shop {LINK}\r\n" * 20), styled()),
    "a picture first": multipart("related", picture(), part(HTML, WORDS)),
    "an attachment first": multipart("mixed", picture("attachment"), part(PLAIN, WORDS)),
    "a blank part and a picture": multipart("mixed", part(PLAIN, ""), picture(), part(PLAIN, WORDS)),
    "a stub and a picture": multipart(
        "alternative", part(PLAIN, "View this online."), multipart("related", picture(), part(HTML, WORDS))
    ),
    "base64": encoded(HTML, (STYLE[:26_000] + "</style>" + WORDS).encode()),
    "quoted-printable": part(
        HTML,
        quopri.encodestring(f"<!--{'é' * 6000}-->{WORDS}\r\n".encode()).decode(),
        "Content-Transfer-Encoding: quoted-printable\r\n",
    ),
}
COMPLETE = {
    "a short letter": part(PLAIN, WORDS),
    "a letter and its attachment": multipart("mixed", part(PLAIN, WORDS), picture("attachment")),
    "a letter and its photo": multipart("mixed", part(PLAIN, WORDS), picture()),
    "no words and an attachment": multipart("mixed", part(PLAIN, ""), picture("attachment")),
    "a page and its pictures": multipart(
        "alternative", part(PLAIN, WORDS), multipart("related", part(HTML, WORDS), picture())
    ),
    "a forwarded letter and its attachment": multipart(
        "mixed", part(PLAIN, WORDS), part("message/rfc822", multipart("related", part(PLAIN, WORDS), picture()))
    ),
    "a long text": part(PLAIN, PROSE * 1000),
    "enough before the style": part(HTML, PROSE * 30 + STYLE),
    "a full plain part": multipart("alternative", part(PLAIN, PROSE * 60), styled()),
    "encrypted": multipart("encrypted", encoded("application/octet-stream", bytes(START_BYTES))),
}


@pytest.mark.parametrize("content", LATE.values(), ids=LATE)
def test_late_text_is_found(content):
    raw = message(content)
    start, whole = parse(raw[:START_BYTES]), parse(raw)
    assert start.wants_more and WORDS not in start.text
    assert WORDS in whole.text and WORDS in excerpt(raw) and not whole.wants_more
    assert start.identity == whole.identity


@pytest.mark.parametrize("content", COMPLETE.values(), ids=COMPLETE)
def test_no_more_is_wanted_where_it_cannot_help(content):
    raw = message(content)
    assert not parse(raw[:START_BYTES]).wants_more
    assert parse(raw) == parse(raw[:START_BYTES])


def test_a_forwarded_page_is_read_on():
    raw = message(multipart("mixed", part(PLAIN, "See below."), part("message/rfc822", styled())))
    assert WORDS in parse(raw).text


@pytest.mark.parametrize("before, limit", [(PROSE * 30, START_BYTES), ("", MAX_BYTES)], ids=["start", "limit"])
@pytest.mark.parametrize("line_end", [b"\r\n", b"\n"])
def test_a_file_is_cut_where_a_server_cuts_it(before, limit, line_end):
    head = message(part(HTML, before)) + b"<!--"
    lines = b"\r\n" * 1000
    raw = head + lines.ljust(limit - len(head) - len(b"-->inside")) + b"-->inside outside"
    assert parse(raw.replace(b"\r\n", line_end)).text.endswith("inside")


@pytest.mark.parametrize(
    "filler, left",
    **cases(
        {"links": (f"Shop ({LINK})\r\n" * 9, "Shop (https://click.example.org\n" * 9), "spaces": (" \r\n" * 1500, "")}
    ),
)
def test_filler_does_not_crowd_out_the_words(filler, left):
    assert parse(message(part(PLAIN, f"Hello\r\n{filler}{WORDS}"))).text == f"Hello\n{left}{WORDS}"


def test_a_letter_keeps_its_links():
    assert LINK in parse(message(part(PLAIN, f"{LINK}\r\n{PROSE * 99}"))).text
