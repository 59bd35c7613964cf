"""The tables of sessions and of their messages."""

import sqlite3
from math import inf

from roost.model import limits, wire
from roost.model.errors import Invalid, NotFound
from roost.model.history import Filter, HistoryChoices, HistoryPage
from roost.model.message import FINISHED, Message
from roost.model.session import Session
from roost.store.attachments import AttachmentTable
from roost.store.conversations import ConversationTable

_FOLDER_CHOICES = 200
_PRUNE_EVERY = 1000
RECENT_WRITES = 25_000
"""More than the log keeps events. To erase a message's text from those, its row is needed."""
_ALIAS = """instr(body, CAST('"aliases":[{{' AS BLOB)) AND EXISTS (
    SELECT 1 FROM json_each(CAST(body AS TEXT), '$.aliases') WHERE json_extract(value, '$.{}') {})"""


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
        return next(iter(self._where("id = ?", session_id)), None)

    def machine_of(self, session_id: str) -> str | None:
        row = self._db.execute("SELECT machine FROM sessions WHERE id = ?", (session_id,)).fetchone()
        return row[0] if row else None

    def ids_of(self, machine: str) -> list[str]:
        return [
            found for (found,) in self._db.execute("SELECT id FROM sessions WHERE machine = ?", (machine,))
        ]

    def active(self, machine: str | None = None) -> list[Session]:
        """The sessions that have a tab, oldest first: of every machine, or of one."""
        found = (
            self._where("machine = ? AND archived = 0", machine) if machine else self._where("archived = 0")
        )
        return sorted(found, key=lambda session: session.created_at)

    def in_worktree(self, machine: str, path: str) -> list[Session]:
        """The sessions that this worktree was made for, oldest first."""
        inside = self._where("machine = ?1 AND substr(cwd, 1, length(?2)) = ?2", machine, path)
        return sorted((s for s in inside if s.worktree == path), key=lambda session: session.created_at)

    def hosted_until(self, machine: str, cwd: str) -> dict[str, float]:
        """When Roost last hosted each conversation of a folder, by native id. Infinite while it does."""
        found = self._where("machine = ? AND cwd = ? ORDER BY active_at", machine, cwd)
        hosted = (s for s in found if not s.external)
        return {s.native_id: s.state_since if s.state == "ended" else inf for s in hosted if s.native_id}

    def expired(self, machine: str, before: float, count: int) -> list[Session]:
        """The oldest in history that were last active before this time, and have no waiting message."""
        clause = """archived = 1 AND machine = ? AND active_at < ?
            AND NOT EXISTS (SELECT 1 FROM messages WHERE session = sessions.id AND NOT finished)
            ORDER BY active_at LIMIT ?"""
        return self._where(clause, machine, before, count)

    def with_arguments(self) -> list[Session]:
        return self._where("""instr(body, CAST('"args":["' AS BLOB))""")

    def archived(self) -> list[Session]:
        return self._where("archived = 1 ORDER BY active_at DESC")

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
        found = self._where(f"{clause} AND (active_at, id) < (?, ?) {order}", *values)
        following = f"{found[-2].active_at!r}:{found[-2].id}" if len(found) > limit else None
        return HistoryPage(found[:limit], total, following)

    def history_choices(self) -> HistoryChoices:
        providers = self._db.execute("SELECT DISTINCT provider FROM sessions ORDER BY provider")
        query = "SELECT cwd FROM sessions WHERE cwd != '' GROUP BY cwd ORDER BY max(active_at) DESC LIMIT ?"
        folders = self._db.execute(query, (_FOLDER_CHOICES,))
        return HistoryChoices([name for (name,) in providers], [cwd for (cwd,) in folders])

    def with_native_id(self, machine: str, native_id: str) -> list[Session]:
        return self._where("native_id = ? AND machine = ?", native_id, machine)

    def by_native_id(self, machine: str, provider: str, native_id: str) -> Session | None:
        found = (s for s in self.with_native_id(machine, native_id) if s.provider == provider)
        return min(found, key=lambda session: session.archived, default=None)

    def successor_of(self, session_id: str) -> Session | None:
        """The session with this id, or else the one that has taken over its conversation."""
        found = self._where(f"id = ?1 OR {_ALIAS.format('id', '= ?1')}", session_id)
        return next(iter(found), None)

    def resolve(self, reference: str) -> Session:
        """By id, name or id prefix, in that order: of an active session, one in history, or an alias."""
        searches = (
            "id = ?1",
            "archived = 0 AND name = ?1",
            "archived = 0 AND id > ?1 AND id < ?1 || '~'",
            "name = ?1",
            "id > ?1 AND id < ?1 || '~'",
            _ALIAS.format("name", "= ?1"),
            _ALIAS.format("id", "BETWEEN ?1 AND ?1 || '~'"),
        )
        for search in searches if reference else ():
            match self._where(f"{search} LIMIT 5", reference):
                case [session]:
                    return session
                case [_, *_] as several:
                    ids = ", ".join(session.id for session in several)
                    raise Invalid(f"{reference!r} matches several sessions ({ids}). Use one of these ids.")
        raise NotFound(f"No session matches {reference!r}. `roost ls --all` lists them.")

    def recent_folders(self, machine: str, count: int) -> list[str]:
        query = "SELECT cwd FROM sessions WHERE machine = ? GROUP BY cwd ORDER BY max(active_at) DESC LIMIT ?"
        return [cwd for (cwd,) in self._db.execute(query, (machine, count))]

    def _where(self, clause: str, *values: object) -> list[Session]:
        rows = self._db.execute(f"SELECT body FROM sessions WHERE {clause}", values)
        return [wire.decode(body, Session) for (body,) in rows]


