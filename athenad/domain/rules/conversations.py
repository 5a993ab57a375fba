"""Whether two messages are of one conversation."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Conversation:
    """As one message shows it, in hashes. It is stored."""

    subject: int | None  # without its Re
    messages: frozenset[int]  # itself, and those that it refers to
    is_reply: bool

    def is_also_that_of(self, other: "Conversation") -> bool:
        """It takes two signs: notices repeat a subject, and a newsletter's issues may all refer to one message."""
        has_same_subject = self.subject is not None and self.subject == other.subject
        is_referred_to = not self.messages.isdisjoint(other.messages)
        return sum((has_same_subject, is_referred_to, self.is_reply or other.is_reply)) >= 2
