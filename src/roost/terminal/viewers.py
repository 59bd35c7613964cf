"""The people who look at a terminal and type into it."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass

from roost.model.errors import Invalid
from roost.terminal import holder
from roost.terminal.link import Link
from roost.terminal.queries import is_passive, without_answers
from roost.terminal.screen import Screen
from roost.terminal.spec import check_size

QUEUE_LIMIT = 1 << 20
PATIENCE_SECONDS = 1.0  # how long the stream waits for a full queue to be half read
TYPING_LIMIT = 1 << 20
_BATCH = 128 * 1024
_ITEM_COST = 64


@dataclass(frozen=True)
class Resized:
    """A notice that the terminal has this size from here on."""

    cols: int
    rows: int


@dataclass(frozen=True)
class Reset:
    """A notice to forget everything shown so far. A snapshot follows."""


class Viewer:
    """One person's view of a terminal: the output that waits for them, and the way in for their keys."""

    def __init__(self, audience: "Audience", *, from_start: bool = False) -> None:
        self._audience = audience
        self._queue: deque[bytes | Resized | Reset | asyncio.Future[bytes]] = deque()
        self._queued = 0
        self._needs_snapshot = not from_start
        self._keeps_up = True
        self._closed = False
        self._waiter: asyncio.Future[None] | None = None
        self.wish: tuple[int, int] | None = None

    async def next(self) -> bytes | Resized | Reset | None:
        """Resized, Reset and a snapshot, then live output; None at the end. Safe to cancel."""
        audience = self._audience
        while not self._closed:
            if self._needs_snapshot and audience.showing:
                self._needs_snapshot = False
                self._queue += [Resized(*audience.screen.size), Reset(), audience.take_snapshot()]
            if not self._queue:
                if audience.ended:
                    break
                self._keeps_up = True
                self._waiter = audience.loop.create_future()
                await self._waiter
            elif isinstance(head := self._queue[0], asyncio.Future):
                if head.done():
                    self._queue.popleft()
                    return head.result()
                await asyncio.wait([head])
            else:
                self._queue.popleft()
                return self._with_following(head) if isinstance(head, bytes) else head
        return None

    def _with_following(self, first: bytes) -> bytes:
        parts, size = [first], len(first)
        while size < _BATCH and self._queue and isinstance(part := self._queue[0], bytes):
            self._queue.popleft()
            parts.append(part)
            size += len(part)
        self._queued -= size + _ITEM_COST * len(parts)
        if self._queued <= QUEUE_LIMIT // 2:
            self._audience.stop_waiting_for(self)
        return b"".join(parts)

    def type(self, data: bytes) -> None:
        if len(data) > TYPING_LIMIT:
            raise Invalid(f"A terminal takes at most {TYPING_LIMIT >> 20} MiB at once. Paste less.")
        if self._closed or not (data := without_answers(data)):
            return
        audience = self._audience
        if not is_passive(data):
            audience.last_typed_at = audience.loop.time()
            audience.put_first(self)
        audience.type(data)

    def set_size(self, cols: int, rows: int) -> None:
        """The size that would fit this viewer. It applies while they are the last to have typed."""
        check_size(cols, rows)
        self.wish = (cols, rows)
        self._audience.fit()

    def claim_size(self) -> None:
        if not self._closed:
            self._audience.put_first(self)

    def close(self) -> None:
        self._closed = True
        self.start_over()
        self._audience.remove(self)

    def put(self, item: bytes | Resized) -> None:
        if self._needs_snapshot:
            return
        if isinstance(item, bytes):
            self._queued += len(item) + _ITEM_COST
        elif self._queue and isinstance(self._queue[-1], Resized) and len(self._queue) > 3:
            self._queue.pop()
        self._queue.append(item)
        if self._queued <= QUEUE_LIMIT:
            self.wake()
        elif self._keeps_up:
            self._audience.wait_for(self)
        else:
            self.start_over()

    def start_over(self) -> None:
        """Drop the queue for a new snapshot. Nobody waits for this viewer until it has caught up."""
        self._queue.clear()
        self._queued, self._needs_snapshot, self._keeps_up = 0, True, False
        self._audience.stop_waiting_for(self)
        self.wake()

    def wake(self) -> None:
        if self._waiter and not self._waiter.done():
            self._waiter.set_result(None)


