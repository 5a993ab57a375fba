"""How a batch is offered, with its counts and samples, and what a gesture on that card does."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from athenad.domain.cards import Card, Gesture, Section, Verb
from athenad.domain.plan import Plan
from athenad.domain.wording import count, listed
from athenad.text.words import thread_subject
from athenad.workflows import results
from athenad.workflows.base import Workflow
from athenad.workflows.batches import filing
from athenad.workflows.batches.filing import Selection
from athenad.workflows.view import View

SAMPLES, CANDIDATES = 3, 12  # for each folder
FOLDERS_WITH_SAMPLES = 15  # the smaller ones are only counted, so that a phone can show the card

T = TypeVar("T")


class Offering(Workflow, ABC):
    """A workflow whose cards each offer one batch. The `ref` of such a card is the folder that the mail is in."""

    @abstractmethod
    def selection(self, view: View, card: Card) -> Selection | None:
        """What that card offers; None if its offer has ended."""

    @abstractmethod
    def withdraw(self, view: View, card: Card) -> Plan:
        """Its offer has been taken up or declined."""

    def answer(self, view: View, gesture: Gesture) -> Plan:
        card = gesture.card
        if gesture.verb is Verb.DRAG:
            return Plan()
        if gesture.verb is Verb.DISMISS:
            return self.decline(view, card)
        selection = self.selection(view, card)
        started = filing.start(view, selection, card.promise) if selection else Plan()
        return self.withdraw(view, card) + (started or nothing_was_filed(view, card.key, view.path(card.ref)))

    def decline(self, view: View, card: Card) -> Plan:
        return self.withdraw(view, card)

    def waits_for_sync(self, gesture: Gesture) -> bool:
        """Mail that has not been read yet would be left out."""
        return True

    def with_evidence(self, view: View, cards: list[Card]) -> list[Card]:
        offered = ((card, self.selection(view, card)) for card in cards)
        return [
            replace(card, sections=[*card.sections, *sections(view, one)]) if one else card for card, one in offered
        ]


def nothing_was_filed(view: View, about: str, source: str) -> Plan:
    line = "The offer has ended, or its mail has since been moved, starred, dismissed or put under a rule."
    return results.report(view, about, f"Nothing in {source or 'that folder'} was filed", line, folder=source)


def sections(view: View, selection: Selection) -> list[Section]:
    """What would move now, the largest folder first."""
    by_path: defaultdict[str, list[int]] = defaultdict(list)
    for place, path in filing.filings(view, selection).items():
        by_path[path].append(place.message)
    largest_first = sorted(by_path, key=lambda path: -len(by_path[path]))
    titles = {path: f"{path}: {count(len(by_path[path]))}" for path in largest_first}
    large, small = largest_first[:FOLDERS_WITH_SAMPLES], largest_first[FOLDERS_WITH_SAMPLES:]
    shown = [Section(titles[path], samples(view, by_path[path])) for path in large]
    return [*shown, Section("Smaller folders", [titles[path] for path in small])]


def samples(view: View, messages: Sequence[int]) -> list[str]:
    """From all through the list, not only its best, and each of another thread."""
    candidates = _spread(messages, CANDIDATES)
    headings = view.store.messages.headings(candidates)
    distinct = {thread_subject(headings[m].subject): listed(headings[m]) for m in candidates if m in headings}
    return _spread(list(distinct.values()), SAMPLES)


def _spread(items: Sequence[T], wanted: int) -> list[T]:
    """The middle one of each of so many equal parts."""
    parts = min(wanted, len(items))
    return [items[(2 * part + 1) * len(items) // (2 * parts)] for part in range(parts)]
