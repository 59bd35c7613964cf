"""Which conversation each session has.

Items, finished messages, attachments and logged events are stored under a conversation. When an agent
leaves one (`/clear`) or opens an earlier one (`/resume`), only the row that links it to a session changes.
A conversation's id never leaves the store: everything above asks by session.
"""

import secrets
import sqlite3
from typing import TypeVar

from roost.store.records import Records

T = TypeVar("T")


class ConversationTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._records = Records(db)

    def of(self, session: str) -> str | None:
        row = self._db.execute("SELECT id FROM conversations WHERE session = ?", (session,)).fetchone()
        return row[0] if row else None

    def exists(self, conversation: str) -> bool:
        return bool(self._db.execute("SELECT 1 FROM conversations WHERE id = ?", (conversation,)).fetchone())

    def for_writing(self, session: str) -> str:
        """The session's conversation, which is begun here if it has none."""
        if not (conversation := self.of(session)):
            conversation = secrets.token_hex(6)
            self._db.execute("INSERT INTO conversations VALUES (?, ?)", (session, conversation))
        return conversation

    def hand_over(self, session: str, to: str) -> None:
        """`to` has the session's conversation in place of its own, and the session has none."""
        self.for_writing(session)
        self._db.execute("UPDATE OR REPLACE conversations SET session = ? WHERE session = ?", (to, session))

    def remove(self, conversation: str) -> None:
        self._db.execute("DELETE FROM conversations WHERE id = ?", (conversation,))
        self._records.remove_key(_key(conversation))

    def record(self, kind: str, session: str, shape: type[T]) -> T | None:
        """A small document that goes wherever the session's conversation goes, and is deleted with it."""
        return self._records.get(kind, _key(self.of(session)), shape)

    def put_record(self, kind: str, session: str, value: object) -> None:
        self._records.put(kind, _key(self.for_writing(session)), value)


def _key(conversation: str | None) -> str:
    return f"conversation:{conversation}"
