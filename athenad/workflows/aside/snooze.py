"""Returns snoozed mail to the inbox: on its day, at an answer, or at once if its day is not known."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import date

from athenad.domain import aside
from athenad.domain.aside.snoozes import SNOOZES, Snooze, Until
from athenad.domain.clock import horizon
from athenad.domain.folders import INBOX, Folder, Role, folded
from athenad.domain.mail import Place
from athenad.domain.notes import Note
from athenad.domain.plan import Move, Plan, Reason
from athenad.domain.rules.owner_moves import OwnerMove
from athenad.domain.settings import Switch
from athenad.domain.shared_notes import LAST_RUN
from athenad.workflows import pause
from athenad.workflows.aside import threads
from athenad.workflows.base import Urgency, Workflow
from athenad.workflows.common import destinations, owner_moves
from athenad.workflows.view import View

SEEN_UP_TO = Note("answers to snoozed mail seen", int)


class Snoozing(Workflow):
    def hear(self, view: View, moves: list[OwnerMove]) -> Plan:
        snoozes = _new_snoozes(view, moves)
        return Plan.noting_all(SNOOZES, snoozes) + _from_the_parent_to_tomorrow(view, snoozes)

    def due(self, view: View, urgency: Urgency) -> Plan:
        snoozes = view.store.notes.all(SNOOZES) if urgency is Urgency.AT_ONCE else None
        if snoozes is None or not (snoozes or view.folders.having(Role.SNOOZE)):
            return Plan()
        snoozed = _snoozed(view, snoozes)
        plan = _look_for_answers(view, snoozes) if owner_moves.has_caught_up(view) else Plan()
        left = snoozes.keys() - {place.message for place in snoozed}
        plan += Plan.clearing(*(SNOOZES.of(one) for one in left if snoozes[one].folder not in view.folders.being_read))
        unheard = {move.message for move in view.store.owner_moves.all()} if snoozed else set()
        heard = [place for place in snoozed if place.message not in unheard]
        turned_off = {one for one in {place.folder for place in heard} if _is_turned_off(view, view.path(one))}
        asked_for = {place: "snoozing was turned off" for place in heard if place.folder in turned_off}
        due = {place: _why_it_returns(view, snoozes.get(place.message)) for place in heard if place not in asked_for}
        return plan + _wakings(view, asked_for) + pause.brake(view, _wakings(view, due))

    def next_due(self, view: View) -> float | None:
        ends = (snooze.ends_at(view.settings.waking_hour) for snooze in view.store.notes.all(SNOOZES).values())
        return min((end for end in ends if end > view.now), default=None)

    def before_cleanup(self, view: View) -> Plan:
        return _wakings(view, dict.fromkeys(_all_snoozed(view), "athenad was cleaned up"))


def holds_any(view: View, folders: Collection[Folder]) -> bool:
    """Or may, as they have not been read yet."""
    ids = {folder.id for folder in folders}
    return bool(ids & view.folders.being_read) or any(place.folder in ids for place in _all_snoozed(view))


def _all_snoozed(view: View) -> list[Place]:
    """Also what has only just been dragged."""
    return _snoozed(view, view.store.notes.all(SNOOZES) | _new_snoozes(view, view.store.owner_moves.all()))


def _new_snoozes(view: View, moves: list[OwnerMove]) -> dict[int, Snooze]:
    moves = owner_moves.into(view, moves, [Role.SNOOZE])
    dates, snoozes = view.store.messages.dates(move.message for move in moves), {}
    for move in moves:
        earlier = view.store.notes.get(SNOOZES.of(move.message))
        if earlier and view.folders.get(earlier.folder) is None:  # its folder was only renamed
            snoozes[move.message] = replace(earlier, folder=move.target)
            continue
        known_before = [dates[move.message], *(entry.at for entry in view.store.journal.of_message(move.message))]
        since = max(_last_watched(view), min(max(known_before), view.now))
        day = (Until.of(view.path(move.target)) or Until.TOMORROW).day_after(date.fromtimestamp(since))
        snoozes[move.message] = Snooze(folder=move.target, since=since, day=day)
    return snoozes


def _from_the_parent_to_tomorrow(view: View, snoozes: dict[int, Snooze]) -> Plan:
    """A finger easily misses. There it could not be told from the owner's older mail if the store were lost."""
    path = view.aside_path(Switch.SNOOZE) if snoozes else None
    if path is None:
        return Plan()
    parent, tomorrow = view.folders.find(path), view.folders.find(f"{path}/{Until.TOMORROW}")
    if parent is None or tomorrow is None:
        return Plan()
    places = (place for message in snoozes for place in view.places_in(message, parent.id))
    return destinations.moves(places, tomorrow, Reason.CORRECTED)


