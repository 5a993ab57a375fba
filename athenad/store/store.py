"""One account's state."""

from pathlib import Path

from athenad.domain.errors import NeedsOwner
from athenad.domain.plan import Plan
from athenad.store.cards import Cards
from athenad.store.database import Database
from athenad.store.journal import Journal
from athenad.store.lessons import Lessons
from athenad.store.messages import Messages
from athenad.store.notes import Notes
from athenad.store.places import Places
from athenad.store.verdicts import Verdicts

FILE_NAME = "athenad.sqlite3"


class Store:
    def __init__(self, directory: Path, file_name: str = FILE_NAME) -> None:
        self.directory = directory
        self.db = db = Database(directory / file_name)
        self.notes, self.places, self.messages, self.lessons = (Notes(db), Places(db), Messages(db), Lessons(db))
        self.verdicts, self.journal, self.cards = Verdicts(db), Journal(db), Cards(db)

    def close(self) -> None:
        self.db.connection.close()

    def claim(self, user: str, host: str) -> None:
        """Ties the store to an account, as soon as it holds anything of it."""
        account, owner = [user.casefold(), host.casefold()], self.notes.get("account")
        if owner not in (None, account) and self.places.folders().by_id:
            raise NeedsOwner(
                f"{self.directory} holds the state of {owner[0]} at {owner[1]}, not of {user} at {host}. For "
                "another account, set another state_dir. If the same mail has moved, run `athenad rebuild --moved`."
            )
        self.notes.set("account", account)

    def commit(self, plan: Plan, now: float) -> None:
        """A gesture is consumed and its moves are journalled together, or not at all."""
        if not plan:
            return
        with self.db.durable_transaction() if plan.card_states else self.db.transaction():
            self.journal.add(plan.moves, self.places.folders(), now)
            self.journal.cancel(plan.cancelled)
            self.lessons.mark_checked(plan.checked, now)
            self.verdicts.save(plan.verdicts, now)
            self.lessons.confirm(plan.confirmed)
            self.messages.hold(plan.held)
            self.notes.dismiss(plan.dismissals)
            self.cards.set_states(plan.card_states, now)
            self.notes.update(plan.notes)
