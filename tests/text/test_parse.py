"""Mail is written by strangers: any bytes are read or refused, and their text stays text."""

import base64
import subprocess
import sys
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from athenad.domain.errors import Unreadable
from athenad.domain.mail import MAX_BYTES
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
        ("髙橋の見積", "Shift_JIS as cp932", "髙橋"),
        ("髙橋の見積", "x-sjis as cp932", "髙橋"),
        ("發票已開", "gb2312 as gbk", "發票"),
        ("똠얌 주문", "ks_c_5601-1987 as cp949", "똠얌"),
        ("ใบแจ้งหนี้", "windows-874 as cp874", "ใบ"),
        ("חשבונית חדשה", "iso-8859-8-i as iso-8859-8", "חשבונית"),
        ("髙橋の見積", "cp932", "髙橋"),
        ("ﾃｽﾄの請求書", "ISO-2022-JP as iso2022_jp_ext", "請求"),
        ("청구서입니다", "iso-2022-kr", "청구"),
        ("Un cœur", "iso-8859-1 as cp1252", "cœur"),
        ("\ufeff Τιμολόγιο", "utf-16 as utf-16-be", "τιμολόγιο"),
        ("Τιμολόγιο", "zlib as utf-8", "τιμολόγιο"),
        ("Τιμολόγιο", "no-such-charset as utf-8", "τιμολόγιο"),
        ("Τιμολόγιο", "us-ascii as utf-8", "τιμολόγιο"),
    ],
)
def test_any_language_in_a_body_or_a_subject(text, charset, word):
    charset, _, truly = charset.partition(" as ")
    encoded = base64.b64encode(text.encode(truly or charset)).decode()
    body = f"Content-Type: text/plain; charset={charset}\nContent-Transfer-Encoding: base64\n\n{encoded}"
    assert word in words_of(body.encode())
    assert word in words_of(f"Subject: =?{charset}?B?{encoded}?=\n\n".encode())


def test_pythons_own_codecs_are_left_alone():
    assert parse(b"Content-Type: text/plain; charset=x-sjis\n\n\xfb\xfc").text == "髙"
    with pytest.raises(LookupError):
        b"a".decode("x-sjis")


@pytest.mark.parametrize(
    ("header", "content", "text"),
    [
        ("Subject: no MIME", "Číslo účtu".encode(), "Číslo účtu"),
        ("Content-Type: text/plain; charset=iso-8859-1", b"c\x9cur", "cœur"),
        ("Content-Type: text/plain; charset=utf-7", b"half +2AA-", "half ?"),
        ("Content-Type: text/html (a comment); charset=utf-8", b"\xef\xbb\xbf<p>page", "page"),
        ("Content-Transfer-Encoding: Quoted-Printable ", b"f=C3=BC=\nr", "für"),
        ("Content-Transfer-Encoding: base64", b"b25lIHR3\nbyEh\n-- \nScanned by a gateway", "one two!!"),
        ("Content-Transfer-Encoding: base64", b"b25lIHR3\nbyEh\n\nTo leave the list, write to us.", "one two!!"),
        ("Content-Transfer-Encoding: base64", b"b25lIA==\ndHdv", "one two"),
        ("Content-Transfer-Encoding: base64", b"b25l!\n IHR3bw", "one two"),
    ],
)
def test_a_loosely_encoded_body(header, content, text):
    assert parse(f"{header}\n\n".encode() + content).text == text


@pytest.mark.parametrize("shift", range(4))
@pytest.mark.parametrize("encoding", ["8bit", "base64"])
def test_a_body_on_one_line_is_read_wherever_it_is_cut(encoding, shift):
    text = "λόγος " * 10_000
    content = base64.b64encode(text.encode()) if encoding == "base64" else text.encode()
    assert (
        parse(f"Subject: {'x' * shift}\nContent-Transfer-Encoding: {encoding}\n\n".encode() + content).text
        == text[:3000]
    )


def test_html_attachment_names_and_a_broken_part():
    head = b"Subject: Hello\nContent-Type: multipart/mixed; boundary=b\n\n--b\n"
    html = b"Content-Type: text/html\n\n<style>p{color:red}</style><p>caf&eacute;</p><p>menu</p>\n--b\n"
    attachment = b"Content-Type: application/pdf; name=payslip.pdf\nContent-Transfer-Encoding: base64\n\nAAA"
    assert words_of(head + html + attachment) == {"hello", "café", "menu", "payslip", "pdf"}
    assert words_of(head + html + b"Content-Transfer-Encoding: base64\n\nA") == {"hello", "café", "menu"}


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


def nested(depth, first=0):
    return b"".join(
        b"Content-Type: multipart/mixed; boundary=%dx\n\n--%dx\n" % (i, i) for i in range(first, first + depth)
    )


HTML, FORWARD = b"Content-Type: text/html\n\n", b"Content-Type: message/rfc822\n\n"
COSTLY = {
    "attributes left open": HTML + b"<p><b " + b" ".join(b"a%x" % i for i in range(4000)) + b">" + b"<p>x" * 3900,
    "formatting left open": HTML + b"<p>" + b"".join(b"<b a=%d>" % i for i in range(1500)) + b"<p>x" * 4000,
    "tables": HTML + b"<table><tr><td>" * 3000,
    "stray end tags": HTML + b"<b>" * 5000 + b"</i>" * 4000,
    "stray end tags past the start": HTML + b"<i><div>" + b"<b>" * 40_000 + b"</i>" * 35_000,
    "parts": nested(1) + b"\n--0x\n" * 50_000,
    "headers": b"a:\n" * 90_000,
    "lines deep down": nested(300) + b"\n" * 260_000,
    "forwards": FORWARD * 10_000,
    "forwards of multiparts": b"".join(nested(10, 10 * i) + FORWARD for i in range(5)) + b"\n" * 260_000,
    "comments in an address": b"To: " + b"(" * 30_000,
    "groups": b"From: " + b"a:" * 15_000,
    "encoded words": b"Subject: " + b"a=?utf-8?q?a?=" * 2500,
    "parameters": b'Content-Type: text/plain; a="' + b";" * 30_000,
}
UNDER_A_CAP = """
import resource, sys
from athenad.domain.mail import MAX_BYTES
from athenad.text.features import extract
from athenad.domain.mail import MAX_BYTES
from athenad.text.parse import parse

raw = sys.stdin.buffer.read()
with open("/proc/self/statm") as sizes:
    cap = int(sizes.read().split()[0]) * resource.getpagesize() + 50_000_000
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
mail = parse(raw)
extract(mail, 0)
print(mail.message_id)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
@pytest.mark.parametrize("shape", COSTLY)
def test_any_message_is_read_within_50_mb(shape):
    raw = b"Message-ID: <read@example.org>\n" + COSTLY[shape]
    done = subprocess.run([sys.executable, "-c", UNDER_A_CAP], input=raw, capture_output=True, timeout=120)
    assert done.stdout == b"<read@example.org>\n", done.stderr


@pytest.mark.slow
@pytest.mark.on("dovecot")  # pymap will not store such messages
def test_huge_messages_do_not_stop_the_rest_and_only_their_start_is_fetched(owner, moving):
    for make in HUGE.values():
        owner.imap.append("INBOX", make())
    bill = owner.receive(BILLS)
    with moving.cycle() as cycle:
        cycle.until_quiet()
        assert cycle.server.wire.bytes_read < 2 * len(HUGE) * MAX_BYTES  # for the sync, and for its card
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
        assert not set(mail.subject + mail.sender.address + mail.sender.name + mail.message_id) & set("\r\n\0\x1b")
