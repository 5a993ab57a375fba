"""The link by which the owner answers a card's real message."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote, urlencode

from athenad.domain.mail import Heading

MAX_ADDRESSES = 5

_PLAIN_ADDRESS = re.compile(r"[\w.!#$%&'*+/=?^`{|}~-]+@[\w.-]+")  # nothing that a client could read as two
_MESSAGE_ID = re.compile(r"<[!-;=?-~]+>")


class ReplyLink(NamedTuple):
    to: str  # for showing
    url: str


def reply_link(heading: Heading, addresses: Sequence[str]) -> ReplyLink | None:
    """RFC 6068. None if no address is plain enough."""
    usable = [address for address in addresses if _PLAIN_ADDRESS.fullmatch(address)][:MAX_ADDRESSES]
    if not usable:
        return None
    is_marked = heading.subject.lower().startswith("re:")
    fields = {"subject": heading.subject if is_marked else f"Re: {heading.subject}"}
    if _MESSAGE_ID.fullmatch(heading.message_id):
        fields["In-Reply-To"] = heading.message_id
    to = ",".join(quote(address, safe="@") for address in usable)
    return ReplyLink(", ".join(usable), f"mailto:{to}?{urlencode(fields, quote_via=quote)}")
