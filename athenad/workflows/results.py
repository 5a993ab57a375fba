"""The cards that say what came of an action. Any workflow may `report` one."""

from collections.abc import Iterator
from dataclasses import dataclass

from athenad.domain.cards import Card, Gesture, Section, Verb
from athenad.domain.clock import has_passed
from athenad.domain.mail import DAY
from athenad.domain.notes import Notes
from athenad.domain.plan import Plan
from athenad.workflows.base import Urgency, Workflow
from athenad.workflows.common.cards import ACTION_KIND, DELETE_WHEN_READ
from athenad.workflows.view import View

RESULT = "result"
SHOWN_SECONDS = DAY


@dataclass(frozen=True)
class Result:
    subject: str
    lines: tuple[str, ...]
    folder: str
    at: float


RESULTS = Notes[str, Result]("result", Result)  # by what it is about


def report(view: View, about: str, subject: str, *lines: str, folder: str = "") -> Plan:
    """It replaces the last result about the same thing."""
    return Plan.noting(RESULTS.of(about), Result(subject, lines, folder, view.now))


def withdraw(about: str) -> Plan:
    return Plan.clearing(RESULTS.of(about))


class Results(Workflow):
    actions = (RESULT,)
    shows_cards_during_first_sync = True

    def cards(self, view: View) -> Iterator[Card]:
        for about, result in view.store.notes.all(RESULTS).items():
            if not _is_old(result, view.now):
                yield Card(
                    kind=ACTION_KIND,
                    key=f"{RESULT}:{about}",
                    home=view.layout.actions,
                    subject=result.subject,
                    folder=result.folder,
                    action=RESULT,
                    revision=str(result.at),
                    sections=[Section.untitled(*result.lines)],
                    hints=[DELETE_WHEN_READ],
                )

    def answer(self, view: View, gesture: Gesture) -> Plan:
        """A star or a deletion says that it has been read, which a newer result has not."""
        about = gesture.card.key.removeprefix(f"{RESULT}:")
        current = view.store.notes.get(RESULTS.of(about))
        is_current = current is not None and str(current.at) == gesture.card.revision
        return withdraw(about) if is_current and gesture.verb is not Verb.DRAG else Plan()

    def due(self, view: View, urgency: Urgency) -> Plan:
        if urgency is not Urgency.IDLE:
            return Plan()
        results = view.store.notes.all(RESULTS)
        return Plan.clearing(*(RESULTS.of(about) for about in results if _is_old(results[about], view.now)))


def _is_old(result: Result, now: float) -> bool:
    return has_passed(SHOWN_SECONDS, since=result.at, now=now)


WORKFLOW = Results()
