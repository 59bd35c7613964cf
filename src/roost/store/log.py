"""The event log: changes gather for one turn of the loop, are committed together, and then published."""

import asyncio
import logging
import secrets
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NoReturn

from roost.model import events
from roost.model.errors import Unavailable
from roost.model.health import Recovery
from roost.store import damage, recovery
from roost.store.backup import Backup
from roost.store.event_table import EventTable
from roost.store.pacing import Pacer
from roost.store.tables import Identity, Tables
from roost.store.transaction import Change as Change
from roost.store.transaction import News, Transaction
from roost.store.transaction import Write as Write
from roost.system.files import has_room

logger = logging.getLogger(__name__)

Listener = Callable[[events.Event, bytes], None]

_RETRY_SECONDS = 1.0
_SPARE_BYTES = 2**20
_UNSAVED_BYTES = 128 * 2**20
_FULL = "Roost cannot write to its database ({}). Free some disk space and try again."
_DAMAGED = "Roost's database is damaged. Roost recovers by itself if there is disk space: try again soon."


class Log:
    def __init__(self, path: Path, machine: str) -> None:
        self.path = path
        self._db = recovery.connect_sound(path, machine)
        self.tables = Tables(self._db, machine)
        self.events = EventTable(self._db, self.tables)
        self.listeners: list[Listener] = []
        self.failure: str | None = None
        """Why changes cannot be put on disk."""
        self.is_lossy = False
        """Some changes are dropped, not just unsaved. Holders and other machines still have them."""
        self.must_reopen = asyncio.Event()
        """Set once a lossy log can be closed and opened anew, which is what mends it."""
        self._transaction = Transaction(self._db, self.tables, self.events)
        self._backup = Backup(path, self._db, self.tables)
        self._file = damage.FileWatch(path)
        self._recovery = self.tables.records.get(*recovery.RECOVERY, Recovery)
        for table in (self.tables, *vars(self.tables).values(), self.events):
            damage.watch(table, self._refuse)
        self._pacer = Pacer(self.flush)
        self.held, self.unhurried = self._pacer.held, self._pacer.unhurried
        self._news: News = []
        self._before: dict[Callable[[], object], None] = {}
        self._after: dict[Callable[[], object], None] = {}
        self._retry: asyncio.TimerHandle | None = None
        self._halted = self._is_damaged = False
        self._unsaved_mark = path.with_name(f"{path.name}.unsaved")
        self._is_marked = False
        if self._unsaved_mark.exists():
            self._begin_epoch()  # followers have left the stored one behind

    @property
    def seq(self) -> int:
        """The last event that followers were told of."""
        return self.events.published

    @property
    def storage(self) -> events.StorageChanged:
        return events.StorageChanged(self.failure, self.is_lossy, self._recovery)

    def dismiss_recovery(self) -> None:
        self._recovery = None
        self.append(partial(self.tables.records.remove, *recovery.RECOVERY), self.storage)

    def append(self, *changes: Change) -> None:
        """Reads see these at once. The values inside must not be changed afterwards."""
        if self.is_lossy:
            changes = tuple(self._still_taken(changes))
        with self._or_halt():
            self._news += self._transaction.add(changes)
        self._pacer.request()

    def before_commit(self, callback: Callable[[], None]) -> None:
        """Called once before the next commit, to append what must be atomic with it."""
        self._before[callback] = None
        self._pacer.request()

    def after_commit(self, callback: Callable[[], object]) -> None:
        """Called once, when all that has been appended is on disk. Equal callbacks count as one."""
        self._after[callback] = None
        self._pacer.request()

    def commit(self, *changes: Change, durable: bool = False) -> None:
        """For a promise: all is on disk when this returns. Else it raises, and `changes` are forgotten.

        `durable` changes also survive a power cut.
        """
        self._flush(retry=True)
        while self._db.in_transaction and not self.failure:  # a listener has appended more
            self.flush()
        failure = self.failure
        if changes and failure is None:
            with self._or_halt():
                try:
                    self._news += self._transaction.commit_alone(changes, durable=durable)
                except sqlite3.OperationalError as error:
                    self._keep_in_memory(error)
            failure = self.failure
            self._back_up()
            self._publish()
        if failure:
            raise Unavailable(failure)

    def flush(self) -> None:
        """End this unit of work before its turn does. The server and the feed call it; no one else need."""
        self._flush(retry=False)

    def close(self) -> None:
        self._flush(retry=True)
        self._pacer.stop()
        if self._retry:
            self._retry.cancel()
        self._halted = self.is_lossy = True
        self.failure = self.failure or "Roost is stopping. Try again soon."
        if self._is_damaged:
            self._is_damaged = False
            try:
                recovery.replace(self.path, self.tables.identity.machine, self._db, in_use=True)
            except (sqlite3.Error, OSError) as error:
                logger.error("Cannot replace the damaged database yet: %s", error)
        self._db.close()

    def _flush(self, *, retry: bool) -> None:
        while self._before:
            _call_first(self._before)
        with self._or_halt():
            if not self.failure or (retry and not self.is_lossy and self._has_room()):
                self._save()
            elif not self.is_lossy:
                self._limit_memory()
        self._back_up()
        self._publish()

    def _back_up(self) -> None:
        if not self.failure:
            with self._or_halt():
                self._backup.update()

    def _save(self) -> None:
        self._file.check()
        try:
            self._transaction.commit()
        except sqlite3.OperationalError as error:
            self._keep_in_memory(error)
            return
        if self.failure:
            logger.info("The database can be written again")
            self._fail(None)
        if self._is_marked:
            self._is_marked = False
            with suppress(OSError):
                self._unsaved_mark.unlink()

    def _keep_in_memory(self, error: sqlite3.OperationalError) -> None:
        if not self._transaction.redo():
            raise error
        if not self.failure:
            logger.error("Cannot write to the database: %s", error)
            self._begin_epoch()
            self._fail(_FULL.format(error))

    def _begin_epoch(self) -> None:
        """A crash would give the numbers of unsaved events to others, so they get an epoch of their own."""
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

    def _still_taken(self, changes: tuple[Change, ...]) -> Iterator[Change]:
        """Only chats grow without bound, so a full log goes on with all else."""
        for change in changes:
            if isinstance(change, events.ItemChanged):
                for tail in filter(None, (change.item.id, change.replaces)):
                    yield events.TailDropped(change.session, tail)
            elif not (self._halted and (callable(change) or isinstance(change, events.Logged))):
                yield change

    @contextmanager
    def _or_halt(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, Unavailable) as error:
            self.halt(error)

    def halt(self, error: Exception) -> None:
        """Take no more changes: the database is damaged, or has lost those since the last commit."""
        if self._halted:
            return
        logger.error("The database has failed, and is to be opened anew: %s", error)
        self._halted = self.is_lossy = True
        self._news = [(event, frame) for event, frame in self._news if not isinstance(event, events.Logged)]
        self._transaction.roll_back()
        self._is_damaged = damage.is_damage(error)
        if self._is_damaged:
            recovery.mark_damaged(self.path)
        self._fail(_DAMAGED if self._is_damaged else _FULL.format(error))

    def _refuse(self, error: Exception) -> NoReturn:
        self.halt(error)
        raise Unavailable(self.failure) from error

    def _fail(self, failure: str | None) -> None:
        self.failure = failure
        self._news[:0] = self._transaction.add([self.storage])
        self._pacer.request()
        if failure and not self._retry:
            self._retry = asyncio.get_running_loop().call_later(_RETRY_SECONDS, self._try_again)

    def _try_again(self) -> None:
        self._retry = None
        self._flush(retry=True)
        if self.is_lossy and has_room(self.path.parent, _SPARE_BYTES):
            self.must_reopen.set()
        elif self.failure and not self._retry:
            self._retry = asyncio.get_running_loop().call_later(_RETRY_SECONDS, self._try_again)

    def _has_room(self) -> bool:
        """Each changed page is written twice: to SQLite's own log, and from there to its place."""
        changed = self._transaction.growth() + min(self._transaction.logged_bytes, _UNSAVED_BYTES)
        return has_room(self.path.parent, 2 * changed + _SPARE_BYTES)

    def _publish(self) -> None:
        self._pacer.note_commit()
        news, self._news = self._news, []
        self.events.published = max(self.events.published, self.events.written)
        for event, frame in news:
            for listener in self.listeners:
                _guarded(listener, event, frame)
        while self._after and not (self.failure or self._db.in_transaction):
            _call_first(self._after)


def _call_first(callbacks: dict[Callable[[], object], None]) -> None:
    del callbacks[first := next(iter(callbacks))]
    _guarded(first)


def _guarded(callback: Callable[..., object], *args: object) -> None:
    try:
        callback(*args)
    except Unavailable as error:
        logger.warning("A step of a commit was cut short: %s", error)
    except Exception:
        logger.exception("A step of a commit failed")
