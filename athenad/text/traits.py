"""What a message says of itself that bears on when it may move. None of it depends on a language."""

import re

from athenad.domain.mail import Trait
from athenad.text import authentication, body, lists
from athenad.text.mime import Part
from athenad.text.words import is_reply

# In characters, without links.
SHORT = 1000
OPENING = 200

_BULK_PRECEDENCES = ("bulk", "list", "junk")
_URGENT_BY_HEADER = {
    "importance": ("high",),  # RFC 2156
    "priority": ("urgent",),
    "x-priority": ("1", "2"),
    "x-msmail-priority": ("high",),
}

_LINK = re.compile(r"(?:https?://|www\.)\S+|(?<!\S)\S{1,64}@\S+")
# Not part of a word, an amount, a date or a telephone number. Scripts without spaces may touch it.
_BEFORE = r"(?<![0-9A-Za-z_#$€£¥+/=.,])(?<!\d[-: ])(?<!\d\) )"
_AFTER = r"(?![0-9A-Za-z_%/€]|[-.,:]\d)"
_FOUR_OR_FIVE = r"(?!(?:19|20)\d\d\b)\d{4,5}"  # but no year
_IN_GROUPS = r"(?:\d{3}[- ]\d{3}|(?!19|20)\d{4}-\d{4}|\d(?: \d){5})(?! \d)"
_CAPITALS_AND_DIGITS = r"(?=[A-Z-]{0,7}\d)(?=[\d-]{0,7}[A-Z])(?:[A-Z\d]{6,8}|[A-Z\d]{3,4}-[A-Z\d]{3,4})"
_LONG_CODE = re.compile(rf"{_BEFORE}(?:\d{{6,8}}|{_IN_GROUPS}|{_CAPITALS_AND_DIGITS}|[A-Z]{{3}}-[A-Z]{{3}}){_AFTER}")
_SHORT_CODE = re.compile(rf"{_BEFORE}{_FOUR_OR_FIVE}{_AFTER}(?! \d)")
_SHORT_CODE_SET_APART = re.compile(rf"(?:^|[:：])[ \t]*{_FOUR_OR_FIVE}\.?[ \t\r]*$", re.MULTILINE)
# Those three are slow to search for, and most lines have not even this.
_START_OF_ANY_CODE = re.compile(r"[A-Z\d](?:[A-Z\d-]{3}| \d |\d\d )")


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
    if not is_a_reply and _is_around_a_code(subject, text):
        found |= Trait.CODE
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


def _is_around_a_code(subject: str, text: str) -> bool:
    """Four or five digits are more often a postcode or a count, so they need to come early or stand out."""
    if _LONG_CODE.search(subject):  # however long the footer
        return True
    lines = [_without_links(line) for line in f"{subject}\n{text}".split("\n")]
    in_one_line = " ".join(" ".join(lines).split())
    if len(in_one_line) > SHORT or not _START_OF_ANY_CODE.search(in_one_line):
        return False
    short_code = _SHORT_CODE.search(in_one_line)
    is_early = short_code is not None and short_code.start() < OPENING
    likely = filter(_START_OF_ANY_CODE.search, lines)
    return is_early or any(_LONG_CODE.search(line) or _SHORT_CODE_SET_APART.search(line) for line in likely)


def _without_links(line: str) -> str:
    may_have_one = "@" in line or "://" in line or "www." in line  # far quicker than the search itself
    return _LINK.sub(" ", line) if may_have_one else line
