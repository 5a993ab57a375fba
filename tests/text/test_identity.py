"""What a server may do to a message leaves its identity alone, and what makes another message does not."""

import pytest

from athenad.domain.mail import START_BYTES
from athenad.text.identity import identity
from tests.support.tables import cases

HEADER = b"""From: a@x.example
To: b@x.example,
 c@x.example
Subject: Hello
Date: 1 Jan 2020 0:00 +0000
Message-ID: <1@x>
"""
BODIES = {"short": b"One line.\n", "longer than is fetched": b"".join(b"  line %d\n\n" % i for i in range(9000))}

SAME = {
    "other line ends": lambda raw: raw.replace(b"\n", b"\r\n"),
    "headers added before": lambda raw: b"Received: by mx.example\n\t(with a fold)\n" * 400 + raw,
    "headers added after": lambda raw: raw.replace(b"<1@x>\n", b"<1@x>\nStatus: RO\nX-Keywords: athena-x\n"),
    "an added header that quotes one": lambda raw: (
        b"X-Report: was\n Subject: Other\nX-Original-To: z@x.example\n" + raw
    ),
    "an mbox separator": lambda raw: b"From a@x.example Wed Jan  1 00:00:00 2020\n" + raw,
    "folded another way": lambda raw: raw.replace(b",\n c@", b", c@").replace(b"Subject: ", b"Subject:\n\t"),
    "names in another case": lambda raw: raw.replace(b"Message-ID", b"Message-Id"),
    "headers in another order": lambda raw: b"Subject: Hello\n" + raw.replace(b"Subject: Hello\n", b""),
    "a blank line at the end": lambda raw: raw + b"\n",
}
OTHER = {
    "Message-ID": (b"<1@x>", b"<2@x>"),
    "date": (b"0:00 ", b"0:01 "),
    "sender": (b"a@x", b"z@x"),
    "a folded recipient": (b"c@x", b"z@x"),
    "subject": (b"Hello", b"Hallo"),
    "through a list": (b"Subject:", b"List-Id: <l.x>\nSubject:"),
    "text after a long preamble": (b"The end", b"The other end"),
}


@pytest.mark.parametrize("body", **cases(BODIES))
@pytest.mark.parametrize("change", **cases(SAME))
def test_it_survives(body, change):
    raw = HEADER + b"\n" + body
    assert change(raw) != raw
    assert identity(change(raw)[:START_BYTES]) == identity(raw[:START_BYTES])


@pytest.mark.parametrize("old, new", **cases(OTHER))
def test_it_tells_apart(old, new):
    raw = HEADER + b"\n" + b"<style>p {}</style>\n" * 300 + b"The end\n"
    assert identity(raw.replace(old, new)) != identity(raw)


def test_it_never_changes():
    """Stores hold it. If this fails, every message in them has become a stranger."""
    assert identity(HEADER + b"\nOne line.\n") == 628662260321098460
