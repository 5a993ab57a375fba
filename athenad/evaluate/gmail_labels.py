"""Tells Gmail's own labels from the owner's, and gives the folders that IMAP would show for them."""

import logging
from collections import Counter, defaultdict
from collections.abc import Collection
from typing import NamedTuple

from athenad.domain.folders import INBOX
from athenad.domain.folders.special_names.table import (
    ENGLISH,
    NameKind,
    checked_languages,
    kinds_of,
    meanings,
    names_by_language,
    plain,
)
from athenad.domain.mail import FLAGGED, SEEN

log = logging.getLogger(__name__)

Labels = tuple[str, ...]  # of one message, in Takeout's order

_ALL_MAIL = "[Gmail]/All Mail"
# Mail here shows under no other label.
_HIDING = {
    NameKind.TRASH: "[Gmail]/Trash",
    NameKind.DELETED_ITEMS: "[Gmail]/Trash",  # in some languages Gmail has the same word
    NameKind.JUNK: "[Gmail]/Spam",
    NameKind.DRAFTS: "[Gmail]/Drafts",
    NameKind.CHATS: "[Gmail]/Chats",
}
_SHOWING = {NameKind.INBOX: INBOX, NameKind.SENT: "[Gmail]/Sent Mail"}
_PLACES = frozenset({*_HIDING, *_SHOWING, NameKind.ARCHIVED})  # every message has one of these
_GMAILS = _PLACES | {NameKind.STARRED, NameKind.IMPORTANT, NameKind.OPENED, NameKind.UNREAD, NameKind.KEYWORDS}
_TRANSLATED = _GMAILS - {NameKind.JUNK, NameKind.CHATS}  # many languages have Spam and Chat
_IMAP_KEYWORD = "IMAP_"
_ONLY_IN_THE_OWNERS = frozenset(",/")
_SHARE_ARCHIVED = 0.75  # of the mail that is in no place with a known name, at least


class Labelled(NamedTuple):
    paths: list[str]
    flags: int


def read_labels(messages: Counter[Labels]) -> dict[Labels, Labelled]:
    """`messages` are counted by their labels."""
    sizes = _sizes(messages)
    languages = _interface_languages(sizes)
    gmails = {label: kinds for label in sizes if (kinds := _kinds(label, languages))}
    if _may_lack_words(languages, named={kind for kinds in gmails.values() for kind in kinds}):
        guessed = _gmails_by_position(messages, gmails, knows_language=bool(languages))
        gmails |= {label: {NameKind.KEYWORDS} for label in guessed}
        if guessed:
            log.warning("These labels seem to be Gmail's own, and are left out: %s.", ", ".join(sorted(guessed)))
    return {labels: _labelled(labels, gmails) for labels in messages}


def _may_lack_words(languages: set[str], named: set[NameKind]) -> bool:
    return any(
        kind not in named and languages.isdisjoint(checked_languages(kind))
        for kind in (NameKind.ARCHIVED, NameKind.OPENED)
    )


def _sizes(messages: Counter[Labels]) -> Counter[str]:
    sizes: Counter[str] = Counter()
    for labels, number in messages.items():
        sizes.update(dict.fromkeys(labels, number))
    return sizes


def _interface_languages(sizes: Counter[str]) -> set[str]:
    """The one that explains most labels, or several if they tie. In any other, Wichtig is a label of the owner's."""
    votes: Counter[str] = Counter()
    for label, number in sizes.items():
        votes.update({meaning.language: number for meaning in meanings(label) if meaning.kind in _TRANSLATED})
    if not votes:  # a category says least, as the owner may have a label like it
        votes.update(language for label in sizes for language in _languages_as_a_category(label))
    return {language for language, number in votes.items() if number == max(votes.values())}


def _kinds(label: str, languages: Collection[str]) -> set[NameKind]:
    """Empty for a label of the owner's. Gmail reserves its English names in every language."""
    if label.startswith(_IMAP_KEYWORD) or _languages_as_a_category(label).intersection(languages):
        return {NameKind.KEYWORDS}
    kinds = {kind for language in (*languages, ENGLISH) for kind in kinds_of(label, language)}
    return kinds & _GMAILS


def _languages_as_a_category(label: str) -> set[str]:
    is_one_word = label.isalpha() and label.lower() != label.upper()  # a script without capitals may have no spaces
    if is_one_word or not _ONLY_IN_THE_OWNERS.isdisjoint(label):
        return set()
    spelled = plain(label)
    return {language for language, word in names_by_language(NameKind.CATEGORY) if word in spelled}


def _gmails_by_position(
    messages: Counter[Labels], known: dict[str, set[NameKind]], *, knows_language: bool
) -> set[str]:
    """For words that the table lacks. Takeout lists the message's place first, then its states, then the owner's."""
    sizes = _sizes(messages)
    not_last: Counter[str] = Counter()
    followers: defaultdict[str, set[str]] = defaultdict(set)
    not_places: set[str] = set()
    unplaced = 0
    for labels, number in messages.items():
        not_last.update(dict.fromkeys(labels[:-1], number))
        is_placed = any(_PLACES.intersection(known.get(label, ())) for label in labels)
        unplaced += 0 if is_placed else number
        not_places.update(labels if is_placed else labels[1:])
        for position, label in enumerate(labels):
            followers[label].update(later for later in labels[position + 1 :] if later not in known)

    def is_gmails(label: str) -> bool:
        is_early_or_common = not_last[label] > sizes[label] / 2 or sizes[label] > messages.total() / 2
        is_a_place = label not in not_places and (not knows_language or sizes[label] > _SHARE_ARCHIVED * unplaced)
        is_a_state = label in not_places and len(followers[label]) > 1
        return is_early_or_common and (is_a_place or is_a_state) and _ONLY_IN_THE_OWNERS.isdisjoint(label)

    unknown = sizes.keys() - known.keys()
    guessed = set(filter(is_gmails, unknown))
    return set() if guessed == unknown else guessed  # if none is left for the owner, the order is another


def _labelled(labels: Labels, gmails: dict[str, set[NameKind]]) -> Labelled:
    """Older exports have no label for what was read."""
    kinds = {kind for label in labels for kind in gmails.get(label, ())}
    flags = (FLAGGED if NameKind.STARRED in kinds else 0) | (0 if NameKind.UNREAD in kinds else SEEN)
    return Labelled(_paths(kinds, owners=[label for label in labels if label not in gmails]), flags)


def _paths(kinds: set[NameKind], owners: list[str]) -> list[str]:
    if hidden_in := [path for kind, path in _HIDING.items() if kind in kinds]:
        return hidden_in[:1]
    return [path for kind, path in _SHOWING.items() if kind in kinds] + owners or [_ALL_MAIL]
