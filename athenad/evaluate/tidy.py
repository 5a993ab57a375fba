"""What tidy mode would have done with each message on the day that it arrived."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from athenad.domain.mail import FLAGGED
from athenad.domain.moves import timing
from athenad.domain.moves.habits import CONVERSATION_MESSAGES
from athenad.domain.moves.timing import Timing
from athenad.domain.settings import Mode, Settings
from athenad.evaluate.corpus import Corpus, Message
from athenad.evaluate.measures import Table
from athenad.evaluate.replay import Replay, too_little
from athenad.model.attention import Attention
from athenad.model.certainty.judge import Judgement
from athenad.model.classifier.ranking import Blend
from athenad.model.situations import Flagged, Situations


class TimedArrival(NamedTuple):
    message: Message
    to: int | None  # the folder that athenad is sure of
    timing: Timing

    @property
    def leaves_unread(self) -> bool:
        return self.timing.leaves_at is not None


def tidy_experiment(corpus: Corpus, settings: Settings) -> Table:
    found = list(arrivals(corpus, settings))
    if not found:
        raise too_little(corpus)
    hindsight = Attention(corpus.own_addresses)
    for heading, features, _ in _written(corpus):
        hindsight.note_written(heading, features.trails)

    def was_attended(message: Message) -> bool:
        return bool(message.flags & FLAGGED) or hindsight.was_answered(message.heading, message.flags)

    attended = [one for one in found if was_attended(one.message)]
    rows = {
        "arrived": found,
        "left at once": [one for one in found if one.leaves_unread],
        "waited, then filed": [one for one in found if not one.leaves_unread and one.to is not None],
        "waited, unsure": [one for one in found if one.to is None],
        "later answered or starred": attended,
        "later answered or starred, but left unread": [one for one in attended if one.leaves_unread],
    }
    return {row: {"messages": len(own), "share": len(own) / len(found)} for row, own in rows.items()}


def arrivals(corpus: Corpus, settings: Settings) -> Iterator[TimedArrival]:
    """What the owner wrote is known from its date on, and a star or an answered flag from the next day."""
    settings = replace(settings, mode=Mode.TIDY)
    replay, attention = Replay(corpus, Blend(), settings), Attention(corpus.own_addresses)
    written, unfiled = deque(_written(corpus)), deque(corpus.unfiled)
    newest: defaultdict[int, deque[Flagged]] = defaultdict(lambda: deque(maxlen=CONVERSATION_MESSAGES))

    def timed(judged: Sequence[tuple[Message, Judgement]]) -> Iterator[TimedArrival]:
        situations = Situations(settings, replay.rulebook, replay.paces, attention, lambda folder: newest[folder.id])
        for message, judgement in sorted(judged, key=lambda pair: pair[0].heading.date):
            for heading, features, _ in _take(written, before=message.heading.date):
                attention.note_written(heading, features.trails)
            heading, features, _ = message
            if not attention.is_own(heading):
                to = replay.rulebook.folders.get(judgement.sure_folder)
                situation = situations.on_arrival(heading, features, to, heading.date)
                yield TimedArrival(message, judgement.sure_folder, timing.decide(situation, settings, heading.date))

    has_started = False
    for day in replay.days():
        others = _take(unfiled, before=day.end)
        if day.judgements:
            has_started = True
            yield from timed(list(zip(day.filed + others, day.judgements + replay.judge(others), strict=True)))
        for heading, features, flags in day.filed + others:
            attention.note_flags(heading, features.trails, flags)
        for message, lesson in zip(day.filed, day.lessons, strict=True):
            newest[lesson.folder].appendleft(Flagged(message.heading, message.flags))
    if has_started:
        yield from timed(list(zip(unfiled, replay.judge(list(unfiled)), strict=True)))


def _written(corpus: Corpus) -> list[Message]:
    elsewhere = [one for one in corpus.filed + corpus.unfiled if one.heading.sender.address in corpus.own_addresses]
    return sorted(corpus.sent + elsewhere, key=lambda message: message.heading.date)


def _take(messages: deque[Message], *, before: int) -> list[Message]:
    taken = []
    while messages and messages[0].heading.date < before:
        taken.append(messages.popleft())
    return taken
