"""Putting mail aside: the folders for snoozed mail, for blocked senders and for strangers."""

from dataclasses import dataclass

from athenad.domain.aside.snoozes import Until
from athenad.domain.folders import Folder, Role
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


def outlasts_its_use(folder: Folder) -> bool:
    """Its role does, so that it is not learned, and so that what is still dragged to Tomorrow comes straight back."""
    return folder.role is not Role.SNOOZE or Until.of(folder.path) is not None


def all_paths(switch: Switch, path: str) -> set[str]:
    return {path, *paths_for_mail(switch, path)}
