"""Files, as one batch, all the waiting mail that the model is sure of."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

from athenad.domain.cards import Card, Gesture, Rank, Section, Verb
from athenad.domain.clock import has_passed
from athenad.domain.folders import UNSORTED, Folder, Role
from athenad.domain.mail import HOUR, SEEN, Place
from athenad.domain.notes import Notes, Owner
from athenad.domain.plan import Plan, Verdict
from athenad.domain.replacing import LINGER_SECONDS
from athenad.domain.wording import count
from athenad.workflows import inbox, results
from athenad.workflows.base import Urgency, Workflow
from athenad.workflows.common import batches, judging
from athenad.workflows.common.cards import action_card, star_to
from athenad.workflows.common.keeping import barred, free_copies
from athenad.workflows.view import View

FILE_SURE = "file-sure"
JUDGED_AT_ONCE = 2000
# A replaced card lingers, so a small change of its count waits until the last one has gone.
LARGE_CHANGE = 0.25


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


Filings = dict[Place, Sure]

PREVIEWS = Notes[int, Preview]("sure", Preview, Owner.FOLDER)
# By the time of each preview that may still have a card: its messages. A star files these, and no others.
LISTS = Notes[int, dict[float, dict[int, Sure]]]("sure list", dict[float, dict[int, Sure]], Owner.FOLDER)


class FilingSure(Workflow):
    """The `ref` of a card is the folder that the mail waits in, and its `revision` the time of its preview."""

    actions = (FILE_SURE,)

    def cards(self, view: View) -> Iterator[Card]:
        for source, preview in view.store.notes.all(PREVIEWS).items():
            if folder := view.folders.get(source):
                yield _card(view, folder, preview)

    def answer(self, view: View, gesture: Gesture) -> Plan:
        source = view.folders.get(gesture.ref)
        if gesture.verb is not Verb.STAR or source is None:
            return Plan()
        listed = (view.store.notes.get(LISTS.of(source.id)) or {}).get(float(gesture.card.revision), {})
        if filing := file(view, _may_be_filed(view, source, listed)):
            return filing
        line = "The mail that the card listed has been filed, starred or dismissed since."
        return results.report(view, gesture.card.key, f"Nothing in {source.path} was filed", line, folder=source.path)

    def is_answerable(self, view: View, card: Card) -> bool:
        return card.ref is not None and view.store.notes.get(PREVIEWS.of(card.ref)) is not None

    def due(self, view: View, urgency: Urgency) -> Plan:
        plan = Plan()
        if urgency is Urgency.IDLE:
            for source in view.folders.having(*UNSORTED):
                plan += _preview_again(view, source)
        return plan


def judged_afresh(view: View, source: Folder) -> Filings:
    """For a command, which cannot count on a daemon's verdicts."""
    messages = [place.message for place in view.store.places.mail_in([source])]
    sure, places, earlier = {}, view.store.places.of(messages), view.store.verdicts.of(messages)
    messages = [m for m in messages if not any(view.learned_folder(copy.folder) for copy in places[m])]
    overruled = {m for m, was in view.store.verdicts.judged(messages).items() if was.was_sure and not earlier[m].sure}
    for start in range(0, len(messages), JUDGED_AT_ONCE):
        part = messages[start : start + JUDGED_AT_ONCE]
        for message, judged in zip(part, judging.judgements(view, judging.stored(view, part)), strict=True):
            if judged.is_sure and message not in overruled:
                sure[message] = Sure(judged.ranking[0].folder, judged.ranking[0].certainty, judged.by_rule)
    return _may_be_filed(view, source, sure)


