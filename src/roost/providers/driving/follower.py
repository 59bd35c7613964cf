"""Follows a hosted agent's transcript file.

An agent writes only around its other signals, so each of those starts a short spell of quick `stat`
calls. That is faster than a file watcher, and costs nothing while the agent rests.
"""

import asyncio
from collections.abc import Callable
from pathlib import Path

from roost.model.item import Item
from roost.providers.transcript import Reader

_INTERVAL = 0.025
_SPELL = 3.0


class Spell:
    """Calls `look` often, until a while after the last `nudge`."""

    def __init__(self, look: Callable[[], object]) -> None:
        self._look = look
        self._loop = asyncio.get_running_loop()
        self._until = 0.0
        self._timer: asyncio.TimerHandle | None = None
        self._closed = False

    def nudge(self) -> None:
        self._until = self._loop.time() + _SPELL
        if self._timer is None and not self._closed:
            self._timer = self._loop.call_later(_INTERVAL, self._tick)

    def close(self) -> None:
        self._closed = True
        if self._timer:
            self._timer.cancel()

    def _tick(self) -> None:
        self._timer = (
            self._loop.call_later(_INTERVAL, self._tick) if self._loop.time() < self._until else None
        )
        self._look()


def read_on(reader: Reader, path: Path) -> tuple[list[Item], bool]:
    """`Reader.advance` for a file that may not exist yet, and usually has nothing new."""
    try:
        return reader.advance(path) if path.stat().st_size > reader.offset else ([], False)
    except OSError:
        return [], False
