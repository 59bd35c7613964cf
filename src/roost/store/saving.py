"""Putting the log's changes on disk, and going on while that fails."""

import logging
import secrets
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NoReturn

from roost.model import events
from roost.model.errors import Unavailable
from roost.store import damage, recovery
from roost.store.backup import Backup
from roost.store.event_table import EventTable
from roost.store.syncing import Checkpointer, Moments
from roost.store.tables import Identity, Tables
from roost.store.transaction import Change, News, Transaction
from roost.system.files import has_room

log = logging.getLogger(__name__)

_SPARE_BYTES = 2**20
_UNSAVED_BYTES = 128 * 2**20
_FULL = "Roost cannot save ({}). Free some disk space."
_DAMAGED = "Roost's database is damaged. It is rebuilt in a moment, if there is disk space."


class Saver:
    """The owner of the writing connection. It saves changes, through up to three stages of trouble.

    With a `failure`, changes stay in memory until they can be saved. Once it `is_lossy` they will never be
    saved: chats are dropped, and the rest only keeps the state true. Once halted it takes nothing.
    Holders and other machines still have all that was dropped, and tell it to the next saver.
    """

    def __init__(
        self, path: Path, machine: str, on_failure_changed: Callable[[], None], moments: Moments
    ) -> None:
        self._path = path
        self._db = recovery.connect_sound(path, machine)
        self.tables = Tables(self._db, machine)
        self.events = EventTable(self._db, self.tables)
        self.failure: str | None = None
        self.is_lossy = False
        self.news: News = []
        """What followers are still to be told."""
        self._on_failure_changed = on_failure_changed
        self._transaction = Transaction(self._db, self.tables, self.events)
        self._backup = Backup(path, self._db, self.tables)
        self._checkpointer = Checkpointer(path, self._db, moments)
        self._file = damage.FileWatch(path)
        self._is_halted = self._is_damaged = self._is_marked = False
        self._unsaved_mark = path.with_name(f"{path.name}.unsaved")
        for table in (self.tables, *vars(self.tables).values(), self.events):
            damage.watch(table, self._refuse)
        if self._unsaved_mark.exists():
            self._begin_epoch()  # followers have left the stored one behind

    @property
    def is_all_saved(self) -> bool:
        return not (self.failure or self._db.in_transaction)

    def add(self, changes: Sequence[Change]) -> None:
        with self._or_halt():
            news = self._transaction.add(list(self._still_taken(changes)) if self.is_lossy else changes)
            self.news += news

    def save(self, *, retry: bool) -> None:
        """Commit what was added. After a failure the disk is tried again only with `retry`."""
        if self.is_lossy:
            return
        with self._or_halt():
            if self.failure and not (retry and self.has_room()):
                self._limit_memory()
                return
            self._file.check()
            try:
                self._transaction.commit()
            except sqlite3.OperationalError as error:
                self._keep_in_memory(error)
            else:
                self._after_saving()

    def save_alone(self, changes: Sequence[Change]) -> bool:
        """Commit these, or else forget them, and say which. All else must be saved already."""
        is_saved = False
        with self._or_halt():
            try:
                self.news += self._transaction.commit_alone(changes)
            except sqlite3.OperationalError as error:
                self._keep_in_memory(error)
            else:
                is_saved = True
                self._after_saving()
        return is_saved

    def has_room(self) -> bool:
        """Whether the disk can take the unsaved pages twice: in SQLite's own log, and in their place."""
        transaction = self._transaction
        changed = 0 if self.is_lossy else transaction.growth() + min(transaction.logged_bytes, _UNSAVED_BYTES)
        return has_room(self._path.parent, 2 * changed + _SPARE_BYTES)

    def halt(self, error: Exception) -> None:
        """Take no more changes: the database is damaged, or has lost those since the last commit."""
        if self._is_halted:
            return
        log.error("The database has failed, and is to be opened anew: %s", error)
        self._is_halted = self.is_lossy = True
        self._is_damaged = damage.is_damage(error)
        if self._is_damaged:
            recovery.mark_damaged(self._path)
        self._transaction.roll_back()
        self.news = [each for each in self.news if getattr(each[0], "seq", 0) <= self.events.written]
        self._fail(_DAMAGED if self._is_damaged else _FULL.format(error))

    def close(self) -> None:
        self._is_halted = self.is_lossy = True
        self.failure = self.failure or "Roost is stopping. Try again soon."
        self._checkpointer.close()
        if self._is_damaged:
            self._is_damaged = False
            try:  # this connection reads more than a new one would: its cache, and a file that was deleted
                recovery.replace(self._path, self.tables.identity.machine, self._db, in_use=True)
            except (sqlite3.Error, OSError) as error:
                log.error("Cannot replace the damaged database yet: %s", error)
        self._db.close()

    def _after_saving(self) -> None:
        self._backup.update()
        self._checkpointer.note_commit()
        if self._is_marked:
            self._is_marked = False
            with suppress(OSError):
                self._unsaved_mark.unlink()
        if self.failure:
            log.info("The database can be written again")
            self._fail(None)

    def _keep_in_memory(self, error: sqlite3.OperationalError) -> None:
        if not self._transaction.redo():
            raise error
        if not self.failure:
            log.error("Cannot write to the database: %s", error)
            self._begin_epoch()
            self._fail(_FULL.format(error))

    def _begin_epoch(self) -> None:
        """Give unsaved events an epoch of their own, since a crash would give their numbers to others."""
        identity = self.tables.identity = Identity(self.tables.identity.machine, secrets.token_hex(4))
        self._transaction.add([partial(self.tables.records.put, "identity", "", identity)])
        self._is_marked = True
        with suppress(OSError):
            self._unsaved_mark.touch(mode=0o600)

    def _limit_memory(self) -> None:
        self._transaction.limit_redo()
        if self._transaction.growth() > _UNSAVED_BYTES:
            self.is_lossy = True
            self._fail(self.failure)

    def _still_taken(self, changes: Sequence[Change]) -> Iterator[Change]:
        for change in changes:
            if isinstance(change, events.ItemChanged):
                for tail in filter(None, (change.item.id, change.replaces)):
                    yield events.TailDropped(change.session, tail)
            elif not (self._is_halted and (callable(change) or isinstance(change, events.Logged))):
                yield change

    def _fail(self, failure: str | None) -> None:
        self.failure = failure
        self._on_failure_changed()

    def _refuse(self, error: Exception) -> NoReturn:
        self.halt(error)
        raise Unavailable(self.failure) from error

    @contextmanager
    def _or_halt(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, Unavailable) as error:
            self.halt(error)
