"""What a message's list headers mean: a discussion, a group that only forwards, or neither."""

import re
from typing import NamedTuple

from athenad.text import authentication, headers, mime
from athenad.text.domains import domain_of, registered_domain
from athenad.text.mime import Part
from athenad.text.safe import one_line
from athenad.text.words import subject_tag, words

_MAILTO = re.compile(r"mailto:([^\s<>?,]*)")
_OF_A_GROUP = ("x-google-group-id", "x-original-sender", "x-original-from")
_ONLY_OF_A_DISCUSSION = ("list-subscribe", "list-owner", "x-mailman-version", "x-mailing-list")
_ADDRESS_OF_A_DISCUSSION = re.compile(r"discuss|-(?:list|l|dev|devel|users?|talk)@|[@.](?:lists?|\w*groups)\.")
_OF_A_LIST_PROGRAM = ("x-beenthere", "x-mailman-version", "x-mailing-list")
_KEEPER_OF_A_LIST = re.compile(r"^owner-|-(?:owner|admin|bounces?|request)(?=@)")


class ListId(NamedTuple):
    id: str
    name: str


def list_id(message: Part) -> ListId:
    name, _, bracketed = mime.decoded(message.get("list-id", "")).rpartition("<")
    return ListId(one_line(bracketed).rstrip(">").lower(), one_line(name).strip('" '))


def post_address(message: Part) -> str:
    """Empty unless it takes posts (RFC 2369, section 3.4)."""
    mailto = _MAILTO.search(message.get("list-post", "").lower())
    return one_line(mailto[1]) if mailto else ""


def is_a_discussions_address(address: str) -> bool:
    return _ADDRESS_OF_A_DISCUSSION.search(address) is not None


def is_forwarding_group(message: Part, subject: str) -> bool:
    """Google gives a team's address the headers of a discussion. Without a further sign it is taken for none."""
    if not message.has_any(_OF_A_GROUP) or not (address := post_address(message)):
        return False
    answers_go_to = {to.address.lower() for to in headers.mailboxes(message.get("reply-to", ""))}
    tag = set(words(subject_tag(subject)))
    return not (
        address in answers_go_to
        or (tag and tag <= set(words(" ".join(list_id(message)))))
        or is_a_discussions_address(address)
        or message.has_any(_ONLY_OF_A_DISCUSSION)
    )


def is_post(message: Part, *, author: str, subject: str, is_reply: bool) -> bool:
    """Whether a member of a discussion wrote it, by its own account."""
    if "list-post" in message:
        return bool(post_address(message)) and not is_forwarding_group(message, subject)
    keeper = headers.author(message.get("sender", "")).address.lower()
    is_by_a_list_program = (
        message.has_any(_OF_A_LIST_PROGRAM)
        or message.get("mailing-list", "").startswith("list ")  # Yahoo Groups
        or _is_addressed_to_the_list_of(keeper, message)
    )
    # The same programs send announcements, which come from the list's own domain.
    return is_by_a_list_program and (is_reply or not f".{domain_of(keeper)}".endswith(f".{domain_of(author)}"))


def came_through_its_list(message: Part, author: str) -> bool:
    """Of a post that failed DMARC. A list breaks its members' signatures, but a forger can add a list's headers."""
    its_domain = registered_domain(list_id(message).id or domain_of(post_address(message)))
    if its_domain is None:
        return False
    results = [result for result in authentication.own_results(message) if result.method in ("spf", "dkim")]
    if any(result.outcome == "pass" and registered_domain(result.domain) == its_domain for result in results):
        return True
    is_disproved = any(result.method == "spf" and (result.domain or result.outcome != "pass") for result in results)
    posts_go_to, written_at = (registered_domain(domain_of(one)) for one in (post_address(message), author))
    return not is_disproved and posts_go_to == its_domain != written_at


def _is_addressed_to_the_list_of(keeper: str, message: Part) -> bool:
    name, is_a_keeper = _KEEPER_OF_A_LIST.subn("", keeper)
    recipients = f"{message.get('to', '')} {message.get('cc', '')}".lower() if is_a_keeper else ""
    return f"{name.partition('@')[0]}@" in recipients
