"""Gathers what a new message's timing depends on. The daemon and `evaluate` differ only in where they look it up."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from athenad.domain.folders import Folder
from athenad.domain.mail import FLAGGED, Heading, Trait
from athenad.domain.named import ConfiguredPaces
from athenad.domain.origins import origins
from athenad.domain.settings import Mode, Settings
from athenad.domain.timing import Habit, Kept, Sampled, Situation, habit
from athenad.domain.word import Word
from athenad.model.attention import Attention
from athenad.text.features import Features
from athenad.text.words import thread_subject


class Flagged(NamedTuple):
    heading: Heading
    flags: int


def stays(heading: Heading, settings: Settings) -> bool:
    return not set(settings.staying).isdisjoint(origins(heading.list_id, heading.sender))


class Situations:
    """Of one moment."""

    def __init__(
        self,
        settings: Settings,
        word: Word,
        paces: ConfiguredPaces,
        attention: Attention,
        newest_in: Callable[[Folder], Iterable[Flagged]],
    ) -> None:
        self._settings, self._word, self._paces = settings, word, paces
        self._attention, self._newest_in = attention, newest_in
        self._habits: dict[int, Habit] = {}  # by folder

    def pace(self, folder: Folder) -> Habit:
        if configured := self._paces.of(folder.path):
            return Habit(configured, "set in folders.timing")
        if folder.id not in self._habits:
            self._habits[folder.id] = habit([self._sampled(*one) for one in self._newest_in(folder)])
        return self._habits[folder.id]

    def on_arrival(self, heading: Heading, features: Features, to: Folder | None, now: float) -> Situation:
        """`to` is where it surely belongs."""
        is_tidy = self._settings.mode is Mode.TIDY
        configured = self._paces.of(to.path) if to else None
        return Situation(
            arrived_at=now,
            kept=Kept.CONFIGURED if stays(heading, self._settings) else None,
            to=to.path if to else None,
            pace=self.pace(to).pace if to and is_tidy and heading.has(Trait.BULK) else configured,
            is_bulk=heading.has(Trait.BULK),
            hold=self._word.hold_on(heading),
            for_owner=self._attention.why_for_owner(heading, features) if is_tidy else None,
        )

    def _sampled(self, heading: Heading, flags: int) -> Sampled:
        answered_in = thread_subject(heading.subject) if self._attention.was_answered(heading, flags) else None
        return Sampled(heading.date, heading.has(Trait.BULK), bool(flags & FLAGGED), answered_in)
