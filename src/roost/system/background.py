"""Roost's own modules, run as processes of low priority so that their work delays no key or request."""

import asyncio
import os
import sys
from asyncio.subprocess import PIPE, Process
from contextlib import suppress
from pathlib import Path

_NICENESS = 5
_BUFFER_BYTES = 2**21  # holds a whole answer, so that reading it need not pause and resume
_SETTINGS = {
    "OPENBLAS_NUM_THREADS": "1",  # or loading NumPy starts a thread for each core
    "MALLOC_MMAP_THRESHOLD_": str(2**20),  # a large buffer grows in place, and goes back to the system
    "MALLOC_TRIM_THRESHOLD_": str(2**23),  # the memory of small ones stays for the next
}


async def start(module: str, *arguments: Path, stdout: int, stderr: int) -> Process:
    """Run a module. Its input is a pipe, whose end tells it that the daemon has gone."""
    command = (sys.executable, "-P", "-m", module, *map(str, arguments))
    env = os.environ | _SETTINGS
    process = await asyncio.create_subprocess_exec(
        *command, stdin=PIPE, stdout=stdout, stderr=stderr, env=env, limit=_BUFFER_BYTES
    )
    with suppress(ProcessLookupError):
        os.setpriority(os.PRIO_PROCESS, process.pid, os.getpriority(os.PRIO_PROCESS, 0) + _NICENESS)
    return process


async def end(process: Process) -> None:
    """Kill such a process unless it has ended, and wait for that."""
    with suppress(ProcessLookupError):
        process.kill()
    await process.communicate()
