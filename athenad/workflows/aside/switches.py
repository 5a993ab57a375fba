"""Turns each way of putting mail aside on and off: its card in Settings, its folders, and what is left of them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import count as numbers_from
from typing import NamedTuple

from athenad.domain import aside
from athenad.domain.aside import IN_USE, InUse
from athenad.domain.aside.blocks import BLOCKS
from athenad.domain.cards import Card, Gesture, Section, Verb
from athenad.domain.folders import Folder, Role, folded, is_under
from athenad.domain.mail import CARD_ADDRESS, DELETED
from athenad.domain.notes import Note
from athenad.domain.plan import Plan
from athenad.domain.settings import CHOSEN, NEVER, USUAL_ASIDE, Switch
from athenad.domain.shared_notes import FINISHED_FOLDERS, FIRST_SYNC_DONE
from athenad.domain.wording import count
from athenad.workflows import results
from athenad.workflows.aside import block, snooze
from athenad.workflows.base import Workflow
from athenad.workflows.settings import FIXED, changed, refused, setting_card
from athenad.workflows.view import View

_KEY = "aside:"
_IS_ON = ": on, with the folder "  # in a card's subject, which is read again if the store is lost
_WAS_ON = re.compile(rf"{_IS_ON}(?P<path>.+)\. (?P<how>Star to|{FIXED})")

LOST_CARDS_READ = Note("lost settings read", int)  # up to this message's id


class _Wording(NamedTuple):
    name: str
    about: str  # with {path}


_WORDINGS = {
    Switch.STRANGERS: _Wording(
        "Screening strangers",
        "The first mail of a person whom you have never heard from or written to waits in {path}, and leads the "
        "daily summary. Answer it or drag it to the inbox to admit them. Colleagues and urgent mail come through.",
    ),
    Switch.BLOCKED: _Wording(
        "Blocking",
        "Drag a message to {path}, and its sender's new mail goes there too. Blocking an offer does not block "
        "receipts or alerts. Nothing is deleted. Drag one out to end it.",
    ),
    Switch.SNOOZE: _Wording(
        "Snoozing",
        "Drag a message to Tomorrow, Weekend or Next week in {path}. It returns to the inbox that morning, unread, "
        "or as soon as its thread has an answer.",
    ),
}


class AsideSwitches(Workflow):
    def owns(self, card: Card) -> bool:
        return card.key.startswith(_KEY)

    def cards(self, view: View) -> Iterator[Card]:
        for switch in _WORDINGS:
            yield replace(_card(view, switch), is_backdated=True, is_dispensable=switch not in view.settings.aside)

    def answer(self, view: View, gesture: Gesture) -> Plan:
        key, _, path = gesture.card.setting.partition("=")
        switch = Switch(key)
        name, about = _WORDINGS[switch]
        if gesture.verb is not Verb.STAR:
            return Plan()
        if switch in view.settings.fixed:
            return refused(view, switch)
        if path == NEVER:
            return Plan.clearing(CHOSEN.of(switch))  # its result comes once it is out of use
        if not is_free(view, switch, path):
            line = f"Athena takes over no folder of yours. The new card in {view.layout.settings} offers another name."
            return changed(view, switch, f"Not changed: {path} is in use", line)
        return Plan.noting(CHOSEN.of(switch), path) + changed(view, switch, f"{name} is on", about.format(path=path))

    def answer_all(self, view: View, gestures: list[Gesture]) -> Plan:
        """The settings are followed in this step, so that they count before new mail is judged."""
        plan = _as_the_lost_cards_say(view) or sum((_follow_setting(view, switch) for switch in _WORDINGS), Plan())
        plan.more = bool(plan)
        return plan + super().answer_all(view, gestures)

    def before_cleanup(self, view: View) -> Plan:
        return _as_the_lost_cards_say(view)

    def is_answerable(self, view: View, card: Card) -> bool:
        return True

    def homes(self, view: View) -> Iterator[str]:
        for switch in view.settings.aside:
            if path := view.aside_path(switch):
                for wanted in aside.paths_for_mail(switch, path):
                    yield existing.path if (existing := view.folders.find(wanted)) else wanted


def is_free(view: View, switch: Switch, path: str) -> bool:
    """Whether a star may take it: it is already used for that, or holds no mail."""

    def is_in_the_way(folder: Folder) -> bool:
        if folder.role in (aside.ROLES[switch], Role.VIRTUAL):
            return False
        return folder.role not in (Role.CLASS, Role.OTHER_PROGRAM) or folder.status.messages > 0

    settings, wanted = view.settings, folded(path)
    reserved = [
        view.layout.root,
        settings.uncategorized,
        *(one for key, one in settings.aside.items() if key != switch),
    ]
    there = (folder for folder in view.folders if is_under(folded(folder.path), wanted))
    return wanted not in map(folded, reserved) and not any(map(is_in_the_way, there))


def free_path(view: View, switch: Switch) -> str:
    names = (f"{USUAL_ASIDE[switch]} {number}" if number > 1 else USUAL_ASIDE[switch] for number in numbers_from(1))
    return next(name for name in names if is_free(view, switch, name))


def _card(view: View, switch: Switch) -> Card:
    (name, about), path = _WORDINGS[switch], view.settings.aside.get(switch)
    offered = path or free_path(view, switch)
    return setting_card(
        view,
        f"{_KEY}{switch}",
        state=f"{name}{_IS_ON}{path}." if path else f"{name}: off.",
        change=f"turn it {'off' if path else 'on'}",
        setting=f"{switch}={NEVER if path else offered}",
        fixed_by=switch if switch in view.settings.fixed else None,
        sections=[Section("Now" if path else "When it is on", [about.format(path=offered)])],
    )


def _follow_setting(view: View, switch: Switch) -> Plan:
    note, path = IN_USE.of(switch), view.settings.aside.get(switch)
    in_use = view.store.notes.get(note)
    if in_use is None:
        return Plan.noting(note, InUse(path, after=view.store.verdicts.last_judged())) if path else Plan()
    if path and folded(path) == folded(in_use.path):
        return Plan()
    folders = list(filter(None, map(view.folders.find, aside.all_paths(switch, in_use.path))))
    folders = [folder for folder in folders if folder.role is aside.ROLES[switch]]
    if switch is Switch.SNOOZE and snooze.holds_any(view, folders):
        return Plan()
    finished = Plan.noting_all(FINISHED_FOLDERS, {folder.path: view.now for folder in folders})  # go if they are empty
    subject = f"{_WORDINGS[switch].name} {f'now uses {path}' if path else 'is off'}"
    lines = ["All snoozed mail is back in the inbox."] if switch is Switch.SNOOZE else []
    for folder in folders:
        if left := view.store.places.count_in(folder.id):
            lines.append(f"{folder.path} still holds {count(left)}. Nothing more is moved there.")
    return Plan.clearing(note) + finished + changed(view, switch, subject, *lines)


def _as_the_lost_cards_say(view: View) -> Plan:
    """What a star has turned on must outlast the store, or snoozed mail would never return."""
    home, read_up_to = view.folders.by_path.get(view.layout.settings), view.store.notes.get(LOST_CARDS_READ) or 0
    if home is None or not view.store.notes.get(FIRST_SYNC_DONE):
        return Plan()
    lost = sorted(place for place in view.store.places.look_alikes(home.id) if place.message > read_up_to)
    if not lost:
        return Plan()
    headings = view.store.messages.headings(place.message for place in lost)
    current = [headings[place.message] for place in lost if not place.flags & DELETED]
    subjects = [heading.subject for heading in current if heading.sender.from_address == CARD_ADDRESS]
    plan = Plan.noting(LOST_CARDS_READ, max(headings))
    for switch, (name, _) in _WORDINGS.items():
        newest = next((subject for subject in reversed(subjects) if subject.startswith(f"{name}:")), "")
        if was_on := _WAS_ON.search(newest):
            plan += _take_up_again(view, switch, was_on["path"], was_starred=was_on["how"] != FIXED)
        elif not newest and _has_the_three(view, switch, USUAL_ASIDE[switch]):  # its card had just been deleted
            plan += _take_up_again(view, switch, USUAL_ASIDE[switch], was_starred=True)
    if any(subject.startswith(block.WITHDRAWAL) for subject in subjects) and not view.store.notes.all(BLOCKS):
        line = "Athena's store was lost, and with it whom you had blocked. Drag their next message to block them again."
        plan += results.report(view, f"{_KEY}lost", "Your blocks were lost", line)
    return plan


def _has_the_three(view: View, switch: Switch, path: str) -> bool:
    return switch is Switch.SNOOZE and all(map(view.folders.find, aside.paths_for_mail(switch, path)))


def _take_up_again(view: View, switch: Switch, path: str, *, was_starred: bool) -> Plan:
    """If it is off by now, it is then turned off as any other is. Anyone may have mailed such a card here."""
    could_be_offered = re.fullmatch(rf"{USUAL_ASIDE[switch]}( \d+)?", path) is not None
    if view.store.notes.get(IN_USE.of(switch)) or not (could_be_offered or _has_the_three(view, switch, path)):
        return Plan()
    plan = Plan.noting(IN_USE.of(switch), InUse(path, after=view.store.verdicts.last_judged()))
    if was_starred and switch not in view.settings.fixed:
        plan += Plan.noting(CHOSEN.of(switch), path)
    return plan


WORKFLOW = AsideSwitches()
