"""The link by which the owner answers a card's real message.

Some clients, such as Roundcube, decode a link twice. So whatever goes into one must mean the same once it is decoded.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote, urlencode

from athenad.domain.mail import Heading
from athenad.text.safe import one_line

MAX_ADDRESSES = 5

_PLAIN_ADDRESS = re.compile(r"[\w.$'*+=^~-]+@[\w.-]+")  # nothing that a client could read as two, or as a field
_MESSAGE_ID = re.compile(r"<[\w.!$'*+/=^~@-]+>", re.ASCII)  # Gmail's have a +, which at worst becomes a space
_READ_AS_SYNTAX = re.compile(r"[&+]|%(?=[0-9A-Fa-f]{2})")
_LOOK_ALIKES = {"&": "＆", "+": "＋", "%": "％"}


class ReplyLink(NamedTuple):
    to: str  # for showing
    url: str


def reply_link(heading: Heading, addresses: Sequence[str]) -> ReplyLink | None:
    """RFC 6068. None if no address is plain enough."""
    usable = [address for address in addresses if _PLAIN_ADDRESS.fullmatch(address)][:MAX_ADDRESSES]
    if not usable:
        return None
    subject = _READ_AS_SYNTAX.sub(lambda sign: _LOOK_ALIKES[sign[0]], one_line(heading.subject))
    fields = {"subject": subject if subject.lower().startswith("re:") else f"Re: {subject}"}
    if _MESSAGE_ID.fullmatch(heading.message_id):
        fields["In-Reply-To"] = heading.message_id
    to = ",".join(quote(address, safe="@") for address in usable)
    return ReplyLink(", ".join(usable), f"mailto:{to}?{urlencode(fields, quote_via=quote)}")
