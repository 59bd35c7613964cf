"""What the providers that are not on the shared driving yet still use."""

import asyncio
import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from roost.model.item import Item
from roost.model.message import Message
from roost.model.outbox import normalised
from roost.providers.base import NotSent
from roost.providers.driving.box import InputBox
from roost.providers.transcript import Reader
from roost.terminal.runtime import Runtime

ESCAPE = b"\x1b"
SHIFT_TAB = b"\x1b[Z"
_SETTLE_SECONDS = 0.25
DRAFT = "There is a draft in the terminal; send or clear it there"
_ENDING_CHARS = 40
_DRAW_SECONDS = 30.0


class PaneBox(InputBox):
    def __init__(self, prompt: str = "", submit: tuple[str, ...] = ("enter",)) -> None:
        self.signs = (prompt,) if prompt else ()


@dataclass
class Typed:
    unsent: str = ""
    """The digest of the message that was typed and is not submitted yet."""
    last: str = ""
    """The ending of the last one that was submitted."""


class Composer(ABC):
    """`obstacle` says why the agent must not be given a message at this instant."""

    def __init__(self, runtime: Runtime, typed: Typed, obstacle: Callable[[Message], str | None]) -> None:
        self.submitting: Message | None = None
        self._runtime = runtime
        self._typed = typed
        self._obstacle = obstacle

    @abstractmethod
    def draft(self) -> str | None:
        """The text in the input box; None if no input box is on the screen."""

    @abstractmethod
    def holds(self, message: Message) -> bool:
        """Whether the box shows this message."""

    @abstractmethod
    def _keys(self, message: Message) -> bytes: ...

    @abstractmethod
    async def _submit(self, message: Message) -> None: ...

    def hold(self, message: Message) -> str | None:
        draft = self.draft()
        if draft is None:
            return "The terminal does not show its input box"
        left_over = self._typed.unsent == _digest(message) and self.holds(message)
        return DRAFT if draft and not left_over else None

    async def send(self, message: Message) -> None:
        async with self._runtime.exclusive_input():
            await settle(self._runtime)
            if reason := self._obstacle(message) or self.hold(message):
                raise NotSent(reason)
            if not self.draft():
                self._typed.unsent = _digest(message)
                await self._paste(message)
            if reason := self._obstacle(message):
                raise NotSent(reason)  # the text stays in the box, and is submitted when the way is clear
            if not self.holds(message):
                raise NotSent("The agent did not show the message as it was typed")
            self._typed.unsent, self._typed.last, self.submitting = "", ending(message.prompt), message
            try:
                await self._submit(message)
            finally:
                self.submitting = None

    async def _paste(self, message: Message) -> None:
        runtime = self._runtime
        runtime.write(self._keys(message))
        await runtime.sync()
        # Submitting in the same breath is ignored now and then.
        await screen_shows(runtime, lambda: self.holds(message) or self._obstacle(message), _DRAW_SECONDS)
        await runtime.sync()


def _digest(message: Message) -> str:
    """Of the whole text: an edited message, or the one behind a cancelled one, may end the same."""
    return hashlib.sha256(message.prompt.encode(errors="replace")).hexdigest()


def ending(text: str) -> str:
    """A long message scrolls in the box, so only its end can be checked."""
    return normalised(text)[-_ENDING_CHARS:]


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
