"""The tables of sessions and of their messages."""

import sqlite3
from math import inf

from roost.model import wire
from roost.model.errors import Invalid, NotFound
from roost.model.history import Filter, HistoryChoices, HistoryPage
from roost.model.message import FINISHED, Message
from roost.model.session import Session

_FOLDER_CHOICES = 200


def conditions(only: Filter) -> tuple[list[str], list[object]]:
    """The clauses, and their values, that keep the sessions of an agent, a machine and a folder."""
    clauses: list[str] = []
    values: list[object] = []
    if only.provider:
        clauses.append("provider = ?")
        values.append(only.provider)
    if only.machine:
        clauses.append("machine = ?")
        values.append(only.machine)
    if only.folder:
        clauses.append("instr(cwd || '/', ?) = 1")
        values.append(f"{only.folder.rstrip('/')}/")
    return clauses, values


class SessionTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def put(self, s: Session) -> None:
        """Replacing the row rewrites a page of every index, which the usual change has no need of."""
        lasting = (s.id, s.machine, s.provider, s.native_id, s.name, s.cwd, s.archived)
        changing = (s.active_at, wire.encode(s))
        query = """UPDATE sessions SET active_at = ?, body = ?
            WHERE id = ? AND (machine, provider, native_id, name, cwd, archived) IS (?, ?, ?, ?, ?, ?)"""
        if not self._db.execute(query, changing + lasting).rowcount:
            query = "INSERT OR REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
            self._db.execute(query, lasting + changing)

    def remove(self, session_id: str) -> None:
        self._db.execute("DELETE FROM sessions WHERE id = ?", (session_id,))

    def get(self, session_id: str) -> Session | None:
        return next(iter(self.where("id = ?", session_id)), None)

    def machine_of(self, session_id: str) -> str | None:
        row = self._db.execute("SELECT machine FROM sessions WHERE id = ?", (session_id,)).fetchone()
        return row[0] if row else None

    def ids_of(self, machine: str) -> list[str]:
        return [
            found for (found,) in self._db.execute("SELECT id FROM sessions WHERE machine = ?", (machine,))
        ]

    def active(self) -> list[Session]:
        return sorted(self.where("archived = 0"), key=lambda session: session.created_at)

    def archived(self) -> list[Session]:
        return self.where("archived = 1 ORDER BY active_at DESC")

    def history(self, only: Filter, cursor: str | None, limit: int) -> HistoryPage:
        clauses, values = conditions(only)
        clause = " AND ".join(["archived = 1", *clauses, "active_at >= ? AND active_at < ?"])
        values += [-inf if only.since is None else only.since, inf if only.until is None else only.until]
        total = self._db.execute(f"SELECT count(*) FROM sessions WHERE {clause}", values).fetchone()[0]
        time, _, last_id = (cursor or "inf:").partition(":")
        try:
            values += [float(time), last_id, limit + 1]
        except ValueError as error:
            raise Invalid("The cursor is not one that a page gave. Start again without it.") from error
        order = "ORDER BY active_at DESC, id DESC LIMIT ?"
        found = self.where(f"{clause} AND (active_at, id) < (?, ?) {order}", *values)
        following = f"{found[-2].active_at!r}:{found[-2].id}" if len(found) > limit else None
        return HistoryPage(found[:limit], total, following)

    def history_choices(self) -> HistoryChoices:
        providers = self._db.execute("SELECT DISTINCT provider FROM sessions ORDER BY provider")
        query = "SELECT cwd FROM sessions WHERE cwd != '' GROUP BY cwd ORDER BY max(active_at) DESC LIMIT ?"
        folders = self._db.execute(query, (_FOLDER_CHOICES,))
        return HistoryChoices([name for (name,) in providers], [cwd for (cwd,) in folders])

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
