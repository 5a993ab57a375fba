"""Whether a message is like the mail that its sender has sent before, and what the owner did with that.

It compares only which words they have, so it needs no language.
"""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from athenad.domain.kinds import BROADCASTS, MailKind
from athenad.domain.mail import ANSWERED, DAY, FLAGGED, SEEN, Heading
from athenad.domain.moves.habits import NEARLY_ALL, is_busy, is_seldom_read
from athenad.domain.moves.timing import Precedent
from athenad.text.features import Features
from athenad.text.words import words

REMEMBERED = 60  # of a sender's messages, the newest
TIME_TO_READ = 2 * DAY  # until then, that a message is unread in the inbox says nothing
FEW, SEVERAL, MANY = 2, 5, 10  # messages
MOST = 0.75

BOILERPLATE = 0.8  # a word in this share of a sender's mail makes no two messages alike
ALIKE = 0.5  # a cosine
SHARED_ANYWAY = 2  # words that two messages are taken to share, so that two that differ only in a name are alike
# Two essays share few words, but what is urgent is short.
LONG, ALIKE_IF_LONG = 100, 0.15
# What is filled into a template may be this many times as long as usual, if the template is that much longer again.
ROOM_FOR_ITEMS = 2

_WITH_ITEMS = (MailKind.PURCHASE, MailKind.TRAVEL)  # whose goods and places differ each time
_MADE_BY_A_PROGRAM = re.compile(rb"\d|[a-z]{20}")  # amounts, order numbers, and the pieces of links


class Earlier(NamedTuple):
    heading: Heading
    features: Features  # with its spellings
    flags: int
    is_in_the_inbox: bool

    @property
    def was_dealt_with(self) -> bool:
        return bool(self.flags & SEEN) or not self.is_in_the_inbox


class History:
    """Of one sender or list: its newest mail, which may include the messages that it is asked about."""

    def __init__(self, mail: Sequence[Earlier], now: float) -> None:
        self._dates = [one.heading.date for one in mail]
        self._mail = [one for one in mail if one.was_dealt_with or one.heading.date <= now - TIME_TO_READ]
        self.has_kinds = all(one.heading.nature for one in mail)

    def of_a_post(self) -> Precedent:
        were_read = [bool(one.flags & SEEN) for one in self._mail]
        return Precedent(is_busy_or_seldom_read=is_busy(self._dates) or is_seldom_read(were_read))

    def precedent(self, heading: Heading, features: Features) -> Precedent:
        others = [one for one in self._mail if one.heading.identity != heading.identity]
        alike = self._alike(heading, _words(features))
        is_in_their_form = _in_all_subjects(alike) <= set(words(heading.subject))  # not "cancelled" for "confirmed"
        is_more_of_the_same = is_in_their_form and _seldom_mattered(alike)
        is_one_of_many = is_more_of_the_same and len(alike) >= SEVERAL and _shares_more_than_a_footer(features, alike)
        unread = sum(not one.flags & SEEN for one in alike)
        return Precedent(
            is_routine=is_in_their_form and _were_routine(alike or _in_its_template(heading, features, others)),
            is_ignored=is_one_of_many and unread >= NEARLY_ALL * len(alike),
            breaks_the_pattern=not alike and self._keeps_to_a_pattern,
            sends_no_broadcasts=len(others) >= SEVERAL and not _broadcasts(others),
            sends_only_broadcasts=len(others) >= SEVERAL and _broadcasts(others) >= NEARLY_ALL * len(others),
            is_like_broadcasts=is_one_of_many and _broadcasts(alike) >= MOST * len(alike),
        )

    def is_like_any(self, examples: Collection[int], heading: Heading, features: Features) -> bool:
        """Of these messages. Among long ones, as a newsletter's are, a footer weighs too little to matter."""
        its_words = _words(features)
        if any(one.heading.id in examples for one in self._alike(heading, its_words)):
            return True
        theirs = (words for one, words in zip(self._mail, self._words, strict=True) if one.heading.id in examples)
        return any(min(len(its_words), len(one)) >= LONG and _are_alike(its_words, one) for one in theirs)

    def _alike(self, heading: Heading, its_words: frozenset[bytes]) -> list[Earlier]:
        boilerplate = its_words & self._boilerplate
        its_own = its_words - boilerplate
        return [
            one
            for one, theirs in zip(self._mail, self._words, strict=True)
            if one.heading.identity != heading.identity and _are_alike(its_own, theirs - boilerplate)
        ]

    @cached_property
    def _words(self) -> list[frozenset[bytes]]:
        return [_words(one.features) for one in self._mail]

    @cached_property
    def _boilerplate(self) -> frozenset[bytes]:
        return _in_nearly_all(self._words)

    @cached_property
    def _keeps_to_a_pattern(self) -> bool:
        newest = zip(self._mail[:MANY], self._words, strict=False)
        return sum(bool(self._alike(one.heading, its_words)) for one, its_words in newest) >= NEARLY_ALL * MANY


