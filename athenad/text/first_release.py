"""How the first release told messages apart: by a hash of their parsed text. Only its upgrade may use this."""

from dataclasses import replace
from hashlib import blake2b

from athenad.domain.mail import Heading, Mail
from athenad.text import mime


def old_identities(mail: Mail) -> list[int]:
    """If the parser reads it as it did then, but perhaps for a date that it could not read, as one in CET."""
    return [_hashed(mail), _hashed(replace(mail, date=None))]


def old_card_identity(card: Mail, raw: bytes) -> int:
    """Its text was the plain part, exactly as it was written."""
    plain = (part.text for part in mime.read(raw).walk() if part.content_type == "text/plain")
    return _hashed(replace(card, text="\n".join(plain).strip()))


def resembles(mail: Mail, heading: Heading) -> bool:
    """For a message of the same date that the parser now reads differently. A Message-ID excuses one other change."""
    if (mail.message_id, mail.sender.list_id) != (heading.message_id, heading.sender.list_id):
        return False
    agreeing = (mail.sender.from_address == heading.sender.from_address, mail.subject == heading.subject)
    return any(agreeing) if mail.message_id else all(agreeing)


def _hashed(mail: Mail) -> int:
    heading = (mail.message_id, str(mail.date), mail.sender.from_address, mail.subject, mail.sender.list_id)
    parts = (*heading, *mail.recipients, *mail.attachments)
    start = mail.text[:2000].encode().translate(None, b" \t\r\n")[:1000]
    return int.from_bytes(blake2b("\0".join(parts).encode() + start, digest_size=8).digest(), signed=True)
