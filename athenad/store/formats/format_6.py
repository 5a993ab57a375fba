"""Format 6: one way to move mail in batches, and an end to the upgrade from format 1."""

import sqlite3

from athenad.store.formats import format_6_moves
from athenad.store.formats.script import run_script

_FIRST_RELEASE = """
-- parsed_identity now marks what is still to be read: see store/first_release.py. Of a message that has been read
-- again, a second copy may have been matched only loosely, unless the server's own id vouches for it.
UPDATE messages SET parsed_identity = NULL
WHERE identity != parsed_identity AND (server_id NOT NULL OR (SELECT count(*) FROM places WHERE message = id) < 2);
DROP INDEX messages_by_parsed_identity;
CREATE INDEX messages_of_first_release ON messages (id) WHERE parsed_identity IS NOT NULL;
"""


def upgrade(connection: sqlite3.Connection) -> None:
    format_6_moves.upgrade(connection)
    run_script(connection, _FIRST_RELEASE)
