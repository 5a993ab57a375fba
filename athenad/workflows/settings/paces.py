"""A card for each folder whose mail leaves the inbox unread. A star makes it wait until it is read."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from athenad.domain.cards import Card, Gesture, Section, Verb
from athenad.domain.clock import has_passed, horizon
from athenad.domain.folders import RULE_TARGETS, Folder, Role
from athenad.domain.kinds import BROADCASTS
from athenad.domain.mail import DAY, SEEN
from athenad.domain.notes import Note
from athenad.domain.plan import Plan
from athenad.domain.rules.named_folders import AFTER_READING
from athenad.domain.settings import Mode, Pace
from athenad.workflows import results
from athenad.workflows.base import Urgency, Workflow
from athenad.workflows.common.bases import checksum
from athenad.workflows.common.unasked_gate import situations
from athenad.workflows.settings import changed, refused, setting_card
from athenad.workflows.view import View

REMEMBERED_SECONDS = 30 * DAY  # that mail left unread for a folder
NEWEST = 20  # of a folder's messages, which tell whether it takes broadcasts
UNSET = "default"
_KEY, _CONFIGURED_AS = "pace:", "folders.timing"


@dataclass(frozen=True)
class Survey:
    """The folders that get unread mail, or would. It reads some mail of each, so it is made once a day."""

    at: float
    basis: str
    folders: list[int]


SURVEY = Note("leaving unread", Survey)


class Pacing(Workflow):
    """The `ref` of a card is its folder."""

    def owns(self, card: Card) -> bool:
        return card.key.startswith(_KEY)

    def cards(self, view: View) -> Iterator[Card]:
        survey, shown = view.store.notes.get(SURVEY), set(view.store.notes.all(AFTER_READING))
        if survey and view.settings.moves_unasked:
            shown |= {*survey.folders, *_given_unread_mail(view, since=survey.at)}
        for folder in view.folders.having(*RULE_TARGETS, Role.UNCATEGORIZED):
            if folder.id in shown and view.paces.configured(folder.path) in (None, Pace.AT_ONCE):
                yield _card(view, folder)

    def answer(self, view: View, gesture: Gesture) -> Plan:
        if gesture.verb is not Verb.STAR:
            return Plan()
        folder, note = view.folders.get(gesture.ref), AFTER_READING.of(gesture.ref)
        if folder is None:
            return results.report(view, gesture.card.key, f"Not changed: {gesture.card.folder} is gone")
        if view.paces.configured(folder.path):
            return refused(view, _CONFIGURED_AS)
        if gesture.card.setting.endswith(UNSET):
            subject = f"Mail for {folder.path} may leave unread again"
            return Plan.clearing(note, SURVEY) + changed(view, _CONFIGURED_AS, subject)
        subject, line = f"Unread mail for {folder.path} now waits", "What has been filed stays where it is."
        return Plan.noting(note, value=True) + changed(view, _CONFIGURED_AS, subject, line)

    def is_answerable(self, view: View, card: Card) -> bool:
        return True

    def due(self, view: View, urgency: Urgency) -> Plan:
        if urgency is not Urgency.IDLE or not view.settings.moves_unasked:
            return Plan()
        last, basis = view.store.notes.get(SURVEY), checksum(view.settings, view.model.names, list(view.batches))
        if last and last.basis == basis and not has_passed(DAY, since=last.at, now=view.now):
            return Plan()
        folders = {*_expected_to_get_unread_mail(view), *_given_unread_mail(view, since=view.now - REMEMBERED_SECONDS)}
        return Plan.noting(SURVEY, Survey(view.now, basis, sorted(folders))) + Plan(more=True)


def _given_unread_mail(view: View, *, since: float) -> set[int]:
    entries = view.store.journal.unasked_between(since, horizon(view.now))
    from_the_inbox = (
        one for one in entries if (source := view.folders.get(one.source)) and source.role is Role.WATCHED
    )
    return {entry.target for entry in from_the_inbox if entry.target and not entry.flags & SEEN}


def _expected_to_get_unread_mail(view: View) -> list[int]:
    """In move mode that is any folder, so there only those that have had some get a card."""
    if view.settings.mode is not Mode.TIDY:
        return []
    habits = situations(view)

    def is_expected(folder: Folder) -> bool:
        if (view.paces.configured(folder.path) or habits.habit(folder).pace) is Pace.AT_ONCE:
            return True
        newest = view.store.messages.headings(place.message for place in view.store.places.newest_in(folder.id, NEWEST))
        return 2 * sum(heading.kind in BROADCASTS for heading in newest.values()) > len(newest)

    return [folder.id for folder in view.folders.having(Role.CLASS) if is_expected(folder)]


def _card(view: View, folder: Folder) -> Card:
    """Its subject is a question, since a phone cuts off the rest and a star means yes."""
    waits = view.paces.of(folder.path) is Pace.AFTER_READING
    if waits:
        state, change, value = f"Let {folder.path} leave unread again?", "allow it", UNSET
        about = f"Mail for {folder.path} is not moved while it is unread, whatever its kind."
    else:
        state, change, value = f"Make {folder.path} wait until read?", "make it wait", Pace.AFTER_READING
        about = f"Athena moves mail to {folder.path} before you have read it, where it finds that it can wait."
    card = setting_card(
        view,
        f"{_KEY}{folder.id}",
        state=state,
        change=change,
        setting=f"{_CONFIGURED_AS}.{folder.path}={value}",
        fixed_by=_CONFIGURED_AS if view.paces.configured(folder.path) else None,
        sections=[Section.untitled(about)],
    )
    return replace(card, folder=folder.path, ref=folder.id, is_backdated=True)


WORKFLOW = Pacing()
