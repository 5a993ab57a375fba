"""What kind of mail a message is, and whether it is urgent."""

from athenad.domain.kinds import MailKind, Nature
from athenad.domain.mail import Trait
from athenad.domain.sender import Sender
from athenad.text.mime import Part


def nature(message: Part, sender: Sender, traits: Trait, *, subject: str, text: str) -> Nature:
    if Trait.DISCUSSION in traits:
        return Nature(MailKind.LIST, certainty=1, urgency=0)
    return Nature(MailKind.UNKNOWN if Trait.BULK in traits else MailKind.PERSON, certainty=0, urgency=0)
