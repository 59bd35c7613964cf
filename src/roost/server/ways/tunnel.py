"""A program that forwards requests from elsewhere to a loopback port, and cannot outlive the daemon."""

import asyncio
import os
import re
import signal
import socket
import subprocess
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from functools import partial
from pathlib import Path
from typing import NoReturn

from roost.model.errors import Conflict
from roost.model.item import one_line

OPENING_SECONDS = 30
# Runs its arguments until its input ends, which it does when the daemon dies in any manner. The shell and the
# program both inherit the listening socket, so nobody else can take the port while anything forwards to it.
_TETHER = """
"$@" </dev/null &
exec >/dev/null 2>&1
trap '' TERM
read -r _
kill -TERM 0; sleep 1; kill -KILL 0
"""
_LOG_STAMP = re.compile(r"^\S+Z [A-Z]{3} ")


def target(listener: socket.socket) -> str:
    return f"http://127.0.0.1:{listener.getsockname()[1]}"


class Tunnel:
    """A running tunnel program, followed by what it prints."""

    def __init__(self, name: str, output: asyncio.StreamReader, last_lines: int) -> None:
        self._name = name
        self._output = output
        self._last: deque[str] = deque(maxlen=last_lines)

    async def says(self, pattern: str) -> re.Match[str]:
        """Wait for a line of its output that has this pattern."""
        while line := await self._output.readline():
            text = line.decode(errors="replace").strip()
            if found := re.search(pattern, text):
                return found
            if text:
                self._last.append(_LOG_STAMP.sub("", text))
        raise Conflict(f"{self._name} has ended. It said: {self._last_words()}")

    async def opens(self, pattern: str) -> re.Match[str]:
        """Wait a short while for the line by which it tells that it is open."""
        try:
            async with asyncio.timeout(OPENING_SECONDS):
                return await self.says(pattern)
        except TimeoutError:
            raise Conflict(f"{self._name} did not open in time. It said: {self._last_words()}") from None

    async def ends(self) -> NoReturn:
        while True:
            await self.says("(?!)")

    def _last_words(self) -> str:
        return one_line(" ".join(self._last), 500) or "-"


@asynccontextmanager
async def running(
    argv: list[str], env: dict[str, str], listener: socket.socket, *, last_lines: int
) -> AsyncIterator[Tunnel]:
    """Run a tunnel program for the block. `last_lines` is how much of its output explains a failure."""
    # Not the event loop's own subprocess: uvloop leaves the shell a copy of the output, so it never ends.
    shell = subprocess.Popen(
        ["/bin/sh", "-c", _TETHER, "roost-tunnel", *argv],
        env=env,
        cwd="/",
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        pass_fds=[listener.fileno()],
        start_new_session=True,
    )
    assert shell.stdin
    output = asyncio.StreamReader()
    try:
        protocol = partial(asyncio.StreamReaderProtocol, output)
        pipe, _ = await asyncio.get_running_loop().connect_read_pipe(protocol, shell.stdout)
        with closing(pipe):
            yield Tunnel(Path(argv[0]).name, output, last_lines)
    finally:
        shell.stdin.close()
        if shell.poll() is not None:  # somebody has killed the shell alone
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
        await asyncio.to_thread(shell.wait)
