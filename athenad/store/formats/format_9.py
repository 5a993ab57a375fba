"""Format 9: what is remembered of junked and deleted mail, and two more reasons to move mail unasked."""

import sqlite3

from athenad.store.formats.script import run_script

_CHANGES = """
ALTER TABLE messages ADD COLUMN is_junked INTEGER NOT NULL DEFAULT 0;
CREATE INDEX messages_junked ON messages (date) WHERE is_junked;

-- People whom no stored features tell of, as hashed terms.
CREATE TABLE correspondents (term INTEGER PRIMARY KEY);

DROP INDEX journal_unasked;
CREATE INDEX journal_unasked ON journal (at) WHERE reason IN ('filed', 'unsure', 'blocked', 'screened');
"""


def upgrade(connection: sqlite3.Connection) -> None:
    run_script(connection, _CHANGES)
