"""What kind of mail a message is, and whether it is urgent: by its headers, and by the opening of its text."""

import math
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from athenad.domain.kinds import BEYOND_DOUBT, BROADCASTS, MAY_BE_BY_HAND, TRANSACTIONS, MailKind, Nature
from athenad.domain.mail import Trait
from athenad.domain.sender import Sender
from athenad.text.kinds import codes, model, opening
from athenad.text.kinds.model import KINDS, Impression, Text
from athenad.text.kinds.signs import Sign, sign
from athenad.text.mime import Part
from athenad.text.words import subject_tag

READ_AT_ONCE = 128  # messages, which bounds memory

# Below the first familiarity, a text is in another language. Up to the second, it may be in a related one.
FOREIGN, FAMILIAR = 0.46, 0.6
SOME_SORT = 0.25  # the chance that its likeliest kind needs
FEWEST_WORDS = 3  # with fewer, as in a message that is one picture, each would weigh as much as a whole text

# The log odds that each sign adds to a person's having written it.
_FOR_A_PERSON = {Sign.MACHINE: -2, Sign.LIKELY_A_MACHINE: -1, Sign.FIRM: -1, Sign.NONE: 1, Sign.LIKELY_A_PERSON: 3}
_FOR_A_BROADCAST_THAT_IS_NOT_BULK = -1


class Clues(NamedTuple):
    """All that a message's nature is told from."""

    sign: Sign
    traits: Trait
    has_steady_list: bool
    text: Text

    @classmethod
    def of(cls, message: Part, sender: Sender, traits: Trait, *, subject: str, text: str) -> "Clues":
        said = sign(message, sender, traits)
        start = "" if _by_headers(said, traits) else opening.start(text)
        return cls(said, traits, bool(sender.steady_list_id), Text(subject, start))


def natures(messages: Sequence[Clues]) -> list[Nature]:
    """Of many at once, which takes far less time."""
    by_headers = [_by_headers(one.sign, one.traits) for one in messages]
    texts = [one.text for one, known in zip(messages, by_headers, strict=True) if known is None]
    parts = (texts[first : first + READ_AT_ONCE] for first in range(0, len(texts), READ_AT_ONCE))
    impressions = chain.from_iterable(model.shipped().impressions(part) for part in parts)
    return [known or _with_text(one, next(impressions)) for one, known in zip(messages, by_headers, strict=True)]


def urgency_of_a_letter(subject: str, start: str) -> float:
    """By its text, which `natures` does not read if the headers say that a person wrote it."""
    (impression,) = model.shipped().impressions([Text(subject, start)])
    return 1 if codes.has_six_digits(_line(subject, start)) else _chance(impression.urgency)


def _chance(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))


def _by_headers(sign: Sign, traits: Trait) -> Nature | None:
    """None if the text has to be read. People write of money and trips, so their own text would only mislead."""
    if sign is Sign.BOUNCE:
        return Nature(MailKind.ACCOUNT, certainty=1, urgency=1)
    if Trait.DISCUSSION in traits:
        return Nature(MailKind.LIST, certainty=1, urgency=0) if Trait.REPLY in traits else None
    return Nature(MailKind.PERSON, certainty=1, urgency=0) if sign is Sign.PERSON else None


def _with_text(clues: Clues, impression: Impression) -> Nature:
    traits, (subject, start) = clues.traits, clues.text
    by_text = _by_text(impression, clues.sign, is_bulk=Trait.BULK in traits)
    if Trait.DISCUSSION in traits:  # where a hint of urgency is an everyday thing
        return Nature(MailKind.LIST, certainty=1, urgency=by_text.urgency if by_text.is_urgent else 0)
    # Some newsletters and shops thread their mail as a tracker does.
    is_plainly_another = by_text.certainty >= BEYOND_DOUBT and by_text.kind is not MailKind.PERSON
    if clues.has_steady_list and Trait.THREADED in traits and not is_plainly_another:
        nature = by_text._replace(kind=MailKind.LIST, certainty=1)
        has_code = Trait.REPLY not in traits and _holds_a_code_though_threaded(by_text, clues.text)
    else:
        nature, has_code = by_text, _holds_a_code(by_text, _line(subject, start))
    return nature._replace(urgency=1) if has_code else nature


def _by_text(impression: Impression, headers_say: Sign, *, is_bulk: bool) -> Nature:
    is_automatic = headers_say in (Sign.MACHINE, Sign.LIKELY_A_MACHINE)
    is_a_machines = is_automatic or headers_say is Sign.FIRM or (is_bulk and headers_say is Sign.NONE)
    untold = Nature(MailKind.UNKNOWN if is_a_machines else MailKind.PERSON, certainty=0, urgency=0)
    if impression.familiarity < FOREIGN:
        return untold
    odds = dict(zip(KINDS, map(math.exp, impression.scores), strict=True))
    odds[MailKind.PERSON] *= math.exp(_FOR_A_PERSON[headers_say])
    for broadcast in () if is_bulk else BROADCASTS:
        odds[broadcast] *= math.exp(_FOR_A_BROADCAST_THAT_IS_NOT_BULK)
    kind, total = max(odds, key=odds.__getitem__), sum(odds.values())
    urgency = _chance(impression.urgency)
    if odds[kind] < SOME_SORT * total or impression.words < FEWEST_WORDS:
        return untold._replace(urgency=urgency)
    trust = min((impression.familiarity - FOREIGN) / (FAMILIAR - FOREIGN), 1)
    at_most = MAY_BE_BY_HAND if kind in TRANSACTIONS and not (is_bulk or is_automatic) else 1
    alike = math.fsum(odds[like] for like in kind.family)  # a set's order, and so a plain sum, varies by process
    return Nature(kind, min(trust * alike / total, at_most), urgency)


def _holds_a_code(by_text: Nature, line: str) -> bool:
    """In a receipt it is an order number, and in an offer a voucher."""
    if by_text.kind in BROADCASTS and by_text.is_sure:
        return codes.has_six_digits(line)
    may_be_a_code = by_text.kind in (MailKind.ACCOUNT, MailKind.UNKNOWN, *BROADCASTS)
    return may_be_a_code and codes.has_a_code(line)


def _holds_a_code_though_threaded(by_text: Nature, text: Text) -> bool:
    """A tracker's mail is full of numbers, and it puts that of a ticket in brackets."""
    line = _line(text.subject.replace(subject_tag(text.subject), "", 1), text.start)
    return by_text.kind in (MailKind.ACCOUNT, MailKind.UNKNOWN) and codes.has_six_digits(line)


def _line(subject: str, start: str) -> str:
    return f"{subject} | {start[: opening.OPENING]}"
