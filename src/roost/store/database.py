"""Opening the database file: its format version and migrations."""

import sqlite3
from contextlib import closing
from pathlib import Path

from roost.model.errors import Unavailable
from roost.store import former

# Entry N takes a database from format N to N + 1. A released entry never changes.
MIGRATIONS = [
    """
    CREATE TABLE events (seq INTEGER PRIMARY KEY AUTOINCREMENT, session TEXT, body BLOB NOT NULL);
    CREATE TABLE records (kind TEXT, key TEXT, body BLOB NOT NULL, PRIMARY KEY (kind, key));
    CREATE INDEX records_by_key ON records (key);
    CREATE TABLE sessions (
        id TEXT PRIMARY KEY, machine TEXT NOT NULL, provider TEXT NOT NULL, native_id TEXT,
        name TEXT NOT NULL, cwd TEXT NOT NULL, archived INTEGER NOT NULL, active_at REAL NOT NULL,
        body BLOB NOT NULL);
    CREATE INDEX sessions_by_activity ON sessions (archived, active_at);
    CREATE INDEX sessions_by_machine ON sessions (machine, archived);
    CREATE INDEX sessions_by_native_id ON sessions (native_id);
    CREATE TABLE items (
        key INTEGER PRIMARY KEY, session TEXT NOT NULL, id TEXT NOT NULL, position INTEGER NOT NULL,
        preview BLOB NOT NULL, whole BLOB, UNIQUE (session, id));
    CREATE INDEX items_by_position ON items (session, position);
    CREATE TABLE discarded (session TEXT PRIMARY KEY) WITHOUT ROWID;
    CREATE VIRTUAL TABLE trigrams USING fts5 (text, content='', columnsize=0, tokenize='trigram');
    -- Merging eight segments at a time, not four, rewrites a large index less often.
    INSERT INTO trigrams (trigrams, rank) VALUES ('automerge', 8);
    CREATE VIRTUAL TABLE bigrams USING fts5 (text, content='', columnsize=0, tokenize='ascii', detail=none);
    CREATE TABLE messages (
        session TEXT, id TEXT, finished INTEGER NOT NULL, position INTEGER NOT NULL, body BLOB NOT NULL,
        PRIMARY KEY (session, id));
    CREATE INDEX messages_waiting ON messages (session, position) WHERE NOT finished;
    """,
    """
    -- Items are compressed, and their index is in files. Those of format 1 are converted later: see `former`.
    CREATE TEMP TABLE IF NOT EXISTS former_items (conversation, id, preview);  -- a new database has none
    DROP TABLE items; DROP TABLE trigrams; DROP TABLE bigrams;
    CREATE TABLE items (
        key INTEGER PRIMARY KEY, conversation TEXT NOT NULL, id TEXT NOT NULL, position INTEGER NOT NULL,
        pack INTEGER NOT NULL, role TEXT, preview BLOB, body BLOB NOT NULL, UNIQUE (conversation, id));
    CREATE INDEX items_by_position ON items (conversation, position, role);
    CREATE INDEX items_by_pack ON items (pack);
    CREATE TABLE removed_former_items (key INTEGER PRIMARY KEY);
    CREATE TABLE packs (
        last INTEGER PRIMARY KEY, first INTEGER NOT NULL, size INTEGER NOT NULL,
        oldest INTEGER NOT NULL, newest INTEGER NOT NULL, file TEXT);
    CREATE TABLE packed (conversation TEXT, pack INTEGER, PRIMARY KEY (pack, conversation)) WITHOUT ROWID;

    -- Conversations. Each session's own keeps the session's id, so that no item is rewritten.
    CREATE TABLE conversations (session TEXT PRIMARY KEY, id TEXT NOT NULL UNIQUE) WITHOUT ROWID;
    INSERT INTO conversations SELECT id, id FROM sessions;
    ALTER TABLE discarded RENAME COLUMN session TO conversation;
    ALTER TABLE messages ADD COLUMN conversation TEXT;
    ALTER TABLE events ADD COLUMN conversation TEXT;
    CREATE INDEX messages_by_conversation ON messages (conversation) WHERE conversation IS NOT NULL;
    CREATE TABLE attachments (conversation TEXT, path TEXT, PRIMARY KEY (conversation, path)) WITHOUT ROWID;
    CREATE INDEX attachments_by_path ON attachments (path);

    CREATE TABLE usage (
        key INTEGER PRIMARY KEY, at INTEGER NOT NULL, provider TEXT NOT NULL, model TEXT NOT NULL,
        folder TEXT NOT NULL, past_size INTEGER NOT NULL, speed TEXT NOT NULL,
        fresh, output, cache_read, cache_write, cache_write_1h, machine TEXT NOT NULL, revision INTEGER,
        UNIQUE (at, provider, model, folder, past_size, speed, machine));
    CREATE INDEX usage_by_revision ON usage (machine, revision);
    CREATE TABLE responses (
        key INTEGER PRIMARY KEY, conversation TEXT, is_lump INTEGER NOT NULL, sum INTEGER NOT NULL,
        fresh, output, cache_read, cache_write, cache_write_1h);
    CREATE INDEX responses_by_conversation ON responses (conversation, is_lump);

    -- A finished message belongs where its item is. With none, its conversation was deleted, or is unknown.
    CREATE TEMP TABLE sent AS
        SELECT session, id, CAST(body AS TEXT) AS body, json_extract(CAST(body AS TEXT), '$.item') AS item
        FROM messages WHERE finished AND json_valid(CAST(body AS TEXT));
    CREATE INDEX temp.sent_by_item ON sent (item);
    CREATE TEMP TABLE homes AS
        SELECT sent.session, sent.id, conversation
        FROM former_items CROSS JOIN sent ON sent.item = former_items.id
        WHERE +conversation IN (SELECT id FROM conversations);
    CREATE INDEX temp.homes_by_message ON homes (session, id);
    UPDATE messages SET conversation = coalesce(
        (SELECT conversation FROM homes WHERE (session, id) = (messages.session, messages.id)
            ORDER BY conversation != session), '')
        WHERE (session, id) IN (SELECT session, id FROM sent);
    INSERT OR IGNORE INTO attachments
        SELECT coalesce(homes.conversation, (
            SELECT conversation FROM former_items WHERE conversation = sent.session
                AND instr(preview, CAST(json_extract(value, '$.path') AS BLOB))), ''),
            json_extract(value, '$.path')
        FROM sent LEFT JOIN homes USING (session, id), json_each(sent.body, '$.attachments')
        WHERE item IS NOT NULL;
    UPDATE messages
        SET body = CAST(json_set(CAST(body AS TEXT), '$.text', '', '$.attachments', json('[]')) AS BLOB)
        WHERE conversation = '';

    -- An event belongs to the conversation that its session gave away next, or else still has.
    CREATE TEMP TABLE logged (seq INTEGER PRIMARY KEY, session, type, moved_to, message);
    INSERT INTO logged
        SELECT seq, session, json_extract(text, '$.type'), json_extract(text, '$.moved_to'),
            json_extract(text, '$.message.id')
        FROM (SELECT seq, session, CAST(body AS TEXT) AS text FROM events) WHERE json_valid(text);
    CREATE INDEX temp.moves ON logged (session, seq) WHERE moved_to IS NOT NULL;
    UPDATE events SET conversation = coalesce(
        (SELECT moved_to FROM logged WHERE moved_to IS NOT NULL AND session = events.session
            AND seq > events.seq ORDER BY seq), session)
        WHERE seq IN (SELECT seq FROM logged WHERE type IN ('session', 'item'));
    DELETE FROM events WHERE conversation != session AND conversation NOT IN (SELECT id FROM conversations);
    DELETE FROM events WHERE seq IN (SELECT seq FROM logged WHERE type = 'marks'
        EXCEPT SELECT max(seq) FROM logged WHERE type = 'marks' GROUP BY session);
    UPDATE events SET body = CAST(
            json_set(CAST(body AS TEXT), '$.message.text', '', '$.message.attachments', json('[]')) AS BLOB)
        WHERE seq IN (SELECT seq FROM logged
            WHERE (session, message) IN (SELECT session, id FROM messages WHERE conversation = ''));
    DROP TABLE temp.sent; DROP TABLE temp.homes; DROP TABLE temp.logged;

    -- Transcripts are read once more, in the background, for their tokens and what their agents undid.
    DELETE FROM records WHERE kind = 'last_screen'
        AND key IN (SELECT key FROM records WHERE kind = 'runtime');
    UPDATE records SET key = 'conversation:' || key WHERE kind = 'last_screen' OR kind GLOB 'place:*';
    UPDATE records SET kind = 'copied:' || substr(kind, 7),
        body = CAST(json_object('is_outdated', json('true'), 'unannounced',
            json(iif(instr(body, CAST('"unannounced":true' AS BLOB)), 'true', 'false'))) AS BLOB)
        WHERE kind GLOB 'place:*';
    UPDATE records SET body = CAST(json_set(CAST(body AS TEXT), '$.version', NULL) AS BLOB)
        WHERE kind GLOB 'seen:*' AND json_valid(CAST(body AS TEXT));
    -- What needs more than SQL is left to the daemon.
    INSERT INTO records SELECT 'owed', column1, CAST('true' AS BLOB)
        FROM (VALUES ('cut_off_calls'), ('mask_arguments'), ('count_running'))
        WHERE EXISTS (SELECT 1 FROM records);
    """,
]


