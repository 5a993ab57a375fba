"""A message's fields to what the model counts.

Only the fields of `Mail` can become features, so headers that give the folder away (X-Folder, our
keywords) never do. Terms are hashed: a vocabulary that grows for twenty years costs no memory.
"""

from collections import Counter
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import chain
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from athenad.domain.mail import Mail
from athenad.text.words import STOP_WORDS, thread_subject, words

FIELD_SHIFT, TRAIL_SHIFT = 30, 29
TERM_MASK, TRAIL_MASK = (1 << FIELD_SHIFT) - 1, (1 << TRAIL_SHIFT) - 1
MAX_COUNT = 255


class Field(IntEnum):
    """The top bits of a term."""

    TEXT = 0  # the body, the subject and attachment names
    SUBJECT = 1
    SENDER = 2
    PEOPLE = 3  # the addresses of the sender and the recipients


class Trail(IntEnum):
    """The top bits of a trail: something that messages share exactly, followed through time."""

    SENDER = 0
    DOMAIN = 1
    SUBJECT = 2
    REFERENCES = 3
    LIST = 4
    ADDRESS = 5  # the owner's address that it came to: Delivered-To, or a plus address
    SERIES = 6  # the same sender and subject but for its numbers


@dataclass(frozen=True, slots=True)
class Features:
    date: int
    terms: NDArray[np.uint32]
    counts: NDArray[np.uint8]
    trails: NDArray[np.uint32]
    spellings: bytes = b""  # the words of the text, in no order, for explanations and names

    def words_by_term(self) -> dict[int, str]:
        return {term(word): word.decode() for word in self.spellings.split()}


class Lesson(NamedTuple):
    """A message, and a folder that it is learned as."""

    features: Features
    folder: int


def term(word: bytes, field: Field = Field.TEXT) -> int:
    return crc32(word) & TERM_MASK | field << FIELD_SHIFT


def extract(mail: Mail, date: int) -> Features:
    subject = words(mail.subject)
    plus_tags = [_plus_tag(to) for to in mail.delivered_to + mail.recipients if "+" in to]
    text = Counter(words(" ".join([mail.text, *mail.attachments])) + subject)
    for stop_word in text.keys() & STOP_WORDS:
        del text[stop_word]
    sender = {mail.sender.encode(), *words(mail.sender_name), *words(mail.sender), mail.list_id.encode()}
    fields = (
        text,
        {*subject, *plus_tags} - STOP_WORDS,
        sender - STOP_WORDS - {b""},
        {address.encode() for address in (mail.sender, *mail.recipients) if address},
    )
    terms = np.fromiter(map(crc32, chain(*fields)), np.uint32)
    terms &= TERM_MASK
    terms |= _FIELD_BITS.repeat([len(field) for field in fields])
    repeats = text.values()
    if max(repeats, default=0) > MAX_COUNT:
        repeats = {word: min(count, MAX_COUNT) for word, count in text.items()}.values()
    counts = np.frombuffer(bytes(repeats).ljust(len(terms), b"\1"), np.uint8)
    return Features(date, terms, counts, _trails(mail), b" ".join(set(text)))


def as_if_received(sent: Features) -> Features:
    """Sent mail belongs where mail *from* its recipients went, so the two roles are swapped."""
    fields = sent.terms >> FIELD_SHIFT
    people, owner = (sent.terms[fields == field] & TERM_MASK for field in (Field.PEOPLE, Field.SENDER))
    recipients = np.setdiff1d(people, owner)
    about_owner = np.isin(sent.trails >> TRAIL_SHIFT, (Trail.SENDER, Trail.DOMAIN, Trail.SERIES))
    kept = fields != Field.SENDER
    return replace(
        sent,
        terms=np.concatenate([sent.terms[kept], recipients | _FIELD_BITS[Field.SENDER]]),
        counts=np.concatenate([sent.counts[kept], np.ones(len(recipients), np.uint8)]),
        trails=np.concatenate([sent.trails[~about_owner], recipients & TRAIL_MASK]),  # Trail.SENDER is 0
    )


_FIELD_BITS = np.array([field << FIELD_SHIFT for field in Field], np.uint32)


def _plus_tag(address: str) -> bytes:
    return address.partition("+")[2].partition("@")[0].encode()


def _trails(mail: Mail) -> NDArray[np.uint32]:
    subject, sender = thread_subject(mail.subject), mail.sender.encode()
    addresses = mail.delivered_to + [to for to in mail.recipients if "+" in to][:2]
    keys = [
        (Trail.SENDER, sender),
        (Trail.DOMAIN, sender.partition(b"@")[2]),
        (Trail.SUBJECT, subject),
        (Trail.LIST, mail.list_id.encode()),
        (Trail.SERIES, sender + subject.translate(None, b"0123456789 ")[:12]),
        *((Trail.REFERENCES, other.encode()) for other in (mail.message_id.strip("<>"), *mail.references)),
        *((Trail.ADDRESS, address.encode()) for address in addresses),
    ]
    return np.array(list({crc32(key) & TRAIL_MASK | kind << TRAIL_SHIFT for kind, key in keys if key}), np.uint32)
