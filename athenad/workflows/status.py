"""The status card and the first-time guide. `athenad status` prints the same facts."""

from collections.abc import Iterator
from dataclasses import astuple
from datetime import datetime
from typing import Any
from zlib import crc32

from athenad.domain.cards import Action, Card, Kind, Section
from athenad.domain.facts import SYNC_PROGRESS, SyncProgress
from athenad.domain.folders import ACTIONS, UNSORTED
from athenad.domain.mail import DAY
from athenad.domain.plan import Progress, Reason
from athenad.model.classifier import MIN_FOLDERS, MIN_MESSAGES
from athenad.workflows import control
from athenad.workflows.view import View, action_card, count

MAX_LINES = 15
TOO_LITTLE = (
    f"Too little to learn from, so nothing is tagged or moved. File at least {MIN_MESSAGES} messages "
    f"into {MIN_FOLDERS} or more folders, or let Athena find topics in your archive."
)


def facts(view: View) -> dict[str, Any]:
    store, notes = view.store, view.store.bag
    sizes = store.lessons.sizes()
    confirmed, corrected = store.lessons.answered()
    done, total = astuple(store.notes.get(SYNC_PROGRESS) or SyncProgress(0, 0))
    warnings = list(store.warnings.all().values())
    if unreadable := store.places.problems():
        folder, uid, problem = unreadable[0]
        warnings.append(
            f"{count(len(unreadable))} could not be read and stayed in place, such as UID {uid} in "
            f"{view.path(folder)} ({problem}). They are tried again daily."
        )
    return {
        "mode": view.config.mode,
        "paused": control.why_paused(view),
        "last_run": notes.get("last_run"),
        "syncing": {"done": done, "total": total} if total else None,
        "learned_messages": sum(sizes.values()),
        "learned_folders": len(sizes),
        "waiting": {folder.path: folder.status.messages for folder in view.folders.having(*UNSORTED)},
        "filed_last_day": store.journal.count([Reason.FILED], since=view.now - DAY),
        "moves_pending": len(store.journal.open(Progress.PLANNED)),
        "confirmed": confirmed,
        "corrected": corrected,
        "rehearsal": notes.get("rehearsal"),
        "unread_filed": {view.path(folder): n for folder, n in store.lessons.unread_guesses().items()},
        "warnings": warnings,
    }


def describe(facts: dict[str, Any]) -> tuple[str, list[Section]]:
    """A headline, and the details."""
    mode = "files new mail when it is sure" if facts["mode"] == "move" else "only suggests (mode: tag)"
    state = [
        f"Athena {mode}.",
        f"It has learned {count(facts['learned_messages'])} in {count(facts['learned_folders'], 'folder')}.",
    ]
    state += [f"{path} holds {count(number)}." for path, number in facts["waiting"].items()]
    state += (
        [f"It filed {count(facts['filed_last_day'])} by itself in the last day."] if facts["mode"] == "move" else []
    )
    state += [f"{count(facts['moves_pending'], 'move')} to go."] if facts["moves_pending"] else []
    unread = sorted(facts["unread_filed"].items(), key=lambda item: -item[1])
    headline = f"filed {count(sum(n for _, n in unread), 'unread message')}" if unread else "all is well"
    if facts["warnings"]:
        headline = f"{count(len(facts['warnings']), 'warning')}"
    if syncing := facts["syncing"]:
        headline = f"reading your mail, {syncing['done']:,} of {syncing['total']:,}"
    if facts["paused"]:
        headline = "filing is paused"
    sections = [
        Section("Paused", [facts["paused"]] if facts["paused"] else []),
        Section("Warnings", facts["warnings"][:MAX_LINES]),
        Section("Unread mail that it filed", [f"{path}: {count(number)}" for path, number in unread]),
        Section("Now", state),
        Section("Accuracy", _accuracy(facts)),
    ]
    return headline, [section for section in sections if section.lines]


def last_run(at: float | None) -> str:
    return f"Last run: {datetime.fromtimestamp(at).astimezone():%Y-%m-%d %H:%M %Z}." if at else "It has not run yet."


def cards(view: View, heartbeat: float) -> Iterator[Card]:
    """The status is rewritten when it has news, and at each new `heartbeat` to show that athenad is alive."""
    headline, sections = describe(facts(view))
    revision = f"{heartbeat}:{crc32(repr(sections).encode())}"
    alive = Section("", [f"{last_run(view.now)} If that is over an hour ago, athenad has stopped."])
    yield Card(
        Kind.STATUS, "status", ACTIONS, f"Athena status: {headline}", revision=revision, sections=[alive, *sections]
    )
    yield action_card(Action.GUIDE, "Start here: how to use Athena", "", *_GUIDE)


def _accuracy(facts: dict[str, Any]) -> list[str]:
    lines = []
    if (tried := facts["rehearsal"]) and tried["messages"]:
        lines.append(
            f"Tried on your latest {count(tried['messages'], 'filed message')}, its first choice was right for "
            f"{tried['right'] / tried['messages']:.0%}."
        )
        if tried["sure"]:
            lines.append(
                f"It was sure about {tried['sure'] / tried['messages']:.0%} of them, and right about "
                f"{tried['sure_and_right'] / tried['sure']:.0%} of those."
            )
    if facts["confirmed"] or facts["corrected"]:
        lines.append(
            f"Of its sure suggestions you confirmed {facts['confirmed']:,} and corrected {facts['corrected']:,}."
        )
    return lines


_GUIDE = (
    Section(
        "",
        [
            "Athena learns your folders and helps you file mail. It talks to you through cards like this one. "
            "A card is never your real mail, so deleting one is always safe."
        ],
    ),
    Section(
        "Three ways to answer a card",
        [
            "Star or flag it: yes, do that.",
            "Delete it: no, leave things as they are.",
            "Drag or move it to a folder: put the message there instead.",
        ],
    ),
    Section(
        "Where the cards are",
        [
            "Athena/Inbox: your inbox, sorted by where each message belongs.",
            "Athena/Filed: what was moved lately. Drag a card to the inbox to undo.",
            "Athena/Sent: where your sent mail would belong.",
            "Athena/Misfiled: mail that seems to be in the wrong folder.",
            "Athena/Actions: the status, and things that you can start with a star.",
        ],
    ),
    Section("", ["You can also just move mail yourself, as always. Athena learns from that too."]),
)
