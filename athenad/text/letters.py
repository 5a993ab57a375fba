"""What is too dear to tell of all mail, and matters only of a new letter."""

import re
from dataclasses import replace

from athenad.domain.kinds import CALM, URGENT, MailKind
from athenad.domain.mail import Mail, Trait
from athenad.text import kinds
from athenad.text.excerpt import own_text
from athenad.text.kinds import opening

MAX_READ = 4000  # characters

_QUESTION = re.compile(
    r"[^\s?]\s?\?+[!\"'”’»)]*(?:\s|$)"  # that of a link has no space after it
    r"|[？؟፧՞]|(?:す|しょう|せん)か。|[α-ωά-ώ];(?:\s|$)"
)


# The model has met few urgent letters from people, so words help it: those that say so, and those that say when.
_SAYS_IT_IS_URGENT = re.compile(
    r"\b(?:urgen|emergenc|emergenz|asap\b|dringend|notfall|eilt\b|eilig|spoed|noodgeval|piln[eay]|срочн|acil\b|akut)"
    r"|至急|緊急|紧急|긴급|عاجل",
    re.IGNORECASE,
)
_SAYS_SOON = re.compile(
    r"\b(?:immediately|right (?:away|now)|as soon as|today|tonight|tomorrow|this (?:morning|afternoon|evening)"
    r"|(?:call|ring|phone) (?:me|us)|sofort|heute|(?<!guten )morgen|rufen sie|aujourd'hui|ce (?:soir|matin)|demain"
    r"|au plus vite|hoy|mañana|cuanto antes|oggi|stasera|domani|subito|hoje|amanhã|vandaag|vanavond|meteen|bel me)\b"
    r"|今日|本日|明日",
    re.IGNORECASE,
)


def with_its_urgency(mail: Mail) -> Mail:
    """The kind of a person's mail is mostly told by its headers, and then its text has not been read."""
    if mail.nature.kind is MailKind.PERSON and _is_pressing(mail.subject, opening.start(mail.text)):
        return replace(mail, traits=mail.traits | Trait.PRESSING)
    return mail


def _is_pressing(subject: str, start: str) -> bool:
    said, chance = f"{subject} {start}", kinds.urgency_of_a_letter(subject, start)
    return bool(chance >= URGENT or _SAYS_IT_IS_URGENT.search(said) or (chance >= CALM and _SAYS_SOON.search(said)))


def asks_something(raw: bytes, mail: Mail) -> bool:
    """In its author's own words. A subject counts only where it starts the thread."""
    subject = "" if Trait.REPLY in mail.traits else mail.subject
    return _QUESTION.search(f"{subject}\n{own_text(raw)[:MAX_READ]}") is not None
