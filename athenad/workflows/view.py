"""All that a workflow may know."""

import math
from dataclasses import dataclass
from functools import cached_property

from athenad.domain.cards.layout import Layout
from athenad.domain.folders import INBOX, Folder, Folders, Role
from athenad.domain.mail import Place
from athenad.domain.moves.batches import BATCHES, Adoption, Batch, adoptions
from athenad.domain.rules.named_folders import LAST_MEANT, ConfiguredPaces
from athenad.domain.rules.rulebook import CORRECTIONS, HOLDS, Rulebook, written
from athenad.domain.settings import Settings
from athenad.domain.shared_notes import BRAKED, DISAPPEARED, PAUSED
from athenad.model.classifier.ranking import Blend
from athenad.store.read_only import ReadOnlyStore


@dataclass(frozen=True)
class View:
    """Of one moment: make another after a plan has been committed."""

    store: ReadOnlyStore
    model: Blend
    settings: Settings
    now: float
    connected_at: float | None = None  # None for a command that does not connect

    @property
    def layout(self) -> Layout:
        return self.settings.layout

    @cached_property
    def folders(self) -> Folders:
        return self.store.folders.all()

    @cached_property
    def is_paused(self) -> bool:
        notes = self.store.notes
        return any((notes.get(PAUSED), notes.get(BRAKED), notes.get(DISAPPEARED)))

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
        return Rulebook(self.folders, rules, notes.all(CORRECTIONS), notes.all(HOLDS))

    @cached_property
    def paces(self) -> ConfiguredPaces:
        return ConfiguredPaces(self.settings, self.folders, self.store.notes.all(LAST_MEANT))

    @cached_property
    def batches(self) -> dict[int, Batch]:
        """By number, the oldest first."""
        return self.store.notes.all(BATCHES)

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

    def home_for_more_actions(self, name: str) -> str:
        """In Actions, or beside it where a folder holds either mail or folders."""
        actions = self.folders.by_path.get(self.layout.actions)
        others = (folder for folder in self.folders if folder.path != INBOX and folder.role is not Role.VIRTUAL)
        telling = [actions] if actions else list(others)
        fits_inside = not telling or any(folder.takes_subfolders for folder in telling)
        return f"{self.layout.actions if fits_inside else self.layout.root}/{name}"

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
