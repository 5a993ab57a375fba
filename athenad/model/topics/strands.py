"""Parts one machine's mail by kind. A single message is often mistaken, so the rest of its sender's has a say."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from athenad.domain.kinds import BROADCASTS, TRANSACTIONS, MailKind
from athenad.domain.mail import Heading, Trait

HALF = 0.5
SEVERAL, MANY = 5, 10  # messages

Mail = Sequence[Heading]


def by_kind(mail: Mail) -> dict[MailKind, Mail]:
    """All that seems to be of one kind stays together. What a person surely wrote through the machine is left out."""
    if _is_mostly_clear(_of(mail, MailKind.PERSON)):
        mail = [heading for heading in mail if heading.kind is not MailKind.PERSON]
    if not mail:
        return {}
    if _is_of_no_kind(mail):
        return {MailKind.UNKNOWN: mail}
    if _is_a_publication(mail):
        is_only_a_feed = not _is_bulk(mail) and not _is_mostly_clear(mail)
        return {MailKind.UNKNOWN if is_only_a_feed else _commonest(_of(mail, *BROADCASTS)): mail}
    counts_as = {kind: _counted_as(kind, mail) for kind in {heading.kind for heading in mail}}
    strands = defaultdict(list)
    for heading in mail:
        strands[counts_as[heading.kind]].append(heading)
    return dict(strands)


def _is_of_no_kind(mail: Mail) -> bool:
    """In another language; or from a program at work, each of whose messages is taken for something else."""
    is_mostly_untold = len(_of(mail, *BROADCASTS, *TRANSACTIONS)) <= HALF * len(mail)
    is_scattered = len(mail) >= SEVERAL and len(_of(mail, _commonest(mail))) < HALF * len(mail)
    return is_mostly_untold or (is_scattered and not _is_bulk(mail))


def _is_a_publication(mail: Mail) -> bool:
    """An article about money reads a little like a bill, whereas a shop's receipts are clear."""
    broadcasts, transactions = _of(mail, *BROADCASTS), _of(mail, *TRANSACTIONS)
    return len(mail) >= MANY and len(broadcasts) > len(transactions) > 0 and not _is_mostly_clear(transactions)


def _counted_as(kind: MailKind, mail: Mail) -> MailKind:
    """A sender's broadcasts are all of one kind. Its doubtful transactions go with its clear ones."""
    if kind in BROADCASTS:
        return _commonest(_of(mail, *BROADCASTS))
    if kind not in TRANSACTIONS:
        return MailKind.UNKNOWN
    clear = [other for other in TRANSACTIONS if _is_mostly_clear(_of(mail, other))]
    return kind if kind in clear else _commonest(_of(mail, *(clear or TRANSACTIONS)))


def _of(mail: Mail, *kinds: MailKind) -> Mail:
    return [heading for heading in mail if heading.kind in kinds]


def _commonest(mail: Mail) -> MailKind:
    return Counter(heading.kind for heading in mail).most_common(1)[0][0]


def _is_bulk(mail: Mail) -> bool:
    return any(heading.has(Trait.BULK) for heading in mail)


def _is_mostly_clear(mail: Mail) -> bool:
    return bool(mail) and sum(heading.has_a_clear_kind for heading in mail) >= HALF * len(mail)
