"""Which conversations name which attached files. A fork shares its parent's."""

import sqlite3
from collections.abc import Iterable

from roost.model import wire
from roost.store.conversations import ConversationTable

_DELETED = ""
"""Stands for a deleted conversation, until its files have been dealt with."""


class AttachmentTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._conversations = ConversationTable(db)

    def add(self, session: str, paths: Iterable[str]) -> None:
        rows = [(self._conversations.for_writing(session), path) for path in paths]
        self._db.executemany("INSERT OR IGNORE INTO attachments VALUES (?, ?)", rows)

    def of(self, session: str) -> list[str]:
        return self._named_by(self._conversations.of(session))

    def is_in_use(self, path: str) -> bool:
        """Whether a conversation, or a message that is still waiting, names this file."""
        query = """SELECT EXISTS (SELECT 1 FROM attachments WHERE path = ? AND conversation != ?)
            OR EXISTS (SELECT 1 FROM messages WHERE NOT finished AND instr(body, ?))"""
        return bool(self._db.execute(query, (path, _DELETED, wire.encode(path))).fetchone()[0])

    def release(self, conversation: str) -> None:
        query = "UPDATE OR REPLACE attachments SET conversation = ? WHERE conversation = ?"
        self._db.execute(query, (_DELETED, conversation))

    def released(self) -> list[str]:
        """The files that deleted conversations named."""
        return self._named_by(_DELETED)

    def forget_released(self, paths: list[str]) -> None:
        query = "DELETE FROM attachments WHERE conversation = ? AND path = ?"
        self._db.executemany(query, [(_DELETED, path) for path in paths])

    def _named_by(self, conversation: str | None) -> list[str]:
        rows = self._db.execute("SELECT path FROM attachments WHERE conversation = ?", (conversation,))
        return [path for (path,) in rows]
