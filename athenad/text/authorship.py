"""Who the mailbox's owner is, and which folders hold nearly nothing but what they wrote.

A login need not be an address, and Sent may have a name that nobody knows. But most mail is addressed to the owner.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from athenad.domain.folders import Role
from athenad.domain.sender import Author
from athenad.text.features import Features, address_keys, participants

# The samples to take, of a folder's newest mail.
AUTHORS_A_FOLDER = 100  # to tell whose mail it holds
LETTERS_A_FOLDER = 20  # to tell who the owner is, from Sent and from the folders with these roles
RECEIVING = (Role.WATCHED, Role.CLASS, Role.OWN_MAIL, Role.ARCHIVE)

MIN_MESSAGES = 3
NEARLY_ALL = 0.9
USUAL_SENDER = 0.2  # of one folder's mail
USUAL_ADDRESSEE = 0.25  # of all the other senders
MIN_WRITERS = 2  # the owner alone writes to anyone


class Authored(NamedTuple):
    author: Author
    features: Features


class Identities(NamedTuple):
    """The owner's. The names stand for aliases that are seldom written to."""

    addresses: frozenset[str]
    names: frozenset[str]

    def wrote_nearly_all(self, authors: Sequence[Author]) -> bool:
        own = sum(author.address in self.addresses or author.name in self.names for author in authors)
        return len(authors) >= MIN_MESSAGES and own >= NEARLY_ALL * len(authors)


def identify(
    login: str | None, *, sent: Sequence[Sequence[Authored]], others: Sequence[Sequence[Authored]]
) -> Identities:
    """Takes a sample of each folder: of those that are known to hold sent mail, and of the others."""
    authors = {letter.author for sample in (*sent, *others) for letter in sample}
    keys = address_keys([author.address for author in authors])

    def addressees(letter: Authored) -> set[int]:
        return participants(letter.features) - keys[letter.author.address]

    usual = _usual_addressees([letter for sample in others for letter in sample], addressees)
    addresses = {login.casefold()} if login else set()
    for sample in others:
        addresses.update(sender for sender in _usual_senders(sample, of=sample) if keys[sender] & usual)
    for sample in sent:  # which may also hold mail that was received
        outgoing = [letter for letter in sample if not addressees(letter) & usual]
        addresses.update(_usual_senders(outgoing, of=sample))
    names = {author.name for author in authors if author.address in addresses and author.name}
    return Identities(frozenset(addresses), frozenset(names))


def _usual_senders(letters: Sequence[Authored], *, of: Sequence[Authored]) -> list[str]:
    written = Counter(letter.author.address for letter in letters)
    return [address for address, times in written.items() if address and times >= USUAL_SENDER * len(of)]


def _usual_addressees(letters: Sequence[Authored], addressees: Callable[[Authored], set[int]]) -> set[int]:
    """As `address_keys`. Senders are counted, not letters, so that one busy correspondence decides nothing."""
    writers: defaultdict[int, set[str]] = defaultdict(set)
    for letter in letters:
        for key in addressees(letter):
            writers[key].add(letter.author.address)
    enough = max(MIN_WRITERS, USUAL_ADDRESSEE * (len({letter.author.address for letter in letters}) - 1))
    return {key for key, senders in writers.items() if len(senders) >= enough}
