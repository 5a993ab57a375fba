"""A message's fields to what the model counts.

Only the fields of `Mail` can become features, so headers that give the folder away (X-Folder, our
keywords) never do. Terms are hashed: a vocabulary that grows for twenty years costs no memory.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from athenad.domain.mail import Mail
from athenad.text import hashing
from athenad.text.words import STOP_WORDS, spaced, thread_subject

FIELD_SHIFT, TRAIL_SHIFT = hashing.HASH_BITS, 29
TERM_MASK, TRAIL_MASK = (1 << FIELD_SHIFT) - 1, (1 << TRAIL_SHIFT) - 1
MAX_COUNT = 255
_AT_ONCE, _POSITION_BITS = 128, 25  # with a term's 32 bits, they fill 64
_STOP_TABLE = 1 << 16  # large enough that no two stop words share a row
_STOP_TERMS = np.full(_STOP_TABLE, TERM_MASK + 1, np.uint32)
_STOP_HASHES = np.array(hashing.hashes(sorted(STOP_WORDS)))
_STOP_TERMS[_STOP_HASHES % _STOP_TABLE] = _STOP_HASHES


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
    spellings: bytes = b""  # the words of the text, in the order of their hashes, for explanations and names

    def words_by_term(self) -> dict[int, str]:
        return dict(
            zip(hashing.split(self.spellings).hashes.tolist(), self.spellings.decode().split(" "), strict=False)
        )


class Lesson(NamedTuple):
    """A message, and a folder that it is learned as."""

    features: Features
    folder: int


def extract(mail: Mail, date: int) -> Features:
    return extract_all([(mail, date)])[0]


def extract_all(dated: Sequence[tuple[Mail, int]]) -> list[Features]:
    return [one for start in range(0, len(dated), _AT_ONCE) for one in _extract(dated[start : start + _AT_ONCE])]


def _extract(dated: Sequence[tuple[Mail, int]]) -> Iterator[Features]:
    fields = [field for mail, _ in dated for field in _fields(mail)]
    found = hashing.split(b" ".join(fields))
    ends = found.starts.searchsorted(np.cumsum([len(field) + 1 for field in fields]), "right")
    # One sort of (message, field, hash, position) finds every message's distinct terms and their counts.
    keys = np.arange(len(fields), dtype=np.uint64).repeat(np.diff(ends, prepend=0)) << FIELD_SHIFT | found.hashes
    keys = np.sort(keys << _POSITION_BITS | np.arange(len(keys), dtype=np.uint64))
    firsts = np.flatnonzero(np.diff(keys >> _POSITION_BITS, prepend=~keys[:1]))
    keys, counts = keys[firsts], np.diff(firsts, append=len(keys))
    terms = (keys >> _POSITION_BITS).astype(np.uint32)
    kept = _STOP_TERMS.take(terms & _STOP_TABLE - 1) != terms & TERM_MASK
    keys, terms, is_text = keys[kept], terms[kept], terms[kept] <= TERM_MASK
    counts = np.where(is_text, np.minimum(counts[kept], MAX_COUNT), 1).astype(np.uint8)

    bounds = (keys >> _POSITION_BITS + 32).searchsorted(np.arange(len(dated) + 1, dtype=np.uint64))
    spelled, offsets = found.spelled((keys[is_text] & (1 << _POSITION_BITS) - 1).astype(np.intp))
    spans = pairwise(offsets[np.append(0, np.cumsum(is_text))[bounds]].tolist())
    senders = hashing.hashes([_as_word(mail.sender) for mail, _ in dated])
    for (mail, date), (start, end), (left, right), sender in zip(
        dated, pairwise(bounds.tolist()), spans, senders, strict=True
    ):
        yield Features(date, terms[start:end], counts[start:end], _trails(mail, sender), spelled[left:right])


def _fields(mail: Mail) -> tuple[bytes, bytes, bytes, bytes]:
    """In the order of `Field`, with spaces between words."""
    plus_tags = [to.partition("+")[2].partition("@")[0] for to in mail.delivered_to + mail.recipients if "+" in to]
    return (
        spaced(" ".join([mail.text, *mail.attachments, mail.subject])),
        b" ".join([spaced(mail.subject), *map(spaced, plus_tags)]),
        b" ".join(
            [spaced(f"{mail.sender_name} {mail.sender}"), *map(_as_word, filter(None, (mail.sender, mail.list_id)))]
        ),
        b" ".join(map(_as_word, filter(None, (mail.sender, *mail.recipients)))),
    )


def _as_word(name: str) -> bytes:
    return b"#%x" % crc32(name.encode())


def as_if_received(sent: Features) -> Features:
    """Sent mail belongs where mail *from* its recipients went, so the two roles are swapped."""
    fields = sent.terms >> FIELD_SHIFT
    people, owner = (sent.terms[fields == field] & TERM_MASK for field in (Field.PEOPLE, Field.SENDER))
    recipients = np.setdiff1d(people, owner)
    about_owner = np.isin(sent.trails >> TRAIL_SHIFT, (Trail.SENDER, Trail.DOMAIN, Trail.SERIES))
    kept = fields != Field.SENDER
    return replace(
        sent,
        terms=np.concatenate([sent.terms[kept], recipients | int(Field.SENDER << FIELD_SHIFT)]),
        counts=np.concatenate([sent.counts[kept], np.ones(len(recipients), np.uint8)]),
        trails=np.concatenate([sent.trails[~about_owner], recipients & TRAIL_MASK]),  # Trail.SENDER is 0
    )


def _trails(mail: Mail, sender_hash: int) -> NDArray[np.uint32]:
    subject, sender = thread_subject(mail.subject), mail.sender.encode()
    addresses = mail.delivered_to + [to for to in mail.recipients if "+" in to][:2]
    keys = [
        (Trail.DOMAIN, sender.partition(b"@")[2]),
        (Trail.SUBJECT, subject),
        (Trail.LIST, mail.list_id.encode()),
        (Trail.SERIES, sender + subject.translate(None, b"0123456789 ")[:12]),
        *[(Trail.REFERENCES, other.encode()) for other in (mail.message_id.strip("<>"), *mail.references)],
        *[(Trail.ADDRESS, address.encode()) for address in addresses],
    ]
    trails = {crc32(key) & TRAIL_MASK | kind << TRAIL_SHIFT for kind, key in keys if key}
    return np.array([*trails, sender_hash & TRAIL_MASK] if sender else [*trails], np.uint32)  # Trail.SENDER is 0
