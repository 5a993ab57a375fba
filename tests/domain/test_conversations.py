"""Which two messages are of one conversation."""

import pytest

from athenad.domain.mail import Heading
from athenad.text.features import conversation, extract
from athenad.text.parse import parse
from tests.support.tables import cases

ROOT, PROTON = "References: <root@a.example>", "References: <same@protonmail.internalid>"
PAIRS = {
    "an answer under a new subject": ("Subject: Lunch", "Subject: Dinner\nIn-Reply-To: <0@a.example>", True),
    "two answers": (f"Subject: Re: Lunch\n{ROOT}", f"Subject: Re: Dinner\n{ROOT}", True),
    "a tracker's comments": (f"Subject: Bug 7\n{ROOT}", f"Subject: Bug 7\n{ROOT}", True),
    "notices": (f"Subject: Your bill\n{PROTON}", f"Subject: Your bill\n{PROTON}", False),
    "issues that refer to one message": (f"Subject: May\n{ROOT}", f"Subject: June\n{ROOT}", False),
    "answers without a subject": ("Subject: Re:", "Subject: Re:", False),
}


@pytest.mark.parametrize(("first", "second", "is_one"), **cases(PAIRS))
def test_it_takes_two_signs(first, second, is_one):
    both = [parse(f"Message-ID: <{i}@a.example>\n{head}\n\nHello".encode()) for i, head in enumerate((first, second))]
    a, b = (conversation(Heading.of(mail, 0), extract(mail, 0).trails) for mail in both)
    assert a.is_also_that_of(b) == b.is_also_that_of(a) == is_one
