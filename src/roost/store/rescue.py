"""Takes from a damaged database what no agent keeps a copy of: waiting messages, settings and presets."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from roost.model import wire
from roost.model.message import IN_FLIGHT, Message
from roost.model.session import Session
from roost.model.workspace import Workspace
from roost.store.records import Records
from roost.store.sessions import MessageTable, SessionTable

T = TypeVar("T")

_DOUBT = "Rescued from a damaged database. Look in the chat before you retry."


def rescue(machine: str, damaged: Path, new: sqlite3.Connection) -> None:
    with closing(sqlite3.connect(f"{damaged.absolute().as_uri()}?mode=ro", uri=True)) as old, new:
        new.execute("BEGIN")
        for kept in _readable(old, Workspace, "records WHERE kind = 'workspace'"):
            Records(new).put("workspace", "", Workspace(presets=kept.presets, settings=kept.settings))
        for message in _readable(old, Message, "messages WHERE NOT finished"):
            # Without its row, a session may still come back from its runtime's note.
            session = next(_readable(old, Session, "sessions WHERE id = ?", message.session), None)
            if message.held or (session and session.machine != machine):
                continue
            if session:
                SessionTable(new).put(session)
            MessageTable(new).put(_in_doubt(message))


def _in_doubt(message: Message) -> Message:
    """The file may have lost the news that it was sent, so it waits for the user."""
    was_sent = message.status in (*IN_FLIGHT, "unconfirmed")
    # The chat is read again from its start, and an earlier message of the same text is no receipt.
    sent_at = message.sent_at if was_sent else time.time()
    return replace(message, status="unconfirmed", problem=_DOUBT, now=False, sent_at=sent_at)


def _readable(db: sqlite3.Connection, shape: type[T], rows: str, *values: str) -> Iterator[T]:
    """The rows that come before the damage, less those that no longer decode."""
    with suppress(sqlite3.DatabaseError, UnicodeError):  # SQLite's error may quote the damaged bytes
        for (body,) in db.execute(f"SELECT CAST(body AS BLOB) FROM {rows}", values):
            with suppress(wire.DecodeError, UnicodeError, TypeError):
                yield wire.decode(body, shape)
