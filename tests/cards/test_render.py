"""A stranger's text stays text in a card."""

import email
import email.policy

from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from athenad.cards.render import Original, render
from athenad.domain.cards import Card, Hint, Section
from athenad.domain.mail import Heading
from athenad.text.parse import one_line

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
            ", <a@b>",
            "\u202e",
        ]
    )
    | st.text(max_size=8),
    max_size=6,
).map("".join)


@given(HOSTILE, HOSTILE)
def test_a_strangers_text_stays_text_in_a_card(text, name):
    heading = Heading(1, 1, one_line(text), 0, "a@b", one_line(name), one_line(text), "")
    wording = {"title": text, "sections": [Section(name, [text])], "hints": [Hint(name, text)], "tips": [text]}
    card = Card(kind="inbox", key="k", home="Athena", subject="Work?", message=1, folder="Work", **wording)
    mail = email.message_from_bytes(render(card, "token", Original(heading, text), 0), policy=email.policy.default)
    assert mail["X-Athena-Action"] is None
    assert [address.addr_spec for address in mail["From"].addresses] == ["card@athena.invalid"]
    assert str(mail["Subject"]) == f"Work? {heading.subject or '(no subject)'}"
    assert not LexborHTMLParser(mail.get_body(("html",)).get_content()).css("script, img, a")
