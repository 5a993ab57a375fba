"""After a learned rule, offers once to move that list's or sender's older mail too."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from athenad.domain.cards import Card, Hint, Rank, Section
from athenad.domain.clock import has_passed
from athenad.domain.folders import Folder, Role
from athenad.domain.mail import DAY, Place
from athenad.domain.notes import Notes
from athenad.domain.plan import Plan
from athenad.domain.rules.origins import Origin
from athenad.domain.rules.rulebook import Effect, Scope
from athenad.domain.wording import count, sentence
from athenad.workflows.base import Urgency
from athenad.workflows.batches.filing import Selection, filings
from athenad.workflows.batches.offers import Offering
from athenad.workflows.common.cards import ACTION_KIND, promised, star_to
from athenad.workflows.view import View

FILE_OLDER = "file-older"
SHOWN_SECONDS = 30 * DAY
MAX_SHOWN = 3


@dataclass(frozen=True)
class Offer:
    source: int  # the folder that holds most of it
    messages: int
    at: float


# Both go by the key of an Origin.
OFFERS = Notes[str, Offer]("older mail", Offer)
TO_COUNT = Notes[str, bool]("older mail to count", bool)


def after_correction(origin: Origin) -> Plan:
    """It ends an earlier offer. The mail is counted afterwards, when the gate knows of the new rule."""
    return Plan.clearing(OFFERS.of(origin.key)) + Plan.noting(TO_COUNT.of(origin.key), value=True)


def mail_from(view: View, origin: Origin, scope: Scope) -> list[Place]:
    places = view.store.places.mail_from(origin)
    if scope is Scope.ALL:
        return places
    headings = view.store.messages.headings(place.message for place in places)
    return [place for place in places if scope.covers(headings[place.message])]


class OlderMail(Offering):
    """The `revision` of a card is the key of the origin."""

    actions = (FILE_OLDER,)

    def cards(self, view: View) -> Iterator[Card]:
        offers = view.store.notes.all(OFFERS)
        for key in sorted(offers, key=lambda key: -offers[key].at)[:MAX_SHOWN]:
            source, target = view.learned_folder(offers[key].source), _target(view, key)
            if source and target and not has_passed(SHOWN_SECONDS, since=offers[key].at, now=view.now):
                yield _card(view, Origin.from_key(key), offers[key].messages, source, target)

    def selection(self, view: View, card: Card) -> Selection | None:
        source, target = view.folders.get(card.ref), _target(view, card.revision)
        return _selection(view, Origin.from_key(card.revision), [source], target) if source and target else None

    def withdraw(self, view: View, card: Card) -> Plan:
        return Plan.clearing(OFFERS.of(card.revision))

    def due(self, view: View, urgency: Urgency) -> Plan:
        keys = view.store.notes.all(TO_COUNT)
        offers = {key: _offer(view, key) for key in keys}
        return Plan.noting_all(OFFERS, offers) + Plan.clearing(*map(TO_COUNT.of, keys))

    def is_answerable(self, view: View, card: Card) -> bool:
        return view.store.notes.get(OFFERS.of(card.revision)) is not None and _target(view, card.revision) is not None


def _offer(view: View, key: str) -> Offer | None:
    if target := _target(view, key):
        elsewhere = [folder for folder in view.folders.having(Role.CLASS) if folder != target]
        places = filings(view, _selection(view, Origin.from_key(key), elsewhere, target))
        for source, messages in Counter(place.folder for place in places).most_common(1):
            return Offer(source, messages, view.now)
    return None


def _selection(view: View, origin: Origin, sources: Sequence[Folder], target: Folder) -> Selection:
    mail = mail_from(view, origin, view.rulebook.corrections[origin.key].scope)
    return Selection(sources=sources, paths={place.message: target.path for place in mail})


def _target(view: View, key: str) -> Folder | None:
    said = view.rulebook.corrections.get(key)
    return view.learned_folder(said.folder) if said and said.effect is Effect.RULE else None


def _card(view: View, origin: Origin, messages: int, source: Folder, target: Folder) -> Card:
    learned = f"you corrected mail from {origin.phrase} to {target.path} twice running, so new mail goes there"
    return Card(
        kind=ACTION_KIND,
        key=f"{FILE_OLDER}:{origin.key}",
        home=view.layout.actions,
        subject=f"Move {count(messages, 'older message')} from {origin.phrase} to {target.path} too?",
        folder=target.path,
        action=FILE_OLDER,
        ref=source.id,
        revision=origin.key,
        promise=promised({target.path: messages}),
        sections=[Section.untitled(sentence(learned), f"The older mail is in {source.path}.")],
        hints=[star_to("move it. One card undoes that"), Hint("Delete it", "to leave the older mail where it is.")],
        tips=[f"To end the rule, star its card in {view.layout.settings}."],
        rank=Rank.RECENT,
    )


WORKFLOW = OlderMail()
