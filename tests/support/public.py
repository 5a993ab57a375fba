"""Public mail, as it would reach an owner."""

import email
import re
from itertools import groupby
from typing import NamedTuple

from athenad.evaluate.files import raw_messages
from athenad.text.parse import parse

DAY = 86400


class Post(NamedTuple):
    folder: str
    raw: bytes
    id: str
    sender: str
    date: int
    answers: str  # its In-Reply-To


def posts(root, *, by_list=False):
    """By date. With `by_list`, only mail from lists, in a folder for each."""
    found = {}
    for folder, raw in raw_messages(root):
        content = re.sub(rb"\r?\n", b"\r\n", re.sub(rb"\AFrom .*\n", b"", raw))
        mail, header = parse(content), email.message_from_bytes(content)
        if mail.date and header["Message-ID"] and (mail.list_id or not by_list):
            path = mail.list_id.partition(".")[0] if by_list else folder
            name, answers = header["Message-ID"], str(header["In-Reply-To"] or "")
            found[name] = Post(path, content, name, mail.sender, mail.date, answers)
    return sorted(found.values(), key=lambda post: post.date)


def by_day(mail):
    return [list(own) for _, own in groupby(mail, key=lambda post: post.date // DAY)]


def put(owner, mail, path=None, **options):
    """Each in its own folder, or all in one."""
    for folder in [path] if path else {post.folder for post in mail}:
        owner.put(folder, [post.raw for post in mail if path or post.folder == folder], **options)
