"""This machine's own sessions as batches, for a follower at any cursor."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from roost.machines.protocol import Batch, Census, Cursor, Live, Origin, Page, Pulse, Update
from roost.model import events, limits, wire
from roost.model.errors import Unavailable
from roost.model.item import Item, preview
from roost.model.machine import Machine
from roost.store.event_table import KEPT_EVENTS
from roost.store.feed import Feed

_BATCH_BYTES = 256 * 1024
_PAGE_ITEMS = 100
_PAGES = 50
_ITEM_BYTES = 24 * 1024 * 1024
_TAIL_PIECES = 1000
_GATHER_SECONDS = 0.02


class Source:
    """This machine's side of replication: it follows the log, and has an `Export` for each follower."""

    def __init__(self, feed: Feed) -> None:
        self.feed = feed
        self.log = feed.log
        self.machine = self.log.tables.identity.machine
        self.head = self.log.seq
        self._exports: set[Export] = set()
        self._is_own: dict[str, bool] = {}  # of active sessions, which spares a query for each event
        self.log.listeners.append(self._follow)

    def origin(self) -> Origin:
        tables = self.log.tables
        known = tables.records.get("machine", self.machine, Machine) or Machine(self.machine, "")
        return Origin(self.machine, known.name, known.version, known.home, tables.identity.epoch)

    def pulse(self) -> Pulse:
        return Pulse(self.origin(), self.head, self.log.seq, time.time())

    def repeat_tails(self) -> None:
        for export in self._exports:
            export.repeat_tails()

    def owns(self, session: str) -> bool:
        if (known := self._is_own.get(session)) is not None:
            return known
        return self.log.tables.sessions.machine_of(session) == self.machine

    @contextmanager
    def export(self, cursor: Cursor) -> Iterator["Export"]:
        self._exports.add(export := Export(self, cursor))
        try:
            yield export
        finally:
            self._exports.discard(export)

    def _follow(self, event: events.Event, frame: bytes) -> None:
        session = None if isinstance(event, events.MarksChanged) else events.session_of(event)
        if isinstance(event, events.SessionChanged) and not event.session.archived:
            self._is_own[event.session.id] = event.session.machine == self.machine
        elif isinstance(event, events.SessionChanged | events.SessionRemoved):
            self._is_own.pop(session or "", None)
        if session and (isinstance(event, events.SessionRemoved) or self.owns(session)):
            if isinstance(event, events.Logged):
                self.head = max(self.head, event.seq)
            for export in self._exports:
                export.note(event)
        elif self.log.seq - self.head > KEPT_EVENTS // 4:  # or the others' events would expire every cursor
            self.head = self.log.seq
            for export in self._exports:
                export.wake()


