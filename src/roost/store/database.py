"""Opening the database file: its format version, migrations, and what happens to a damaged one."""

import logging
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

from roost.model.errors import Unavailable

log = logging.getLogger(__name__)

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


def connect(path: Path) -> sqlite3.Connection:
    """A damaged file is kept aside under another name, and a new one is begun."""
    _require_search()
    if not _damage_mark(path).exists():
        try:
            return _open(path)
        except sqlite3.DatabaseError as error:
            if not _is_damage(error):
                raise Unavailable(
                    f"Cannot open {path}: {error}. Check the disk and its permissions."
                ) from error
    aside = f"{path}.damaged-{time.time_ns()}"
    for suffix in ("", "-wal", "-shm"):
        if (part := Path(f"{path}{suffix}")).exists():
            part.rename(f"{aside}{suffix}")
    _damage_mark(path).unlink(missing_ok=True)
    log.error("The database is damaged. It is kept as %s, and a new one is begun.", aside)
    return _open(path)


def note_failure(path: Path, error: sqlite3.Error) -> str:
    """What to tell the user. Damage that shows only in use is marked for the next start to deal with."""
    if not _is_damage(error):
        return f"Roost cannot write to its database ({error}). Free some disk space and try again."
    with suppress(OSError):
        _damage_mark(path).touch()
    return "The database is damaged. Run `roost shutdown`, then `roost`: it is kept aside, and agents run on."


def _is_damage(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def _damage_mark(path: Path) -> Path:
    return path.with_name(f"{path.name}.is-damaged")


def _require_search() -> None:
    try:
        with closing(sqlite3.connect(":memory:")) as db:
            db.execute("CREATE VIRTUAL TABLE probe USING fts5 (text, tokenize='trigram')")
    except sqlite3.OperationalError as error:
        raise Unavailable(
            f"Roost needs SQLite 3.34 or newer with FTS5, and this Python has {sqlite3.sqlite_version} "
            f"({error}). Install Roost with a newer Python, such as one from `uv python install`."
        ) from error


def _open(path: Path) -> sqlite3.Connection:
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
        # What start-up reads must be sound. Checking the items too would cost as much as they are large.
        for table in ("records", "sessions", "messages"):
            db.execute(f"SELECT sum(length(body)) FROM {table}").fetchone()
    except BaseException:
        db.close()
        raise
    return db
