"""Keeping the machine from sleeping, by the system's own program for that."""

import asyncio
import sys
from collections.abc import Awaitable, Callable

from roost.system.tasks import first_to_end

_REASON = "A coding agent is working, or a message is due"


def _commands() -> list[list[str]]:
    """The commands that hold off sleep while the one after them runs. The first that works is used."""
    if sys.platform == "darwin":
        return [["caffeinate", "-i"]]
    # A remote login may be allowed to hold off only the sleep that idleness brings.
    inhibit = ["systemd-inhibit", "--who=Roost", f"--why={_REASON}"]
    return [[*inhibit, "--what=idle:sleep"], [*inhibit, "--what=idle"]]


async def stay_awake(until: Callable[[], Awaitable[None]]) -> str | None:
    """Hold off sleep while `until` runs. Gives None, or at once why the system does not allow it."""
    problem = None
    for command in _commands():
        try:
            # `cat` ends when its input does, so that even a killed daemon lets go.
            process = await asyncio.create_subprocess_exec(
                *command, "cat", stdin=asyncio.subprocess.PIPE, stderr=asyncio.subprocess.PIPE
            )
        except OSError as error:
            return f"{command[0]}: {error.strerror}"
        if (problem := await _held(process, until)) is None:
            break
    return problem


async def _held(process: asyncio.subprocess.Process, until: Callable[[], Awaitable[None]]) -> str | None:
    async def refusal() -> str | None:
        assert process.stderr
        return (await process.stderr.read()).decode(errors="replace").strip()[:200] or "It ended by itself"

    async def release() -> str | None:
        await until()
        return None

    try:
        return await first_to_end(refusal(), release())
    finally:
        assert process.stdin
        process.stdin.close()
