"""The one timer of a driver, which decides when it looks at its agent again."""

import asyncio
from collections.abc import Callable
from math import inf

_INTERVAL = 0.025  # keeps the look off the path of a keystroke's echo


class Pulse:
    """An agent writes its files only around its other signals, so each of those is followed by a short run
    of looks. That is faster than a file watcher, and costs nothing while the agent rests."""

    def __init__(self, look: Callable[[], object]) -> None:
        self.closed = False
        self._look = look
        self._loop = asyncio.get_running_loop()
        self._timer: asyncio.TimerHandle | None = None
        self._due, self._until = inf, 0.0

    def soon(self, lasting: float = 0.0) -> None:
        """Look in a moment, and again and again for this many seconds."""
        self._until = max(self._until, self._loop.time() + lasting)
        self.after(_INTERVAL)

    def after(self, seconds: float) -> None:
        """Look then, unless a look comes sooner."""
        due = self._loop.time() + max(seconds, _INTERVAL)
        if due < self._due and not self.closed:
            if self._timer:
                self._timer.cancel()
            self._due, self._timer = due, self._loop.call_at(due, self._beat)

    def close(self) -> None:
        self.closed = True
        if self._timer:
            self._timer.cancel()

    def _beat(self) -> None:
        self._due = inf
        if self._loop.time() < self._until:
            self.soon()
        self._look()
