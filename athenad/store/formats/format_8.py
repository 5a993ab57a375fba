"""Format 8: indexes by which a pass need not read all the mail that waits, and what keeps a card true."""

import sqlite3

from athenad.store.formats.script import run_script

_CHANGES = """
CREATE INDEX messages_guessed_unread ON messages (id) WHERE guess NOT NULL AND guess_read_at IS NULL;
CREATE INDEX journal_unasked ON journal (at) WHERE reason IN ('filed', 'unsure');
DROP INDEX verdicts_sure;
CREATE INDEX verdicts_answered ON verdicts (at, outcome, by_rule) WHERE sure AND outcome NOT NULL;

-- Without a rowid, finding any note meant reading the large ones whole.
ALTER TABLE notes RENAME TO old_notes;
CREATE TABLE notes (
    kind TEXT NOT NULL,
    key NOT NULL,
    owner TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (kind, key)
);
INSERT INTO notes SELECT kind, key, owner, value FROM old_notes;
DROP TABLE old_notes;
CREATE INDEX notes_by_owner ON notes (owner, key);

-- A departure that was worked out for other flags is due at once.
ALTER TABLE departures ADD COLUMN is_reflagged INTEGER NOT NULL DEFAULT 0;
CREATE INDEX departures_reflagged ON departures (folder, uid) WHERE is_reflagged;
CREATE TRIGGER departure_reflagged AFTER UPDATE OF flags ON places WHEN new.message IS NOT NULL BEGIN
    UPDATE departures SET is_reflagged = flags != new.flags
    WHERE message = new.message AND folder = new.folder AND uid = new.uid;
END;

-- A departure goes with its copy.
DELETE FROM departures WHERE NOT EXISTS (SELECT 1 FROM places p
    WHERE p.folder = departures.folder AND p.uid = departures.uid AND p.message = departures.message);
CREATE TRIGGER departure_made AFTER DELETE ON places WHEN old.message IS NOT NULL BEGIN
    DELETE FROM departures WHERE message = old.message AND folder = old.folder AND uid = old.uid;
END;

-- A card knows where its message is. One that is left without is replaced, as its link to reply was not safe.
UPDATE cards SET card = json_set(card, '$.found_in', ifnull((
    SELECT path FROM places p JOIN folders f ON f.id = p.folder JOIN messages m ON m.id = p.message
    WHERE p.message = json_extract(cards.card, '$.message') AND NOT flags & 8  -- 8: marked as deleted
        AND subject || message_id NOT GLOB '*[&%]*' AND subject NOT GLOB '*+*'
    ORDER BY role = 'all mail', p.folder LIMIT 1), ''));

-- A misfile's card knows the proposed folder by its id too.
UPDATE cards SET card = json_set(card, '$.revision', ifnull((
    SELECT CAST(id AS TEXT) FROM folders WHERE path = json_extract(card, '$.folder') AND NOT gone), '0'))
WHERE json_extract(card, '$.kind') = 'misfiled';
"""


def upgrade(connection: sqlite3.Connection) -> None:
    run_script(connection, _CHANGES)
