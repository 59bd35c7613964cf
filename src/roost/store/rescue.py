"""Fills a new database from the backup, and from what can still be read of a damaged one."""

import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import takewhile
from os.path import exists
from typing import Any, TypeVar

from roost.model import transitions, wire
from roost.model.item import Item
from roost.model.message import IN_FLIGHT, Message
from roost.model.session import Session
from roost.model.usage import Sum
from roost.model.workspace import Marks, Workspace
from roost.store import backup, usage
from roost.store.rows import item_in
from roost.store.tables import Tables

T = TypeVar("T")

_DOUBT = "Rescued from a damaged database. Look in the chat before you retry."
_RUNTIME = "runtime"


class Rescue:
    """One copying of a damaged database into a new one.

    `is_current`: the damage was met in use, so whatever can be read is as the last commit left it.
    """

    def __init__(
        self, machine: str, old: sqlite3.Connection, new: sqlite3.Connection, *, is_current: bool
    ) -> None:
        self.doubted_messages = 0
        self.cut_chats = 0
        """How many sessions have lost some of their items."""
        self._old, self._new = old, new
        self._tables = Tables(new, machine)
        self._machine = machine
        self._is_current = is_current
        self._misses = 0

    def run(self, kept: Iterable[backup.Entry], chat_bytes: int) -> None:
        """Copy all, the newest chats first. Past `chat_bytes` of text, those in history are left behind."""
        entries = list(kept)
        found = {s.id: s for s in self._read(Session, "sessions") if s.machine == self._machine}
        sessions = {s.id: s for s in _values(entries, backup.SESSION, Session)} | found
        self._new.execute("BEGIN")
        complete = set()
        for session in sorted(found.values(), key=lambda s: (s.archived, -s.active_at)):
            is_reread = session.external and session.archived and exists(session.transcript_path or "")
            if not is_reread and (chat_bytes > 0 or not session.archived):
                size, is_whole = self._copy_chat(session)
                chat_bytes -= size
                complete |= {session.id} if is_whole else set()
            else:  # its messages and files still belong to its conversation
                for _, conversation in self._copy_rows("conversations", "session", session.id):
                    self._copy_rows("attachments", "conversation", conversation)
            if is_reread or session.id in complete:
                self.cut_chats -= 1
        self.cut_chats += sum(session.machine == self._machine for session in sessions.values())
        self._copy_messages(entries, sessions)
        for session in sessions.values():
            self._copy_session(session, is_whole=session.id in complete, is_found=session.id in found)
        self._copy_records(entries)
        self._copy_usage()
        self._tables.records.put("owed", "mask_arguments", True)  # the file may be of format 1
        self._new.execute("COMMIT")

    def _copy_chat(self, session: Session) -> tuple[int, bool]:
        """Copy a session's items. Gives the size of their text, and whether that is all of it."""
        misses = self._misses
        links = self._copy_rows("conversations", "session", session.id)
        if not links:
            return 0, self._misses == misses
        conversation = links[0][1]
        keys = [key for (key,) in self._rows("SELECT key FROM items WHERE conversation = ?", conversation)]
        if self._misses != misses:  # by the other index
            query = "SELECT key FROM main.items INDEXED BY items_by_position WHERE conversation = ?"
            keys += (key for (key,) in self._rows(query, conversation))
            query = "SELECT key FROM items WHERE conversation = ? ORDER BY id"
            keys += (key for (key,) in self._rows(query, conversation))
        items = [item for key in set(keys) for item in self._item(key)]
        items.sort(key=lambda item: item.position)
        is_whole = self._misses == misses
        if not is_whole and session.transcript_path:  # what is read again is put at the end
            items = [item for _, item in takewhile(lambda at: at[0] == at[1].position, enumerate(items, 1))]
        for item in items:
            with self._unless_garbled():
                self._tables.items.put(session.id, item, as_given=True)
        self._copy_rows("attachments", "conversation", conversation)
        if is_whole:
            self._copy_rows("records", "key", f"conversation:{conversation}", holds=object)
        return sum(len(item.text) + 200 for item in items), is_whole

    def _item(self, key: int) -> Iterator[Item]:
        for body, position in self._rows("SELECT CAST(body AS BLOB), position FROM items WHERE key = ?", key):
            with self._unless_garbled():
                yield replace(item_in(body), position=int(position))

    def _copy_messages(self, entries: list[backup.Entry], sessions: dict[str, Session]) -> None:
        found = self._read(Message, "messages WHERE NOT finished")
        for message in (*found, *_values(entries, backup.MESSAGE, Message)):
            # Without its row, a session may still come back from its runtime's note.
            owner = sessions.get(message.session) or next(
                self._read(Session, "sessions WHERE id = ?", message.session), None
            )
            if message.held:  # its machine takes a message once, by its id
                self._tables.messages.put(message)
            elif owner is None or owner.machine == self._machine:
                self._tables.messages.put(message if self._is_current else _in_doubt(message))
        for session in sessions.values():  # so that one which is sent again is known by its id
            self._copy_rows("messages", "finished AND session", session.id, holds=Message)
            waiting = self._tables.messages.waiting(session.id)
            self.doubted_messages += sum(message.problem == _DOUBT for message in waiting)

    def _copy_session(self, session: Session, *, is_whole: bool, is_found: bool) -> None:
        records = self._tables.records
        for kind, body in self._rows(
            "SELECT kind, CAST(body AS BLOB) FROM records WHERE key = ?", session.id
        ):
            with self._unless_garbled():
                if kind == "marks":
                    records.put(kind, session.id, wire.decode(body, Marks))
                elif kind == _RUNTIME:
                    # Otherwise the runtime's own note says where to go on, for the holder may be ahead.
                    if self._is_current and is_found:
                        saved = wire.decode(body, dict[str, Any])
                        records.put(kind, session.id, saved if is_whole else saved | {"recovered": True})
                elif is_whole or not session.external:
                    records.put(kind, session.id, wire.decode(body, object))
        is_own = session.machine == self._machine
        if is_own and session.external and not is_whole and session.state != "ended":
            transitions.end(session, "exited", None, time.time())  # until it is found again
            session.archived = not self._tables.messages.waiting(session.id)
        self._tables.sessions.put(session)

    def _copy_records(self, entries: list[backup.Entry]) -> None:
        """Copy the records. Devices and machines come from the backup: the file may have lost a removal."""
        for workspace in self._read(Workspace, "records WHERE kind = 'workspace'"):
            self._tables.records.put("workspace", "", workspace)
        for entry in entries:
            if entry.kind not in (backup.SESSION, backup.MESSAGE):
                self._tables.records.put(entry.kind, entry.key, entry.value)

    def _copy_usage(self) -> None:
        """Copy the responses, and sum them anew, so that a lost one counts once when it is read again."""
        for key, conversation, is_lump, *row in self._rows(usage.RESPONSES):
            with self._unless_garbled():
                used = wire.convert(wire.to_builtins(usage.sum_in(row)), Sum)
                query = "SELECT id FROM conversations WHERE id = ?"
                [owner] = self._new.execute(query, (conversation,)).fetchone() or [None]
                self._tables.usage.put(key, owner, bool(is_lump), used)

    def _copy_rows(self, table: str, column: str, value: str, holds: type | None = None) -> list[Any]:
        """Copy rows as they are. With `holds`, only those whose body still reads as that."""
        copied = []
        names = [name for _, name, *_ in self._new.execute(f"PRAGMA table_info({table})")]
        body = "CAST(body AS BLOB)" if holds else "NULL"
        for data, *row in self._rows(
            f"SELECT {body}, {', '.join(names)} FROM {table} WHERE {column} = ?", value
        ):
            with self._unless_garbled():
                if holds:
                    wire.decode(data, holds)
                self._new.execute(f"INSERT OR REPLACE INTO {table} VALUES ({', '.join('?' * len(row))})", row)
                copied.append(row)
        return copied

    def _read(self, shape: type[T], rows: str, *values: object) -> Iterator[T]:
        """The rows that come before the damage, less those that no longer decode."""
        for (body,) in self._rows(f"SELECT CAST(body AS BLOB) FROM {rows}", *values):
            with self._unless_garbled():
                yield wire.decode(body, shape)

    @contextmanager
    def _unless_garbled(self) -> Iterator[None]:
        try:
            yield
        except (wire.DecodeError, ValueError, TypeError, OverflowError, sqlite3.IntegrityError):
            self._misses += 1

    def _rows(self, query: str, *values: object) -> Iterator[Any]:
        try:
            yield from self._old.execute(query, values)
        except (sqlite3.DatabaseError, UnicodeError, MemoryError):  # its error may quote the damaged bytes
            self._misses += 1


def _values(entries: list[backup.Entry], kind: str, shape: type[T]) -> Iterator[T]:
    for entry in entries:
        if entry.kind == kind:
            with suppress(wire.DecodeError):
                yield wire.convert(entry.value, shape)


def _in_doubt(message: Message) -> Message:
    """The message as one that waits for the user, since the news that it was sent may be lost."""
    was_sent = message.status in (*IN_FLIGHT, "unconfirmed")
    # The chat is read again from its start, and an earlier message of the same text is no receipt.
    sent_at = message.sent_at if was_sent else time.time()
    return replace(message, status="unconfirmed", problem=_DOUBT, now=False, sent_at=sent_at)
