"""Tells Gmail's own labels from the owner's, and gives the folders that IMAP would show for them."""

from collections import Counter, defaultdict
from collections.abc import Collection
from typing import NamedTuple

from athenad.domain.folders import INBOX
from athenad.domain.folders.special_names.table import ENGLISH, NameKind, kinds_of, meanings, plain, plain_names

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


class Labelled(NamedTuple):
    paths: list[str]
    is_starred: bool


def read_labels(messages: Counter[Labels]) -> dict[Labels, Labelled]:
    """`messages` are counted by their labels."""
    sizes = _sizes(messages)
    languages = _interface_languages(sizes)
    gmails = {label: kinds for label in sizes if (kinds := _kinds(label, languages))}
    named = {kind for kinds in gmails.values() for kind in kinds}
    if ENGLISH not in languages and not named >= {NameKind.ARCHIVED, NameKind.OPENED}:
        gmails |= {label: {NameKind.KEYWORDS} for label in _gmails_by_position(messages, gmails)}
    starred = {label for label, kinds in gmails.items() if NameKind.STARRED in kinds}
    return {labels: Labelled(_paths(labels, gmails), not starred.isdisjoint(labels)) for labels in messages}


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
    return {language for language, number in votes.items() if number == max(votes.values())}


def _kinds(label: str, languages: Collection[str]) -> set[NameKind]:
    """Empty for a label of the owner's. Gmail reserves its English names in every language."""
    if label.startswith(_IMAP_KEYWORD) or _is_category(label, languages):
        return {NameKind.KEYWORDS}
    kinds = {kind for language in (*languages, ENGLISH) for kind in kinds_of(label, language)}
    return kinds & _GMAILS


def _is_category(label: str, languages: Collection[str]) -> bool:
    words = [word for language in languages for word in plain_names(NameKind.CATEGORY, language)]
    return "/" not in label and any(word in plain(label) for word in words)


def _gmails_by_position(messages: Counter[Labels], known: dict[str, set[NameKind]]) -> set[str]:
    """For words that the table lacks. Takeout lists the message's place first, then its states, then the owner's."""
    sizes = _sizes(messages)
    not_last: Counter[str] = Counter()
    followers: defaultdict[str, set[str]] = defaultdict(set)
    not_places: set[str] = set()
    for labels, number in messages.items():
        not_last.update(dict.fromkeys(labels[:-1], number))
        is_placed = any(_PLACES.intersection(known.get(label, ())) for label in labels)
        not_places.update(labels if is_placed else labels[1:])
        for position, label in enumerate(labels):
            followers[label].update(later for later in labels[position + 1 :] if later not in known)

    def is_gmails(label: str) -> bool:
        is_early_or_common = not_last[label] > sizes[label] / 2 or sizes[label] > messages.total() / 2
        return is_early_or_common and (label not in not_places or len(followers[label]) > 1)

    unknown = sizes.keys() - known.keys()
    guessed = set(filter(is_gmails, unknown))
    return set() if guessed == unknown else guessed  # if none is left for the owner, the order is another


def _paths(labels: Labels, gmails: dict[str, set[NameKind]]) -> list[str]:
    kinds = {kind for label in labels for kind in gmails.get(label, ())}
    if hidden_in := [path for kind, path in _HIDING.items() if kind in kinds]:
        return hidden_in[:1]
    owners = [label for label in labels if label not in gmails]
    return [path for kind, path in _SHOWING.items() if kind in kinds] + owners or [_ALL_MAIL]
