"""Format 2: every note, warning and dismissal has an owner."""

import sqlite3

from athenad.store.formats.script import run_script

_TABLES = """
-- Declared in code: see domain/notes.py. The key has no affinity, since it is an id or a name.
CREATE TABLE owned_notes (
    kind TEXT NOT NULL,
    key NOT NULL,
    owner TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (kind, key)
) WITHOUT ROWID;
CREATE INDEX notes_by_owner ON owned_notes (owner, key);

CREATE TABLE warnings (
    topic TEXT NOT NULL,
    folder INTEGER NOT NULL,  -- 0: none
    path TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (topic, folder, path)
) WITHOUT ROWID;

ALTER TABLE dismissals ADD COLUMN message INTEGER;
ALTER TABLE dismissals ADD COLUMN folder INTEGER;

ALTER TABLE folders ADD COLUMN gone_since REAL;
UPDATE folders SET gone_since = strftime('%s') WHERE gone;

ALTER TABLE messages RENAME COLUMN gmail_id TO server_id;
DROP INDEX messages_by_gmail_id;
CREATE INDEX messages_by_server_id ON messages (server_id) WHERE server_id IS NOT NULL;
"""


def upgrade(connection: sqlite3.Connection) -> None:
    run_script(connection, _TABLES)
