"""One account's state."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from athenad.domain.clock import has_passed
from athenad.domain.errors import AthenaError
from athenad.domain.folders import Status
from athenad.domain.mail import DAY
from athenad.domain.moves.deliveries import SECOND_DELIVERIES
from athenad.domain.notes import Note
from athenad.domain.plan import Plan
from athenad.store.cards import CardTable, DismissalTable
from athenad.store.database import Database
from athenad.store.first_release import FirstReleaseTable
from athenad.store.folders import FolderTable
from athenad.store.journal import Journal
from athenad.store.lessons import LessonTable
from athenad.store.messages import MessageTable
from athenad.store.notes import NoteTable
from athenad.store.places import PlaceTable
from athenad.store.provenance import DeliveryTable, OwnerMoveTable, ProvenanceTable
from athenad.store.read_only import ReadOnlyStore
from athenad.store.verdicts import VerdictTable
from athenad.store.warnings import WarningTable

FILE_NAME = "athenad.sqlite3"
SNAPSHOT_NAME = "model.npz"  # beside it
FORGET_SECONDS = 30 * DAY

CHORES_DONE = Note("housekeeping", float)


@dataclass(frozen=True)
class Login:
    user: str
    host: str

    @classmethod
    def of(cls, user: str, host: str) -> "Login":
        return cls(user.casefold(), host.casefold())


ACCOUNT = Note("account", Login)


class Store:
    def __init__(self, directory: Path) -> None:
        """Makes it if it is missing, and upgrades it if it is old."""
        self.directory = directory
        self.db = db = Database(directory / FILE_NAME)
        try:
            db.upgrade()
        except AthenaError:
            db.close()
            raise
        self.cards = CardTable(db)
        self.deliveries = DeliveryTable(db)
        self.dismissals = DismissalTable(db)
        self.first_release = FirstReleaseTable(db)
        self.folders = FolderTable(db)
        self.journal = Journal(db)
        self.lessons = LessonTable(db)
        self.messages = MessageTable(db)
        self.notes = NoteTable(db)
        self.owner_moves = OwnerMoveTable(db)
        self.places = PlaceTable(db)
        self.provenance = ProvenanceTable(db)
        self.verdicts = VerdictTable(db)
        self.warnings = WarningTable(db)
        self.read_only = ReadOnlyStore(db.read, self.folders.cache, self.lessons.cache)

    def close(self) -> None:
        self.db.close()

    def claim(self, user: str, host: str) -> Login | None:
        """Ties the store to an account. If it holds anything of another, it stays that one's, which is returned."""
        login, earlier = Login.of(user, host), self.notes.get(ACCOUNT)
        if earlier and earlier != login and self.folders.all().by_id:
            return earlier
        self.notes.set(ACCOUNT, login)
        return None

    def leave_server(self) -> None:
        """The same mail is now elsewhere, so no UID means anything and another login may claim the store."""
        with self.db.transaction():
            self.notes.set(ACCOUNT, None)
            for folder in self.folders.all():
                self.folders.distrust_uids(folder.id)

    def commit(self, plan: Plan, now: float) -> None:
        """A gesture is consumed and its moves are journalled together, or not at all."""
        if not plan:
            return
        with self.db.durable_transaction() if plan.card_states else self.db.transaction():
            self.journal.add(plan.moves, self.folders.all(), now)
            self.journal.cancel(plan.cancelled)
            self.lessons.mark_checked(plan.checked, now)
            self.verdicts.save(plan.verdicts, now)
            self.verdicts.save_departures(plan.departures)
            self.owner_moves.remove(plan.settled_owner_moves)
            self.owner_moves.add_confirmed(plan.confirmed)
            self.lessons.confirm(plan.confirmed)
            self.verdicts.set_tags(plan.tags, now)
            self.pin(plan.pinned)
            self.dismissals.update(plan.dismissals)
            self.cards.set_states(plan.card_states, now)
            self.notes.update(plan.notes)

    def pin(self, messages: Sequence[int]) -> None:
        """They are never moved unasked, even if that was planned already."""
        if messages:
            self.provenance.pin(messages)
            self.verdicts.forget_departures(messages)
            self.journal.cancel_unasked(messages)
            delivered_again = self.notes.all(SECOND_DELIVERIES)
            for message in delivered_again.keys() & messages:
                self.notes.set(SECOND_DELIVERIES.of(message), replace(delivered_again[message], is_pinned=True))

    def forget(self, gone_before: float) -> None:
        """Messages, folders and cards that have been gone that long, with all that belonged to them."""
        with self.db.transaction():
            self.messages.forget_missing(gone_before)
            self.folders.forget_gone(gone_before)
            self.cards.forget_removed(gone_before)
            self.notes.drop_orphans()
            self.dismissals.drop_orphans()
            self.deliveries.drop_orphans()

    def retry_unreadable(self) -> None:
        """Makes the next sync take them for new."""
        with self.db.transaction():
            for problem in self.places.problems():
                self.places.remove(problem.folder, [problem.uid])
                self.folders.set_status(problem.folder, Status())

    def do_daily_chores(self, now: float) -> None:
        last_done = self.notes.get(CHORES_DONE)
        if last_done is not None and not has_passed(DAY, since=last_done, now=now):
            return
        self.forget(gone_before=now - FORGET_SECONDS)
        if last_done is not None:  # at the first run they have only just been tried
            self.retry_unreadable()
        self.notes.set(CHORES_DONE, now)
