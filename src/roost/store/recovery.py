"""Opening the database whatever state it is in. A damaged one is set aside, and another takes its place."""

import logging
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from roost.model.errors import Unavailable
from roost.model.health import Recovery
from roost.store import backup, damage, database, former
from roost.store.records import Records
from roost.store.rescue import Rescue
from roost.store.tables import Tables

log = logging.getLogger(__name__)

RECOVERY = ("recovery", "")
"""The record that tells of the last recovery, until the user dismisses it."""
_CHAT_BYTES = 32 * 2**20  # copying them keeps the daemon away for some seconds
_PARTS = ("", "-wal", "-shm")


def connect_sound(path: Path, machine: str) -> sqlite3.Connection:
    try:
        former.finish_upgrade(path)
        if not any(each.exists() for each in (path, backup.folder_of(path), former.path_of(path))):
            with _successor(path) as db:
                Tables(db, machine)
            _put_in_place(path)
        elif not path.exists() or not path.stat().st_size:
            replace(path, machine, sqlite3.connect(":memory:"), was="empty" if path.exists() else "missing")
        elif sound := _checked(path, machine):
            return sound
        else:
            old = sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)
            with suppress(sqlite3.Error, UnicodeError):
                former.attach(old, path)
            replace(path, machine, old)
        return database.connect(path)
    except (sqlite3.Error, OSError) as error:
        raise Unavailable(
            f"Cannot open {path}: {error}. Check for free disk space, and the permissions."
        ) from error


def mark_damaged(path: Path) -> None:
    """Leave a mark beside a damaged file, so that the next daemon replaces it if this one ends first."""
    with suppress(OSError):
        _mark(path).touch(mode=0o600)


def replace(
    path: Path, machine: str, old: sqlite3.Connection, *, was: str = "damaged", in_use: bool = False
) -> None:
    """Rescue what `old` still reads, and close it. The file stays until the new database is whole."""
    with closing(old), _successor(path) as new:
        with suppress(sqlite3.Error, UnicodeError):
            old.execute("PRAGMA writable_schema = ON")  # or nothing is read of a file that is cut short
        kept = list(backup.entries(path))
        rescue = Rescue(machine, old, new, is_current=in_use)
        rescue.run(kept, min(_CHAT_BYTES, shutil.disk_usage(path.parent).free // 16))
        Records(new).put(*RECOVERY, Recovery(time.time(), _account(was, bool(kept), rescue)))
    aside = f"{path}.damaged-{time.time_ns()}"
    if path.exists() and path.stat().st_size:
        for suffix in _PARTS:
            with suppress(FileNotFoundError):
                Path(f"{path}{suffix}").rename(f"{aside}{suffix}")
    with suppress(FileNotFoundError):
        former.path_of(path).rename(former.path_of(Path(aside)))
    log.error("The database was %s, and a new one is begun", was)
    _put_in_place(path)


def _checked(path: Path, machine: str) -> sqlite3.Connection | None:
    """A connection to the database, or None if that is damaged."""
    if _mark(path).exists():
        return None
    try:
        with ExitStack() as unless_sound:
            db = unless_sound.enter_context(closing(_connect(path)))
            damage.check(db, machine)
            unless_sound.pop_all()
    except (sqlite3.Error, UnicodeError) as error:
        if not damage.is_damage(error):
            raise
        log.error("Cannot read the database: %s", error)
        return None
    return db


def _connect(path: Path) -> sqlite3.Connection:
    try:
        return database.connect(path)
    except sqlite3.OperationalError:
        # A full disk has no room for the -shm file. This way needs none, and keeps other processes out.
        return database.connect(path, vfs="unix-excl")


@contextmanager
def _successor(path: Path) -> Iterator[sqlite3.Connection]:
    """A new database under another name, so that an empty file is never of Roost's own making."""
    _remove(new := _new(path))
    try:
        with closing(database.connect(new)) as db:
            yield db
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # closing would do it, but tells of no failure
    except BaseException:
        _remove(new)
        raise


def _put_in_place(path: Path) -> None:
    _remove(path)
    _new(path).rename(path)
    _mark(path).unlink(missing_ok=True)


def _remove(path: Path) -> None:
    for suffix in _PARTS:
        Path(f"{path}{suffix}").unlink(missing_ok=True)


def _account(was: str, has_backup: bool, rescue: Rescue) -> str:
    said = [f"The database was {was}. Roost has rebuilt it, with your devices, machines and drafts."]
    if not has_backup:
        said = [f"The database was {was}. Roost has rebuilt it. Add your devices and machines again."]
    if rescue.cut_chats or was != "damaged":
        said.append("Some chats may lack parts.")
    if count := rescue.doubted_messages:
        said.append(f"Waiting messages that you must retry or drop: {count}.")
    return " ".join(said)


def _new(path: Path) -> Path:
    return path.with_name(f"{path.name}.new")


def _mark(path: Path) -> Path:
    return path.with_name(f"{path.name}.is-damaged")
