"""One unread card a day in the inbox: what was moved and is still unread, with what is likeliest wanted first.

Other workflows contribute sections of their own.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache
from itertools import islice
from typing import NamedTuple

from athenad.domain import clock
from athenad.domain.cards import Card, Gesture, Hint, Section
from athenad.domain.clock import horizon
from athenad.domain.folders import INBOX, Role
from athenad.domain.kinds import BROADCASTS, TRANSACTIONS, MailKind
from athenad.domain.mail import DAY, SEEN, Heading, Place, Trait
from athenad.domain.notes import Note
from athenad.domain.plan import Plan, Progress, Reason
from athenad.domain.rules.origins import Origin
from athenad.domain.wording import count, listed
from athenad.workflows import dispatch
from athenad.workflows.base import Contribution, Urgency, Workflow
from athenad.workflows.view import View

KIND = "summary"
LISTED_SECONDS = 7 * DAY
# To be read on a phone. What is left out is counted.
MAX_LINES, MAX_LINES_A_FOLDER, MAX_OLD_POSTS_A_FOLDER = 300, 50, 3

# How likely the owner is to want a message, before their habits with its sender are known. That counts as two messages.
_INTEREST = dict.fromkeys(TRANSACTIONS, 0.7) | {
    MailKind.LIST: 0.4,
    MailKind.UNKNOWN: 0.4,
    MailKind.NEWSLETTER: 0.3,
    MailKind.SOCIAL: 0.1,
    MailKind.OFFER: 0.05,
}
WORTH_OF_A_KIND = 2
HABIT_MESSAGES = 20  # of a sender's, the newest


@dataclass(frozen=True, kw_only=True)
class Summary:
    day: date  # whose time of day it is for
    at: float
    last_at: float  # the one before it; 0 for the first
    unread: int  # with neither these nor headlines it has no card, or has it no longer
    new: int  # of those, since the one before it
    strangers: int = 0  # of those
    headlines: list[str] = field(default_factory=list)  # these two were contributed
    sections: list[Section] = field(default_factory=list)

    @property
    def subject(self) -> str | None:
        if not self.unread:
            return f"Athena: {', '.join(self.headlines)}" if self.headlines else None
        filed = [f"Athena filed {count(self.unread, 'unread message')}"]
        if self.new < self.unread:
            filed.append(f"{self.new or 'none'} of them new")
        if self.strangers:
            filed.append(f"{self.strangers:,} from strangers")
        return "; ".join([", ".join(filed), *self.headlines])


LATEST = Note("summary", Summary)
LAST_ASKED = Note("asked for the first summary", date)


class _Unread(NamedTuple):
    path: str
    heading: Heading
    moved_at: float
    is_new: bool  # since the last summary
    was_sent_before: bool = False  # an offer that an earlier summary has listed
    is_a_strangers: bool = False

    @property
    def is_listed_once(self) -> bool:
        """In a language without examples, a broadcast is known only as bulk."""
        is_like_one = self.heading.kind is MailKind.UNKNOWN and self.heading.has(Trait.BULK)
        return (self.heading.kind in BROADCASTS or is_like_one) and not self.heading.is_urgent

    @property
    def may_get_a_line(self) -> bool:
        return self.is_a_strangers or not self.is_listed_once or (self.is_new and not self.was_sent_before)


class Summarising(Workflow):
    """The `revision` of its card is the day."""

    kinds = (KIND,)

    def cards(self, view: View) -> Iterator[Card]:
        latest = view.store.notes.get(LATEST)
        if view.settings.summary_at is not None and latest and (subject := latest.subject):
            yield Card(kind=KIND, key=KIND, home=INBOX, subject=subject, revision=str(latest.day), is_unread=True)

    def with_evidence(self, view: View, cards: list[Card]) -> list[Card]:
        latest = view.store.notes.get(LATEST)
        last_at = latest.last_at if latest else 0
        hints = [
            Hint("Move a message back to the inbox", "and its sender's mail stays there until you have read it."),
            Hint("Delete, archive or star this summary", "to clear it away. Otherwise the next one replaces it."),
        ]
        unread, contributed = _by_interest(view, _unread(view, last_at)), latest.sections if latest else []
        strangers = [one for one in unread if one.is_a_strangers]
        filed = [one for one in unread if not one.is_a_strangers]
        if strangers:
            hints.insert(0, Hint("Answer a stranger, or move their mail to the inbox,", "to admit them."))
        sections = [*_sections(strangers), *contributed, *_sections(filed)]
        return [replace(card, sections=sections, hints=hints) for card in cards]

    def answer(self, view: View, gesture: Gesture) -> Plan:
        latest = view.store.notes.get(LATEST)
        if latest and str(latest.day) == gesture.card.revision:
            return Plan.noting(LATEST, replace(latest, unread=0, headlines=[], sections=[]))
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
        is_today = day == date.fromtimestamp(view.now)
        if latest or any(is_today or clock.next_daily(at, one.moved_at) <= view.now for one in unread):
            return _make(view, day, last_at, unread, dispatch.for_summary(view, last_at))
        # The first waits until there is something to tell, and its time has come.
        last_asked = view.store.notes.get(LAST_ASKED)
        if last_asked == day:
            return Plan()
        contributions = dispatch.for_summary(view, last_at) if is_today or last_asked else []
        has_news = any(one.headline for one in contributions)
        return _make(view, day, last_at, unread, contributions) if has_news else Plan.noting(LAST_ASKED, day)

    def next_due(self, view: View) -> float | None:
        at = view.settings.summary_at
        return None if at is None else clock.next_daily(at, view.now)


def _make(view: View, day: date, last_at: float, unread: list[_Unread], contributions: list[Contribution]) -> Plan:
    summary = Summary(
        day=day,
        at=view.now,
        last_at=last_at,
        unread=len(unread) if any(one.may_get_a_line for one in unread) else 0,
        new=sum(one.is_new for one in unread),
        strangers=sum(one.is_a_strangers for one in unread),
        headlines=[one.headline for one in contributions if one.headline],
        sections=[one.section for one in contributions],
    )
    made = Plan.noting(LATEST, summary) + Plan.clearing(LAST_ASKED) + Plan(more=True)
    return sum((one.plan for one in contributions if summary.subject or not one.section.lines), made)


def _unread(view: View, last_at: float) -> list[_Unread]:
    """Of the last days, and all since the last summary. Strangers' mail however old. Newest first."""
    since = min(view.now - LISTED_SECONDS, last_at or view.now)
    entries = view.store.journal.unasked_between(since, horizon(view.now), [Reason.FILED, Reason.UNSURE])
    latest = {entry.message: entry for entry in entries if entry.progress is Progress.DONE}
    places, headings = view.store.places.of(latest), view.store.messages.headings(latest)
    unread = [
        _Unread(view.path(entry.target), headings[message], entry.at, is_new=entry.at > last_at)
        for message, entry in latest.items()
        if any(place.folder == entry.target and not place.flags & SEEN for place in places[message])
    ]
    # Not a newsletter, whose issues may all have one subject.
    offers = {listed(one.heading) for one in unread if one.heading.kind is MailKind.OFFER and not one.is_new}
    unread = [one._replace(was_sent_before=listed(one.heading) in offers) for one in unread]
    return sorted(unread + _from_strangers(view, last_at), key=lambda one: -one.heading.date)


