"""The status card. `athenad status` prints the same facts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from zlib import crc32

from athenad.domain.cards import Card, Rank, Section
from athenad.domain.clock import horizon
from athenad.domain.folders import SPECIAL, UNSORTED, Role
from athenad.domain.folders.roles import WHY_NOT_LEARNED
from athenad.domain.mail import DAY
from athenad.domain.plan import Reason
from athenad.domain.settings import Mode
from athenad.domain.shared_notes import LAST_RUN, SYNC_PROGRESS, TUNING, Rehearsal, SyncProgress
from athenad.domain.training import MIN_FOLDERS, MIN_MESSAGES
from athenad.domain.wording import count
from athenad.workflows.base import Workflow
from athenad.workflows.pause import BY_THE_OWNER, why_paused
from athenad.workflows.view import StoreView, View

STATUS = "status"
HEARTBEAT_SECONDS = 30 * 60
MAX_WARNINGS = 15
TOO_LITTLE = (
    "Too little to learn from, so nothing is tagged or moved yet. If your mail is in one big inbox or archive, star "
    "the card “Propose folders”, or run `athenad propose`: you see the folders before anything moves. Or file at least "
    f"{MIN_MESSAGES} messages into {MIN_FOLDERS} or more folders yourself."
)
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


def facts(view: StoreView) -> Facts:
    store = view.store
    sizes, answered = store.lessons.sizes(), store.lessons.answered()
    syncing, tuning = store.notes.get(SYNC_PROGRESS), store.notes.get(TUNING)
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
        unread_filed={view.path(folder): unread for folder, unread in store.lessons.unread_guesses().items()},
        warnings=list(_warnings(view)),
    )


def headline(facts: Facts) -> str:
    """The most pressing thing."""
    if facts.paused:
        return "filing is paused"
    if facts.syncing:
        return f"reading your mail, {facts.syncing.done:,} of {facts.syncing.total:,}"
    if facts.warnings == [TOO_LITTLE]:
        return "no folders to learn from yet, so start with “Propose folders”"
    if facts.warnings:
        return count(len(facts.warnings), "warning")
    if facts.unread_filed:
        return f"filed {count(sum(facts.unread_filed.values()), 'unread message')}"
    return "all is well"


def details(facts: Facts) -> list[Section]:
    most_unread = sorted(facts.unread_filed, key=lambda path: -facts.unread_filed[path])
    sections = [
        Section("Warnings", facts.warnings[:MAX_WARNINGS]),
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
    if at is None:
        return "It has not run yet."
    return f"Last run: {datetime.fromtimestamp(at).astimezone():%Y-%m-%d %H:%M %Z}."


class StatusCard(Workflow):
    kinds = (STATUS,)
    shows_cards_during_first_sync = True

    def cards(self, view: View) -> Iterator[Card]:
        """It is rewritten when it has news, and at each heartbeat to show that athenad is alive."""
        current = facts(view)
        sections = details(current)
        alive = Section.untitled(f"{last_run(view.now)} If that is over an hour ago, athenad has stopped.")
        yield Card(
            kind=STATUS,
            key=STATUS,
            home=view.layout.actions,
            subject=f"Athena status: {headline(current)}",
            revision=f"{_heartbeat(view)}:{crc32(repr(sections).encode())}",
            news=_news(current),
            sections=[alive, *sections],
            rank=Rank.ALWAYS,
        )

    def is_answerable(self, view: View, card: Card) -> bool:
        """An old one is better than none, until the next has been written."""
        return True


def _news(facts: Facts) -> tuple[str, ...]:
    """A warning is the same while only its numbers change."""
    surprise = [facts.paused] if facts.paused and facts.paused != BY_THE_OWNER else []
    gists = (re.sub(r"\d[\d,]*( \w+)?", "", text) for text in (*surprise, *facts.warnings[:MAX_WARNINGS]))
    return tuple(sorted({f"{crc32(gist.encode()):x}" for gist in gists}))


def _heartbeat(view: View) -> str:
    """Changes with each connection, and every half hour of it."""
    connected_at = view.now if view.connected_at is None else view.connected_at
    return f"{connected_at}+{(view.now - connected_at) // HEARTBEAT_SECONDS:.0f}"


def _warnings(view: StoreView) -> Iterator[str]:
    yield from view.store.warnings.all().values()
    yield from (rule.problem for rule in view.rulebook.rules() if rule.problem)
    for folder in view.folders.having(*SPECIAL, Role.OWN_MAIL):
        if filed := view.store.journal.count_unread_filed_in(folder):
            yield (
                f"Athena filed {count(filed, 'unread message')} in {folder.path} before it knew that the folder is not "
                f"for that ({WHY_NOT_LEARNED[folder.role]}). Move out what you want to keep; `athenad history` "
                "lists the moves."
            )
    if problems := view.store.places.problems():
        example = problems[0]
        yield (
            f"{count(len(problems))} could not be read and stayed in place, such as UID {example.uid} in "
            f"{view.path(example.folder)} ({example.text}). They are tried again, at least daily."
        )


WORKFLOW = StatusCard()
