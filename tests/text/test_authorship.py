"""Who the owner is, from the login, from Sent, or from whom the mail is addressed to."""

import pytest

from athenad.domain.sender import Author
from athenad.text.authorship import Authored, identify
from athenad.text.features import extract
from athenad.text.parse import parse
from tests.support.tables import cases

ME, FRIEND, NEWS = "Me <me@example.org>", "friend@example.net", "news@example.com"


def letters(sender, to, count=10, header="To"):
    mail = parse(f"From: {sender}\r\n{header}: {to}\r\nSubject: Hello\r\n\r\nText".encode())
    return [Authored(Author(mail.sender.address, mail.sender.name), extract(mail, 0))] * count


ON_LISTS = letters(FRIEND, "list@example.com")
DELIVERED = [letters(sender, "me@example.org", header="Delivered-To") for sender in (FRIEND, NEWS)]
# the login, Sent, the other folders, the folder in question, and whether it is the owner's own mail
FOLDERS = {
    "by the login": ("Me@example.org", [], [ON_LISTS], letters(ME, FRIEND), True),
    "by Sent": ("u1", [letters(ME, FRIEND)], [ON_LISTS], letters(ME, FRIEND), True),
    "a friend's mail lies in Sent": ("u1", [letters(FRIEND, ME)], [letters(NEWS, ME)], letters(FRIEND, ME), False),
    "by To": ("u1", [], [letters(FRIEND, ME), letters(NEWS, ME)], letters(ME, NEWS), True),
    "by Delivered-To": ("u1", [], DELIVERED, letters(ME, NEWS), True),
    "an alias, by its name": (
        "me@example.org",
        [],
        [],
        letters(ME, FRIEND) + letters("Me <i@example.net>", NEWS),
        True,
    ),
    "with a reply in it": ("me@example.org", [], [], letters(ME, FRIEND) + letters(FRIEND, ME, 1), True),
    "a conversation": ("me@example.org", [], [], letters(ME, FRIEND) + letters(FRIEND, ME, 2), False),
    "too few to tell": ("me@example.org", [], [], letters(ME, FRIEND, 2), False),
    "the one who is written to most": ("u1", [], [letters(ME, FRIEND), letters(NEWS, ME)], letters(FRIEND, ME), False),
    "a newsletter addressed to itself": ("u1", [], [letters(FRIEND, ME)], letters(NEWS, NEWS), False),
}


@pytest.mark.parametrize("login, sent, others, folder, is_own", **cases(FOLDERS))
def test_a_folder(login, sent, others, folder, is_own):
    owner = identify(login, sent=sent, others=[*others, folder])
    assert owner.wrote_nearly_all([letter.author for letter in folder]) is is_own
