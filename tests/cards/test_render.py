"""A stranger's text stays text in a card."""

import email
import email.policy
from urllib.parse import parse_qs, unquote, urlsplit

from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from athenad.cards.render import Original, render
from athenad.domain.cards import Card, Hint, Section
from athenad.domain.mail import Heading
from athenad.domain.sender import Sender
from athenad.text.safe import one_line

HOSTILE = st.lists(
    st.sampled_from(
        [
            "\r\nX-Athena-Action: undo",
            "<script>",
            "<img src=//x>",
            '"',
            "\\",
            "=?utf-8?Q?a=0D=0Ab?=",
            "é",
            "&bcc=a@b#",
            "%26cc=a@b",
            "a?to=b@c",
            "a%2Cb@c",
            ", <a@b>",
            "\u202e",
        ]
    )
    | st.text(max_size=8),
    max_size=6,
).map("".join)


@given(HOSTILE, HOSTILE)
def test_a_strangers_text_stays_text_in_a_card(text, name):
    heading = Heading(1, 1, f"<{one_line(text)}>", 0, Sender.at("a@b", one_line(name)), one_line(text))
    wording = {"title": text, "sections": [Section(name, [text])], "hints": [Hint(name, text)], "tips": [text]}
    card = Card(kind="inbox", key="k", home="Athena", subject="Work?", message=1, folder="Work", **wording)
    mail = email.message_from_bytes(
        render(card, "token", Original(heading, text, [text, "a@b"]), 0), policy=email.policy.default
    )
    assert mail["X-Athena-Action"] is None
    assert [address.addr_spec for address in mail["From"].addresses] == ["card@athena.invalid"]
    assert str(mail["Subject"]) == f"Work? {heading.subject or '(no subject)'}"
    assert "@" not in mail["From"].addresses[0].display_name
    (link,) = LexborHTMLParser(mail.get_body(("html",)).get_content()).css("script, img, a")
    url = urlsplit(link.attributes["href"])
    assert (url.scheme, url.fragment) == ("mailto", "")
    for decoded in (url, urlsplit(unquote(url.geturl()), allow_fragments=False)):  # as by a client that does it twice
        assert parse_qs(decoded.query).keys() <= {"subject", "In-Reply-To"}
        assert all(address.count("@") == 1 for address in unquote(decoded.path).split(","))
    assert mail["From"].addresses[0].display_name.startswith("(Athena)")
