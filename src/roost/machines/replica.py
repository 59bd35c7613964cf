"""The copy of one machine's sessions. It lives in this machine's tables, and changes through its log."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from functools import partial

from roost.machines import screening
from roost.machines.bookmark import Bookmark
from roost.machines.link import LinkError
from roost.machines.protocol import Batch, Census, Live, Page, Place
from roost.machines.shown import shown
from roost.machines.trunk import garbled
from roost.model import events, limits, transitions
from roost.model.machine import Machine
from roost.model.message import FINISHED, Message
from roost.model.session import Session
from roost.store.log import Log

_REPORTED = "reported"
_DELETED = "deleted"


class Replica:
    def __init__(self, log: Log, machine: Machine) -> None:
        self.machine = machine
        self.log = log
        self._tables = log.tables
        self._bookmark = Bookmark(log, machine.id)
        self._advanced = asyncio.Event()
        self._tails: set[tuple[str, str]] = set()
        self._active = {session.id for session in self._sessions("archived = 0")}
        self._count = len(self._tables.sessions.ids_of(machine.id))
        self._held = {
            session: {
                message.id: message for message in self._tables.messages.waiting(session) if message.held
            }
            for session in self._active
        }

    @property
    def place(self) -> Place:
        return self._bookmark.place

    def has_reached(self, epoch: str, seq: int) -> bool:
        return self.place.epoch == epoch and self.place.seq >= seq and self.place.hole is None

    async def reaches(self, epoch: str, seq: int, within: float) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(within):
                while not self.has_reached(epoch, seq):
                    self._advanced.clear()
                    await self._advanced.wait()
        return self.has_reached(epoch, seq)

    def take(self, batch: Batch) -> None:
        """Events that it already has are passed over. The place is committed together with the rest."""
        if self.log.failure and self.log.is_lossy:
            raise LinkError(self.log.failure)
        sizes = (
            len(batch.census.revisions) if batch.census else 0,
            len(self.place.owed),
            len(batch.rewritten),
        )
        if max(sizes) > screening.SESSIONS or not 0 <= batch.upto < 2**62:
            raise garbled(f"more than {screening.SESSIONS} sessions")
        known = self.place.seq if batch.origin.epoch == self.place.epoch else -1
        if batch.census:
            self._take_census(batch.census)
        for session in batch.introduced:
            if not self._owns(session.id):
                self._take_session(session)
        for record in batch.events:
            with suppress(ValueError, AttributeError):  # not an event, or not one of this version
                if isinstance(event := events.parse(record), events.Logged) and event.seq > known:
                    self._take_event(event)
        for page in batch.pages:
            self._take_page(page)
        self.log.append(self._bookmark.saving(self.place.advance(batch)))
        self._advanced.set()

    def take_live(self, live: Live) -> None:
        if live.origin.epoch != self.place.epoch or (live.upto < self.place.seq and not live.whole):
            return
        kept = {(tail.session, tail.id) for tail in live.tails}
        self._drop_tails(self._tails - kept if live.whole else self._tails.intersection(live.dropped))
        for tail in live.tails:
            key = (tail.session, tail.id)
            is_new = not tail.append and len(self._tails) < screening.OPEN_TAILS
            if tail.session in self._active and (key in self._tails or is_new):
                self._tails.add(key)
                self.log.append(replace(tail, text=tail.text[: limits.ITEM_CHARS]))

    def describe(self, machine: Machine) -> None:
        earlier, self.machine = self.machine, machine
        self.log.append(events.MachineChanged(machine))
        if (earlier.since, earlier.name) != (machine.since, machine.name):
            for session in list(self._active):
                self._show_again(session)
        if earlier.state == "online" and machine.state != "online":
            self._drop_tails(set(self._tails))

    def held(self, session: str | None = None) -> list[Message]:
        """The messages that wait here for the machine, in order."""
        queues = self._held.values() if session is None else [self._held.get(session, {})]
        return sorted((message for queue in queues for message in queue.values()), key=lambda m: m.position)

    def hold(self, *messages: Message) -> Message:
        """On disk when this returns; if that fails, nothing has changed."""
        self.log.commit(*map(events.MessageChanged, messages), durable=True)
        for message in messages:
            self._note_message(message)
        return messages[0]

    def erase(self) -> None:
        removals = map(events.SessionRemoved, self._tables.sessions.ids_of(self.machine.id))
        self._active.clear()
        self.log.append(*removals, self._bookmark.erasing(), events.MachineRemoved(self.machine.id))

    def _take_census(self, census: Census) -> None:
        for session_id in set(self._tables.sessions.ids_of(self.machine.id)) - census.revisions.keys():
            self._remove(session_id)
        # One that has gone to history meanwhile is told with its transcript; until then it is just ended.
        for session_id in self._active - {session.id for session in census.sessions}:
            if (session := self._reported(session_id)) and session.state_source != _DELETED:
                self._show(replace(session, state="ended", approvals=[], archived=True))
        for session in census.sessions:
            self._take_session(session)
        waiting = {(message.session, message.id) for message in census.messages}
        for session_id in self._active:
            for message in self._tables.messages.waiting(session_id):
                if not message.held and (session_id, message.id) not in waiting:
                    self.log.append(events.MessageChanged(replace(message, status="delivered")))
        for message in census.messages:
            self._take_event(events.MessageChanged(message))

    def _take_event(self, event: events.Event) -> None:
        if isinstance(event, events.SessionChanged):
            self._take_session(event.session)
        elif self._owns(events.session_of(event)):
            match event:
                case events.SessionRemoved():
                    self._remove(event.session)
                case events.ItemChanged() if item := screening.item(event.item):
                    self._tails -= {(event.session, item.id), (event.session, event.replaces or "")}
                    self.log.append(replace(event, item=item))
                case events.TranscriptChanged(moved_to=str(to)) if to != event.session and self._owns(to):
                    self.log.append(event)
                case events.MessageChanged() if message := screening.message(event.message):
                    self.log.append(events.MessageChanged(message))
                    self._note_message(message)

    def _take_session(self, session: Session) -> None:
        if session.machine != self.machine.id or not screening.is_id(session.id):
            return
        is_new = not self._owns(session.id)
        if is_new and (self._count >= screening.SESSIONS or self._tables.sessions.machine_of(session.id)):
            return
        if session.archived or session.id in self._active or len(self._active) < screening.ACTIVE_SESSIONS:
            self._count += is_new
            self._show(screening.session(session))

    def _take_page(self, page: Page) -> None:
        if page.session:
            self._take_session(page.session)
        if self._owns(page.id) and 0 <= page.after < 2**62:
            items = list(filter(None, map(screening.item, page.items)))
            self.log.append(partial(self._tables.items.mirror, page.id, page.after, items, to_end=page.last))
            if page.last:
                self.log.append(events.TranscriptChanged(page.id))

    def _remove(self, session_id: str) -> None:
        """Messages that still wait for it are not thrown away with it: the user drops them."""
        if (held := self.held(session_id)) and (reported := self._reported(session_id)):
            for message in held:
                failed = replace(message, status="failed", problem="The session was deleted on its machine.")
                self.log.append(events.MessageChanged(failed))
                self._held[session_id][message.id] = failed
            transitions.end(ended := replace(reported, capabilities=[]), "exited", None, reported.active_at)
            self._show(replace(ended, state_source=_DELETED))
            return
        self.log.append(events.SessionRemoved(session_id))
        self._count -= 1
        self._active.discard(session_id)
        self._held.pop(session_id, None)
        self._tails = {key for key in self._tails if key[0] != session_id}

    def _note_message(self, message: Message) -> None:
        if message.held and message.status not in FINISHED:
            self._held.setdefault(message.session, {})[message.id] = message
        elif not self._held.get(message.session, {}).pop(message.id, None):
            return
        self._show_again(message.session)

    def _show_again(self, session_id: str) -> None:
        if reported := self._reported(session_id):
            if reported.state_source == _DELETED and not self.held(session_id):
                self._remove(session_id)
            else:
                self._show(reported)

    def _show(self, reported: Session) -> None:
        session, records = shown(reported, self.machine, self.held(reported.id)), self._tables.records
        if session != self._tables.sessions.get(reported.id):
            self.log.append(events.SessionChanged(session))
        if session is reported:
            self.log.append(partial(records.remove, _REPORTED, reported.id))
        else:
            self.log.append(partial(records.put, _REPORTED, reported.id, reported))
        (self._active.discard if session.archived else self._active.add)(reported.id)

    def _reported(self, session_id: str) -> Session | None:
        return self._tables.records.get(_REPORTED, session_id, Session) or self._tables.sessions.get(
            session_id
        )

    def _owns(self, session_id: str | None) -> bool:
        if session_id in self._active:
            return True
        return session_id is not None and self._tables.sessions.machine_of(session_id) == self.machine.id

    def _sessions(self, clause: str) -> list[Session]:
        return self._tables.sessions.where(f"machine = ? AND {clause}", self.machine.id)

    def _drop_tails(self, keys: set[tuple[str, str]]) -> None:
        self._tails -= keys
        for key in keys:
            self.log.append(events.TailDropped(*key))
