"""Typing into an agent's terminal, for agents that can be reached in no other way."""

import asyncio
import re
from collections.abc import Callable

from roost.terminal.runtime import Runtime

ESCAPE = b"\x1b"
SHIFT_TAB = b"\x1b[Z"

_CONTROLS = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_INVISIBLE = re.compile("[\u200b\u2060\ufeff]")
_SLASH_COMMAND = re.compile(r"\s*/[^\s/]+(\s|$)")
_SETTLE_SECONDS = 0.25  # a key that a person has just typed may not be drawn yet


def as_text(text: str) -> str:
    """Without anything that a terminal would take for a key, or for the end of a paste."""
    return _CONTROLS.sub("", re.sub(r"\r\n?", "\n", text))


def as_visible_text(text: str) -> str:
    """Also without the characters for which an agent holds a message for review instead of sending it."""
    return as_text(_INVISIBLE.sub("", text))


def is_slash_command(typed: str) -> bool:
    """`/etc/hosts` is text."""
    return _SLASH_COMMAND.match(typed) is not None


def paste(text: str) -> bytes:
    return b"\x1b[200~" + as_text(text).encode() + b"\x1b[201~"


async def settle(runtime: Runtime) -> None:
    """With viewers' keys held: wait until the screen shows all that they typed before."""
    await runtime.sync()
    while asyncio.get_running_loop().time() - runtime.last_typed_at < 8 * _SETTLE_SECONDS:
        if not await runtime.screen_change(_SETTLE_SECONDS):
            return


async def screen_shows(runtime: Runtime, condition: Callable[[], object], timeout: float) -> bool:
    """Whether the condition comes true in time. It is checked after each change of the screen."""
    loop = asyncio.get_running_loop()
    deadline = loop.time() + timeout
    while not condition():
        if runtime.exited or loop.time() >= deadline:
            return False
        await runtime.screen_change(min(deadline - loop.time(), _SETTLE_SECONDS))
    return True
