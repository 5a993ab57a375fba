"""The status card. `athenad status` prints the same facts."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from zlib import crc32

from athenad.domain.cards import Card, Rank, Section
from athenad.domain.clock import has_passed, horizon
from athenad.domain.folders import ARCHIVES, SPECIAL, UNSORTED, Role
from athenad.domain.folders.roles import WHY_NOT_LEARNED
from athenad.domain.mail import DAY, HOUR, SEEN
from athenad.domain.notes import Note
from athenad.domain.plan import Plan, Reason
from athenad.domain.settings import CHOSEN, Mode, Switch
from athenad.domain.shared_notes import (
    LAST_DRAG_BACK,
    LAST_RUN,
    SYNC_PROGRESS,
    TIDY_DECLINED,
    TUNING,
    Rehearsal,
    SyncProgress,
)
from athenad.domain.training import MIN_FOLDERS, MIN_MESSAGES
from athenad.domain.wording import count
from athenad.workflows.base import Urgency, Workflow
from athenad.workflows.common.bases import checksum
from athenad.workflows.pause import BY_THE_OWNER, count_overdue_snoozes, why_paused
from athenad.workflows.view import StoreView, View

STATUS = "status"
EDITION_HOURS = 6  # how long a card stands if only its figures change
MAX_WARNINGS = 15
PROGRESS_STEPS = 10  # cards, while mail is being read
# A week of right suggestions: the first answer is this old, and of the latest answers enough were yes.
TRIAL_SECONDS, LATEST_ANSWERS, MIN_ANSWERS, MOSTLY_RIGHT = 6 * DAY, 50, 5, 0.9
TOO_LITTLE = (
    "Too little to learn from, so nothing is tagged or moved yet. If your mail is in one big inbox or archive, star "
    "the card “Propose folders”, or run `athenad propose`: you see the folders before anything moves. Or file at least "
    f"{MIN_MESSAGES} messages into {MIN_FOLDERS} or more folders yourself."
)
_NOT_FOR_ASIDE = SPECIAL | ARCHIVES | {Role.EXCLUDED, Role.SHARED}
_BY_MODE = {
    Mode.TAG: "Athena only suggests (mode: tag).",
    Mode.MOVE: "Athena files new mail when it is sure.",
    Mode.TIDY: "Athena files offers and newsletters on arrival, and other mail mostly once it is read (mode: tidy).",
}


@dataclass(frozen=True, kw_only=True)
class Facts:
    """The names of its fields are the keys of `athenad status --json`."""

    mode: Mode
    paused: str | None  # why
    last_run: float | None
    syncing: SyncProgress | None
    learned_messages: int
    learned_folders: int
    waiting: dict[str, int]  # by folder
    filed_last_day: int
    moves_pending: int
    confirmed: int
    corrected: int
    rehearsal: Rehearsal | None
    unread_filed: dict[str, int]  # by folder
    warnings: list[str]
    next_step: str | None


@dataclass(frozen=True, kw_only=True)
class Edition:
    """Of the card. Within its hours only two more come: when mail is filed unread, and when all that is read."""

    number: int
    started_at: float
    tells_of_unread: bool
    has_told_of_unread: bool


EDITION = Note("status edition", Edition)


def facts(view: StoreView) -> Facts:
    store = view.store
    sizes, answered = store.lessons.sizes(), store.lessons.answered()
    syncing, tuning = store.notes.get(SYNC_PROGRESS), store.notes.get(TUNING)
    unread = store.lessons.unread_guesses() | _unread_from_strangers(view)
    return Facts(
        mode=view.settings.mode,
        paused=why_paused(store),
        last_run=store.notes.get(LAST_RUN),
        syncing=syncing if syncing and syncing.total else None,
        learned_messages=sum(sizes.values()),
        learned_folders=len(sizes),
        waiting={folder.path: folder.status.messages for folder in view.folders.having(*UNSORTED)},
        filed_last_day=store.journal.count([Reason.FILED], since=view.now - DAY, until=horizon(view.now)),
        moves_pending=store.journal.count_planned(),
        confirmed=answered.confirmed,
        corrected=answered.corrected,
        rehearsal=tuning.rehearsal if tuning else None,
        unread_filed={view.path(folder): number for folder, number in unread.items()},
        warnings=list(_warnings(view)),
        next_step=_next_step(view),
    )


def _unread_from_strangers(view: StoreView) -> dict[int, int]:
    """By folder."""
    unread = view.store.places.flagged_in(view.folders.having(Role.STRANGERS), SEEN, is_set=False)
    return Counter(place.folder for place in unread)


def headline(facts: Facts) -> str:
    """The most pressing thing."""
    if facts.paused:
        return "filing is paused"
    if facts.syncing:
        return f"reading your mail, {facts.syncing.done:,} of {facts.syncing.total:,}"
    if facts.warnings == [TOO_LITTLE]:
        return "start with “Propose folders”, as there are none to learn from yet"
    if facts.warnings:
        return count(len(facts.warnings), "warning")
    if facts.next_step:
        return "ready for tidy mode, see Settings"
    if facts.unread_filed:
        return f"filed {count(sum(facts.unread_filed.values()), 'unread message')}"
    return "all is well"


def details(facts: Facts) -> list[Section]:
    most_unread = sorted(facts.unread_filed, key=lambda path: -facts.unread_filed[path])
    sections = [
        Section("Warnings", facts.warnings[:MAX_WARNINGS]),
        Section("Next", [facts.next_step] if facts.next_step else []),
        Section("Unread mail that it filed", [f"{path}: {count(facts.unread_filed[path])}" for path in most_unread]),
        present_state(facts),
        accuracy(facts),
    ]
    if facts.paused:
        sections.insert(0, Section("Paused", [facts.paused]))
    return sections


def present_state(facts: Facts) -> Section:
    lines = [
        _BY_MODE[facts.mode],
        f"It has learned {count(facts.learned_messages)} in {count(facts.learned_folders, 'folder')}.",
        *(f"{path} holds {count(number)}." for path, number in facts.waiting.items()),
    ]
    if facts.mode is not Mode.TAG or facts.filed_last_day:
        lines.append(f"It filed {count(facts.filed_last_day)} by itself in the last day.")
    if facts.moves_pending:
        lines.append(f"{count(facts.moves_pending, 'move')} to go.")
    return Section("Now", lines)


def accuracy(facts: Facts) -> Section:
    lines, tried = [], facts.rehearsal
    if tried and tried.messages:
        lines.append(
            f"Tried on your latest {count(tried.messages, 'filed message')}, its first choice was right for "
            f"{tried.right / tried.messages:.0%}."
        )
    if tried and tried.sure:
        lines.append(
            f"It was sure about {tried.sure / tried.messages:.0%} of them, and right about "
            f"{tried.sure_and_right / tried.sure:.0%} of those."
        )
    if facts.confirmed or facts.corrected:
        lines.append(f"Of its sure suggestions you confirmed {facts.confirmed:,} and corrected {facts.corrected:,}.")
    return Section("Accuracy", lines)


def last_run(at: float | None) -> str:
    return "It has not run yet." if at is None else f"Last run: {_moment(at)}."


def _moment(at: float) -> str:
    return f"{datetime.fromtimestamp(at).astimezone():%Y-%m-%d %H:%M %Z}"


class StatusCard(Workflow):
    kinds = (STATUS,)
    shows_cards_during_first_sync = True

    def cards(self, view: View) -> Iterator[Card]:
        """What the owner must know is written at once. The figures come with it, and with each edition."""
        paused, warnings, next_step = why_paused(view.store), list(_warnings(view)), _next_step(view)
        surprise = [paused] if paused and paused != BY_THE_OWNER else []
        news = _gists([*surprise, *warnings[:MAX_WARNINGS], *filter(None, [next_step])])
        edition, syncing = view.store.notes.get(EDITION), view.store.notes.get(SYNC_PROGRESS)
        progress = PROGRESS_STEPS * syncing.done // syncing.total if syncing and syncing.total else None
        # Only a newer card tells a restored store that mail in the inbox may have been taken back: see other_store.py.
        dragged_back_at = view.store.notes.get(LAST_DRAG_BACK)
        milestones = view.settings.mode, len(view.store.lessons.sizes()), view.finished_batches, dragged_back_at
        yield Card(
            kind=STATUS,
            key=STATUS,
            home=view.layout.actions,
            subject="Athena status:",
            revision=checksum(edition.number if edition else 0, bool(paused), len(warnings), progress, milestones),
            news=news,
            tips=["Star this card for a new one, with the figures of the moment."],
            rank=Rank.ALWAYS,
        )

    def with_evidence(self, view: View, cards: list[Card]) -> list[Card]:
        current = facts(view)
        alive = Section.untitled(
            f"As of {_moment(view.now)}. If that is over {EDITION_HOURS + 1} hours ago, athenad has stopped."
        )
        return [replace(card, subject_end=headline(current), sections=[alive, *details(current)]) for card in cards]

    def due(self, view: View, urgency: Urgency) -> Plan:
        if urgency is not Urgency.ROUTINE:
            return Plan()
        last = view.store.notes.get(EDITION)
        has_unread = view.store.lessons.has_unread_guesses() or bool(_unread_from_strangers(view))
        edition = _next_edition(last, view.now, has_unread=has_unread)
        return Plan() if edition == last else Plan.noting(EDITION, edition)

    def is_answerable(self, view: View, card: Card) -> bool:
        """An old one is better than none, until the next has been written."""
        return True


def _next_edition(last: Edition | None, now: float, *, has_unread: bool) -> Edition:
    number = last.number + 1 if last else 0
    if last is None or has_passed(EDITION_HOURS * HOUR, since=last.started_at, now=now):
        return Edition(number=number, started_at=now, tells_of_unread=has_unread, has_told_of_unread=has_unread)
    if has_unread == last.tells_of_unread or (has_unread and last.has_told_of_unread):
        return last
    return replace(last, number=number, tells_of_unread=has_unread, has_told_of_unread=True)


def _gists(texts: list[str]) -> tuple[str, ...]:
    """A warning is the same while only its numbers change."""
    gists = (re.sub(r"\d[\d,]*( \w+)?", "", text) for text in texts)
    return tuple(sorted({f"{crc32(gist.encode()):x}" for gist in gists}))


def _next_step(view: StoreView) -> str | None:
    """Until the owner has set the mode, or has deleted its card."""
    notes = view.store.notes
    is_decided = Switch.MODE in (*view.settings.fixed, *notes.all(CHOSEN)) or notes.get(TIDY_DECLINED)
    if is_decided or view.settings.moves_unasked or not (_has_filed_a_proposal(view) or _has_had_a_good_week(view)):
        return None
    return (
        f"Let new mail file itself: star “Tidy mode” in {view.layout.settings}. That card says what it would do. "
        "Delete it if you would rather not."
    )


def _has_filed_a_proposal(view: StoreView) -> bool:
    folders = (folder for batch in view.batches.values() if batch.filed for folder in batch.folders)
    return any(folder.is_new or folder.senders for folder in folders)


def _has_had_a_good_week(view: StoreView) -> bool:
    first_at, were_right = view.store.verdicts.first_answered_at(), view.store.verdicts.were_right(LATEST_ANSWERS)
    if first_at is None or view.now - first_at < TRIAL_SECONDS:
        return False
    return len(were_right) >= MIN_ANSWERS and sum(were_right) >= MOSTLY_RIGHT * len(were_right)


def _warnings(view: StoreView) -> Iterator[str]:
    yield from view.store.warnings.all().values()
    yield from (rule.problem for rule in view.rulebook.rules() if rule.problem)
    for folder in view.folders.having(*SPECIAL, Role.OWN_MAIL, Role.OTHER_PROGRAM):
        if filed := view.store.journal.count_unread_filed_in(folder):
            yield (
                f"Athena filed {count(filed, 'unread message')} in {folder.path} before it knew that the folder is not "
                f"for that ({WHY_NOT_LEARNED[folder.role]}). Move out what you want to keep; `athenad history` "
                "lists the moves."
            )
    if view.is_paused and (overdue := count_overdue_snoozes(view)):
        yield f"Snoozed mail is due back, but waits until you resume filing: {count(overdue)}."
    for switch, path in view.settings.aside.items():
        if (named := view.folders.find(path)) and named.role in _NOT_FOR_ASIDE:
            yield f"{switch} does nothing, as {path} is not free ({WHY_NOT_LEARNED[named.role]}). Name another folder."
    if problems := view.store.places.problems():
        example = problems[0]
        yield (
            f"{count(len(problems))} could not be read and stayed in place, such as UID {example.uid} in "
            f"{view.path(example.folder)} ({example.text}). They are tried again, at least daily."
        )


WORKFLOW = StatusCard()
