"""Format 6: one way to move mail in batches, and an end to the upgrade from format 1."""

import json
import sqlite3
from typing import Any

from athenad.store.formats.script import run_script

_FIRST_RELEASE = """
-- parsed_identity now marks what is still to be read: see store/first_release.py. Of a message that has been read
-- again, a second copy may have been matched only loosely, unless the server's own id vouches for it.
UPDATE messages SET parsed_identity = NULL
WHERE identity != parsed_identity AND (server_id NOT NULL OR (SELECT count(*) FROM places WHERE message = id) < 2);
DROP INDEX messages_by_parsed_identity;
CREATE INDEX messages_of_first_release ON messages (id) WHERE parsed_identity IS NOT NULL;
"""

_MOVES = """
-- A card that differs between the layouts names its own. The tree's had no name.
UPDATE cards SET card = json_set(card, '$.revision', 'tree')
WHERE json_extract(card, '$.action') IN ('guide', 'discover', 'check-folder')
    AND ifnull(json_extract(card, '$.revision'), '') = '';

-- Each copy of a message has its own time to leave. All are worked out again.
DROP TABLE departures;
CREATE TABLE departures (
    message INTEGER NOT NULL,
    folder INTEGER NOT NULL,
    uid INTEGER NOT NULL,
    leaves_at REAL,  -- NULL: not as things stand
    flags INTEGER NOT NULL,
    basis TEXT NOT NULL,
    PRIMARY KEY (message, folder, uid)
) WITHOUT ROWID;
CREATE INDEX departures_by_time ON departures (leaves_at) WHERE leaves_at IS NOT NULL;

-- A pass reads only the moves that it sends.
CREATE INDEX journal_planned ON journal (batch, id) WHERE progress = 'planned';
CREATE INDEX journal_sent ON journal (batch) WHERE progress = 'sent';
-- A planned move names its target by id as soon as that folder can hold mail, and not before.
UPDATE journal SET target = 0 WHERE progress = 'planned' AND target IN (SELECT id FROM folders WHERE role = 'virtual');
UPDATE journal SET target = ifnull(
    (SELECT id FROM folders WHERE path = target_path AND NOT gone AND role != 'virtual'), 0)
WHERE progress = 'planned' AND target = 0;
UPDATE journal SET progress = 'dropped'
WHERE progress = 'planned' AND target != 0 AND target NOT IN (SELECT id FROM folders WHERE NOT gone);
"""

_NAMES = """
ALTER TABLE deeds RENAME TO owner_moves;
ALTER TABLE deliveries RENAME COLUMN route TO trace_hash;
ALTER TABLE warnings RENAME COLUMN topic TO kind;
UPDATE notes SET value = replace(value, '"is_held"', '"is_pinned"') WHERE kind = 'second deliveries';
"""


def upgrade(connection: sqlite3.Connection) -> None:
    _upgrade_moves(connection)
    run_script(connection, _FIRST_RELEASE)
    run_script(connection, _NAMES)


def _upgrade_moves(connection: sqlite3.Connection) -> None:
    run_script(connection, _MOVES)
    batches = {number: _batch(connection, number, old) for number, old in _take(connection, "batch").items()}
    _adopt(connection, batches)
    undos = {about: _undo(connection, old) for about, old in _take(connection, "undo under way").items()}
    for kind, notes in (("batch", batches), ("undo", undos)):
        connection.executemany(
            "INSERT INTO notes (kind, key, owner, value) VALUES (?, ?, 'account', ?)",
            [(kind, key, json.dumps(value)) for key, value in notes.items()],
        )


def _take(connection: sqlite3.Connection, kind: str) -> dict[Any, Any]:
    rows = connection.execute("SELECT key, value FROM notes WHERE kind = ? ORDER BY key", [kind]).fetchall()
    connection.execute("DELETE FROM notes WHERE kind = ?", [kind])
    return {key: json.loads(value) for key, value in rows}


def _batch(connection: sqlite3.Connection, number: int, old: dict[str, Any]) -> dict[str, Any]:
    """It named its folders by path. The journal has their ids, and what came of it."""
    of_it = "FROM journal WHERE batch = ? AND batch != 0"
    counts = f"SELECT count(*), total(progress != 'dropped'), total(progress IN ('planned', 'sent')) {of_it}"
    size, filed, under_way = connection.execute(counts, [number]).fetchone()
    targets = f"""SELECT nullif(target, 0), min(target_path) {of_it} AND progress != 'dropped'
        GROUP BY target, iif(target, '', target_path)"""
    made_ids = old.get("made_ids") or []
    return {
        "at": old["at"],
        "sources": [old["source"], *old.get("other_sources", [])],
        "folders": [
            {"path": path, "id": folder, "is_new": folder in made_ids or path in old["made"], "senders": []}
            for folder, path in connection.execute(targets, [number])
        ],
        "size": size,
        "filed": None if under_way else int(filed),
    }


def _adopt(connection: sqlite3.Connection, batches: dict[int, dict[str, Any]]) -> None:
    """Adopted senders were kept by folder, and outlasted an undo. Each now goes with the batch that filed its mail."""
    adopted, adopting = _take(connection, "adopted"), _take(connection, "adopting")
    for number, batch in batches.items():
        for folder in batch["folders"]:
            keys = {*adopted.get(folder["id"], []), *adopting.get(folder["path"], [])}
            folder["senders"] = sorted(_keys_filed(connection, number, folder["id"], keys)) if keys else []


def _keys_filed(connection: sqlite3.Connection, batch: int, folder: int | None, keys: set[str]) -> set[str]:
    """Those of the keys whose mail that batch took there. A move with a certainty was no proposal's."""
    rows = connection.execute(
        """SELECT list_id, sender, subject FROM journal JOIN messages m ON m.id = message
        WHERE batch = ? AND batch != 0 AND target = ifnull(?, 0) AND certainty IS NULL""",
        [batch, folder],
    ).fetchall()
    by_origin = {f"list:{list_id}" if list_id else f"sender:{sender}" for list_id, sender, _ in rows}
    subjects = " ".join(subject for _, _, subject in rows).casefold()
    return (by_origin & keys) | {key for key in keys if key.startswith("tag:") and key.removeprefix("tag:") in subjects}


def _undo(connection: sqlite3.Connection, old: dict[str, Any]) -> dict[str, Any]:
    """All its moves are in the journal already."""
    sql = "SELECT undoes FROM journal WHERE reason = 'undo' AND at = ? AND batch = ifnull(?, 0) ORDER BY undoes"
    entries = [entry for (entry,) in connection.execute(sql, [old["at"], old["batch"]])]
    result = {"whereto": old["whereto"], "folder": old.get("folder", "")}
    return {"entries": entries, "tried": entries, "batch": old["batch"], "result": result}
