"""Following the log: a snapshot or the events after a cursor, then each new event."""

import asyncio
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from roost.model import events, wire
from roost.model.errors import Unavailable
from roost.model.tails import Tails
from roost.store.log import Log

_BACKLOG_BYTES = 8 * 1024 * 1024


class Feed:
    """Passes the log's events to followers. It keeps the current live ones for those who come later."""

    def __init__(self, log: Log) -> None:
        self.log = log
        self.followers: set[Follower] = set()
        self._tails = Tails()
        self._inbox = events.InboxChanged()
        self._epoch = log.tables.identity.epoch
        self._jobs: dict[str, events.Progress] = {}
        log.listeners.append(self._publish)

    @contextmanager
    def follow(self, cursor: str | None) -> Iterator["Follower"]:
        follower = Follower(self, cursor)
        self.followers.add(follower)
        try:
            yield follower
        finally:
            self.followers.discard(follower)

    def opening(self, cursor: str | None) -> list[bytes]:
        self.log.flush()  # a snapshot must not be ahead of its number
        identity = self.log.tables.identity
        store, _, seq = (cursor or "").rpartition(":")
        known = store == f"{identity.machine}:{identity.epoch}" and seq.isdecimal() and len(seq) < 19
        frames = self.log.events.since(int(seq), _BACKLOG_BYTES) if known else None
        if frames is None:
            frames = [wire.encode(self.log.tables.snapshot(self.log.seq))]
        live: list[events.LiveEvent] = [*self._tails.whole(), self._inbox, *self._jobs.values()]
        if self.log.storage != events.StorageChanged():
            live.append(self.log.storage)
        return [*frames, *map(wire.encode, live), self.caught_up()]

    def tails(self) -> list[events.Tail]:
        return self._tails.whole()

    def caught_up(self) -> bytes:
        return wire.encode(events.CaughtUp(self.log.seq, time.time()))

    def _publish(self, event: events.Event, frame: bytes) -> None:
        self._tails.apply(event)
        if isinstance(event, events.InboxChanged):
            self._inbox = event
        elif isinstance(event, events.Progress):
            self._jobs[event.job] = event
            if event.done >= event.total:
                del self._jobs[event.job]
        if self._epoch != self.log.tables.identity.epoch:
            self._epoch = self.log.tables.identity.epoch
            for follower in self.followers:
                follower.start_over()
        for follower in self.followers:
            if not isinstance(event, events.Tail) or follower.takes_tails_of(event.session):
                follower.push(frame)


class Follower:
    """One reader of the feed. One that falls behind gets a new snapshot, and so slows nobody."""

    def __init__(self, feed: Feed, cursor: str | None) -> None:
        self.viewing: frozenset[str] = frozenset()
        """The sessions that a person is looking at through this follower."""
        self.viewing_said_at = 0.0
        """When it last said so, on the monotonic clock."""
        self._feed = feed
        self._streamed: frozenset[str] | None = None
        self._frames = deque(feed.opening(cursor))
        self._backlog = 0
        self._synced = 0  # so many of the first frames tell of nothing that waits for the disk
        self._fell_behind = False
        self._ready = asyncio.Event()

    def push(self, frame: bytes) -> None:
        if self._backlog > _BACKLOG_BYTES:
            self.start_over()
        elif not self._fell_behind:
            self._frames.append(frame)
            self._backlog += len(frame)
        self._ready.set()

    def start_over(self) -> None:
        """Drop the waiting frames, so that the next one is a snapshot."""
        self._frames.clear()
        self._synced, self._fell_behind = 0, True
        self._ready.set()

    def view(self, sessions: frozenset[str]) -> None:
        self.viewing, self.viewing_said_at = sessions, time.monotonic()

    def takes_tails_of(self, session: str) -> bool:
        return self._streamed is None or session in self._streamed

    def stream(self, sessions: frozenset[str]) -> None:
        """From now on take only these sessions' tails. Those that it has not followed come whole."""
        for tail in self._feed.tails():
            if tail.session in sessions and not self.takes_tails_of(tail.session):
                self.push(wire.encode(tail))
        self._streamed = sessions

    def ping(self) -> None:
        self.push(self._feed.caught_up())

    async def next(self) -> bytes:
        while not self._synced:
            if count := len(self._frames):
                with suppress(Unavailable):  # the failure is told in a later frame
                    await self._feed.log.synced()
                self._synced = 0 if self._fell_behind else count
            elif self._fell_behind:
                self._frames, self._backlog, self._fell_behind = deque(self._feed.opening(None)), 0, False
            else:
                self._ready.clear()
                await self._ready.wait()
        frame = self._frames.popleft()
        self._synced, self._backlog = self._synced - 1, max(0, self._backlog - len(frame))
        return frame
