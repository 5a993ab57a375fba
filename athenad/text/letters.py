"""What is too dear to tell of all mail, and matters only of a new letter or of the owner's own."""

import re
from dataclasses import replace

from athenad.domain.kinds import URGENT, MailKind
from athenad.domain.mail import START_BYTES, Mail, Trait
from athenad.text import kinds, mime
from athenad.text.excerpt import own_text
from athenad.text.kinds import opening
from athenad.text.organisations import organisation_of
from athenad.text.parse import MAX_ADDRESSES

MAX_READ = 4000  # characters

_BCC, _PLUS_TAG = re.compile(rb"\n[Bb][Cc][Cc]:"), re.compile(r"\+[^@]*@")
_ADDRESS = re.compile(r"[\w.+='-]{1,64}@[\w.-]+")  # `email` takes quadratic time over a long header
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


def with_traits_of_a_letter(mail: Mail) -> Mail:
    """Those that let a stranger's through. Other mail is as it was."""
    if mail.nature.kind is not MailKind.PERSON:
        return mail
    traits = mail.traits
    if _is_pressing(mail.subject, opening.start(mail.text)):
        traits |= Trait.PRESSING
    if _is_internal(mail):
        traits |= Trait.INTERNAL
    return replace(mail, traits=traits)


def _is_internal(mail: Mail) -> bool:
    """For an owner whose address is known neither from their login nor from their sent mail."""
    author = mail.sender.address
    organisation, recipients = organisation_of(author), [one for one in mail.recipients if one != author]
    addressed = mail.delivered_to or recipients
    return organisation is not None and set(map(organisation_of, addressed)) == {organisation}


def _is_pressing(subject: str, start: str) -> bool:
    said = f"{subject} {start}"
    has_such_words = _SAYS_IT_IS_URGENT.search(said) or _SAYS_SOON.search(said)
    return bool(has_such_words) or kinds.urgency_of_a_letter(subject, start) >= URGENT


def further_recipients(raw: bytes, mail: Mail) -> set[str]:
    """Of mail that the owner sent: the blind ones, those beyond the first few dozen, and each without its +tag."""
    recipients = set(mail.recipients)
    if len(mail.recipients) >= MAX_ADDRESSES or _BCC.search(raw):
        message = mime.read(raw[:START_BYTES])
        listed = " ".join(header for name in ("to", "cc", "bcc") for header in message.uncut(name))
        recipients.update(_ADDRESS.findall(listed.lower()))
    return (recipients | {_PLUS_TAG.sub("@", address) for address in recipients}) - set(mail.recipients)


def asks_something(raw: bytes, mail: Mail) -> bool:
    """In its author's own words. A subject counts only where it starts the thread."""
    subject = "" if Trait.REPLY in mail.traits else mail.subject
    return _QUESTION.search(f"{subject}\n{own_text(raw)[:MAX_READ]}") is not None
