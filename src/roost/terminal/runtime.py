"""The daemon's side of one hosted program."""

import asyncio
import logging
import os
import signal
from collections import deque
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, suppress
from typing import Literal, Self

from roost.model.errors import Unavailable
from roost.system.tasks import within
from roost.terminal import holder, status
from roost.terminal.checkpoint import Checkpoint, WhenQuiet
from roost.terminal.folder import RuntimeFolder
from roost.terminal.link import Link, end_holder, start_holder
from roost.terminal.progress import Listener, Progress, SideRecord
from roost.terminal.queries import without_queries
from roost.terminal.screen import PROMPT_BYTES, Screen
from roost.terminal.spec import Spec
from roost.terminal.viewers import Audience, Resized, Viewer
from roost.terminal.waking import Waker

__all__ = ["Listener", "Progress", "Runtime", "SideRecord"]

log = logging.getLogger(__name__)

_SIDE_KINDS: tuple[Literal["open", "line", "close"], ...] = ("open", "line", "close")
_BOOKMARK_EVERY = holder.RING_LIMIT // 8
_WORTH_SAVING = 32 * 1024  # less output than this is cheaper to replay than to checkpoint
_PAUSE_SECONDS = 0.02  # after this long without output, a flood is over


class Runtime:
    """A program under a holder: its screen, input and viewers. `launch` or `attach` one, then `start` it."""

    def __init__(
        self, folder: RuntimeFolder, link: Link, hello: tuple[int, ...], shown: Checkpoint, progress: Progress
    ) -> None:
        self.holder_pid, self.pid, first, end, side_count, last_report, quiet_until, *connections = hello
        self.folder = folder
        self.screen = shown.screen
        self.open_connections = set(connections)
        self.caught_up = self.exited = self.missed_output = False
        self.note: Callable[[], bytes] | None = None

        self._link = link
        link.on_frame, link.on_lost = self._on_frame, self._on_lost
        self._listener: Listener | None = None
        self._upkeep = WhenQuiet(self._checkpoint)
        self._audience = Audience(link, self.screen, self._upkeep.touch)
        self._waker = Waker(self.pid)
        self._audience.on_keys.append(self._waker.on_keys)
        self._parser = status.StatusParser()
        self._answering = self._needs_redraw = False
        self.groups: tuple[int, ...] = ()
        """The process groups of the program and its companions."""
        self._catching_up: asyncio.Handle | None = None
        self._syncs: deque[asyncio.Future[bool]] = deque()
        self._screen_waiters: set[asyncio.Future[bool]] = set()
        self._over, self._holder_gone = asyncio.Event(), asyncio.Event()

        # Places in the output. In a replay, the screen and the listener may each be ahead of the parser.
        self._shown = shown
        self._parsed = min(shown.offset, progress.output, end)
        self._saved = shown.offset
        self._told = self._last_report = self._bookmarked = min(progress.output, end)
        self._side, self._statuses = min(progress.side, side_count), progress.statuses
        self._committed = progress
        self._saved_note: tuple[bytes, Progress] | None = None
        # The holder keeps our bookmark: there was no report between these two places. So output that
        # gave the listener nothing to commit does not count as missed.
        if self._told >= last_report:
            self._told = max(self._told, quiet_until)
        if first > self._parsed:
            self._skip_to(first)

    @classmethod
    async def launch(cls, folder: RuntimeFolder, spec: Spec) -> Self:
        """Start a program under a new holder. Raises Invalid or Unavailable if it cannot start."""
        await start_holder(folder, spec)
        try:
            (folder.path / "screen").unlink(missing_ok=True)
            link, hello = await Link.attach(folder, 0, 0)
        except BaseException:
            end_holder(folder)
            raise
        runtime = cls(folder, link, hello, Checkpoint(Screen(spec.cols, spec.rows)), Progress())
        runtime._answering = True  # its first queries are still waiting for their answers
        return runtime

    @classmethod
    async def attach(cls, folder: RuntimeFolder, progress: Progress) -> Self:
        """Join a running holder. Raises Unavailable if none answers, Conflict if it refuses this daemon."""
        shown = await asyncio.to_thread(Checkpoint.read, folder) or Checkpoint(Screen(Spec.cols, Spec.rows))
        link, hello = await Link.attach(folder, min(shown.offset, progress.output), progress.side)
        return cls(folder, link, hello, shown, progress)

    def start(self, listener: Listener) -> None:
        self._listener = listener
        self._link.resume()

    @property
    def progress(self) -> Progress:
        return Progress(self._told, self._side, self._statuses)

    # Input

    def write(self, data: bytes) -> None:
        self._link.send(holder.INPUT, data=data)

    def reply(self, connection: int, data: bytes) -> None:
        """Write these very bytes (add the newline) to a side connection, if it is still open."""
        self._link.send(holder.REPLY, connection, data=data)

    def hang_up(self, connection: int) -> None:
        """Close a side connection after its pending writes. For connection 0, close the program's stdin."""
        self._link.send(holder.HANG_UP, connection)

    def exclusive_input(self) -> AbstractAsyncContextManager[None]:
        """A span in which only Roost types. Viewers' keys wait, and are written afterwards."""
        return self._audience.keys_held()

    async def sync(self) -> None:
        """Wait until earlier input has reached the terminal and earlier output has been delivered.

        That takes as long as the program leaves a full terminal unread. It returns if the program ends.
        """
        if self._over.is_set():
            return
        self._syncs.append(refused := asyncio.get_running_loop().create_future())
        self._link.send(holder.SYNC)
        if await refused:
            raise Unavailable("The program is not reading its terminal, and some input was dropped.")

    async def screen_change(self, timeout: float) -> bool:
        """Whether output arrives within `timeout` seconds."""
        self._screen_waiters.add(changed := asyncio.get_running_loop().create_future())
        try:
            await asyncio.wait([changed], timeout=timeout)
            return changed.done()
        finally:
            self._screen_waiters.discard(changed)

    def add_viewer(self, *, from_start: bool = False) -> Viewer:
        """A new viewer. One `from_start`, added before `start`, gets all output and needs no snapshot."""
        return self._audience.add(from_start=from_start)

    def watch_keys(self, watcher: Callable[[bytes], None]) -> None:
        """Hear what viewers type, as it is passed on to the program."""
        self._audience.on_keys.append(watcher)

    @property
    def is_watched(self) -> bool:
        return self._audience.is_present

    @property
    def last_typed_at(self) -> float:
        """The loop time of a viewer's last real key, or minus infinity."""
        return self._audience.last_typed_at

    # Keeping

    def acknowledge(self, progress: Progress) -> None:
        """Tell the holder that this progress is committed: no `attach` will ask for anything before it."""
        self._committed = progress
        asyncio.get_running_loop().call_soon(self._send_acknowledgement)  # after followers have the commit

    def _send_acknowledgement(self) -> None:
        committed = self._committed
        needed_from = self._told if committed.output >= self._last_report else committed.output
        self._bookmarked = self._told
        self._link.send(
            holder.ACKNOWLEDGE, min(needed_from, self._saved), committed.side, self._last_report, self._told
        )

    def save_note_soon(self) -> None:
        """Save the note after followers have the commit, and before the holder is told to forget."""
        asyncio.get_running_loop().call_soon(self.save_note)

    def save_note(self) -> None:
        if self.note and (note := (self.note(), self.progress)) != self._saved_note:
            try:
                self.folder.write_note(*note)
                self._saved_note = note
            except OSError as error:
                log.warning("Cannot save the note in %s: %s", self.folder.path, error)

    async def _checkpoint(self) -> None:
        offset = self._shown.offset
        if offset - self._saved >= _WORTH_SAVING and await self._shown.write(self.folder):
            self._saved = offset
        self._send_acknowledgement()
        self.screen.compress()
        self.save_note()

    # Ending

    async def stop(self) -> None:
        """End the program and its companions. Returns after `on_exit`."""
        self._link.send(holder.STOP)
        if not self._link.closed:
            with suppress(ProcessLookupError):
                os.kill(self.holder_pid, signal.SIGCONT)  # a frozen holder would never read that
        self._link.resume()
        await self._over.wait()

    async def release(self) -> None:
        """End the holder, and the program if it still runs, and remove the folder. Nothing more is told."""
        self._listener = None
        await self._upkeep.close()
        end_holder(self.folder)
        if not self._link.closed:
            self._link.resume()
            with suppress(TimeoutError):
                await within(self._holder_gone.wait(), holder.GRACE_SECONDS + 10)
        self._disconnect()
        self.folder.remove()

    async def detach(self) -> None:
        """Save and disconnect. The program lives on. Nothing more is told."""
        if self._link.closed:
            await self._upkeep.close()
            return
        self._link.on_frame = lambda kind, payload: None
        self._listener = None
        try:
            await self._upkeep.close()
            await self._checkpoint()
            with suppress(TimeoutError):
                await within(self._link.flush(), 5)
        finally:
            self._disconnect()

    def _disconnect(self) -> None:
        self._link.close()
        self._end_waits()

    def _end_waits(self) -> None:
        self._over.set()
        self._waker.cancel()
        self._audience.end()
        while self._syncs:
            self._synced(refused=False)

    # The stream

    def _on_frame(self, kind: int, payload: bytes) -> None:
        if kind == holder.OUTPUT:
            self._on_output(holder.NUMBER.unpack_from(payload)[0], payload[8:])
        elif kind == holder.SIDE:
            self._on_side(payload)
        elif kind == holder.RESIZED:
            self._on_resized(*holder.numbers(payload, 3))
        elif kind == holder.SYNCED and self._syncs:
            self._synced(refused=bool(holder.numbers(payload, 1)[0]))
        elif kind == holder.GROUPS:
            self.groups = holder.numbers(payload)
        elif kind == holder.CAUGHT_UP:
            self._catch_up()
        elif kind == holder.EXITED:
            self._exit(holder.numbers(payload, 1)[0])

    def _on_output(self, offset: int, data: bytes) -> None:
        if offset > self._parsed + len(self._parser.held):
            self._skip_to(offset)
        for piece in self._parser.feed(data):
            if isinstance(piece, bytes):
                self._show(piece)
            else:
                self._on_sequence(piece)
        self._upkeep.touch()
        if self.screen.is_behind and not self._catching_up:
            self._let_screen_catch_up(quiet_at=-1)
        if self._told - self._bookmarked > _BOOKMARK_EVERY:
            self._send_acknowledgement()

    def _show(self, data: bytes) -> None:
        start, self._parsed = self._parsed, self._parsed + len(data)
        if self._parsed > self._shown.offset:
            data = data[max(0, self._shown.offset - start) :]
            self._shown.offset = self._parsed
            # Output that drew no answer holds no query of ours, which spares a flood the search.
            if answers := self.screen.feed(data):
                self._answer(answers)
                data = without_queries(data)
            if data:
                self._audience.put(data)
        if self._parsed > self._told:
            self._told = self._parsed
            self._screen_changed()

    def _let_screen_catch_up(self, quiet_at: int) -> None:
        """Feed the screen its backlog in slices, once output has paused.

        While someone types it does not wait, or a reader of the screen would hold up their echo.
        """
        loop = asyncio.get_running_loop()
        if not self.screen.is_behind:
            self._catching_up = None
        elif self._parsed == quiet_at or self._link.is_typing_elsewhere():
            self.screen.catch_up(2 * PROMPT_BYTES)
            self._catching_up = loop.call_soon(self._let_screen_catch_up, self._parsed)
        else:
            self._catching_up = loop.call_later(_PAUSE_SECONDS, self._let_screen_catch_up, self._parsed)

    def _on_sequence(self, sequence: status.Sequence) -> None:
        self._parsed += sequence.length
        self._shown.offset = max(self._shown.offset, self._parsed)
        if self._parsed <= self._told:
            return
        self._told = self._parsed
        if sequence.is_probe:
            self._answer(status.PROBE_REPLY)
        elif report := sequence.status:
            self._last_report, self._statuses = self._told, status.apply(self._statuses, report)
            self._tell(lambda listener: listener.on_status(report))

    def _skip_to(self, offset: int) -> None:
        """Go on from this place, since the holder no longer has the output before it."""
        self._parsed, self._parser = offset, status.StatusParser()
        if offset > self._told:
            self._told = self._last_report = offset
            self._statuses, self.missed_output = {}, True
        if offset > self._shown.offset:
            self._shown.offset = offset
            self.screen.feed(b"\x18")  # cancels a sequence whose end was lost
            self._audience.start_over()
            if self.caught_up:
                self._audience.ask_for_redraw()
            else:
                self._needs_redraw = True

    def _on_side(self, payload: bytes) -> None:
        serial, connection, kind = holder.numbers(payload, 3)
        channel, _, data = payload[24:].partition(b"\0")
        self.missed_output |= serial > self._side + 1
        self._side = serial
        if kind == holder.CLOSE:
            self.open_connections.discard(connection)
        else:
            self.open_connections.add(connection)
        record = SideRecord(channel.decode(), connection, _SIDE_KINDS[kind], data)
        self._upkeep.touch()
        self._tell(lambda listener: listener.on_side(record))

    def _on_resized(self, serial: int, cols: int, rows: int) -> None:
        if serial > self._shown.resizes:
            self._shown.resizes = serial
            if (cols, rows) != self.screen.size:
                self._answer(self.screen.resize(cols, rows))
                self._audience.put(Resized(cols, rows))
                self._upkeep.touch()

    def _answer(self, answers: bytes) -> None:
        if answers and self._answering:
            self.write(answers)

    def _synced(self, refused: bool) -> None:
        if not (waiter := self._syncs.popleft()).done():
            waiter.set_result(refused)

    def _screen_changed(self) -> None:
        while self._screen_waiters:
            self._screen_waiters.pop().set_result(True)
        self._tell(lambda listener: listener.on_screen())

    def _catch_up(self) -> None:
        self.caught_up = self._answering = True
        self._audience.show()
        if self._needs_redraw and not self.exited:
            self._audience.ask_for_redraw()
        self._tell(lambda listener: listener.on_caught_up())

    def _exit(self, code: int | None) -> None:
        self.exited = True
        if self._parser.held:
            self._show(self._parser.held)
        if not self.caught_up:
            self._catch_up()
        self.open_connections.clear()
        self._tell(lambda listener: listener.on_exit(code))
        self._end_waits()

    def _on_lost(self) -> None:
        self._holder_gone.set()
        if self.exited:
            return
        # Nobody else is left to end them, and without their terminal they can do no more work.
        for group in self.groups:
            for number in (signal.SIGHUP, signal.SIGTERM):
                holder.signal_group(group, number)
        self._exit(None)

    def _tell(self, call: Callable[[Listener], None]) -> None:
        if self._listener is not None:
            try:
                call(self._listener)
            except Exception:
                log.exception("The listener of %s failed", self.folder.path)
