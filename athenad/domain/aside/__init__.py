"""Putting mail aside: the folders for snoozed mail, for blocked senders and for strangers."""

from collections.abc import Iterable
from dataclasses import dataclass

from athenad.domain.aside.snoozes import Until
from athenad.domain.folders import ASIDE, Folder, Folders, Role, leaf, parent
from athenad.domain.notes import Notes
from athenad.domain.settings import Switch

ROLES = {Switch.SNOOZE: Role.SNOOZE, Switch.BLOCKED: Role.BLOCKED, Switch.STRANGERS: Role.STRANGERS}


@dataclass(frozen=True)
class InUse:
    """It follows the setting, but outlasts it until the snoozed mail has returned."""

    path: str
    after: int  # a message's id: later ones are new to it


IN_USE = Notes[str, InUse]("aside in use", InUse)  # by Switch


def paths_for_mail(switch: Switch, path: str) -> list[str]:
    return [f"{path}/{until}" for until in Until] if switch is Switch.SNOOZE else [path]


def keeps_its_role(folder: Folder, folders: Folders) -> bool:
    """Out of use or renamed: so it is not learned, and what is still snoozed there returns. But Later is given back."""
    above = folders.by_path.get(parent(folder.path))
    is_under_later = above is not None and above.role is Role.SNOOZE
    return folder.role in ASIDE and (folder.role is not Role.SNOOZE or is_under_later or bool(Until.of(folder.path)))


def may_be_a_renamed_snooze_folder(path: str, gone: Iterable[Folder], folders: Folders) -> bool:
    """On some servers a folder that is renamed seems to go, and a new one to come."""
    snoozing = (old.path for old in gone if old.role is Role.SNOOZE and keeps_its_role(old, folders))
    return any(leaf(old) == leaf(path) or parent(old) == parent(path) for old in snoozing)


def all_paths(switch: Switch, path: str) -> set[str]:
    return {path, *paths_for_mail(switch, path)}
