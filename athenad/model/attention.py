"""Which mail is for the owner, although it may be bulk: known by their threads, and by its kind."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from athenad.domain.mail import ANSWERED, DAY, FLAGGED, Heading, Trait
from athenad.domain.wording import day
from athenad.text.features import Features, address_keys, reference_to
from athenad.text.terms import Field, Trail, field_of, kind_of

SAME_SUBJECT_SECONDS = 30 * DAY  # some mail programs tie a reply to its thread by nothing else

_BY_TRAIT = {
    Trait.INVITATION: "it is an invitation",
    Trait.IMPORTANT: "it is marked important",
}


class _Threads:
    """By trail, the date of the latest message that has it."""

    def __init__(self) -> None:
        self.dates: dict[int, int] = {}

    def add(self, date: int, trails: NDArray[np.uint32]) -> None:
        for trail in trails.tolist():
            if kind_of(trail) in (Trail.REFERENCES, Trail.SUBJECT):
                self.dates[trail] = max(date, self.dates.get(trail, date))

    def continued_by(self, heading: Heading, trails: list[int]) -> int | None:
        """The date of the latest in its thread."""

        def is_tied_by(trail: int) -> bool:
            if kind_of(trail) == Trail.REFERENCES:
                return True
            return heading.has(Trait.REPLY) and abs(heading.date - self.dates[trail]) <= SAME_SUBJECT_SECONDS

        return max((self.dates[trail] for trail in trails if trail in self.dates and is_tied_by(trail)), default=None)


class Attention:
    def __init__(self, own_addresses: Iterable[str]) -> None:
        self._addresses = frozenset(filter(None, own_addresses))
        self._terms = {key for keys in address_keys(sorted(self._addresses)).values() for key in keys}
        self._own_messages: dict[int, int] = {}  # dates, by the trail of a reference
        self._written, self._starred = _Threads(), _Threads()

    def is_own(self, heading: Heading) -> bool:
        return heading.sender.address in self._addresses

    def note_written(self, heading: Heading, trails: NDArray[np.uint32]) -> None:
        self._written.add(heading.date, trails)
        if heading.message_id:
            self._own_messages[reference_to(heading.message_id)] = heading.date

    def note_flags(self, heading: Heading, trails: NDArray[np.uint32], flags: int) -> None:
        """The answer itself may have been deleted."""
        if flags & ANSWERED:
            self._written.add(heading.date, trails)
        if flags & FLAGGED:
            self._starred.add(heading.date, trails)

    def was_answered(self, heading: Heading, flags: int) -> bool:
        """The owner answered it, or an answer to it."""
        is_referred_to = bool(heading.message_id) and reference_to(heading.message_id) in self._written.dates
        return bool(flags & ANSWERED) or is_referred_to

    def is_in_own_thread(self, trails: list[int]) -> bool:
        """By its references: one in which the owner wrote."""
        return any(kind_of(trail) == Trail.REFERENCES and trail in self._written.dates for trail in trails)

    def why_for_owner(self, heading: Heading, features: Features) -> str | None:
        trails = features.trails.tolist()
        answered = [self._own_messages[trail] for trail in trails if trail in self._own_messages]
        if answered and not self.is_own(heading):
            return f"it answers your message of {day(max(answered))}"
        if (date := self._written.continued_by(heading, trails)) is not None:
            return f"it continues a thread in which you wrote on {day(date)}"
        if self._starred.continued_by(heading, trails) is not None:
            return "it continues a thread in which you have a star"
        if heading.has(Trait.DISCUSSION) and not self.is_own(heading) and self._is_addressed(features):
            return "it names you in To or Cc"
        if heading.may_be_a_fake:
            return "it failed its sender's DMARC check, so it may be forged"
        return next((why for trait, why in _BY_TRAIT.items() if heading.has(trait)), None)

    def _is_addressed(self, features: Features) -> bool:
        return not self._terms.isdisjoint(features.terms[field_of(features.terms) == Field.PEOPLE].tolist())
