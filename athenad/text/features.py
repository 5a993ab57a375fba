"""A message's fields to what the model counts.

Only the fields of `Mail` can become features, so headers that give the folder away (X-Folder, our
keywords) never do. Terms are hashed: a vocabulary that grows for twenty years costs no memory.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from athenad.domain.kinds import BROADCASTS, LIKELY, TRANSACTIONS
from athenad.domain.mail import Heading, Mail, Trait
from athenad.domain.rules.conversations import Conversation
from athenad.domain.sender import KnownBy, Sender
from athenad.text import counting, hashing
from athenad.text.terms import Field, Trail, field_of, hash_of, kind_of, term, trail
from athenad.text.words import spaced, thread_subject

SERIES_LETTERS = 12  # of the subject
MAX_PLUS_ADDRESSES = 2


class Fingerprint(NamedTuple):
    """Equal for messages that the model cannot tell apart."""

    date: int
    terms: bytes
    counts: bytes
    trails: bytes


@dataclass(frozen=True, slots=True)
class Features:
    date: int
    terms: NDArray[np.uint32]
    counts: NDArray[np.uint8]  # one for each term
    trails: NDArray[np.uint32]
    spellings: bytes = b""  # the words of the text, in the order of their terms, for explanations and names

    @property
    def fingerprint(self) -> Fingerprint:
        return Fingerprint(self.date, self.terms.tobytes(), self.counts.tobytes(), self.trails.tobytes())

    def words_by_term(self) -> dict[int, str]:
        hashes = hashing.split(self.spellings).hashes.tolist()
        return dict(zip(hashes, self.spellings.decode().split(" "), strict=False))


class Lesson(NamedTuple):
    """A message, and a folder that it is learned as."""

    features: Features
    folder: int


def extract(mail: Mail, date: int) -> Features:
    return extract_all([(mail, date)])[0]


def extract_all(dated: Sequence[tuple[Mail, int]]) -> list[Features]:
    step = counting.MAX_MESSAGES
    return [one for start in range(0, len(dated), step) for one in _extract(dated[start : start + step])]


def as_if_received(sent: Features) -> Features:
    """Sent mail belongs where mail *from* its recipients went, so the two roles are swapped."""
    fields = field_of(sent.terms)
    people, owner = (hash_of(sent.terms[fields == field]) for field in (Field.PEOPLE, Field.SENDER))
    recipients = np.setdiff1d(people, owner)
    kept_terms = fields != Field.SENDER
    kept_trails = ~np.isin(kind_of(sent.trails), (Trail.SENDER, Trail.DOMAIN, Trail.SERIES, Trail.KIND))
    return replace(
        sent,
        terms=np.concatenate([sent.terms[kept_terms], term(Field.SENDER, recipients)]),
        counts=np.concatenate([sent.counts[kept_terms], np.ones(len(recipients), np.uint8)]),
        trails=np.concatenate([sent.trails[kept_trails], trail(Trail.SENDER, recipients)]),
    )


def address_keys(addresses: Sequence[str]) -> dict[str, set[int]]:
    """For each: the term of a message that is from or to it, and the trail of one that was delivered to it."""
    word_hashes = hashing.hashes([_as_word(address) for address in addresses])
    return {
        address: {term(Field.PEOPLE, word_hash), trail(Trail.ADDRESS, crc32(address.encode()))}
        for address, word_hash in zip(addresses, word_hashes, strict=True)
    }


def keys_of_all(addresses: Iterable[str]) -> set[int]:
    """Their `address_keys`, together."""
    return set().union(*address_keys(list(addresses)).values())


def participants(features: Features) -> set[int]:
    """The `address_keys` that a message has."""
    people = features.terms[field_of(features.terms) == Field.PEOPLE]
    delivered_to = features.trails[kind_of(features.trails) == Trail.ADDRESS]
    return {*people.tolist(), *delivered_to.tolist()}


def reference_to(message_id: str) -> int:
    """The trail of that message, and of those that refer to it."""
    return trail(Trail.REFERENCES, crc32(message_id.strip("<>").encode()))


def conversation(heading: Heading, trails: Iterable[int]) -> Conversation:
    subject = thread_subject(heading.subject)
    return Conversation(
        subject=crc32(subject) if subject else None,
        messages=frozenset(int(one) for one in trails if kind_of(int(one)) == Trail.REFERENCES),
        is_reply=heading.has(Trait.REPLY),
    )


def _extract(dated: Sequence[tuple[Mail, int]]) -> Iterator[Features]:
    counted = counting.count([_texts(mail) for mail, _ in dated])
    sender_hashes = hashing.hashes([_as_word(trusted_address(mail.sender)) for mail, _ in dated])
    for (mail, date), (terms, counts, spellings), sender_hash in zip(dated, counted, sender_hashes, strict=True):
        yield Features(date, terms, counts, _trails(mail, sender_hash), spellings)


def _texts(mail: Mail) -> tuple[bytes, bytes, bytes, bytes]:
    """In the order of `Field`."""
    plus_tags = [to.partition("+")[2].partition("@")[0] for to in mail.delivered_to + mail.recipients if "+" in to]
    text = spaced(" ".join([mail.text, *mail.attachments, mail.subject]))
    subject = b" ".join(map(spaced, [mail.subject, *plus_tags]))
    author, address = mail.sender, trusted_address(mail.sender)
    called = "" if Trait.FORGED in mail.traits else f"{author.name} {author.address}"
    sender = b" ".join([spaced(called), _as_words(address, author.steady_list_id)])
    people = _as_words(address, *mail.recipients)
    return text, subject, sender, people


def trusted_address(sender: Sender) -> str:
    """Anyone can claim to forward a bank's mail, so a relay is part of the address that it vouches for."""
    if sender.known_by is KnownBy.NOTHING:
        return ""
    return f"{sender.address} {sender.relay}" if sender.relay else sender.address


def _telling_kind(mail: Mail) -> bytes:
    """Owners file people's and lists' mail by what it is about. Forged mail must not give a kind a bad name."""
    kind = mail.nature.kind
    is_a_machines = (kind in BROADCASTS or kind in TRANSACTIONS) and mail.nature.certainty >= LIKELY
    return kind.encode() if is_a_machines and Trait.FORGED not in mail.traits else b""


def _as_word(name: str) -> bytes:
    """An address as one word that no text can hold."""
    return b"#%x" % crc32(name.encode())


def _as_words(*names: str) -> bytes:
    return b" ".join([_as_word(name) for name in names if name])


def _trails(mail: Mail, sender_hash: int) -> NDArray[np.uint32]:
    subject, sender = thread_subject(mail.subject), trusted_address(mail.sender).encode()
    plus_addresses = [to for to in mail.recipients if "+" in to][:MAX_PLUS_ADDRESSES]
    keys = [
        (Trail.DOMAIN, sender.partition(b"@")[2]),
        (Trail.SUBJECT, subject),
        (Trail.LIST, mail.sender.steady_list_id.encode()),
        (Trail.SERIES, sender + subject.translate(None, b"0123456789 ")[:SERIES_LETTERS]),
        (Trail.KIND, _telling_kind(mail)),
        *[(Trail.REFERENCES, other.encode()) for other in (mail.message_id.strip("<>"), *mail.references)],
        *[(Trail.ADDRESS, address.encode()) for address in mail.delivered_to + plus_addresses],
    ]
    trails = list({trail(kind, crc32(key)) for kind, key in keys if key})
    if sender:  # with the hash of its term, so that `as_if_received` can make one from a recipient's
        trails.append(trail(Trail.SENDER, sender_hash))
    return np.array(trails, np.uint32)
