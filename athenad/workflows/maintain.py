"""The reports on misfiled mail and on drifting folders."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

import numpy as np

from athenad.domain.cards import Action, Card, Gesture, Kind, Section, Verb
from athenad.domain.facts import FIRST_SYNC_DONE
from athenad.domain.folders import ACTIONS, MISFILED, Folder, Role
from athenad.domain.mail import DAY, HOUR, Place
from athenad.domain.plan import Plan, Reason
from athenad.domain.training import Filing
from athenad.model import drift, misfiles
from athenad.model.counts import Array
from athenad.model.explain import explain
from athenad.model.vectors import telling_words
from athenad.workflows.suggest import destination
from athenad.workflows.view import View, action_card, count

CHECK_HOME = f"{ACTIONS}/Check a folder"
RECHECK_SECONDS = 7 * DAY
CHECKS_PER_HOUR = 5000  # a large mailbox is covered over some hours
CHECKS_PER_PASS = 1000
DRIFT_FOLDERS_PER_PASS = 20

Report = dict[str, Any]


def plan(view: View) -> Plan:
    """One slice of whatever is due."""
    if not view.store.notes.get(FIRST_SYNC_DONE) or not view.model.knows_enough or view.store.bag.get("disappeared"):
        return Plan()
    return _refit(view) or _requested_check(view) or _scheduled_check(view) or _drift_check(view)


def misfile_weights(view: View) -> Array:
    if kept := _kept_weights(view):
        return np.array(kept)
    lessons = view.store.lessons
    return misfiles.hindsight(view.model, lessons.with_features(misfiles.spread(lessons.newest())))


def find_misfiled(view: View, weights: Array, pairs: Sequence[Filing]) -> list[Report]:
    """Most certain first."""
    settled = {m for m, places in view.store.places.of(m for m, _ in pairs).items() if _class_count(view, places) == 1}
    pairs = [pair for pair in pairs if pair[0] in settled and f"misfiled:{pair[0]}" not in view.dismissed]
    lessons = view.store.lessons.with_features(pairs)
    found = [suspect for suspect in misfiles.suspects(view.model, weights, lessons) if suspect.worth_reporting]
    chosen = view.store.lessons.with_features([pairs[suspect.lesson] for suspect in found], spelled=True)
    with view.model.tables.without(chosen):
        reasons = explain(view.model, [one.features for one in chosen], [suspect.folder for suspect in found])
    return [
        {
            "message": pairs[suspect.lesson][0],
            "in": lesson.folder,
            "belongs_in": suspect.folder,
            "strength": suspect.strength,
            "certainty": suspect.certainty,
            "choices": why.choices,
            "evidence": why.evidence,
        }
        for suspect, lesson, why in zip(found, chosen, reasons, strict=True)
    ]


def find_drift(view: View, folder: Folder) -> Report | None:
    messages = [place.message for place in view.store.places.mail_in([folder])][::-1]
    sample = [messages[i] for i in drift.sample(len(messages))]
    by_message = view.store.messages.features(sample if len(sample) >= drift.MIN_MESSAGES else [], spelled=True)
    features = [by_message[message] for message in sample if message in by_message]
    if not (found := drift.find(features, view.model.tables)):
        return None
    early, late = features[: found.first_after], features[found.first_after :]
    changed = f"{datetime.fromtimestamp(late[0].date, UTC):%Y-%m-%d}"
    return {
        "changed": changed,
        "then": telling_words(early, late, 6),
        "now": telling_words(late, early, 6),
        "overlap": found.overlap,
    }


def cards(view: View) -> Iterator[Card]:
    reports = sorted(view.store.bag.under("misfiled").values(), key=lambda report: -report["strength"])
    places = view.store.places.of(report["message"] for report in reports)
    current = [
        r
        for r in reports
        if view.class_path(r["belongs_in"])
        and view.class_path(r["in"])
        and any(p.folder == r["in"] for p in places[r["message"]])
    ]
    for report in current[: view.config.cards_per_view]:
        message, path = report["message"], view.path(report["belongs_in"])
        sections = explained(report["choices"], report["evidence"])
        yield Card(
            Kind.MISFILED,
            f"misfiled:{message}",
            MISFILED,
            f"{path}, not {view.path(report['in'])}?",
            message,
            path,
            ref=report["in"],
            star=f"move the message to {path}",
            sections=sections,
        )
    for number, report in view.store.bag.under("drift").items():
        if folder := view.class_at(view.path(int(number))):
            yield _drift_card(folder, report)
    large = [folder for folder in view.folders.having(Role.CLASS) if folder.status.messages > misfiles.MIN_FOLDER]
    for folder in sorted(large, key=lambda folder: -folder.status.messages)[: view.config.cards_per_view]:
        about = Section("", ["Anything that looks misfiled gets a card in Athena/Misfiled. Nothing is moved."])
        subject = f"Check {folder.path} for misfiled mail"
        yield action_card(Action.CHECK_FOLDER, subject, "check it now", about, folder=folder, home=CHECK_HOME)


def explained(choices: Sequence[Sequence[Any]], evidence: list[str]) -> list[Section]:
    chances = [f"{path}: {'over 99%' if p > 0.99 else 'under 1%' if p < 0.01 else f'{p:.0%}'}" for path, p in choices]
    return [Section("Likeliest folders", chances), Section("Why", evidence)] if choices else []


def answer(view: View, gesture: Gesture) -> Plan:
    card = gesture.card
    to = None if gesture.verb is Verb.DISMISS else destination(view, gesture)
    if to is None and gesture.verb is not Verb.DISMISS:
        return Plan()
    # Once the user has spoken about a message, it is never reported again.
    plan = Plan(dismissals={card.key: True}, bag={card.key: None})
    if to:
        there = [place for place in view.store.places.of([card.message])[card.message] if place.folder == card.ref]
        plan += view.moves(there, to, Reason.APPROVED)
    return plan


def request_check(card: Card) -> Plan:
    return Plan(bag={f"check:{card.ref}": {"done": 0, "found": 0}})


def _class_count(view: View, places: list[Place]) -> int:
    """Mail in two folders is right in both."""
    return len({place.folder for place in places if view.folders.by_id[place.folder].role is Role.CLASS})


def _kept_weights(view: View) -> list[float] | None:
    """They hold as long as the filing weights that they were fitted from."""
    fitted_from, weights = view.store.bag.get("misfile_weights", [None, None])
    return list(weights) if fitted_from == view.model.weights.tolist() else None


def _refit(view: View) -> Plan:
    if _kept_weights(view):
        return Plan()
    return Plan(bag={"misfile_weights": [view.model.weights.tolist(), misfile_weights(view).tolist()]}, more=True)


def _check(view: View, pairs: Sequence[Filing]) -> Plan:
    earlier = view.store.bag.under("misfiled")
    notes: dict[str, Any] = {f"misfiled:{message}": None for message, _ in pairs if str(message) in earlier}
    notes |= {f"misfiled:{report['message']}": report for report in find_misfiled(view, misfile_weights(view), pairs)}
    return Plan(bag=notes, checked=[message for message, _ in pairs], more=True)


def _requested_check(view: View) -> Plan:
    for number, progress in view.store.bag.under("check").items():
        pairs = view.store.lessons.in_folder(int(number))[progress["done"] :][:CHECKS_PER_PASS]
        plan = _check(view, pairs)
        done, found = progress["done"] + len(pairs), progress["found"] + sum(map(bool, plan.bag.values()))
        plan.bag[f"check:{number}"] = {"done": done, "found": found} if pairs else None
        if not pairs and (path := view.path(int(number))):
            where = "Each has a card in Athena/Misfiled." if found else "Nothing needs your attention."
            subject = f"{path}: {count(found)} may be misfiled" if found else f"{path}: nothing looks misfiled"
            plan += view.result(f"check:{number}", subject, f"Checked {count(done)}. {where}", folder=path)
        return plan
    return Plan()


def _scheduled_check(view: View) -> Plan:
    started, done = view.store.bag.get("misfile_run", [0, 0])
    if view.now - started > HOUR:
        started, done = view.now, 0
    if done >= CHECKS_PER_HOUR:
        return Plan()
    pairs = view.store.lessons.unchecked(since=view.now - RECHECK_SECONDS, limit=CHECKS_PER_PASS)
    plan = _check(view, pairs)
    plan.bag["misfile_run"] = [started, done + len(pairs) if pairs else CHECKS_PER_HOUR]
    return plan


def _drift_check(view: View) -> Plan:
    checked = view.store.bag.get("drift_checked", {})
    large = [folder for folder in view.folders.having(Role.CLASS) if folder.status.messages >= drift.MIN_MESSAGES]
    due = [f for f in large if view.now - checked.get(str(f.id), 0) > RECHECK_SECONDS][:DRIFT_FOLDERS_PER_PASS]
    if not due:
        return Plan()
    notes: dict[str, Any] = {f"drift:{folder.id}": find_drift(view, folder) for folder in due}
    return Plan(bag=notes | {"drift_checked": checked | {str(folder.id): view.now for folder in due}}, more=True)


def _drift_card(folder: Folder, report: Report) -> Card:
    when = f"{datetime.fromisoformat(report['changed']):%B %Y}"
    return action_card(
        Action.DRIFT,
        f"{folder.path} changed subject around {when}",
        f"look for topics in {folder.path}, so that you can split it",
        Section("Its words then", [", ".join(report["then"])]),
        Section(f"Its words since {when}", [", ".join(report["now"])]),
        folder=folder,
    )
