"""Pausing, resuming and undoing."""

from collections.abc import Iterator, Sequence

from athenad.domain.cards import Action, Card, Section
from athenad.domain.folders import INBOX, NEVER_A_TARGET, Role
from athenad.domain.mail import DAY, HOUR, Place
from athenad.domain.plan import UNASKED, Entry, Move, Plan, Progress, Reason
from athenad.store.store import Store
from athenad.workflows.view import View, action_card, count


def why_paused(view: View) -> str | None:
    if missing := view.store.bag.get("disappeared"):
        return (
            f"{count(missing)} disappeared from your folders at once. If you deleted them, resume, and they "
            "are forgotten. If not, check your mailbox: filing goes on by itself when they are back."
        )
    return view.store.bag.get("paused")


def pause() -> Plan:
    return Plan(bag={"paused": "You paused it."})


def resume(store: Store, now: float) -> Plan:
    """The user has seen the surprise, so what was waiting may now be moved or forgotten."""
    allowance = {"at": now, "waiting": store.travels.count_waiting()}
    accepted = True if store.bag.get("disappeared") else None
    return Plan(bag={"paused": None, "disappeared": None, "loss_accepted": accepted, "resumed": allowance})


def brake(view: View, plan: Plan) -> Plan:
    """Too many unasked moves are more likely an accident, such as an import, than new mail."""
    since, allowed = view.now - HOUR, view.config.max_moves_per_hour
    resumed = view.store.bag.get("resumed")
    if resumed and resumed["at"] > since:
        since, allowed = resumed["at"], allowed + resumed["waiting"]
    total = view.store.journal.count(UNASKED, since=since) + len(plan.moves)
    if total <= allowed:
        return plan
    why = f"It would have moved {count(total)} within an hour, more than max_moves_per_hour. Resume if that is right."
    return Plan(bag={"paused": why}, more=True)


def undo(store: Store, entries: Sequence[Entry]) -> Plan:
    """Moves back what is still where the entries put it. What the user has moved since, stays."""
    folders, plan = store.folders.all(), Plan()
    places = store.places.of(entry.message for entry in entries)
    batch = store.journal.unused_batch() if len(entries) > 1 else None
    taken: set[Place] = set()
    for entry in sorted(entries, reverse=True):
        if entry.progress is Progress.PLANNED:
            plan.cancelled.append(entry.id)
        place = next((p for p in places[entry.message] if p.folder == entry.target and p not in taken), None)
        if entry.progress is Progress.DONE and place:
            taken.add(place)
            source = folders.by_id.get(entry.source)
            # Mail goes back to where it arrived, even if it waited in Uncategorized on the way.
            via = (
                source is None
                or source.role in NEVER_A_TARGET
                or (entry.reason is not Reason.BATCH and source.role is Role.UNCATEGORIZED)
            )
            plan.moves.append(
                Move(place, source.path if source and not via else INBOX, Reason.UNDO, None, batch, entry.id)
            )
    return plan


def unasked_since(store: Store, since: float) -> list[Entry]:
    """But for mail that the user has confirmed or moved since, even if it was back to the same folder."""
    theirs = store.travels.moved_by_owner().keys() | store.verdicts.confirmed()
    return [entry for entry in store.journal.latest(since=since, reasons=UNASKED) if entry.message not in theirs]


def undo_last_day(view: View) -> Plan:
    plan = undo(view.store, unasked_since(view.store, view.now - DAY))
    if plan.moves:
        line = "They stay there until you file them. Mail that you had confirmed or moved was left alone."
        plan += view.result("undo", f"Undone: {count(len(plan.moves))} moved back to the inbox", line)
    else:
        plan += view.result(
            "undo", "Nothing to undo", "No mail that Athena moved by itself in the last day is still there."
        )
    return plan


def cards(view: View) -> Iterator[Card]:
    if why := why_paused(view):
        yield action_card(
            Action.RESUME, "Filing is paused. Star to resume", "resume filing", Section("", [why]), revision=why
        )
    else:
        about = Section("", ["While paused, Athena neither tags nor moves new mail. Stars on its cards still work."])
        yield action_card(Action.PAUSE, "Pause filing", "pause", about)
    about = Section("", ["What Athena moved by itself in the last 24 hours, and you have not confirmed, goes back."])
    yield action_card(Action.UNDO, "Undo the last day's filing", "move it back to the inbox", about)
