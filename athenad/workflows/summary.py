"""With summary_at, one unread card a day in the inbox: what was moved and is still unread."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

from athenad.domain import clock
from athenad.domain.cards import Card, Gesture, Hint, Section
from athenad.domain.clock import horizon
from athenad.domain.folders import INBOX
from athenad.domain.mail import DAY, SEEN, Heading, Trait
from athenad.domain.notes import Note
from athenad.domain.plan import UNASKED, Plan, Progress
from athenad.domain.wording import count, listed
from athenad.workflows.base import Urgency, Workflow
from athenad.workflows.view import View

KIND = "summary"
LISTED_SECONDS = 7 * DAY
# To be read on a phone. What is left out is counted.
MAX_LINES, MAX_LINES_A_FOLDER, MAX_OLD_BULK_A_FOLDER = 300, 50, 3


@dataclass(frozen=True, kw_only=True)
class Summary:
    day: date  # whose time of day it is for
    at: float
    last_at: float  # the one before it; 0 for the first
    unread: int  # 0 if it has no card, or has it no longer
    new: int  # of those, since the one before it


LATEST = Note("summary", Summary)


class _Unread(NamedTuple):
    path: str
    heading: Heading
    moved_at: float

    @property
    def is_bulk(self) -> bool:
        return self.heading.has(Trait.BULK)


class Summarising(Workflow):
    """The `revision` of its card is the day."""

    kinds = (KIND,)

    def cards(self, view: View) -> Iterator[Card]:
        latest = view.store.notes.get(LATEST)
        if view.settings.summary_at is not None and latest and latest.unread:
            subject = f"Athena filed {count(latest.unread, 'unread message')}"
            if latest.new < latest.unread:
                subject += f", {latest.new or 'none'} of them new"
            yield Card(kind=KIND, key=KIND, home=INBOX, subject=subject, revision=str(latest.day), is_unread=True)

    def with_evidence(self, view: View, cards: list[Card]) -> list[Card]:
        latest = view.store.notes.get(LATEST)
        last_at = latest.last_at if latest else 0
        hints = [
            Hint("Move a message back to the inbox", "and its sender's mail stays there until you have read it."),
            Hint("Delete, archive or star this summary", "to clear it away. Otherwise the next one replaces it."),
        ]
        return [replace(card, sections=_sections(_unread(view, last_at), last_at), hints=hints) for card in cards]

    def answer(self, view: View, gesture: Gesture) -> Plan:
        latest = view.store.notes.get(LATEST)
        if latest and str(latest.day) == gesture.card.revision:
            return Plan.noting(LATEST, replace(latest, unread=0))
        return Plan()

    def due(self, view: View, urgency: Urgency) -> Plan:
        """When all else is done, so that the one after downtime has the mail that came meanwhile."""
        at, latest = view.settings.summary_at, view.store.notes.get(LATEST)
        if urgency is not Urgency.IDLE:
            return Plan()
        if at is None:
            return Plan.clearing(LATEST) if latest else Plan()
        day = clock.latest_day(at, view.now)
        if latest and latest.day >= day and latest.at <= horizon(view.now):
            return Plan()
        last_at = latest.at if latest else 0
        unread = _unread(view, last_at)
        if latest is None:  # the first waits until there is something to tell, and its time has come
            is_today = day == date.fromtimestamp(view.now)
            if not any(is_today or one.moved_at <= clock._moment_on(day, at) for one in unread):
                return Plan()
        new = sum(one.moved_at > last_at for one in unread)
        summary = Summary(day=day, at=view.now, last_at=last_at, unread=len(unread), new=new)
        return Plan.noting(LATEST, summary) + Plan(more=True)

    def next_due(self, view: View) -> float | None:
        at = view.settings.summary_at
        return None if at is None else clock.next_daily(at, view.now)


def _unread(view: View, last_at: float) -> list[_Unread]:
    """Of the last days, and all since the last summary. Newest first."""
    since = min(view.now - LISTED_SECONDS, last_at or view.now)
    entries = view.store.journal.between(since, horizon(view.now), UNASKED)
    latest = {entry.message: entry for entry in entries if entry.progress is Progress.DONE}
    places, headings = view.store.places.of(latest), view.store.messages.headings(latest)
    unread = [
        _Unread(view.path(entry.target), headings[message], entry.at)
        for message, entry in latest.items()
        if any(place.folder == entry.target and not place.flags & SEEN for place in places[message])
    ]
    return sorted(unread, key=lambda one: -one.heading.date)


def _sections(unread: list[_Unread], last_at: float) -> list[Section]:
    """People before lists: among the folders, and in each."""
    by_folder: dict[str, list[_Unread]] = {}
    for one in sorted(unread, key=lambda one: (one.is_bulk, one.moved_at <= last_at)):
        by_folder.setdefault(one.path, []).append(one)

    sections, room = [], MAX_LINES
    for path, own in by_folder.items():
        old_bulk = [one for one in own if one.is_bulk and one.moved_at <= last_at]  # which come last
        worth_a_line = len(own) - len(old_bulk[MAX_OLD_BULK_A_FOLDER:])
        lines = [listed(one.heading) for one in own[: min(worth_a_line, MAX_LINES_A_FOLDER, room)]]
        room -= len(lines)
        if left_out := len(own) - len(lines):
            lines.append(f"and {left_out:,} more" if lines else count(left_out))
        ages = Counter("new" if one.moved_at > last_at else "earlier" for one in own)
        sections.append(Section(f"{path} ({', '.join(f'{size:,} {age}' for age, size in ages.items())})", lines))
    return sections


WORKFLOW = Summarising()
