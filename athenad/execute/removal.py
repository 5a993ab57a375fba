"""Takes cards off the server or marks them as deleted, and nothing else."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from athenad.cards.render import card_message_id
from athenad.domain.backoff import Backoff
from athenad.domain.cards.reconcile import Removal
from athenad.domain.errors import Refused
from athenad.domain.folders import Folder, Role
from athenad.domain.mail import FLAGGED
from athenad.domain.warnings import Cause, WarningKind
from athenad.imap import changes
from athenad.imap.server import Server
from athenad.store.store import Store
from athenad.text.parse import message_id

NO_TRASH = (
    "The server's own Trash is hidden from IMAP, so old cards cannot be removed for good, and stay in All Mail. "
    "Your mail is not affected. In the provider's settings, let IMAP show Trash."
)


class _Attempt(NamedTuple):
    token: str
    folder: int
    uid: int

    @classmethod
    def at(cls, removal: Removal) -> "_Attempt":
        return cls(removal.token, removal.sighting.folder.id, removal.sighting.uid)


class CardRemover:
    def __init__(self, server: Server, store: Store, *, only_marks: bool = False) -> None:
        """One that `only_marks` them as deleted does the first half of a removal."""
        self._server, self._store, self._only_marks = server, store, only_marks
        self._tried: set[_Attempt] = set()  # each only once, so that a server that ignores us does not keep us busy
        self.backoff = Backoff()  # by folder, after a refusal

    def run(self, removals: Sequence[Removal], now: float) -> int:
        """Returns how many it tried."""
        self._tried &= set(map(_Attempt.at, removals))
        due = (removal for removal in removals if not self.backoff.delays(removal.sighting.folder.path, now))
        untried = [removal for removal in due if _Attempt.at(removal) not in self._tried]
        by_folder: defaultdict[Folder, dict[int, Removal]] = defaultdict(dict)
        for removal in untried:
            by_folder[removal.sighting.folder][removal.sighting.uid] = removal
        for folder, by_uid in by_folder.items():
            spared: Collection[int] = ()
            try:
                spared = self._remove_from(folder, by_uid)
            except Refused as refusal:
                if refusal.is_temporary or folder.role is not Role.SHARED:
                    self.backoff.start(folder.path, now)
                    continue
            self._tried.update(_Attempt.at(removal) for uid, removal in by_uid.items() if uid not in spared)
        return len(untried)

    def warn(self, removals: Sequence[Removal]) -> None:
        """Of the cards that have outlasted their removal, or are bound to."""
        lacks_trash = self._server.quirks.purges_only_in_trash and self._server.real_trash is None
        self._store.warnings.update(WarningKind.NO_TRASH, NO_TRASH, applies=lacks_trash)
        folders = {removal.sighting.folder for removal in removals if _Attempt.at(removal) in self._tried}
        causes = {Cause(WarningKind.CARD_LEFT_SHARED, f.id): f.path for f in folders if f.role is Role.SHARED}
        self._store.warnings.clear(WarningKind.CARD_LEFT_SHARED, keeping=causes)
        for cause, path in causes.items():
            text = f"Others can read a card in {path}, and the server will not let Athena remove it. Ask its owner to."
            self._store.warnings.show(cause, text)

    def _remove_from(self, folder: Folder, by_uid: dict[int, Removal]) -> Collection[int]:
        """A UID goes only just after it was read again as that very card. Returns those that are left for later."""
        fresh = self._server.message_ids(folder.path, folder.uidvalidity, by_uid.keys(), write=True)
        if fresh is None:
            self._server.footprint.paths.add(folder.path)  # so that the next sync looks
            return by_uid.keys()
        just_starred = {uid for uid in fresh if by_uid[uid].unless_starred and fresh[uid].marks.flags & FLAGGED}
        ours = {uid for uid in fresh if message_id(fresh[uid].body) == card_message_id(by_uid[uid].token)}
        if self._only_marks:
            changes.mark_deleted(self._server, ours - just_starred)
        else:
            discard(self._server, folder, ours - just_starred)
        return just_starred


def discard(server: Server, folder: Folder, uids: Collection[int]) -> None:
    """Where an expunge only takes a label off, a card goes to Trash, and the next pass purges it there."""
    is_final_here = folder.path in (server.real_trash, server.quirks.recovery_folder)
    if server.quirks.purges_only_in_trash and server.real_trash and not is_final_here:
        changes.move(server, uids, server.real_trash)
    else:
        changes.purge(server, uids)
