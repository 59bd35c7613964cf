"""OpenCode's SQLite database, which is only ever read."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from roost.model import wire
from roost.system.home import user_home

Cursor = tuple[int, str]
"""A message's creation time and id, by which OpenCode orders them."""
START: Cursor = (-1, "")

# A session's own time changes with each prompt, but not with the reply.
_CONVERSATIONS = """
    SELECT id, max(time_updated, coalesce((
        SELECT max(m.time_updated, coalesce((SELECT max(time_updated) FROM part WHERE message_id = m.id), 0))
        FROM message m WHERE m.session_id = session.id ORDER BY m.time_created DESC, m.id DESC LIMIT 1
    ), 0)), title, directory
    FROM session WHERE parent_id IS NULL AND EXISTS (SELECT 1 FROM message WHERE session_id = session.id)
"""


def path(env: Mapping[str, str], program: str = "opencode") -> Path:
    data = env.get("XDG_DATA_HOME") or user_home(env) / ".local/share"
    return Path(data, program, env.get(f"{program.upper()}_DB") or f"{program}.db").absolute()


@contextmanager
def opened(file: Path) -> Iterator["Database"]:
    """Open the database to read. Raises OSError if it is missing, damaged or laid out otherwise."""
    # An ordinary read-only connection makes and writes a `-shm` file, which would wake whoever watches.
    in_use = all(Path(f"{file}-{suffix}").exists() for suffix in ("wal", "shm"))
    uri = f"{file.as_uri()}?mode=ro&{'readonly_shm' if in_use else 'immutable'}=1"
    try:
        with closing(sqlite3.connect(uri, uri=True)) as connection:
            connection.execute("BEGIN")
            yield Database(connection)
    except sqlite3.Error as error:
        raise OSError(f"{file} cannot be read as OpenCode's database: {error}") from error


class Database:
    """An open database. It gives records in the shape that the API does, and None for a damaged one."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._rows = connection.execute

    def conversations(self) -> list[tuple[str, int, str, str]]:
        """The id, last change, title and folder of each conversation, without subagents' and empty ones."""
        return self._rows(_CONVERSATIONS).fetchall()

    def session(self, session: str) -> dict[str, Any] | None:
        rows = self._rows("SELECT * FROM session WHERE id = ?", [session])  # its columns vary by version
        found = dict(zip((column[0] for column in rows.description), rows.fetchone() or (), strict=False))
        return found | {"revert": wire.foreign_object(str(found.get("revert")))} if found else None

    def cursors(self, session: str, after: Cursor = START) -> list[Cursor]:
        query = "SELECT time_created, id FROM message WHERE session_id = ? AND (time_created, id) > (?, ?)"
        return self._rows(f"{query} ORDER BY time_created, id", [session, *after]).fetchall()

    def info(self, message: str) -> dict[str, Any] | None:
        return _record(*self._rows("SELECT id, data FROM message WHERE id = ?", [message]).fetchone())

    def has(self, message: str) -> bool:
        return bool(self._rows("SELECT 1 FROM message WHERE id = ?", [message]).fetchone())

    def message_of(self, part: str) -> str | None:
        row = self._rows("SELECT message_id FROM part WHERE id = ?", [part]).fetchone()
        return str(row[0]) if row else None

    def parts(self, message: str) -> list[dict[str, Any] | None]:
        rows = self._rows("SELECT id, data FROM part WHERE message_id = ? ORDER BY id", [message])
        return [_record(*row) for row in rows]


def _record(record_id: str, data: str) -> dict[str, Any] | None:
    record = wire.foreign_object(data)
    return record and record | {"id": record_id}
