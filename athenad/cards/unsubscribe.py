"""A sender's own link to unsubscribe, for the owner to follow. athenad never does."""

import re
from collections.abc import Sequence
from typing import NamedTuple

MAX_LENGTH = 2000

# Nothing that could make the host seem another, or that a client could read as markup or as a second recipient.
_HOST = r"[a-z0-9-]+(?:\.[a-z0-9-]+)+"
_WEB = re.compile(rf"https?://(?P<to>{_HOST})(?::\d+)?(?:[/?#][\w!#$%&()*+,./:;=?@\[\]|~-]*)?", re.I | re.ASCII)
_MAIL = re.compile(rf"mailto:(?P<to>[\w.+=-]+@{_HOST})(?:\?subject=(?:[\w.+=:@/-]|%20|%3[AD])*)?", re.I | re.ASCII)


class UnsubscribeLink(NamedTuple):
    leads_to: str  # a host or an address
    url: str


def unsubscribe_link(offered: Sequence[str]) -> UnsubscribeLink | None:
    """Of those in List-Unsubscribe (RFC 2369), a web page before an address. None if none is plain enough."""
    short = [url for url in offered if len(url) <= MAX_LENGTH]
    pages = filter(None, map(_WEB.fullmatch, short))
    addresses = (found for url in short if (found := _MAIL.fullmatch(url.partition("&")[0])))
    best = next(pages, None) or next(addresses, None)
    return UnsubscribeLink(best["to"].lower(), best[0]) if best else None
