"""Finding that the database is damaged, and beginning a new one beside it."""

import logging
import sqlite3
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from roost.model import wire
from roost.model.errors import Unavailable
from roost.store import database
from roost.store.rescue import rescue
from roost.store.tables import Tables

log = logging.getLogger(__name__)


def connect_sound(path: Path, machine: str) -> sqlite3.Connection:
    """A damaged file is kept aside under another name, and a new one is begun."""
    if not _mark(path).exists():
        try:
            return _checked(path, machine)
        except (sqlite3.DatabaseError, wire.DecodeError, UnicodeError) as error:
            if isinstance(error, sqlite3.Error) and not _is_damage(error):
                raise Unavailable(
                    f"Cannot open {path}: {error}. Check the disk and its permissions."
                ) from error
            log.error("Cannot read the database: %s", error)
    aside = f"{path}.damaged-{time.time_ns()}"
    for suffix in ("", "-wal", "-shm"):
        if (part := Path(f"{path}{suffix}")).exists():
            part.rename(f"{aside}{suffix}")
    _mark(path).unlink(missing_ok=True)
    log.error("The database is damaged. It is kept as %s, and a new one is begun.", aside)
    db = database.connect(path)
    rescue(machine, Path(aside), db)
    return db


def note(path: Path, error: Exception) -> bool:
    """Whether the error shows damage. If so the file is marked, for the next opening to set it aside."""
    if found := _is_damage(error):
        with suppress(OSError):
            _mark(path).touch()
    return found


def _checked(path: Path, machine: str) -> sqlite3.Connection:
    """What start-up reads must be sound. Checking the items too would cost as much as they are large."""
    with ExitStack() as unless_sound:
        db = unless_sound.enter_context(closing(database.connect(path)))
        for table, column in (("sessions", "body"), ("messages", "body"), ("sqlite_sequence", "seq")):
            db.execute(f"SELECT sum(length({column})) FROM {table}").fetchone()
        # SQLite has no checksums, so a changed byte inside a row shows only when that is decoded.
        for (body,) in db.execute("SELECT CAST(body AS BLOB) FROM records"):
            wire.decode(body or b"", object)
        Tables(db, machine).snapshot(0)
        unless_sound.pop_all()
    return db


def _is_damage(error: Exception) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def _mark(path: Path) -> Path:
    return path.with_name(f"{path.name}.is-damaged")
