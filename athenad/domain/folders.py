"""Folders and what each is for.

A *path* has `/` between levels and no namespace prefix, whatever the server calls the folder.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from fnmatch import fnmatchcase
from typing import NamedTuple

INBOX = "INBOX"
ROOT = "Athena"
ACTIONS, INBOX_VIEW, FILED, SENT_VIEW = "Athena/Actions", "Athena/Inbox", "Athena/Filed", "Athena/Sent"
MISFILED, TOPICS, REORGANIZE = "Athena/Misfiled", "Athena/Topics", "Athena/Reorganize"
UNSURE_VIEW = "Athena/Inbox/Uncategorized"
ASIDE = "Athena/Removing "
UNSELECTABLE = frozenset({"\\noselect", "\\nonexistent"})  # attributes of a folder that cannot be opened
FIXED_VIEWS = (ROOT, ACTIONS, INBOX_VIEW, FILED, SENT_VIEW, MISFILED, TOPICS, REORGANIZE)


class Role(StrEnum):
    """The values are stored."""

    CLASS = "class"  # learned and proposed
    WATCHED = "watched"
    UNCATEGORIZED = "uncategorized"
    ARCHIVE = "archive"
    ALL_MAIL = "all mail"  # Gmail: every message is also here
    SENT = "sent"
    DRAFTS = "drafts"
    TRASH = "trash"
    JUNK = "junk"
    EXCLUDED = "excluded"
    VIRTUAL = "virtual"  # never opened: a search, a calendar, or only a parent of other folders
    ATHENA = "athena"


TIDYING = frozenset({Role.TRASH, Role.JUNK, Role.ARCHIVE, Role.ALL_MAIL})
# A folder can become one of these while a move to it waits: deleting is often a rename under Trash.
NEVER_A_TARGET = frozenset({Role.TRASH, Role.JUNK, Role.VIRTUAL, Role.ATHENA})
UNSORTED = frozenset({Role.WATCHED, Role.UNCATEGORIZED})
SORTABLE = UNSORTED | {Role.CLASS, Role.ARCHIVE, Role.ALL_MAIL}
# Only later arrivals are read here, to tell a deleted card or message from a lost one.
SKIMMED = frozenset({Role.TRASH, Role.JUNK, Role.EXCLUDED})

WHY_NOT_LEARNED = {
    Role.WATCHED: "new mail arrives here",
    Role.UNCATEGORIZED: "holds the uncertain mail",
    Role.ARCHIVE: "a catch-all archive",
    Role.ALL_MAIL: "holds every message",
    Role.SENT: "sent mail",
    Role.DRAFTS: "drafts",
    Role.TRASH: "deleted mail",
    Role.JUNK: "junk mail",
    Role.EXCLUDED: "listed in folders.exclude",
    Role.VIRTUAL: "holds no mail of its own",
    Role.ATHENA: "holds Athena's cards",
}


class Status(NamedTuple):
    """What the server says of a folder without opening it. Any change means: look inside."""

    uidvalidity: int = 0
    uidnext: int = 0
    messages: int = 0
    unseen: int = 0
    modseq: int = 0


@dataclass(frozen=True, slots=True)
class Folder:
    id: int
    path: str
    role: Role
    status: Status  # as of the last complete look inside
    uidvalidity: int
    first_arrival: int  # lower UIDs were there before athenad was
    started_at: float  # when the user started it; 0 if it already held mail at the first run


class Folders:
    """The account's folders, by id and by path."""

    def __init__(self, folders: Iterable[Folder]) -> None:
        self.by_id = {folder.id: folder for folder in folders}
        self.by_path = {folder.path: folder for folder in self.by_id.values()}

    def __iter__(self) -> Iterator[Folder]:
        return iter(self.by_id.values())

    def having(self, *roles: Role) -> list[Folder]:
        return [folder for folder in self if folder.role in roles]

    def find(self, typed: str) -> Folder | None:
        """The folder that a person means, whatever the case."""
        alike = (folder for folder in self if folder.path.casefold() == typed.casefold())
        return self.by_path.get(typed) or next(alike, None)


@dataclass(frozen=True)
class RoleRules:
    watch: Sequence[str] = (INBOX,)
    exclude: Sequence[str] = ()
    archives: Sequence[str] = ()
    uncategorized: str = "Uncategorized"
    folders_are_labels: bool = False


