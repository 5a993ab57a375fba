"""Format 7: who really wrote each message, and what kind it is. Both are known once it has been read again."""

import sqlite3

from athenad.store.formats.script import run_script

_COLUMNS = """
ALTER TABLE messages ADD COLUMN from_address TEXT;  -- NULL: the same as sender
ALTER TABLE messages ADD COLUMN relay TEXT NOT NULL DEFAULT '';
ALTER TABLE messages ADD COLUMN known_by TEXT NOT NULL DEFAULT 'address';
UPDATE messages SET known_by = 'list' WHERE list_id != '';
UPDATE messages SET known_by = 'nothing' WHERE traits & 64 OR (sender = '' AND list_id = '');  -- 64: failed DMARC

ALTER TABLE messages ADD COLUMN kind TEXT;
ALTER TABLE messages ADD COLUMN kind_certainty REAL;
ALTER TABLE messages ADD COLUMN urgency REAL;

DROP INDEX messages_by_list;
CREATE INDEX messages_by_list ON messages (list_id, date) WHERE list_id != '';
"""


def upgrade(connection: sqlite3.Connection) -> None:
    run_script(connection, _COLUMNS)