class Damaged(sqlite3.DatabaseError):
    """Damage that SQLite itself does not notice."""


def _require_search() -> None:
    try:
        with closing(sqlite3.connect(":memory:")) as db:
            db.execute("CREATE VIRTUAL TABLE probe USING fts5 (text, tokenize='trigram')")
    except sqlite3.OperationalError as error:
        raise Unavailable(
            f"Roost needs SQLite 3.34 or newer with FTS5, and this Python has {sqlite3.sqlite_version} "
            f"({error}). Install Roost with a newer Python, such as one from `uv python install`."
        ) from error


def connect(path: Path, vfs: str = "unix") -> sqlite3.Connection:
    """A connection for writing. The file is made, or brought to the newest format, if need be."""
    _require_search()
    path.touch(mode=0o600)
    db = sqlite3.connect(f"{path.absolute().as_uri()}?vfs={vfs}", uri=True, isolation_level=None)
    try:
        version = db.execute("PRAGMA user_version").fetchone()[0]
        if version > len(MIGRATIONS):
            raise Unavailable(f"{path} is from a newer Roost (format {version}). Upgrade Roost to open it.")
        if version == 1:
            db.close()
            former.upgrade(path, *MIGRATIONS[:2])
            return connect(path, vfs)
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute("PRAGMA fullfsync = ON")  # on macOS a plain fsync leaves the data in the drive's cache
        db.execute("PRAGMA secure_delete = ON")  # or deleted text stays in the file's free pages
        for number, script in enumerate(MIGRATIONS[version:], version + 1):
            db.executescript(f"BEGIN; {script} PRAGMA user_version = {number}; COMMIT;")
        former.require(db, path)
        former.attach(db, path)
    except BaseException:
        db.close()
        raise
    return db