class MessageTable:
    """A waiting message belongs to its session's tab. A finished one belongs to the conversation too."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._conversations, self._attachments = ConversationTable(db), AttachmentTable(db)

    def put(self, message: Message) -> None:
        finished = message.status in FINISHED
        conversation = self._conversations.for_writing(message.session) if finished else None
        row = (message.session, message.id, finished, message.position, wire.encode(message), conversation)
        write = self._db.execute("INSERT OR REPLACE INTO messages VALUES (?, ?, ?, ?, ?, ?)", row).lastrowid
        if write and write % _PRUNE_EVERY == 0:
            self._prune(write)
        if finished:
            self._attachments.add(message.session, (attachment.path for attachment in message.attachments))

    def hand_over_finished(self, session_id: str, to: str) -> None:
        """`to` answers to the session's id from now on, and must know a message that is sent again."""
        query = """UPDATE OR IGNORE messages
            SET session = ?1, body = CAST(json_set(CAST(body AS TEXT), '$.session', ?1) AS BLOB)
            WHERE session = ?2 AND finished"""
        self._db.execute(query, (to, session_id))

    def remove_all(self, session_id: str) -> None:
        self._db.execute("DELETE FROM messages WHERE session = ?", (session_id,))

    def get(self, session_id: str, message_id: str) -> Message | None:
        query = "SELECT body FROM messages WHERE session = ? AND id = ?"
        row = self._db.execute(query, (session_id, message_id)).fetchone()
        return wire.decode(row[0], Message) if row else None

    def waiting(self, session_id: str) -> list[Message]:
        query = "SELECT body FROM messages WHERE session = ? AND NOT finished ORDER BY position"
        return [wire.decode(body, Message) for (body,) in self._db.execute(query, (session_id,))]

    def _prune(self, write: int) -> None:
        """Forget the old finished messages of the sessions in use. Each write takes the next rowid."""
        in_use = "SELECT session FROM messages WHERE rowid > ?"
        query = """DELETE FROM messages WHERE session = ?1 AND +rowid < ?2 AND finished AND +rowid <= (
            SELECT rowid FROM messages WHERE session = ?1 AND finished
            ORDER BY +rowid DESC LIMIT 1 OFFSET ?3)"""
        for (session,) in set(self._db.execute(in_use, (write - _PRUNE_EVERY,))):
            self._db.execute(query, (session, write - RECENT_WRITES, limits.FINISHED_MESSAGES))
