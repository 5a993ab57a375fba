"""Hands each gesture to its workflow, and gathers the cards that should exist."""

from collections.abc import Collection
from dataclasses import replace
from itertools import chain

from athenad.domain.cards import Action, Card, CardState, Gesture, Kind, Section, Verb
from athenad.domain.facts import FIRST_SYNC_DONE
from athenad.domain.folders import FIXED_VIEWS, INBOX, NEVER_A_TARGET, ROOT, Role, is_ours_to_remove
from athenad.domain.mail import Place
from athenad.domain.plan import Move, Plan, Progress, Reason
from athenad.model.explain import explain
from athenad.text.features import as_if_received
from athenad.workflows import control, maintain, reorganize, sorting, status, suggest
from athenad.workflows.view import View

_AFTER = {Verb.DISMISS: CardState.DISMISSED, Verb.RESTORE: CardState.RETIRED}
_NOT_STANDING = (Action.GUIDE, Action.DRIFT, Action.REORGANIZE)  # dismissed, they stay away


def answer(view: View, gestures: list[Gesture]) -> Plan:
    plan = Plan(card_states={g.token: _AFTER.get(g.verb, CardState.ANSWERED) for g in gestures})
    for_projects = []
    for gesture in gestures:
        card, starred = gesture.card, gesture.verb is Verb.STAR
        if gesture.carried and card.kind is not Kind.TOPIC:
            continue  # renaming a view says nothing about its messages
        if gesture.verb is Verb.RESTORE and card.kind not in (Kind.TOPIC, Kind.EXAMPLE):
            plan.dismissals[card.key] = False
        elif card.kind in (Kind.INBOX, Kind.FILED, Kind.SENT):
            plan += suggest.answer(view, gesture)
        elif card.kind is Kind.MISFILED:
            plan += maintain.answer(view, gesture)
        elif card.kind in (Kind.TOPIC, Kind.EXAMPLE) or (starred and card.action in sorting.STEPS):
            for_projects.append(gesture)
            plan.dismissals |= {card.key: True} if card.action == Action.DRIFT else {}
        elif gesture.verb is not Verb.DRAG:
            plan += _answer_action(view, card, starred)
    rescued = rescue(view)
    plan += rescued
    plan += sorting.plan(view, for_projects, [move.place for move in rescued.moves])
    plan.moves.sort(key=lambda move: move.reason is not Reason.BATCH)  # a wish for one message replaces a batch's
    return plan


def can_be_answered(gesture: Gesture, complete: bool, unread: Collection[str]) -> bool:
    """Until everything has been read, a missing card proves nothing, and a project's corrections are unknown."""
    if gesture.verb is Verb.DISMISS:
        return complete and gesture.card.home not in unread
    return complete or gesture.card.action not in sorting.STEPS


def rescue(view: View) -> Plan:
    return Plan([_rescue(view, place) for place in _strays(view)])


def wanted_cards(view: View, heartbeat: float) -> list[Card]:
    """The most useful first, since a long list is written over several passes."""
    cards = chain(status.cards(view, heartbeat), view.result_cards(), control.cards(view))
    if view.store.notes.get(FIRST_SYNC_DONE):
        cards = chain(
            cards,
            sorting.cards(view),
            suggest.filed_cards(view),
            suggest.inbox_cards(view),
            suggest.sent_cards(view),
            maintain.cards(view),
        )
    return [card for card in cards if card.key not in view.dismissed]


def with_evidence(view: View, cards: list[Card]) -> list[Card]:
    """Says where each card's message is and, where the model is the judge, why."""
    judged = [card for card in cards if card.kind in (Kind.INBOX, Kind.FILED, Kind.SENT)]
    features = view.store.messages.features((card.message for card in judged), spelled=True)
    judged = [card for card in judged if card.message in features and card.folder in view.folders.by_path]
    messages = [as_if_received(features[c.message]) if c.kind is Kind.SENT else features[c.message] for c in judged]
    folders = [view.folders.by_path[card.folder].id for card in judged]
    # A message that has been learned would be its own evidence.
    learned = view.store.lessons.with_features(sorted(view.store.lessons.of(features.keys())))
    with view.model.tables.without(learned):
        reasons = dict(zip((card.key for card in judged), explain(view.model, messages, folders), strict=True))
    places = view.store.places.of(card.message for card in cards if card.message)
    complete = []
    for card in cards:
        folders_now = sorted(
            (view.folders.by_id[p.folder] for p in places.get(card.message, [])), key=lambda f: f.role is Role.ALL_MAIL
        )
        where = [Section("", [f"This is a card. The real message is in {folders_now[0].path}."])] if folders_now else []
        choices, evidence = reasons.get(card.key, ([], []))
        if card.kind is Kind.SENT:
            evidence = [line.replace("from this sender", "from its recipients") for line in evidence]
        why = maintain.explained(choices, evidence)
        complete.append(replace(card, sections=[*where, *why, *card.sections]))
    return complete


def _answer_action(view: View, card: Card, starred: bool) -> Plan:
    if card.action == Action.RESULT:
        current = view.store.bag.get(card.key)
        return Plan(bag={card.key: None}) if current and str(current["at"]) == card.revision else Plan()
    if not starred or card.action == Action.GUIDE:
        return Plan(dismissals={card.key: True}) if card.action in _NOT_STANDING else Plan()
    if card.action == Action.PAUSE:
        return control.pause()
    if card.action == Action.RESUME:
        plan = control.resume(view.store, view.now)
        plan += view.result("resume", "Filing has resumed", "Mail that arrived during the pause is being sorted now.")
        return plan
    if card.action == Action.UNDO:
        return reorganize.undo_batch(view, card.ref) if card.ref else control.undo_last_day(view)
    return maintain.request_check(card) if card.action == Action.CHECK_FOLDER else Plan()


def _strays(view: View) -> list[Place]:
    """Real mail under Athena/. If the user had a folder of that name before us, its old mail stays."""
    under_way = view.store.journal.open(Progress.PLANNED) + view.store.journal.open(Progress.SENT)
    moving = {(entry.source, entry.uid) for entry in under_way}
    strays = []
    for place in view.store.places.mail_in(view.folders.having(Role.ATHENA)):
        folder = view.folders.by_id[place.folder]
        ours = (folder.path in FIXED_VIEWS and folder.path != ROOT) or is_ours_to_remove(folder.path)
        if (ours or place.uid >= folder.first_arrival > 0 or folder.started_at) and (
            place.folder,
            place.uid,
        ) not in moving:
            strays.append(place)
    return strays


def _rescue(view: View, place: Place) -> Move:
    if meant := suggest.stands_for(view, view.folders.by_id[place.folder]):
        return Move(place, meant.path, Reason.APPROVED)
    last = view.folders.get(view.store.travels.last_folder(place.message))
    return Move(place, last.path if last and last.role not in NEVER_A_TARGET else INBOX, Reason.RESCUED)
