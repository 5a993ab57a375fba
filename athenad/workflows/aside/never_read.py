"""Once a month, the senders of whom the owner has opened almost nothing: in the summary, and each on a card."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from athenad.domain.aside.blocks import BLOCKS, Blocked, Reach
from athenad.domain.cards import Card, Gesture, Section, Verb
from athenad.domain.clock import has_passed
from athenad.domain.mail import DAY, Heading
from athenad.domain.notes import Note
from athenad.domain.plan import Plan
from athenad.domain.settings import CHOSEN, Switch
from athenad.domain.wording import MAX_SENDER, count, day
from athenad.model.routine import TIME_TO_READ
from athenad.model.situations import is_in_stay_in_inbox
from athenad.workflows.aside import block, switches
from athenad.workflows.base import Contribution, Urgency, Workflow
from athenad.workflows.common.cards import DELETE_TO_DECLINE, star_to
from athenad.workflows.settings import refused
from athenad.workflows.view import View

KIND = "never-read"
MONTH, COUNTED_SECONDS, STILL_WRITING_SECONDS = 30 * DAY, 180 * DAY, 60 * DAY
MIN_MESSAGES, ALMOST_NOTHING = 10, 0.05  # or one message
MAX_SENDERS = 10


@dataclass(frozen=True)
class Ignored:
    sender: Blocked
    name: str
    messages: int
    read: int
    newest: int  # a broadcast, whose link the card shows

    @property
    def key(self) -> str:
        return f"{KIND}:{self.sender.key}"

    @property
    def in_words(self) -> str:
        return f"you opened {self.read or 'none'} of {count(self.messages)}"


@dataclass(frozen=True)
class Census:
    at: float
    ignored: list[Ignored]
    is_told: bool = False  # in a summary


CENSUS = Note("never read", Census)


class NeverRead(Workflow):
    kinds = (KIND,)

    def due(self, view: View, urgency: Urgency) -> Plan:
        if urgency is not Urgency.IDLE or view.settings.summary_at is None:
            return Plan()
        last = view.store.notes.get(CENSUS)
        if last and not has_passed(MONTH if last.ignored else DAY, since=last.at, now=view.now):
            return Plan()
        ignored = _most_ignored(view)
        return Plan.noting(CENSUS, Census(view.now, ignored)) + Plan(more=bool(ignored))

    def for_summary(self, view: View, since: float) -> Contribution | None:
        census = view.store.notes.get(CENSUS)
        ignored = _open_to_a_card(view, census.ignored) if census and not census.is_told else []
        if census is None or not ignored:
            return None
        lines = [f"{one.name} ({one.sender.address}): {one.in_words}" for one in ignored]
        lines.append(f"Each has a card in {_home(view)}, to unsubscribe from it or block it.")
        is_first_day = not since and day(census.at) == day(view.now)  # the first summary is to be about filed mail
        headline = "" if is_first_day else f"{count(len(ignored), 'sender')} that you never read"
        return Contribution(Section("Never read", lines), headline, Plan.noting(CENSUS, replace(census, is_told=True)))

    def cards(self, view: View) -> Iterator[Card]:
        census = view.store.notes.get(CENSUS) if view.settings.summary_at is not None else None
        if census and census.ignored:
            present = view.store.places.of(one.newest for one in census.ignored)
            shown, path = _open_to_a_card(view, census.ignored), _blocked_path(view)
            yield from (_card(view, one, path) for one in shown if present[one.newest])

    def answer(self, view: View, gesture: Gesture) -> Plan:
        """A drag to Blocked is as good as a star."""
        if gesture.verb is Verb.DISMISS:
            return Plan.dismissing(gesture.card.key)
        path, in_use = _blocked_path(view), view.aside_path(Switch.BLOCKED)
        if gesture.to and gesture.to.path != in_use:
            return Plan()
        if path is None:
            return refused(view, Switch.BLOCKED)
        turning_on = Plan() if in_use else Plan.noting(CHOSEN.of(Switch.BLOCKED), path)
        dragged = list(view.store.messages.headings([gesture.message]).values())
        return turning_on + block.block(view, dragged, path, at_most=Reach.BROADCASTS)

    def is_answerable(self, view: View, card: Card) -> bool:
        return True


def _most_ignored(view: View) -> list[Ignored]:
    counted = view.store.places.readerships(
        since=view.now - COUNTED_SECONDS, until=view.now - TIME_TO_READ, at_least=MIN_MESSAGES
    )
    broadcasters = (one for one in counted if 2 * one.broadcasts > one.messages)
    unread = [one for one in broadcasters if one.read <= max(1, ALMOST_NOTHING * one.messages)]
    headings, ignored = view.store.messages.headings(one.newest_broadcast for one in unread), []
    for one in sorted(unread, key=lambda one: -one.messages):
        newest = headings[one.newest_broadcast]
        if (sender := Blocked.author_of(newest)) and _is_worth_a_card(view, newest):
            ignored.append(Ignored(sender, newest.sender.shown[:MAX_SENDER], one.messages, one.read, newest.id))
    return _open_to_a_card(view, ignored)[:MAX_SENDERS]


def _is_worth_a_card(view: View, newest: Heading) -> bool:
    is_wanted = is_in_stay_in_inbox(newest, view.settings) or view.rulebook.hold_on(newest)
    return not is_wanted and view.now - newest.date < STILL_WRITING_SECONDS


def _open_to_a_card(view: View, ignored: list[Ignored]) -> list[Ignored]:
    blocks = view.store.notes.all(BLOCKS).values()
    undecided = (one for one in ignored if one.key not in view.dismissed)
    return [one for one in undecided if not any(standing.on.takes_in(one.sender) for standing in blocks)]


def _blocked_path(view: View) -> str | None:
    """The one in use, or that a star would turn on. None if the configuration rules that out."""
    if Switch.BLOCKED in (*view.settings.aside, *view.settings.fixed):
        return view.aside_path(Switch.BLOCKED)
    return switches.free_path(view, Switch.BLOCKED)


def _home(view: View) -> str:
    return view.layout.home(view.layout.actions)


def _card(view: View, one: Ignored, path: str | None) -> Card:
    blocking = f"block them: their new offers and newsletters go to {path}, but not their receipts or alerts"
    return Card(
        kind=KIND,
        key=one.key,
        home=_home(view),
        subject="Never read. Star to block:" if path else "Never read:",
        message=one.newest,
        folder=path or "",
        title=f"From {one.name}, {one.in_words}.",
        hints=[star_to(blocking), DELETE_TO_DECLINE] if path else [DELETE_TO_DECLINE],
        shows_unsubscribe_link=True,
    )


WORKFLOW = NeverRead()
