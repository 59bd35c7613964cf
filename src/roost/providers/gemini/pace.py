"""When Gemini CLI is ready for the next key.

It draws a view a moment before that view takes over the keyboard, and a key in between goes to the old one.
On a busy machine the moment is long, but it is over once the process has nothing left to do.
"""

import asyncio
import sys

import psutil

from roost.terminal.runtime import Runtime

_PAUSE_SECONDS = 0.05
_MOST_PAUSES = 100


async def ready_for_key(runtime: Runtime) -> None:
    """Two pauses at rest also outlast the 40 ms after a paste in which Enter makes a new line."""
    processes, at_rest = _processes(runtime.pid), 0
    for _ in range(_MOST_PAUSES):
        await asyncio.sleep(_PAUSE_SECONDS)
        at_rest = 0 if any(map(_is_busy, processes)) else at_rest + 1
        if at_rest == 2:
            break
    await runtime.sync()


def _processes(pid: int) -> list[psutil.Process]:
    """The TUI is the launcher's child. macOS calls a waiting process running too, so there none is asked."""
    try:
        launcher = psutil.Process(pid)
        return [launcher, *launcher.children()] if sys.platform == "linux" else []
    except psutil.Error:
        return []


def _is_busy(process: psutil.Process) -> bool:
    try:
        return process.status() == psutil.STATUS_RUNNING
    except psutil.Error:
        return False
