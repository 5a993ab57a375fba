"""Who wrote a message, from its headers."""

from athenad.domain.mail import Trait
from athenad.domain.sender import KnownBy, Sender
from athenad.text import headers, lists
from athenad.text.headers import Mailbox
from athenad.text.mime import Part
from athenad.text.relays import Relayed
from athenad.text.safe import one_line
from athenad.text.tokens import is_made_up, steady_address


def stated_author(message: Part) -> Mailbox:
    name, address = headers.author(message.get("from", ""))
    return Mailbox(one_line(name), one_line(address).lower())


def sender(message: Part, stated: Mailbox, relayed: Relayed | None, traits: Trait) -> Sender:
    (name, address), relay = relayed or (stated, "")
    list_id, list_name = lists.list_id(message)
    is_discussion = Trait.DISCUSSION in traits
    is_reverse_alias = relayed is not None and address == stated.address and address.endswith(f"@{relay}")
    if not is_discussion and not is_reverse_alias:
        # A relay puts its own bulk headers on people's letters.
        address = steady_address(address, name, is_bulk=Trait.BULK in traits and not relay)

    if Trait.FORGED in traits:
        known_by = KnownBy.NOTHING
    elif list_id and (is_discussion or not (is_made_up(list_id, list_name) or _is_the_relays(message, list_id, relay))):
        known_by = KnownBy.LIST
    else:
        known_by = KnownBy.ADDRESS if address else KnownBy.NOTHING
    return Sender(address, name, stated.address, relay, list_id, list_name, known_by)


def _is_the_relays(message: Part, list_id: str, relay: str) -> bool:
    """And so the same for all whose mail it forwards."""
    return bool(relay) and (f".{list_id}".endswith(f".{relay}") or bool(lists.post_address(message)))
