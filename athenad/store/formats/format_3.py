"""Format 3: which folders are our own, and how each message was delivered."""

import sqlite3

from athenad.store.formats.script import run_script

_TABLES = """
ALTER TABLE folders ADD COLUMN takes_subfolders INTEGER NOT NULL DEFAULT 1;

-- A folder that held mail at the first run, when there was no Actions yet, is the owner's.
UPDATE folders SET role = 'enclosed'
WHERE role = 'athena' AND NOT started_at AND (SELECT min(started_at) FROM folders WHERE path = 'Athena/Actions');

-- The UIDVALIDITY that it had when we took it for our own. Earlier releases took all that had a view's name.
ALTER TABLE folders ADD COLUMN claimed INTEGER;
UPDATE folders SET claimed = uidvalidity
WHERE role = 'athena' AND NOT gone
    AND (path IN ('Athena', 'Athena/Filed', 'Athena/Sent', 'Athena/Misfiled')
        OR path || '/' GLOB 'Athena/Actions/*' OR path || '/' GLOB 'Athena/Inbox/*'
        OR path || '/' GLOB 'Athena/Topics/*' OR path || '/' GLOB 'Athena/Reorganize/*')
    AND NOT EXISTS (SELECT 1 FROM places JOIN messages m ON m.id = message
        WHERE folder = folders.id AND NOT inert AND flags & 8 = 0
            AND m.id NOT IN (SELECT message FROM journal WHERE progress IN ('planned', 'sent')));

CREATE INDEX journal_filed_in ON journal (target) WHERE reason = 'filed' AND progress = 'done';

-- Each way in which a message has arrived: see domain/moves/deliveries.py.
CREATE TABLE deliveries (
    message INTEGER NOT NULL,
    route INTEGER NOT NULL,
    at INTEGER NOT NULL,
    PRIMARY KEY (message, route, at)
) WITHOUT ROWID;
"""


def upgrade(connection: sqlite3.Connection) -> None:
    run_script(connection, _TABLES)
