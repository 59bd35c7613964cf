"""Opening the database file: its format version and migrations."""

import sqlite3
from contextlib import closing
from pathlib import Path

from roost.model.errors import Unavailable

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
]


def _require_search() -> None:
    try:
        with closing(sqlite3.connect(":memory:")) as db:
            db.execute("CREATE VIRTUAL TABLE probe USING fts5 (text, tokenize='trigram')")
    except sqlite3.OperationalError as error:
        raise Unavailable(
            f"Roost needs SQLite 3.34 or newer with FTS5, and this Python has {sqlite3.sqlite_version} "
            f"({error}). Install Roost with a newer Python, such as one from `uv python install`."
        ) from error


def connect(path: Path) -> sqlite3.Connection:
    _require_search()
    path.touch(mode=0o600)
    db = sqlite3.connect(path, isolation_level=None)
    try:
        version = db.execute("PRAGMA user_version").fetchone()[0]
        if version > len(MIGRATIONS):
            raise Unavailable(f"{path} is from a newer Roost (format {version}). Upgrade Roost to open it.")
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute("PRAGMA fullfsync = ON")  # on macOS a plain fsync leaves the data in the drive's cache
        db.execute("PRAGMA journal_size_limit = 16777216")
        for number, script in enumerate(MIGRATIONS[version:], version + 1):
            db.executescript(f"BEGIN; {script} PRAGMA user_version = {number}; COMMIT;")
    except BaseException:
        db.close()
        raise
    return db
