"""A terminal that Roost types into: one that it hosts, or another program's."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Protocol

from roost.providers.driving import keyboard
from roost.terminal.runtime import Runtime
from roost.terminal.screen import Screen

_SETTLE_SECONDS = 0.25  # a key that a person has just typed may not be drawn yet


class Terminal(Protocol):
    """What the code that types needs of a terminal: its screen, its keys, and ways to wait."""

    is_watched: bool
    """Whether Roost sees what becomes of text that it leaves in the box, and so may submit it later."""

    @property
    def screen(self) -> Screen: ...

    @property
    def last_typed_at(self) -> float:
        """The loop time of a person's last key; infinity where that cannot be known."""

    def exclusive(self) -> AbstractAsyncContextManager[None]:
        """A block in which people's keys wait, and the screen shows all that they typed before."""

    async def paste(self, pieces: Iterable[str]) -> None: ...

    async def press(self, keys: str) -> None:
        """Press keys by name, as `keyboard.encode` takes them."""

    async def ready(self) -> None:
        """Wait until the program is ready for a key, and the screen is current."""

    async def shows(self, condition: Callable[[], object], seconds: float) -> bool:
        """Whether the condition comes true in time. It is checked after each change of the screen."""


class HostedTerminal:
    """The `Terminal` of a program under one of Roost's holders."""

    is_watched = True

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime

    @property
    def screen(self) -> Screen:
        return self.runtime.screen

    @property
    def last_typed_at(self) -> float:
        return self.runtime.last_typed_at

    @asynccontextmanager
    async def exclusive(self) -> AsyncIterator[None]:
        async with self.runtime.exclusive_input():
            await self.runtime.sync()
            while asyncio.get_running_loop().time() - self.last_typed_at < 8 * _SETTLE_SECONDS:
                if not await self.runtime.screen_change(_SETTLE_SECONDS):
                    break
            yield

    async def paste(self, pieces: Iterable[str]) -> None:
        self.runtime.write(b"".join(map(keyboard.paste, pieces)))
        await self.runtime.sync()

    async def press(self, keys: str) -> None:
        self.runtime.write(keyboard.encode(keys))

    async def ready(self) -> None:
        await self.runtime.sync()

    async def shows(self, condition: Callable[[], object], seconds: float) -> bool:
        clock = asyncio.get_running_loop().time
        deadline = clock() + seconds
        while not condition():
            if self.runtime.exited or clock() >= deadline:
                return False
            await self.runtime.screen_change(min(deadline - clock(), _SETTLE_SECONDS))
        return True
