"""Format 1: the tables of the first release. Later formats alter them."""

import sqlite3

from athenad.store.formats.script import run_script

_TABLES = """
-- The workflows' own state, as JSON.
CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE folders (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path TEXT NOT NULL,
    role TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT '[]',
    uidvalidity INTEGER NOT NULL,
    first_arrival INTEGER NOT NULL,
    started_at REAL NOT NULL,
    gone INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    identity INTEGER NOT NULL UNIQUE,
    message_id TEXT NOT NULL,
    date INTEGER NOT NULL,
    sender TEXT NOT NULL,
    sender_name TEXT NOT NULL,
    subject TEXT NOT NULL,
    list_id TEXT NOT NULL,
    gmail_id TEXT,
    inert INTEGER NOT NULL,   -- looks like a card that we do not know: never learned or moved
    arrived_at REAL NOT NULL,
    waiting_in INTEGER,       -- the folder it may be moved from unasked; 0: none; NULL: not placed yet
    last_folder INTEGER,
    came_from INTEGER,        -- where the user took it from
    guess INTEGER,            -- where we filed it unasked
    guess_read_at REAL,
    missing_since REAL
);
CREATE INDEX messages_by_gmail_id ON messages (gmail_id) WHERE gmail_id IS NOT NULL;
CREATE INDEX messages_by_origin ON messages (came_from) WHERE came_from IS NOT NULL;
CREATE INDEX messages_consenting ON messages (guess_read_at) WHERE guess_read_at IS NOT NULL;

CREATE TABLE features (
    message INTEGER PRIMARY KEY,
    terms BLOB NOT NULL, counts BLOB NOT NULL, trails BLOB NOT NULL, spellings BLOB NOT NULL
);

-- What sits at each UID. A row with neither a message nor a card was skimmed over, or is unreadable.
CREATE TABLE places (
    folder INTEGER NOT NULL,
    uid INTEGER NOT NULL,
    message INTEGER,
    flags INTEGER NOT NULL,
    tag TEXT NOT NULL,
    card TEXT,
    problem TEXT,
    PRIMARY KEY (folder, uid)
) WITHOUT ROWID;
CREATE INDEX places_by_message ON places (message);
CREATE INDEX places_by_card ON places (card) WHERE card IS NOT NULL;
CREATE INDEX places_tagged ON places (folder) WHERE tag != '';
CREATE INDEX places_unreadable ON places (folder) WHERE problem IS NOT NULL;

-- What each message is trained as.
CREATE TABLE lessons (
    message INTEGER NOT NULL,
    folder INTEGER NOT NULL,
    checked_at REAL NOT NULL DEFAULT 0,  -- for being misfiled
    PRIMARY KEY (message, folder)
) WITHOUT ROWID;

-- Messages whose lessons may be out of date.
CREATE TABLE touched (message INTEGER PRIMARY KEY);
CREATE TRIGGER place_added AFTER INSERT ON places WHEN new.message IS NOT NULL
    BEGIN INSERT INTO touched VALUES (new.message) ON CONFLICT DO NOTHING; END;
CREATE TRIGGER place_changed AFTER UPDATE OF flags ON places WHEN new.message IS NOT NULL
    BEGIN INSERT INTO touched VALUES (new.message) ON CONFLICT DO NOTHING; END;
CREATE TRIGGER place_removed AFTER DELETE ON places WHEN old.message IS NOT NULL
    BEGIN INSERT INTO touched VALUES (old.message) ON CONFLICT DO NOTHING; END;

CREATE TABLE verdicts (
    message INTEGER PRIMARY KEY,
    folder INTEGER NOT NULL,
    certainty REAL NOT NULL,
    sure INTEGER NOT NULL,
    tag TEXT NOT NULL,
    basis TEXT NOT NULL,
    at REAL NOT NULL,
    tag_is_set INTEGER NOT NULL DEFAULT 0,
    outcome TEXT
);
CREATE INDEX verdicts_to_tag ON verdicts (message) WHERE NOT tag_is_set;
CREATE INDEX verdicts_sure ON verdicts (at) WHERE sure;

CREATE TABLE journal (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at REAL NOT NULL,
    message INTEGER NOT NULL,
    source INTEGER NOT NULL,
    uid INTEGER NOT NULL,
    source_path TEXT NOT NULL,
    target INTEGER NOT NULL,
    target_path TEXT NOT NULL,
    reason TEXT NOT NULL,
    progress TEXT NOT NULL,
    certainty REAL,
    batch INTEGER NOT NULL,
    undoes INTEGER NOT NULL,
    source_uidvalidity INTEGER NOT NULL,
    target_uidvalidity INTEGER NOT NULL DEFAULT 0,
    target_uidnext INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX journal_open ON journal (message) WHERE progress IN ('planned', 'sent');
CREATE INDEX journal_by_message ON journal (message);
CREATE INDEX journal_by_time ON journal (at);
CREATE INDEX journal_by_batch ON journal (batch) WHERE batch != 0;

CREATE TABLE cards (
    token TEXT PRIMARY KEY,
    card TEXT NOT NULL,
    state TEXT NOT NULL,
    written_at REAL NOT NULL,
    changed_at REAL NOT NULL,
    identity INTEGER NOT NULL,
    home_uidvalidity INTEGER  -- NULL until the card has been read back
) WITHOUT ROWID;
CREATE INDEX cards_by_state ON cards (state);

CREATE TABLE dismissals (key TEXT PRIMARY KEY) WITHOUT ROWID;
"""


def upgrade(connection: sqlite3.Connection) -> None:
    run_script(connection, _TABLES)