class Export:
    """One follower's updates. It reads the log as fast as they are taken, so only tails are queued."""

    def __init__(self, source: Source, cursor: Cursor) -> None:
        self._source = source
        self._log = source.log
        self._cursor = cursor
        self._begun = False
        self._introduced: set[str] = set()
        self._woken = asyncio.Event()
        self._oldest = time.time()
        self._pieces: list[events.Tail] | None = None  # None: all tails are to be sent whole
        self._dropped: list[tuple[str, str]] = []
        self._sent: set[tuple[str, str]] = set()

    def wake(self) -> None:
        if not self._woken.is_set():
            self._oldest = time.time()
            self._woken.set()

    def repeat_tails(self) -> None:
        self._pieces = None
        self.wake()

    def note(self, event: events.Event) -> None:
        match event:
            case events.Tail() if self._pieces is not None:
                key = (event.session, event.id)
                self._pieces.append(event if key in self._sent else replace(event, append=False))
                self._sent.add(key)
            case events.TailDropped():
                self._end_tails(event.session, event.id)
                self._dropped.append((event.session, event.id))
            case events.ItemChanged():
                self._end_tails(event.session, event.item.id, event.replaces or "")
        if len(self._pieces or ()) + len(self._dropped) > _TAIL_PIECES:
            self._pieces, self._dropped = None, []
        self.wake()

    async def next(self) -> Update:
        """Wait for the next update. The caller advances the cursor by its batch, once that is delivered."""
        while not (self._is_behind() or self._pieces != [] or self._dropped):
            self._woken.clear()
            await self._woken.wait()
            await asyncio.sleep(_GATHER_SECONDS)
        batch = self._batch() if self._is_behind() else None
        upto = batch.upto if batch else self._cursor.seq
        self._begun = True
        update = Update(batch, self._live(upto) if upto >= self._source.head else None)
        if upto >= self._source.head:
            self._woken.clear()
        with suppress(Unavailable):  # on this word the other machine drops its own copy of a message
            await self._log.synced()
        return update

    def _is_behind(self) -> bool:
        cursor = self._cursor
        return (
            not self._begun or cursor.seq < self._source.head or bool(cursor.owed) or cursor.hole is not None
        )

    def _batch(self) -> Batch:
        cursor, log = self._cursor, self._log
        batch = Batch(self._source.origin(), cursor.seq, log.seq, self._oldest)
        if cursor.epoch != batch.origin.epoch or cursor.hole is not None or not log.events.keeps(cursor.seq):
            batch.census, batch.complete = self._census(), False
            return batch
        size = 0
        for seq, frame in log.events.of_own_sessions(cursor.seq):
            size += self._add(batch, wire.decode(frame, dict[str, Any])) + len(frame)
            if size > _BATCH_BYTES:
                batch.upto, batch.complete = seq, False
                return batch
        for session in [] if batch.rewritten else islice(cursor.owed, _PAGES):
            batch.pages.append(page := self._page(session, cursor.owed[session]))
            if (size := size + len(wire.encode(page))) > _BATCH_BYTES:
                break
        batch.complete = not batch.rewritten and sum(page.last for page in batch.pages) == len(cursor.owed)
        return batch

    def _add(self, batch: Batch, event: dict[str, Any]) -> int:
        """Add a logged event to a batch, and give the bytes that it has gained over the logged one."""
        if event["type"] != "marks":
            batch.events.append(event)
        if event["type"] == "item" and event["session"] not in self._introduced:
            self._introduced.add(event["session"])
            batch.introduced += filter(None, [self._log.tables.sessions.get(event["session"])])
        if event["type"] == "transcript":
            batch.rewritten += filter(None, (event["session"], event["moved_to"]))
        if event["type"] == "item" and event["item"]["truncated"]:
            if whole := self._log.tables.items.get(event["session"], event["item"]["id"]):
                event["item"] = _portable(whole)
            return len(wire.encode(event))
        return 0

    def _census(self) -> Census:
        tables = self._log.tables
        sessions = tables.sessions.active(self._source.machine)
        messages = [message for session in sessions for message in tables.messages.waiting(session.id)]
        return Census(sessions, messages, self._log.events.revisions())

    def _page(self, session: str, after: int) -> Page:
        if not self._source.owns(session):
            return Page(session, after, [], last=True)
        tables = self._log.tables
        found = tables.items.after(session, after, _PAGE_ITEMS, whole=True)
        record = None if after else tables.sessions.get(session)
        return Page(session, after, list(map(_portable, found.items)), not found.more_after, record)

    def _live(self, upto: int) -> Live | None:
        pieces, dropped, self._pieces, self._dropped = self._pieces, self._dropped, [], []
        if pieces is not None:
            return Live(self._source.origin(), upto, pieces, dropped, False) if pieces or dropped else None
        tails = [tail for tail in self._source.feed.tails() if self._source.owns(tail.session)]
        self._sent = {(tail.session, tail.id) for tail in tails}
        return Live(self._source.origin(), upto, tails, [], True)

    def _end_tails(self, session: str, *ids: str) -> None:
        self._sent -= {(session, item) for item in ids}
        if self._pieces:
            self._pieces = [
                piece for piece in self._pieces if piece.session != session or piece.id not in ids
            ]


def _portable(item: Item) -> Item:
    is_small = not item.tool and len(item.text) <= limits.ITEM_CHARS
    return item if is_small or len(wire.encode(item)) <= _ITEM_BYTES else preview(item)
