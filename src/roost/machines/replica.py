"""The copy of one machine's log. It lives in this machine's tables, and changes through its log."""

import asyncio
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from roost.machines import screening
from roost.machines.bookmark import Bookmark
from roost.machines.errors import LinkError, garbled
from roost.machines.far_sessions import FarSessions
from roost.machines.ongoing import FarCalls, FarTails
from roost.machines.protocol import Batch, Cursor, Live, Page
from roost.model import events
from roost.model.item import Item
from roost.model.machine import Machine
from roost.store.log import Log


class Replica:
    """Applies another machine's batches to this one's tables, and knows how far they have got."""

    def __init__(self, log: Log, sessions: FarSessions) -> None:
        self.log = log
        self.sessions = sessions
        self._tails = FarTails(log)
        self._calls = FarCalls(log, self.machine.id)
        self._bookmark = Bookmark(log, self.machine.id)
        self._advanced = asyncio.Event()
        self._was_online = True
        self._show_calls()

    @property
    def machine(self) -> Machine:
        return self.sessions.machine

    @property
    def online(self) -> bool:
        return self.machine.state == "online"

    @property
    def cursor(self) -> Cursor:
        return self._bookmark.cursor

    async def reaches(self, epoch: str, seq: int, within: float) -> bool:
        """Whether it has all the events up to `seq`, now or within so many seconds."""
        with suppress(TimeoutError):
            async with asyncio.timeout(within):
                while not self.cursor.covers(epoch, seq):
                    self._advanced.clear()
                    await self._advanced.wait()
        return self.cursor.covers(epoch, seq)

    def take(self, batch: Batch) -> None:
        """Apply a batch, passing over events that it has already. The cursor is committed with the rest."""
        if self.log.failure and self.log.is_lossy:
            raise LinkError(self.log.failure)
        lists = (batch.census.revisions if batch.census else (), self.cursor.owed, batch.rewritten)
        if max(map(len, lists)) > screening.SESSIONS or not 0 <= batch.upto < 2**62:
            raise garbled(f"more than {screening.SESSIONS} sessions")
        known = self.cursor.seq if batch.origin.epoch == self.cursor.epoch else -1
        if batch.census:
            self.sessions.take_census(batch.census)
        for session in batch.introduced:
            if not self.sessions.owns(session.id):
                self.sessions.take(session)
        for record in batch.events:
            with suppress(ValueError, AttributeError):  # not an event, or not one of this version
                if isinstance(event := events.parse(record), events.Logged) and event.seq > known:
                    self._take_event(event)
        for page in batch.pages:
            self._take_page(page)
        self._tails.drop({key for key in self._tails.open if key[0] not in self.sessions.active})
        self.log.append(self._bookmark.saving(self.cursor.advance(batch)))
        self._show_calls()
        self._advanced.set()

    def take_live(self, live: Live) -> None:
        if live.origin.epoch == self.cursor.epoch and (live.upto >= self.cursor.seq or live.whole):
            self._tails.take(live, self.sessions.active)

    def describe(self, **changes: Any) -> None:
        """Change what is known of the machine, and with that how its sessions are shown."""
        earlier, machine = self.machine, replace(self.machine, **changes)
        if machine == earlier:
            return
        if (machine.state == "online") != self.online:
            machine.since = time.time()
        self.sessions.machine = machine
        self.log.append(events.MachineChanged(machine))
        if (earlier.since, earlier.name) != (machine.since, machine.name):
            for session in list(self.sessions.active):
                self.sessions.show_again(session)
        if earlier.state == "online" and not self.online:
            self._tails.drop(self._tails.open)
        self._show_calls()

    def erase(self) -> None:
        removals = map(events.SessionRemoved, self.log.tables.sessions.ids_of(self.machine.id))
        self.log.append(*removals, self._bookmark.erasing(), events.MachineRemoved(self.machine.id))

    def _take_event(self, event: events.Event) -> None:
        owns = self.sessions.owns
        match event:
            case events.SessionChanged():
                self.sessions.take(event.session)
            case events.MessageChanged():
                self.sessions.take_message(event.message)
            case events.SessionRemoved() if owns(event.session):
                self.sessions.remove(event.session)
            case events.ItemChanged() if owns(event.session) and (
                item := self._item(event.session, event.item)
            ):
                self._tails.open -= {(event.session, item.id), (event.session, event.replaces or "")}
                self.log.append(replace(event, item=item))
            case events.TranscriptChanged(session=old, moved_to=str(to)) if to != old and owns(old):
                if owns(to):
                    self.log.append(event)
                elif self.log.tables.sessions.machine_of(to) is None:
                    self.sessions.forget_conversation(old)

    def _take_page(self, page: Page) -> None:
        if page.session:
            self.sessions.take(page.session)
        if self.sessions.owns(page.id) and 0 <= page.after < 2**62:
            items = list(filter(None, (self._item(page.id, item) for item in page.items)))
            self.log.append(
                partial(self.log.tables.items.mirror, page.id, page.after, items, to_end=page.last)
            )
            if page.last:
                self.log.append(events.TranscriptChanged(page.id))

    def _item(self, session: str, given: Item) -> Item | None:
        item = screening.item(given)
        in_sight = self.online or session not in self.sessions.active
        return item and self._calls.shown(session, item, in_sight=in_sight)

    def _show_calls(self) -> None:
        if self.online:
            self._calls.regain_sight(but=self.cursor.owed)  # whose pages may yet bring a result
        elif self._was_online:
            self._calls.lose_sight(self.sessions.active)
        self._was_online = self.online
