"""A second copy of what no agent can tell again: devices, machines, settings, drafts, names and queues.

Each thing is a private file of its own, written or removed right after the commit that changed it. So the
copy is never behind, and what the user revoked or deleted is not in it.
"""

import hashlib
import logging
import os
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from roost.model import wire
from roost.model.message import FINISHED, Message
from roost.model.session import Session
from roost.model.workspace import Marks
from roost.store.tables import Tables
from roost.system.files import private_folder, write_private

log = logging.getLogger(__name__)

SESSION = "session"
MESSAGE = "message"
_RECORDS = """({row}.kind IN ('workspace', 'marks', 'device', 'push', 'machine', 'ssh', 'deleted')
    OR {row}.key IN ('fleet:', 'fleet:ignored'))"""
# For each table, the subject of a row, and which rows count.
_WATCHED = {
    "records": ("{row}.kind, {row}.key, ''", _RECORDS),
    "sessions": (f"'{SESSION}', {{row}}.id, ''", "{row}.machine = own_machine()"),
    "messages": (f"'{MESSAGE}', {{row}}.session, {{row}}.id", "true"),
}
_EVERYTHING = f"""
    SELECT kind, key, '' FROM records WHERE {_RECORDS.format(row="records")}
    UNION ALL SELECT '{MESSAGE}', session, id FROM messages WHERE NOT finished
    UNION ALL SELECT '{SESSION}', id, '' FROM sessions
        WHERE NOT archived OR instr(body, CAST('"named":true' AS BLOB))"""
_LASTING = (
    *("id", "provider", "machine", "cwd", "kind", "name", "named", "title", "args", "worktree", "native_id"),
    *("transcript_path", "capabilities", "external", "archived", "end_reason", "exit_code", "created_at"),
    *("aliases", "home_variables"),
)

_Subject = tuple[str, str, str]
"""The kind of a thing, its key, and for a message its id."""


@dataclass
class Entry:
    """One thing in the backup, as its file holds it."""

    kind: str
    """`SESSION`, `MESSAGE`, or the kind of a record."""
    key: str
    value: Any


def folder_of(database: Path) -> Path:
    return database.with_suffix(".backup")


def entries(database: Path) -> Iterator[Entry]:
    """All that can be read of the backup."""
    for file in sorted(folder_of(database).glob("[!.]*")):
        with suppress(OSError, wire.DecodeError, UnicodeError):
            yield wire.decode(file.read_bytes(), Entry)


class Backup:
    """Keeps the backup's files current. It learns of changes from triggers, so no write passes it by."""

    def __init__(self, database: Path, db: sqlite3.Connection, tables: Tables) -> None:
        self._folder = folder_of(database)
        self._tables = tables
        self._changed: set[_Subject] = set()
        self._digests: dict[str, int] = {}
        self._is_failing = False
        db.create_function("note_change", 3, self._note)
        db.create_function("own_machine", 0, lambda: tables.identity.machine)
        for table, (subject, counts) in _WATCHED.items():
            for action, row in (("INSERT", "new"), ("UPDATE", "new"), ("DELETE", "old")):
                db.execute(
                    f"""CREATE TEMP TRIGGER {table}_{action} AFTER {action} ON {table}
                    WHEN {counts} BEGIN SELECT note_change({subject}); END""".format(row=row)
                )
        for subject in db.execute(_EVERYTHING):
            self._note(*subject)
        wanted = set(map(_file_name, self._changed))
        for file in self._folder.glob("*"):  # a crash may have come between a commit and its backup
            with suppress(OSError):
                if file.name in wanted:
                    self._digests[file.name] = hash(file.read_bytes())
                else:
                    file.unlink()

    def update(self) -> None:
        """Copy what has changed, once all is committed. What cannot be written is tried again next time."""
        failure = None
        for subject in list(self._changed):
            try:
                self._copy(subject)
                self._changed.remove(subject)
            except OSError as error:
                failure = error
        if failure and not self._is_failing:
            log.warning("Cannot keep the backup in %s: %s", self._folder, failure)
        self._is_failing = failure is not None

    def _note(self, kind: str, key: str, message: str) -> None:
        self._changed.add((kind, key, message))
        if kind in (MESSAGE, "marks"):
            self._changed.add((SESSION, key, ""))

    def _copy(self, subject: _Subject) -> None:
        name, value = _file_name(subject), self._value(*subject)
        data = None if value is None else wire.encode(Entry(subject[0], subject[1], value))
        if self._digests.get(name) == (data and hash(data)):
            return
        if data is None:
            self._remove(name, for_certain=subject[0] == "device")
            return
        try:
            write_private(private_folder(self._folder) / name, data)
        except OSError:
            self._remove(name)  # its earlier text must not stay
            raise
        self._digests[name] = hash(data)

    def _remove(self, name: str, *, for_certain: bool = False) -> None:
        (self._folder / name).unlink(missing_ok=True)
        self._digests.pop(name, None)
        if for_certain:  # even after a power cut
            descriptor = os.open(self._folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)

    def _value(self, kind: str, key: str, message_id: str) -> object:
        """What is to be kept of a thing, or None."""
        if kind == SESSION:
            session = self._tables.sessions.get(key)
            return _lasting(session) if session and self._is_worth_keeping(session) else None
        if kind == MESSAGE:
            message = self._tables.messages.get(key, message_id)
            return message if message and self._waits_here(message) else None
        if kind == "marks":
            marks = self._tables.marks(key)
            return marks if _says_something(marks) else None
        return self._tables.records.get(kind, key, object)

    def _waits_here(self, message: Message) -> bool:
        is_own = self._tables.sessions.machine_of(message.session) in (None, self._tables.identity.machine)
        return message.status not in FINISHED and (message.held or is_own)

    def _is_worth_keeping(self, session: Session) -> bool:
        if session.machine == self._tables.identity.machine and (
            session.named
            or not (session.archived or session.external)
            or _says_something(self._tables.marks(session.id))
        ):
            return True
        return any(map(self._waits_here, self._tables.messages.waiting(session.id)))


def _file_name(subject: _Subject) -> str:
    return hashlib.sha256(wire.encode(subject)).hexdigest()[:24]


def _says_something(marks: Marks) -> bool:
    return bool(marks.draft or marks.hidden or marks.muted)


def _lasting(session: Session) -> Session:
    """The session less what changes from turn to turn."""
    kept = Session(**{name: getattr(session, name) for name in _LASTING})
    kept.state = "ended" if session.state == "ended" else "disconnected"
    kept.active_at = kept.state_since = session.active_at if session.state == "ended" else session.created_at
    return kept
