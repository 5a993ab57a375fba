"""Offers, as one batch, all the waiting mail that the model is sure of."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

from athenad.domain.cards import Card, Rank, Section
from athenad.domain.clock import has_passed
from athenad.domain.folders import UNSORTED, Folder, Role
from athenad.domain.mail import DAY, HOUR, SEEN
from athenad.domain.notes import Notes, Owner
from athenad.domain.plan import Plan, Verdict
from athenad.domain.settings import Mode
from athenad.domain.wording import count
from athenad.workflows.base import Urgency
from athenad.workflows.batches.filing import Selection, filings
from athenad.workflows.batches.offers import Offering
from athenad.workflows.common import judging, recounting
from athenad.workflows.common.cards import action_card, star_to
from athenad.workflows.view import View

FILE_SURE = "file-sure"
JUDGED_AT_ONCE = 2000
NEW_MAIL_SECONDS = 7 * DAY


class Sure(NamedTuple):
    folder: int
    certainty: float
    by_rule: bool


@dataclass(frozen=True)
class Preview:
    """What the card of one folder says."""

    at: float
    counts: dict[int, int]  # by the folder that they would go to
    unread: int
    checksum: int  # of its list

    @property
    def size(self) -> int:
        return sum(self.counts.values())


COUNTED = Notes[int, recounting.Counted]("sure counted", recounting.Counted, Owner.FOLDER)
PREVIEWS = Notes[int, Preview]("sure", Preview, Owner.FOLDER)
# By the time of each preview that may still have a card: its messages. A star files these, and no others.
LISTS = Notes[int, dict[float, dict[int, Sure]]]("sure list", dict[float, dict[int, Sure]], Owner.FOLDER)


class FilingSure(Offering):
    """The `revision` of a card is the time of its preview."""

    actions = (FILE_SURE,)

    def cards(self, view: View) -> Iterator[Card]:
        for source, preview in view.store.notes.all(PREVIEWS).items():
            if folder := view.folders.get(source):
                yield _card(view, folder, preview)

    def selection(self, view: View, card: Card) -> Selection | None:
        source = view.folders.get(card.ref)
        lists = view.store.notes.get(LISTS.of(source.id)) if source else None
        listed = lists.get(float(card.revision)) if lists else None
        return _selection(view, [source], listed) if source and listed else None

    def withdraw(self, view: View, card: Card) -> Plan:
        return Plan() if card.ref is None else withdraw(card.ref)

    def decline(self, view: View, card: Card) -> Plan:
        """It is a standing card, which comes back."""
        return Plan()

    def is_answerable(self, view: View, card: Card) -> bool:
        return card.ref is not None and view.store.notes.get(PREVIEWS.of(card.ref)) is not None

    def due(self, view: View, urgency: Urgency) -> Plan:
        sources = view.folders.having(*UNSORTED) if urgency is Urgency.IDLE else []
        return sum((_count_again(view, source) for source in sources), Plan())


def judged_afresh(view: View, sources: Sequence[Folder]) -> Selection:
    """For a command, which cannot count on a daemon's verdicts."""
    places = view.store.places.of(place.message for place in view.store.places.mail_in(sources))
    messages = [message for message, own in places.items() if not any(view.learned_folder(c.folder) for c in own)]
    sure, earlier = {}, view.store.verdicts.of(messages)
    overruled = {m for m, was in view.store.verdicts.judged(messages).items() if was.was_sure and not earlier[m].sure}
    for start in range(0, len(messages), JUDGED_AT_ONCE):
        part = messages[start : start + JUDGED_AT_ONCE]
        for message, judged in zip(part, judging.judgements(view, judging.stored(view, part)), strict=True):
            if judged.is_sure and message not in overruled:
                sure[message] = Sure(judged.ranking[0].folder, judged.ranking[0].certainty, judged.by_rule)
    return _selection(view, sources, sure)


