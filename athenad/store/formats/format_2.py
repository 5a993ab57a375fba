"""Format 2: identities come from raw bytes, features have a version, and every note has an owner."""

import sqlite3

from athenad.store.formats import format_2_notes
from athenad.store.formats.script import run_script

_TABLES = """
ALTER TABLE notes RENAME TO bag;

-- Declared in code: see domain/notes.py. The key has no affinity, since it is an id or a name.
CREATE TABLE notes (
    kind TEXT NOT NULL,
    key NOT NULL,
    owner TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (kind, key)
) WITHOUT ROWID;
CREATE INDEX notes_by_owner ON notes (owner, key);

CREATE TABLE warnings (
    topic TEXT NOT NULL,
    folder INTEGER NOT NULL,  -- 0: none
    path TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (topic, folder, path)
) WITHOUT ROWID;

ALTER TABLE dismissals ADD COLUMN message INTEGER;
ALTER TABLE dismissals ADD COLUMN folder INTEGER;

-- What a card does not have is null, where it was 0 or empty.
UPDATE cards SET card = json_set(card,
    '$.message', nullif(json_extract(card, '$.message'), 0),
    '$.action', nullif(json_extract(card, '$.action'), ''),
    '$.ref', nullif(json_extract(card, '$.ref'), 0));

ALTER TABLE folders ADD COLUMN gone_since REAL;
UPDATE folders SET gone_since = strftime('%s') WHERE gone;

-- The raw bytes are not here, so each message keeps its old identity until it is fetched again.
ALTER TABLE messages ADD COLUMN features_version INTEGER NOT NULL DEFAULT 1;
ALTER TABLE messages ADD COLUMN parsed_identity INTEGER;
UPDATE messages SET parsed_identity = identity;
CREATE INDEX messages_by_features_version ON messages (features_version);
CREATE INDEX messages_by_parsed_identity ON messages (parsed_identity) WHERE parsed_identity IS NOT NULL;
CREATE INDEX messages_not_read_again ON messages (date) WHERE identity = parsed_identity;
ALTER TABLE cards ADD COLUMN identity_is_parsed INTEGER NOT NULL DEFAULT 0;
UPDATE cards SET identity_is_parsed = 1;

ALTER TABLE messages RENAME COLUMN gmail_id TO server_id;
DROP INDEX messages_by_gmail_id;
CREATE INDEX messages_by_server_id ON messages (server_id) WHERE server_id IS NOT NULL;
"""


def upgrade(connection: sqlite3.Connection) -> None:
    run_script(connection, _TABLES)
    format_2_notes.convert(connection)
    connection.execute("DROP TABLE bag")
