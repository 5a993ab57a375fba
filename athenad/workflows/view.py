"""What the workflows may read, and the few helpers that they share."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from athenad.config.schema import Config
from athenad.domain.cards import Action, Card, Kind, Section
from athenad.domain.folders import ACTIONS, Folder, Folders, Role
from athenad.domain.mail import DAY, Place
from athenad.domain.plan import Move, Plan, Reason
from athenad.model.classifier import Blend
from athenad.store.store import Store

RESULT_SECONDS = 3 * DAY


@dataclass(frozen=True)
class View:
    store: Store
    model: Blend
    config: Config
    now: float

    @cached_property
    def folders(self) -> Folders:
        return self.store.folders.all()

    @cached_property
    def dismissed(self) -> frozenset[str]:
        return self.store.dismissals.all()

    def path(self, folder: int | None) -> str:
        return self.folders.by_id[folder].path if folder in self.folders.by_id else ""

    def class_path(self, folder: int | None) -> str:
        """Empty unless the folder may be proposed."""
        return self.path(folder) if self.class_at(self.path(folder)) else ""

    def class_at(self, path: str) -> Folder | None:
        folder = self.folders.by_path.get(path)
        return folder if folder and folder.role is Role.CLASS else None

    def places(self, message: int, *roles: Role) -> list[Place]:
        return [p for p in self.store.places.of([message])[message] if self.folders.by_id[p.folder].role in roles]

    def moves(self, places: Iterable[Place], to: Folder, reason: Reason) -> Plan:
        return Plan(moves=[Move(place, to.path, reason) for place in places if place.folder != to.id])

    def result(self, about: str, subject: str, *lines: str, folder: str = "") -> Plan:
        """A card that reports what came of an action. It replaces the last one about the same thing."""
        return Plan(bag={f"result:{about}": {"subject": subject, "lines": lines, "folder": folder, "at": self.now}})

    def result_cards(self) -> Iterator[Card]:
        for about, result in self.store.bag.under("result").items():
            if self.now - result["at"] < RESULT_SECONDS:
                key, sections = f"result:{about}", [Section("", result["lines"])]
                yield Card(
                    Kind.ACTION,
                    key,
                    ACTIONS,
                    result["subject"],
                    folder=result["folder"],
                    action=Action.RESULT,
                    revision=str(result["at"]),
                    sections=sections,
                )


def action_card(
    action: Action,
    subject: str,
    star: str,
    *sections: Section,
    folder: Folder | None = None,
    home: str = ACTIONS,
    revision: str = "",
) -> Card:
    path, ref = (folder.path, folder.id) if folder else ("", 0)
    return Card(Kind.ACTION, f"{action}:{ref}", home, subject, 0, path, action, ref, revision, star, list(sections))


def count(number: int, noun: str = "message") -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
