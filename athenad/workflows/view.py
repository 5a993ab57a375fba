"""All that a workflow may know."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from athenad.domain import aside
from athenad.domain.cards.layout import Layout
from athenad.domain.folders import INBOX, Folder, Folders, Role
from athenad.domain.mail import Place
from athenad.domain.moves.batches import BATCHES, Adoption, Batch, adoptions
from athenad.domain.rules.named_folders import AFTER_READING, LAST_MEANT, Paces
from athenad.domain.rules.rulebook import CORRECTIONS, HOLDS, Rulebook, written
from athenad.domain.settings import CHOSEN, Settings, Switch
from athenad.domain.shared_notes import BRAKED, CARDS_UNREADABLE, DISAPPEARED, PAUSED
from athenad.store.read_only import ReadOnlyStore

if TYPE_CHECKING:  # `athenad status` is not to wait for numpy
    from athenad.model.classifier.ranking import Blend


@dataclass(frozen=True)
class StoreView:
    """Of one moment: make another after a plan has been committed."""

    store: ReadOnlyStore
    configured: Settings
    now: float

    @cached_property
    def settings(self) -> Settings:
        return self.configured.with_chosen(self.store.notes.all(CHOSEN))

    @property
    def layout(self) -> Layout:
        return self.settings.layout

    @cached_property
    def folders(self) -> Folders:
        return self.store.folders.all()

    @cached_property
    def is_paused(self) -> bool:
        notes = self.store.notes
        return any((notes.get(PAUSED), notes.get(BRAKED), notes.get(DISAPPEARED), notes.get(CARDS_UNREADABLE)))

    @property
    def leaving_by(self) -> float:
        """Mail whose time to leave is no later than this is moved now."""
        return -math.inf if self.is_paused else self.now

    @cached_property
    def dismissed(self) -> frozenset[str]:
        """The keys of cards."""
        return self.store.dismissals.all()

    @cached_property
    def rulebook(self) -> Rulebook:
        notes = self.store.notes
        rules = written(self.settings.rules, self.folders, notes.all(LAST_MEANT))
        # A move there is no correction, though it was taken for one until the folder was known.
        of_programs = {folder.id for folder in self.folders.having(Role.OTHER_PROGRAM)}
        corrections = {key: said for key, said in notes.all(CORRECTIONS).items() if said.folder not in of_programs}
        return Rulebook(self.folders, rules, corrections, notes.all(HOLDS))

    @cached_property
    def paces(self) -> Paces:
        notes = self.store.notes
        return Paces(self.settings, self.folders, notes.all(LAST_MEANT), map(self.path, notes.all(AFTER_READING)))

    @cached_property
    def batches(self) -> dict[int, Batch]:
        """By number, the oldest first."""
        return self.store.notes.all(BATCHES)

    @property
    def finished_batches(self) -> list[int]:
        return [number for number, batch in self.batches.items() if batch.filed is not None]

    @cached_property
    def adoptions(self) -> dict[str, Adoption]:
        return adoptions(self.batches, self.folders)

    @cached_property
    def ruled(self) -> set[int]:
        """The folders that rules file in, which need not be learned ones."""
        return {rule.target.id for rule in self.rulebook.rules() if rule.target}

    @property
    def uncategorized(self) -> Folder | None:
        """The one that is configured now, if it exists. Earlier ones keep the role."""
        folder = self.folders.find(self.settings.uncategorized)
        return folder if folder and folder.role is Role.UNCATEGORIZED else None

    @cached_property
    def uncategorized_path(self) -> str | None:
        """Whether or not it exists yet. None if uncertain mail stays where it arrived."""
        if self.uncategorized:
            return self.uncategorized.path
        configured = self.settings.uncategorized
        has_another_role = self.folders.find(configured) is not None  # such as a folder under Trash
        return None if configured.upper() == INBOX or has_another_role else configured

    def aside_path(self, switch: Switch) -> str | None:
        """Whether or not it exists yet. None if that is off, or if its folder has another role, as under Trash."""
        named = self.settings.aside.get(switch)
        folder = self.folders.find(named) if named else None
        if folder is None:
            return named
        return folder.path if folder.role in (aside.ROLES[switch], Role.VIRTUAL) else None

    @property
    def parents_hold_mail(self) -> bool:
        """On some servers a folder holds either mail or folders."""
        actions = self.folders.by_path.get(self.layout.actions)
        others = (folder for folder in self.folders if folder.path != INBOX and folder.role is not Role.VIRTUAL)
        telling = [actions] if actions else list(others)
        return not telling or any(folder.takes_subfolders for folder in telling)

    def home_for_more_actions(self, name: str) -> str:
        return f"{self.layout.actions if self.parents_hold_mail else self.layout.root}/{name}"

    def path(self, folder: int | None) -> str:
        """For showing: empty if the folder is gone."""
        found = self.folders.get(folder)
        return found.path if found else ""

    def learned_folder(self, folder: int | None) -> Folder | None:
        found = self.folders.get(folder)
        return found if found and found.role is Role.CLASS else None

    def proposable(self, folder: int | None) -> Folder | None:
        """If it exists, and is learned or named by a rule."""
        return self.learned_folder(folder) or (self.folders.get(folder) if folder in self.ruled else None)

    def places(self, message: int, *roles: Role) -> list[Place]:
        """Its copies in folders that have these roles."""
        copies = self.store.places.of([message])[message]
        return [place for place in copies if self.folders.by_id[place.folder].role in roles]

    def places_in(self, message: int, folder: int | None) -> list[Place]:
        return [place for place in self.store.places.of([message])[message] if place.folder == folder]


@dataclass(frozen=True)
class View(StoreView):
    """With the model."""

    model: "Blend"
    connected_at: float | None = None  # None for a command that does not connect