def _seldom_mattered(mail: Sequence[Earlier]) -> bool:
    did_not = sum(not (one.heading.is_urgent or one.flags & (FLAGGED | ANSWERED)) for one in mail)
    return did_not >= NEARLY_ALL * len(mail)


def _were_routine(mail: Sequence[Earlier]) -> bool:
    return _seldom_mattered(mail) and sum(one.was_dealt_with for one in mail) >= FEW


def _in_its_template(heading: Heading, features: Features, others: Sequence[Earlier]) -> list[Earlier]:
    """Where a sender has one template, that is all boilerplate, and two receipts share nothing else."""
    if heading.kind not in _WITH_ITEMS:
        return []
    subject, its_words = _subject(heading), _words(features)
    mail = [one for one in others if one.heading.kind is heading.kind and _subject(one.heading) == subject]
    theirs = [_words(one.features) for one in mail]
    template = _in_nearly_all(theirs)
    usual_items = max((len(one - template) for one in theirs), default=0)
    room = min(ROOM_FOR_ITEMS * usual_items, len(template) / ROOM_FOR_ITEMS)
    return mail if template <= its_words and len(its_words - template) <= room else []


def _broadcasts(mail: Iterable[Earlier]) -> int:
    return sum(one.heading.kind in BROADCASTS for one in mail)


def _words(features: Features) -> frozenset[bytes]:
    return frozenset(word for word in features.spellings.split() if not _MADE_BY_A_PROGRAM.search(word))


def _in_nearly_all(mail: Sequence[frozenset[bytes]]) -> frozenset[bytes]:
    uses = Counter(word for its_words in mail for word in its_words)
    return frozenset(word for word, messages in uses.items() if messages >= BOILERPLATE * len(mail))


def _shares_more_than_a_footer(features: Features, alike: Sequence[Earlier]) -> bool:
    """One that only part of its sender's mail has, as after a new design, is boilerplate only among that part."""
    its_words, theirs = _words(features), [_words(one.features) for one in alike]
    footer = its_words & _in_nearly_all(theirs)
    return any(_are_alike(its_words - footer, one - footer) for one in theirs)


def _are_alike(one: frozenset[bytes], other: frozenset[bytes]) -> bool:
    shared, lengths = len(one & other), (len(one), len(other))
    cosine = (shared + SHARED_ANYWAY) / math.sqrt(math.prod(length + SHARED_ANYWAY for length in lengths))
    return cosine >= (ALIKE_IF_LONG if min(lengths) >= LONG else ALIKE)


def _in_all_subjects(mail: Iterable[Earlier]) -> set[bytes]:
    subjects = [_subject(one.heading) for one in mail]
    return set.intersection(*subjects) if subjects else set()


def _subject(heading: Heading) -> set[bytes]:
    return {word for word in words(heading.subject) if not _MADE_BY_A_PROGRAM.search(word)}
