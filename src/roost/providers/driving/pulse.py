"""The one timer of a driver, which decides when it looks at its agent again."""

import asyncio
from collections.abc import Callable
from math import inf
from weakref import WeakKeyDictionary

_INTERVAL = 0.025  # keeps the look off the path of a keystroke's echo
_INTERVAL_EACH = 0.01  # with many busy agents each is looked at less often, to leave the loop to the echo
_LONGEST_INTERVAL = 0.25
_SLOWING = 1 / 8  # the longer a signal is past, the less often its run looks

_running: WeakKeyDictionary[asyncio.AbstractEventLoop, set[int]] = WeakKeyDictionary()
"""The ids of the pulses that are in a run of looks."""


class Pulse:
    """A timer that has a driver look at its agent, once or in a short run.

    An agent writes its files only around its other signals, so each of those is followed by a run.
    That is faster than a file watcher, and costs nothing while the agent rests.
    """

    def __init__(self, look: Callable[[], object]) -> None:
        self.closed = False
        self._look = look
        self._loop = asyncio.get_running_loop()
        self._timer: asyncio.TimerHandle | None = None
        self._due, self._asked_at, self._until = inf, 0.0, 0.0
        self._running = _running.setdefault(self._loop, set())

    def soon(self, lasting: float = 0.0) -> None:
        """Look in a moment, and again and again for this many seconds."""
        now = self._asked_at = self._loop.time()
        self._until = max(self._until, now + lasting)
        if self._due > now + _INTERVAL:
            self._run_on(0.0)

    def after(self, seconds: float) -> None:
        """Look then, unless a look comes sooner."""
        due = self._loop.time() + max(seconds, _INTERVAL)
        if due < self._due and not self.closed:
            if self._timer:
                self._timer.cancel()
            self._due, self._timer = due, self._loop.call_at(due, self._beat)

    def close(self) -> None:
        self.closed = True
        self._running.discard(id(self))
        if self._timer:
            self._timer.cancel()

    def _run_on(self, seconds: float) -> None:
        if not self.closed:
            self._running.add(id(self))
            self.after(min(max(seconds, _INTERVAL_EACH * len(self._running)), _LONGEST_INTERVAL))

    def _beat(self) -> None:
        self._due = inf
        self._running.discard(id(self))
        if (now := self._loop.time()) < self._until:
            self._run_on(_SLOWING * (now - self._asked_at))
        self._look()
