"""The views of single messages: Athena/Inbox, Athena/Filed and Athena/Sent, and the answers to their cards."""

from collections.abc import Iterator
from dataclasses import replace

from athenad.domain.cards import Card, Gesture, Kind, Verb
from athenad.domain.folders import FILED, INBOX, INBOX_VIEW, SENT_VIEW, UNSORTED, UNSURE_VIEW, Folder, Role
from athenad.domain.mail import DAY
from athenad.domain.plan import UNASKED, Plan, Progress, Reason
from athenad.text.features import as_if_received
from athenad.workflows import control
from athenad.workflows.view import View

FILED_SECONDS = 7 * DAY
SENT_CARDS = 50


def inbox_cards(view: View) -> Iterator[Card]:
    places = view.store.places.mail_in(view.folders.having(*UNSORTED), limit=view.config.cards_per_view)
    verdicts = view.store.verdicts.of(place.message for place in places)
    for place in places:
        verdict = verdicts.get(place.message)
        if verdict and (path := view.class_path(verdict.folder)):
            home = f"{INBOX_VIEW}/{path}" if verdict.sure else UNSURE_VIEW
            existing = view.folders.find(home)  # some servers take Travel and TRAVEL for one folder
            card = _proposal(view, Kind.INBOX, place.message, existing.path if existing else home, verdict.folder)
            yield replace(card, revision=str(place.folder))


def filed_cards(view: View) -> Iterator[Card]:
    reasons = (Reason.FILED, Reason.APPROVED)
    entries = view.store.journal.latest(
        limit=view.config.cards_per_view, since=view.now - FILED_SECONDS, reasons=reasons
    )
    places = view.store.places.of(entry.message for entry in entries)
    shown = set()
    for entry in entries:
        still_there = any(place.folder == entry.target for place in places[entry.message])
        if (
            entry.progress is Progress.DONE
            and still_there
            and view.class_path(entry.target)
            and entry.message not in shown
        ):
            shown.add(entry.message)
            path = view.path(entry.target)
            star = f"confirm that {path} is right"
            yield Card(
                Kind.FILED,
                f"filed:{entry.id}",
                FILED,
                f"Filed in {path}:",
                entry.message,
                path,
                ref=entry.id,
                star=star,
            )


def judge_sent(view: View) -> Plan:
    """Sent mail is judged once, and again after each tuning."""
    basis = str(view.store.bag.get("tuned_at_change"))
    known = view.store.bag.get("sent", {})
    messages = _newest_sent(view) if view.model.knows_enough else []
    current = {
        m: known[str(m)]
        for m in messages
        if str(m) in known and known[str(m)][1] == basis and view.class_path(known[str(m)][0])
    }
    features = view.store.messages.features(set(messages) - current.keys())
    for message, ranking in zip(features, view.model.rank([as_if_received(f) for f in features.values()]), strict=True):
        current[message] = [ranking[0].folder, basis]
    judged = {str(message): verdict for message, verdict in current.items()}
    return Plan(bag={"sent": judged}) if judged != known else Plan()


def sent_cards(view: View) -> Iterator[Card]:
    for message, (folder, _) in view.store.bag.get("sent", {}).items():
        if view.class_path(folder):
            card = _proposal(view, Kind.SENT, int(message), SENT_VIEW, folder)
            yield card if view.places(card.message, Role.SENT) else replace(card, star="", revision="draft")


def answer(view: View, gesture: Gesture) -> Plan:
    card = gesture.card
    if gesture.verb is Verb.DISMISS:
        waiting = [
            e for e in view.store.journal.open(Progress.PLANNED) if e.message == card.message and e.reason in UNASKED
        ]
        return Plan(dismissals={card.key: True}, cancelled=[entry.id for entry in waiting])
    plan = Plan(dismissals={card.key: False})
    to = destination(view, gesture)
    if to is None:
        if gesture.verb is Verb.STAR:
            line = f"The folder {card.folder} no longer exists. Nothing was moved."
            plan += view.result(card.key, f"Not filed: {card.folder} is gone", line)
        return plan
    if card.kind is Kind.FILED:
        plan += _answer_filed(view, card, to)
    elif card.kind is Kind.SENT:
        plan += _answer_sent(view, card, to)
    elif (places := view.places(card.message, *UNSORTED)) and not _has_been_moved_by_user(view, card):
        plan += view.moves(places, to, Reason.APPROVED if to.role is Role.CLASS else Reason.CORRECTED)
        plan += Plan(held=[card.message], dismissals={card.key: to.role in UNSORTED})
    return plan


def destination(view: View, gesture: Gesture) -> Folder | None:
    """The real folder that a star or a drag means. None if it means none, and the card should come back."""
    if gesture.to is None:
        card = gesture.card  # a folder's id outlasts a rename
        return view.class_at(view.path(card.ref) if card.kind in (Kind.INBOX, Kind.SENT) else card.folder)
    if gesture.to.path == UNSURE_VIEW:
        return next(iter(view.folders.having(Role.UNCATEGORIZED)), None)
    if gesture.to.role is Role.ATHENA:
        return stands_for(view, gesture.to)
    return None if gesture.to.role is Role.DRAFTS else gesture.to


def stands_for(view: View, folder: Folder) -> Folder | None:
    real = view.folders.find(folder.path.removeprefix(f"{INBOX_VIEW}/"))
    return real if real and real.role is Role.CLASS else None


def _proposal(view: View, kind: Kind, message: int, home: str, folder: int | None) -> Card:
    path = view.path(folder)
    return Card(
        kind, f"{kind}:{message}", home, f"{path}?", message, path, ref=folder or 0, star=f"file the message in {path}"
    )


def _newest_sent(view: View) -> list[int]:
    limit = min(SENT_CARDS, view.config.cards_per_view)
    sent = view.store.places.mail_in(view.folders.having(Role.SENT, Role.DRAFTS), limit=limit)
    places = view.store.places.of(place.message for place in sent)
    return [m for m, own in places.items() if all(view.folders.by_id[p.folder].role is not Role.CLASS for p in own)]


def _has_been_moved_by_user(view: View, card: Card) -> bool:
    """Since its card was written. An inbox card's revision is the folder that its message was in."""
    return str(view.store.travels.moved_by_owner().get(card.message)) == card.revision


def _answer_filed(view: View, card: Card, to: Folder) -> Plan:
    plan = Plan(dismissals={card.key: True})
    for entry in view.store.journal.get([card.ref]):
        there = [place for place in view.store.places.of([card.message])[card.message] if place.folder == entry.target]
        if to.id == entry.target:
            plan.confirmed += [card.message] if there else []
        elif to.path == INBOX:
            plan += control.undo(view.store, [entry])
        else:
            plan += view.moves(there, to, Reason.CORRECTED)
    return plan


def _answer_sent(view: View, card: Card, to: Folder) -> Plan:
    if sent := view.places(card.message, Role.SENT):
        plan = view.moves(sent, to, Reason.APPROVED)
        return plan if plan.moves else Plan(dismissals={card.key: True})
    if view.places(card.message, Role.DRAFTS):
        return view.result(card.key, "Not filed: that is a draft", "Drafts are never moved. File it once it is sent.")
    return Plan()
