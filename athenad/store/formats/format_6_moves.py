"""Format 6's part about moves and the cards that ask for them."""

import sqlite3

from athenad.store.formats.script import run_script

_TABLES = """
-- A card that differs between the layouts names its own. The tree's had no name.
UPDATE cards SET card = json_set(card, '$.revision', 'tree')
WHERE json_extract(card, '$.action') IN ('guide', 'discover', 'check-folder')
    AND ifnull(json_extract(card, '$.revision'), '') = '';
"""


def upgrade(connection: sqlite3.Connection) -> None:
    run_script(connection, _TABLES)
