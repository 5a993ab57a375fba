"""Format 5: what a mailing list calls itself."""

import sqlite3


def upgrade(connection: sqlite3.Connection) -> None:
    # It is known once the message has been read again.
    connection.execute("ALTER TABLE messages ADD COLUMN list_name TEXT NOT NULL DEFAULT ''")
