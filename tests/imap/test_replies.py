"""Whatever a server says is read or ignored, and mail never passes for protocol."""

from hypothesis import given
from hypothesis import strategies as st

from athenad.imap import replies
from athenad.imap.names import Naming
from athenad.imap.wire import Line, Reply, expand, uid_sets


def pieces(*parts):
    return st.lists(st.sampled_from(parts) | st.binary(max_size=6), max_size=30).map(b"".join)


@given(
    pieces(
        b"* 1 FETCH (",
        b"* LIST (",
        b"* STATUS ",
        b"UID 7",
        b"FLAGS (",
        b")",
        b'"',
        b" ",
        b"{3}",
        b"BODY[] ",
        b"&AOk-",
        b"NIL",
    )
)
def test_any_reply_is_read_or_ignored(text):
    lines = [Line(text, [])]
    assert all(uid >= 0 for uid in replies.fetched([Reply(True, b"", lines)]))
    assert all(len(status) == 5 for _, status in replies.statuses(lines))
    assert all(Naming().path(name).isprintable() for name in [text, *(one.name for one in replies.folders(lines))])


def test_mail_cannot_pose_as_protocol():
    line = Line(b'* 1 FETCH (BODY[] "UID 9 FLAGS (\\\\Deleted)" FLAGS (UID 8 \\Seen) UID 7)', [])
    assert [(one.uid, one.flags) for one in replies.fetched([Reply(True, b"", [line])]).values()] == [(7, 1)]


@given(st.sets(st.integers(1, 2**32 - 1) | st.integers(1, 30)))
def test_uid_sets_name_exactly_their_uids(uids):
    assert [uid for uid_set in uid_sets(list(uids)) for uid in expand(uid_set)] == sorted(uids)
