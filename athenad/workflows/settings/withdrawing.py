"""A card for each rule, hold and block, whose star withdraws it, and one that lists them all."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from athenad.domain.aside.blocks import BLOCKS
from athenad.domain.cards import Card, Gesture, Section, Verb
from athenad.domain.moves.batches import Adoption
from athenad.domain.plan import Plan
from athenad.domain.rules.origins import Origin
from athenad.domain.rules.rulebook import CORRECTIONS, HOLDS
from athenad.domain.wording import day
from athenad.model.topics.claims import Claim
from athenad.workflows.aside.block import WITHDRAWAL
from athenad.workflows.base import Workflow
from athenad.workflows.batches.filing import withdraw_adoptions
from athenad.workflows.common.bases import checksum
from athenad.workflows.common.cards import ACTION_KIND, action_card, star_to
from athenad.workflows.settings import FIXED, changed, how_to_free, listing, refused
from athenad.workflows.settings.listing import Row, RowKind
from athenad.workflows.view import View

WITHDRAW, RULES = "withdraw", "rules"
MAX_CARDS, MAX_LINES = 50, 1000  # the second for each kind, on the card that lists all
LIST_NAME = "All your rules and holds"

# A key is one of these, a colon, and the card's `revision`, which says what to withdraw.
_HOLD = "withdraw"  # the sender
_BLOCK = "withdraw-block"  # the key of whom it is on
_LEARNED = "withdraw-rule"  # the key of the origin
_WRITTEN = "written-rule"  # likewise
_ADOPTED = "withdraw-adoptions"  # the id of the folder

_TITLES = {
    RowKind.HOLD: "Holds",
    RowKind.BLOCK: "Blocks",
    RowKind.RULE: "Rules",
    RowKind.STOP: "Guesses that you have stopped",
    RowKind.PROPOSAL: "From proposals",
}


class _Dated(NamedTuple):
    at: float
    card: Card


class Withdrawing(Workflow):
    actions = (WITHDRAW, RULES)

    def cards(self, view: View) -> Iterator[Card]:
        rows = list(listing.rules_and_holds(view))
        dated = {one.card.key: one for one in (*(_row_card(view, row) for row in rows), *_adoption_cards(view))}
        yield from (one.card for one in sorted(dated.values(), key=lambda one: one.at)[-MAX_CARDS:])
        if dated:
            adopted = [(key, adoption.folder.path) for key, adoption in view.adoptions.items()]
            revision, home = checksum(rows, adopted), view.layout.settings
            yield action_card(view, RULES, LIST_NAME, sections=[], hints=[], home=home, revision=revision)

    def with_evidence(self, view: View, cards: list[Card]) -> list[Card]:
        return [replace(card, sections=_everything(view)) if card.action == RULES else card for card in cards]

    def answer(self, view: View, gesture: Gesture) -> Plan:
        if gesture.verb is not Verb.STAR or gesture.card.action == RULES:
            return Plan()
        what, name = gesture.card.key.partition(":")[0], gesture.card.revision
        if what == _WRITTEN:
            return refused(view, "the rule")
        if what == _HOLD:
            subject, line = f"Mail from {name} is filed as usual again", "What you dragged back stays in the inbox."
            return Plan.clearing(HOLDS.of(name)) + changed(view, WITHDRAW, subject, line)
        if what == _BLOCK:
            subject, line = f"No longer blocked: {name.partition(':')[2]}", "What has been blocked stays where it is."
            return Plan.clearing(BLOCKS.of(name)) + changed(view, WITHDRAW, subject, line)
        line = "What has been filed stays where it is. New mail goes where Athena is sure that it belongs."
        if what == _LEARNED:
            subject = f"The rule for {Origin.from_key(name).phrase} is withdrawn"
            return Plan.clearing(CORRECTIONS.of(name)) + changed(view, WITHDRAW, subject, line)
        return changed(view, WITHDRAW, f"The proposal's rules for {gesture.card.folder} are withdrawn", line)

    def answer_all(self, view: View, gestures: list[Gesture]) -> Plan:
        """The adoptions of several folders may be in one note."""
        starred = [one.card for one in gestures if one.verb is Verb.STAR and one.card.key.startswith(f"{_ADOPTED}:")]
        plan, folders = super().answer_all(view, gestures), {int(card.revision) for card in starred}
        if not folders:
            return plan
        return plan + withdraw_adoptions(view, {key for key, one in view.adoptions.items() if one.folder.id in folders})

    def is_answerable(self, view: View, card: Card) -> bool:
        return card.action == WITHDRAW


def _row_card(view: View, row: Row) -> _Dated:
    """Its subject starts with what a star does, since a phone cuts off the rest."""
    whose = row.origin.phrase
    effect = f"Mail from {whose} {row.effect}."
    if row.learned_at is None:
        card = _card(view, _WRITTEN, row.origin.key, f"{FIXED}: {effect}", how_to_free("a rule"), row.problem)
        return _Dated(0, replace(card, folder=row.folder or "", hints=[]))
    if row.kind is RowKind.HOLD:
        subject = f"Withdraw the hold on {whose}? Their unread mail stays in the inbox"
        about = f"You dragged a message back to the inbox on {row.since}."
        return _Dated(row.learned_at, _card(view, _HOLD, row.origin.name, subject, about, effect))
    if row.kind is RowKind.BLOCK:
        about = f"You blocked them on {row.since}."
        return _Dated(row.learned_at, _card(view, _BLOCK, row.key, f"{WITHDRAWAL} {whose}?", about, effect))
    if row.kind is RowKind.STOP:  # which has a row for each folder
        effect = f"Mail from {whose} is not filed by the guess that you corrected."
    about = f"You corrected mail from {whose} twice running, on {row.since}."
    card = _card(view, _LEARNED, row.origin.key, f"Withdraw this rule? {effect}", about, effect, row.problem)
    return _Dated(row.learned_at, replace(card, folder=row.folder or ""))


def _adoption_cards(view: View) -> Iterator[_Dated]:
    """One for each folder: a proposal adopts hundreds of senders."""
    by_folder: defaultdict[int, list[Adoption]] = defaultdict(list)
    for adoption in view.adoptions.values():
        by_folder[adoption.folder.id].append(adoption)
    for folder, adoptions in by_folder.items():
        path, at = view.path(folder), max(one.at for one in adoptions)
        senders = len({Claim.from_key(one.key).origin for one in adoptions})
        about = (
            f"You filed a proposal on {day(at)}. Since then, Athena is sure that like mail from the same senders or "
            f"lists belongs in {path}, if that is also its first choice. “{LIST_NAME}” names all {senders:,}."
        )
        card = _card(view, _ADOPTED, str(folder), f"Withdraw the proposal's rules for {path}?", about)
        yield _Dated(at, replace(card, folder=path))


def _card(view: View, what: str, name: str, subject: str, *lines: str | None) -> Card:
    return Card(
        kind=ACTION_KIND,
        key=f"{what}:{name}",
        home=view.layout.settings,
        subject=subject,
        action=WITHDRAW,
        revision=name,
        sections=[Section.untitled(*filter(None, lines))],
        hints=[star_to("withdraw that")],
        is_backdated=True,
    )


def _everything(view: View) -> list[Section]:
    about = f"The newest {MAX_CARDS} have a card here. `athenad rules withdraw` and a name withdraws any of them."
    sections, rows = [Section.untitled(about)], sorted(listing.rows(view), key=lambda row: -(row.learned_at or 0))
    for kind, title in _TITLES.items():
        lines = [f"Mail from {row.origin.phrase} {row.effect} ({row.since})" for row in rows if row.kind is kind]
        rest = [f"and {len(lines) - MAX_LINES:,} more, which `athenad rules` lists"] if len(lines) > MAX_LINES else []
        sections.append(Section(title, lines[:MAX_LINES] + rest))
    return sections


WORKFLOW = Withdrawing()
