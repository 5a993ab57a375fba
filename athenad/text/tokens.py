"""Tells the part of an address or a List-Id that a program made up, and that may change with each message."""

import re
from functools import lru_cache
from itertools import pairwise

from athenad.text.words import words

# The letters that commonly follow each, in the words and names of the languages that are written with them.
_FOLLOWERS = {
    "a": "abcdfghiklmnoprstuvwxyz",
    "b": "aeilorsuy",
    "c": "acehiklortuyz",
    "d": "aeilorsuy",
    "e": "abcdefghiklmnoprstuvwxyz",
    "f": "aefilorstu",
    "g": "aehilnorstu",
    "h": "aeilnortu",
    "i": "abcdefgjklmnopqrstvxz",
    "j": "aeikou",
    "k": "aeiklnorstuy",
    "l": "abdeghiklmostuvy",
    "m": "abeimopsuy",
    "n": "abcdefghiklnostuvyz",
    "o": "abcdefghiklmnoprstuvwxyz",
    "p": "aefhiloprstu",
    "q": "u",
    "r": "abcdefghiklmnoprstuvwyz",
    "s": "abcehiklmopstuyz",
    "t": "aeghilorstuwyz",
    "u": "abcdefghilmnprstuvwxy",
    "v": "aeior",
    "w": "aehinors",
    "x": "pt",
    "y": "aelnos",
    "z": "aeiou",
}
_COMMON_PAIRS = frozenset(first + second for first, followers in _FOLLOWERS.items() for second in followers)

# A random token has many pairs of characters that words seldom have. Words that are run together have one at each seam.
MIN_ODD_PAIRS, MIN_ODD_SHARE = 3, 0.25
MIN_TOKEN = 6  # characters
MIN_WHOLE_TOKEN = 10  # with no word beside it
MIN_NAME = 4

_PIECE = re.compile(r"[a-z\d]+")
_HEXADECIMAL_OR_SERIAL = re.compile(r"[a-f\d]{8,}|[a-z]*\d{5,}[a-z]*")
_NAME_AND_NUMBER = re.compile(r"[a-z]*\d{0,11}")  # a year of birth, or a telephone number
_NUMBER_OF_A_MAILING = re.compile(r"^\d+\.|[-_.](?!(?:19|20)\d\d\b)\d{3,}\b")
_STARS = re.compile(r"\*(?:[^a-z\d*]+\*)+")
_OF_A_MACHINE = re.compile(
    r"(?:no.?reply|do.?not.?reply|reply|bounces?|alerts?|notif[a-z]*|news(?:letter)?|mailer|messages?|updates?"
    r"|orders?|receipts?|invoices?|billing|tickets?|support|service|security|accounts?|info)[-+._=]|[^+]+\+"
)


def is_random(piece: str) -> bool:
    if len(piece) < MIN_TOKEN:
        return piece.isdigit() and len(piece) == MIN_TOKEN - 1
    if _HEXADECIMAL_OR_SERIAL.fullmatch(piece):
        return True
    return _odd_pairs(piece) >= max(MIN_ODD_PAIRS, MIN_ODD_SHARE * len(piece))


def has_token(name: str) -> bool:
    return any(map(is_random, _PIECE.findall(name)))


@lru_cache(maxsize=1024)
def steady_address(address: str, name: str = "", *, is_bulk: bool) -> str:
    """With * for its tokens. People choose odd addresses too, so other mail than bulk must show that it is none."""
    user, at, host = address.rpartition("@")
    if not at or not (is_bulk or _OF_A_MACHINE.match(user)):
        return address
    names = [word.decode() for word in words(name) if len(word) >= MIN_NAME]
    if not is_bulk and (kept := _OF_A_MACHINE.match(user)):
        return f"{kept[0]}{_starred(user[kept.end() :], names)}@{host}"
    starred = _starred(user, names)
    if starred == "*" and (len(user) < MIN_WHOLE_TOKEN or _may_be_a_persons(user)):
        starred = user
    return f"{starred}@{_steady_host(host, names)}"


@lru_cache(maxsize=1024)
def is_made_up(list_id: str, list_name: str) -> bool:
    """GitLab puts a number before each project's path, which is also the list's name."""
    labels = list_id.split(".")
    if "/" in list_name and list_name.rpartition("/")[2].lower() in labels:
        return False
    own_part = ".".join(labels[:-2] or labels[:1])
    return has_token(own_part) or _NUMBER_OF_A_MAILING.search(f"{own_part}.") is not None


def _starred(text: str, names: list[str]) -> str:
    """A token may hold hyphens, so whatever is no plain word goes with it."""

    def is_a_name(piece: str) -> bool:
        return any(name in piece for name in names)

    def kept(piece: re.Match[str]) -> str:
        is_word = piece[0].isalpha() and not is_random(piece[0])
        is_plain = piece.start() == 0 or (len(piece[0]) > 2 and _odd_pairs(piece[0]) <= len(piece[0]) // 5)
        return piece[0] if (is_word and is_plain) or is_a_name(piece[0]) else "*"

    if not any(is_random(piece) and not is_a_name(piece) for piece in _PIECE.findall(text)):
        return text
    return _STARS.sub("*", _PIECE.sub(kept, text))


def _may_be_a_persons(user: str) -> bool:
    """Of one with no word in it. No name is long and also mostly of odd pairs."""
    letters = user.rstrip("0123456789")
    is_unspeakable = len(letters) >= MIN_WHOLE_TOKEN and _odd_pairs(letters) >= len(letters) / 3
    return all(map(_NAME_AND_NUMBER.fullmatch, _PIECE.findall(user))) and not is_unspeakable


def _steady_host(host: str, names: list[str]) -> str:
    """Only a subdomain can change. The second label of shop.co.uk is too short to be the sender's own."""
    first, *rest = host.split(".")
    is_subdomain = len(rest) > 1 and len(rest[-2]) > len("com")
    return ".".join([_starred(first, names), *rest]) if is_subdomain and not first.isalpha() else host


def _odd_pairs(piece: str) -> int:
    return sum(a + b not in _COMMON_PAIRS and not (a + b).isdigit() for a, b in pairwise(piece))
