"""Hears what the owner's moves say: a hold, a correction, or that a message is archived."""

from dataclasses import replace

from athenad.domain.cards import Gesture
from athenad.domain.folders import ARCHIVES, RULE_TARGETS, Role
from athenad.domain.mail import HOUR
from athenad.domain.notes import Note
from athenad.domain.plan import Plan
from athenad.domain.rules import named_folders
from athenad.domain.rules.named_folders import LAST_MEANT
from athenad.domain.rules.origins import Origin
from athenad.domain.rules.owner_moves import MAX_ORIGINS_AT_ONCE, Deed, hold
from athenad.domain.rules.rulebook import CORRECTIONS, HOLDS
from athenad.domain.shared_notes import ARCHIVED, FIRST_SYNC_DONE, SYNC_PROGRESS
from athenad.model.topics.senders import origin_of
from athenad.workflows.base import Workflow
from athenad.workflows.batches.filing import withdraw_adoptions
from athenad.workflows.listen import corrections
from athenad.workflows.listen.deeds import between, copies, may_become_a_move
from athenad.workflows.view import View

# Whatever the first look after file_archived was set finds in an archive may have been put there before.
WATCHING_ARCHIVES = Note("watching archives", bool)


class Listening(Workflow):
    def answer_all(self, view: View, gestures: list[Gesture]) -> Plan:
        """Its gestures are the deeds. They are heard in this step, so that they count before any mail is moved."""
        notes = view.store.notes
        is_behind = notes.get(SYNC_PROGRESS) is not None
        if is_behind or not notes.get(FIRST_SYNC_DONE):
            return Plan()
        unheard = view.store.deeds.all()
        copied = copies(view, unheard)
        heard = [deed for deed in unheard if deed not in copied or not may_become_a_move(deed, view.now)]
        deeds = [deed for deed in heard if deed not in copied]
        plan = Plan(heard=[deed.id for deed in heard]) + _follow_renames(view, deeds) + _archived(view, deeds)
        if said := _holds(view, deeds) + corrections.hear(view, deeds):
            plan += said + Plan(cancelled=view.store.journal.planned_unasked())  # to be decided again
        return plan


def withdraw(view: View, name: str) -> Plan:
    """All that was learned of that list or sender."""
    said = [key for key in view.word.corrections if Origin.from_key(key).name == name]
    holds = [sender for sender, held in view.word.holds.items() if name in (sender, held.list_id)]
    adopted = {key for key in view.adoptions if origin_of(key).name == name}
    return Plan.clearing(*map(CORRECTIONS.of, said), *map(HOLDS.of, holds)) + withdraw_adoptions(view, adopted)


def _archived(view: View, deeds: list[Deed]) -> Plan:
    is_watching = bool(view.store.notes.get(WATCHING_ARCHIVES))
    if is_watching != view.settings.file_archived:
        return Plan.clearing(WATCHING_ARCHIVES) if is_watching else Plan.noting(WATCHING_ARCHIVES, value=True)
    archived = between(view, deeds, [Role.WATCHED], ARCHIVES) if is_watching else []
    return Plan.noting_all(ARCHIVED, {deed.message: view.now for deed in archived})


def _holds(view: View, deeds: list[Deed]) -> Plan:
    def was_dragged_back(deed: Deed) -> bool:
        """A filter may deliver to both folders. But where folders are labels, a drag may leave ours on."""
        if any(entry.target == deed.source for entry in view.store.journal.of_message(deed.message)):
            return True
        is_filed = view.folders.by_id[deed.source].role in (Role.CLASS, Role.UNCATEGORIZED)
        return is_filed and not view.places_in(deed.message, deed.source)

    dragged = filter(was_dragged_back, between(view, deeds, (*RULE_TARGETS, Role.UNCATEGORIZED), [Role.WATCHED]))
    headings = view.store.messages.headings(deed.message for deed in dragged).values()
    by_sender = {heading.sender: heading for heading in headings if heading.sender}
    if len(by_sender) > MAX_ORIGINS_AT_ONCE:
        return Plan()
    new = by_sender.keys() - view.word.holds.keys()
    return Plan.noting_all(HOLDS, {sender: hold(by_sender[sender], view.now) for sender in new})


def _follow_renames(view: View, deeds: list[Deed]) -> Plan:
    """On some servers a folder that is renamed seems to go, and its mail to turn up in a new one."""
    new = {folder.id for folder in view.folders if folder.started_after(view.now - HOUR)}
    successors = {
        deed.source: deed.target for deed in deeds if deed.target in new and not view.folders.get(deed.source)
    }

    def now_called(folder: int) -> int:
        return successors.get(folder, folder)

    stored = view.store.notes.all(LAST_MEANT)
    meant = named_folders.all_meant(view.settings, view.folders, {typed: now_called(stored[typed]) for typed in stored})
    plan = Plan.noting_all(LAST_MEANT, dict.fromkeys(stored) | meant) if meant != stored else Plan()
    for key, said in view.word.corrections.items() if successors else ():
        followed = replace(said, folder=now_called(said.folder), instead_of=frozenset(map(now_called, said.instead_of)))
        plan += Plan.noting(CORRECTIONS.of(key), followed)
    return plan


WORKFLOW = Listening()
