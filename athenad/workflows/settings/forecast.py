"""What tidy mode would have done last week, and what it would take out of the inbox now."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from athenad.domain.cards import Section
from athenad.domain.folders import ARCHIVES, UNSORTED, Role
from athenad.domain.mail import DAY, SEEN
from athenad.domain.notes import Note
from athenad.domain.plan import Plan
from athenad.domain.settings import Mode, Switch
from athenad.domain.shared_notes import OWN_ADDRESSES
from athenad.domain.wording import count
from athenad.model.situations import Incoming
from athenad.workflows.batches.offers import samples
from athenad.workflows.common import judging, recounting
from athenad.workflows.common.unasked_gate import UnaskedGate
from athenad.workflows.view import View

WEEK = 7 * DAY
MAX_TIMED = 1000  # messages; of more, a sample is taken
LEAST_CHANGE = 5  # in the number that wait, for it to be worked out again at once


@dataclass(frozen=True, kw_only=True)
class Forecast:
    """In messages, by path where they would go."""

    arrived: int  # last week
    on_arrival: dict[str, int]  # of those
    samples: list[str]  # of those that would have left on arrival
    leaving: dict[str, int]  # now
    leaving_unread: int
    is_estimate: bool


FORECAST = Note("tidy forecast", Forecast)
COUNTED = Note("tidy forecast counted", recounting.Counted)


class _Judged(NamedTuple):
    message: Incoming
    is_sure: bool
    path: str


class _Leaving(NamedTuple):
    by_path: Counter[str]
    unread: int
    scale: int


def keep_up(view: View) -> Plan:
    last, last_counted = view.store.notes.get(FORECAST), view.store.notes.get(COUNTED)
    if view.settings.moves_unasked:
        return Plan.clearing(FORECAST, COUNTED) if last else Plan()
    present = recounting.as_it_stands(view, view.folders.having(*UNSORTED))
    if not recounting.is_due(view, last_counted, present, least_change=LEAST_CHANGE):
        return Plan()
    forecast = _work_out(_in_tidy_mode(view))
    return Plan.noting(FORECAST, forecast) + Plan.noting(COUNTED, present) + Plan(more=forecast != last)


def sections(forecast: Forecast) -> list[Section]:
    about, left, leaving = "about " * forecast.is_estimate, Counter(forecast.on_arrival), Counter(forecast.leaving)
    last_week = (
        f"Last week you got {count(forecast.arrived)}. Tidy mode would have filed {about}{left.total():,} on arrival. "
        "The rest would have waited for you in the inbox."
    )
    if not forecast.arrived:
        last_week = "You got no mail last week to try it on."
    now = "Nothing would leave the inbox now."
    if leaving:
        now = f"Now, {about}{count(leaving.total())} would leave the inbox, {forecast.leaving_unread:,} of them unread."
    return [
        Section.untitled(last_week, f"{now} Mail that was there before Athena stays."),
        Section("What would leave now", _by_size(leaving)),
        Section("Filed on arrival last week", _by_size(left)),
        Section("Such as", forecast.samples),
    ]


def what_leaves_after_all(view: View, said: int) -> list[str]:
    """For the answer to a star, whose card may be hours old."""
    if view.is_paused:
        return ["Nothing leaves until you resume, as filing is paused."]
    leaving = _leaving_now(_in_tidy_mode(view))
    total = f"{'about ' * (leaving.scale > 1)}{count(leaving.by_path.total())}"
    if leaving.by_path.total() > said + view.settings.max_moves_per_hour:
        return [f"By now {total} would leave, where the card said {said:,}. If filing pauses for that, resume it."]
    unlike = "" if leaving.by_path.total() == said else f" The card said {said:,}."
    return [f"Leaving the inbox now: {total}.{unlike}", "“Undo the last day's filing” brings mail back."]


def _in_tidy_mode(view: View) -> View:
    return replace(view, configured=replace(view.settings, mode=Mode.TIDY, aside={}, fixed=tuple(Switch)))


def _work_out(view: View) -> Forecast:
    arrived, leaving = _last_weeks_mail(view), _leaving_now(view)
    scale = _scale(arrived)
    gate, on_arrival, left = UnaskedGate(view, arrived[::scale]), Counter[str](), []
    for message, is_sure, path in _judged(view, arrived[::scale]):
        if gate.timing_if_new(message, is_sure=is_sure).has_come(view.now + view.settings.move_after):
            on_arrival[path] += scale
            left.append(message.heading.id)
    return Forecast(
        arrived=len(arrived),
        on_arrival=dict(on_arrival),
        samples=samples(view, left),
        leaving=dict(leaving.by_path),
        leaving_unread=leaving.unread,
        is_estimate=scale > 1 or leaving.scale > 1,
    )


def _last_weeks_mail(view: View) -> list[int]:
    folders = [folder.id for folder in view.folders.having(*UNSORTED, *ARCHIVES, Role.CLASS)]
    own_addresses = view.store.notes.get(OWN_ADDRESSES) or ()
    return view.store.provenance.received(folders, since=view.now - WEEK, not_from=own_addresses)


def _leaving_now(view: View) -> _Leaving:
    waiting = view.store.provenance.waiting()
    scale = _scale(waiting)
    copies = view.store.places.of(waiting[::scale])
    present = [message for message, own in copies.items() if own]
    gate, by_path, unread = UnaskedGate(view, present), Counter[str](), 0
    for message, is_sure, path in _judged(view, present):
        for place in copies[message.heading.id]:
            is_in_the_inbox = view.folders.by_id[place.folder].role is Role.WATCHED
            if is_in_the_inbox and gate.timing(place, message, is_sure=is_sure).has_come(view.now):
                by_path[path] += scale
                unread += 0 if place.flags & SEEN else scale
    return _Leaving(by_path, unread, scale)


def _judged(view: View, messages: Sequence[int]) -> Iterator[_Judged]:
    """One that has been filed is not its own evidence."""
    mail = judging.stored(view, messages)
    with view.model.tables.without(view.store.lessons.learned_from(messages)):
        judgements = judging.judgements(view, mail)
    for (heading, features), judgement in zip(mail, judgements, strict=True):
        likeliest = view.proposable(judgement.likeliest_folder)
        path = likeliest.path if likeliest and judgement.is_sure else view.settings.uncategorized
        yield _Judged(Incoming(heading, features, likeliest), judgement.is_sure, path)


def _scale(messages: Sequence[int]) -> int:
    """How many each message of the sample stands for."""
    return max(1, math.ceil(len(messages) / MAX_TIMED))


def _by_size(by_path: Counter[str]) -> list[str]:
    return [f"{path}: {count(messages)}" for path, messages in by_path.most_common()]
