"""Knows another program's folder by its use, whatever its name: its mail keeps going back to the inbox."""

from collections import defaultdict
from dataclasses import dataclass

from athenad.domain.clock import has_passed
from athenad.domain.folders import Folder, Role
from athenad.domain.mail import DAY
from athenad.domain.notes import Notes, Owner
from athenad.domain.plan import Plan
from athenad.domain.rules.owner_moves import OwnerMove
from athenad.domain.rules.rulebook import HOLDS
from athenad.domain.shared_notes import SENDS_MAIL_BACK
from athenad.workflows import results
from athenad.workflows.base import Urgency, Workflow
from athenad.workflows.common.owner_moves import between
from athenad.workflows.view import View

REMEMBERED_SECONDS, MAX_REMEMBERED = 60 * DAY, 100  # of returns
LEFT_ALONE_SECONDS = 180 * DAY  # after the last
MIN_RETURNS, MIN_OCCASIONS = 3, 2  # to empty a folder once is to change one's mind
# For each message that went there from the inbox and back, such a folder has at most this many...
KEPT_FOR_EACH = 2  # ...that the owner was seen to put there
HELD_FOR_EACH = 10  # ...in all


@dataclass(frozen=True)
class Return:
    """Of a message that athenad had not put there."""

    message: int
    at: float
    is_round_trip: bool  # it was seen in the inbox before


RETURNS = Notes[int, list[Return]]("returns", list[Return], Owner.FOLDER_HISTORY)


class OtherPrograms(Workflow):
    def hear(self, view: View, moves: list[OwnerMove]) -> Plan:
        plan, known = Plan(), view.store.notes.all(SENDS_MAIL_BACK) if moves else {}
        for number, new in _returns(view, moves).items():
            if number in known:
                plan += Plan.noting(SENDS_MAIL_BACK.of(number), view.now)
            elif folder := view.learned_folder(number):
                returns = [*_remembered(view, folder), *new][-MAX_REMEMBERED:]
                plan += Plan.noting(RETURNS.of(number), returns)
                if _keeps_sending_back(view, folder, returns):
                    plan += Plan.noting(SENDS_MAIL_BACK.of(number), view.now)
        return plan

    def due(self, view: View, urgency: Urgency) -> Plan:
        if urgency is not Urgency.AT_ONCE:
            return Plan()
        plan = Plan()
        for number, last_at in view.store.notes.all(SENDS_MAIL_BACK).items():
            folder = view.folders.get(number)
            if has_passed(LEFT_ALONE_SECONDS, since=last_at, now=view.now):
                plan += Plan.clearing(SENDS_MAIL_BACK.of(number))
            elif folder and folder.role is Role.OTHER_PROGRAM and (returns := _remembered(view, folder)):
                plan += _own_up(view, folder, returns)  # only now is it clear that folders.learn does not overrule
        return plan


def _returns(view: View, moves: list[OwnerMove]) -> dict[int, list[Return]]:
    """By the folder that they came from."""
    moves = between(view, moves, [Role.CLASS, Role.OTHER_PROGRAM], [Role.WATCHED])
    judged, found = view.store.verdicts.judged(move.message for move in moves), defaultdict(list)
    for move in moves:
        was_filed_by_us = any(entry.target == move.source for entry in view.store.journal.of_message(move.message))
        if not was_filed_by_us and not view.places_in(move.message, move.source):
            found[move.source].append(Return(move.message, view.now, is_round_trip=move.message in judged))
    return found


def _remembered(view: View, folder: Folder) -> list[Return]:
    returns = view.store.notes.get(RETURNS.of(folder.id)) or []
    return [one for one in returns if not has_passed(REMEMBERED_SECONDS, since=one.at, now=view.now)]


def _keeps_sending_back(view: View, folder: Folder, returns: list[Return]) -> bool:
    if any(rule.folder == folder for rule in view.rulebook.written.values()):
        return False
    returned = len({one.message for one in returns})
    if returned < MIN_RETURNS or len({one.at for one in returns}) < MIN_OCCASIONS:
        return False
    round_trips = len({one.message for one in returns if one.is_round_trip})
    held = view.store.lessons.sizes().get(folder.id, 0)
    kept = sum(taken.messages for taken in view.store.provenance.taken_into([folder.id]))
    is_a_stopover = round_trips >= max(MIN_RETURNS, kept / KEPT_FOR_EACH, held / HELD_FOR_EACH)
    return is_a_stopover or returned >= held


def _own_up(view: View, folder: Folder, returns: list[Return]) -> Plan:
    """Those returns were taken for drags back."""
    headings, moments = view.store.messages.headings(one.message for one in returns), {one.at for one in returns}
    senders = {name for one in headings.values() for name in (one.sender.address, one.sender.list_id)}
    mistaken = [name for name, hold in view.rulebook.holds.items() if name in senders and hold.at in moments]
    lines = (
        f"Mail in {folder.path} keeps going back to the inbox, as in a snooze folder. So Athena no longer learns it, "
        "and a move in or out of it says nothing about a sender.",
        "If it is a folder to file in, list it under folders.learn in the configuration.",
    )
    told = results.report(view, f"returns:{folder.id}", f"Athena now leaves {folder.path} alone", *lines)
    return Plan.clearing(RETURNS.of(folder.id), *map(HOLDS.of, mistaken)) + told


WORKFLOW = OtherPrograms()
