"""Public mail, as it would reach an owner."""

import email
import re
from collections import Counter, defaultdict
from itertools import groupby
from typing import NamedTuple

from athenad.evaluate.files import raw_messages
from athenad.text.parse import parse
from tests.support.sorting import do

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
        if mail.date and header["Message-ID"] and (mail.sender.list_id or not by_list):
            path = mail.sender.list_id.partition(".")[0] if by_list else folder
            name, answers = header["Message-ID"], str(header["In-Reply-To"] or "")
            found[name] = Post(path, content, name, mail.sender.address, mail.date, answers)
    return sorted(found.values(), key=lambda post: post.date)


def by_day(mail):
    return [list(own) for _, own in groupby(mail, key=lambda post: post.date // DAY)]


def put(owner, mail, path=None, **options):
    """Each in its own folder, or all in one."""
    for folder in [path] if path else {post.folder for post in mail}:
        owner.put(folder, [post.raw for post in mail if path or post.folder == folder], **options)


class Proposed(NamedTuple):
    by_folder: dict
    folders: int
    share: float  # of the list mail, filed
    purity: float
    people_in_lists: int
    people_in_topics: float
    people_in_people: float


def list_or_feed(post):
    """By its headers: the list that it came through; else the domain of a sender of bulk mail; else nothing."""
    header = email.message_from_bytes(post.raw)
    for name in ("List-Id", "Mailing-List", "X-Mailing-List"):
        if address := re.search(r"<[^<>]+>|\S+@[\w.]+", str(header[name] or "")):
            return address[0].lower()
    is_bulk = header["List-Unsubscribe"] or header["Precedence"] or re.search("feed|newsletter", post.sender)
    return post.sender.partition("@")[2] if is_bulk else None


def propose_and_file(owner, athena, mail, people=()):
    """Purity is the share of the filed `mail` with its folder's commonest list or feed: a group counts against it."""
    athena.configure(layout="compact")
    athena.run()
    do(owner, athena, "propose", "INBOX")
    do(owner, athena, "file-rest", "INBOX")
    where, origins = owner.mail(), defaultdict(Counter)
    for post in mail:
        origins[where[post.id][0]][list_or_feed(post)] += 1
    origins.pop("INBOX", None)
    filed = sum(own.total() for own in origins.values())
    of_lists = {folder for folder, own in origins.items() if own.total() >= 10 and folder != "People"}
    peoples = Counter(where[post.id][0] for post in people)
    sizes = Counter(folders[0] for folders in where.values())
    return Proposed(
        by_folder=dict(sizes.most_common()),
        folders=len(sizes.keys() - {"INBOX"}),
        share=filed / len(mail),
        purity=sum(max(own.values()) for own in origins.values()) / filed,
        people_in_lists=sum(peoples[folder] for folder in of_lists),
        people_in_topics=sum(size for folder, size in peoples.items() if folder not in {"INBOX", "People", *of_lists})
        / max(1, len(people)),
        people_in_people=peoples["People"] / max(1, len(people)),
    )