def file(view: View, filings: Filings) -> Plan:
    """The owner has seen only the counts, so each move remains a guess until they have read its message."""
    paths = {place: view.path(sure.folder) for place, sure in filings.items()}
    plan = batches.file(view, paths, certainties={place.message: sure.certainty for place, sure in filings.items()})
    for move in plan.moves:
        folder, certainty, by_rule = filings[move.place]
        plan.verdicts.append(
            Verdict(move.place.message, folder, certainty, sure=True, tag=None, basis="", by_rule=by_rule)
        )
    for source in {move.place.folder for move in plan.moves}:
        plan += _withdraw(source)
    return plan


def by_folder(view: View, counts: Mapping[int, int]) -> list[str]:
    largest_first = sorted(counts, key=lambda folder: -counts[folder])
    return [f"{view.path(folder)}: {count(counts[folder])}" for folder in largest_first if view.path(folder)]


def _may_be_filed(view: View, source: Folder, sure: Mapping[int, Sure]) -> Filings:
    paths = {
        message: view.path(one.folder)
        for message, one in sure.items()
        if view.proposable(one.folder) and inbox.card_key(message) not in view.dismissed
    }
    allowed = paths.keys() - barred(view, source, paths)
    return {place: sure[place.message] for place in free_copies(view, source, allowed)}


def _preview_again(view: View, source: Folder) -> Plan:
    verdicts, last = view.store.verdicts.sure_in(source), view.store.notes.get(PREVIEWS.of(source.id))
    sure = {one.message: Sure(one.folder, one.certainty, bool(one.by_rule)) for one in verdicts if one.folder}
    filings = _may_be_filed(view, source, sure) if sure else {}
    if not filings:
        return _withdraw(source.id) + Plan(more=True) if last else Plan()
    preview = _preview(list(filings.items()), view.now)
    if last and not _is_worth_a_new_card(view, last, preview):
        return Plan()
    earlier = view.store.notes.get(LISTS.of(source.id)) or {}
    lists = _still_shown(earlier, view.now) | {view.now: {place.message: one for place, one in filings.items()}}
    return Plan.noting(PREVIEWS.of(source.id), preview) + Plan.noting(LISTS.of(source.id), lists) + Plan(more=True)


def _preview(filings: Sequence[tuple[Place, Sure]], now: float) -> Preview:
    return Preview(
        at=now,
        counts=dict(Counter(sure.folder for _, sure in filings)),
        unread=sum(not place.flags & SEEN for place, _ in filings),
        checksum=crc32(repr(sorted((place.message, sure.folder) for place, sure in filings)).encode()),
    )


def _is_worth_a_new_card(view: View, last: Preview, new: Preview) -> bool:
    before, after = sum(last.counts.values()), sum(new.counts.values())
    is_old = has_passed(LINGER_SECONDS, since=last.at, now=view.now) or last.at < (view.connected_at or 0)
    return replace(new, at=last.at) != last and (is_old or abs(after - before) >= LARGE_CHANGE * before)


def _still_shown(lists: dict[float, dict[int, Sure]], now: float) -> dict[float, dict[int, Sure]]:
    """A card is replaced when the next preview is made, and goes some time after it has lingered."""
    replacements = pairwise([*lists, now])
    return {at: lists[at] for at, replaced_at in replacements if not has_passed(HOUR, since=replaced_at, now=now)}


def _withdraw(source: int) -> Plan:
    return Plan.clearing(PREVIEWS.of(source), LISTS.of(source))


def _card(view: View, source: Folder, preview: Preview) -> Card:
    notes = [f"{preview.unread:,} of them are unread, and stay so."] if preview.unread else []
    if source.role is Role.WATCHED:
        notes.append(f"Starred mail stays in {source.path}, and so does all that Athena is unsure of.")
    return action_card(
        view,
        FILE_SURE,
        f"File the {count(sum(preview.counts.values()))} in {source.path} that Athena is sure of",
        sections=[Section("Where they would go", by_folder(view, preview.counts)), Section.untitled(*notes)],
        hints=[star_to("file them all; one card then undoes it")],
        folder=source,
        revision=str(preview.at),
        rank=Rank.USEFUL,
    )


WORKFLOW = FilingSure()
