"""Gathers what a new message's timing depends on. The daemon and `evaluate` differ only in where they look it up."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

from athenad.domain.folders import Folder
from athenad.domain.mail import FLAGGED, Heading, Trait
from athenad.domain.moves.habits import Habit, Sampled, habit
from athenad.domain.moves.timing import Situation
from athenad.domain.rules.named_folders import ConfiguredPaces
from athenad.domain.rules.rulebook import Rulebook
from athenad.domain.settings import Mode, Settings
from athenad.model.attention import Attention
from athenad.text.features import Features
from athenad.text.words import thread_subject


class Flagged(NamedTuple):
    heading: Heading
    flags: int


def is_in_stay_in_inbox(heading: Heading, settings: Settings) -> bool:
    return not set(settings.staying).isdisjoint(heading.sender.names())


def by_the_owners_rules(
    heading: Heading, to: Folder | None, settings: Settings, rulebook: Rulebook, paces: ConfiguredPaces, now: float
) -> Situation:
    """Of a message that arrives now and surely belongs in `to`: all but what the owner's habits say, which is slow."""
    return Situation(
        arrived_at=now,
        is_in_stay_in_inbox=is_in_stay_in_inbox(heading, settings),
        to=to.path if to else None,
        pace=paces.of(to.path) if to else None,
        is_bulk=heading.has(Trait.BULK),
        hold=rulebook.hold_on(heading),
    )


class Situations:
    """Of one moment."""

    def __init__(
        self,
        settings: Settings,
        rulebook: Rulebook,
        paces: ConfiguredPaces,
        attention: Attention,
        newest_in: Callable[[Folder], Iterable[Flagged]],
    ) -> None:
        self._settings, self._rulebook, self._paces = settings, rulebook, paces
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
        situation = by_the_owners_rules(heading, to, self._settings, self._rulebook, self._paces, now)
        return self.with_habits(situation, heading, features, to)

    def with_habits(self, it: Situation, heading: Heading, features: Features, to: Folder | None) -> Situation:
        """Only tidy mode goes by them."""
        if self._settings.mode is not Mode.TIDY:
            return it
        pace = self.pace(to).pace if to and it.is_bulk else it.pace
        return replace(it, pace=pace, for_owner=self._attention.why_for_owner(heading, features))

    def _sampled(self, heading: Heading, flags: int) -> Sampled:
        answered_in = thread_subject(heading.subject) if self._attention.was_answered(heading, flags) else None
        return Sampled(heading.date, heading.has(Trait.BULK), bool(flags & FLAGGED), answered_in)
