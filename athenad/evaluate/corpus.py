"""Filed mail to experiment on: a Maildir, a tree of mbox or .eml files, or the synced account."""

import mailbox
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from athenad.domain.errors import AthenaError, Unreadable
from athenad.domain.folders import INBOX, Role
from athenad.domain.mail import START_BYTES, Mail
from athenad.domain.roles import RoleRules, assign_roles
from athenad.imap.names import Naming
from athenad.text.features import Lesson, extract_all
from athenad.text.parse import parse

_THUNDERBIRD_DELETED = re.compile(rb"^X-Mozilla-Status: *[0-9a-f]{3}[89a-f]\s*$", re.I | re.M)


@dataclass
class Corpus:
    names: dict[int, str]
    lessons: list[Lesson]  # by date
    left_out: Counter[str] = field(default_factory=Counter)  # messages, by the reason

    def by_folder(self) -> dict[int, list[Lesson]]:
        folders: dict[int, list[Lesson]] = {}
        for lesson in self.lessons:
            folders.setdefault(lesson.folder, []).append(lesson)
        return folders


def from_path(root: Path) -> Corpus:
    return from_mail(read(root))


def from_mail(found: Iterable[tuple[str, Mail | None]]) -> Corpus:
    corpus, ids = Corpus({}, []), dict[str, int]()
    dated: list[tuple[int, int, Lesson]] = []
    remaining = iter(found)
    while part := list(islice(remaining, 1000)):
        usable = [(path, mail, mail.date) for path, mail in part if mail and mail.date and not mail.claims_to_be_card]
        for (path, mail, date), features in zip(usable, extract_all([one[1:] for one in usable]), strict=True):
            dated.append((date, mail.identity, Lesson(features, ids.setdefault(path, len(ids) + 1))))
        corpus.left_out["unreadable or without a date"] += len(part) - len(usable)
    roles = assign_roles(dict.fromkeys(ids, ()), RoleRules())
    corpus.names = {number: path for path, number in ids.items() if roles[path] is Role.CLASS}
    # Ties are broken by identity: the order on disk would give the folder away.
    corpus.lessons = [one for _, _, one in sorted(dated, key=lambda row: row[:2]) if one.folder in corpus.names]
    corpus.left_out += Counter({"in folders that are not learned": len(dated) - len(corpus.lessons)})  # drops the zeros
    return corpus


def read(root: Path) -> Iterator[tuple[str, Mail | None]]:
    for path, raw in raw_messages(root):
        try:
            yield path, parse(raw[:START_BYTES])
        except Unreadable:
            yield path, None


def raw_messages(root: Path) -> Iterator[tuple[str, bytes]]:
    """Every message under `root`, with its folder's path."""
    if not root.exists():
        raise AthenaError(f"{root} does not exist. Give a Maildir, or a folder of mbox or .eml files.")
    for file in sorted(root.rglob("*")) if root.is_dir() else [root]:
        if not file.is_file():
            continue
        levels = file.relative_to(root).parts or (file.name,)
        try:
            if file.parent.name in ("cur", "new") and (file.parent.parent / "cur").is_dir():
                if "T" not in file.name.partition(":2,")[2]:
                    yield _maildir_path(levels[:-2]), file.read_bytes()
            elif file.suffix.lower() == ".eml":
                yield _path(levels[:-1]), file.read_bytes().removeprefix(b"\xef\xbb\xbf")
            elif _is_mbox(file):
                with closing(mailbox.mbox(file, create=False)) as box:
                    kept = (
                        raw
                        for raw in map(box.get_bytes, box.iterkeys())
                        if not _THUNDERBIRD_DELETED.search(raw, 0, 500)
                    )
                    yield from ((_path(levels[:-1] if file.name == "mbox" else levels), raw) for raw in kept)
        except OSError as error:
            raise AthenaError(f"Cannot read {file}: {error.strerror}.") from None


def _is_mbox(file: Path) -> bool:
    with file.open("rb") as content:
        return content.read(5) == b"From "


def _path(levels: Iterable[str]) -> str:
    path = "/".join(re.sub(r"\.(sbd|mbox|mbx)$", "", level) for level in levels)
    return Naming().path(path.encode(errors="replace")) or INBOX


def _maildir_path(levels: tuple[str, ...]) -> str:
    if levels and levels[-1].startswith("."):  # Maildir++
        return _path(levels[-1][1:].removeprefix("INBOX.").split("."))
    return _path(levels)
