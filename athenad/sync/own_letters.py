"""Notes whom the owner's own mail went to, and whether it asks something. Both need more than its features hold."""

from athenad.domain.aside.questions import ASKED, STALE_SECONDS
from athenad.domain.folders import Folder, Role
from athenad.domain.mail import Mail
from athenad.domain.shared_notes import OWN_ADDRESSES
from athenad.store.messages import Reading
from athenad.store.store import Store
from athenad.text import letters
from athenad.text.features import keys_of_all


class OwnLetters:
    """Of one folder. Other people's mail is passed over."""

    def __init__(self, store: Store, folder: Folder) -> None:
        self._store, self._role = store, folder.role
        self._own_addresses = store.notes.get(OWN_ADDRESSES) or frozenset()

    def note_recipients(self, mail: Mail, raw: bytes) -> None:
        if self._is_the_owners(mail) and (further := letters.further_recipients(raw, mail)):
            self._store.messages.add_correspondents(keys_of_all(further))

    def note_question(self, message: int, reading: Reading, raw: bytes, now: float) -> None:
        mail, is_recent = reading.mail, reading.features.date >= now - STALE_SECONDS
        if is_recent and self._is_the_owners(mail) and mail.recipients and letters.asks_something(raw, mail):
            self._store.notes.set(ASKED.of(message), mail.recipients)

    def _is_the_owners(self, mail: Mail) -> bool:
        is_by_its_address = mail.sender.address in self._own_addresses and mail.sender.origin is not None
        return self._role is Role.SENT or (is_by_its_address and self._role not in (Role.SHARED, Role.DRAFTS))
