"""What is too dear to tell of all mail, and matters only of a new letter."""

import re
from dataclasses import replace

from athenad.domain.kinds import MailKind
from athenad.domain.mail import Mail, Trait
from athenad.text import kinds
from athenad.text.excerpt import own_text

MAX_READ = 4000  # characters

_QUESTION = re.compile(
    r"[^\s?]\s?\?+[!\"'”’»)]*(?:\s|$)"  # that of a link has no space after it
    r"|[？؟፧՞]|(?:す|しょう|せん)か。|[α-ωά-ώ];(?:\s|$)"
)


def with_its_urgency(mail: Mail) -> Mail:
    """The kind of a person's mail is mostly told by its headers, and then its text has not been read."""
    if mail.nature.kind is MailKind.PERSON and kinds.is_pressing(mail.subject, mail.text):
        return replace(mail, traits=mail.traits | Trait.PRESSING)
    return mail


def asks_something(raw: bytes, mail: Mail) -> bool:
    """In its author's own words. A subject counts only where it starts the thread."""
    subject = "" if Trait.REPLY in mail.traits else mail.subject
    return _QUESTION.search(f"{subject}\n{own_text(raw)[:MAX_READ]}") is not None
