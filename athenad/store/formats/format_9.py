"""Format 9: bulk mail that is remembered although it went to Junk, and two more reasons to move mail unasked."""

import sqlite3

from athenad.store.formats.script import run_script

_CHANGES = """
ALTER TABLE messages ADD COLUMN is_junked INTEGER NOT NULL DEFAULT 0;
CREATE INDEX messages_junked ON messages (date) WHERE is_junked;

DROP INDEX journal_unasked;
CREATE INDEX journal_unasked ON journal (at) WHERE reason IN ('filed', 'unsure', 'blocked', 'screened');
"""


def upgrade(connection: sqlite3.Connection) -> None:
    run_script(connection, _CHANGES)
