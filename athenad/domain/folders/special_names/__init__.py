"""What the names that providers and mail clients give to special folders say of an account's folders.

These are not quirks of a server: a name means the same in an export, or after the mail has moved to another host.
"""

import re
from collections import defaultdict
from collections.abc import Collection

from athenad.domain.folders import Role, leaf, parent
from athenad.domain.folders.special_names.table import ENGLISH, Meaning, NameKind, languages_of, meanings, plain

GMAIL_PARENTS = frozenset({"[gmail]", "[googlemail]"})
# Under any other parent a special name is one of the owner's subjects, as in Work/Archive.
_PARENTS_OF_SPECIAL_FOLDERS = GMAIL_PARENTS | {"", "inbox", "[imap]"}

# Of a name with several meanings, the first here counts.
_ROLES = {
    NameKind.DELETED_ITEMS: Role.TRASH,
    NameKind.TRASH: Role.TRASH,
    NameKind.JUNK: Role.JUNK,
    NameKind.SENT: Role.SENT,
    NameKind.DRAFTS: Role.DRAFTS,
    NameKind.ARCHIVE: Role.ARCHIVE,
    NameKind.ALL_MAIL: Role.ARCHIVE,
    NameKind.OUTBOX: Role.VIRTUAL,
    NameKind.TEMPLATES: Role.VIRTUAL,
    NameKind.AUTOMATIC: Role.VIRTUAL,
}
_ROLES_IN_GMAIL = _ROLES | dict.fromkeys((NameKind.STARRED, NameKind.IMPORTANT, NameKind.CHATS), Role.VIRTUAL)
_COSTLY_TO_MISS = frozenset({Role.TRASH, Role.JUNK, Role.SENT})  # mail filed there is purged, or never seen

_GROUPWARE_BY_THEMSELVES = frozenset({NameKind.SYNC_ISSUES, NameKind.CONVERSATION_HISTORY})
_GROUPWARE = _GROUPWARE_BY_THEMSELVES | {
    NameKind.CALENDAR,
    NameKind.CONTACTS,
    NameKind.TASKS,
    NameKind.NOTES,
    NameKind.JOURNAL,
}

_OF_OTHER_PROGRAMS = frozenset({NameKind.SNOOZE, NameKind.QUARANTINE, NameKind.SERVICE})
_SERVICES_PREFIX = re.compile(r"@sane|\W*snoozed?[ _-]+(?!\d+$)", re.IGNORECASE)  # @SaneNextWeek, Snoozed until Friday
_SORTING_MARKS = " !#$*+-.=@[]_~"  # which people and programs put around a name, to list it first

# Apple's programs use these names on the server in every language.
_SIGNS_OF_APPLE = frozenset(map(plain, ("Deleted Messages", "Sent Messages")))
_APPLE_NOTES = plain("Notes")


def roles_by_name(paths: Collection[str]) -> dict[str, Role]:
    """The roles that names alone give to an account's folders. An ordinary folder is left out."""
    candidates = [path for path in paths if plain(parent(path)) in _PARENTS_OF_SPECIAL_FOLDERS]
    without_mail = _groupware_folders({_top_level(path) for path in paths}) | _apple_notes(candidates)
    return (
        {path: Role.OTHER_PROGRAM for path in paths if _is_another_programs(leaf(path))}
        | _mail_folders(candidates)
        | {path: Role.VIRTUAL for path in paths if _top_level(path) in without_mail}
    )


def inbox_among(names: Collection[str]) -> str | None:
    """Which of an export's top-level folders is the inbox. Unlike a server, a mail client may translate that name."""
    inboxes = [
        (name, meaning) for name in sorted(names) for meaning in meanings(name) if meaning.kind is NameKind.INBOX
    ]
    english = [name for name, meaning in inboxes if meaning.language == ENGLISH]
    spoken = _languages_spoken(names)
    translated = [name for name, meaning in inboxes if not meaning.is_ordinary or meaning.language in spoken]
    return next(iter(english + translated), None)


def _is_another_programs(name: str) -> bool:
    """An everyday word is enough, at any depth: mail that is filed there by mistake may never be seen."""
    possible = (*meanings(name), *meanings(name.strip(_SORTING_MARKS)))
    return bool(_SERVICES_PREFIX.match(name)) or any(meaning.kind in _OF_OTHER_PROGRAMS for meaning in possible)


def _mail_folders(paths: Collection[str]) -> dict[str, Role]:
    """An everyday word needs the company of its language, or to be all that could be the Trash, Junk or Sent."""
    certain = {path: role for path in paths if (role := _first_role(path, _certain_meanings(path)))}
    missing = _COSTLY_TO_MISS.difference(certain.values())
    spoken = _languages_spoken(certain)

    def is_likely(meaning: Meaning) -> bool:
        return meaning.language in spoken or _ROLES.get(meaning.kind) in missing

    likely = {path: _first_role(path, list(filter(is_likely, meanings(leaf(path))))) for path in paths}
    return {path: role for path, role in likely.items() if role} | certain


def _certain_meanings(path: str) -> list[Meaning]:
    return [meaning for meaning in meanings(leaf(path)) if _is_gmails(path) or not meaning.is_ordinary]


def _first_role(path: str, possible: Collection[Meaning]) -> Role | None:
    kinds = {meaning.kind for meaning in possible}
    roles = _ROLES_IN_GMAIL if _is_gmails(path) else _ROLES
    return next((role for kind, role in roles.items() if kind in kinds), None)


def _languages_spoken(paths: Collection[str]) -> set[str]:
    """An English name tells nothing: many languages have Spam."""
    translated = [path for path in paths if ENGLISH not in languages_of(leaf(path))]
    return {meaning.language for path in translated for meaning in _certain_meanings(path) if meaning.kind in _ROLES}


def _groupware_folders(names: Collection[str]) -> set[str]:
    """Those of the top-level names that hold placeholders instead of mail."""
    found = [(name, meaning) for name in names for meaning in meanings(name)]
    kinds_by_language = defaultdict(set)
    for _, meaning in found:
        if not meaning.is_ordinary:
            kinds_by_language[meaning.language].add(meaning.kind)
    languages = {language for language, kinds in kinds_by_language.items() if _is_groupware(kinds)}

    def holds_no_mail(meaning: Meaning) -> bool:
        if meaning.kind is NameKind.RSS_FEEDS:  # made by Outlook, whose language may not be the server's
            return bool(languages)
        return meaning.kind in _GROUPWARE and meaning.language in languages

    return {name for name, meaning in found if holds_no_mail(meaning)}


def _is_groupware(kinds: set[NameKind]) -> bool:
    """Outlook's trash alone is no sign, as Outlook also makes it on plain IMAP servers."""
    if kinds & _GROUPWARE_BY_THEMSELVES or kinds >= {NameKind.CALENDAR, NameKind.CONTACTS}:
        return True
    return NameKind.DELETED_ITEMS in kinds and (NameKind.CALENDAR in kinds or len(kinds & _GROUPWARE) > 1)


def _apple_notes(paths: Collection[str]) -> set[str]:
    is_used_with_apple = any(plain(leaf(path)) in _SIGNS_OF_APPLE for path in paths)
    return {path for path in paths if is_used_with_apple and plain(path) == _APPLE_NOTES}


def _is_gmails(path: str) -> bool:
    return plain(parent(path)) in GMAIL_PARENTS


def _top_level(path: str) -> str:
    return path.partition("/")[0]
