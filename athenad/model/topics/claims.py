"""How a proposed folder says which mail it takes: all of a list's or a sender's, or only that of one kind."""

from typing import NamedTuple

from athenad.domain.kinds import MailKind
from athenad.domain.mail import Heading, Trait
from athenad.domain.rules.origins import Origin, OriginKind
from athenad.text.words import subject_tag

_BY_TAG = "tag:"


class Claim(NamedTuple):
    origin: Origin  # a list that is known only by its subject tag goes by that, in brackets
    kind: MailKind | None = None  # None for all its mail

    @classmethod
    def from_key(cls, key: str) -> "Claim":
        if key.startswith(_BY_TAG):
            return cls(Origin(OriginKind.LIST, f"[{key.removeprefix(_BY_TAG)}]"))
        first_word, _, rest = key.partition(" ")
        has_a_kind = first_word in tuple(MailKind)
        return cls(Origin.from_key(rest), MailKind(first_word)) if has_a_kind else cls(Origin.from_key(key))


def keys_of(heading: Heading) -> list[str]:
    """By which a folder may claim it, the narrowest first. They are stored."""
    origin = heading.origin
    by_sender = [key_of_kind(origin, heading.kind), origin.key] if origin else []
    return [tag, *by_sender] if (tag := key_of_tag(heading)) else by_sender


def key_of_kind(origin: Origin, kind: MailKind) -> str:
    return f"{kind} {origin.key}"


def key_of_tag(heading: Heading) -> str:
    """Empty unless it may be from a list that is known by nothing else."""
    may_be_a_post = heading.has(Trait.BULK) and not heading.list_id and not heading.may_be_a_fake
    tag = subject_tag(heading.subject).casefold() if may_be_a_post else ""
    return f"{_BY_TAG}{tag}" if tag else ""
