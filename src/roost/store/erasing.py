"""Taking text that must not be kept out of the event log, the messages, and the database's files."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import TypeVar

from roost.model import events, wire
from roost.model.session import Session
from roost.model.workspace import Workspace
from roost.store.records import Records

T = TypeVar("T")

_WITHOUT_TEXT = "CAST(json_set(CAST(body AS TEXT), '{0}.text', '', '{0}.attachments', json('[]')) AS BLOB)"
_TYPE = "json_extract(CAST(body AS TEXT), '$.type')"
_HAS_ARGUMENTS = """instr(body, CAST('"args":["' AS BLOB))"""
_REMOVED = ("owed", "purge")
"""The record of how many bytes of items were removed since a rewrite of the file was last due."""
_SMALL_BYTES = 64 * 2**20
_REMOVED_SHARE = 20


class Eraser:
    """Removes text from the places that outlast its item, and counts when the file should be rewritten."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._records = Records(db)

    def conversation(self, conversation: str, session: str) -> None:
        """Erase what the conversation of a deleted session left with the tabs that had it before.

        A message keeps its id and status, so that a late retry still sends nothing twice.
        """
        query = "DELETE FROM events WHERE conversation = ? AND session != ?"
        if not self._db.execute(query, (conversation, session)).rowcount and not self._has_messages(
            conversation
        ):
            return
        self._db.execute(
            f"""UPDATE events SET body = {_WITHOUT_TEXT.format("$.message")} WHERE conversation IS NULL
            AND (session, json_extract(CAST(body AS TEXT), '$.message.id'))
                IN (SELECT session, id FROM messages WHERE conversation = ?)""",
            (conversation,),
        )
        query = f"UPDATE messages SET body = {_WITHOUT_TEXT.format('$')} WHERE conversation = ?"
        self._db.execute(query, (conversation,))
        drafts = f"conversation IS NULL AND {_TYPE} = 'marks'"  # each message was a draft first
        newest = f"SELECT max(seq) FROM events WHERE {drafts} GROUP BY session"
        self._db.execute(f"DELETE FROM events WHERE {drafts} AND seq NOT IN ({newest})")

    def arguments(
        self, in_session: Callable[[Session], Session], in_workspace: Callable[[Workspace], Workspace]
    ) -> int:
        """Rewrite the past values of sessions and presets that have arguments. Says how many changed."""

        def in_event(event: events.Event | None) -> events.Event | None:
            match event:
                case events.SessionChanged():
                    return replace(event, session=in_session(event.session))
                case events.WorkspaceChanged():
                    return replace(event, workspace=in_workspace(event.workspace))
            return event

        logged = self._rewrite("events", "true", lambda body: events.parse(wire.decode(body, dict)), in_event)
        reported = self._rewrite(
            "records", "kind = 'reported'", partial(wire.decode, kind=Session), in_session
        )
        return logged + reported

    def note_removed(self, size: int) -> None:
        if size:
            self._records.put(*_REMOVED, self._removed() + size)

    def is_rewrite_due(self) -> bool:
        """Whether enough is removed to be worth a rewrite, which costs as much as the file is large."""
        query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        worth = _REMOVED_SHARE * self._removed()
        return worth > 0 and self._db.execute(query).fetchone()[0] <= _SMALL_BYTES + worth

    def forget_removed(self) -> None:
        self._records.remove(*_REMOVED)

    def free_pages(self) -> bool:
        """Write the whole file anew, which takes as long as it is large. False if there is no room."""
        # The log's own connection keeps temporary tables in memory, and would build the new file there.
        path = self._db.execute("PRAGMA database_list").fetchone()[2]
        try:
            with closing(sqlite3.connect(path, isolation_level=None, timeout=0)) as db:
                db.execute("VACUUM")
        except sqlite3.OperationalError:
            return False
        return self.journal()

    def journal(self) -> bool:
        """Empty the write-ahead log, which holds pages as they were. False if a reader was in the way."""
        patience = self._db.execute("PRAGMA busy_timeout").fetchone()[0]
        self._db.execute("PRAGMA busy_timeout = 0")
        try:
            return not self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        except sqlite3.OperationalError:
            return False
        finally:
            self._db.execute(f"PRAGMA busy_timeout = {patience}")

    def _removed(self) -> int:
        return self._records.get(*_REMOVED, int) or 0

    def _has_messages(self, conversation: str) -> bool:
        query = "SELECT 1 FROM messages WHERE conversation = ?"
        return self._db.execute(query, (conversation,)).fetchone() is not None

    def _rewrite(
        self, table: str, condition: str, read: Callable[[bytes], T], change: Callable[[T], T]
    ) -> int:
        rows = self._db.execute(f"SELECT rowid, body FROM {table} WHERE {condition} AND {_HAS_ARGUMENTS}")
        changed = [(wire.encode(new), key) for key, body in rows if (new := change(old := read(body))) != old]
        self._db.executemany(f"UPDATE {table} SET body = ? WHERE rowid = ?", changed)
        return len(changed)
