"""Mail is written by strangers: any bytes are read or refused, and their text stays text."""

import base64
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from athenad.domain.errors import Unreadable
from athenad.text.features import extract
from athenad.text.parse import parse
from athenad.text.words import STOP_WORDS
from tests.support.owner import BILLS, letter


def words_of(raw):
    return set(extract(parse(raw), 0).words_by_term().values())


@pytest.mark.parametrize(
    ("text", "charset", "word"),
    [
        ("Ihre Überweisung", "iso-8859-1", "überweisung"),
        ("Ваш СЧЁТ", "koi8-r", "счёт"),
        ("今月の請求書です", "iso-2022-jp", "請求"),
        ("您的发票已开", "gb2312", "发票"),
        ("청구서입니다", "euc-kr", "청구"),
        ("ใบแจ้งหนี้", "tis-620", "ใบ"),
        ("आपका बिल", "utf-8", "बिल"),
    ],
)
def test_any_language_in_a_body_or_a_subject(text, charset, word):
    encoded = base64.b64encode(text.encode(charset)).decode()
    body = f"Content-Type: text/plain; charset={charset}\nContent-Transfer-Encoding: base64\n\n{encoded}"
    assert word in words_of(body.encode())
    assert word in words_of(f"Subject: =?{charset}?B?{encoded}?=\n\n".encode())


def test_html_attachment_names_and_a_broken_part():
    head = b"Subject: Hello\nContent-Type: multipart/mixed; boundary=b\n\n--b\n"
    html = b"Content-Type: text/html\n\n<style>p{color:red}</style><p>caf&eacute;</p><p>menu</p>\n--b\n"
    attachment = b"Content-Type: application/pdf; name=payslip.pdf\nContent-Transfer-Encoding: base64\n\nAAA"
    assert words_of(head + html + attachment) == {"hello", "café", "menu", "payslip", "pdf"}
    assert words_of(head + b"Content-Transfer-Encoding: base64\n\nA") == {"hello"}


def test_stop_words_are_dropped_and_repeats_counted():
    found = extract(
        parse(b"\n" + b" ".join(STOP_WORDS) + b" internationalization Internationalisation" + b" Q" * 300), 0
    )
    spelled = found.words_by_term()
    assert {spelled[term]: count for term, count in zip(found.terms, found.counts, strict=True)} == {
        "internationalisation": 1,
        "internationalization": 1,
        "q": 255,
    }


def test_headers_that_give_the_folder_away_are_no_features():
    raw = letter(BILLS)
    plain, leaky = (extract(parse(head + raw), 0) for head in (b"", b"X-Folder: Tax\nX-Keywords: athena-tax\n"))
    assert (sorted(plain.terms), sorted(plain.trails)) == (sorted(leaky.terms), sorted(leaky.trails))


HUGE = {
    "100 MB": lambda: b"Subject: big\n\n" + b"word " * 20_000_000,
    "nested 1,000 deep": lambda: (
        b"Subject: deep\n"
        + b"".join(b"Content-Type: multipart/mixed; boundary=%dx\n\n--%dx\n" % (i, i) for i in range(1000))
    ),
    "10,000 recipients": lambda: (
        b"Subject: many\nTo: " + b",\n ".join(b"u%d@x.example" % i for i in range(10_000)) + b"\n\nhi"
    ),
    "1 MB header line": lambda: b"Subject: " + b"long " * 200_000 + b"\n\nhi",
    "nested HTML": lambda: b"Subject: html\nContent-Type: text/html\n\n" + b"<div><b>" * 100_000,
}


@pytest.mark.parametrize("make", HUGE.values(), ids=HUGE)
def test_a_huge_message_is_read_within_the_limits(make):
    mail = parse(make())
    assert mail.subject
    assert len(mail.subject) <= 300 and len(mail.text) <= 3000 and len(mail.recipients) <= 40


@pytest.mark.on("dovecot")  # pymap will not store such messages
def test_huge_messages_do_not_stop_the_rest_and_only_their_start_is_fetched(owner, moving):
    for make in HUGE.values():
        owner.imap.append("INBOX", make())
    bill = owner.receive(BILLS)
    with moving.cycle() as cycle:
        cycle.until_quiet()
        assert cycle.server.wire.bytes_read < 1_000_000
    assert (owner.read(BILLS)[-1].mail["Message-ID"], owner.imap.select_folder("Uncategorized")[b"EXISTS"]) == (
        bill,
        len(HUGE),
    )


def pieces(*parts):
    return st.lists(st.sampled_from(parts) | st.binary(max_size=6), max_size=30).map(b"".join)


@given(
    pieces(
        *(b"\n%s: " % name for name in b"From To Subject Date References List-Id Message-ID Delivered-To".split()),
        *(
            b"=?utf-8?B?",
            b"=?utf-7?Q?+2AA-",
            b"?=",
            b"<a+b@c>",
            b"\n\n",
            b"1 Jan 99999 0:0 +9999",
            b"1 Jan 0001 0:0 +2359",
        ),
        *(b"\nContent-Type: multipart/mixed; boundary=b", b"\n--b", b"\nContent-Type: text/html", b"\x1b[2J", b"\0"),
    )
)
def test_any_bytes_are_read_or_refused(raw):
    with suppress(Unreadable):
        mail = parse(raw)
        assert len(extract(mail, 0).counts) == len(extract(mail, 0).terms)
        assert mail.identity == parse(raw).identity
        assert not set(mail.subject + mail.sender + mail.sender_name + mail.message_id) & set("\r\n\0\x1b")