class Audience:
    """All viewers of one runtime: what they are sent, whose size counts, and when their keys pass."""

    def __init__(self, link: Link, screen: Screen, on_snapshot: Callable[[], None]) -> None:
        self._link = link
        self._on_snapshot = on_snapshot
        self.loop = asyncio.get_running_loop()
        self._viewers: list[Viewer] = []
        self._typists: list[Viewer] = []  # the latest last
        self._awaited: dict[Viewer, asyncio.TimerHandle] = {}
        self._size = screen.size  # as last asked of the holder
        self._input_lock = asyncio.Lock()
        self._held: bytearray | None = None
        self.screen = screen
        self.showing = self.ended = False
        self.last_typed_at = float("-inf")
        self.on_keys: list[Callable[[bytes], None]] = []

    @property
    def is_present(self) -> bool:
        return bool(self._viewers)

    def add(self, *, from_start: bool = False) -> Viewer:
        self._viewers.append(viewer := Viewer(self, from_start=from_start))
        return viewer

    def remove(self, viewer: Viewer) -> None:
        for group in (self._viewers, self._typists):
            if viewer in group:
                group.remove(viewer)
        self.fit()

    # Output

    def show(self) -> None:
        """Let viewers take snapshots, now that the screen is up to date."""
        self.showing, self._size = True, self.screen.size
        self.fit()
        for viewer in self._viewers:
            viewer.wake()

    def end(self) -> None:
        self.ended = True
        self.show()

    def take_snapshot(self) -> asyncio.Future[bytes]:
        self._on_snapshot()
        return self.screen.snapshot_in_background()

    def put(self, item: bytes | Resized) -> None:
        for viewer in self._viewers:
            viewer.put(item)

    def start_over(self) -> None:
        for viewer in self._viewers:
            viewer.start_over()

    def wait_for(self, viewer: Viewer) -> None:
        if viewer not in self._awaited:
            self._awaited[viewer] = self.loop.call_later(PATIENCE_SECONDS, viewer.start_over)
            self._link.pause()

    def stop_waiting_for(self, viewer: Viewer) -> None:
        if timer := self._awaited.pop(viewer, None):
            timer.cancel()
            if not self._awaited:
                self._link.resume()

    # Size

    def put_first(self, viewer: Viewer) -> None:
        if self._typists and self._typists[-1] is viewer:
            return
        if viewer in self._typists:
            self._typists.remove(viewer)
        self._typists.append(viewer)
        self.fit()

    def fit(self) -> None:
        wish = next((viewer.wish for viewer in reversed(self._typists) if viewer.wish), self._size)
        if wish != self._size and self.showing and not self.ended:
            self._size = wish
            self._link.send(holder.RESIZE, *wish)

    def ask_for_redraw(self) -> None:
        # Many programs ignore SIGWINCH unless the size has really changed when they look.
        self._link.send(holder.RESIZE, self._size[0] + 1, self._size[1])
        self.loop.call_later(0.3, lambda: self._link.send(holder.RESIZE, *self._size))

    # Input

    def type(self, data: bytes) -> None:
        if self._held is None:
            self._link.send(holder.INPUT, data=data)
            for watcher in () if is_passive(data) else self.on_keys:
                watcher(data)
        elif len(self._held) + len(data) <= TYPING_LIMIT:
            self._held += data
        else:
            raise Invalid("The terminal is busy with a message. Paste that again in a moment.")

    @asynccontextmanager
    async def keys_held(self) -> AsyncIterator[None]:
        async with self._input_lock:
            held = self._held = bytearray()
            try:
                yield
            finally:
                self._held = None
                if held:
                    self.type(bytes(held))
