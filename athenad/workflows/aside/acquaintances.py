"""Who is a stranger. In doubt, nobody is."""

from functools import cached_property

from athenad.domain.folders import TIDYING, Role
from athenad.domain.kinds import MailKind
from athenad.domain.mail import ANSWERED, Heading, Place, Trait
from athenad.domain.notes import Notes
from athenad.domain.plan import Entry, Progress, Reason
from athenad.domain.shared_notes import OWN_ADDRESSES
from athenad.model.attention import Attention
from athenad.text.features import Features, keys_of_all, trusted_address
from athenad.text.organisations import organisation_of
from athenad.workflows.view import View

EARLIER_MESSAGES = 50  # of a sender's, the newest
THREAD_MESSAGES = 20_000  # among which the members of the owner's threads are looked for

ADMITTED = Notes[str, float]("admitted", float)  # by address, when

_KEEPING_OUT = frozenset({Role.STRANGERS, Role.BLOCKED, Role.JUNK})


def was_screened(entry: Entry) -> bool:
    return entry.reason is Reason.SCREENED and entry.progress is not Progress.DROPPED


class Acquaintances:
    """Of one moment. Messages with an id above `after` came since screening was turned on."""

    def __init__(self, view: View, attention: Attention, *, after: int) -> None:
        self._view, self._store, self._attention, self._after = view, view.store, attention, after
        self._own_addresses = view.store.notes.get(OWN_ADDRESSES) or frozenset()

    def is_from_a_stranger(self, heading: Heading, features: Features) -> bool:
        """The cheapest questions come first."""
        addresses = list({heading.sender.address, heading.sender.from_address})
        admitted_at = self._store.notes.get(ADMITTED.of(heading.sender.address))
        if admitted_at is not None or not self._may_wait(heading, features):
            return False
        if self._has_had_mail(addresses, besides=heading.id):
            return False
        keys = keys_of_all([*addresses, trusted_address(heading.sender)])
        if self._store.messages.is_a_correspondent(keys):
            return False
        return keys.isdisjoint(self._written_to) and keys.isdisjoint(self._in_own_threads)

    def _may_wait(self, heading: Heading, features: Features) -> bool:
        """By the message alone."""
        view, address = self._view, heading.sender.address
        if heading.kind is not MailKind.PERSON or not address or address in self._own_addresses:
            return False
        is_a_colleagues = heading.has(Trait.INTERNAL) or organisation_of(address) in self._own_organisations
        if is_a_colleagues or heading.is_urgent or heading.has(Trait.PRESSING):
            return False
        if view.rulebook.rule_for(heading) or view.rulebook.hold_on(heading):
            return False
        as_if_genuine = heading._replace(traits=heading.traits & ~Trait.FORGED.value)  # or forging would be a way in
        return self._attention.why_for_owner(as_if_genuine, features) is None

    def _has_had_mail(self, addresses: list[str], *, besides: int) -> bool:
        others = [one for one in self._store.messages.written_by(addresses, EARLIER_MESSAGES) if one != besides]
        return any(self._was_let_in(message, copies) for message, copies in self._store.places.of(others).items())

    def _was_let_in(self, message: int, copies: list[Place]) -> bool:
        """To delete or archive a stranger's mail does not admit them."""
        roles = {self._view.folders.by_id[copy.folder].role for copy in copies}
        if any(copy.flags & ANSWERED for copy in copies):
            return True
        if self._is_about_to_be_screened(message, copies):
            return False
        if any(map(was_screened, self._store.journal.of_message(message))):
            return bool(roles - _KEEPING_OUT - TIDYING)
        return not roles & _KEEPING_OUT

    def _is_about_to_be_screened(self, message: int, copies: list[Place]) -> bool:
        """Two that come together do not vouch for each other."""
        if message <= self._after or not copies or any(copy.flags for copy in copies):
            return False
        waiting_in = self._view.folders.get(self._store.provenance.stays([message])[message].waiting_in)
        if waiting_in is None or waiting_in.role is not Role.WATCHED:
            return False
        heading, features = self._store.messages.headings([message]), self._store.messages.features([message])
        return self._may_wait(heading[message], features[message])

    @cached_property
    def _own_organisations(self) -> set[str]:
        return set(filter(None, map(organisation_of, self._own_addresses)))

    @cached_property
    def _written_to(self) -> set[int]:
        """At any time. These two are `address_keys`."""
        sent = (place.message for place in self._store.places.mail_in(self._view.folders.having(Role.SENT)))
        return self._store.messages.people(list({*sent, *self._store.messages.written_by(self._own_addresses)}))

    @cached_property
    def _in_own_threads(self) -> set[int]:
        trails = self._store.messages.trails(self._store.messages.by_hand(THREAD_MESSAGES))
        joined = [message for message, own in trails.items() if self._attention.is_in_own_thread(own.tolist())]
        return self._store.messages.people(joined)
