"""Who wrote a message, from its headers."""

from athenad.domain.mail import Trait
from athenad.domain.sender import KnownBy, Sender
from athenad.text import headers, mime
from athenad.text.mime import Part
from athenad.text.safe import one_line


def sender(message: Part, traits: Trait) -> Sender:
    author = headers.author(message.get("from", ""))
    list_name, _, list_id = mime.decoded(message.get("list-id", "")).rpartition("<")
    stated = Sender.at(
        one_line(author.address).lower(),
        one_line(author.name),
        list_id=one_line(list_id).rstrip(">").lower(),
        list_name=one_line(list_name).strip('" '),
    )
    return stated._replace(known_by=KnownBy.NOTHING) if Trait.FORGED in traits else stated