def _from_strangers(view: View, last_at: float) -> list[_Unread]:
    places = view.store.places.flagged_in(view.folders.having(Role.STRANGERS), SEEN, is_set=False)
    messages = [place.message for place in places]
    headings, stays = view.store.messages.headings(messages), view.store.provenance.stays(messages)

    def unread(place: Place) -> _Unread:
        at = stays[place.message].arrived_at
        return _Unread(view.path(place.folder), headings[place.message], at, is_new=at > last_at, is_a_strangers=True)

    return list(map(unread, places))


def _by_interest(view: View, unread: list[_Unread]) -> list[_Unread]:
    """What is urgent or a person's, then the new before the old. Each by how much of such mail the owner reads."""

    @cache
    def were_read(origin: Origin) -> dict[MailKind, list[bool]]:
        was_read, by_kind = view.store.places.were_read(origin, HABIT_MESSAGES), defaultdict(list)
        for message, heading in view.store.messages.headings(was_read).items():
            by_kind[heading.kind].append(was_read[message])
        return by_kind

    def rank(one: _Unread) -> tuple[bool, bool, float]:
        kind, origin = one.heading.kind, one.heading.sender.origin
        habit = were_read(origin)[kind] if origin else []
        interest = (sum(habit) + WORTH_OF_A_KIND * _INTEREST.get(kind, 1)) / (len(habit) + WORTH_OF_A_KIND)
        return one.heading.is_urgent or kind is MailKind.PERSON, one.is_new, interest

    return sorted(unread, key=rank, reverse=True)


def _sections(unread: list[_Unread]) -> list[Section]:
    """A folder stands where its first message does."""
    by_folder: dict[str, list[_Unread]] = {}
    for one in unread:
        by_folder.setdefault(one.path, []).append(one)

    sections, only_counted, room, shown = [], [], MAX_LINES, set[str]()
    for path, own in by_folder.items():
        lines = list(islice(_lines(own, shown), min(MAX_LINES_A_FOLDER, room)))
        room -= len(lines)
        ages = Counter("new" if one.is_new else "earlier" for one in own)
        title = f"{path} ({', '.join(f'{size:,} {age}' for age, size in ages.items())})"
        if not lines:
            only_counted.append(title)
        elif left_out := len(own) - len(lines):
            sections.append(Section(title, [*lines, f"and {left_out:,} more"]))
        else:
            sections.append(Section(title, lines))
    return [*sections, Section("Also unread", only_counted)] if only_counted else sections


def _lines(unread: list[_Unread], shown: set[str]) -> Iterator[str]:
    """Adds them to those `shown`, since shops send one offer again and again."""
    old_posts = 0
    for one in (one for one in unread if one.may_get_a_line):
        line, is_old_post = listed(one.heading), not one.is_new and one.heading.kind is MailKind.LIST
        old_posts += is_old_post
        if not (one.is_listed_once and line in shown) and not (is_old_post and old_posts > MAX_OLD_POSTS_A_FOLDER):
            shown.add(line)
            yield line


WORKFLOW = Summarising()
