"""What a message says of itself that bears on when it may move. None of it depends on a language."""

from athenad.domain.mail import Trait
from athenad.text import authentication, body, lists
from athenad.text.mime import Part
from athenad.text.words import is_reply

_BULK_PRECEDENCES = ("bulk", "list", "junk")
_URGENT_BY_HEADER = {
    "importance": ("high",),  # RFC 2156
    "priority": ("urgent",),
    "x-priority": ("1", "2"),
    "x-msmail-priority": ("high",),
}


def traits(message: Part, *, author: str, is_relayed: bool, subject: str, text: str, refers_to: set[str]) -> Trait:
    """`author` is the address in From, and `refers_to` has the Message-IDs of other messages."""
    found, is_a_reply = Trait(0), is_reply(subject)
    failed_dmarc = authentication.failed_dmarc(message)
    if failed_dmarc or (is_relayed and authentication.failed_dmarc_at_relay(message, text)):
        found |= Trait.FORGED
    if _is_bulk(message):
        found |= Trait.BULK
        is_post = lists.is_post(message, author=author, subject=subject, is_reply=is_a_reply)
        if is_post and (not failed_dmarc or lists.came_through_its_list(message, author)):
            found |= Trait.DISCUSSION
    if refers_to:
        found |= Trait.THREADED
    if is_a_reply or (refers_to and _is_an_answer_by_hand(message, found, refers_to)):
        found |= Trait.REPLY
    if message.get("auto-submitted", "").lower().startswith("auto-replied") or "x-autoreply" in message:
        found |= Trait.AUTO_REPLY
    if body.has_invitation(message):
        found |= Trait.INVITATION
    if any(message.get(name, "").lower().startswith(values) for name, values in _URGENT_BY_HEADER.items()):
        found |= Trait.IMPORTANT
    return found


def _is_an_answer_by_hand(message: Part, found: Trait, refers_to: set[str]) -> bool:
    """Programs thread their notices with the same headers."""
    is_automatic = not message.get("auto-submitted", "no").lower().startswith("no")
    if is_automatic or (Trait.BULK in found and Trait.DISCUSSION not in found):
        return False
    return any(named.partition(">")[0] in refers_to for named in message.get("in-reply-to", "").split("<"))


def _is_bulk(message: Part) -> bool:
    is_said_outright = message.get("precedence", "").lower().startswith(_BULK_PRECEDENCES)
    return is_said_outright or "list-id" in message or "list-unsubscribe" in message
