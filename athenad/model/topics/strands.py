"""Parts one machine's mail by kind. A single message is often mistaken, so the rest of its sender's has a say."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from athenad.domain.kinds import BROADCASTS, TRANSACTIONS, MailKind
from athenad.domain.mail import Heading, Trait

HALF = 0.5
SEVERAL, MANY = 5, 10  # messages

Strands = dict[MailKind, list[Heading]]


def by_kind(mail: Sequence[Heading]) -> Strands:
    """All that seems to be of one kind stays together. What a person surely wrote through the machine is left out."""
    as_judged: Strands = defaultdict(list)
    for heading in mail:
        as_judged[heading.kind].append(heading)
    if _is_mostly_clear(as_judged.get(MailKind.PERSON, [])):
        del as_judged[MailKind.PERSON]
    counts_as = _counted_as(as_judged)
    strands: Strands = defaultdict(list)
    for kind, own in as_judged.items():
        strands[counts_as.get(kind, MailKind.UNKNOWN)] += own
    return strands


def _counted_as(judged: Strands) -> dict[MailKind, MailKind]:
    """What is missing from it is unknown."""
    mail, broadcasts, transactions = _of(judged, judged), _of(judged, BROADCASTS), _of(judged, TRANSACTIONS)
    if len(broadcasts) + len(transactions) <= HALF * len(mail):
        return {}
    is_bulk = any(heading.has(Trait.BULK) for heading in mail)
    if not is_bulk and len(mail) >= SEVERAL and len(judged[_commonest(judged, judged)]) < HALF * len(mail):
        return {}  # such as a feed, or a program at work: no kind fits, so each message gets another
    # An article about money reads a little like a bill, whereas a shop's receipts are plain.
    is_a_publication = len(broadcasts) > len(transactions) > 0 and not _is_mostly_clear(transactions)
    if is_a_publication and len(mail) >= MANY:
        return dict.fromkeys(judged, _commonest(judged, BROADCASTS)) if is_bulk or _is_mostly_clear(mail) else {}
    counts_as = {kind: _commonest(judged, BROADCASTS) for kind in judged if kind in BROADCASTS}
    clear = [kind for kind in TRANSACTIONS if _is_mostly_clear(judged.get(kind, []))]
    for kind in judged.keys() & TRANSACTIONS:
        counts_as[kind] = kind if kind in clear else _commonest(judged, clear or TRANSACTIONS)
    return counts_as


def _of(judged: Strands, kinds: Collection[MailKind]) -> list[Heading]:
    return [heading for kind, own in judged.items() if kind in kinds for heading in own]


def _commonest(judged: Strands, kinds: Collection[MailKind]) -> MailKind:
    return max((kind for kind in judged if kind in kinds), key=lambda kind: len(judged[kind]))


def _is_mostly_clear(mail: Sequence[Heading]) -> bool:
    return bool(mail) and sum(heading.has_a_clear_kind for heading in mail) >= HALF * len(mail)
