"""The folders that `rules` and `folders.timing` name. A name follows its folder through a rename."""

from collections.abc import Iterable, Mapping

from athenad.domain.folders import INBOX, Folder, Folders, lineage
from athenad.domain.folders.roles import matches
from athenad.domain.notes import Notes, Owner
from athenad.domain.settings import Pace, Settings

LAST_MEANT = Notes[str, int]("named folder", int)  # by the name as typed
AFTER_READING = Notes[int, bool]("after reading", bool, Owner.FOLDER_HISTORY)  # the folders so set by a card


def spellings(typed: str) -> list[str]:
    """People write Work/Clients, or INBOX.Work.Clients as their server does."""
    as_path = typed.strip("/")
    return [as_path, as_path.removeprefix(f"{INBOX}/"), as_path.removeprefix(f"{INBOX}.").replace(".", "/")]


def meant_by(typed: str, folders: Folders, last_meant: Mapping[str, int]) -> Folder | None:
    found = filter(None, map(folders.find, spellings(typed)))
    return next(found, None) or folders.get(last_meant.get(typed))


def all_meant(settings: Settings, folders: Folders, last_meant: Mapping[str, int]) -> dict[str, int]:
    """What LAST_MEANT should be now. A folder that is gone may come back."""
    meant = {}
    for typed in (*settings.paces, *(rule.folder for rule in settings.rules)):
        if folder := meant_by(typed, folders, last_meant):
            meant[typed] = folder.id
        elif typed in last_meant:
            meant[typed] = last_meant[typed]
    return meant


class Paces:
    """As the owner has set them. The configuration outranks a card."""

    def __init__(
        self, settings: Settings, folders: Folders, last_meant: Mapping[str, int], after_reading: Iterable[str]
    ) -> None:
        """`after_reading` has the paths of the folders that a card has set."""
        self._chosen = dict.fromkeys(after_reading, Pace.AFTER_READING)
        self._by_pattern, self._uncategorized = settings.paces, settings.uncategorized
        meant = ((meant_by(typed, folders, last_meant), pace) for typed, pace in settings.paces.items())
        self._by_path = {folder.path: pace for folder, pace in meant if folder}

    def of(self, path: str) -> Pace | None:
        return self.configured(path) or self._chosen.get(path)

    def configured(self, path: str) -> Pace | None:
        """A subfolder has its parent's, and a name outranks a pattern. No pattern means Uncategorized."""
        if path == self._uncategorized:
            return self._by_path.get(path) or self._by_pattern.get(path)
        return next(filter(None, map(self._of_level, reversed(lineage(path)))), None)

    def _of_level(self, path: str) -> Pace | None:
        matching = (pace for typed, pace in self._by_pattern.items() if matches(path, spellings(typed)))
        return self._by_path.get(path) or next(matching, None)
