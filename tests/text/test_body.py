"""The text of a message is what its reader sees."""

import base64

import pytest

from athenad.text.parse import parse

FOOTER = "This list is run by volunteers. To leave it, or to get a digest, write to the address below. " * 3 + "Bye."
PADDING = "\u034f\u200c\u00a0\u2007\ufeff\u00ad\u2800\n" * 600


def plain(text):
    return f"Content-Type: text/plain\n\n{text}"


def html(text):
    return f"Content-Type: text/html\n\n{text}"


def forward(message):
    return f"Content-Type: message/rfc822\nContent-Disposition: attachment\n\n{message}"


def multipart(kind, *parts):
    boundary = f"{len(''.join(parts))}x"
    inside = "".join(f"--{boundary}\n{part}\n" for part in parts)
    return f"Content-Type: multipart/{kind}; boundary={boundary}\n\n{inside}--{boundary}--\n"


def text_of(message):
    return parse(message.encode()).text


@pytest.mark.parametrize("kind", ["mixed", "alternative"])
def test_html_counts_beside_a_lists_footer(kind):
    assert text_of(multipart(kind, html("<p>Próba chóru</p>"), plain(FOOTER))) == f"Próba chóru\n{FOOTER}"


@pytest.mark.parametrize("page", ["<p>Rehearsal on <b>Friday</b> at six</p>", "<p>Rehearsal on<a hr", "<img src=x>"])
def test_alternatives_that_say_the_same_count_once(page):
    assert text_of(multipart("alternative", plain("Rehearsal on Friday"), html(page))) == "Rehearsal on Friday"


def test_a_forwarded_message_counts_but_does_not_change_the_heading():
    inner = "From: shop@example.org\nSubject: =?utf-8?Q?Re=C3=A7u?=\n" + html("<p>Merci</p>")
    mail = parse(("From: me@example.org\nSubject: Fwd\n" + multipart("mixed", plain("Voici"), forward(inner))).encode())
    assert (mail.sender.address, mail.subject, mail.text) == ("me@example.org", "Fwd", "Voici\nReçu\nMerci")


def test_a_forwarded_message_in_base64():
    encoded = base64.encodebytes("Subject: Λογαριασμός\n\nνερό".encode()).decode()
    assert (
        text_of(f"Content-Type: message/global\nContent-Transfer-Encoding: base64\n\n{encoded}") == "Λογαριασμός\nνερό"
    )


@pytest.mark.parametrize(("wrap", "limit"), [(forward, 3), (lambda part: multipart("mixed", part), 10)])
def test_nesting_is_followed_up_to_its_limit(wrap, limit):
    message = plain("core")
    for _ in range(limit):
        message = wrap(message)
    assert (text_of(message), text_of(wrap(message))) == ("core", "")


@pytest.mark.parametrize("part", [plain, html])
@pytest.mark.parametrize("padding", [PADDING, "&#847;&zwnj;&nbsp; " * 600], ids=["characters", "entities"])
def test_padding_is_no_text(part, padding):
    assert text_of(part(f"Preview{padding}Your or\u00adder")) == "Preview Your order"


def test_a_joiner_within_a_word_stays():
    assert text_of(html("می&zwnj;خواهم")) == "می\u200cخواهم"


@pytest.mark.parametrize(
    "attribute",
    [
        "hidden",
        'style="color:red; DISPLAY : none !important"',
        'style="visibility:hidden"',
        'style="opacity:0"',
        'style="font-size:0"',
        'style="font-size:1px"',
        'style="max-height:0px;overflow:hidden"',
    ],
)
def test_a_hidden_element_is_no_text(attribute):
    assert text_of(html(f"<div {attribute}>secret <b>offer</b><br>today</div><p>Shown</p>")) == "Shown"


@pytest.mark.parametrize(
    "page",
    [
        '<td style="font-size:0px"><div style="font-size:14px">Shown text</div></td>',
        '<div style="visibility:hidden"><p style="visibility:visible">Shown text</p></div>',
        '<p style="opacity:0.9;font-size:0.8em;line-height:0;height:0">Shown text</p>',
        '<img style="display:none"><p hidden>no<p>Shown text',
        "<html><head><title>no</title></head><body>Shown</body></html>text",
        "<b>S</b>hown<br>text<!-- no -->",
        '<meta charset="utf-16">Shown text',
        "<div>" * 3000 + "Shown text",
    ],
    ids=range(8),
)
def test_what_a_client_shows_is_read(page):
    assert text_of(html(page)) == "Shown text"


def test_an_empty_page():
    assert text_of(multipart("mixed", html(""), plain("Text"))) == "Text"
