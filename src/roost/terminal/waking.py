"""Continuing a program that has suspended itself, since no shell is there to run `fg`.

On Ctrl-Z an agent gives up its terminal, stops itself and waits for SIGCONT. The stop does nothing to a
program without a shell above it, but the waiting would never end.
"""

import asyncio
import re
import signal

from roost.terminal import holder

_CTRL_Z = re.compile(rb"\x1a|\x1b\[(?:122[\d:]*;(?:5|69|133|197)[:;u]|27;5;122~)")
# Nothing tells when it has begun to wait, and one signal too many does no harm.
_AFTER_SECONDS = (0.3, 1, 3, 10, 30)


class Waker:
    """Sends SIGCONT to a process group for a while after each Ctrl-Z."""

    def __init__(self, group: int) -> None:
        self._group = group
        self._timers: list[asyncio.TimerHandle] = []

    def on_keys(self, keys: bytes) -> None:
        if _CTRL_Z.search(keys):
            self.cancel()
            later = asyncio.get_running_loop().call_later
            self._timers = [
                later(at, holder.signal_group, self._group, signal.SIGCONT) for at in _AFTER_SECONDS
            ]

    def cancel(self) -> None:
        while self._timers:
            self._timers.pop().cancel()
