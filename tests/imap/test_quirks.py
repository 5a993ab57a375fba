"""A provider is known by what it says at login."""

import pytest

from athenad.imap import quirks
from athenad.imap.names import Listed
from athenad.imap.sending import Pipelining, in_groups


def listed(attribute, *names):
    return [Listed(name, b"/", frozenset({attribute})) for name in names]


@pytest.mark.parametrize(
    ("capabilities", "folders", "name", "expected"),
    [
        ({"MOVE"}, [], "", quirks.STANDARD),
        ({"X-GM-EXT-1"}, [], "", quirks.GMAIL),
        (set(), listed("\\noselect", b"Folders", b"Labels"), "", quirks.PROTON_BRIDGE),
        (set(), listed("\\haschildren", b"Folders", b"Labels"), "", quirks.STANDARD),
        (set(), listed("\\noselect", b"[Gmail]"), "", quirks.STANDARD),
        ({"MESSAGELIMIT=1000"}, [], "", quirks.Quirks(shows_only_newest=True)),
        (set(), [], "Dovecot", quirks.Quirks(pipelining=Pipelining.ANY)),
        (set(), [], "Cyrus IMAPD", quirks.Quirks(pipelining=Pipelining.ANY)),
        (set(), [], "mox", quirks.STANDARD),
        ({"MESSAGELIMIT=1000000"}, [], "Stalwart", quirks.STALWART),
        (set(), [], "Stalwart IMAP", quirks.STALWART),
    ],
)
def test_the_choice(capabilities, folders, name, expected):
    assert quirks.choose(capabilities, folders, name) == expected


def test_a_change_of_state_goes_alone_and_the_rest_together():
    commands = [b"UNSELECT", b"STATUS a", b"STATUS b", b"EXAMINE a", b"UID FETCH 1", b"UID FETCH 2", b"EXAMINE b"]
    commands += [b"UID STORE 1", b"UID EXPUNGE 1", b"CREATE c", b"SUBSCRIBE c", b"APPEND c", b"APPEND c"]
    assert [len(group) for group in in_groups(commands, Pipelining.INDEPENDENT)] == [1, 2, 1, 2, 1, 1, 1, 1, 1, 2]