_SPECIAL_USE = {
    "\\trash": Role.TRASH,
    "\\junk": Role.JUNK,
    "\\sent": Role.SENT,
    "\\drafts": Role.DRAFTS,
    "\\archive": Role.ARCHIVE,
    **dict.fromkeys(("\\flagged", "\\important", "\\snoozed", "\\scheduled", "\\all"), Role.VIRTUAL),
}
_USUAL_NAMES = {
    Role.TRASH: "trash|bin|deleted|deleted items|deleted messages|papierkorb|gelöschte elemente|gelöschte objekte"
    "|gelöscht|corbeille|éléments supprimés|papelera|elementos eliminados|cestino|posta eliminata|lixeira|lixo"
    "|itens excluídos|itens eliminados|prullenbak|prullenmand|verwijderde items|papperskorg|papperskorgen"
    "|borttaget|papirkurv|slettet post|roskakori|kosz|elementy usunięte|koš|çöp kutusu|корзина|удаленные"
    "|удалённые|ゴミ箱|ごみ箱|削除済みアイテム|已删除|已删除邮件|垃圾桶|휴지통|지운 편지함",
    Role.JUNK: "junk|spam|junk e-mail|junk email|junk mail|bulk|bulk mail|junk-e-mail|spamverdacht|indésirables"
    "|courrier indésirable|pourriel|correo no deseado|posta indesiderata|indesiderata|lixo eletrônico"
    "|ongewenste e-mail|skräppost|uønsket post|roskaposti|wiadomości-śmieci|nevyžádaná pošta|gereksiz|спам"
    "|нежелательная почта|迷惑メール|垃圾邮件|垃圾郵件|스팸함|스팸편지함|정크 메일",
    Role.SENT: "sent|sent items|sent mail|sent-mail|sent messages|gesendet|gesendete elemente|gesendete objekte"
    "|envoyés|éléments envoyés|messages envoyés|enviados|elementos enviados|inviata|inviati|posta inviata"
    "|enviadas|itens enviados|verzonden|verzonden items|skickat|sendt|sendt post|lähetetyt|wysłane"
    "|elementy wysłane|odeslané|gönderilmiş öğeler|отправленные|送信済み|送信済みアイテム|已发送|已发送邮件"
    "|寄件備份|보낸편지함|보낸 편지함",
    Role.DRAFTS: "drafts|draft|entwürfe|brouillons|borradores|bozze|rascunhos|concepten|utkast|kladder"
    "|luonnokset|wersje robocze|kopie robocze|koncepty|taslaklar|черновики|下書き|草稿|草稿箱|임시보관함|임시 보관함",
    Role.ARCHIVE: "archive|archives|archived|all mail|archiv|archivo|archivados|archivio|arquivo|arquivo morto"
    "|archief|arkiv|arkisto|archiwum|arşiv|архив|アーカイブ|归档|存档|封存|보관함",
    Role.VIRTUAL: "outbox|unsent messages|postausgang|templates|snoozed|scheduled",
}
_ROLE_BY_NAME = {name: role for role, names in _USUAL_NAMES.items() for name in names.split("|")}
_EXCHANGE_EXTRAS = {"calendar", "contacts", "tasks", "journal", "notes", "sync issues", "conversation history"}
_PERIOD = re.compile(r"(19|20)\d\d([-/ _](\d\d?|q\d))?")


def is_under(path: str, parent: str) -> bool:
    return path == parent or path.startswith(parent + "/")


def is_ours_to_remove(path: str) -> bool:
    return path.startswith((ASIDE, f"{ACTIONS}/", f"{INBOX_VIEW}/", f"{TOPICS}/", f"{REORGANIZE}/"))


def parent(path: str) -> str:
    """Empty at the top level."""
    return path.rpartition("/")[0]


def leaf(path: str) -> str:
    return path.rpartition("/")[2]


def matches(path: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(path.casefold(), pattern.casefold().replace("[", "[[]")) for pattern in patterns)


def assign_roles(attributes: dict[str, Collection[str]], rules: RoleRules) -> dict[str, Role]:
    """The role of each path, from its lower-case LIST attributes, its name and its parents."""
    exchange = {"Calendar", "Contacts"} <= attributes.keys()

    def role(path: str) -> Role:
        parent, _, name = path.casefold().rpartition("/")
        inherited = role(path.rpartition("/")[0]) if parent else None
        own = attributes.get(path, ())
        if path == INBOX:
            return Role.WATCHED
        if is_under(path, ROOT):
            return Role.ATHENA
        if rules.folders_are_labels and "\\all" in own:
            return Role.ALL_MAIL
        if special := next((_SPECIAL_USE[a] for a in own if a in _SPECIAL_USE), None):
            return special
        if inherited in SKIMMED | {Role.SENT, Role.DRAFTS}:
            return inherited
        if exchange and path.casefold().partition("/")[0] in _EXCHANGE_EXTRAS:
            return Role.VIRTUAL
        if path.casefold() == rules.uncategorized.casefold():
            return Role.UNCATEGORIZED
        for patterns, listed in ((rules.exclude, Role.EXCLUDED), (rules.watch, Role.WATCHED)):
            if matches(path, patterns):
                return listed
        if matches(path, rules.archives) or (inherited is Role.ARCHIVE and _PERIOD.fullmatch(name)):
            return Role.ARCHIVE
        if parent in ("", "inbox", "[gmail]", "[google mail]"):  # Work/Archive is one of the user's subjects
            return _ROLE_BY_NAME.get(name, Role.CLASS)
        return Role.CLASS

    return {path: Role.VIRTUAL if UNSELECTABLE & set(own) else role(path) for path, own in attributes.items()}
