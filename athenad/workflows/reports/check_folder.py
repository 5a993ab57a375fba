"""Checks filed mail for misfiles on request: one folder, or with the compact layout's one card, all of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

from athenad.domain.cards import Card, Gesture, Hint, Rank, Section, Verb
from athenad.domain.clock import horizon
from athenad.domain.folders import Folder, Role
from athenad.domain.notes import Note, Notes, Owner
from athenad.domain.plan import Plan
from athenad.domain.training import Filing
from athenad.domain.wording import count
from athenad.model.misfiles import MIN_FOLDER
from athenad.workflows import results
from athenad.workflows.base import Urgency, Workflow
from athenad.workflows.common.cards import DRAG, action_card, chosen_folder, star_to
from athenad.workflows.reports import can_report, misfiles
from athenad.workflows.view import View

CHECK_FOLDER = "check-folder"
HOME_IN_THE_TREE = "Check a folder"


@dataclass(frozen=True)
class CheckProgress:
    """How far a check has got."""

    checked: int = 0
    found: int = 0
    asked_at: float = 0

    def after(self, checked: Sequence[Filing], found: Sequence[misfiles.MisfileReport]) -> Self:
        return replace(self, checked=self.checked + len(checked), found=self.found + len(found))


REQUESTS = Notes[int, CheckProgress]("misfile request", CheckProgress, Owner.FOLDER)
REQUEST_FOR_ALL = Note("misfile request for all", CheckProgress)


class Checking(Workflow):
    """The `ref` of a card is its folder. The one for all has none."""

    actions = (CHECK_FOLDER,)

    def cards(self, view: View) -> Iterator[Card]:
        large = [folder for folder in view.folders.having(Role.CLASS) if folder.status.messages > MIN_FOLDER]
        if not view.layout.is_compact:
            for folder in sorted(large, key=lambda folder: -folder.status.messages)[: view.settings.cards_per_view]:
                yield _card_for_one(view, folder)
        elif large:
            yield _card_for_all(view)

    def answer(self, view: View, gesture: Gesture) -> Plan:
        if gesture.verb is Verb.STAR and gesture.card.ref is None:
            return Plan.noting(REQUEST_FOR_ALL, CheckProgress(asked_at=view.now))
        folder = chosen_folder(view, gesture)
        if folder is None:
            return Plan()
        if folder.role is not Role.CLASS:
            line = "Only a folder that Athena learns can hold misfiled mail."
            return results.report(view, f"check:{folder.id}", f"{folder.path} was not checked", line)
        return Plan.noting(REQUESTS.of(folder.id), CheckProgress())

    def is_answerable(self, view: View, card: Card) -> bool:
        is_of_this_layout = card.revision == view.layout.style
        return is_of_this_layout and (card.ref is None or view.learned_folder(card.ref) is not None)

    def due(self, view: View, urgency: Urgency) -> Plan:
        if urgency is not Urgency.IDLE or not can_report(view):
            return Plan()
        # The first of these that has work to do: a plan with nothing in it is false.
        return misfiles.refit(view) or _check_one(view) or _check_all(view)


def _check_one(view: View) -> Plan:
    requests = view.store.notes.all(REQUESTS)
    if not requests:
        return Plan()
    folder, request = min(requests.items())
    filings = view.store.lessons.in_folder(folder)[request.checked :][: misfiles.CHECKS_PER_PASS]
    return _advance(view, REQUESTS.of(folder), request, filings, view.folders.get(folder))


def _check_all(view: View) -> Plan:
    request = view.store.notes.get(REQUEST_FOR_ALL)
    if request is None:
        return Plan()
    since = min(request.asked_at, view.now)
    filings = view.store.lessons.unchecked(since=since, until=horizon(view.now), limit=misfiles.CHECKS_PER_PASS)
    return _advance(view, REQUEST_FOR_ALL, request, filings, folder=None)


def _advance(
    view: View, note: Note[CheckProgress], request: CheckProgress, filings: list[Filing], folder: Folder | None
) -> Plan:
    if not filings:
        return Plan.clearing(note) + _result(view, folder, request) + Plan(more=True)
    reports = misfiles.find(view, misfiles.weights(view), filings)
    return misfiles.record(view, filings, reports) + Plan.noting(note, request.after(filings, reports))


def _result(view: View, folder: Folder | None, request: CheckProgress) -> Plan:
    path = folder.path if folder else ""
    if request.found:
        outcome = f"{count(request.found)} may be misfiled"
        advice = f"Each has a card in {view.layout.home(view.layout.misfiled)}."
    else:
        outcome, advice = "nothing looks misfiled", "Nothing needs your attention."
    about, subject = f"check:{folder.id if folder else 'all'}", f"{path or 'Your folders'}: {outcome}"
    return results.report(view, about, subject, f"Checked {count(request.checked)}. {advice}", folder=path)


def _card_for_one(view: View, folder: Folder) -> Card:
    return action_card(
        view,
        CHECK_FOLDER,
        f"Check {folder.path} for misfiled mail",
        sections=[_about(view)],
        hints=[star_to("check it now")],
        folder=folder,
        home=view.home_for_more_actions(HOME_IN_THE_TREE),
        revision=view.layout.style,
    )


def _card_for_all(view: View) -> Card:
    return action_card(
        view,
        CHECK_FOLDER,
        "Check your folders for misfiled mail",
        sections=[_about(view)],
        hints=[star_to("check them all now"), Hint(DRAG, "to check only that one.")],
        revision=view.layout.style,
        rank=Rank.ALWAYS,
    )


def _about(view: View) -> Section:
    home = view.layout.home(view.layout.misfiled)
    return Section.untitled(f"Anything that looks misfiled gets a card in {home}. Nothing is moved.")


WORKFLOW = Checking()
