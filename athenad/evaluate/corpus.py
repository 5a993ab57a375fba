"""Filed mail to experiment on: an export, or the synced account."""

import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import islice
from operator import or_
from pathlib import Path
from typing import NamedTuple

from athenad.domain.folders import ARCHIVES, SORTABLE, UNSORTED, Role
from athenad.domain.folders.roles import Observed
from athenad.domain.mail import MAX_BYTES, Heading, Mail
from athenad.domain.rules.named_folders import AFTER_READING
from athenad.domain.sender import Author
from athenad.domain.shared_notes import OWN_ADDRESSES
from athenad.evaluate.files import open_export, roles_on_disk
from athenad.evaluate.mailbox_files import Exported
from athenad.store.read_only import ReadOnlyStore
from athenad.text import authorship
from athenad.text.authorship import Authored, Identities
from athenad.text.features import Features, Lesson, extract_all
from athenad.text.kinds import READ_AT_ONCE
from athenad.text.parse import parse_all

PARSED_AT_ONCE = 1000  # only their features are kept, which bounds memory
_WRITTEN = (Role.SENT, Role.OWN_MAIL)
_UNFILED = UNSORTED | ARCHIVES


class Message(NamedTuple):
    heading: Heading
    features: Features
    flags: int  # as the owner has left them


@dataclass
class Corpus:
    """All by date."""

    names: dict[int, str]
    lessons: list[Lesson]
    filed: list[Message]  # one for each lesson
    sent: list[Message] = field(default_factory=list)
    unfiled: list[Message] = field(default_factory=list)  # in the inbox or an archive
    own_addresses: frozenset[str] = frozenset()
    after_reading: list[str] = field(default_factory=list)  # the paths of the folders that a card has set so
    left_out: Counter[str] = field(default_factory=Counter)  # messages, by the reason

    def by_folder(self) -> dict[int, list[Lesson]]:
        folders: dict[int, list[Lesson]] = {}
        for lesson in self.lessons:
            folders.setdefault(lesson.folder, []).append(lesson)
        return folders


class _Parsed(NamedTuple):
    path: str
    mail: Mail | None  # None if it cannot be parsed
    flags: int = 0


class _Found(NamedTuple):
    path: str
    message: Message


def from_path(root: Path) -> Corpus:
    export = open_export(root)
    return _corpus(_parsed(export.messages()), export.folders)


def from_mail(found: Iterable[tuple[str, Mail | None]]) -> Corpus:
    return _corpus((_Parsed(path, mail) for path, mail in found), folders=())


def from_store(store: ReadOnlyStore, *, for_tidy: bool) -> Corpus:
    folders = store.folders.all()

    def messages(ids: Sequence[int]) -> list[Message]:
        headings, places = store.messages.headings(ids), store.places.of(ids)
        features = store.messages.features(ids, spelled=for_tidy)
        return [Message(headings[m], features[m], reduce(or_, (p.flags for p in places[m]), 0)) for m in ids]

    def mail_in(roles: Iterable[Role]) -> list[Message]:
        return messages([place.message for place in reversed(store.places.mail_in(folders.having(*roles)))])

    names = {folder.id: folder.path for folder in folders.having(Role.CLASS)}
    filings = [filing for filing in store.lessons.newest() if filing.folder in names]
    filed = messages([filing.message for filing in filings])
    lessons = [Lesson(message.features, filing.folder) for message, filing in zip(filed, filings, strict=True)]
    corpus = Corpus(names, lessons, filed, own_addresses=store.notes.get(OWN_ADDRESSES) or frozenset())
    corpus.after_reading = [folder.path for number in store.notes.all(AFTER_READING) if (folder := folders.get(number))]
    return replace(corpus, sent=mail_in(_WRITTEN), unfiled=mail_in(_UNFILED)) if for_tidy else corpus


def read(root: Path) -> Iterator[tuple[str, Mail | None]]:
    """The mail that could be sorted, so not Trash, Sent and the like, unless there is no other folder."""
    export = open_export(root)
    sortable = {path for path, role in roles_on_disk(export.folders).items() if role in SORTABLE} or export.folders
    return ((one.path, one.mail) for one in _parsed((path, raw) for path, raw in export.messages() if path in sortable))


def _parsed(messages: Iterable[tuple[str, Exported]]) -> Iterator[_Parsed]:
    left = iter(messages)
    while part := [(path, content[:MAX_BYTES], flags) for path, (content, flags) in islice(left, READ_AT_ONCE)]:
        for (path, _, flags), mail in zip(part, parse_all(content for _, content, _ in part), strict=True):
            yield _Parsed(path, mail, flags) if isinstance(mail, Mail) else _Parsed(path, None)


def _corpus(parsed: Iterator[_Parsed], folders: Collection[str]) -> Corpus:
    """`folders` may name some without usable mail, which can tell what the others are for."""
    found: list[_Found] = []
    messages_found = 0
    while part := list(islice(parsed, PARSED_AT_ONCE)):
        found += _usable(part)
        messages_found += len(part)

    met = dict.fromkeys(one.path for one in found)  # folders are numbered as they are met
    paths = {*met, *folders}
    owner, own_mail = _authorship(found, roles_on_disk(paths))
    roles = roles_on_disk(paths, Observed(own_mail=own_mail))
    ids = {path: folder for folder, path in enumerate(met, start=1) if roles[path] is Role.CLASS}
    # Ties are broken by a hash, as the order on disk would give the folder away.
    found.sort(key=lambda one: (one.message.features.date, one.message.heading.identity))
    filed = [one for one in found if one.path in ids]
    left_out = {
        "unreadable or without a date": messages_found - len(found),
        "in folders that are not learned": len(found) - len(filed),
    }
    filed_somewhere = {one.message.heading.identity for one in filed}
    return Corpus(
        names={folder: path for path, folder in ids.items()},
        lessons=[Lesson(one.message.features, ids[one.path]) for one in filed],
        filed=[one.message for one in filed],
        sent=[one.message for one in found if roles[one.path] in _WRITTEN],
        unfiled=[m for path, m in found if roles[path] in _UNFILED and m.heading.identity not in filed_somewhere],
        own_addresses=owner.addresses,
        left_out=Counter({reason: messages for reason, messages in left_out.items() if messages}),
    )


def _usable(parsed: list[_Parsed]) -> Iterator[_Found]:
    usable = [
        (one, mail, mail.date) for one in parsed if (mail := one.mail) and mail.date and not mail.claims_to_be_card
    ]
    extracted = extract_all([(mail, date) for _, mail, date in usable])
    for (one, mail, date), features in zip(usable, extracted, strict=True):
        yield _Found(sys.intern(one.path), Message(Heading.of(mail, date), features, one.flags))


def _authorship(found: list[_Found], roles: dict[str, Role]) -> tuple[Identities, frozenset[str]]:
    """Who the owner is, and the folders that hold nearly nothing but what they wrote, judged as on a server."""
    letters: defaultdict[str, list[Authored]] = defaultdict(list)
    for path, (heading, features, _) in sorted(found, key=lambda one: -one.message.features.date):
        letters[path].append(Authored(Author(heading.sender.address, heading.sender.name), features))

    def samples(*wanted: Role) -> list[list[Authored]]:
        return [letters[path][: authorship.LETTERS_A_FOLDER] for path in letters if roles[path] in wanted]

    owner = authorship.identify(None, sent=samples(Role.SENT), others=samples(*authorship.RECEIVING))
    newest = {path: [one.author for one in letters[path][: authorship.AUTHORS_A_FOLDER]] for path in letters}
    return owner, frozenset(path for path in letters if owner.wrote_nearly_all(newest[path]))
