"""Waiting for the disk in a thread, so that a slow one holds up no terminal.

A commit only writes to SQLite's write-ahead log, which takes no waiting and survives a crash of Roost.
The `Syncer` makes it survive a power cut, and the `Checkpointer` keeps that log short.
"""

import asyncio
import fcntl
import os
import sqlite3
import sys
import weakref
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from typing import Protocol

from roost.system.tasks import spawn

_USUAL_BYTES = 16 * 2**20
_PATIENT_BYTES = 96 * 2**20
_MOST_BYTES = 128 * 2**20
_LOOK_SECONDS = 0.25


class Syncer:
    """Syncs the write-ahead log when someone waits for that. Those who wait together share one sync.

    A failure is final: Linux tells of it once, and the next sync succeeds without the data.
    """

    def __init__(self, database: Path) -> None:
        # Kept open, it also hears of a failure that SQLite met first. Closing it drops no lock: it has none.
        self._wal = os.open(_wal_of(database), os.O_RDONLY)
        self._close_wal = weakref.finalize(self, os.close, self._wal)
        self._thread = ThreadPoolExecutor(1)
        self._turn = asyncio.Lock()
        self._asked = self._done = 0
        self._failure: OSError | None = None

    def request(self) -> None:
        """Note that what is committed so far is to survive a power cut."""
        self._asked += 1

    async def wait(self) -> None:
        """Wait until all earlier requests are met. Raises OSError if the disk has failed."""
        if self._done >= (wanted := self._asked):
            return
        async with self._turn:
            if self._done < wanted and not self._failure:
                await asyncio.get_running_loop().run_in_executor(self._thread, self._sync, self._asked)
        if self._done < wanted and self._failure:
            raise self._failure.with_traceback(None)

    def close(self) -> None:
        self._thread.shutdown()
        self._sync(self._asked)
        self._close_wal()

    def _sync(self, covered: int) -> None:
        """Meet so many requests. It keeps the outcome itself, since whoever waits may be cancelled."""
        if self._done < covered and not self._failure:
            try:
                sync_file(self._wal)
                self._done = covered
            except OSError as error:
                self._failure = error


def sync_file(descriptor: int) -> None:
    if sys.platform == "darwin":  # where a plain fsync leaves the data in the drive's cache
        with suppress(OSError):  # not every file system has it
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def _wal_of(database: Path) -> str:
    """The path of the write-ahead log. SQLite puts it beside the real file, not beside a link to that."""
    return f"{database.resolve()}-wal"


class Moments(Protocol):
    """Tells when the writing connection is free, and when waiting for the disk would be felt."""

    is_someone_typing: Callable[[], bool]

    def after_commit(self, callback: Callable[[], object]) -> None: ...


class Checkpointer:
    """Copies the write-ahead log into the database, and begins it anew.

    A thread copies the bulk. The rest and the new beginning need the writing connection, and so up to three
    syncs on the event loop. They wait for a pause in typing, for as long as the log may grow.
    """

    def __init__(self, database: Path, db: sqlite3.Connection, moments: Moments) -> None:
        page_size = db.execute("PRAGMA page_size").fetchone()[0]
        db.execute(f"PRAGMA wal_autocheckpoint = {_MOST_BYTES // page_size}")
        db.execute(f"PRAGMA journal_size_limit = {_USUAL_BYTES}")  # so a longer file means a longer log
        self._database, self._wal = database, _wal_of(database)
        self._db = db
        self._moments = moments
        self._thread = ThreadPoolExecutor(1)
        self._task: asyncio.Task[None] | None = None

    def note_commit(self) -> None:
        if (self._task is None or self._task.done()) and self._size() > _USUAL_BYTES:
            self._task = spawn(self._checkpoint())

    def close(self) -> None:
        if self._task:
            self._task.cancel()
        self._thread.shutdown()

    async def _checkpoint(self) -> None:
        # A copy that starts with nothing to copy races with the log's new beginning, and SQLite before
        # 3.51.3 may then lose pages: https://sqlite.org/wal.html#walresetbug. So it is given a page.
        with suppress(sqlite3.Error):  # the next commit meets the cause too, or leads to another try
            await self._in_a_pause(self._write_a_page)
            await asyncio.get_running_loop().run_in_executor(self._thread, _copy, self._database)
            await self._in_a_pause(self._begin_anew)
        if self._size() > _USUAL_BYTES:  # a reader was in the way, and not every commit need try again
            await asyncio.sleep(_LOOK_SECONDS)

    async def _in_a_pause(self, step: Callable[[], None]) -> None:
        """Take a step between two transactions, while nobody types."""
        while self._moments.is_someone_typing() and self._size() < _PATIENT_BYTES:
            await asyncio.sleep(_LOOK_SECONDS)
        taken: asyncio.Future[None] = asyncio.get_running_loop().create_future()

        def take() -> None:
            if not taken.cancelled():
                try:
                    step()
                    taken.set_result(None)
                except sqlite3.Error as error:
                    taken.set_exception(error)

        self._moments.after_commit(take)
        await taken

    def _begin_anew(self) -> None:
        self._db.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
        self._write_a_page()  # the first write syncs the log's new header

    def _write_a_page(self) -> None:
        version = self._db.execute("PRAGMA user_version").fetchone()[0]
        self._db.execute(f"PRAGMA user_version = {version}")

    def _size(self) -> int:
        try:
            return os.stat(self._wal).st_size
        except OSError:
            return 0


def _copy(database: Path) -> None:
    with closing(sqlite3.connect(f"{database.absolute().as_uri()}?mode=rw", uri=True)) as db:
        db.execute("PRAGMA fullfsync = ON")
        db.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
