"""The event log: changes gather for one turn of the loop, are committed together, and then published."""

import asyncio
import logging
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from roost.model import events, wire
from roost.model.errors import Unavailable
from roost.model.item import Item
from roost.store import damage
from roost.store.tables import Tables

logger = logging.getLogger(__name__)

Write = Callable[[], None]
"""A change to the tables that followers need not hear of."""
Change = events.LoggedEvent | events.LiveEvent | Write
Listener = Callable[[events.Event, bytes], None]

KEPT_EVENTS = 20_000
_TRIM_EVERY = 1000
_RETRY_SECONDS = 1.0
_UNHURRIED_SECONDS = 0.025
_NOTE_REVISIONS = """INSERT OR REPLACE INTO records
    SELECT 'revision', session, CAST(max(seq) AS BLOB)
    FROM events CROSS JOIN sessions ON sessions.id = session
    WHERE seq <= ? AND machine = ? GROUP BY session"""


class Log:
    def __init__(self, path: Path, machine: str) -> None:
        self.path = path
        self._db = damage.connect_sound(path, machine)
        self.tables = Tables(self._db, machine)
        row = self._db.execute("SELECT seq FROM sqlite_sequence WHERE name = 'events'").fetchone()
        self.seq: int = row[0] if row else 0
        self.listeners: list[Listener] = []
        self.failure: str | None = None
        """Why the last commit failed. Its changes wait in memory, and are tried again."""
        self._pending: list[Change] = []
        self._pending_items: dict[str, dict[str, Item]] = {}
        self._moved: set[str] = set()
        self._before: dict[Callable[[], None], None] = {}
        self._after: dict[Callable[[], object], None] = {}
        self._scheduled: asyncio.Handle | None = None
        self._held = False
        self._unhurried = False
        self._delayed: asyncio.Handle | None = None
        self._committed_at = -_UNHURRIED_SECONDS

    def append(self, *changes: Change) -> None:
        """The values inside must not be changed afterwards."""
        for change in changes:
            if isinstance(change, events.ItemChanged):
                self._pending_items.setdefault(change.session, {})[change.item.id] = change.item
            elif isinstance(change, events.TranscriptChanged) and change.moved_to:
                self._pending_items.pop(change.session, None)
                self._moved.add(change.session)
        self._pending += changes
        self._schedule()

    def before_commit(self, callback: Callable[[], None]) -> None:
        """Called once before the next commit, to append what must be atomic with it."""
        self._before[callback] = None
        self._schedule()

    def after_commit(self, callback: Callable[[], object]) -> None:
        self._after[callback] = None
        self._schedule()

    def item(self, session: str, item_id: str) -> Item | None:
        """The item as it will be after the next commit."""
        pending = self._pending_items.get(session, {}).get(item_id)
        return pending or (None if session in self._moved else self.tables.items.get(session, item_id))

    def commit(self, *changes: Change, durable: bool = False) -> None:
        """Commit now. If that fails, `changes` are forgotten; `durable` ones also survive a power cut."""
        while self._before:
            callback = next(iter(self._before))
            del self._before[callback]
            self._guarded(callback)
        try:
            published = self._write([*self._pending, *changes], durable)
        except sqlite3.Error as error:
            if self.failure is None:
                logger.error("Cannot write to the database: %s", error)
            self.failure = damage.note_failure(self.path, error)
            raise Unavailable(self.failure) from error
        self.failure, self._committed_at = None, time.monotonic()
        self._cancel_delayed()
        after, self._after = self._after, {}
        self._pending, self._pending_items, self._moved = [], {}, set()
        for event, frame in published:
            for listener in self.listeners:
                self._guarded(listener, event, frame)
        for follow_up in after:
            self._guarded(follow_up)

    def commit_if_possible(self) -> None:
        """For what has happened whether or not it can be written down; a failed commit is tried again."""
        with suppress(Unavailable):
            self.commit()

    @contextmanager
    def held(self) -> Iterator[None]:
        """Gather everything into one commit, so that states passed through while catching up are not seen."""
        self._held = True
        try:
            yield
        finally:
            self._held = False
            self._schedule()

    @contextmanager
    def unhurried(self) -> Iterator[None]:
        """What is appended inside waits a moment if a commit was just made, to share the next with more.

        A commit costs far more than a change in it, and a fleet sends hundreds of changes a second.
        Nothing may be awaited inside.
        """
        self._unhurried = True
        try:
            yield
        finally:
            self._unhurried = False

    def since(self, seq: int, most_bytes: int) -> list[bytes] | None:
        """The events after `seq`; None if some are no longer kept, or a snapshot would be smaller."""
        if not self.keeps(seq):
            return None
        frames: list[bytes] = []
        for (frame,) in self._db.execute("SELECT body FROM events WHERE seq > ? ORDER BY seq", (seq,)):
            most_bytes -= len(frame)
            if most_bytes < 0:
                return None
            frames.append(frame)
        return frames

    def keeps(self, seq: int) -> bool:
        """Whether all the events after `seq` are still here."""
        return self.seq - KEPT_EVENTS <= seq <= self.seq

    def of_own_sessions(self, seq: int) -> Iterator[tuple[int, bytes]]:
        """The events after `seq` about this machine's sessions, or about the removal of any."""
        query = """SELECT seq, events.body FROM events LEFT JOIN sessions ON sessions.id = session
            WHERE seq > ?1 AND session IS NOT NULL AND coalesce(machine, ?2) = ?2 ORDER BY seq"""
        return self._db.execute(query, (seq, self.tables.identity.machine))

    def revisions(self) -> dict[str, int]:
        """This machine's sessions, most recently active first, each with the last event about it."""
        trimmed = self.tables.records.all("revision", int)
        kept = dict(self._db.execute("SELECT session, max(seq) FROM events GROUP BY session"))
        query = "SELECT id FROM sessions WHERE machine = ? ORDER BY archived, active_at DESC"
        own = self._db.execute(query, (self.tables.identity.machine,))
        return {session: kept.get(session) or trimmed.get(session, 0) for (session,) in own}

    def close(self) -> None:
        self.commit_if_possible()
        self._held = True
        if self._scheduled:
            self._scheduled.cancel()
        self._cancel_delayed()
        self._db.close()

    def _schedule(self) -> None:
        if self._scheduled or self._held or (self._unhurried and self._delayed):
            return
        loop = asyncio.get_running_loop()
        if self._unhurried and (wait := self._committed_at + _UNHURRIED_SECONDS - time.monotonic()) > 0:
            self._delayed = loop.call_later(wait, self._end_delay)
        else:
            self._scheduled = loop.call_soon(self._commit_gathered)

    def _end_delay(self) -> None:
        self._delayed = None
        self._schedule()

    def _cancel_delayed(self) -> None:
        if self._delayed:
            self._delayed.cancel()
            self._delayed = None

    def _commit_gathered(self) -> None:
        self._scheduled = None
        if self._held:
            return
        try:
            self.commit()
        except Unavailable:
            if self._scheduled:
                self._scheduled.cancel()
            self._scheduled = asyncio.get_running_loop().call_later(_RETRY_SECONDS, self._commit_gathered)

    def _write(self, changes: list[Change], durable: bool) -> list[tuple[events.Event, bytes]]:
        if not changes:
            return []
        published: list[tuple[events.Event, bytes]] = []
        first_seq = self.seq
        if durable:
            self._db.execute("PRAGMA synchronous = FULL")
        try:
            self._db.execute("BEGIN")
            for change in changes:
                try:
                    published += self._write_one(change)
                except (TypeError, ValueError, OverflowError, RecursionError):
                    logger.exception("Dropped a change that cannot be stored")  # or it would block all others
            self.tables.index.write()
            self._db.execute("COMMIT")
        except BaseException:
            self.tables.index.roll_back()
            self._db.rollback()
            self.seq = first_seq
            raise
        finally:
            if durable:
                self._db.execute("PRAGMA synchronous = NORMAL")
        return published

    def _write_one(self, change: Change) -> list[tuple[events.Event, bytes]]:
        if callable(change):
            change()
            return []
        if not isinstance(change, events.Logged):
            return [(change, wire.encode(change))]
        event = replace(self.tables.apply(change), seq=self.seq + 1)
        frame, session = wire.encode(event), events.session_of(event)
        if isinstance(event, events.SessionRemoved):
            self._db.execute("DELETE FROM events WHERE session = ?", (session,))  # its text must really go
        self._db.execute("INSERT INTO events VALUES (?, ?, ?)", (event.seq, session, frame))
        self.seq = event.seq
        if self.seq % _TRIM_EVERY == 0:
            self._db.execute(_NOTE_REVISIONS, (self.seq - KEPT_EVENTS, self.tables.identity.machine))
            self._db.execute("DELETE FROM events WHERE seq <= ?", (self.seq - KEPT_EVENTS,))
        return [(event, frame)]

    @staticmethod
    def _guarded(callback: Callable[..., object], *args: object) -> None:
        try:
            callback(*args)
        except Exception:
            logger.exception("A step of a commit failed")
