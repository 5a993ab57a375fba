"""Format 4: when mail may move, and what the owner has done with it."""

import sqlite3

from athenad.store.formats.script import run_script

_TABLES = """
ALTER TABLE messages ADD COLUMN traits INTEGER NOT NULL DEFAULT 0;  -- known once it has been read again
ALTER TABLE messages ADD COLUMN read_at REAL;  -- when it was first seen read, while unsorted
UPDATE messages SET read_at = strftime('%s')
WHERE EXISTS (SELECT 1 FROM places WHERE message = id AND folder = waiting_in AND flags & 1);
CREATE INDEX messages_by_sender ON messages (sender, date);
CREATE INDEX messages_by_list ON messages (list_id) WHERE list_id != '';
CREATE INDEX places_attended ON places (message) WHERE flags & 6;  -- starred or answered

ALTER TABLE verdicts ADD COLUMN by_rule INTEGER NOT NULL DEFAULT 0;

-- When each waiting message is to leave, and what that was decided on.
CREATE TABLE departures (
    message INTEGER PRIMARY KEY,
    leaves_at REAL,  -- NULL: not as things stand
    flags INTEGER NOT NULL,
    basis TEXT NOT NULL
);
CREATE INDEX departures_by_time ON departures (leaves_at) WHERE leaves_at IS NOT NULL;

ALTER TABLE journal ADD COLUMN flags INTEGER NOT NULL DEFAULT 0;  -- when it was planned
ALTER TABLE journal ADD COLUMN why TEXT NOT NULL DEFAULT '';
ALTER TABLE journal ADD COLUMN is_prompted INTEGER NOT NULL DEFAULT 0;

-- The owner's moves, until they have been heard: see domain/rules/owner_moves.py.
CREATE TABLE deeds (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    message INTEGER NOT NULL,
    source INTEGER NOT NULL,
    target INTEGER NOT NULL,
    at REAL NOT NULL DEFAULT (strftime('%s'))
);
"""


def upgrade(connection: sqlite3.Connection) -> None:
    run_script(connection, _TABLES)
