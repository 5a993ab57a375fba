"""Gathers what a new message's timing depends on. The daemon and `evaluate` differ only in where they look it up."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol

from athenad.domain.folders import Folder
from athenad.domain.kinds import MailKind
from athenad.domain.mail import FLAGGED, Heading, Trait
from athenad.domain.moves.habits import HABIT_MESSAGES, Habit, Sampled, habit
from athenad.domain.moves.timing import Situation
from athenad.domain.rules.named_folders import Paces
from athenad.domain.rules.origins import Origin
from athenad.domain.rules.rulebook import Rulebook
from athenad.domain.settings import Mode, Pace, Settings
from athenad.model.attention import Attention
from athenad.model.routine import Earlier, History
from athenad.text.features import Features
from athenad.text.words import thread_subject


class Flagged(NamedTuple):
    heading: Heading
    flags: int


class Incoming(NamedTuple):
    heading: Heading
    features: Features  # with its spellings
    likeliest: Folder | None  # whether or not that is sure


def is_in_stay_in_inbox(heading: Heading, settings: Settings) -> bool:
    return not set(settings.staying).isdisjoint(heading.sender.names())


def by_the_owners_rules(
    heading: Heading, to: Folder | None, settings: Settings, rulebook: Rulebook, paces: Paces, now: float
) -> Situation:
    """Of a message that arrives now and surely belongs in `to`: all but what the owner's habits say, which is slow."""
    unsure_mail_waits = paces.of(settings.uncategorized) is Pace.AFTER_READING
    return Situation(
        arrived_at=now,
        is_in_stay_in_inbox=is_in_stay_in_inbox(heading, settings),
        to=to.path if to else None,
        pace=paces.of(to.path) if to else Pace.AFTER_READING if unsure_mail_waits else None,
        is_bulk=heading.has(Trait.BULK),
        nature=heading.nature,
        hold=rulebook.hold_on(heading),
    )


class Past(Protocol):
    """Where the owner's mail so far is looked up. Both give the newest first."""

    def newest_in(self, folder: Folder) -> Sequence[Flagged]: ...

    def newest_from(self, origin: Origin) -> Sequence[Earlier]: ...


class Situations:
    """Of one moment."""

    def __init__(self, settings: Settings, paces: Paces, attention: Attention, past: Past) -> None:
        self._settings, self._paces, self._attention, self._past = settings, paces, attention, past
        self._samples: dict[int, Sequence[Flagged]] = {}  # by folder
        self._habits: dict[int, Habit] = {}
        self._histories: dict[Origin, History] = {}

    def habit(self, folder: Folder) -> Habit:
        if folder.id not in self._habits:
            self._habits[folder.id] = habit([self._sampled(*one) for one in self._sample(folder)])
        return self._habits[folder.id]

    def with_habits(self, it: Situation, message: Incoming, now: float) -> Situation:
        """Only tidy mode goes by them."""
        heading, features, likeliest = message
        if self._settings.mode is not Mode.TIDY:
            return it
        it = replace(it, for_owner=self._attention.why_for_owner(heading, features))
        if it.for_owner or heading.is_urgent or heading.kind is MailKind.PERSON:  # it waits whatever the rest says
            return it
        history = self.history(heading, now)
        it = replace(it, doubt=self._doubt(it, likeliest, history))
        if heading.kind is not MailKind.LIST:
            return replace(it, precedent=history.precedent(heading, features))
        is_at_once = likeliest is not None and self.habit(likeliest).pace is Pace.AT_ONCE
        return replace(it, is_at_once=is_at_once, precedent=history.of_a_post())

    def _doubt(self, it: Situation, likeliest: Folder | None, history: History) -> str | None:
        if likeliest and it.to is None and self._paces.of(likeliest.path) in (Pace.AFTER_READING, Pace.NEVER):
            return f"it may belong in {likeliest.path}, whose mail you have set to wait"
        filed_there = self._sample(likeliest)[:HABIT_MESSAGES] if likeliest else ()
        has_kinds = history.has_kinds and all(one.heading.nature for one in filed_there)
        return None if has_kinds else "Athena has to read your older mail again after an upgrade"

    def _sample(self, folder: Folder) -> Sequence[Flagged]:
        if folder.id not in self._samples:
            self._samples[folder.id] = self._past.newest_in(folder)
        return self._samples[folder.id]

    def history(self, heading: Heading, now: float) -> History:
        origin = heading.origin
        if origin is None:
            return History([], now)
        if origin not in self._histories:
            self._histories[origin] = History(self._past.newest_from(origin), now)
        return self._histories[origin]

    def _sampled(self, heading: Heading, flags: int) -> Sampled:
        answered_in = thread_subject(heading.subject) if self._attention.was_answered(heading, flags) else None
        return Sampled(heading.date, heading.has(Trait.BULK), bool(flags & FLAGGED), answered_in)
