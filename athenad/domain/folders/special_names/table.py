"""Looks names up in names.toml."""

import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from enum import StrEnum, auto
from functools import cache
from importlib.resources import files
from typing import NamedTuple

ENGLISH = "en"

_ALIKE = str.maketrans(
    {
        **dict.fromkeys("’‘`ʻʼ׳", "'"),
        "ı": "i",  # Turkish has two of them, and their capitals do not fold back
        "\N{COMBINING DOT ABOVE}": "",
        "ş": "ș",  # Romanian is typed with either
        "ţ": "ț",
        "ё": "е",
        "ي": "ی",  # Persian on an Arabic keyboard
        "ك": "ک",
        **{"ൺ": "ണ്", "ൻ": "ന്", "ർ": "ര്", "ൽ": "ല്", "ൾ": "ള്"},  # Malayalam since Unicode 5.1, and before
    }
)
_IGNORED = frozenset({"Zs", "Pd", "Cf"})  # Unicode's categories of spaces, hyphens, and invisible marks


class NameKind(StrEnum):
    INBOX = auto()
    DELETED_ITEMS = auto()  # Outlook's own name for the trash
    TRASH = auto()
    JUNK = auto()
    SENT = auto()
    DRAFTS = auto()
    ARCHIVE = auto()
    OUTBOX = auto()
    TEMPLATES = auto()
    AUTOMATIC = auto()  # filled and emptied by a program, and not with mail that was received
    # These count at any depth
    SNOOZE = auto()  # mail is parked there, and comes back: Snoozed, Later, Waiting
    QUARANTINE = auto()  # mail there is taken for spam, or purged
    SERVICE = auto()  # a program's own tree
    # Exchange
    CALENDAR = auto()
    CONTACTS = auto()
    TASKS = auto()
    NOTES = auto()
    JOURNAL = auto()
    SYNC_ISSUES = auto()
    CONVERSATION_HISTORY = auto()
    RSS_FEEDS = auto()
    # Gmail
    ALL_MAIL = auto()
    STARRED = auto()
    IMPORTANT = auto()
    CHATS = auto()
    # Labels that only Google Takeout shows
    ARCHIVED = auto()
    OPENED = auto()
    UNREAD = auto()
    CATEGORY = auto()  # the word that the names of all categories have in common
    KEYWORDS = auto()  # any other


class Meaning(NamedTuple):
    language: str
    kind: NameKind
    is_ordinary: bool  # the name is also an everyday word
    is_checked: bool  # it was seen in a product


def meanings(name: str) -> list[Meaning]:
    return _meanings_by_name().get(plain(name), [])


def languages_of(name: str) -> set[str]:
    return {meaning.language for meaning in meanings(name)}


def kinds_of(name: str, language: str) -> set[NameKind]:
    return {meaning.kind for meaning in meanings(name) if meaning.language == language}


@cache
def checked_languages(kind: NameKind) -> set[str]:
    """Those whose name for it was seen in a product."""
    every = (meaning for found in _meanings_by_name().values() for meaning in found)
    return {meaning.language for meaning in every if meaning.kind is kind and meaning.is_checked}


@cache
def names_by_language(kind: NameKind) -> list[tuple[str, str]]:
    """Languages, and plain names."""
    return [(one.language, name) for name, found in _meanings_by_name().items() for one in found if one.kind is kind]


@cache
def _meanings_by_name() -> Mapping[str, list[Meaning]]:
    found = defaultdict(list)
    for language, checked in tomllib.loads(files(__package__).joinpath("names.toml").read_text("utf-8")).items():
        ordinary = set(map(plain, checked.pop("ordinary", [])))
        unchecked = checked.pop("unchecked", {})
        for table in (checked, unchecked):
            for kind, names in table.items():
                for name in map(plain, names):
                    found[name].append(Meaning(language, NameKind(kind), name in ordinary, is_checked=table is checked))
    return found


def plain(name: str) -> str:
    """Makes the different spellings of one name equal. Accents stay, as they tell words apart."""
    folded = unicodedata.normalize("NFKC", name).casefold().translate(_ALIKE)
    return "".join(letter for letter in folded if unicodedata.category(letter) not in _IGNORED)
