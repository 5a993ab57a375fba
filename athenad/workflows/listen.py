"""Hears what the owner's moves say: a hold, a correction, or that a message is archived."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from athenad.domain import named
from athenad.domain.cards import Gesture
from athenad.domain.clock import has_passed
from athenad.domain.deeds import MAX_ORIGINS_AT_ONCE, Deed, Filed, after_filing, hold
from athenad.domain.facts import ARCHIVED, FIRST_SYNC_DONE, SYNC_PROGRESS
from athenad.domain.folders import ARCHIVES, Role
from athenad.domain.mail import DAY, HOUR, SEEN
from athenad.domain.named import LAST_MEANT
from athenad.domain.notes import Note
from athenad.domain.origins import Origin
from athenad.domain.plan import UNASKED, Plan, Progress
from athenad.domain.training import CONSENT_SECONDS
from athenad.domain.word import CORRECTIONS, HOLDS, Correction, Effect
from athenad.workflows import older_mail
from athenad.workflows.base import Workflow
from athenad.workflows.view import View

CORRECTABLE_SECONDS = 30 * DAY  # to move mail later than that is to tidy up

# Whatever the first look after file_archived was set finds in an archive may have been put there before.
WATCHING_ARCHIVES = Note("watching archives", bool)


class Listening(Workflow):
    def answer_all(self, view: View, gestures: list[Gesture]) -> Plan:
        """Its gestures are the deeds. They are heard in this step, so that they count before any mail is moved."""
        notes = view.store.notes
        is_behind = notes.get(SYNC_PROGRESS) is not None
        if is_behind or not notes.get(FIRST_SYNC_DONE):
            return Plan()
        deeds = view.store.deeds.all()
        plan = Plan(heard=[deed.id for deed in deeds]) + _follow_renames(view, deeds) + _archived(view, deeds)
        if said := _holds(view, deeds) + _corrections(view, deeds):
            planned = view.store.journal.open(Progress.PLANNED)
            plan += said + Plan(cancelled=[entry.id for entry in planned if entry.reason in UNASKED])  # to be redecided
        return plan


def withdraw(view: View, name: str) -> Plan:
    """All that was learned of that list or sender."""
    corrections = [key for key in view.word.corrections if Origin.from_key(key).name == name]
    holds = [sender for sender, held in view.word.holds.items() if name in (sender, held.list_id)]
    return Plan.clearing(*map(CORRECTIONS.of, corrections), *map(HOLDS.of, holds))


def _between(view: View, deeds: list[Deed], sources: Iterable[Role], targets: Iterable[Role]) -> list[Deed]:
    """Of those whose folders both exist, and whose message is still where it was put."""
    out_of, into = ({folder.id for folder in view.folders.having(*roles)} for roles in (sources, targets))
    found = [deed for deed in deeds if deed.source in out_of and deed.target in into]
    places = view.store.places.of(deed.message for deed in found)
    return [deed for deed in found if any(place.folder == deed.target for place in places[deed.message])]


def _archived(view: View, deeds: list[Deed]) -> Plan:
    is_watching = bool(view.store.notes.get(WATCHING_ARCHIVES))
    if is_watching != view.settings.file_archived:
        return Plan.clearing(WATCHING_ARCHIVES) if is_watching else Plan.noting(WATCHING_ARCHIVES, value=True)
    archived = _between(view, deeds, [Role.WATCHED], ARCHIVES) if is_watching else []
    return Plan.noting_all(ARCHIVED, {deed.message: view.now for deed in archived})


def _holds(view: View, deeds: list[Deed]) -> Plan:
    def was_dragged_back(deed: Deed) -> bool:
        """A filter may deliver to both folders. But where folders are labels, a drag may leave ours on."""
        was_moved_there = any(entry.target == deed.source for entry in view.store.journal.of_message(deed.message))
        return was_moved_there or not view.places_in(deed.message, deed.source)

    filed_in = (Role.CLASS, Role.UNCATEGORIZED)
    dragged = filter(was_dragged_back, _between(view, deeds, filed_in, [Role.WATCHED]))
    headings = view.store.messages.headings(deed.message for deed in dragged).values()
    by_sender = {heading.sender: heading for heading in headings if heading.sender}
    if len(by_sender) > MAX_ORIGINS_AT_ONCE:
        return Plan()
    new = by_sender.keys() - view.word.holds.keys()
    return Plan.noting_all(HOLDS, {sender: hold(by_sender[sender], view.now) for sender in new})


def _corrections(view: View, deeds: list[Deed]) -> Plan:
    by_origin: dict[Origin, list[Filed]] = {}
    for filed in _filings(view, deeds):
        if origin := Origin.of(filed.heading):
            by_origin.setdefault(origin, []).append(filed)
    corrected = [origin for origin, own in by_origin.items() if any(one.guess != one.folder.id for one in own)]
    if len(corrected) > MAX_ORIGINS_AT_ONCE:
        return Plan()

    plan = Plan()
    for origin, filings in by_origin.items():
        stored = view.word.corrections.get(origin.key)
        latest = None if stored and _has_lapsed(view, origin, stored) else stored
        for filed in filings:
            latest = after_filing(latest, filed, origin, partial(_spread, view), view.now)
        if latest != stored:
            plan += Plan.noting_all(CORRECTIONS, {origin.key: latest}) + older_mail.offer(view, origin, latest)
    return plan


def _filings(view: View, deeds: list[Deed]) -> list[Filed]:
    """Of mail that athenad has judged lately, and that the configuration says nothing of. By date."""
    deeds = _between(view, deeds, (Role.WATCHED, Role.UNCATEGORIZED, Role.CLASS), [Role.CLASS])
    judged = view.store.verdicts.judged(deed.message for deed in deeds)
    lately = {m: one for m, one in judged.items() if not has_passed(CORRECTABLE_SECONDS, since=one.at, now=view.now)}
    headings = view.store.messages.headings(message for message, one in lately.items() if one.folder is not None)
    filings = [
        Filed(heading, view.folders.by_id[deed.target], lately[deed.message].folder, lately[deed.message].was_sure)
        for deed in deeds
        if (heading := headings.get(deed.message)) and not view.word.is_written_for(heading)
    ]
    return sorted(filings, key=lambda filed: filed.heading.date)


def _has_lapsed(view: View, origin: Origin, first: Correction) -> bool:
    """Two corrections are not running if the owner has let later mail stay elsewhere."""
    if first.effect is not Effect.NONE:
        return False
    mail = view.store.places.mail_from(origin)
    elsewhere = [place for place in mail if place.folder != first.folder and view.learned_folder(place.folder)]
    stays = view.store.travels.stays([place.message for place in elsewhere])
    later = [(place, at) for place in elsewhere if (at := stays[place.message].arrived_at) > first.at]
    return any(place.flags & SEEN or has_passed(CONSENT_SECONDS, since=at, now=view.now) for place, at in later)


def _spread(view: View, origin: Origin) -> Counter[int]:
    return Counter(place.folder for place in view.store.places.mail_from(origin) if view.learned_folder(place.folder))


def _follow_renames(view: View, deeds: list[Deed]) -> Plan:
    """On some servers a folder that is renamed seems to go, and its mail to turn up in a new one."""
    new = {folder.id for folder in view.folders if folder.started_after(view.now - HOUR)}
    successors = {
        deed.source: deed.target for deed in deeds if deed.target in new and not view.folders.get(deed.source)
    }

    def now_called(folder: int) -> int:
        return successors.get(folder, folder)

    stored = view.store.notes.all(LAST_MEANT)
    meant = named.all_meant(view.settings, view.folders, {typed: now_called(stored[typed]) for typed in stored})
    plan = Plan.noting_all(LAST_MEANT, dict.fromkeys(stored) | meant) if meant != stored else Plan()
    for key, said in view.word.corrections.items() if successors else ():
        followed = replace(said, folder=now_called(said.folder), instead_of=frozenset(map(now_called, said.instead_of)))
        plan += Plan.noting(CORRECTIONS.of(key), followed)
    return plan


WORKFLOW = Listening()
