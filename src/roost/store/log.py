"""The event log: changes gather for one turn of the loop, are committed together, and then published."""

import asyncio
import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path

from roost.model import events
from roost.model.errors import Unavailable
from roost.model.health import Recovery
from roost.store.pacing import Pacer
from roost.store.recovery import RECOVERY
from roost.store.saving import Saver
from roost.store.syncing import Syncer
from roost.store.transaction import Change as Change
from roost.store.transaction import Write as Write

logger = logging.getLogger(__name__)

Listener = Callable[[events.Event, bytes], None]
_Callbacks = dict[Callable[[], object], None]

_RETRY_SECONDS = 1.0


class Log:
    """The one way to change the database, and the source of the events that tell of each change."""

    def __init__(self, path: Path, machine: str) -> None:
        self.path = path
        self.listeners: list[Listener] = []
        self.must_reopen = asyncio.Event()
        """Set once a lossy log can be closed and opened anew, which is what mends it."""
        self.is_someone_typing: Callable[[], bool] = lambda: False
        """While it says so, upkeep that would hold up the event loop is put off."""
        self._saver = Saver(path, machine, self._on_failure_changed, self)
        self._syncer = Syncer(path)
        self._pacer = Pacer(self.flush)
        self.tables, self.events, self.halt = self._saver.tables, self._saver.events, self._saver.halt
        self.held, self.unhurried = self._pacer.held, self._pacer.unhurried
        self.note_answer, self.is_in_demand = self._pacer.note_answer, self._pacer.is_in_demand
        self._before: _Callbacks = {}
        self._after: _Callbacks = {}
        self._retry: asyncio.TimerHandle | None = None
        self._recovery = self.tables.records.get(*RECOVERY, Recovery)

    @property
    def seq(self) -> int:
        """The last event that followers were told of."""
        return self.events.published

    @property
    def failure(self) -> str | None:
        """Why changes cannot be put on disk."""
        return self._saver.failure

    @property
    def is_lossy(self) -> bool:
        """Whether some changes are dropped, and not just unsaved."""
        return self._saver.is_lossy

    @property
    def storage(self) -> events.StorageChanged:
        return events.StorageChanged(self.failure, self.is_lossy, self._recovery)

    def dismiss_recovery(self) -> None:
        self._recovery = None
        self.append(partial(self.tables.records.remove, *RECOVERY), self.storage)

    def append(self, *changes: Change) -> None:
        """Add changes to the next commit. Reads see them at once. Their values must stay as they are."""
        self._saver.add(changes)
        self._pacer.request()

    def before_commit(self, callback: Callable[[], None]) -> None:
        """Call this once before the next commit, to append what must be atomic with it."""
        self._before[callback] = None
        self._pacer.request()

    def after_commit(self, callback: Callable[[], object]) -> None:
        """Call this once, when all that has been appended is on disk. Equal callbacks count as one."""
        self._after[callback] = None
        self._pacer.request()

    def commit(self, *changes: Change, durable: bool = False) -> None:
        """Put these and all earlier changes on disk now. If that fails it raises, and forgets `changes`.

        `durable` changes also survive a power cut once `synced` returns. Answers, followers and other
        machines wait for that by themselves; whoever else acts on such a change must await it first.
        """
        self.flush(retry=True)
        while not (self._saver.is_all_saved or self.failure):  # a listener has appended more
            self.flush()
        if self.failure:
            raise Unavailable(self.failure)
        if changes:
            is_saved = self._saver.save_alone(changes)
            if is_saved and durable:
                self._syncer.request()
            self._publish()
            if not is_saved:
                raise Unavailable(self.failure)

    async def synced(self) -> None:
        """Wait until the durable changes so far would survive a power cut. Raises if the disk fails."""
        try:
            await self._syncer.wait()
        except OSError as error:
            self.halt(error)
            raise Unavailable(self.failure) from error

    def flush(self, *, retry: bool = False) -> None:
        """End this unit of work before its turn does. The server and the feed call it; no one else need."""
        while self._before:
            _call_first(self._before)
        self._saver.save(retry=retry)
        self._publish()

    def close(self) -> None:
        self.flush(retry=True)
        self._pacer.stop()
        if self._retry:
            self._retry.cancel()
        self._syncer.close()
        self._saver.close()

    def _on_failure_changed(self) -> None:
        self.append(self.storage)
        self._retry_later()

    def _retry_later(self) -> None:
        if self.failure and not self._retry:
            self._retry = asyncio.get_running_loop().call_later(_RETRY_SECONDS, self._try_again)

    def _try_again(self) -> None:
        self._retry = None
        self.flush(retry=True)
        if self.is_lossy and self._saver.has_room():
            self.must_reopen.set()
        else:
            self._retry_later()

    def _publish(self) -> None:
        self._pacer.note_commit()
        news, self._saver.news = self._saver.news, []
        self.events.published = max(self.events.published, self.events.written)
        for event, frame in news:
            for listener in self.listeners:
                _guarded(listener, event, frame)
        while self._after and self._saver.is_all_saved:
            _call_first(self._after)


def _call_first(callbacks: _Callbacks) -> None:
    del callbacks[first := next(iter(callbacks))]
    _guarded(first)


def _guarded(callback: Callable[..., object], *args: object) -> None:
    try:
        callback(*args)
    except Unavailable as error:
        logger.warning("A step of a commit was cut short: %s", error)
    except Exception:
        logger.exception("A step of a commit failed")
