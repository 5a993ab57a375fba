"""Small stored values. Each is declared once, with its type and with what it belongs to.

PAUSED = Note("paused", str)
DRIFT = Notes[int, Drift]("drift", Drift, Owner.FOLDER)

view.store.notes.get(DRIFT.of(folder.id))  # a Drift, or None
Plan.noting(PAUSED, "You paused it.")

A note's kind and the fields of its type are part of the store's format.
"""

from dataclasses import dataclass
from enum import StrEnum
from typing import Generic, TypeVar

K = TypeVar("K", int, str)
T = TypeVar("T")


class Owner(StrEnum):
    """What a note goes with. The key of a folder's or a message's note is its id."""

    ACCOUNT = "account"  # stays until the code that set it clears it
    FOLDER = "folder"  # goes as soon as the folder is gone or has another role
    FOLDER_HISTORY = "folder history"  # waits until the folder is forgotten, in case it comes back
    MESSAGE = "message"  # goes once a complete sync has found the message in no folder, not even Trash


@dataclass(frozen=True)
class Note(Generic[T]):
    kind: str
    type: type[T]
    owner: Owner = Owner.ACCOUNT
    key: int | str = ""


@dataclass(frozen=True)
class Notes(Generic[K, T]):
    """One note for each key."""

    kind: str
    type: type[T]
    owner: Owner = Owner.ACCOUNT

    def of(self, key: K) -> Note[T]:
        return Note(self.kind, self.type, self.owner, key)