def _last_watched(view: View) -> float:
    """A drag was made no earlier. After downtime it is better to return mail too soon than too late."""
    last_run = view.store.notes.get(LAST_RUN)
    return last_run if last_run is not None and last_run < (view.connected_at or 0) else view.now


def _snoozed(view: View, snoozes: dict[int, Snooze]) -> list[Place]:
    """All in the three folders. Elsewhere only what was seen to be snoozed there, as in one that was renamed since."""
    the_three = [folder for folder in view.folders.having(Role.SNOOZE) if Until.of(folder.path)]
    deleted = {folder.id for folder in view.folders.having(Role.TRASH, Role.JUNK)}
    copies = (place for own in view.store.places.of(snoozes).values() for place in own)
    noted = [place for place in copies if place.folder == snoozes[place.message].folder and place.folder not in deleted]
    return list(dict.fromkeys([*view.store.places.mail_in(the_three), *noted]))


def _why_it_returns(view: View, snooze: Snooze | None) -> str | None:
    """None if it does not yet."""
    if snooze is None or snooze.since > horizon(view.now):
        return "the end of its snooze is not known"
    if snooze.is_answered:
        return "its thread has an answer"
    return "its snooze ended" if snooze.ends_at(view.settings.waking_hour) <= view.now else None


def _is_turned_off(view: View, folder_path: str) -> bool:
    """Or has moved to another folder. One that the owner has renamed goes on working."""
    path, in_use = view.settings.aside.get(Switch.SNOOZE), view.store.notes.get(aside.IN_USE.of(Switch.SNOOZE))
    if path is None or in_use is None or folded(path) == folded(in_use.path):
        return path is None
    return folded(folder_path) in map(folded, aside.all_paths(Switch.SNOOZE, in_use.path))


def _wakings(view: View, reasons: Mapping[Place, str | None]) -> Plan:
    leaving = {entry.message for entry in view.store.journal.under_way(place.message for place in reasons)}
    waking = ((place, why) for place, why in reasons.items() if why and place.message not in leaving)
    return Plan(moves=[Move(place, INBOX, Reason.WOKEN, why=why, is_prompted=True) for place, why in waking])


def _look_for_answers(view: View, snoozes: dict[int, Snooze]) -> Plan:
    new, plan = threads.news(view, SEEN_UP_TO, is_wanted=bool(snoozes))
    if not new:
        return plan
    no_answers = threads.by_the_owner(view, new)
    no_answers |= threads.in_folders(view, new, Role.SNOOZE, Role.JUNK, Role.TRASH, Role.BLOCKED)
    answers = threads.threaded(view, (heading for heading in new if heading.id not in no_answers))
    for one in threads.threaded(view, view.store.messages.headings(snoozes).values()):
        if any(answer.follows(one, [one.heading.sender.address]) for answer in answers):
            plan += Plan.noting(SNOOZES.of(one.heading.id), replace(snoozes[one.heading.id], is_answered=True))
            plan.more = True
    return plan


WORKFLOW = Snoozing()
