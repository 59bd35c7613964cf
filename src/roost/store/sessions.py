"""The tables of sessions and of their messages."""

import sqlite3

from roost.model import wire
from roost.model.errors import Invalid, NotFound
from roost.model.message import FINISHED, Message
from roost.model.session import Session


class SessionTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def put(self, s: Session) -> None:
        row = (
            s.id,
            s.machine,
            s.provider,
            s.native_id,
            s.name,
            s.cwd,
            s.archived,
            s.active_at,
            wire.encode(s),
        )
        self._db.execute("INSERT OR REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)

    def remove(self, session_id: str) -> None:
        self._db.execute("DELETE FROM sessions WHERE id = ?", (session_id,))

    def get(self, session_id: str) -> Session | None:
        return next(iter(self.where("id = ?", session_id)), None)

    def active(self) -> list[Session]:
        return sorted(self.where("archived = 0"), key=lambda session: session.created_at)

    def archived(self) -> list[Session]:
        return self.where("archived = 1 ORDER BY active_at DESC")

    def by_native_id(self, machine: str, provider: str, native_id: str) -> Session | None:
        found = self.where("native_id = ? AND provider = ? AND machine = ?", native_id, provider, machine)
        return min(found, key=lambda session: session.archived, default=None)

    def resolve(self, reference: str) -> Session:
        """By id, name or id prefix, in that order; an active session goes before those in history."""
        searches = (
            "id = ?1",
            "archived = 0 AND name = ?1",
            "archived = 0 AND id > ?1 AND id < ?1 || '~'",
            "name = ?1",
            "id > ?1 AND id < ?1 || '~'",
        )
        for search in searches if reference else ():
            match self.where(f"{search} LIMIT 5", reference):
                case [session]:
                    return session
                case [_, *_] as several:
                    ids = ", ".join(session.id for session in several)
                    raise Invalid(f"{reference!r} matches several sessions ({ids}). Use one of these ids.")
        raise NotFound(f"No session matches {reference!r}. `roost ls --all` lists them.")

    def recent_folders(self, machine: str, count: int) -> list[str]:
        query = "SELECT cwd FROM sessions WHERE machine = ? GROUP BY cwd ORDER BY max(active_at) DESC LIMIT ?"
        return [cwd for (cwd,) in self._db.execute(query, (machine, count))]

    def where(self, clause: str, *values: object) -> list[Session]:
        rows = self._db.execute(f"SELECT body FROM sessions WHERE {clause}", values)
        return [wire.decode(body, Session) for (body,) in rows]


class MessageTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def put(self, message: Message) -> None:
        row = (
            message.session,
            message.id,
            message.status in FINISHED,
            message.position,
            wire.encode(message),
        )
        self._db.execute("INSERT OR REPLACE INTO messages VALUES (?, ?, ?, ?, ?)", row)

    def remove_all(self, session_id: str) -> None:
        self._db.execute("DELETE FROM messages WHERE session = ?", (session_id,))

    def get(self, session_id: str, message_id: str) -> Message | None:
        query = "SELECT body FROM messages WHERE session = ? AND id = ?"
        row = self._db.execute(query, (session_id, message_id)).fetchone()
        return wire.decode(row[0], Message) if row else None

    def waiting(self, session_id: str) -> list[Message]:
        query = "SELECT body FROM messages WHERE session = ? AND NOT finished ORDER BY position"
        return [wire.decode(body, Message) for (body,) in self._db.execute(query, (session_id,))]
