"""The database file of format 1, from the upgrade until its items have been converted.

Most of that file is an index that format 2 has no use for, and SQLite shrinks a file only by writing all of
it anew. So the upgrade copies the other tables, which are small, into a new file. The former one stays
beside it and is only read. Its items are moved over in the background, and then it is removed.

Meanwhile a view named `items` shows the items of both files, so reading is the same as ever, and writing
names `main.items`. Whether a former item still counts is recorded in the new file, with each change.
"""

import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from roost.model.errors import Unavailable
from roost.store.syncing import sync_file

PROGRESS = ("owed", "conversion")
"""The record of the highest key that may still be unconverted."""
PACK = 0
"""The pack of every unconverted item."""

_COPIED = ("events", "records", "sessions", "messages", "discarded")
# With the casts both halves have the same types, without which SQLite would sort a whole chat for a page.
_VIEW = f"""CREATE TEMP VIEW items AS SELECT * FROM main.items UNION ALL
    SELECT key, session, id, position, CAST({PACK} AS INTEGER), CAST(CASE
        WHEN instr(preview, CAST('"kind":"user"' AS BLOB)) THEN 'prompt'
        WHEN instr(preview, CAST('"status":"running"' AS BLOB))
            OR instr(preview, CAST('"status":"unknown"' AS BLOB)) THEN 'open call' END AS TEXT),
        preview, CAST(coalesce(whole, preview) AS BLOB)
    FROM former.items AS old
    WHERE key <= (SELECT CAST(body AS INTEGER) FROM main.records WHERE (kind, key) = {PROGRESS})
        AND key NOT IN main.removed_former_items
        AND NOT EXISTS (SELECT 1 FROM main.items WHERE key = old.key)"""


def path_of(database: Path) -> Path:
    """The former file. If the database is a link, to a larger disk perhaps, it is beside the real one."""
    return Path(f"{database.resolve()}-former")


def upgrade(database: Path, schema: str, migration: str) -> None:
    """Put a file of format 2 in the place of one of format 1, which is unchanged if this fails."""
    database = database.resolve()
    draft, file = _draft_of(database), path_of(database)
    if file.exists():  # of an earlier upgrade, after which a backup was restored or the old release ran
        file.rename(f"{database}.damaged-{time.time_ns()}")
    draft.unlink(missing_ok=True)
    draft.touch(mode=0o600)
    try:
        with closing(sqlite3.connect(draft, isolation_level=None)) as db:
            db.executescript("PRAGMA journal_mode = OFF; PRAGMA secure_delete = ON; PRAGMA fullfsync = ON")
            db.executescript(f"BEGIN; {schema} COMMIT;")
            db.execute("ATTACH ? AS former", (os.fspath(database.absolute()),))
            if db.execute("PRAGMA former.wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise sqlite3.OperationalError("another program has it open")
            copying = "".join(f"INSERT INTO main.{name} SELECT * FROM former.{name};" for name in _COPIED)
            db.executescript(f"""BEGIN;
                INSERT INTO main.sqlite_sequence SELECT * FROM former.sqlite_sequence; {copying}
                CREATE TEMP VIEW former_items (conversation, id, preview) AS
                    SELECT session, id, preview FROM former.items;
                {migration}
                INSERT INTO main.records SELECT '{PROGRESS[0]}', '{PROGRESS[1]}', CAST(key AS BLOB)
                    FROM former.items ORDER BY key DESC LIMIT 1;
                PRAGMA main.user_version = 2; COMMIT;""")
            has_items = db.execute("SELECT 1 FROM former.items").fetchone()
        for suffix in ("-wal", "-shm"):
            Path(f"{database}{suffix}").unlink(missing_ok=True)
        _sync(draft)
        _sync(database.parent)  # or after a power cut the old log could be applied to the new file
    except BaseException:
        draft.unlink()
        raise
    if has_items:
        _rename(database, file)
    _rename(draft, database)


def finish_upgrade(database: Path) -> None:
    """Make the upgrade's last rename, if the daemon was killed just before it."""
    if not database.exists() and path_of(database).exists() and _draft_of(database).exists():
        _rename(_draft_of(database), database.resolve())


def require(db: sqlite3.Connection, database: Path) -> None:
    """Refuse to go on without unconverted items, whose keys and positions new items would take."""
    file, query = path_of(database), "SELECT 1 FROM records WHERE (kind, key) = (?, ?)"
    if not file.exists() and db.execute(query, PROGRESS).fetchall():
        raise Unavailable(
            f"{file} is missing, and with it some chats. "
            "Put it back or, to give them up, put an empty file in its place."
        )


def attach(db: sqlite3.Connection, database: Path) -> None:
    """Let a connection see the unconverted items too, if there is a former file."""
    file = path_of(database)
    if not file.exists():
        return
    db.execute("PRAGMA temp_store = MEMORY")  # changing it later would drop the view
    try:
        db.execute("ATTACH ? AS former", (f"{file.as_uri()}?mode=ro&immutable=1",))
    except sqlite3.OperationalError:
        if file.exists():  # or else the conversion has just ended
            raise
    else:
        if db.execute("PRAGMA former.page_count").fetchone()[0]:
            db.execute(_VIEW)


def detach(db: sqlite3.Connection) -> None:
    """Undo `attach`, so that the former file can be removed."""
    db.execute("DROP VIEW IF EXISTS temp.items")
    if db.execute("SELECT 1 FROM pragma_database_list WHERE name = 'former'").fetchall():
        db.execute("DETACH former")


def _rename(file: Path, to: Path) -> None:
    """Rename a file so that no power cut undoes that and keeps a later step."""
    file.replace(to)
    _sync(to.parent)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        sync_file(descriptor)
    finally:
        os.close(descriptor)


def _draft_of(database: Path) -> Path:
    return Path(f"{database.resolve()}.upgraded")
