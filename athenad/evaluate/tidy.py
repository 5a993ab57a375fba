"""What tidy mode would have done with each message on the day that it arrived."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from athenad.domain.folders import INBOX, Folder
from athenad.domain.kinds import MailKind
from athenad.domain.mail import FLAGGED
from athenad.domain.moves import timing
from athenad.domain.moves.habits import CONVERSATION_MESSAGES
from athenad.domain.moves.timing import Timing
from athenad.domain.rules.origins import Origin
from athenad.domain.settings import Mode, Settings
from athenad.evaluate.corpus import Corpus, Message
from athenad.evaluate.measures import Table, share
from athenad.evaluate.replay import Replay, too_little
from athenad.model.attention import Attention
from athenad.model.certainty.judge import Judgement
from athenad.model.classifier.ranking import Blend
from athenad.model.routine import REMEMBERED, Earlier
from athenad.model.situations import Flagged, Incoming, Situations, by_the_owners_rules


class TimedArrival(NamedTuple):
    message: Message
    to: int | None  # the folder that athenad is sure of
    timing: Timing
    leaves_at_once: bool

    @property
    def leaves_later_unread(self) -> bool:
        """After file_unread_after, as the owner never did read it."""
        return not self.leaves_at_once and self.timing.leaves_at is not None and not self.message.flags

    @property
    def leaves_unread(self) -> bool:
        return self.leaves_at_once or self.leaves_later_unread


class _Past:
    """The mail of the days before."""

    def __init__(self) -> None:
        self._by_folder: defaultdict[int, deque[Flagged]] = defaultdict(lambda: deque(maxlen=CONVERSATION_MESSAGES))
        self._by_origin: defaultdict[Origin | None, deque[Earlier]] = defaultdict(lambda: deque(maxlen=REMEMBERED))

    def add(self, message: Message, folder: int | None) -> None:
        if folder is not None:
            self._by_folder[folder].appendleft(Flagged(message.heading, message.flags))
        self._by_origin[message.heading.sender.origin].appendleft(Earlier(*message, is_in_the_inbox=folder is None))

    def newest_in(self, folder: Folder) -> list[Flagged]:
        return list(self._by_folder[folder.id])

    def newest_from(self, origin: Origin) -> list[Earlier]:
        return list(self._by_origin[origin])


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
        "left at once": [one for one in found if one.leaves_at_once],
        "left unread later": [one for one in found if one.leaves_later_unread],
        "waited, then filed": [one for one in found if not one.leaves_unread and one.to is not None],
        "waited, unsure": [one for one in found if not one.leaves_unread and one.to is None],
        "later answered or starred": attended,
        "later answered or starred, but left unread": [one for one in attended if one.leaves_unread],
    }
    table = {row: {"messages": len(own), "share": len(own) / len(found)} for row, own in rows.items()}
    by_kind = {f"kind {kind}": [one for one in found if one.message.heading.kind is kind] for kind in MailKind}
    for row, own in (by_kind | {"urgent": [one for one in found if one.message.heading.is_urgent]}).items():
        if own:
            left_unread = share(one.leaves_unread for one in own)
            table[row] = {"messages": len(own), "share": len(own) / len(found), "left_unread": left_unread}
    return table


def arrivals(corpus: Corpus, settings: Settings) -> Iterator[TimedArrival]:
    """What the owner wrote is known from its date on, and a star or an answered flag from the next day."""
    settings = replace(settings, mode=Mode.TIDY)
    replay, attention = Replay(corpus, Blend(), settings), Attention(corpus.own_addresses)
    written, unfiled = deque(_written(corpus)), deque(corpus.unfiled)
    past = _Past()

    def timed(judged: Sequence[tuple[Message, Judgement]]) -> Iterator[TimedArrival]:
        situations = Situations(settings, replay.paces, attention, past)
        for message, judgement in sorted(judged, key=lambda pair: pair[0].heading.date):
            for heading, features, _ in _take(written, before=message.heading.date):
                attention.note_written(heading, features.trails)
            heading, features, _ = message
            if not attention.is_own(heading):
                now, likeliest = heading.date, replay.rulebook.folders.get(judgement.likeliest_folder)
                to = likeliest if judgement.is_sure else None
                it = by_the_owners_rules(heading, to, settings, replay.rulebook, replay.paces, now)
                it = replace(it, unsure_to=None if settings.uncategorized.upper() == INBOX else settings.uncategorized)
                when = timing.decide(
                    situations.with_habits(it, Incoming(heading, features, likeliest), now), settings, now
                )
                yield TimedArrival(message, judgement.sure_folder, when, when.has_come(now + settings.move_after))

    has_started = False
    for day in replay.days():
        others = _take(unfiled, before=day.end)
        if day.judgements:
            has_started = True
            yield from timed(list(zip(day.filed + others, day.judgements + replay.judge(others), strict=True)))
        for heading, features, flags in day.filed + others:
            attention.note_flags(heading, features.trails, flags)
        for message, lesson in zip(day.filed, day.lessons, strict=True):
            past.add(message, lesson.folder)
        for message in others:
            past.add(message, folder=None)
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
