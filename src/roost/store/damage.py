"""Telling that the database is damaged: at the start, and from whatever a table raises in use."""

import inspect
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Any, NoReturn

from roost.model import wire
from roost.store.database import Damaged
from roost.store.tables import Tables

_UNREADABLE_TEXT = ("Could not decode to UTF-8", "malformed JSON")  # neither has an error code of its own


def is_damage(error: BaseException | None) -> bool:
    """SQLite has no checksums, so changed bytes inside a row show only when that is decoded."""
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    is_garbled = type(error) in (wire.DecodeError, UnicodeDecodeError, Damaged) or (
        isinstance(error, sqlite3.OperationalError) and str(error).startswith(_UNREADABLE_TEXT)
    )
    return is_garbled or code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def check(db: sqlite3.Connection, machine: str) -> None:
    """What start-up reads must be sound. Checking the items too would cost as much as they are large."""
    try:
        for table in ("records", "sessions", "messages", "sqlite_sequence"):
            query = "SELECT quick_check = 'ok' FROM pragma_quick_check(?)"
            if db.execute(query, (table,)).fetchone() != (1,):
                raise Damaged(f"its table of {table} is not sound")
        for (body,) in db.execute("SELECT CAST(body AS BLOB) FROM records"):
            wire.decode(body or b"", object)
        Tables(db, machine).snapshot(0)
    except wire.DecodeError as error:
        raise Damaged(error) from error


class FileWatch:
    """SQLite goes on writing to a file that was deleted or emptied under it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._inode = path.stat().st_ino

    def check(self) -> None:
        with suppress(FileNotFoundError):
            if (found := self._path.stat()).st_size and found.st_ino == self._inode:
                return
        raise Damaged("its file was deleted, emptied or replaced")


def watch(table: object, on_damage: Callable[[Exception], NoReturn]) -> None:
    """Pass the damage that any public method of `table` meets to `on_damage`, whoever its caller is."""

    def watched(method: Callable[..., Any]) -> Callable[..., Any]:
        def call(*args: object, **options: object) -> Any:
            try:
                return method(*args, **options)
            except Exception as error:
                if is_damage(error):
                    on_damage(error)
                raise

        def generate(*args: object, **options: object) -> Iterator[Any]:
            found, end = method(*args, **options), object()
            step = watched(next)
            while (each := step(found, end)) is not end:
                yield each

        return wraps(method)(generate if inspect.isgeneratorfunction(method) else call)

    for name, method in inspect.getmembers(table, inspect.ismethod):
        if not name.startswith("_"):
            setattr(table, name, watched(method))