def withdraw(source: int) -> Plan:
    return Plan.clearing(COUNTED.of(source), PREVIEWS.of(source), LISTS.of(source))


def _selection(view: View, sources: Sequence[Folder], sure: Mapping[int, Sure]) -> Selection:
    """The owner sees only a few samples, so each move remains a guess until they have read its message."""
    guesses = {
        message: Verdict(message, folder, certainty, sure=True, tag=None, basis="", by_rule=by_rule)
        for message, (folder, certainty, by_rule) in sure.items()
        if view.proposable(folder)
    }
    paths = {message: view.path(guess.folder) for message, guess in guesses.items()}
    return Selection(sources=sources, paths=paths, guesses=guesses)


def _count_again(view: View, source: Folder) -> Plan:
    present = recounting.as_it_stands(view, [source])
    if not recounting.is_due(view, view.store.notes.get(COUNTED.of(source.id)), present):
        return Plan()
    return _preview_again(view, source) + Plan.noting(COUNTED.of(source.id), present)


def _worth_offering(view: View, source: Folder) -> list[Verdict]:
    """Tidy mode sees to new mail by itself, so the compact layout needs no card for that."""
    verdicts = view.store.verdicts.sure_in(source)
    if not (view.layout.is_compact and view.settings.mode is Mode.TIDY):
        return verdicts
    stays = view.store.provenance.stays([one.message for one in verdicts])
    since = view.now - NEW_MAIL_SECONDS
    new = {message for message, stay in stays.items() if stay.waiting_in == source.id and stay.arrived_at > since}
    return [one for one in verdicts if one.message not in new]


def _preview_again(view: View, source: Folder) -> Plan:
    verdicts, last = _worth_offering(view, source), view.store.notes.get(PREVIEWS.of(source.id))
    sure = {one.message: Sure(one.folder, one.certainty, bool(one.by_rule)) for one in verdicts if one.folder}
    places = list(filings(view, _selection(view, [source], sure))) if sure else []
    if not places:
        return withdraw(source.id) + Plan(more=True) if last else Plan()
    preview = Preview(
        at=view.now,
        counts=dict(Counter(sure[place.message].folder for place in places)),
        unread=sum(not place.flags & SEEN for place in places),
        checksum=crc32(repr(sorted((place.message, sure[place.message].folder) for place in places)).encode()),
    )
    if last and replace(preview, at=last.at) == last:
        return Plan()
    earlier = view.store.notes.get(LISTS.of(source.id)) or {}
    lists = _still_shown(earlier, view.now) | {view.now: {place.message: sure[place.message] for place in places}}
    return Plan.noting(PREVIEWS.of(source.id), preview) + Plan.noting(LISTS.of(source.id), lists) + Plan(more=True)


def _still_shown(lists: dict[float, dict[int, Sure]], now: float) -> dict[float, dict[int, Sure]]:
    """A card is replaced when the next preview is made, and goes some time after it has lingered."""
    replacements = pairwise([*lists, now])
    return {at: lists[at] for at, replaced_at in replacements if not has_passed(HOUR, since=replaced_at, now=now)}


def _card(view: View, source: Folder, preview: Preview) -> Card:
    notes = [f"{preview.unread:,} of them are unread, and stay so."] if preview.unread else []
    if preview.unread and view.settings.mode is not Mode.TIDY:
        notes.append("Those may include mail from people, or urgent mail.")
    if source.role is Role.WATCHED:
        notes.append(f"Starred mail stays in {source.path}, and so does all that Athena is unsure of.")
    return action_card(
        view,
        FILE_SURE,
        f"File the {count(preview.size)} in {source.path} that Athena is sure of",
        sections=[Section.untitled(*notes)],
        hints=[star_to("file them all; one card then undoes it")],
        folder=source,
        revision=str(preview.at),
        rank=Rank.USEFUL,
        promise={view.path(folder): messages for folder, messages in preview.counts.items()},
    )


WORKFLOW = FilingSure()
