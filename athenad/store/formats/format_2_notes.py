"""Turns format 1's bag of JSON into format 2's notes, warnings and owned dismissals.

It spells out both shapes and imports no declaration, so that it keeps its meaning when those change.
"""

import json
import sqlite3
from collections.abc import Iterator
from typing import Any, NamedTuple

_CHECKS_PER_HOUR = 5000

# Notes of the account whose value stays as it is, by their old key.
_RENAMED = {
    "first_sync_done": "first sync done",
    "last_run": "last run",
    "inbox_is_root": "inbox is root",
    "lessons_changed": "lessons changed",
    "disappeared": "disappeared",
    "loss_accepted": "loss accepted",
    "paused": "paused",
    "resumed": "resumed",
    "tidied_at": "housekeeping",
}
# Those that were lists, with their new kind and the names of their parts.
_LISTS = {
    "account": ("account", ("user", "host")),
    "sync": ("sync progress", ("done", "total")),
    "downloaded": ("downloaded", ("day", "size")),
    "misfile_weights": ("misfile weights", ("fitted_from", "values")),
}


class _Note(NamedTuple):
    kind: str
    value: Any
    key: int | str = ""
    owner: str = "account"


def convert(connection: sqlite3.Connection) -> None:
    """Reads the table `bag`. What has outlived its folder or message is left behind."""
    bag = {key: json.loads(value) for key, value in connection.execute("SELECT key, value FROM bag")}
    folders = dict(connection.execute("SELECT path, id FROM folders WHERE NOT gone"))
    connection.executemany(
        "INSERT INTO notes (kind, key, owner, value) VALUES (?,?,?,?)",
        [(note.kind, note.key, note.owner, json.dumps(note.value)) for note in _notes(bag, folders)],
    )
    connection.executemany("INSERT INTO warnings (topic, folder, path, text) VALUES (?,?,?,?)", _warnings(bag))
    for statement in (
        "DELETE FROM warnings WHERE folder AND folder NOT IN (SELECT id FROM folders WHERE NOT gone)",
        "DELETE FROM notes WHERE owner = 'folder' AND key NOT IN (SELECT id FROM folders WHERE NOT gone)",
        "DELETE FROM notes WHERE owner = 'message' AND key NOT IN (SELECT id FROM messages WHERE missing_since ISNULL)",
    ):
        connection.execute(statement)
    _give_dismissals_owners(connection)


def _notes(bag: dict[str, Any], folders: dict[str, int]) -> Iterator[_Note]:
    yield from _of_account(bag)
    yield from _of_folders(bag, folders)
    for message, report in _under(bag, "misfiled").items():
        yield _Note("misfiled", report | {"is_in": report["in"]}, int(message), "message")
    for message, (folder, tuned) in bag.get("sent", {}).items():
        judged = {"folder": folder, "tuned_at_change": None if tuned == "None" else int(tuned)}
        yield _Note("sent", judged, int(message), "message")
    for number, batch in _under(bag, "batch").items():
        yield _Note("batch", batch, int(number))
    for about, result in _under(bag, "result").items():
        yield _Note("result", result, about)
    for path, since in _under(bag, "remove_folder").items():
        yield _Note("finished folder", since, path)


def _of_account(bag: dict[str, Any]) -> Iterator[_Note]:
    for old_key in _RENAMED.keys() & bag.keys():
        yield _Note(_RENAMED[old_key], bag[old_key])
    for old_key in _LISTS.keys() & bag.keys():
        kind, names = _LISTS[old_key]
        yield _Note(kind, dict(zip(names, bag[old_key], strict=True)))
    if "weights" in bag:
        at_change, rehearsal = bag.get("tuned_at_change", 0), bag.get("rehearsal")
        yield _Note("tuning", {"weights": bag["weights"], "at_change": at_change, "rehearsal": rehearsal})
    if "misfile_run" in bag:
        started_at, checked = bag["misfile_run"]
        is_over = checked >= _CHECKS_PER_HOUR
        yield _Note("misfile shift", {"started_at": started_at, "checked": checked, "is_over": is_over})


def _of_folders(bag: dict[str, Any], folders: dict[str, int]) -> Iterator[_Note]:
    for folder, (suspects, strikes) in _under(bag, "disconnected").items():
        yield _Note("quarantine", {"suspects": suspects, "strikes": strikes}, int(folder), "folder")
    for folder, request in _under(bag, "check").items():
        yield _Note("misfile request", {"checked": request["done"], "found": request["found"]}, int(folder), "folder")
    for folder, at in bag.get("drift_checked", {}).items():
        yield _Note("drift", {"at": at, "report": bag.get(f"drift:{folder}")}, int(folder), "folder")
    for path, since in bag.get("empty_since", {}).items():
        if path in folders:
            yield _Note("unused since", since, folders[path], "folder")
    for source, project in _under(bag, "project").items():
        yield _Note("project", _project(project), int(source), "folder history")


def _project(old: dict[str, Any]) -> dict[str, Any]:
    targets = [one | {"folder": one["folder"] or None, "home": one["home"] or None} for one in old["targets"]]
    previewed = dict(zip(("source_size", "at"), old["previewed"], strict=False)) or None
    return old | {"targets": targets, "previewed": previewed}


def _warnings(bag: dict[str, Any]) -> Iterator[tuple[str, int, str, str]]:
    for name, text in _under(bag, "warning").items():
        topic, _, about = name.partition(":")
        if topic in ("folder", "originals"):
            yield topic, int(about), "", text
        else:
            yield topic, 0, about, text


def _give_dismissals_owners(connection: sqlite3.Connection) -> None:
    """A key is a card's kind or action and then a number, such as inbox:12."""
    for (key,) in connection.execute("SELECT key FROM dismissals").fetchall():
        what, _, rest = key.partition(":")
        number, _, _ = rest.partition(":")
        if what in ("inbox", "sent", "misfiled"):
            connection.execute("UPDATE dismissals SET message = ? WHERE key = ?", (number, key))
        elif what == "filed":
            sql = "UPDATE dismissals SET message = (SELECT message FROM journal WHERE id = ?) WHERE key = ?"
            connection.execute(sql, (number, key))
        elif what in ("drift", "reorganize"):
            connection.execute("UPDATE dismissals SET folder = ? WHERE key = ?", (number, key))


def _under(bag: dict[str, Any], prefix: str) -> dict[str, Any]:
    return {key.removeprefix(f"{prefix}:"): value for key, value in bag.items() if key.startswith(f"{prefix}:")}
