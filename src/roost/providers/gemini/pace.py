"""When Gemini CLI is ready for the next key.

It draws a view a moment before that view takes over the keyboard, and a key in between goes to the old one.
On a busy machine the moment is long, but it is over once the process has nothing left to do.
"""

import asyncio
import sys
from contextlib import suppress

import psutil

from roost.providers.driving.terminal import HostedTerminal

_PAUSE_SECONDS = 0.05
_MOST_PAUSES = 100


class PacedTerminal(HostedTerminal):
    """A terminal that waits for Gemini CLI's processes to rest before each key."""

    async def ready(self) -> None:
        # Two pauses at rest also outlast the 40 ms after a paste in which Enter makes a new line.
        processes, at_rest = [], 0
        with suppress(psutil.Error):
            if sys.platform == "linux":  # macOS calls a waiting process running too
                launcher = psutil.Process(self.runtime.pid)
                processes = [launcher, *launcher.children()]  # the TUI is its child
        for _ in range(_MOST_PAUSES):
            await asyncio.sleep(_PAUSE_SECONDS)
            at_rest += 1
            with suppress(psutil.Error):
                if any(process.status() == psutil.STATUS_RUNNING for process in processes):
                    at_rest = 0
            if at_rest == 2:
                break
        await super().ready()
